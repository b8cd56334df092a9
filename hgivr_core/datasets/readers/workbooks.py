"""The sheets of an Excel workbook, with each cell as the spreadsheet displays it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from hgivr_core import limits
from hgivr_core.datasets.readers.number_formats import apply_number_format


@dataclass(frozen=True)
class Sheet:
    """A worksheet. In `rows`, each number is a `FormattedNumber` and each empty cell is None."""

    title: str
    is_hidden: bool = False
    rows: list[list[Any]] = field(default_factory=list)
    hidden_row_numbers: set[int] = field(default_factory=set)


def read_sheets(path: Path) -> Iterator[Sheet]:
    """Read a workbook's worksheets.

    Args:
        path: An .xlsx or .xlsm file.

    Yields:
        Each worksheet in order. A hidden sheet has no rows.

    Raises:
        InputError: If the unpacked size exceeds `limits.WORKBOOK`.
    """
    with ZipFile(path) as archive, path.open("rb") as file:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        limits.WORKBOOK.check(path.name, unpacked_bytes / limits.MEGA)
        reader: Any = ExcelReader(file, read_only=True, data_only=True)
        reader.read()
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        for worksheet in reader.wb.worksheets:
            sheet = Sheet(worksheet.title, is_hidden=worksheet.sheet_state != "visible")
            if not sheet.is_hidden:
                worksheet.reset_dimensions()  # Some writers misstate them.
                sheet.rows.extend(list(map(_read_cell, cells)) for cells in worksheet.iter_rows())
                with archive.open(members[sheet.title]) as source:
                    _apply_sheet_markup(sheet, source)
            yield sheet


def _read_cell(cell: Any) -> Any:
    if type(cell.value) in {int, float}:
        return apply_number_format(cell.value, cell.number_format)
    return cell.value


def _apply_sheet_markup(sheet: Sheet, source: IO[bytes]) -> None:
    """Add what openpyxl's read-only mode omits: merges, uncalculated formulas and hidden rows."""
    rows = sheet.rows
    for _, element in iterparse(source):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            column, top, _, bottom = (
                bound or 1 for bound in range_boundaries(element.attrib["ref"])
            )
            first_row, *lower_rows = rows[top - 1 : bottom] or [[]]
            # A heading that is merged over two rows must not turn the second into a data row.
            for row in filter(any, lower_rows if len(first_row) >= column else ()):
                row.extend([None] * (column - len(row)))
                row[column - 1] = first_row[column - 1]
        elif tag == "c" and element.find("{*}f") is not None and element.get("t") != "str":
            row_number, column = coordinate_to_tuple(element.attrib["r"])
            if rows[row_number - 1][column - 1] is None:
                rows[row_number - 1][column - 1] = "#N/A"
        elif tag == "row":
            if element.get("hidden") in {"1", "true"} and len(element):
                sheet.hidden_row_numbers.add(int(element.get("r", 0)))
            element.clear()
