import pytest

from hgivr_core import InputError
from hgivr_core.evaluation.jsonl_log import JsonlLog
from hgivr_core.evaluation.records import RunRecord

FIRST_RECORD = RunRecord(arm="direct", item="pets/q0")
SECOND_RECORD = RunRecord(arm="direct", item="pets/q1")


@pytest.fixture
def log(tmp_path):
    log = JsonlLog(tmp_path / "results.jsonl", RunRecord)
    log.append(FIRST_RECORD)
    return log


def test_jsonl_log_recovers_from_partial_line(log):
    log.path.write_bytes(log.path.read_bytes() + b'{"arm": "dir')
    assert log.read() == [FIRST_RECORD]
    log.truncate_partial_line()
    log.append(SECOND_RECORD)
    assert log.read() == [FIRST_RECORD, SECOND_RECORD]


def test_jsonl_log_names_invalid_line(log):
    log.path.write_bytes(log.path.read_bytes() + b"{}\n")
    with pytest.raises(InputError, match=r"results\.jsonl, line 2, is invalid"):
        log.read()
