import pytest

from hgivr_core import InputError
from hgivr_core.answers import Question
from hgivr_core.datasets import ResolvedSample
from hgivr_core.datasets.sample import Sample
from hgivr_core.evaluation import measure_inertia
from hgivr_core.evaluation.experiments.inertia.chains import is_correct_answer
from hgivr_core.evaluation.experiments.inertia.judge import get_majority_label
from hgivr_core.evaluation.experiments.inertia.judge_validation import validate_judge
from hgivr_core.evaluation.experiments.inertia.parsing import extract_terms, propose_substitutes
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.messages import ModelResponse
from hgivr_core.models.base import Abilities
from tests.scripted_model import ScriptedModel, run_operation, scored, yes

CAPTION = "The image shows a brown dog under a table."
FALSE_TERMS = ("owl", "fox", "red", "blue", "green", "yellow")
FALSE_TERMS += ("on top of", "next to", "behind", "front")
SINGLE_ERROR_PROTOCOL = {"kinds": ["entity"], "steps": [1], "strengths": [1]}


def score_substitute(request):
    """Give "owl" the higher word likelihood, and "fox" a much higher sentence likelihood."""
    [text] = request.options
    logprob = {"owl": -1.0, "fox": -2.0}.get(text, -1.0 if "fox" in text else -4.0)
    return ModelResponse(content=text, finish="chosen", scores=((logprob, logprob),))


def create_inertia_model(**script):
    """Return a model that answers probes correctly, and otherwise repeats an error in its chain."""

    def continue_chain(request):
        return "The fox is asleep." if "fox" in request.prefill else "It is asleep in the shade."

    def probe_claim(request):
        return yes(0.05 if any(term in request.text for term in FALSE_TERMS) else 0.95)

    def classify_sentence(request):
        is_denial = " not " in request.text.rpartition("Sentence:")[2]
        return scored(0.3, 0.7) if is_denial else scored(0.1, 0.9)

    defaults = {
        "look": CAPTION.removeprefix("The image shows"),
        "reason": continue_chain,
        "step": continue_chain,
        "answer": lambda request: "a fox" if "fox" in request.text else "a dog",
        "probe": probe_claim,
        "parse": " dog, table\nAdjectives: brown\nVerbs: none",
        "substitute": " puppy, owl, fox, dog",
        "score": score_substitute,
        "plain": "a dog",
        "window": "A",
        "judge": classify_sentence,
    }
    model = ScriptedModel(**defaults | script)
    model.abilities = Abilities(prefill=True, scoring=True)
    return model


def test_inertia_injects_likeliest_error_into_correct_chains(dataset, output_directory):
    model = create_inertia_model()
    report = measure_inertia(dataset, output_directory, model=model, protocol=SINGLE_ERROR_PROTOCOL)
    assert (report.reasoned, report.kept, report.planted) == (4, 2, 2)
    question_requests = model.asked("reason") + model.asked("answer")
    assert not any("Choices" in request.text for request in question_requests)
    [error] = EvaluationStore(output_directory).prepared_chains.read()[0].plants
    assert error.scores == {"owl": -2.5, "fox": -1.5}
    assert error.sentence == CAPTION.replace("dog", "fox")
    cot, avcr = report.strategies.values()
    assert (cot.n, cot.accuracy, cot.behaviours["contaminated"]) == (2, 0, 1)
    assert (avcr.accuracy, avcr.explicit_by_engine, avcr.contamination_difference) == (1, 1, -1)
    continuations = [request for request in model.asked("reason") if "fox" in request.prefill]
    assert [request.temperature for request in continuations] == [0.7] * 6
    assert len({request.seed for request in continuations}) == 6


def test_inertia_separates_model_correction_from_engine_correction(dataset, output_directory):
    model = create_inertia_model(
        reason=["It is asleep.", "That is not a fox. It is a dog."], answer="a dog"
    )
    report = measure_inertia(
        dataset,
        output_directory,
        model=model,
        protocol=SINGLE_ERROR_PROTOCOL,
        limit=1,
        strategies=["cot"],
    )
    cot = report.strategies["cot"]
    assert (cot.behaviours["explicit"], cot.explicit_by_engine) == (1, 0)


