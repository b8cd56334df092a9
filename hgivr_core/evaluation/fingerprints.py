"""Hashes of the code that determines a run's result, so that two versions' results never mix."""

import ast
import hashlib
import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from hgivr_core.engine import Strategy

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# These hold the seeds, prompts, answer extraction, English rules, tools and per-model constants.
SHARED_SOURCE_PATTERNS = (
    "answers/**/*.py",
    "engine/**/*.py",
    "evaluation/experiments/**/*.py",
    "fault_injection.py",
    "heuristics/**/*.py",
    "models/evidence_parameters.py",
    "models/profile.py",
    "tools/**/*.py",
    "verifiers/**/*.py",
)
_STRATEGY_MODULE_PREFIX = "hgivr_core.strategies."


@cache
def compute_engine_fingerprint() -> str:
    """Hash the code that all strategies share."""
    return _hash_files(
        path for pattern in SHARED_SOURCE_PATTERNS for path in PACKAGE_DIRECTORY.glob(pattern)
    )


@cache
def compute_strategy_fingerprint(strategy: Strategy) -> str:
    """Hash the module or whole package of `strategy`, and of each strategy that it imports."""
    module_name = strategy.steps.__module__
    if not module_name.startswith(_STRATEGY_MODULE_PREFIX):
        return _hash_files([Path(inspect.getfile(strategy.steps))])
    paths: set[Path] = set()
    pending_names = [module_name]
    while pending_names:
        for path in _find_strategy_sources(pending_names.pop()) - paths:
            paths.add(path)
            pending_names += _list_imported_names(path)
    return _hash_files(paths)


def _find_strategy_sources(dotted_name: str) -> set[Path]:
    """Return the files of the module or package under `strategies/` that holds `dotted_name`."""
    if not dotted_name.startswith(_STRATEGY_MODULE_PREFIX):
        return set()
    name = dotted_name.removeprefix(_STRATEGY_MODULE_PREFIX).partition(".")[0]
    directory = PACKAGE_DIRECTORY / "strategies"
    return {*directory.glob(f"{name}.py"), *directory.glob(f"{name}/**/*.py")}


def _list_imported_names(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def _hash_files(paths: Iterable[Path]) -> str:
    texts = sorted(path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
