import json

import pytest

from hgivr_core import InputError
from hgivr_core.datasets import load_dataset
from tests.datasets.helpers import BASE_ROW, get_answers, load_summaries, write_text

CLEAN_CSV = (
    "image,question,choices,answer\n"
    "pics/a.png,Which café?,Señor|None|NA,None\n"
    'pics/b.png,"How far, in km?",,3.5\n'
)


EXPECTED_SUMMARIES = [
    ("Which café?", ("Señor", "None", "NA"), ("None",), 40),
    ("How far, in km?", (), ("3.5",), 41),
]


SEMICOLON_CSV = (
    "sep=;\nimage;question;choices;answer\n"
    "pics/a.png;Which café?;Señor|None|NA;None\npics/b.png;How far, in km?;;3,5\n"
)


CSV_VARIANTS = {
    "clean": (CLEAN_CSV, "utf-8"),
    "byte-order mark": (CLEAN_CSV, "utf-8-sig"),
    "Excel's CSV": (CLEAN_CSV.replace("\n", "\r\n"), "cp1252"),
    "Excel's Unicode text": (SEMICOLON_CSV[6:].replace(";", "\t").replace("3,5", "3.5"), "utf-16"),
    "semicolons": (SEMICOLON_CSV, "utf-8"),
    "headers": (CLEAN_CSV.replace("image,question", " Image Path ,QUESTION"), "utf-8"),
    "title and empty rows": ("My quiz,,,\n\n" + CLEAN_CSV.replace("\n", "\n,,,\n"), "utf-8"),
    "Windows paths": (CLEAN_CSV.replace("pics/", "pics\\"), "utf-8"),
    "another machine's paths": (CLEAN_CSV.replace("pics/", "C:\\Users\\me\\pics\\"), "utf-8"),
    "labels": (CLEAN_CSV.replace("Señor|None|NA,None", "A. Señor B. None C. NA,(b)"), "utf-8"),
    "a list": (CLEAN_CSV.replace("Señor|None|NA", "\"['Señor', 'None', 'NA']\""), "utf-8"),
    "commas": (CLEAN_CSV.replace("Señor|None|NA,None", '"Señor, None, NA",B. none'), "utf-8"),
}


@pytest.mark.parametrize(("text", "encoding"), CSV_VARIANTS.values(), ids=CSV_VARIANTS)
@pytest.mark.usefixtures("image_paths")
def test_read_rows_accepts_csv_variant(tmp_path, text, encoding):
    assert (
        load_summaries(write_text(tmp_path / "set.csv", text, encoding=encoding))
        == EXPECTED_SUMMARIES
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("pics/c.png,What?,,x", "no file at"),
        ("set.csv,What?,,x", "not an image"),
        (",What?,,x", "names no image"),
        ("pics/a.png,,,x", "question is blank"),
        ("pics/a.png,What?,,", "has no answer"),
        ("pics/a.png,What?,cat|dog,1", "none of the choices.*answer_index"),
        ("pics/a.png,What, then?,cat|dog,cat", "more cells than the header"),
        ("http://127.0.0.1:9/a.png,What?,,x", "download it"),
        ('pics/a.png,"What?,,x\npics/a.png,Why?,,y', "quotation mark"),
    ],
)
@pytest.mark.usefixtures("image_paths")
def test_invalid_row_is_reported_with_location(tmp_path, row, message):
    with pytest.raises(InputError, match=rf"set.csv, line 4\b.*{message}"):
        load_summaries(write_text(tmp_path / "set.csv", f"{CLEAN_CSV}{row}\n"))


@pytest.mark.usefixtures("image_paths")
def test_semicolon_csv_rejects_ambiguous_number(tmp_path):
    with pytest.raises(InputError, match="decimal or thousands"):
        load_summaries(write_text(tmp_path / "set.csv", SEMICOLON_CSV.replace("3,5", "1,234")))


@pytest.mark.usefixtures("image_paths")
def test_read_json_records_finds_table_under_any_key(tmp_path):
    row = {"image": "pics/a.png", "question": "Which?", "answer": "this"}
    path = write_text(tmp_path / "set.json", json.dumps({"name": "Mine", "examples": [row]}))
    assert load_summaries(path) == [("Which?", (), ("this",), 40)]


def test_read_json_records_accepts_array_with_jsonl_suffix(tmp_path):
    rows = [BASE_ROW | {"answer": answer} for answer in "xy"]
    path = write_text(tmp_path / "set.jsonl", json.dumps(rows, indent=1))
    assert get_answers(load_dataset(path)) == [("x",), ("y",)]
