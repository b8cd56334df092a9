"""The schema of each benchmark: which column holds each field, and how answers are scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hgivr_core.datasets.cells import parse_integer
from hgivr_core.datasets.sample import Metric
from hgivr_core.errors import InputError, format_count

type Cells = Mapping[str, Any]
type FieldSource = Sequence[str] | Callable[[Cells], Any]
"""Candidate columns in order of preference, or a function that computes the field from a row."""

DEFAULT_COLUMNS: dict[str, list[str]] = {
    "id": ["id", "question_id", "questionid", "qid", "pid", "index"],
    "media": [
        "media",
        "decoded_image",
        "image",
        "images",
        "image_path",
        "image_file",
        "video",
        "video_path",
        "picture",
        "photo",
        "file_name",
        "filename",
        "file",
        "path",
    ],
    "question": ["question", "query", "prompt", "text"],
    "choices": ["choices", "options"],
    "answer": [
        "answer",
        "correct_answer",
        "expected_answer",
        "expected",
        "ground_truth",
        "label",
        "gold",
        "correct",
    ],
    "answers": ["answers"],
    "answer_index": ["answer_index"],
    "answer_number": ["answer_number"],
    "answer_type": ["answer_type"],
    "precision": [],
    "context": ["context", "hint"],
    "category": ["category", "subject"],
    "start": ["clip_start"],
    "end": ["clip_end"],
}


@dataclass(frozen=True, kw_only=True)
class DatasetSchema:
    """How the rows of one benchmark map to samples.

    Attributes:
        name: The value of `--layout` that selects the schema.
        required_columns: The schema is detected in a table that has all of these columns.
        alternative_columns: If not empty, detection also requires one of these columns.
        fields: The sources that differ from `DEFAULT_COLUMNS`. An empty list disables a field.
        media_directories: Subdirectories of the media root that are also searched.
        metric: The metric of open questions. If None, it depends on the number of answers.
        prefer_letter: Whether the answer "B" is a letter even when a choice reads "B".
        default_split: The split that is read if the user selects none.
        exclusions: Predicates for rows that are not part of the benchmark, by reported reason.
        has_rotations: Whether a row can be a rotation of another's choices, and can refer to
            that row's image by its id.
    """

    name: str
    required_columns: Sequence[str] = ()
    alternative_columns: Sequence[str] = ()
    fields: Mapping[str, FieldSource] = field(default_factory=dict)
    media_directories: Sequence[str] = ()
    metric: Metric | None = None
    prefer_letter: bool = False
    default_split: str | None = None
    exclusions: Mapping[str, Callable[[Cells], bool]] = field(default_factory=dict)
    has_rotations: bool = False

    def matches_columns(self, columns: Sequence[str]) -> bool:
        """Return whether a table with `columns` has this schema."""
        if self.alternative_columns and set(columns).isdisjoint(self.alternative_columns):
            return False
        return set(columns).issuperset(self.required_columns)


def _create_media_source(path_template: str) -> FieldSource:
    """Hub copies embed the image in the row. In the publishers' files, its path is a template."""
    return lambda cells: (
        cells["image"] if isinstance(cells.get("image"), dict) else path_template.format_map(cells)
    )


def _get_mathvista_precision(cells: Cells) -> int | None:
    return parse_integer(cells.get("precision"), "precision")


def _format_mathvista_context(cells: Cells) -> str:
    """State the unit and the precision, as MathVista's own prompt does."""
    sentences = []
    if cells.get("unit"):
        sentences.append(f"The unit is {cells['unit']}.")
    if precision := _get_mathvista_precision(cells):
        sentences.append(f"Give the answer with {format_count(precision, 'decimal place')}.")
    return " ".join(sentences)


_MATHVISTA_TYPES = {"integer": "number", "float": "number"}
_AOKVQA_MEDIA = _create_media_source("{split}2017/{image_id:012d}.jpg")

