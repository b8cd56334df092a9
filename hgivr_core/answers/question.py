"""A question, its choices and its answer type."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Literal, Self, cast, get_args

from pydantic import Field

from hgivr_core import limits
from hgivr_core.answers.equality import compute_answer_key
from hgivr_core.errors import InputError
from hgivr_core.utils.frozen_model import FrozenModel

AnswerType = Literal["auto", "choice", "yes-no", "number", "short", "long"]
ResolvedAnswerType = Literal["choice", "yes-no", "number", "short", "long"]

_LABEL = re.compile(r"\(?([A-Za-z]|\d{1,2})(?:\)\s*|[.:]\s+)(\S.*)", re.DOTALL)
# A wrong guess would force "Yes" or "No", so requests, alternatives and embedded questions are out.
_YES_NO = re.compile(
    r"(is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)\b"
    r"(?! you (?!see|spot|think|notice))(?! (you|i|we)\b.*\b(what|which|who|where|when|why|how)\b)"
    r"(?!.*\bor\b(?! not?\b))(?!.*(,|\band|\bif so,?) (what|which|who|where|when|why|how)\b)",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"\bhow (many|much)\b|\b(what|which)('s| is| was)? (the )?((\w+ ){0,2}"
    r"(sum|total|difference|ratio|average|mean|median|value|percentage|(number|product) of)"
    r"|number)\b",
    re.IGNORECASE,
)
_LONG = re.compile(
    r"(please |(can|could) you (please )?)?(why|describe|explain|summari[sz]e|tell me about)\b"
    r"|what(['’]s| is) (happening|going on)\b",
    re.IGNORECASE,
)


class Question(FrozenModel):
    """A question. `context` is a hint or a passage, and `answer_type` is the caller's setting."""

    text: str = Field(description="The question.")
    choices: tuple[str, ...] = Field(
        default=(), description="The options of a multiple-choice question."
    )
    context: str = Field(default="", description="A hint or a passage.")
    answer_type: AnswerType = Field(
        default="auto", description="The answer type that the caller set."
    )

    @classmethod
    def from_input(
        cls,
        text: str,
        choices: Sequence[str] | None,
        context: str | None,
        answer_type: str = "auto",
    ) -> Self:
        """Validate and normalize a user's input.

        Args:
            text: The question.
            choices: The options. Blank ones, and labels such as "A.", are removed.
            context: A hint or a passage.
            answer_type: `auto`, or the type of answer to request.

        Raises:
            InputError: A value is blank, of the wrong form, or over its limit.
        """
        if not isinstance(text, str) or not text.strip():
            raise InputError("The question is blank; type what you want to know about the media.")
        if isinstance(choices, str):
            raise InputError("The choices are one string; give them as a list.")
        options = [str(choice).strip() for choice in choices or () if str(choice).strip()]
        if len(options) == 1:
            raise InputError("There is only one choice; give at least two, or none.")
        limits.QUESTION.check("The question", len(text))
        limits.CONTEXT.check("The context", len(context or ""))
        limits.CHOICES.check("The question", len(options))
        limits.CHOICE.check("A choice", max(map(len, options), default=0))
        text = text.replace("\N{NO-BREAK SPACE}", " ")  # Pasted from a web page or a spreadsheet.
        return cls(
            text=text.strip(),
            choices=remove_choice_labels(options),
            context=(context or "").strip(),
            answer_type=parse_answer_type(answer_type, has_choices=bool(options)),
        )

    @property
    def resolved_type(self) -> ResolvedAnswerType:
        """The caller's answer type, or else a guess from the English wording."""
        if self.choices:
            return "choice"
        if self.answer_type != "auto":
            return self.answer_type
        sentences = re.split(r"(?<=[.?!:])\s+", self.text)
        questions = [sentence for sentence in sentences if sentence.endswith("?")] or sentences[:1]
        if _LONG.match(questions[-1]):
            return "long"
        if all(map(_YES_NO.match, questions)):
            return "yes-no"
        return "number" if _NUMBER.search(questions[-1]) else "short"

    @property
    def letters(self) -> str:
        """The choices' labels, such as "ABC"."""
        return LETTERS[: len(self.choices)]

    def get_answer_key(self, answer: str) -> str:
        """Return the key of `answer`: its letter if it is a choice, or else its normal form."""
        if answer in self.choices:
            return self.letters[self.choices.index(answer)]
        return compute_answer_key(answer, self.text)


class Example(FrozenModel):
    """A worked example. `scene` describes its image, so that it costs no image tokens."""

    scene: str
    question: Question
    reasoning: str
    answer: str


def parse_answer_type(text: str, *, has_choices: bool) -> AnswerType:
    """Return the answer type that `text` names, and raise InputError if it does not apply."""
    name = re.sub(r"[\s_/]+", "-", str(text or "auto").strip().lower())
    if name not in get_args(AnswerType):
        raise InputError(
            f"Invalid answer type {text!r}; choose from {', '.join(get_args(AnswerType))}."
        )
    if name != "auto" and (name == "choice") != has_choices:
        raise InputError(
            f"The answer type is {name!r}, but the question has {'' if has_choices else 'no '}"
            "choices; change one of the two."
        )
    return cast(AnswerType, name)


def remove_choice_labels(choices: Sequence[str]) -> tuple[str, ...]:
    """Remove labels such as "A." or "(b)" if they are in sequence, which "E. coli" is not."""
    found = [match for choice in choices if (match := _LABEL.fullmatch(choice))]
    labels = [match[1].upper() for match in found]
    count = len(choices)
    if labels in (list(LETTERS[:count]), [str(n + 1) for n in range(count)]):
        return tuple(match[2] for match in found)
    return tuple(choices)
