"""The one answer extractor. An answer is the model's own words; the rule that found it is named."""

import re
from collections.abc import Iterable, Sequence

from pydantic import Field

from hgivr_core.answers import open_answers
from hgivr_core.answers.choices import find_choice
from hgivr_core.answers.markup import get_content, parse_json_answer, remove_formatting
from hgivr_core.answers.question import Question, parse_answer_type, remove_choice_labels
from hgivr_core.answers.statements import (
    NO_ANSWER,
    REFUSAL,
    STATED,
    find_stated_answers,
    is_refusal,
    split_sentences,
)
from hgivr_core.utils.frozen_model import FrozenModel

WHOLE_REPLY = "whole reply"

_ANSWER_LABEL = re.compile(r"^\W*(?:final )?answer\s*:\s*", re.IGNORECASE | re.MULTILINE)


class Answer(FrozenModel):
    """The answer in a reply."""

    text: str | None = Field(description="The answer in the model's words; null if there is none.")
    key: str | None = Field(description="A string that is the same for equal answers.")
    rule: str = Field(description="The extraction rule that found it.")

    def matches_any(self, earlier: Iterable["Answer"]) -> bool:
        """Return whether this answer equals one of `earlier`. A missing answer equals none."""
        return self.text is not None and any(self.key == other.key for other in earlier)


def extract_answer(
    reply: str,
    choices: Sequence[str] | None = None,
    question: str = "",
    *,
    answer_type: str = "auto",
) -> str | None:
    """Extract the answer from a model's reply.

    Args:
        reply: The text that the model wrote.
        choices: The options of a multiple-choice question.
        question: The question, whose English wording suggests the answer type.
        answer_type: `auto`, `choice`, `yes-no`, `number`, `short` or `long`.

    Returns:
        The chosen option's text, the part of the reply that answers an open question, or the whole
        reply if no part can be picked out safely. None if the reply is empty, declines to answer,
        or names no single option.
    """
    options = remove_choice_labels([str(choice) for choice in choices or ()])
    parsed_type = parse_answer_type(answer_type, has_choices=bool(options))
    return parse_answer(
        reply, Question(text=question, choices=options, answer_type=parsed_type)
    ).text


def parse_answer(reply: str, question: Question, *, is_stated: bool = False) -> Answer:
    """Extract an answer, with its key and the rule that found it.

    Args:
        reply: The text that the model wrote.
        question: The question that it answers.
        is_stated: Whether the whole text is meant as the answer, as when a user types one.
    """
    content = get_content(reply)
    if (member := parse_json_answer(content)) is not None:
        content, is_stated = member, True
    if question.choices:
        index, rule = find_choice(content, question, is_stated=is_stated)
        text = None if index is None else question.choices[index]
    else:
        text, rule = _find_open_answer(content, question, is_stated=is_stated)
    return Answer(text=text, key=text and question.get_answer_key(text), rule=rule)


def _find_open_answer(
    content: str, question: Question, *, is_stated: bool
) -> tuple[str | None, str]:
    if question.resolved_type == "long":
        statements = [*find_stated_answers(content, delimited_only=True), content]
        text = _ANSWER_LABEL.split(statements[0])[-1]
        is_stated = is_stated or text != content
    else:
        text = remove_formatting(content)
        if statements := find_stated_answers(text):
            text, is_stated = open_answers.remove_explanation(statements[0]), True
    parts = split_sentences(text)
    if not parts:
        return None, NO_ANSWER
    if is_refusal(" ".join(parts)) and is_refusal(parts[0]):
        return None, REFUSAL
    whole = open_answers.trim_answer(text) if len(parts) == 1 else text
    if question.resolved_type == "long":
        return whole, STATED if is_stated else WHOLE_REPLY
    part = open_answers.standardize_number(whole, question)
    if question.resolved_type == "yes-no" or whole.lower().startswith(("yes", "no")):
        part = part or open_answers.find_yes_or_no(parts, question)
    part = part or open_answers.pick_short_answer(parts, question)
    if is_stated:
        return part or whole, STATED
    return (part, f"{question.resolved_type} in the reply") if part else (whole, WHOLE_REPLY)
