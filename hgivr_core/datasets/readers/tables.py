"""Reads the rows of a dataset file in any supported format."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile

from hgivr_core.datasets.readers.arrow import read_arrow_rows
from hgivr_core.datasets.readers.decoding import read_text
from hgivr_core.datasets.readers.json_records import read_json_records
from hgivr_core.datasets.readers.rows import (
    MAX_HEADER_ROW,
    Grid,
    HeaderPredicate,
    Notify,
    Row,
    convert_grid,
    convert_records,
    find_header,
)
from hgivr_core.errors import InputError, format_count, summarize_error

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
ARROW_SUFFIXES = (".parquet", ".arrow")
DATASET_SUFFIXES = (*JSON_SUFFIXES, *DELIMITED_SUFFIXES, *WORKBOOK_SUFFIXES, *ARROW_SUFFIXES)
DELIMITERS = ",;\t|"
PARSER_ERRORS = (
    OSError,
    ValueError,
    LookupError,
    SyntaxError,
    RecursionError,
    csv.Error,
    BadZipFile,
)
# A cell can contain a Base64 image.
csv.field_size_limit(2**31 - 1)


def read_rows(
    path: Path, is_header: HeaderPredicate, encoding: str | None, notify: Notify
) -> Iterator[Row]:
    """Read a dataset file of any supported format.

    Args:
        path: The file. Its suffix selects the format.
        is_header: Tells the header row from titles above it, given a row's column keys.
        encoding: The encoding of a delimited text file, or None to detect it.
        notify: Receives a sentence for an encoding other than UTF-8 and for each unread sheet.

    Yields:
        The rows below the header.

    Raises:
        InputError: If the file is damaged, too large, or has no header.
    """
    suffix = path.suffix.lower()
    try:
        if suffix in JSON_SUFFIXES:
            yield from convert_records(list(read_json_records(path)))
        elif suffix in DELIMITED_SUFFIXES:
            yield from _read_delimited_rows(path, read_text(path, encoding, notify), is_header)
        elif suffix in WORKBOOK_SUFFIXES:
            yield from _read_workbook_rows(path, is_header, notify)
        elif suffix in ARROW_SUFFIXES:
            yield from read_arrow_rows(path)
        else:
            raise InputError(
                f"{path.name} has an unsupported dataset format; "
                "save it as .xlsx, .csv, .tsv, .jsonl, .json or .parquet."
            )
    except InputError:
        raise
    except PARSER_ERRORS as error:
        raise InputError(
            f"{path.name} cannot be read ({summarize_error(error)}); repair it or save it again."
        ) from error


def _read_delimited_rows(path: Path, text: str, is_header: HeaderPredicate) -> Iterator[Row]:
    def read_grid(delimiter: str, *, strict: bool) -> Grid:
        reader = csv.reader(
            io.StringIO(text, newline=None),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=strict,
        )
        line_number = 1
        try:
            for cells in reader:
                yield f"{path.name}, line {line_number}", cells
                line_number = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path.name}, line {line_number} has an unmatched quotation mark; "
                "close it or double it."
            ) from error

    for delimiter in DELIMITERS:
        if find_header(read_grid(delimiter, strict=False), is_header):
            # In lenient mode, an unclosed quote would make one cell of all following rows.
            grid = read_grid(delimiter, strict=True)
            return convert_grid(grid, is_header, decimal_comma=delimiter == ";")
    raise _create_header_error(path)


def _read_workbook_rows(path: Path, is_header: HeaderPredicate, notify: Notify) -> Iterator[Row]:
    from hgivr_core.datasets.readers.workbooks import read_sheets

    grids = []
    for sheet in read_sheets(path):
        # Padding the header makes a note to the right of the table an unnamed column.
        width = max(map(len, sheet.rows), default=0)
        for cells in sheet.rows[:MAX_HEADER_ROW]:
            cells.extend([None] * (width - len(cells)))
        grid = [
            (f"{path.name}, {sheet.title}, row {row_number}", cells)
            for row_number, cells in enumerate(sheet.rows, start=1)
        ]
        if sheet.is_hidden:
            notify(f'sheet "{sheet.title}" was not read: it is hidden')
        elif find_header(grid, is_header):
            grids.append(grid)
            if sheet.hidden_row_numbers:
                hidden_rows = format_count(len(sheet.hidden_row_numbers), "hidden row")
                notify(f'sheet "{sheet.title}" was read with its {hidden_rows}')
        elif any(map(any, sheet.rows)):
            notify(f'sheet "{sheet.title}" was not read: it has no header with a question column')
    if not grids:
        raise _create_header_error(path)
    for grid in grids:
        yield from convert_grid(grid, is_header, decimal_comma=False)


def _create_header_error(path: Path) -> InputError:
    return InputError(
        f"{path.name} has no header row with a column called question; "
        "add or rename one, or map yours with --column question=NAME."
    )
