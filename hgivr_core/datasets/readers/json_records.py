"""Finds the records in a JSON or JSON Lines file."""

import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from hgivr_core import limits
from hgivr_core.datasets.readers.decoding import read_json_text
from hgivr_core.errors import InputError


def read_json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the location and value of each record in `path`; JSONDecodeError if malformed."""
    text = read_json_text(path)
    # Users and benchmarks save either format under either suffix.
    is_array = re.match(r"\s*\[\s*\{", text)
    has_record_lines = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
    if is_array or (path.suffix.lower() == ".json" and not has_record_lines):
        yield from _read_document_records(path, _parse_json(text))
        return
    for line_number, line in enumerate(io.StringIO(text, newline=None), start=1):
        limits.DATASET_ROWS.check(path.name, line_number)
        if line.strip():
            try:
                record = _parse_json(line)
            except json.JSONDecodeError as error:
                record = error
            yield f"{path.name}, line {line_number}", record


def _read_document_records(path: Path, document: Any) -> Iterator[tuple[str, Any]]:
    records = document if isinstance(document, list) else [document]
    if isinstance(document, dict):
        if "questions" in document and "data_subtype" in document:
            records = _join_annotations(path, document)
        elif key := next(filter(document.__contains__, ("data", "questions", "items")), None):
            records = document[key]
        elif len(tables := list(filter(_is_table, document.values()))) == 1:
            records = tables[0]
        elif all(isinstance(record, dict) for record in document.values()):
            records = [{"id": name} | record for name, record in document.items()]
    for number, record in enumerate(records if isinstance(records, list) else [records], start=1):
        yield f"{path.name}, entry {number}", record


def _is_table(value: Any) -> bool:
    if not (value and isinstance(value, list)):
        return False
    return all(isinstance(record, dict) and "question" in record for record in value)


def _join_annotations(path: Path, document: dict[str, Any]) -> list[Any]:
    """VQAv2 and OK-VQA publish their questions and their answers as two files."""
    annotations_path = path.with_name(
        path.name.replace("OpenEnded_", "").replace("questions", "annotations")
    )
    if annotations_path == path or not annotations_path.is_file():
        raise InputError(f"{path.name} has no answers; put its annotations file beside it.")
    annotations = _parse_json(read_json_text(annotations_path))["annotations"]
    by_question_id = {annotation["question_id"]: annotation for annotation in annotations}
    subtype = {"data_subtype": document["data_subtype"]}
    return [
        subtype | question | by_question_id.get(question["question_id"], {})
        for question in document["questions"]
    ]


def _parse_json(text: str) -> Any:
    return json.loads(text, parse_float=_parse_float)


def _parse_float(text: str) -> Decimal | float:
    """Keep the trailing zero of 1.20, but not the binary error of 0.30000000000000004."""
    return Decimal(text) if re.fullmatch(r"-?[\d.]{1,16}", text) else float(text)
