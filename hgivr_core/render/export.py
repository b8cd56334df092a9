"""Exports traces or a report as one HTML page that works offline."""

import io
import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal

from hgivr_core.errors import InputError
from hgivr_core.media import LONGEST_SIDE
from hgivr_core.trace import Trace
from hgivr_core.utils.filesystem import write_atomically

BUNDLE_DIRECTORY = Path(__file__).parent / "bundle"
PLOTLY_PATH = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
_GENERATOR_TAG = '<meta name="generator" content="H-GIVR">'

_PAGE_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{generator_tag}
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src blob: data:;
    style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; background: light-dark(#f6f7f9, #0f131a); }}
body {{ max-width: 1280px; margin: 0 auto; padding: 16px 10px; }}
</style>
<main></main>
<script>{plotly_script}</script>
<script>{viewer_script}
new hgivr.{view_class}(
  document.querySelector("main"),
  {{ ...{settings}, loadPlotly: async () => Plotly }},
).show({state});
</script>
</html>
"""


def read_viewer_script() -> str:
    """Return the JavaScript bundle, which defines the variable `hgivr`."""
    return (BUNDLE_DIRECTORY / "viewer.js").read_text(encoding="utf-8")


def load_viewer_settings() -> dict[str, Any]:
    """Return the stylesheet and the Python constants that the bundle's views need."""
    return {
        "styles": (BUNDLE_DIRECTORY / "styles.css").read_text(encoding="utf-8"),
        "maxSideByDetail": LONGEST_SIDE,
        "choiceLetters": ascii_uppercase,
    }


def serialize_for_script(value: object) -> str:
    """Return `value` as JSON that cannot close the script element that contains it."""
    return json.dumps(value).replace("<", "\\u003c")


def export_html(traces: Sequence[Trace]) -> str:
    """Return a page that shows `traces` side by side. The first one gives the page its title."""
    state = {"id": "export", "runs": [{"log": trace.to_jsonl()} for trace in traces]}
    title = traces[0].header.title or traces[0].started.question.text
    return render_standalone_page(title, "Inspector", state)


def render_standalone_page(
    title: str, view_class: Literal["Inspector", "ReportView"], state: object
) -> str:
    """Return an HTML page that contains all its scripts, styles and data.

    Args:
        title: The page's title, as plain text.
        view_class: The bundle's class that renders the page.
        state: The JSON value for that class's `show` method.
    """
    return _PAGE_TEMPLATE.format(
        generator_tag=_GENERATOR_TAG,
        title=escape(title),
        plotly_script=PLOTLY_PATH.read_text(encoding="utf-8"),
        viewer_script=read_viewer_script(),
        view_class=view_class,
        settings=serialize_for_script(load_viewer_settings()),
        state=serialize_for_script(state),
    )


def save_export(text: str, path: Path, suffix: str) -> None:
    """Write an export atomically. An existing file is replaced only if it is the same kind.

    Args:
        text: The exported page or table.
        path: The destination.
        suffix: `.html` or `.csv`. An existing CSV file must have the same header line, so that
            columns added by the user are not lost.

    Raises:
        InputError: `path` is another kind of file, or cannot be written.
    """
    data = text.encode()
    signature = io.BytesIO(data).readline() if suffix == ".csv" else _GENERATOR_TAG.encode()
    if path.is_file():
        with path.open("rb") as file:
            existing_prefix = file.read(data.index(signature) + 2 * len(signature))
        if existing_prefix and signature not in existing_prefix:
            raise InputError(f"{path} exists and is no such export; choose another name.")
    try:
        write_atomically(path, data)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}); choose another path."
        ) from error
