"""The row type that every reader produces, and the header handling of grid formats."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

# Titles and notes can precede the header.
MAX_HEADER_ROW = 30

type HeaderPredicate = Callable[[Sequence[str]], bool]
type Notify = Callable[[str], object]
type Grid = Iterable[tuple[str, Sequence[Any]]]
"""The location and the cells of each row of a delimited file or a worksheet."""


@dataclass(frozen=True)
class Row:
    """One data row of a table.

    Attributes:
        location: Its position for error messages, such as "set.csv, line 2".
        cells: Its values by column key.
        columns: Every column key of the table, including those that this row leaves empty.
        decimal_comma: Whether the file's locale writes 3.5 as "3,5".
        error: Why the row is malformed, or an empty string.
    """

    location: str
    cells: Mapping[str, Any]
    columns: tuple[str, ...]
    decimal_comma: bool = False
    error: str = ""


def normalize_key(name: object) -> str:
    """Return `name` in snake case, so that "Image Path" and "image_path" are equal."""
    return re.sub(r"[\W_]+", "_", str(name or "").casefold()).strip("_")


def convert_records(records: Sequence[tuple[str, Any]]) -> Iterator[Row]:
    """Convert `records`, each a location and a value, to rows with the union of their keys."""
    names = dict.fromkeys(
        name for _, record in records if isinstance(record, dict) for name in record
    )
    keys = {name: normalize_key(name) for name in names}
    columns = tuple(dict.fromkeys(keys.values()))
    for location, record in records:
        if isinstance(record, json.JSONDecodeError):
            yield Row(location, {}, columns, error=f"it is not JSON ({record.msg.lower()})")
        elif not isinstance(record, dict):
            yield Row(location, {}, columns, error="it is not a JSON object")
        else:
            yield Row(location, {keys[name]: value for name, value in record.items()}, columns)


def find_header(grid: Grid, is_header: HeaderPredicate) -> list[str] | None:
    """Return the keys of the first row of `grid` that satisfies `is_header`, or None."""
    keys = (list(map(normalize_key, cells)) for _, cells in islice(grid, MAX_HEADER_ROW))
    return next(filter(is_header, keys), None)


def convert_grid(grid: Grid, is_header: HeaderPredicate, *, decimal_comma: bool) -> Iterator[Row]:
    """Convert the part of a grid below its header.

    Args:
        grid: A grid in which `find_header` finds a header.
        is_header: Tells the header from the rows above it, given a row's keys.
        decimal_comma: Whether the file's locale writes 3.5 as "3,5".

    Yields:
        The rows, except empty ones and the repeated headers of concatenated files.
    """
    grid = iter(grid)
    header = tuple(find_header(grid, is_header) or ())
    columns = tuple(filter(None, dict.fromkeys(header)))
    for location, cells in grid:
        values = {
            index: cell
            for index, cell in enumerate(cells)
            if cell is not None and str(cell).strip()
        }
        keys = [header[index] for index in values if index < len(header) and header[index]]
        has_extra_cells = max(values, default=-1) >= len(header)
        is_repeated_header = all(
            normalize_key(cell) == key for cell, key in zip(cells, header, strict=False)
        )
        if is_repeated_header or not (keys or has_extra_cells):
            continue
        cells_by_key = dict.fromkeys(header)
        error = ""
        if has_extra_cells:
            error = "it has more cells than the header; quote text that contains the delimiter"
        elif len(set(keys)) < len(keys):
            error = f"two columns are named {max(keys, key=keys.count)}; rename one"
        else:
            cells_by_key |= {header[index]: cell for index, cell in values.items()}
        yield Row(location, cells_by_key, columns, decimal_comma=decimal_comma, error=error)
