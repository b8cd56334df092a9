import datetime
import zipfile

import pytest
from openpyxl import Workbook

from hgivr_core import InputError
from hgivr_core.datasets import load_dataset
from hgivr_core.evaluation.metrics import score_answer
from tests.datasets.helpers import (
    get_samples,
    load_summaries,
)


@pytest.fixture
def sheet():
    sheet = Workbook().active
    sheet.append(["image", "question", "answer", "context"])
    sheet.append(["a.png", "How much?", 1, "A passage."])
    sheet.append(["a.png", "How many?", 2])
    return sheet


@pytest.fixture
def load_samples(sheet, tmp_path):
    def save_and_load():
        sheet.parent.save(tmp_path / "set.xlsx")
        return get_samples(load_dataset(tmp_path / "set.xlsx"))

    return save_and_load


@pytest.mark.parametrize(
    ("value", "number_format", "displayed_text"),
    [
        (1 / 3, "0%", "33%"),
        (0.125, "0%", "13%"),
        (0.125, "[Blue]0.0%_)", "12.5%"),
        (0.125, "0.##%", "12.5%"),
        (45, '0"%"', "45%"),
        (10 / 3, "0.0", "3.3"),
        (1234.5, "#,##0.00", "1,234.50"),
        (1.2, "0.00", "1.20"),
        (501, "00000", "00501"),
        (2 / 3, "General", "0.666666667"),
        (200 / 3, "General", "66.66666667"),
        (4006381333931, "General", "4006381333931"),
        (1200, "@", "1200"),
        (2 / 3, "0.0#", "0.67"),
        (0.5, "#.00", "0.50"),
        (2.5, "0", "3"),
        (-0.001, "0.00", "0.00"),
        (98.765, '"$"#,##0.00', "$98.77"),
        (98.765, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', "$98.77"),
        (-9876.5, "#,##0.00;[Red](#,##0.00)", "-9,876.50"),
        (9.876, "#,##0.00\\ [$€-407]", "9.88 €"),
        (12, '0.0" kg"', "12.0 kg"),
        (12, 'General" cm"', "12 cm"),
        (2.75, "# ?/?", "2 3/4"),
        (3, "# ?/?", "3"),
        (0.25, "# ?/16", "4/16"),
        (1.25, "?/?", "5/4"),
        (2460000, '0.0,,"M"', "2.5M"),
        (123456, "0.00E+00", "1.23E+05"),
        (5550199, "000-0000", "555-0199"),
        (2025550199, "(###) ###-####", "(202) 555-0199"),
        (0.00001, "General", "0.00001"),
    ],
)
def test_workbook_applies_number_format(sheet, load_samples, value, number_format, displayed_text):
    sheet["C2"], sheet["C2"].number_format = value, number_format
    assert load_samples()[0].answers[0] == displayed_text


@pytest.mark.parametrize(
    ("value", "number_format", "accepted", "rejected"),
    [
        (2460000, '0.0,,"M"', "2500000", "2.5"),
        (9.876, "[$€-407]0.00", "9.88", "9.87"),
        (2.75, "# ?/?", "2.75", "2"),
        (-5, "0;(0)", "-5", "5"),
        (51.5073509123, "General", "51.5073509123", "51.5"),
    ],
)
def test_workbook_accepts_plain_number(
    sheet, load_samples, value, number_format, accepted, rejected
):
    sheet["C2"], sheet["C2"].number_format = value, number_format
    sample = load_samples()[0]
    assert (score_answer(sample, accepted), score_answer(sample, rejected)) == (1, 0)


def test_workbook_notices_name_unread_sheets(sheet, load_samples, tmp_path):
    workbook = sheet.parent
    workbook.create_sheet("Continued").append(["b.png", "What?", "cup"])
    workbook.create_sheet("Empty")
    hidden = workbook.copy_worksheet(sheet)
    hidden.title, hidden.sheet_state = "Draft", "hidden"
    sheet.row_dimensions[3].hidden = True
    assert len(load_samples()) == 2
    assert load_dataset(tmp_path / "set.xlsx").notices == (
        'sheet "Sheet" was read with its 1 hidden row',
        'sheet "Continued" was not read: it has no header with a question column',
        'sheet "Draft" was not read: it is hidden',
    )


def test_workbook_repeats_merged_cell_in_each_row(sheet, load_samples):
    sheet.merge_cells("D2:D3")
    assert [sample.question.context for sample in load_samples()] == ["A passage."] * 2


def test_workbook_ignores_hidden_sheet_and_unnamed_column(sheet, load_samples):
    sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"
    sheet["G2"] = sheet["G6"] = "Check this one."
    assert len(load_samples()) == 2


@pytest.mark.parametrize("value", ["#DIV/0!", "=1+1"])
def test_workbook_rejects_formula_without_result(sheet, load_samples, value):
    sheet["C3"] = value
    with pytest.raises(InputError, match="row 3: a formula has no result"):
        load_samples()


def test_workbook_reports_damaged_sheet(load_samples, tmp_path):
    load_samples()
    with (
        zipfile.ZipFile(tmp_path / "set.xlsx") as source,
        zipfile.ZipFile(tmp_path / "truncated.xlsx", "w") as destination,
    ):
        for name in source.namelist():
            destination.writestr(name, source.read(name)[: -30 if "sheet1" in name else None])
    with pytest.raises(InputError, match=r"truncated\.xlsx cannot be read"):
        load_dataset(tmp_path / "truncated.xlsx")


def write_workbook(tmp_path, *rows):
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Quiz")
    for row in (["Quiz"], [], ["Image", "Question", "Option A", "Option B", "Answer"], *rows):
        sheet.append(row)
    sheet["E5"].number_format = "0%"
    workbook.save(tmp_path / "set.xlsx")
    return tmp_path / "set.xlsx"


@pytest.mark.usefixtures("image_paths")
def test_workbook_skips_titles_and_applies_formats(tmp_path):
    rows = [
        ["Which?", 2.0, 3, "B"],
        ["What share?", None, None, 0.41],
        ["Is it?", None, None, True],
    ]
    path = write_workbook(tmp_path, *(["pics/a.png", *row] for row in rows))
    assert [row[1:3] for row in load_summaries(path)] == [
        (("2", "3"), ("3",)),
        ((), ("41%",)),
        ((), ("True", "yes")),
    ]


@pytest.mark.usefixtures("image_paths")
def test_workbook_rejects_date_answer(tmp_path):
    path = write_workbook(
        tmp_path, ["pics/a.png", "What part?", None, None, datetime.date(2026, 3, 4)]
    )
    with pytest.raises(InputError, match=r"Quiz, row 4: .*date.*as text"):
        load_summaries(path)
