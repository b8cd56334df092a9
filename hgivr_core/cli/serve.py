"""`hgivr serve`."""

from typing import Annotated

from typer import Option

from hgivr_core import web
from hgivr_core.cli.options import BaseUrlOption, BitsOption, DetailOption, SeedOption
from hgivr_core.run_parameters import parse_detail


def start_server(
    models: Annotated[
        list[str] | None,
        Option("--model", help="Offer this model on the page. Repeat the flag for each model."),
    ] = None,
    reports: Annotated[
        list[str] | None,
        Option("--report", help="Offer this evaluation directory. The flag is repeatable."),
    ] = None,
    base_url: BaseUrlOption = None,
    bits: BitsOption = None,
    detail: DetailOption = "auto",
    seed: SeedOption = 0,
    host: Annotated[
        str | None,
        Option(help="Listen on this address. By default only this machine can connect."),
    ] = None,
    port: Annotated[
        int | None,
        Option(help="Listen on this port. The default is the first free one from 7860."),
    ] = None,
    is_public: Annotated[
        bool,
        Option("--public", help="Apply the limits of a public site. Use it behind a proxy."),
    ] = False,
    allowed_hosts: Annotated[
        list[str] | None,
        Option(
            "--allow-host",
            metavar="NAME",
            help="Give requests for this host name the full rights of a private site. "
            "The flag is repeatable.",
        ),
    ] = None,
    open_browser: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Start the web app."""
    settings = web.ServerSettings.from_environment(
        host=host,
        port=port,
        models=tuple(models or ()),
        reports=tuple(reports or ()),
        base_url=base_url,
        bits=bits,
        detail=parse_detail(detail),
        seed=seed,
        behind_proxy=is_public,
        allowed_hosts=tuple(allowed_hosts or ()),
    )
    web.serve(settings, open_browser=open_browser)
