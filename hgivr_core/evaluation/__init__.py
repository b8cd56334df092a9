"""Measures the accuracy and cost of strategies on datasets."""

from hgivr_core.datasets import Reading
from hgivr_core.evaluation.commands import evaluate, measure_inertia
from hgivr_core.evaluation.reports import load_report

__all__ = ["Reading", "evaluate", "load_report", "measure_inertia"]
