import subprocess
import sys

import pytest

from hgivr_core import run
from hgivr_core.engine import Options, Strategy
from hgivr_core.engine.prompt_template import PROMPTS
from hgivr_core.errors import InputError
from hgivr_core.strategies import STRATEGIES, get_strategy, list_strategies
from tests.scripted_model import (
    CHOICES,
    IMAGE,
    ScriptedModel,
    run_strategy,
    scored,
)

STRATEGY_SOURCE = """
from hgivr_core.engine import Options, Strategy
STRATEGY = Strategy({name!r}, "A test strategy.", Options, None)
"""
LISTING_SCRIPT = """
import sys
from hgivr_core import strategies
strategies.__path__.append(sys.argv[1])
print(*strategies.list_strategies())
"""


def test_list_strategies_finds_new_module_and_package(tmp_path):
    (tmp_path / "new_package").mkdir()
    (tmp_path / "new_package" / "__init__.py").write_text(STRATEGY_SOURCE.format(name="packaged"))
    (tmp_path / "new_module.py").write_text(STRATEGY_SOURCE.format(name="single-file"))
    output = subprocess.check_output([sys.executable, "-c", LISTING_SCRIPT, tmp_path], text=True)
    assert {"packaged", "single-file"} <= set(output.split())
    assert output.split()[0] == "hgivr"


def test_get_strategy_returns_registered_strategy():
    strategy = Strategy("My_Direct", "A test strategy.", Options, get_strategy("direct").steps)
    STRATEGIES.register(strategy.name, strategy)
    try:
        assert run_strategy(ScriptedModel(answer="B"), "My_Direct").answer == "dog"
    finally:
        STRATEGIES.unregister(strategy.name)


def test_get_strategy_ignores_case_and_underscores():
    assert get_strategy(" Verify_Revise ").name == "verify-revise"


def test_get_strategy_lists_names_for_unknown_name():
    with pytest.raises(InputError, match="Unknown strategy 'votes'; choose from hgivr, active"):
        get_strategy("votes")


@pytest.mark.parametrize("strategy", list_strategies())
def test_strategy_builds_every_prompt_from_overridable_templates(strategy):
    overrides = {name: f"<{name}>{template.text}" for name, template in PROMPTS.items()}
    model = ScriptedModel(
        prefill=True,
        default=lambda request: (
            scored(*[0.1] * len(request.options)) if request.options else " a cat."
        ),
    )
    run(IMAGE, "Which animal?", choices=CHOICES, strategy=strategy, model=model, prompts=overrides)
    assert model.requests
    for request in model.requests:
        # The answer instruction ends most prompts, so it is sufficient only for an answer.
        names = {name for name in overrides if f"<{name}>" in request.text + request.lead}
        if request.purpose not in {"answer", "plain", "example"}:
            names = {name for name in names if not name.startswith("answer.")}
        assert names, request.text