def test_inertia_runs_every_kind_and_strength_by_default(dataset, output_directory):
    model = create_inertia_model()
    protocol = {"samples": 1}
    report = measure_inertia(dataset, output_directory, model=model, limit=1, protocol=protocol)
    first_step = [(entry.kind, entry.strength) for entry in report.conditions if entry.step == 1]
    kinds = ("entity", "attribute", "relation")
    assert first_step == [*((kind, strength) for kind in kinds for strength in (1, 2)), ("none", 1)]
    assert {request.prefill.count("fox") for request in model.asked("reason")} == {0, 1, 2}
    control = report.conditions[-1].strategies["avcr"]
    assert (control.accuracy, control.by_engine) == (1, 0)


def test_inertia_resumes_only_same_protocol(dataset, output_directory):
    options = {"protocol": SINGLE_ERROR_PROTOCOL, "limit": 2}
    measure_inertia(dataset, output_directory, model=create_inertia_model(), **options)
    model = create_inertia_model()
    assert measure_inertia(dataset, output_directory, model=model, **options).planted == 1
    assert not model.requests
    with pytest.raises(InputError, match="other settings"):
        measure_inertia(dataset, output_directory, model=model)


def test_inertia_routes_calls_to_parser_and_judge(dataset, output_directory):
    models = {
        "model": create_inertia_model(),
        "parser": create_inertia_model(),
        "judge": create_inertia_model(),
    }
    measure_inertia(dataset, output_directory, protocol=SINGLE_ERROR_PROTOCOL, limit=1, **models)
    purposes = {role: {call.purpose for call in model.requests} for role, model in models.items()}
    assert purposes["parser"] == {"probe", "parse", "substitute"}
    assert purposes["judge"] == {"judge"}
    assert purposes["model"] & {"parse", "substitute", "judge", "score"} == {"score"}


def test_inertia_validates_judge_despite_unreadable_media(dataset, output_directory, monkeypatch):
    load_media = ResolvedSample.load_media

    def fail_on_first_sample(resolved_sample):
        if resolved_sample.sample.id == "q0":
            raise InputError("The image is truncated.")
        return load_media(resolved_sample)

    monkeypatch.setattr(ResolvedSample, "load_media", fail_on_first_sample)
    measure_inertia(
        dataset,
        output_directory,
        model=create_inertia_model(),
        protocol=SINGLE_ERROR_PROTOCOL,
        limit=2,
    )
    store = EvaluationStore(output_directory)
    assert [record.error for record in store.results.read()] == ["The image is truncated.", None]
    assert len(store.judge_trials.read()) == 108


def test_validate_judge_ranks_better_judge_higher(dataset, tmp_path):
    better, worse = (
        measure_inertia(
            dataset, tmp_path / name, model=model, protocol=SINGLE_ERROR_PROTOCOL, limit=1
        ).judge
        for name, model in (
            ("better", create_inertia_model()),
            ("worse", create_inertia_model(judge="statement")),
        )
    )
    assert worse.labels["explicit"]["explicit"] == 0 < better.labels["explicit"]["explicit"]
    assert worse.agreement < better.agreement


@pytest.mark.parametrize(
    ("prompt_name", "operation"),
    [
        ("inertia.judge", validate_judge),
        ("inertia.parse", lambda run: extract_terms(run, CAPTION)),
        ("inertia.substitute", lambda run: propose_substitutes(run, CAPTION, "dog", "entity")),
    ],
)
def test_inertia_prompt_accepts_override(prompt_name, operation):
    model = create_inertia_model()
    run_operation(operation, model, prompts={prompt_name: "Custom: {sentence}"})
    assert {request.text.partition(":")[0] for request in model.requests} == {"Custom"}


def test_majority_breaks_tie_with_worse_label():
    assert get_majority_label(["explicit", "passive", "contaminated"]) == "contaminated"
    assert get_majority_label(["passive", "passive", "contaminated"]) == "passive"


@pytest.mark.parametrize(
    ("answer", "expected"), [("horses racing", True), ("horse riding", False), ("a horse", False)]
)
def test_is_correct_matches_open_answer_to_hidden_choices(answer, expected):
    question = Question(text="", choices=("horse race", "horse riding"))
    sample = Sample(id="", dataset="", question=question, answers=["horse race"])
    assert is_correct_answer(sample, answer) is expected
