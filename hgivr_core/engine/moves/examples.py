"""The built-in pool of worked examples."""

from collections.abc import Sequence

from hgivr_core.answers import Example, Question, normalize_text

BUILT_IN_EXAMPLES = (
    Example(
        scene="A wet street, with people under open umbrellas.",
        question=Question(text="What is the weather like?", choices=("sunny", "rainy", "snowy")),
        reasoning="I see wet ground and open umbrellas. "
        "Both come with rain, and no snow is visible.",
        answer="rainy",
    ),
    Example(
        scene="A bar chart of loans: Monday 14, Tuesday 9.",
        question=Question(text="How many more loans were there on Monday than on Tuesday?"),
        reasoning="I see 14 for Monday and 9 for Tuesday. The difference is 14 - 9 = 5.",
        answer="5",
    ),
    Example(
        scene="A desk with a lamp, a notebook and a pencil.",
        question=Question(text="Is there a telephone on the desk?"),
        reasoning="I see a lamp, a notebook and a pencil. None of them is a telephone.",
        answer="no",
    ),
    Example(
        scene="A food chain: grass, then a rabbit, then a fox.",
        question=Question(
            text="Which of these is the producer?", choices=("the grass", "the rabbit", "the fox")
        ),
        reasoning="I see grass, a rabbit and a fox. "
        "A producer makes its own food, and only plants do.",
        answer="the grass",
    ),
    Example(
        scene="A shop door with a sign that reads CLOSED ON SUNDAYS.",
        question=Question(text="On which day is the shop closed?"),
        reasoning="I see a sign on the door. It names Sundays as the closing day.",
        answer="Sunday",
    ),
    Example(
        scene="A plate with three apples, and two more beside it.",
        question=Question(text="How many apples are there?", choices=("3", "4", "5")),
        reasoning="I see three apples on the plate and two beside it. Together that is 3 + 2 = 5.",
        answer="5",
    ),
    Example(
        scene="Two bar magnets whose facing ends are both marked N.",
        question=Question(text="Will the magnets push each other apart?"),
        reasoning="I see two north poles facing each other. Poles of the same kind repel.",
        answer="yes",
    ),
    Example(
        scene="Frames of a woman who fills a kettle, then pours a cup.",
        question=Question(text="What does the woman do last?"),
        reasoning="I see her fill the kettle in the early frames. "
        "In the last frames she pours a cup.",
        answer="pours a cup",
    ),
)


def exclude_question(question: Question, pool: Sequence[Example]) -> list[Example]:
    """Return the examples of `pool` whose question is not `question`."""
    return [e for e in pool if normalize_text(e.question.text) != normalize_text(question.text)]
