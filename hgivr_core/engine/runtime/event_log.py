"""Stamps and orders a run's events on their way to the consumer."""

import time
from collections.abc import Iterator, Mapping
from typing import cast

from hgivr_core.media import EncodedImage
from hgivr_core.trace.events import (
    AnswerEvent,
    BaseEvent,
    Event,
    ImageEvent,
    NoticeEvent,
    SpanEndEvent,
    SpanStartEvent,
)


class EventLog:
    """Publishes the events of one run.

    Attributes:
        images: The run's image table. Each new entry is published before the next event.
        answers: The valid answers that the model has given so far.
    """

    def __init__(self) -> None:
        self.images: Mapping[str, EncodedImage] = {}
        self.answers: list[AnswerEvent] = []
        self._start_time = time.perf_counter()
        self._image_count = 0
        self._fallback_texts: set[str] = set()
        self._parents_by_open_span: dict[int, int] = {}

    def get_elapsed_seconds(self) -> float:
        """Return the seconds since the log was created."""
        return round(time.perf_counter() - self._start_time, 3)

    def publish(self, event: BaseEvent) -> Iterator[Event]:
        """Yield any new images, then `event` with its time. A repeated fallback is dropped."""
        match event:
            case NoticeEvent(topic="fallback"):
                if event.text in self._fallback_texts:
                    return
                self._fallback_texts.add(event.text)
            case SpanStartEvent():
                self._parents_by_open_span[event.id] = event.span
            case SpanEndEvent() if self._parents_by_open_span.pop(event.id, None) is None:
                return
            case AnswerEvent(text=str(), planted=False):
                self.answers.append(event)
        yield from self.publish_new_images()
        yield cast(Event, event.replace(at=self.get_elapsed_seconds()))

    def publish_new_images(self) -> Iterator[Event]:
        """Yield an event for each image that has been added since the last call."""
        if len(self.images) > self._image_count:
            for image in list(self.images.values())[self._image_count :]:
                self._image_count += 1
                yield ImageEvent(picture=image, at=self.get_elapsed_seconds())

    def end_open_spans(self) -> Iterator[Event]:
        """End the spans that an error or an exhausted budget left open, the innermost first."""
        for span, parent_span in reversed(list(self._parents_by_open_span.items())):
            yield from self.publish(SpanEndEvent(id=span, span=parent_span))
