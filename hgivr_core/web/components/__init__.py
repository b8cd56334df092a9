"""Groups of controls that the tabs share."""

from collections.abc import Mapping
from typing import Any

FormValues = Mapping[Any, Any]
"""The value of each input component of a listener."""
ComponentUpdates = dict[Any, Any]
"""The new value, or a `gr.update`, for each output component that changes."""

# The page's listeners are not part of the API, and the viewer shows their progress.
LISTENER_OPTIONS: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
