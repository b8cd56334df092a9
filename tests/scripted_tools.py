"""Tools that return scripted results."""

from contextlib import contextmanager

from hgivr_core.tools import TOOLS, Tool


class ScriptedTool(Tool):
    """Takes the arguments of the built-in tool `name`.

    `results` is a tuple of items, or a function of the arguments and the image that returns one.
    """

    description = "A scripted tool."

    def __init__(self, name, results):
        self.name, self.arguments_class, self.results = name, TOOLS[name].arguments_class, results

    def run(self, arguments, image, report):
        return self.results(arguments, image) if callable(self.results) else self.results


@contextmanager
def register_scripted_tools(**results_by_name):
    """Replace built-in tools for code that takes no `tools` argument."""
    for name, results in results_by_name.items():
        TOOLS.register(name, ScriptedTool(name, results))
    try:
        yield
    finally:
        for name in results_by_name:
            TOOLS.unregister(name)
