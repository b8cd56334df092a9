"""Tools that give a run new evidence."""

from hgivr_core.tools.base import Tool, ToolArguments
from hgivr_core.tools.registry import TOOLS, preload_tools

__all__ = ["TOOLS", "Tool", "ToolArguments", "preload_tools"]
