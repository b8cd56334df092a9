"""The `/ask` endpoint, which streams a run's events to gradio_client and to plain HTTP clients."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import gradio as gr
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request

from hgivr_core.errors import InputError
from hgivr_core.run_parameters import RunParameters, create_task
from hgivr_core.serving.fair_queue import QueueFullError
from hgivr_core.serving.run_service import RunService
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components.question_inputs import load_upload
from hgivr_core.web.viewer_state import format_error

CALL_ROUTES = ("/gradio_api/call/ask", "/gradio_api/call/v2/ask")
JOIN_ROUTE = "/gradio_api/queue/join"


class AskEndpoint:
    """Adds `/ask` to the page that is being built, with `service` behind it."""

    def __init__(self, service: RunService) -> None:
        self._service = service
        # A real File component makes Gradio check that the path is an upload, not any file.
        with gr.Group(visible=False):
            # gradio_client takes an argument's default from its component's value.
            self._inputs = [
                gr.File(label="media"),
                gr.Textbox(label="question"),
                gr.JSON(label="choices"),
                gr.Textbox(RunParameters.strategy, label="strategy"),
                gr.JSON(label="options"),
                gr.Textbox("", label="context"),
                gr.Textbox("", label="model"),
                gr.Textbox(RunParameters.detail, label="detail"),
                gr.Number(RunParameters.seed, label="seed"),
                gr.Textbox(RunParameters.answer_type, label="answer_type"),
            ]
            listener = gr.Button().click(self.ask, self._inputs, gr.JSON(), api_name="ask")
        self._listener_id = listener["id"]

    def ask(
        self,
        request: gr.Request,
        media: str,
        question: str,
        choices: list[str] | None = None,
        strategy: str = str(RunParameters.strategy),
        options: dict[str, Any] | None = None,
        context: str = "",
        model: str = "",
        detail: str = RunParameters.detail,
        seed: int = RunParameters.seed,
        answer_type: str = RunParameters.answer_type,
    ) -> Iterator[dict[str, Any]]:
        """Stream the events of one run. The last has the kind "finished"."""
        service = self._service
        client = identify_client(request)
        try:
            if not isinstance(options or {}, dict):
                raise InputError(f"Invalid options: expected a dict, got {type(options).__name__}.")
            with service.acquire_input_slot(client):
                task = create_task(
                    load_upload(media, service.settings),
                    question,
                    choices=choices,
                    strategy=strategy,
                    options=options,
                    context=context,
                    detail=detail,
                    seed=int(seed or RunParameters.seed),
                    answer_type=answer_type or RunParameters.answer_type,
                )
                job = service.create_job(task, model)
            with closing(service.stream_runs(client, [job])) as events:
                for _, event in events:
                    if not isinstance(event, ProgressEvent) or event.label:
                        yield event.model_dump(mode="json")
        except Exception as error:
            message = format_error(error, public=service.settings.public)
            raise gr.Error(message, print_exception=False) from error

    async def prepare_request(self, connection: HTTPConnection) -> None:
        """A FastAPI dependency of every route, which acts only on a call of `/ask`.

        It gives defaults to omitted trailing arguments, since Gradio requires one value for each
        input. It also refuses a call early if the queue is full, because once `ask` has started,
        Gradio can report that only as an error event.

        Raises:
            HTTPException: With status 503, if the call is over a limit of the queue.
        """
        body = await self._read_call_body(connection)
        if body is None:
            return
        if isinstance(arguments := body.get("data"), list):
            arguments += [control.value for control in self._inputs[len(arguments) :]]
        client = replace(identify_client(connection), session=body.get("session_hash"))
        try:
            self._service.check_capacity(client)
        except QueueFullError as error:
            raise HTTPException(503, str(error)) from error

    async def _read_call_body(self, connection: HTTPConnection) -> dict[str, Any] | None:
        """Return the parsed body that the route will receive, if `connection` calls `/ask`."""
        path = connection.scope["path"].rstrip("/")
        if not isinstance(connection, Request) or not path.endswith((*CALL_ROUTES, JOIN_ROUTE)):
            return None
        try:
            body = await connection.json()
        except ValueError:  # The route refuses it.
            return None
        if not isinstance(body, dict):
            return None
        is_ask = path.endswith(CALL_ROUTES) or body.get("fn_index") == self._listener_id
        return body if is_ask else None
