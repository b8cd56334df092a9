"""Fits the three factors of a model's profile that calibrate the confidence of `auto`."""

import shelve
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer
from scipy.optimize import minimize_scalar

from benchmarks.response_cache import ResponseCache
from hgivr_core import load_model, run
from hgivr_core.datasets import load_dataset, select_samples
from hgivr_core.datasets.sample import Metric
from hgivr_core.engine.moves import compute_log_odds
from hgivr_core.evaluation.metrics import score_answer
from hgivr_core.models.names import DEFAULT_CPU_MODEL
from hgivr_core.trace.events import QuestionAnalysisEvent

# The weight of a penalty that keeps a factor near 1 if there are few questions.
REGULARIZATION = 5
FACTOR_NAMES = {"choice": "choice_calibration", "yes-no": "yes_no_calibration"}
DEFAULT_FACTOR_NAME = "open_calibration"


def main(
    datasets: list[Path],
    cache_directory: Annotated[
        Path, typer.Option("--store", help="Cache the model's responses in this directory.")
    ],
    limit: Annotated[int | None, typer.Option(help="Ask this many questions of each.")] = None,
    metric: Annotated[Metric | None, typer.Option(help="Score open answers with this.")] = None,
    model_name: Annotated[str, typer.Option("--model")] = DEFAULT_CPU_MODEL,
) -> None:
    """Print the fitted factors. They determine when a run stops, so refit after changing them."""
    cache_directory.mkdir(parents=True, exist_ok=True)
    model = load_model(model_name)
    points_by_factor: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for dataset in map(load_dataset, datasets):
        scores = []
        with shelve.open(str(cache_directory / dataset.name)) as responses:
            for resolved_sample in select_samples([dataset], limit):
                question = resolved_sample.sample.question
                result = run(
                    resolved_sample.files,
                    question.text,
                    choices=question.choices,
                    context=question.context,
                    strategy="auto",
                    model=model,
                    middleware=[ResponseCache(responses, model_name)],
                )
                score = score_answer(resolved_sample.sample, result.answer, metric)
                scores.append(score)
                if result.confidence is not None:
                    [analysis] = result.trace.get_events(QuestionAnalysisEvent)
                    name = FACTOR_NAMES.get(analysis.answer_type, DEFAULT_FACTOR_NAME)
                    current_factor = getattr(model.profile.evidence, name)
                    raw_log_odds = compute_log_odds(result.confidence) / current_factor
                    points_by_factor[name].append((raw_log_odds, score))
        print(f"{dataset.name}: {fmean(scores):.1%} correct of {len(scores)}")
    for name, points in points_by_factor.items():
        print(f"{name}={_fit_factor(points)}, from {len(points)} answers")


def _fit_factor(points: list[tuple[float, float]]) -> float:
    """Minimize the regularized logistic loss over `points` of (log-odds, score)."""
    raw_log_odds, scores = np.array(points).T

    def compute_loss(factor: float) -> float:
        log_odds = factor * raw_log_odds
        logistic_loss = (np.logaddexp(0, log_odds) - scores * log_odds).sum()
        return float(logistic_loss + REGULARIZATION * (factor - 1) ** 2)

    return round(float(minimize_scalar(compute_loss).x), 2)


if __name__ == "__main__":
    typer.run(main)
