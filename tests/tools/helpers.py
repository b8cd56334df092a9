"""Calls a built-in tool outside a run."""

from hgivr_core.media import load_media
from hgivr_core.tools import TOOLS
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY


def call_builtin_tool(name, image_name=None, **arguments):
    """Call the tool `name` with `arguments`, on the example image `image_name` if one is given."""
    image = image_name and load_media(ASSETS_DIRECTORY / "examples" / image_name).images[0]
    return TOOLS[name].call(arguments, image, lambda _: None)
