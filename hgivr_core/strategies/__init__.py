"""The strategy registry. It holds each module or package here that defines STRATEGY."""

import pkgutil
from importlib import import_module

from hgivr_core.engine import Strategy
from hgivr_core.errors import InputError
from hgivr_core.utils.registry import Registry

DEFAULT_STRATEGY = "hgivr"


def _load_builtin_strategies() -> dict[str, Strategy]:
    modules = [import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__)]
    strategies = [module.STRATEGY for module in modules if hasattr(module, "STRATEGY")]
    strategies.sort(key=lambda strategy: (strategy.name != DEFAULT_STRATEGY, strategy.name))
    return {strategy.name: strategy for strategy in strategies}


STRATEGIES: Registry[Strategy] = Registry("strategy", _load_builtin_strategies)


def list_strategies() -> dict[str, Strategy]:
    """Return all strategies by name, the default first. This also registers their prompts."""
    return dict(STRATEGIES)


def get_strategy(name: str) -> Strategy:
    """Return the strategy called `name`. Case does not matter, and `_` may stand for `-`.

    Raises:
        InputError: No strategy has that name.
    """
    for key in (str(name), str(name).strip().lower().replace("_", "-")):
        if key in STRATEGIES:
            return STRATEGIES[key]
    raise InputError(STRATEGIES.format_unknown_name(name))
