"""The controls for the media, the question and the model, which several tabs share."""

from collections.abc import Sequence
from functools import lru_cache, partial
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from hgivr_core.engine import Task
from hgivr_core.errors import InputError
from hgivr_core.media import Media
from hgivr_core.run_parameters import create_task
from hgivr_core.serving.public_limits import load_visitor_media
from hgivr_core.serving.run_service import RunService
from hgivr_core.serving.settings import ServerSettings
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components import LISTENER_OPTIONS, ComponentUpdates, FormValues
from hgivr_core.web.gallery import ExampleQuestion, list_examples
from hgivr_core.web.viewer_state import format_error

PREVIEW_SIDE_PIXELS = 400
PREVIEW_IMAGE_COUNT = 3

# Gradio names an upload's directory by its content, so a path always means the same media.
_load_cached_media = lru_cache(maxsize=4)(load_visitor_media)


def load_upload(path: str | None, settings: ServerSettings) -> Media:
    """Load the uploaded file at `path`, within the limits that `settings` imply.

    Raises:
        InputError: There is no file, or it is unreadable or over a limit.
    """
    if not path:
        raise InputError("There is no image or video yet; upload one or click an example.")
    if not Path(path).is_file():
        raise InputError(f"{Path(path).name} is no longer on the server; upload it again.")
    return _load_cached_media(path, public=settings.public)


def render_alert(message: str) -> str:
    """Return the HTML of an alert that shows `message` as text."""
    return f'<p class="problem" role="alert">{escape(message)}</p>'


def create_model_dropdown(service: RunService, label: str, **arguments: Any) -> Any:
    """Return a dropdown of the offered models. `arguments` are passed to `gr.Dropdown`."""
    names = list(service.models.specs)
    choices = [(name.split("/")[-1], name) for name in names]
    # The service decides which names are allowed, and gives the reason for a refusal.
    return gr.Dropdown(
        choices, label=label, allow_custom_value=True, **{"value": names[0]} | arguments
    )


class QuestionInputs:
    """The media, its preview, the examples, the question, the choices and the known answer.

    The `expected` control is not rendered: a tab renders it where it belongs.

    Args:
        service: Provides the limits on the media.
        media_element_id: The DOM id of the upload control.
    """

    def __init__(self, service: RunService, media_element_id: str) -> None:
        self._service = service
        self.media = gr.File(label="Image, video or PDF", height=140, elem_id=media_element_id)
        self._preview = gr.HTML(visible=False, elem_classes="bare")
        with gr.Row(elem_classes=["strip", "examples"]):
            self._example_buttons = [
                (example, gr.Button(example.title, size="sm")) for example in list_examples()
            ]
        self.question = gr.Textbox(label="Question", placeholder="What do you want to know?")
        self.choices = gr.Textbox(label="Choices", placeholder="Optional, one per line", lines=2)
        self.expected = gr.Textbox(
            label="Known answer",
            info="Marks each answer as right or wrong. The model does not see it.",
            render=False,
        )
        self.controls = [self.media, self.question, self.choices, self.expected]
        self.dependent_controls: list[Any] = []

    def add_listeners(self, dependent_controls: Sequence[Any]) -> Any:
        """Connect the controls, and return the listener for new media.

        Args:
            dependent_controls: Text fields about the question, which an example clears.
        """
        self.dependent_controls = list(dependent_controls)
        outputs = [*self.controls, *dependent_controls]
        for example, button in self._example_buttons:
            button.click(partial(self.create_updates, example), None, outputs, **LISTENER_OPTIONS)
        # An example's known answer would mislabel the answers to any other question.
        gr.on([self.media.upload, self.question.input], None, outputs=self.expected, js="() => ''")
        return self.media.change(self._show_preview, self.media, self._preview, **LISTENER_OPTIONS)

    def create_updates(self, example: ExampleQuestion) -> ComponentUpdates:
        """Return the updates that fill the controls with `example`."""
        return dict.fromkeys(self.dependent_controls, "") | {
            self.media: str(example.path),
            self.question: example.question,
            self.choices: "\n".join(example.choices),
            self.expected: example.expected,
        }

    def create_task(self, values: FormValues, **parameters: Any) -> Task:
        """Return the task for the question in `values`, with further `RunParameters` fields.

        Raises:
            InputError: A value is invalid, or the media cannot be loaded.
        """
        return create_task(
            load_upload(values[self.media], self._service.settings),
            values[self.question],
            choices=(values[self.choices] or "").splitlines(),
            expected=values[self.expected],
            **parameters,
        )

    def _show_preview(self, path: str | None, request: gr.Request) -> Any:
        if not path:
            return gr.update(value="", visible=False)
        settings = self._service.settings
        try:
            with self._service.acquire_input_slot(identify_client(request)):
                html = _render_preview(load_upload(path, settings))
        except Exception as error:
            html = render_alert(format_error(error, public=settings.public))
        return gr.update(value=html, visible=True)


def _render_preview(media: Media) -> str:
    """Return HTML that shows `media` as decoded, since a browser cannot show every format."""
    images = media.images[:PREVIEW_IMAGE_COUNT] or [
        frame.image for frame in media.decode_frames(PREVIEW_IMAGE_COUNT)
    ]
    urls = (image.downscale(PREVIEW_SIDE_PIXELS).to_data_url() for image in images)
    image_html = "".join(f'<img alt="Your media" src="{url}">' for url in urls)
    hidden_count = len(media.images) - PREVIEW_IMAGE_COUNT
    count_html = f"<small>+{hidden_count}</small>" if hidden_count > 0 else ""
    return f'<div class="preview">{image_html}{count_html}</div>'
