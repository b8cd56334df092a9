"""Parses a table's rows into samples."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from hgivr_core.answers import Question
from hgivr_core.answers.question import AnswerType
from hgivr_core.datasets import cells
from hgivr_core.datasets.choices import (
    COMMA_SEPARATORS,
    Choices,
    find_choice,
    format_choices,
)
from hgivr_core.datasets.columns import ANSWER_FIELDS, ColumnMap
from hgivr_core.datasets.lists import create_ambiguity_error
from hgivr_core.datasets.media_resolution import MediaResolver
from hgivr_core.datasets.readers.rows import Row, normalize_key
from hgivr_core.datasets.sample import Metric, Sample
from hgivr_core.datasets.schemas import DEFAULT_COLUMNS, PLAIN_SCHEMA, DatasetSchema
from hgivr_core.errors import InputError, format_count

# This many answers to one question are annotators' votes, not accepted spellings.
MIN_VOTE_COUNT = 10
# Without a g_index column, VLMEvalKit numbers each rotation a million above the last.
ROTATION_STEP = 1_000_000
MAX_CHOICE_NOTICES = 10
_FIRST_POSITIONS = {"answer_index": 0, "answer_number": 1}
_ANSWER_TYPES = {normalize_key(name): name for name in get_args(AnswerType)}


@dataclass(frozen=True)
class Reading:
    """Options for reading a dataset.

    Attributes:
        layout: The name of a schema in `schemas.SCHEMAS`. None detects it from the columns.
        columns: Headings by field name, which override the schema's.
        split: The split to read.
        media_root: The base of relative media paths. None is the dataset file's directory.
        metric: The metric of open questions, which overrides the schema's.
        uploaded: Whether media is restricted to files directly in the media root.
        encoding: The encoding of a delimited text file. None detects it.
        answer_type: The answer type of open questions whose row gives none.
    """

    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    split: str | None = None
    media_root: Path | None = None
    metric: Metric | None = None
    uploaded: bool = False
    encoding: str | None = None
    answer_type: str = field(default="auto", kw_only=True)


@dataclass(frozen=True)
class SampleRow:
    """A sample with its location, such as "set.csv, line 2", and its unvalidated media files."""

    sample: Sample
    location: str
    files: tuple[Path, ...]


class RowParser:
    """Collects a dataset's samples, and an error for each invalid row.

    Args:
        name: The dataset's name.
        schema: Its schema.
        reading: The user's options.
        media_root: The base of relative media paths.
    """

    def __init__(
        self, name: str, schema: DatasetSchema, reading: Reading, media_root: Path
    ) -> None:
        self.sample_rows: dict[str, SampleRow] = {}
        self.excluded_counts: Counter[str] = Counter()
        self._name = name
        self._schema = schema
        self._reading = reading
        self._errors: dict[str, str] = {}
        """By location, in row order. A valid row has an empty string."""
        self._column_maps: dict[tuple[str, ...], ColumnMap] = {}
        self._separators: dict[str, str] = {}
        """By id, for choices that were split from text."""
        self._unconfirmed_splits: dict[str, str] = {}
        """By location, comma-separated choices whose answer is only a letter or a position."""
        self._unknown_answer_types: set[str] = set()
        self._row_count = 0
        directories = [media_root, *(media_root / path for path in schema.media_directories)]
        self._media_resolver = MediaResolver(directories, uploaded=reading.uploaded)

    def add_row(self, row: Row) -> None:
        """Parse `row`. Raise InputError only if the user's column mapping does not match it."""
        if (columns := self._column_maps.get(row.columns)) is None:
            columns = ColumnMap(self._schema, row.columns, self._reading.columns)
            self._column_maps[row.columns] = columns
        if not row.error and (reason := self._get_exclusion_reason(row)):
            self.excluded_counts[reason] += 1
            return
        self._row_count += 1
        message = row.error or self._add_sample(row, columns)
        # Shards in different directories can share a file name, and so a location.
        self._errors[row.location] = self._errors.get(row.location) or message

    def _get_exclusion_reason(self, row: Row) -> str | None:
        split = self._reading.split or self._schema.default_split
        if split and normalize_key(row.cells.get("split", split)) != normalize_key(split):
            return f"are not in the {split} split"
        exclusions = self._schema.exclusions.items()
        return next((reason for reason, is_excluded in exclusions if is_excluded(row.cells)), None)

    def get_errors(self) -> list[str]:
        """Return a message for each invalid row, including what only other rows reveal."""
        errors = dict(self._errors)
        for sample_row in self.sample_rows.values():
            if sample_row.sample.group and sample_row.sample.group not in self.sample_rows:
                errors[sample_row.location] = (
                    f"its g_index, {sample_row.sample.group}, is no valid row's index"
                )
        for sample_row in self.sample_rows.values() if self._unconfirmed_splits else ():
            if any(re.search(r"^[^(\[{]*, ", text) for text in sample_row.sample.question.choices):
                reason = f"choices in this file contain commas (see {sample_row.location})"
                for location, text in self._unconfirmed_splits.items():
                    errors[location] = errors[location] or str(create_ambiguity_error(text, reason))
                break
        return [f"{location}: {message}" for location, message in errors.items() if message]

    def get_notices(self) -> list[str]:
        """Return sentences on how columns and cells were interpreted."""
        notices = []
        for columns in self._column_maps.values():
            if columns.choice_columns:
                notices.append(f"choices from columns {', '.join(columns.choice_columns.values())}")
            if columns.unread_columns and self._schema is PLAIN_SCHEMA:
                notices.append(f"columns not read: {', '.join(columns.unread_columns[:30])}")
        if values := sorted(self._unknown_answer_types)[:10]:
            notices.append(
                f"answer_type values not used: {', '.join(values)} "
                f"(expected {', '.join(_ANSWER_TYPES.values())})"
            )
        return notices + self._get_choice_notices()

    def _get_choice_notices(self) -> list[str]:
        """List every cell whose splitting is uncertain, and one example of each separator."""
        notices, seen_separators = [], set()
        for sample_id, separator in self._separators.items():
            sample_row = self.sample_rows[sample_id]
            texts = sample_row.sample.question.choices
            is_uncertain = separator in COMMA_SEPARATORS or re.search("[|;]", "".join(texts))
            if is_uncertain or separator not in seen_separators:
                notices.append(
                    f"{sample_row.location}: choices {format_choices(texts)}; "
                    f"answer {format_choices(sample_row.sample.answers)}"
                )
            seen_separators.add(separator)
        if (excess := len(notices) - MAX_CHOICE_NOTICES) > 0:
            notices[MAX_CHOICE_NOTICES:] = [
                f"choices were split in {format_count(excess, 'more row')}"
            ]
        return notices

    def _add_sample(self, row: Row, columns: ColumnMap) -> str:
        """Return the row's error message, or an empty string if it was added."""
        try:
            choices = columns.get_choices(row.cells)
            sample = self._parse_sample(row, columns, choices)
            if duplicate := self.sample_rows.get(sample.id):
                raise InputError(f"its id, {sample.id}, is also that of {duplicate.location}")
            self.sample_rows[sample.id] = SampleRow(
                sample, row.location, self._find_files(row, columns)
            )
        except InputError as error:
            return f"{str(error)[:1].lower()}{str(error)[1:]}"
        except (KeyError, TypeError, ValueError, OSError) as error:
            return (
                f"a field of the {self._schema.name} layout is missing or invalid ({error!s:.80})"
            )
        if choices.separator:
            self._separators[sample.id] = choices.separator
        if choices.separator == "commas" and len(choices.texts) > 2:
            answer = cells.parse_text(columns.get_value("answer", row.cells))
            is_numeric = all(re.match(r"\W*\d", text) for text in choices.texts)
            if len(answer) <= len("(b)") and answer not in choices.texts and not is_numeric:
                self._unconfirmed_splits[row.location] = ", ".join(choices.texts)
        return ""

    def _parse_sample(self, row: Row, columns: ColumnMap, choices: Choices) -> Sample:
        values = {name: columns.get_value(name, row.cells) for name in DEFAULT_COLUMNS}
        sample_id = cells.parse_text(values["id"]) or str(self._row_count)
        question = Question.from_input(
            cells.parse_text(values["question"]),
            choices.texts,
            cells.parse_text(values["context"]),
            self._get_answer_type(values["answer_type"], has_choices=bool(choices.texts)),
        )
        answers = self._parse_answers(row, columns, question, choices)
        default_metric: Metric = "vqa" if len(answers) >= MIN_VOTE_COUNT else "accuracy"
        return Sample(
            id=sample_id,
            dataset=self._name,
            question=question,
            answers=answers,
            metric=self._reading.metric or self._schema.metric or default_metric,
            category=cells.parse_text(values["category"]),
            group=self._get_group(row, sample_id, question),
            window=cells.parse_window(
                values["start"], values["end"], decimal_comma=row.decimal_comma
            ),
            precision=cells.parse_integer(
                values["precision"], "precision", decimal_comma=row.decimal_comma
            ),
        )

    def _get_answer_type(self, value: Any, *, has_choices: bool) -> str:
        """Benchmarks use this column name for other values, so unknown ones are accepted."""
        text = cells.parse_text(value)
        name = _ANSWER_TYPES.get(normalize_key(text))
        if text and not name:
            self._unknown_answer_types.add(text[:40])
        if has_choices:
            return "choice" if name == "choice" else "auto"
        return name or self._reading.answer_type

    def _parse_answers(
        self, row: Row, columns: ColumnMap, question: Question, choices: Choices
    ) -> tuple[str, ...]:
        values = {name: columns.get_value(name, row.cells) for name in ANSWER_FIELDS}
        by_letter = dict(zip(choices.by_letter, question.choices, strict=True))
        if by_letter and (choice := _find_indexed_choice(row, values, by_letter)):
            return (choice,)
        answers = cells.parse_list(values["answer"]) if by_letter else []
        answers = answers or cells.parse_answers(values["answers"])
        answers = list(filter(cells.parse_text, answers or cells.parse_list(values["answer"])))
        _check_unread_choices(row, columns, cells.parse_text(answers[0]) if answers else "")
        if not answers:
            names = " or ".join(key for name in ANSWER_FIELDS for key in columns.get_columns(name))
            raise InputError(
                f"it has no answer{f' in column {names}' if names else ''}; "
                "add one, or map another column with --column answer=NAME"
            )
        if by_letter:
            return tuple(
                find_choice(text, question, choices, prefer_letter=self._schema.prefer_letter)
                for text in map(cells.parse_text, answers)
            )
        spellings = [
            cells.get_spellings(answer, question, decimal_comma=row.decimal_comma)
            for answer in answers
        ]
        # A second spelling must not count as another vote.
        return spellings[0] if len(spellings) == 1 else tuple(texts[0] for texts in spellings)

    def _find_files(self, row: Row, columns: ColumnMap) -> tuple[Path, ...]:
        cell = columns.get_media(row.cells)
        if self._schema.has_rotations and (referenced_row := self.sample_rows.get(str(cell)[:64])):
            return referenced_row.files
        if not (files := self._media_resolver.resolve_files(cell)):
            raise InputError("it names no image or video; add one, or use --column media=NAME")
        return files

    def _get_group(self, row: Row, sample_id: str, question: Question) -> str:
        """Return the id of the question that this row is a rotation of, if any."""
        if not self._schema.has_rotations:
            return ""
        if "g_index" in row.columns:
            group = cells.parse_text(row.cells.get("g_index")).removesuffix(".0")
            return "" if group == sample_id else group
        if re.fullmatch(r"\d{7,8}", sample_id):
            original = self.sample_rows.get(str(int(sample_id) % ROTATION_STEP))
            if original and question.choices and original.sample.question.text == question.text:
                return original.sample.id
        return ""


def _find_indexed_choice(
    row: Row, values: Mapping[str, Any], by_letter: Mapping[str, str]
) -> str | None:
    """Return the choice at the position that `values` gives, or None if it gives none."""
    for name, first_position in _FIRST_POSITIONS.items():
        position = cells.parse_integer(values[name], name, decimal_comma=row.decimal_comma)
        if position is None:
            continue
        if choice := by_letter.get(chr(ord("A") + position - first_position)):
            return choice
        raise InputError(f"no choice is at position {position}; count from {first_position}")
    return None


def _check_unread_choices(row: Row, columns: ColumnMap, answer: str) -> None:
    """Reject a row that would become an open question although it appears to have choices."""
    names = [
        name for name in columns.choice_like_columns if row.cells.get(name) not in (None, "", [])
    ]
    if len(names) == 1:
        parts = re.split(r"[\n|;,]", cells.parse_text(row.cells[names[0]]))
        is_listed = len(parts) > 1 and normalize_key(answer) in map(normalize_key, parts)
        if not (is_listed or re.fullmatch("[A-H]", answer)):
            return
    if names:
        raise InputError(
            f"it has values in {', '.join(names)}, which may be choices; read them with "
            f"--column choices={','.join(names)}, or ignore them with --column choices="
        )
