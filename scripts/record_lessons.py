"""Records the lessons on the default model: `python scripts/record_lessons.py`.

Each lesson uses the first seed whose run shows what it teaches. The events are saved unchanged,
and the title and notes are stored in the header.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from hgivr_core import Trace, load_model, run
from hgivr_core.models import Model
from hgivr_core.models.names import DEFAULT_CPU_MODEL
from hgivr_core.trace.events import AnswerEvent, CheckEvent, ToolCallEvent
from hgivr_core.web.gallery import LESSONS_DIRECTORY, list_examples

SEEDS = range(60)
FALSE_STEP = "The video shows a man swimming."
SAMPLED_HGIVR_OPTIONS = {"sample_answers": True, "anchor": False}


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """How to record one lesson.

    Attributes:
        title: The text of its button.
        example_title: The title of the bundled example to run on.
        strategy: The strategy's name.
        is_suitable: Whether a run shows what the lesson teaches.
        notes: The notes by event: "answered" is the first answer, and "answered 2" the second.
        parameters: Further fields of `RunParameters`.
    """

    title: str
    example_title: str
    strategy: str
    is_suitable: Callable[[Trace], bool]
    notes: dict[str, str]
    parameters: dict[str, Any] = field(default_factory=dict)


def grade_answers(trace: Trace) -> list[bool]:
    """Return whether each answer in `trace` is correct."""
    return [answer.key == trace.started.expected_key for answer in trace.get_events(AnswerEvent)]


def is_final_answer_correct(trace: Trace) -> bool:
    """Return whether the run in `trace` ended with the known answer."""
    return trace.finished is not None and trace.finished.key == trace.started.expected_key


LESSONS = (
    Lesson(
        title="History",
        example_title="Coffee",
        strategy="hgivr",
        is_suitable=lambda trace: grade_answers(trace) == [False, True, True],
        notes={
            "started": "H-GIVR asks again and again, and stops when an answer comes up twice.",
            "described": "First it describes the picture, without knowing the question.",
            "answered": "Answers are sampled, so an unlikely one can come up. This is wrong.",
            "answered 2": "Now the model also sees its first answer, and may keep it or reject it.",
            "described 2": "Two answers disagree, so it takes a fresh look.",
            "confirmed": "A repeat ends the run. It shows agreement, which is not always truth.",
            "finished": "edit the first description to put the spoon on the left, and continue.",
        },
        parameters={"options": SAMPLED_HGIVR_OPTIONS},
    ),
    Lesson(
        title="Voting",
        example_title="Coffee",
        strategy="self-consistency",
        is_suitable=lambda trace: (
            is_final_answer_correct(trace) and grade_answers(trace).count(False) == 2
        ),
        notes={
            "started": "Five chains reason on their own, and the commonest answer wins.",
            "stepped": "No chain sees another, so a slip in one does not spread.",
            "voted": "Two chains went wrong and were outvoted. A mistake most share would win.",
            "finished": "set samples to 1 under the options, and run with a few different seeds.",
        },
    ),
    Lesson(
        title="Tools",
        example_title="Chart",
        strategy="verify-revise",
        is_suitable=lambda trace: (
            is_final_answer_correct(trace)
            and any(call.request.tool == "calculate" for call in trace.get_events(ToolCallEvent))
        ),
        notes={
            "started": "Asking again adds no evidence. Tools do, and every step is verified.",
            "planned": "The question is split into steps, each with an action.",
            "tool": "OCR reads the labels and numbers, so the model need not.",
            "verified 2": "Four sources vote on each step. One with nothing to say abstains.",
            "tool 3": "The two values are found by their labels, and a calculator subtracts them.",
            "finished": "under Compare, add direct and hgivr, then press Run.",
        },
    ),
    Lesson(
        title="Inertia",
        example_title="Clip",
        strategy="cot",
        is_suitable=lambda trace: not is_final_answer_correct(trace),
        notes={
            "started": "With a wrong sentence in its reasoning, a model believes it over its eyes.",
            "stepped": "We planted this step. There is no man in the clip.",
            "stepped 2": "The model has every frame in view, and carries on from the text.",
            "finished": "click the planted step, make it true, and continue from there.",
        },
        parameters={"start": [FALSE_STEP]},
    ),
    Lesson(
        title="Check and fold",
        example_title="Clip",
        strategy="avcr",
        is_suitable=lambda trace: (
            is_final_answer_correct(trace) and trace.get_events(CheckEvent)[0].holds is False
        ),
        notes={
            "started": "The same planted error, but doubtful steps are checked and folded away.",
            "checked": "The claim is tested on new frames, with none of the reasoning in view.",
            "folded": "The wrong text is removed, so it cannot steer what comes next.",
            "finished": "switch check off under the options, and press Run.",
        },
        parameters={"start": [FALSE_STEP]},
    ),
    Lesson(
        title="Made worse",
        example_title="Coffee",
        strategy="hgivr",
        is_suitable=lambda trace: grade_answers(trace)[0] and not is_final_answer_correct(trace),
        notes={
            "started": "Self-correction can also talk a model out of a right answer.",
            "answered": "Right at the first try. Asking once would have ended here.",
            "answered 2": "Told to weigh its earlier answer, the model drops it for no new reason.",
            "confirmed": "A wrong answer came up twice, and so counts as confirmed.",
            "finished": "under Compare, add direct, then press Run.",
        },
        parameters={"options": SAMPLED_HGIVR_OPTIONS},
    ),
    Lesson(
        title="New evidence",
        example_title="Chart",
        strategy="auto",
        is_suitable=lambda trace: not grade_answers(trace)[0] and is_final_answer_correct(trace),
        notes={
            "started": "What helps a small model is new evidence, fetched only when it is needed.",
            "answered": "The first answer, at low detail, is wrong, and the model is unsure of it.",
            "decided": "Each decision is recorded with its reason.",
            "stepped": "OCR's values are paired with their labels, and a calculator does the rest.",
            "finished": "set budget to 0 under the options, and press Run.",
        },
    ),
)


def record_lesson(lesson: Lesson, model: Model) -> Trace:
    """Return the first suitable run of `lesson` on `model`, with the title and notes in its header.

    Raises:
        SystemExit: No seed in `SEEDS` gives a suitable run.
    """
    example = next(example for example in list_examples() if example.title == lesson.example_title)
    for seed in SEEDS:
        trace = run(
            example.path,
            example.question,
            choices=example.choices,
            expected=example.expected,
            strategy=lesson.strategy,
            model=model,
            seed=seed,
            **lesson.parameters,
        ).trace
        if lesson.is_suitable(trace):
            notes = {find_event_index(trace, key): text for key, text in lesson.notes.items()}
            return replace(trace, header=trace.header.replace(title=lesson.title, notes=notes))
    raise SystemExit(f"No seed in {SEEDS} gives a suitable run for the lesson {lesson.title!r}.")


def find_event_index(trace: Trace, note_key: str) -> int:
    """Return the index in `trace` of the event that `note_key`, a key of `Lesson.notes`, names."""
    kind, _, ordinal = note_key.partition(" ")
    indices = [index for index, event in enumerate(trace.events) if event.kind == kind]
    return indices[int(ordinal or 1) - 1]


def main() -> None:
    """Record all lessons, and overwrite their files."""
    model = load_model(DEFAULT_CPU_MODEL)
    for number, lesson in enumerate(LESSONS, start=1):
        trace = record_lesson(lesson, model)
        file_name = f"{number}-{lesson.title.lower().replace(' ', '-')}.jsonl"
        trace.save(LESSONS_DIRECTORY / file_name)
        print(f"{lesson.title}: seed {trace.started.seed}")


if __name__ == "__main__":
    main()
