"""Selects, once for each table, the column that each field is read from."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from string import ascii_lowercase
from typing import Any

from hgivr_core.datasets.choices import Choices, parse_choices
from hgivr_core.datasets.readers.rows import normalize_key
from hgivr_core.datasets.schemas import DEFAULT_COLUMNS, Cells, DatasetSchema, FieldSource
from hgivr_core.errors import InputError

ANSWER_FIELDS = ("answer", "answers", "answer_index", "answer_number")
# A table may give some rows an image, and others several images or a video.
_MEDIA_ALTERNATIVES = {"images", "video", "video_path"}
_IMAGE_COLUMN = re.compile(r"image_?\d+")
# "A", "option_b", "choice_3", "a0". "answer_1" may instead be an annotator's answer.
_LETTERED_COLUMN = re.compile(r"(?:(?:choice|option|opt|answer)_?)?([a-z])")
_NUMBERED_COLUMN = re.compile(r"(?:choice|option|opt|a)_?(\d+)")
_CHOICE_LIKE_COLUMN = re.compile(
    r"(?<![a-z])(?:choice|option|alternative|distractor|candidate|wrong|incorrect)(?!_answer$|al)"
    r"|answers$|(?<![a-z])ans(?:wer)?_?(?:\d|(?:one|two|three|four|five|six)$)"
    r"|(?:first|second|third|fourth)_answer$|(?:wrong|incorrect)_answer$"
)


class ColumnMap:
    """The source of each field in one table.

    Args:
        schema: The benchmark's schema.
        columns: The table's column keys.
        overrides: The user's mapping from fields to headings. An empty heading disables a field;
            `choices` also takes several comma-separated headings.

    Raises:
        InputError: If `overrides` names an unknown field or a missing column.
    """

    def __init__(
        self, schema: DatasetSchema, columns: Sequence[str], overrides: Mapping[str, str]
    ) -> None:
        self._columns = columns
        self._sources: dict[str, FieldSource] = {
            name: self._select_source(name, schema.fields.get(name, default_columns))
            for name, default_columns in DEFAULT_COLUMNS.items()
        }
        self.choice_columns: dict[str, str] = {}
        """By label, if each choice has its own column."""
        if "choices" not in {*schema.fields, *overrides}:
            self.choice_columns = _find_choice_columns(columns)
        if any(overrides.get(name) for name in ANSWER_FIELDS):
            self._sources |= dict.fromkeys(ANSWER_FIELDS, ())
        for name, heading in overrides.items():
            self._apply_override(name, heading)
        self._image_columns = list(filter(_IMAGE_COLUMN.fullmatch, columns))
        read_columns = {*self.choice_columns.values(), *self._image_columns, "split", "g_index"}
        read_columns.update(column for name in self._sources for column in self.get_columns(name))
        self.unread_columns = [column for column in columns if column not in read_columns]
        self.choice_like_columns: list[str] = []
        """Unread columns whose names suggest choices, if the table has no other choices."""
        if not (self.choice_columns or self._sources["choices"]) and (
            "choices" not in {*schema.fields, *overrides}
        ):
            self.choice_like_columns = list(filter(_CHOICE_LIKE_COLUMN.search, self.unread_columns))

    def _select_source(self, name: str, source: FieldSource) -> FieldSource:
        if callable(source):
            return source
        present = [column for column in source if column in self._columns]
        alternatives = _MEDIA_ALTERNATIVES if name == "media" else set()
        first = next((column for column in present if column not in alternatives), None)
        return [column for column in present if column == first or column in alternatives]

    def _apply_override(self, name: str, heading: str) -> None:
        if name not in DEFAULT_COLUMNS:
            raise InputError(
                f"Unknown field {name!r} in --column; choose from {', '.join(DEFAULT_COLUMNS)}."
            )
        headings = [heading] if heading else []
        if name == "choices" and heading and normalize_key(heading) not in self._columns:
            headings = heading.split(",")
        if missing := [part for part in headings if normalize_key(part) not in self._columns]:
            raise InputError(
                f"There is no column {missing[0]}; the file has {', '.join(self._columns)}."
            )
        self._sources[name] = [normalize_key(heading)] if len(headings) == 1 else []
        if len(headings) > 1:
            self.choice_columns = {
                str(index): normalize_key(part) for index, part in enumerate(headings)
            }

    def get_columns(self, name: str) -> list[str]:
        """Return the columns that field `name` is read from; none if the schema computes it."""
        source = self._sources[name]
        return [] if callable(source) else list(source)

    def get_value(self, name: str, cells: Cells) -> Any:
        """Return field `name` of a row, or None if its cell is empty."""
        if callable(source := self._sources[name]):
            return source(cells)
        values = (cells.get(column) for column in source)
        return next((value for value in values if value not in (None, "", [])), None)

    def get_media(self, cells: Cells) -> Any:
        """Return a row's media cell, or else the cells of its numbered image columns."""
        if (value := self.get_value("media", cells)) is not None:
            return value
        return [cells[column] for column in self._image_columns if cells.get(column)]

    def get_choices(self, cells: Cells) -> Choices:
        """Return a row's choices, and raise InputError if their cell is ambiguous."""
        if (value := self.get_value("choices", cells)) is not None:
            return parse_choices(value)
        return parse_choices({label: cells.get(key) for label, key in self.choice_columns.items()})


def _find_choice_columns(columns: Sequence[str]) -> dict[str, str]:
    lettered = {match[1]: match[0] for match in map(_LETTERED_COLUMN.fullmatch, columns) if match}
    # Letters run in order from A, so columns "x" and "y" are not choices.
    letters = list(takewhile(lettered.__contains__, ascii_lowercase))
    if len(letters) > 1:
        return {letter: lettered[letter] for letter in letters}
    matches = filter(None, map(_NUMBERED_COLUMN.fullmatch, columns))
    numbered = {str(int(match[1])): match[0] for match in matches}
    return numbered if "1" in numbered else {}