PLAIN_SCHEMA = DatasetSchema(name="plain")
# In order of detection.
SCHEMAS = (
    DatasetSchema(
        name="scienceqa",
        required_columns=["choices", "lecture", "solution"],
        fields={
            "media": _create_media_source("{split}/{id}/{image}"),
            "answer": [],
            "answer_index": ["answer"],
            "category": ["subject"],
        },
        media_directories=["images"],
        default_split="test",
        exclusions={"have no image": lambda cells: not cells.get("image")},
    ),
    DatasetSchema(
        name="aokvqa",
        required_columns=["choices", "difficult_direct_answer"],
        fields={"media": _AOKVQA_MEDIA, "answer_index": ["correct_choice_idx"]},
        media_directories=["coco"],
    ),
    DatasetSchema(
        name="aokvqa-direct",
        required_columns=["direct_answers"],
        fields={"media": _AOKVQA_MEDIA, "choices": [], "answers": ["direct_answers"]},
        media_directories=["coco"],
        metric="aokvqa",
        exclusions={
            "are marked difficult": lambda cells: bool(cells.get("difficult_direct_answer"))
        },
    ),
    DatasetSchema(
        name="vqa",
        required_columns=["question_id", "answers", "answer_type"],
        alternative_columns=["image_id", "question_type"],
        fields={
            "media": _create_media_source("{data_subtype}/COCO_{data_subtype}_{image_id:012d}.jpg"),
            "category": ["answer_type"],
            "answer_type": [],
        },
        media_directories=["images"],
        metric="vqa",
    ),
    DatasetSchema(
        name="textvqa",
        required_columns=["image_id", "image_classes"],
        fields={"media": _create_media_source("{image_id}.jpg")},
        media_directories=["train_images", "train_val_images/train_images"],
        metric="vqa",
    ),
    DatasetSchema(
        name="mathvista",
        required_columns=["pid", "question_type", "precision"],
        fields={
            "category": ["question_type"],
            "context": _format_mathvista_context,
            "answer_type": lambda cells: _MATHVISTA_TYPES.get(str(cells.get("answer_type"))),
            "precision": _get_mathvista_precision,
        },
        metric="rounded",
    ),
    DatasetSchema(
        name="mmmu",
        required_columns=["options", "image_1", "question_type"],
        fields={"category": ["subfield"], "precision": lambda _: 2},
        metric="rounded",
        prefer_letter=True,
    ),
    DatasetSchema(
        name="docvqa",
        required_columns=["questionid", "docid"],
        fields={"category": ["question_types"]},
        metric="anls",
    ),
    DatasetSchema(
        name="chartqa",
        required_columns=["imgname", "query", "label"],
        fields={"media": ["imgname"]},
        media_directories=["png"],
        metric="relaxed",
    ),
    DatasetSchema(
        name="chartqa-hub",
        required_columns=["query", "label", "human_or_machine"],
        metric="relaxed",
    ),
    DatasetSchema(
        name="pope",
        required_columns=["question_id", "image", "text", "label"],
        media_directories=["val2014"],
    ),
    DatasetSchema(
        name="star",
        required_columns=["question_id", "video_id", "start", "end"],
        fields={
            "media": _create_media_source("{video_id}.mp4"),
            "category": lambda cells: str(cells["question_id"]).partition("_")[0],
            "start": ["start"],
            "end": ["end"],
        },
        media_directories=["Charades_v1_480", "videos"],
    ),
    DatasetSchema(
        name="vlmevalkit",
        required_columns=["index", "question"],
        fields={"id": ["index"]},
        prefer_letter=True,
        has_rotations=True,
    ),
    PLAIN_SCHEMA,
)


def find_schema(name: str | None, columns: Sequence[str]) -> DatasetSchema:
    """Select a schema by name, or detect it.

    Args:
        name: A schema's name, or None for the first schema that matches `columns`.
        columns: The table's column keys.

    Raises:
        InputError: If no schema has `name`.
    """
    for schema in SCHEMAS:
        if schema.name == name or (not name and schema.matches_columns(columns)):
            return schema
    names = ", ".join(schema.name for schema in SCHEMAS)
    raise InputError(f"Unknown layout {name!r}; choose from {names}.")
