"""Decides whether a new experiment can add its runs to those that a directory holds."""

from collections.abc import Mapping, Sequence

from hgivr_core.datasets.sample import Sample
from hgivr_core.evaluation.records import EvaluationSettings, Manifest
from hgivr_core.evaluation.variants import StrategyVariant


def find_incompatibility(
    stored_manifest: Manifest,
    stored_samples: Sequence[Sample],
    settings: EvaluationSettings,
    variants: Mapping[str, StrategyVariant],
    samples: Mapping[str, Sample],
) -> str | None:
    """Compare a new experiment with a stored one. It may add variants and samples.

    Args:
        stored_manifest: The directory's manifest.
        stored_samples: The stored samples that will stay in the directory.
        settings: The new settings.
        variants: The new variants by name.
        samples: The new samples by key.

    Returns:
        A phrase that names the first difference, or None if the runs are comparable.
    """
    new_settings = settings.model_dump()
    for name, stored_value in stored_manifest.settings.model_dump().items():
        if stored_value != new_settings[name]:
            fields = stored_value if isinstance(stored_value, dict) else {name: stored_value}
            return ", ".join(f"{key}: {value}" for key, value in fields.items())
    for stored_variant in stored_manifest.arms:
        if variants.get(stored_variant.name, stored_variant) != stored_variant:
            return f"{stored_variant.name} had other options or code"
    runs_use_answers = settings.protocol is not None or any(
        variant.oracle for variant in stored_manifest.arms
    )
    return _find_sample_difference(stored_samples, samples, runs_use_answers=runs_use_answers)


def _find_sample_difference(
    stored_samples: Sequence[Sample], samples: Mapping[str, Sample], *, runs_use_answers: bool
) -> str | None:
    common_samples = [stored for stored in stored_samples if stored.key in samples]
    if not common_samples:
        dataset_names = sorted({stored.dataset for stored in stored_samples})
        return f"other questions, from {', '.join(dataset_names)}"
    for stored in common_samples:
        if not stored.has_same_input(samples[stored.key]):
            return f"question {stored.id} was different"
    # A corrected answer only changes the score, unless the runs were set up from it.
    for stored in common_samples:
        if runs_use_answers and stored.answers != samples[stored.key].answers:
            return f"question {stored.id} had another answer"
    stored_groups = {(sample.dataset, sample.group) for sample in stored_samples}
    new_groups = {(sample.dataset, sample.group) for sample in samples.values()}
    if (stored_groups ^ new_groups) & {(sample.dataset, sample.id) for sample in common_samples}:
        return "--circular differs"
    return None
