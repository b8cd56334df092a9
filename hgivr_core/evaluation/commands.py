"""Plans and runs the two experiments, for Python, the terminal and the page."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack, cast

from pydantic import ValidationError

from hgivr_core.datasets import Reading, ResolvedSample, load_dataset, select_samples
from hgivr_core.datasets.loading import Dataset
from hgivr_core.errors import InputError, format_count, format_validation_error
from hgivr_core.evaluation.experiments.accuracy import AccuracyExperiment
from hgivr_core.evaluation.experiments.inertia.experiment import (
    CONTINUATION_TEMPERATURE,
    InertiaExperiment,
)
from hgivr_core.evaluation.recipes import EVAL_RECIPES, INERTIA_RECIPES, expand_recipes
from hgivr_core.evaluation.records import EvaluationSettings, InertiaConfig
from hgivr_core.evaluation.reports import Report, load_report
from hgivr_core.evaluation.runner import Experiment
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.evaluation.variants import StrategyVariant, parse_variants
from hgivr_core.models import MODEL_CACHE, Model, ModelSpec
from hgivr_core.models.loading import ProgressCallback
from hgivr_core.models.names import Bits
from hgivr_core.run_parameters import parse_detail
from hgivr_core.strategies import DEFAULT_STRATEGY, get_strategy

FilePath = str | os.PathLike[str]
ModelArgument = Model | ModelSpec | str | None
_LOGGER = logging.getLogger(__name__)


class ExperimentOptions(TypedDict, total=False):
    """The keyword arguments that `evaluate` and `measure_inertia` share.

    Attributes:
        strategies: Variant specifications, such as `hgivr:describe=false`.
        recipes: Names of recipes, each of which adds the variants of a paper's experiment.
        reading: How to read the datasets.
        limit: The maximum number of questions.
        shuffle: Whether to draw the questions at random, by `seed`.
        circular: Whether to ask every rotation of a question's choices.
        detail: `auto`, `low`, `medium` or `high`.
        seed: The seed of each run.
        bits: 4 or 8, to quantize the local models.
    """

    strategies: Sequence[str]
    recipes: Sequence[str]
    reading: Reading
    limit: int | None
    shuffle: bool
    circular: bool
    detail: str
    seed: int
    bits: int | None


def evaluate(
    datasets: FilePath | Sequence[FilePath],
    out: FilePath,
    *,
    model: ModelArgument = None,
    verifier: ModelArgument = None,
    concurrency: int | None = None,
    **options: Unpack[ExperimentOptions],
) -> Report:
    """Run strategies on datasets, by default `direct` and `hgivr`, and report on all runs.

    Args:
        datasets: Files, directories or Hub names.
        out: The output directory. Runs that it already holds are not repeated.
        model: A loaded model or a model's name; by default the one for this hardware.
        verifier: A second model that grades and criticizes; by default `model`.
        concurrency: The number of questions in progress at once, if the model is on a server.
        **options: The fields of `ExperimentOptions`.

    Raises:
        InputError: An option, a dataset or a media file is invalid, or `out` holds
            incompatible results.
        ModelError: A model cannot be loaded, or failed on many consecutive questions.
    """
    models = {"main": model, "verifier": verifier}
    return _run_experiment(plan_experiment(datasets, out, models, **options), models, concurrency)


def measure_inertia(
    datasets: FilePath | Sequence[FilePath],
    out: FilePath,
    *,
    model: ModelArgument = None,
    parser: ModelArgument = None,
    judge: ModelArgument = None,
    protocol: Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    **options: Unpack[ExperimentOptions],
) -> Report:
    """Inject errors into the model's own chains, and report how strategies continue them.

    Args:
        datasets: Files, directories or Hub names.
        out: The output directory. Runs that it already holds are not repeated.
        model: A loaded model or a model's name; by default the one for this hardware.
        parser: The model that finds errors to inject; by default `model`.
        judge: The model that labels continuations; by default `model`.
        protocol: The errors to inject, as fields of `InertiaConfig`.
        concurrency: The number of questions in progress at once, if the model is on a server.
        **options: The fields of `ExperimentOptions`. The default strategies are `cot` and `avcr`.

    Raises:
        InputError: As for `evaluate`, or a strategy cannot continue from given steps.
        ModelError: As for `evaluate`.
    """
    models = {"main": model, "parser": parser, "judge": judge}
    experiment = plan_experiment(datasets, out, models, protocol or {}, **options)
    return _run_experiment(experiment, models, concurrency)


def plan_experiment(
    datasets: FilePath | Sequence[FilePath],
    output_directory: FilePath,
    models: Mapping[str, ModelArgument],
    protocol: Mapping[str, Any] | None = None,
    on_message: Callable[[str], object] | None = None,
    **options: Unpack[ExperimentOptions],
) -> Experiment:
    """Validate everything that can be validated without a model, and read the datasets.

    Args:
        datasets: Files, directories or Hub names.
        output_directory: The directory for the results.
        models: The models by role. Load them with `load_experiment_models`.
        protocol: The errors to inject, for an inertia experiment; None for an accuracy experiment.
        say: Receives each line of a description of the datasets. If it is None, only their
            notices are logged, as warnings.
        **options: The fields of `ExperimentOptions`.

    Returns:
        The experiment, which has not written anything yet.

    Raises:
        InputError: An option, a dataset row or a media file is invalid.
    """
    variants = _select_variants(options, is_inertia=protocol is not None)
    config = None if protocol is None else _parse_inertia_config(protocol)
    detail = parse_detail(options.get("detail", "auto"))
    used_models = _normalize_models(models)
    bits = _resolve_bits(options.get("bits"), used_models)
    store = EvaluationStore(os.fspath(output_directory))
    samples = _load_samples(datasets, store, options, on_message)
    settings = EvaluationSettings(
        models={
            role: model.name if isinstance(model, Model) else model.public_name
            for role, model in used_models.items()
        },
        detail=detail,
        seed=options.get("seed", 0),
        bits=bits,
        protocol=config,
    )
    experiment_class = AccuracyExperiment if config is None else InertiaExperiment
    return experiment_class(store, settings, variants, samples)


def load_experiment_models(
    experiment: Experiment,
    models: Mapping[str, ModelArgument],
    progress: ProgressCallback = lambda _: None,
) -> dict[str, Model]:
    """Load exactly the models that an experiment's settings record, through the shared cache.

    Args:
        experiment: The result of `plan_experiment`.
        models: The mapping that was passed to it.
        progress: Receives the progress of loading.

    Returns:
        The models by role.
    """
    settings = experiment.settings
    loaded_models, specs = {}, {}
    for role, model in _normalize_models(models).items():
        if isinstance(model, Model):
            loaded_models[role] = model
        else:
            # The default model depends on the free memory, which may have changed since planning.
            name = model.name or settings.models[role]
            specs[role] = replace(model, name=name, bits=cast(Bits | None, settings.bits))
    new_models = MODEL_CACHE.load_all(list(specs.values()), progress)
    return loaded_models | dict(zip(specs, new_models, strict=True))


def _run_experiment(
    experiment: Experiment, models: Mapping[str, ModelArgument], concurrency: int | None
) -> Report:
    for _ in experiment.run(lambda: load_experiment_models(experiment, models), concurrency):
        pass
    return load_report(experiment.store.path)


def _select_variants(options: ExperimentOptions, *, is_inertia: bool) -> list[StrategyVariant]:
    strategies = options.get("strategies", ())
    if isinstance(strategies, str):
        raise InputError(f"strategies={strategies!r} is one string; pass a list of strings.")
    recipes = INERTIA_RECIPES if is_inertia else EVAL_RECIPES
    specs = [*expand_recipes(options.get("recipes", ()), recipes), *strategies]
    if not is_inertia:
        return parse_variants(specs or ["direct", DEFAULT_STRATEGY])
    variants = parse_variants(specs or ["cot", "avcr"], {"temperature": CONTINUATION_TEMPERATURE})
    for variant in variants:
        if variant.fault or not get_strategy(variant.strategy).continues:
            raise InputError(f"{variant.name} cannot continue a given chain; use cot or avcr.")
    return variants


def _parse_inertia_config(values: Mapping[str, Any]) -> InertiaConfig:
    """Validate `values`, in which None or an empty sequence selects the default."""
    try:
        return InertiaConfig.model_validate(
            {name: value for name, value in values.items() if value not in (None, [], ())}
        )
    except ValidationError as error:
        raise InputError(f"Invalid inertia protocol ({format_validation_error(error)}).") from error


def _normalize_models(models: Mapping[str, ModelArgument]) -> dict[str, Model | ModelSpec]:
    """Convert names to specifications, and drop each role but `main` that names no model."""
    normalized = {
        role: model if isinstance(model, Model | ModelSpec) else ModelSpec(model)
        for role, model in models.items()
    }
    return {role: model for role, model in normalized.items() if model.name or role == "main"}


def _resolve_bits(bits: int | None, models: Mapping[str, Model | ModelSpec]) -> int | None:
    """Return the quantization that loading will apply, which is None if all models are remote."""
    specs = [model for model in models.values() if isinstance(model, ModelSpec)]
    if bits is None:
        bits = next((spec.bits for spec in specs if spec.bits is not None), None)
    if bits is None:
        return None
    if bits not in {4, 8}:
        raise InputError(f"Invalid value bits={bits}; choose 4 or 8.")
    for model in models.values():
        if isinstance(model, Model) and model.bits != bits:
            raise InputError(
                f"bits={bits} cannot be applied to {model.name}, which is already loaded; "
                "pass the model's name instead, or omit bits."
            )
    return None if sum(spec.is_remote for spec in specs) == len(models) else bits


def _load_samples(
    sources: FilePath | Sequence[FilePath],
    store: EvaluationStore,
    options: ExperimentOptions,
    on_message: Callable[[str], object] | None,
) -> list[ResolvedSample]:
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    datasets = [load_dataset(os.fspath(source), options.get("reading")) for source in sources]
    store.check_samples_exist(
        {dataset.name: {row.sample.id for row in dataset.sample_rows} for dataset in datasets}
    )
    for dataset in datasets:
        if on_message:
            for line in _describe_dataset(dataset):
                on_message(line)
        else:
            for notice in dataset.notices:
                _LOGGER.warning("%s: %s", dataset.name, notice)
    return select_samples(
        datasets,
        options.get("limit"),
        shuffle=options.get("seed", 0) if options.get("shuffle") else None,
        circular=options.get("circular", False),
    )


def _describe_dataset(dataset: Dataset) -> Iterator[str]:
    metrics = sorted(
        {row.sample.metric for row in dataset.sample_rows if not row.sample.question.choices}
    )
    scoring = f", open answers scored by {' and '.join(metrics)}" if metrics else ""
    size = format_count(len(dataset.sample_rows), "question")
    yield f"{dataset.name}: {size}, {dataset.layout} layout{scoring}"
    for reason, count in dataset.excluded_counts.items():
        yield f"  excluded: {count:,} that {reason}"
    for notice in dataset.notices:
        yield f"  {notice}"
