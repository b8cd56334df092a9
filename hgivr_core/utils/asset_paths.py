"""The assets directory, which is inside an installed package and next to it in a clone."""

from pathlib import Path

_PACKAGE_ROOT = Path(__file__).resolve().parents[1]
ASSETS_DIRECTORY = (
    _PACKAGE_ROOT / "assets"
    if (_PACKAGE_ROOT / "assets").is_dir()
    else _PACKAGE_ROOT.parent / "assets"
)
