"""The Gradio app, which is one client of the run service."""

from hgivr_core.serving.settings import ServerSettings

__all__ = ["ServerSettings", "serve"]


def serve(settings: ServerSettings, *, open_browser: bool = False) -> None:
    """Serve the page until the process is interrupted.

    Args:
        settings: The operator's settings.
        open_browser: Whether to open the page in a browser.

    Raises:
        InputError: The server cannot listen on the host and port in `settings`.
    """
    # On ZeroGPU, `spaces` must be imported before anything touches CUDA.
    from hgivr_core.serving import zerogpu  # noqa: F401
    from hgivr_core.web.app import launch_app

    launch_app(settings, open_browser=open_browser)
