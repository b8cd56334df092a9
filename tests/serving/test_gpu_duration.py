import time

import pytest

from hgivr_core.engine import Options, Strategy
from hgivr_core.models import MODEL_CACHE, Abilities, ModelSpec
from hgivr_core.models.names import DEFAULT_CPU_MODEL
from hgivr_core.models.profile import DEFAULT_PROFILE
from hgivr_core.run_parameters import create_task
from hgivr_core.serving.gpu_duration import (
    MAX_SLOT_SECONDS,
    TOKENS_PER_SECOND,
    compute_slot_seconds,
)
from hgivr_core.serving.run_jobs import RunJob, execute_jobs
from hgivr_core.strategies import get_strategy, list_strategies
from tests.scripted_model import CHOICES, IMAGE
from tests.serving.conftest import create_job

LARGE_MODEL = "Qwen/Qwen2.5-VL-7B-Instruct"


def estimate_seconds(strategy, model=DEFAULT_CPU_MODEL, **options):
    task = create_task(IMAGE, "Which?", choices=CHOICES, strategy=strategy, options=options)
    return compute_slot_seconds([RunJob(task, ModelSpec(model)).estimate_seconds()])


def test_estimate_follows_strategy_options_and_budget():
    assert estimate_seconds("direct") < estimate_seconds("cot") < estimate_seconds("hgivr")
    assert estimate_seconds("direct") < estimate_seconds("direct", style="simple-cot")
    assert estimate_seconds("hgivr", max_calls=1) < estimate_seconds("hgivr")
    assert estimate_seconds("best-of-n") < estimate_seconds("best-of-n", samples=32) == 60
    assert max(map(estimate_seconds, list_strategies())) * 1.5 < 60


def test_estimate_holds_longest_response_of_model_profile():
    response_seconds = DEFAULT_PROFILE.token_limits.reasoning / TOKENS_PER_SECOND
    assert response_seconds < estimate_seconds("cot", LARGE_MODEL) < MAX_SLOT_SECONDS
    assert estimate_seconds("direct", LARGE_MODEL) == estimate_seconds("direct")
    assert estimate_seconds("cot", LARGE_MODEL, max_tokens=100) < estimate_seconds("cot")


def test_estimate_gives_new_strategy_default_duration():
    steps = get_strategy("direct").steps
    strategy = Strategy(name="new", summary="A plugin.", options=Options, steps=steps)
    assert estimate_seconds(strategy) == estimate_seconds("hgivr")


@pytest.mark.parametrize(
    ("remaining_seconds", "token_range"), [(600, (1024, 1024)), (20, (64, 500))]
)
def test_deadline_limits_response_only_when_it_would_not_fit(
    service, remaining_seconds, token_range
):
    jobs = {0: create_job(service, strategy="cot")}
    MODEL_CACHE.load(jobs[0].model).abilities = Abilities(prefill=True)
    events = execute_jobs(jobs, time.monotonic() + remaining_seconds)
    first_call = next(event for _, event in events if event.kind == "called")
    assert token_range[0] <= first_call.request.max_tokens <= token_range[1]
