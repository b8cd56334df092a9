from hgivr_core import load_trace
from hgivr_core.evaluation import evaluate
from hgivr_core.trace.events import AnswerEvent
from tests.scripted_model import ScriptedModel


def test_inject_fault_adds_wrong_answer_to_history(dataset, output_directory):
    variant = "hgivr:fault=history"
    model = ScriptedModel(default="B")
    report = evaluate(dataset, output_directory, model=model, strategies=[variant])
    assert report.strategies[variant].oracle
    traces = [load_trace(path) for path in (output_directory / "traces").rglob("*.jsonl")]
    assert len(traces) == 4
    for trace in traces:
        injected_answer = trace.get_events(AnswerEvent)[0]
        assert injected_answer.planted
        assert injected_answer.text != trace.started.expected
