"""Applies a strategy variant's fault to its task."""

import random
from dataclasses import replace

from hgivr_core.answers import normalize_text
from hgivr_core.answers.numbers import format_number, parse_quantity
from hgivr_core.datasets.sample import Sample
from hgivr_core.engine import Task
from hgivr_core.evaluation.variants import Fault
from hgivr_core.fault_injection import RegionFault, ToolFault, falsify_numbers

WRONG_OPEN_ANSWERS = ("a bicycle", "a teapot")
WRONG_NUMBER = "7"


def inject_fault(task: Task, fault: Fault, sample: Sample) -> Task:
    """Return a copy of `task` with a fault.

    Args:
        task: The task without a fault.
        fault: `history` adds a wrong earlier answer, `region` corrupts part of an image, and
            `tool` falsifies a tool's result.
        sample: The task's sample, from whose known answers the wrong one is derived.
    """
    if fault == "history":
        wrong_answer = _choose_wrong_answer(sample, task.seed)
        return replace(task, options=task.options.replace(seed_history=(wrong_answer,)))
    return replace(task, middleware=(RegionFault() if fault == "region" else ToolFault(),))


def _choose_wrong_answer(sample: Sample, seed: int) -> str:
    question = sample.question
    known_answers = [normalize_text(answer) for answer in sample.answers]
    if question.choices:
        wrong_choices = [choice for choice in question.choices if choice not in sample.answers]
        wrong_letters = [question.get_answer_key(choice) for choice in wrong_choices]
        return random.Random(f"{seed}/{sample.key}").choice(wrong_letters or question.letters)
    if question.resolved_type == "yes-no":
        return "no" if "yes" in known_answers else "yes"
    if quantity := parse_quantity(sample.answers[0]):
        return falsify_numbers(format_number(quantity.value))
    if question.resolved_type == "number":
        return WRONG_NUMBER
    return next(text for text in WRONG_OPEN_ANSWERS if normalize_text(text) != known_answers[0])
