"""Loads samples, which are questions with known answers, from tables and benchmark files."""

from hgivr_core.datasets.loading import load_dataset
from hgivr_core.datasets.row_parser import Reading, SampleRow
from hgivr_core.datasets.sampling import ResolvedSample, select_samples

__all__ = ["Reading", "ResolvedSample", "SampleRow", "load_dataset", "select_samples"]
