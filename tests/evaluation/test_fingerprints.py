import shutil

import pytest

from hgivr_core.evaluation import fingerprints
from hgivr_core.strategies import get_strategy, list_strategies


def clear_caches():
    fingerprints.compute_engine_fingerprint.cache_clear()
    fingerprints.compute_strategy_fingerprint.cache_clear()


def compute_fingerprints():
    clear_caches()
    return {"engine": fingerprints.compute_engine_fingerprint()} | {
        name: fingerprints.compute_strategy_fingerprint(strategy)
        for name, strategy in list_strategies().items()
    }


@pytest.fixture
def package_directory(tmp_path, monkeypatch):
    """A copy of the package, from which fingerprints are computed."""
    ignore = shutil.ignore_patterns("__pycache__", "web", "render")
    directory = shutil.copytree(fingerprints.PACKAGE_DIRECTORY, tmp_path / "copy", ignore=ignore)
    monkeypatch.setattr(fingerprints, "PACKAGE_DIRECTORY", directory)
    yield directory
    clear_caches()


def find_changed_fingerprints(path, old_text, new_text):
    """Edit the file at `path`, and return the names of the fingerprints that change."""
    before = compute_fingerprints()
    source = path.read_text(encoding="utf-8")
    assert old_text in source
    path.write_text(source.replace(old_text, new_text, 1), encoding="utf-8")
    return {name for name, value in compute_fingerprints().items() if value != before[name]}


@pytest.mark.parametrize("pattern", fingerprints.SHARED_SOURCE_PATTERNS)
def test_shared_source_pattern_matches_files(pattern):
    assert list(fingerprints.PACKAGE_DIRECTORY.glob(pattern))


@pytest.mark.parametrize(
    ("filename", "old_text", "new_text", "expected"),
    [
        ("engine/moves/prompts.py", "Answer yes or no.", "Say yes or no.", {"engine"}),
        ("evaluation/experiments/inertia/judge.py", "a warm light", "a cold light", {"engine"}),
        ("heuristics/sentences.py", "def is_claim", "def is_statement", {"engine"}),
        ("models/profile.py", "description=96", "description=97", {"engine"}),
        ("models/evidence_parameters.py", "=0.", "=1.", {"engine"}),
        ("strategies/hgivr.py", "Earlier answers", "Previous answers", {"hgivr"}),
        ("evaluation/metrics.py", "0.05", "0.06", set()),
    ],
)
def test_fingerprint_changes_with_source(package_directory, filename, old_text, new_text, expected):
    assert find_changed_fingerprints(package_directory / filename, old_text, new_text) == expected


def test_strategy_fingerprint_covers_imported_strategy(package_directory):
    changed = find_changed_fingerprints(package_directory / "strategies/cot.py", '"""', '"""New. ')
    assert {"cot", "visual-focus", "textual-check"} <= changed
    assert not {"engine", "direct"} & changed


@pytest.mark.parametrize("name", ["auto", "verify-revise"])
def test_strategy_fingerprint_covers_whole_package(package_directory, name):
    package_name = get_strategy(name).steps.__module__.split(".")[2]
    path = package_directory / "strategies" / package_name / "nested" / "constants.py"
    path.parent.mkdir(parents=True)
    path.write_text("THRESHOLD = 1\n")
    assert find_changed_fingerprints(path, "1", "2") == {name}
