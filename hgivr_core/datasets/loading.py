"""Loads a dataset's samples, and reports every invalid row with its location."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hgivr_core import limits
from hgivr_core.answers.question import parse_answer_type
from hgivr_core.datasets.readers.hub import HUB_PREFIX, read_hub_rows
from hgivr_core.datasets.readers.rows import Row, normalize_key
from hgivr_core.datasets.readers.tables import read_rows
from hgivr_core.datasets.row_parser import Reading, RowParser, SampleRow
from hgivr_core.datasets.schemas import DEFAULT_COLUMNS, find_schema
from hgivr_core.datasets.sources import find_dataset_files, get_dataset_name, is_split_file
from hgivr_core.errors import InputError

MAX_LISTED_ERRORS = 10


@dataclass(frozen=True)
class Dataset:
    """A loaded dataset: its name, its schema's name, and its samples in file order."""

    name: str
    layout: str
    sample_rows: tuple[SampleRow, ...]
    excluded_counts: Mapping[str, int]
    """The number of rows that are not part of the benchmark, by reason."""
    notices: tuple[str, ...] = ()
    """How the file was interpreted: its encoding, unread sheets and columns, split choices."""


def load_dataset(source: str | Path, reading: Reading | None = None) -> Dataset:
    """Read and validate every row of a dataset. Media files are located but not opened.

    Args:
        source: A file, a directory, or `hf:OWNER/NAME[/CONFIG]`.
        reading: The options for reading it.

    Returns:
        The samples, with notices on how the files were interpreted.

    Raises:
        InputError: If a file cannot be read, or with the location of each invalid row.
    """
    reading = reading or Reading()
    parse_answer_type(reading.answer_type, has_choices=reading.answer_type == "choice")
    name = get_dataset_name(str(source))
    question_headings = (reading.columns.get("question"), *DEFAULT_COLUMNS["question"])
    question_keys = set(map(normalize_key, filter(None, question_headings)))

    def is_header(keys: Sequence[str]) -> bool:
        return bool(question_keys.intersection(keys)) and len(set(keys) - {""}) > 1

    notices: list[str] = []
    rows: Iterator[Row]
    if str(source).startswith(HUB_PREFIX):
        rows = read_hub_rows(name, reading.split)
        table_name = name
        media_root = Path()
        needs_split_column = False
    else:
        files = find_dataset_files(str(source), reading.split)
        rows = chain.from_iterable(
            read_rows(file, is_header, reading.encoding, notices.append) for file in files
        )
        table_name = files[0].name
        media_root = files[0].parent
        needs_split_column = bool(reading.split and not is_split_file(files[0], reading.split))

    first_row = _read_first_row(rows, table_name, question_keys)
    if needs_split_column and "split" not in first_row.columns:
        raise InputError(f"{name} has no column called split; rename yours, or omit --split.")
    schema = find_schema(reading.layout, first_row.columns)
    parser = RowParser(name, schema, reading, reading.media_root or media_root)
    for row_count, row in enumerate(chain([first_row], rows), start=1):
        limits.DATASET_ROWS.check(name, row_count)
        parser.add_row(row)
    raise_row_errors(parser.get_errors(), notices)
    if not parser.sample_rows:
        raise InputError(f"{name} has no questions in this split; select another with --split.")
    return Dataset(
        name,
        schema.name,
        tuple(parser.sample_rows.values()),
        parser.excluded_counts,
        notices=tuple(dict.fromkeys(notices + parser.get_notices())),
    )


def _read_first_row(rows: Iterator[Row], table_name: str, question_keys: set[str]) -> Row:
    if (row := next(rows, None)) is None:
        raise InputError(f"{table_name} has no questions; add rows below its header.")
    if row.error:
        raise_row_errors([f"{row.location}: {row.error}"])
    if question_keys.isdisjoint(row.columns):
        raise InputError(
            f"{table_name} has no column called question, only {', '.join(row.columns[:30])}; "
            "map yours with --column question=NAME."
        )
    return row


def raise_row_errors(errors: Sequence[str], notices: Sequence[str] = ()) -> None:
    """Raise one InputError that lists `errors`, if there are any, followed by `notices`."""
    if errors:
        lines = [f"{error.rstrip('.')}." for error in errors[:MAX_LISTED_ERRORS]]
        if (unlisted_count := len(errors) - MAX_LISTED_ERRORS) > 0:
            lines.append(f"{unlisted_count:,} more rows are invalid.")
        raise InputError("\n".join([*lines, *(f"Note: {notice}." for notice in notices)]))
