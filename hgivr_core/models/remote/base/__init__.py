"""The code that all server backends share. Each other module in `remote/` is a backend."""

from hgivr_core.models.remote.base.model import RemoteModel
from hgivr_core.models.remote.base.partial_response import PartialResponse, PartialToolCall

__all__ = ["PartialResponse", "PartialToolCall", "RemoteModel"]
