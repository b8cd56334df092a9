"""The types that a strategy is written with, and the functions that execute one."""

from hgivr_core.engine.commands import Phase, Steps, emit, gather
from hgivr_core.engine.execution import execute, execute_operation
from hgivr_core.engine.middleware import CallMiddleware, MiddlewareSteps, PendingCall
from hgivr_core.engine.prompt_template import PromptTemplate, define_prompt
from hgivr_core.engine.run import Run
from hgivr_core.engine.strategy import CommaSeparated, Options, Outcome, Strategy, Temperature
from hgivr_core.engine.task import Task

__all__ = [
    "CallMiddleware",
    "CommaSeparated",
    "MiddlewareSteps",
    "Options",
    "Outcome",
    "PendingCall",
    "Phase",
    "PromptTemplate",
    "Run",
    "Steps",
    "Strategy",
    "Task",
    "Temperature",
    "define_prompt",
    "emit",
    "execute",
    "execute_operation",
    "gather",
]
