"""Reports on an evaluation directory. They are computed from its records and need no model."""

import os
from pathlib import Path

from hgivr_core.datasets.sample import Metric
from hgivr_core.errors import InputError
from hgivr_core.evaluation.reports.accuracy import AccuracyReport, build_accuracy_report
from hgivr_core.evaluation.reports.inertia import InertiaReport, build_inertia_report
from hgivr_core.evaluation.store import EvaluationStore

__all__ = ["AccuracyReport", "InertiaReport", "Report", "load_report"]

Report = AccuracyReport | InertiaReport


def load_report(
    path: str | os.PathLike[str], *, metric: Metric | None = None, baseline: str | None = None
) -> Report:
    """Compute the report on an evaluation, whether or not it has finished.

    Args:
        path: The output directory of `evaluate` or `measure_inertia`.
        metric: Scores open answers with this metric instead of the dataset's.
        baseline: The strategy that the others are compared with. The default is `direct` if it
            was run, and otherwise the first strategy.

    Raises:
        InputError: `path` is not an evaluation directory, or `baseline` was not run in it.
    """
    store = EvaluationStore(Path(path))
    manifest = store.read_manifest()
    strategy_names = [variant.name for variant in manifest.arms]
    baseline = baseline or ("direct" if "direct" in strategy_names else strategy_names[0])
    if baseline not in strategy_names:
        raise InputError(
            f"The baseline {baseline!r} is not in the evaluation; "
            f"choose from {', '.join(strategy_names)}."
        )
    if manifest.settings.protocol:
        return build_inertia_report(store, manifest, baseline)
    return build_accuracy_report(store, manifest, baseline, metric)
