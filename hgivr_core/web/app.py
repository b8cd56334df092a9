"""Assembles the page and serves it."""

from typing import Any

import gradio as gr
from fastapi import Depends
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from hgivr_core.errors import InputError
from hgivr_core.render.export import PLOTLY_PATH
from hgivr_core.serving.host_guard import HostGuardMiddleware
from hgivr_core.serving.run_service import RunService
from hgivr_core.serving.settings import ServerSettings
from hgivr_core.web import viewer
from hgivr_core.web.clients import trust_spaces_proxies
from hgivr_core.web.endpoint import AskEndpoint
from hgivr_core.web.gallery import EXAMPLES_DIRECTORY
from hgivr_core.web.tabs.benchmark import BenchmarkTab
from hgivr_core.web.tabs.inertia import InertiaTab
from hgivr_core.web.tabs.run import RunTab
from hgivr_core.web.uploads import UploadMiddleware, UploadStore

HEADER_HTML = (
    '<div class="masthead"><h1>H-GIVR</h1>'
    "<p>Watch a vision-language model correct itself.</p></div>"
)
MAX_PUBLIC_FILE_SIZE = "200mb"
MAX_PRIVATE_FILE_SIZE = "8gb"
# An upload request may hold a file of the largest size; other requests at most a few traces.
MAX_PUBLIC_UPLOAD_BYTES = 256 * 2**20
MAX_PUBLIC_BODY_BYTES = 64 * 2**20
# For the listeners that do not wait in the run service.
SPARE_THREAD_COUNT = 40


def _create_theme() -> Any:
    fonts = ["system-ui", "sans-serif"]
    return gr.themes.Base(
        primary_hue="blue", neutral_hue="slate", font=fonts, font_mono=["ui-monospace", "monospace"]
    ).set(
        body_background_fill="#f6f7f9",
        body_background_fill_dark="#0f131a",
        block_background_fill="#ffffff",
        block_background_fill_dark="#171c25",
        border_color_primary="#dde2ea",
        border_color_primary_dark="#303a49",
        body_text_color_subdued="#5a6576",
        body_text_color_subdued_dark="#9aa5b6",
        input_background_fill="#f3f5f8",
        input_background_fill_dark="#1f2631",
        block_radius="12px",
        block_padding="8px 12px",
        block_title_text_weight="600",
        button_primary_background_fill="#1a5fb8",
        button_primary_background_fill_dark="#2b6fc8",
        button_secondary_background_fill="#ffffff",
        button_secondary_background_fill_dark="#171c25",
        button_border_width="1px",
    )


def _limit_request_bodies(app: ASGIApp) -> ASGIApp:
    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        is_upload = scope.get("path", "").endswith("/gradio_api/upload")
        limit = MAX_PUBLIC_UPLOAD_BYTES if is_upload else MAX_PUBLIC_BODY_BYTES
        await RequestBodyLimitMiddleware(app, limit)(scope, receive, send)

    return handle_request


def launch_app(settings: ServerSettings, *, open_browser: bool = False) -> None:
    """Build the page, start the run service and serve. The arguments are those of `serve`."""
    service = RunService(settings)
    uploads = UploadStore(service.list_files_in_use)
    with gr.Blocks(title="H-GIVR", analytics_enabled=False, fill_width=True) as page:
        gr.HTML(HEADER_HTML, elem_classes="bare")
        with gr.Tab("Run"):
            RunTab(page, service)
        with gr.Tab("Benchmark"):
            BenchmarkTab(service)
        with gr.Tab("Inertia"):
            InertiaTab(service)
        uploads.track_file_controls(page)
        endpoint = AskEndpoint(service)
    # Gradio starts every listener at once, so requests wait only in the run service. Each needs
    # a thread while it does. With `api_open`, a plain POST could start a run and never close it.
    thread_count = service.max_request_count + SPARE_THREAD_COUNT
    page.queue(max_size=thread_count, default_concurrency_limit=None, api_open=False)
    if settings.public:
        guard = Middleware(_limit_request_bodies)
    else:
        guard = Middleware(HostGuardMiddleware, settings.allowed_hosts)
    if settings.on_spaces:
        trust_spaces_proxies()
    service.start()
    try:
        page.launch(
            server_name=settings.host,
            server_port=settings.port,
            share=False,
            auth=settings.login,
            inbrowser=open_browser,
            max_threads=thread_count,
            theme=_create_theme(),
            css_paths=viewer.PAGE_STYLES_DIRECTORY / "page.css",
            head=viewer.build_head_script(),
            allowed_paths=[str(EXAMPLES_DIRECTORY), str(PLOTLY_PATH)],
            max_file_size=MAX_PUBLIC_FILE_SIZE if settings.public else MAX_PRIVATE_FILE_SIZE,
            footer_links=["api", "settings"],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            app_kwargs={
                "middleware": [guard, Middleware(UploadMiddleware, uploads)],
                "dependencies": [Depends(endpoint.prepare_request)],
                "lifespan": uploads.sweep_periodically,
            },
        )
    except OSError as error:
        raise InputError(
            f"The app cannot listen on {settings.host}, port {settings.port or 7860}; "
            "choose another address with --host or --port."
        ) from error
