"""The bundled examples and lessons."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from hgivr_core.media import load_media
from hgivr_core.trace import Trace, load_trace
from hgivr_core.trace.events import RunStartEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from hgivr_core.utils.frozen_model import FrozenModel

EXAMPLES_DIRECTORY = ASSETS_DIRECTORY / "examples"
LESSONS_DIRECTORY = ASSETS_DIRECTORY / "lessons"


class ExampleQuestion(FrozenModel):
    """A row of examples.json."""

    file: str
    title: str
    question: str
    choices: tuple[str, ...] = ()
    expected: str = ""

    @property
    def path(self) -> Path:
        """The media file."""
        return EXAMPLES_DIRECTORY / self.file


@cache
def list_examples() -> list[ExampleQuestion]:
    """Return the bundled example questions."""
    content = (EXAMPLES_DIRECTORY / "examples.json").read_bytes()
    return TypeAdapter(list[ExampleQuestion]).validate_json(content)


@cache
def list_lessons() -> list[Trace]:
    """Return the recorded lessons, in order."""
    return [load_trace(path) for path in sorted(LESSONS_DIRECTORY.glob("*.jsonl"))]


def find_example(start_event: RunStartEvent) -> ExampleQuestion | None:
    """Return the example whose media the run of `start_event` used, if there is one."""
    image_id = start_event.views[0].picture if start_event.views else ""
    return _index_examples_by_media_id().get(start_event.video_hash or image_id)


@cache
def _index_examples_by_media_id() -> Mapping[str, ExampleQuestion]:
    examples: dict[str, ExampleQuestion] = {}
    for example in list_examples():
        media = load_media(example.path)
        examples.setdefault(media.digest or media.images[0].id, example)
    return examples
