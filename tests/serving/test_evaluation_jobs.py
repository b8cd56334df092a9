import base64

import pytest

from hgivr_core import InputError
from hgivr_core.evaluation import load_report
from hgivr_core.models import ModelSpec
from hgivr_core.serving.evaluation_jobs import (
    EvaluationRequest,
    SessionWorkspace,
    plan_evaluation,
    stream_evaluation,
)
from tests.serving.conftest import CLIENT, PUBLIC_SETTINGS

MODEL = ModelSpec("openai:x")


def plan_public_evaluation(workspace, **fields):
    defaults = {"upload_paths": (), "strategies": ["direct"], "question_limit": 5, "model": MODEL}
    return plan_evaluation(
        PUBLIC_SETTINGS, workspace, EvaluationRequest(**defaults | fields), print
    )


@pytest.mark.parametrize("is_embedded", [False, True])
def test_plan_refuses_large_image_from_header(tmp_path, large_image, no_decoding, is_embedded):
    cell = base64.b64encode(large_image.read_bytes()).decode() if is_embedded else large_image.name
    (tmp_path / "quiz.tsv").write_text(f"image\tquestion\tanswer\n{cell}\tWhat?\tblack\n")
    upload_paths = [str(tmp_path / "quiz.tsv"), str(large_image)]
    with pytest.raises(InputError, match=r"line 2: .* this site allows 51"):
        plan_public_evaluation(SessionWorkspace(), upload_paths=upload_paths)


@pytest.mark.parametrize(
    ("strategies", "message"),
    [
        (["direct", "cot", "hgivr", "auto", "avcr"], "25 runs, and this site allows 24"),
        (["direct:max_calls=1000"], "at most 200"),
        ([], "No strategy"),
    ],
)
def test_plan_refuses_invalid_strategies(strategies, message):
    with pytest.raises(InputError, match=message):
        plan_public_evaluation(SessionWorkspace(), strategies=strategies)


def test_public_evaluation_writes_only_to_workspace(public_service, tmp_path):
    workspace = SessionWorkspace()
    experiment = plan_public_evaluation(
        workspace, question_limit=2, output_directory=str(tmp_path / "out")
    )
    last_progress = list(stream_evaluation(public_service, CLIENT, experiment, MODEL))[-1]
    assert (last_progress.done, last_progress.total) == (2, 2)
    assert not (tmp_path / "out").exists()
    paths = workspace.write_downloads(load_report(experiment.store.path))
    assert [path.name for path in paths] == ["report.html", "runs.csv", "strategies.csv"]
