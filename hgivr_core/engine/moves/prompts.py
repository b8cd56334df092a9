"""The question format that all strategies share, and the prompts of the shared operations."""

from collections.abc import Sequence

from hgivr_core.answers import Example, Question
from hgivr_core.answers.question import ResolvedAnswerType
from hgivr_core.engine.prompt_template import define_prompt
from hgivr_core.engine.run import Run
from hgivr_core.engine.runtime.request_adapter import FallbackPrompts

DESCRIBE = define_prompt("describe", "Describe this {noun} in a few sentences.")
CAPTION = define_prompt("caption", "Say in one sentence what you see.")
CLAIM_PROBE = define_prompt("probe.claim", "Is it true that {clause}?")
PRESENCE_PROBE = define_prompt("probe.presence", "Is there a {object} in the {noun}?")
REASON = define_prompt(
    "reason",
    "Think step by step: describe what you see, say what the question needs, reason it through, "
    '{compare}then write "Answer:" and {form}.',
)
REASONING_LEAD = define_prompt("reason.lead", "Let's think step by step. First, I see")
FIRST_STEP_LEAD = define_prompt("step.lead", "The {noun} shows")
EXAMPLES = define_prompt(
    "examples", "Worked examples about other pictures:\n\n{examples}\n\nNow the real task."
)
_ANSWER_INSTRUCTIONS = {
    answer_type: define_prompt(f"answer.{answer_type}", text)
    for answer_type, text in {
        "choice": "Answer with the letter.",
        "yes-no": "Answer yes or no.",
        "number": "Give a very brief answer.",
        "short": "Give a very brief answer.",
        "long": "Answer in a few complete sentences.",
    }.items()
}
FALLBACK_PROMPTS = FallbackPrompts(
    prefill=define_prompt(
        "fallback.prefill", "Your reasoning so far:\n{reasoning}\n\nGo on from there."
    ),
    options=define_prompt("fallback.options", "Reply with one of these alone: {options}."),
    lead=define_prompt("fallback.lead", 'Begin with "{lead}".'),
    one_sentence=define_prompt("fallback.one-sentence", "Write one sentence only."),
    contact_sheet=define_prompt(
        "fallback.contact-sheet", "A sheet of labelled pictures, in reading order:"
    ),
)

# The extractor recognizes these, so they are not overridable.
ANSWER_LEAD = "Answer:"
ANSWER_STOP_STRINGS = (ANSWER_LEAD, "answer is")
YES_NO = ("Yes", "No")
_ANSWER_FORMS = {
    "choice": "the letter",
    "yes-no": "yes or no",
    "long": "your answer in complete sentences",
}


def format_question(question: Question) -> str:
    """Return the context, the question and any lettered choices, each on its own line."""
    lines = [question.context, f"Question: {question.text}"]
    if question.choices:
        lines += ["Choices:", *map("{}. {}".format, question.letters, question.choices)]
    return "\n".join(filter(None, lines))


def format_choice(question: Question, answer: str) -> str:
    """Return `answer`, preceded by its letter if it is one of the question's choices."""
    return f"{question.get_answer_key(answer)}. {answer}" if answer in question.choices else answer


def format_answer_instruction(run: Run, answer_type: ResolvedAnswerType) -> str:
    """Return the instruction that requests an answer of `answer_type`."""
    return run.format_prompt(_ANSWER_INSTRUCTIONS[answer_type])


def format_reasoning_instruction(run: Run, answer_type: ResolvedAnswerType) -> str:
    """Return the instruction that requests a chain of thought and an answer of `answer_type`."""
    return run.format_prompt(
        REASON,
        compare="compare the choices, " if answer_type == "choice" else "",
        form=_ANSWER_FORMS.get(answer_type, "a very brief answer"),
    )


def format_example(example: Example) -> str:
    """Return a worked example's scene and question, without its solution."""
    return f"Picture: {example.scene}\n{format_question(example.question)}"


def format_examples(run: Run, examples: Sequence[Example]) -> str:
    """Return `examples` with their solutions, or "" if there are none."""
    solved = "\n\n".join(
        f"{format_example(example)}\n{example.reasoning}\n"
        f"{ANSWER_LEAD} {format_choice(example.question, example.answer)}"
        for example in examples
    )
    return solved and run.format_prompt(EXAMPLES, examples=solved)


def list_answer_options(question: Question) -> tuple[str, ...]:
    """Return the responses that can be scored for `question`; none for an open question."""
    return YES_NO if question.resolved_type == "yes-no" else tuple(question.letters)


def format_steps(steps: Sequence[str]) -> str:
    """Return `steps` as numbered lines."""
    return "\n".join(f"Step {number}: {text}" for number, text in enumerate(steps, start=1))
