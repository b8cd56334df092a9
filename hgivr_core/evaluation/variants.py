"""Strategy variants, which are specified as in `hgivr:describe=false`."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from math import prod
from typing import Any, Literal

from hgivr_core.errors import InputError
from hgivr_core.evaluation.fingerprints import compute_strategy_fingerprint
from hgivr_core.media import DetailChoice
from hgivr_core.run_parameters import parse_detail
from hgivr_core.strategies import get_strategy
from hgivr_core.utils.frozen_model import FrozenModel

Fault = Literal["history", "region", "tool"]
STRATEGY_BY_FAULT: dict[Fault, str] = {
    "history": "hgivr",
    "region": "verify-revise",
    "tool": "verify-revise",
}
MAX_VARIANTS = 200
# A comma that no KEY= follows belongs to a value, as in "weights=1,1,2,0".
_OPTION_SEPARATOR = re.compile(r",(?=\s*[\w-]+\s*=)")


class StrategyVariant(FrozenModel):
    """A strategy with fixed options: one of the alternatives that an experiment compares.

    Attributes:
        name: The specification, such as `hgivr:describe=false`.
        strategy: The strategy's name.
        options: The value of each of its options.
        detail: The detail level, if it differs from the experiment's.
        fault: The fault to inject.
        fingerprint: A hash of the strategy's code.
    """

    name: str
    strategy: str
    options: dict[str, Any]
    detail: DetailChoice | None = None
    fault: Fault | None = None
    fingerprint: str = ""

    @property
    def oracle(self) -> bool:
        """Whether its runs depend on the known answer, as injecting a wrong answer does."""
        return self.fault == "history"


def parse_variants(
    specs: Iterable[str], defaults: Mapping[str, Any] | None = None
) -> list[StrategyVariant]:
    """Parse variant specifications.

    Args:
        specs: Texts of the form `NAME[:KEY=VALUE,...]`. Values that are separated by bars, as in
            `samples=3|5`, give a variant for each combination.
        defaults: Option values for every strategy that has such an option.

    Returns:
        The distinct variants, in order.

    Raises:
        InputError: A strategy or an option is invalid, or there are over `MAX_VARIANTS` variants.
    """
    variants: dict[str, StrategyVariant] = {}
    for spec in specs:
        strategy_name, _, option_text = spec.partition(":")
        sweeps = _parse_sweeps(option_text)
        if len(variants) + prod(map(len, sweeps.values())) > MAX_VARIANTS:
            raise InputError(
                f"The sweeps give over {MAX_VARIANTS} strategy variants; list fewer values."
            )
        for values in product(*sweeps.values()):
            options = dict(zip(sweeps, values, strict=True))
            variant = _create_variant(strategy_name, options, defaults or {})
            variants[variant.name] = variant
    return list(variants.values())


def _parse_sweeps(option_text: str) -> dict[str, list[str]]:
    """Return the values of each option in a text of the form `KEY=A|B,...`."""
    sweeps = {}
    for assignment in filter(None, _OPTION_SEPARATOR.split(option_text)):
        key, equals_sign, values = assignment.partition("=")
        if not equals_sign:
            raise InputError(f"The option {key} has no value; write it as NAME:KEY=VALUE.")
        sweeps[key.strip()] = [value.strip() for value in values.split("|")]
    return sweeps


def _create_variant(
    strategy_name: str, options: dict[str, str], defaults: Mapping[str, Any]
) -> StrategyVariant:
    strategy = get_strategy(strategy_name)
    option_text = ",".join(f"{key}={value}" for key, value in options.items())
    detail = options.pop("detail", None)
    fault = options.pop("fault", None)
    applicable_defaults = {
        key: value for key, value in defaults.items() if key in strategy.options.model_fields
    }
    return StrategyVariant(
        name=f"{strategy.name}:{option_text}" if option_text else strategy.name,
        strategy=strategy.name,
        fault=None if fault is None else _parse_fault(fault, strategy.name),
        options=strategy.parse_options(applicable_defaults | options).model_dump(mode="json"),
        detail=None if detail is None else parse_detail(detail),
        fingerprint=compute_strategy_fingerprint(strategy),
    )


def _parse_fault(text: str, strategy_name: str) -> Fault:
    for fault, supporting_strategy in STRATEGY_BY_FAULT.items():
        if (fault, supporting_strategy) == (text, strategy_name):
            return fault
    valid_specs = ", ".join(f"{name}:fault={fault}" for fault, name in STRATEGY_BY_FAULT.items())
    raise InputError(
        f"Unknown fault for strategy {strategy_name!r}: {text}; choose from {valid_specs}."
    )
