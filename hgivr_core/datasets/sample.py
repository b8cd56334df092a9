"""A question with its known answers, as an evaluation directory stores it."""

from typing import Literal

from pydantic import Field

from hgivr_core.answers import Question, normalize_text, parse_answer
from hgivr_core.utils.frozen_model import FrozenModel

Metric = Literal["accuracy", "relaxed", "rounded", "anls", "vqa", "aokvqa"]


class Sample(FrozenModel):
    """One question of a dataset. The field names are part of the stored format."""

    id: str
    dataset: str
    question: Question
    answers: tuple[str, ...] = Field(min_length=1)
    """Every accepted answer, or every annotator's."""
    metric: Metric = "accuracy"
    category: str = ""
    group: str = ""
    """For a rotation of the choices, the id of the original sample."""
    image: str = ""
    """A hash of the media. Samples that share it are not statistically independent."""
    window: tuple[float, float] | None = None
    """The start and end in seconds of the part of the video that is shown."""
    precision: int | None = None
    """The number of decimals to which the `rounded` metric compares, if the dataset states it."""

    @property
    def key(self) -> str:
        """An identifier that is unique across datasets."""
        return f"{self.dataset}/{self.id}"

    @property
    def expected(self) -> str | None:
        """The answer for the trace viewer, or None if the metric does not score by equality."""
        if self.question.choices:
            return self.answers[0] if len(self.answers) == 1 else None
        if self.yes_no_answer:
            return self.yes_no_answer
        is_exact = self.metric == "accuracy" and len(self.answers) == 1
        return parse_answer(self.answers[0], self.question).text if is_exact else None

    @property
    def yes_no_answer(self) -> str | None:
        """The known answer if it is yes or no. A cell such as TRUE is stored with that word."""
        spellings = set(map(normalize_text, self.answers)) - {"true", "false", "y", "n", "1", "0"}
        return min(spellings) if spellings in ({"yes"}, {"no"}) else None

    def has_same_input(self, other: "Sample") -> bool:
        """Return whether `other` gives the model the same question, media and window."""
        names = ("question", "image", "window")
        return all(getattr(self, name) == getattr(other, name) for name in names)
