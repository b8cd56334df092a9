import base64
import json

import pytest

from hgivr_core import InputError
from hgivr_core.datasets import Reading, load_dataset, select_samples
from tests.conftest import write_video
from tests.datasets.helpers import (
    get_samples,
    write_image,
    write_parquet,
    write_text,
)

QUESTION = {"question": "What?"}


VOTES = ["dog"] * 10


BENCHMARK_FILES = {
    "scienceqa": (
        {
            key: QUESTION
            | {"choices": ["1", "0"], "answer": 1, "image": image, "split": split}
            | {"lecture": "", "solution": ""}
            for key, image, split in [
                ("4", None, "test"),
                ("5", "image.png", "test"),
                ("6", "image.png", "train"),
            ]
        },
        "images/test/5/image.png",
        ("0", "accuracy"),
    ),
    "aokvqa": (
        [
            QUESTION
            | {"split": "val", "image_id": 7, "choices": ["cat", "dog"], "correct_choice_idx": 1}
            | {"direct_answers": VOTES, "difficult_direct_answer": False}
        ],
        "val2017/000000000007.jpg",
        ("dog", "accuracy"),
    ),
    "textvqa": (
        {"data": [QUESTION | {"image_id": "ab", "image_classes": [], "answers": VOTES}]},
        "train_images/ab.jpg",
        ("dog", "vqa"),
    ),
    "docvqa": (
        {
            "data": [
                QUESTION | {"questionId": 1, "docId": 2, "image": "d/x.png", "answers": ["a b"]}
            ]
        },
        "d/x.png",
        ("a b", "anls"),
    ),
    "mathvista": (
        {
            "1": QUESTION
            | {"pid": "1", "image": "images/1.jpg", "choices": None, "answer": "1.2"}
            | {"question_type": "free_form", "precision": 1, "query": "Hint: ..."}
        },
        "images/1.jpg",
        ("1.2", "rounded"),
    ),
    "chartqa": (
        [{"imgname": "1.png", "query": "What?", "label": "41"}],
        "png/1.png",
        ("41", "relaxed"),
    ),
    "pope": (
        {"question_id": 1, "image": "c.jpg", "text": "What?", "label": "no"},
        "val2014/c.jpg",
        ("no", "accuracy"),
    ),
}


@pytest.mark.parametrize("name", BENCHMARK_FILES)
def test_find_schema_detects_benchmark(tmp_path, name):
    document, media, (answer, metric) = BENCHMARK_FILES[name]
    file = write_image(tmp_path / media)
    dataset = load_dataset(write_text(tmp_path / "set.json", json.dumps(document, indent=1)))
    [sample_row] = dataset.sample_rows
    assert (dataset.layout, sample_row.files, sample_row.sample.question.text) == (
        name,
        (file,),
        "What?",
    )
    assert (sample_row.sample.answers[0], sample_row.sample.metric) == (answer, metric)


def test_vqa_joins_questions_and_annotations(tmp_path):
    file = write_image(tmp_path / "val2014" / "COCO_val2014_000000000009.jpg")
    ids = {"question_id": 90, "image_id": 9}
    answers = {"answers": [{"answer": vote} for vote in VOTES], "answer_type": "other"}
    questions = json.dumps({"data_subtype": "val2014", "questions": [QUESTION | ids]})
    path = write_text(tmp_path / "v2_OpenEnded_mscoco_val2014_questions.json", questions)
    with pytest.raises(InputError, match="annotations file beside it"):
        load_dataset(path)
    annotations = json.dumps({"annotations": [ids | answers]})
    write_text(tmp_path / "v2_mscoco_val2014_annotations.json", annotations)
    [sample_row] = load_dataset(path).sample_rows
    assert (sample_row.files, sample_row.sample.answers, sample_row.sample.metric) == (
        (file,),
        tuple(VOTES),
        "vqa",
    )


def test_star_selects_video_window(tmp_path):
    write_video(tmp_path / "V1.mp4", range(0, 4000, 40))
    choices = [{"choice_id": index, "choice": text} for index, text in enumerate(["Sit.", "Run."])]
    row = {"question_id": "Prediction_T1_3", "video_id": "V1", "start": 1.0, "end": 2.0}
    row |= QUESTION | {"answer": "Run.", "choices": choices}
    [resolved_sample] = select_samples(
        [load_dataset(write_text(tmp_path / "STAR_val.json", json.dumps([row])))]
    )
    frames = resolved_sample.load_media().decode_frames(2)
    assert (resolved_sample.sample.category, [frame.time for frame in frames]) == (
        "Prediction",
        [0.24, 0.72],
    )
    assert [frame.image.decode().getpixel((0, 0))[0] for frame in frames] == pytest.approx(
        [62, 86], abs=3
    )


def test_vlmevalkit_groups_rotations_and_reuses_image(tmp_path, image_paths):
    encoded_image = base64.b64encode(image_paths[1].read_bytes()).decode()
    rows = ["index\tquestion\tA\tB\tC\tanswer\timage", f"7\tWhat?\tB\tA\t\tA\t{encoded_image}"]
    rows += ["1000007\tWhat?\tA\tB\t\tB\t7", "8\tWho?\tx\ty\tz\tC\t7"]
    resolved_samples = select_samples(
        [load_dataset(write_text(tmp_path / "MMBench.tsv", "\n".join(rows)))], limit=1
    )
    assert [
        (
            resolved_sample.sample.group,
            resolved_sample.sample.answers,
            resolved_sample.load_media().images[0].width,
        )
        for resolved_sample in resolved_samples
    ] == [
        ("", ("B",), 41),
        ("7", ("B",), 41),
    ]


def write_mmmu_shard(path, image_paths):
    images = {
        f"image_{index + 1}": {"bytes": image_path.read_bytes()}
        for index, image_path in enumerate(image_paths)
    }
    row = QUESTION | images | {"image_3": None, "question_type": "multiple-choice"}
    rows = [
        row | {"id": "a", "options": "['B', 'A']", "answer": "B"},
        row | {"id": "b", "options": "[]", "answer": "['24/7', '3.429']"},
        row | {"id": "c", "options": "[]", "answer": "C", "question_type": "open"},
    ]
    return write_parquet(path, rows)


def test_mmmu_reads_several_images_from_one_split(tmp_path, image_paths):
    for split in ("dev", "validation"):
        write_mmmu_shard(tmp_path / "MMMU" / "Art" / f"{split}-00000-of-00001.parquet", image_paths)
    with pytest.raises(InputError, match="splits dev, validation"):
        load_dataset(tmp_path / "MMMU")
    first, second, third = select_samples([load_dataset(tmp_path / "MMMU", Reading(split="dev"))])
    assert [image.width for image in first.load_media().images] == [40, 41]
    assert (first.sample.answers, second.sample.answers) == (("A",), ("24/7", "3.429"))
    assert (third.sample.question.choices, third.sample.answers) == ((), ("C",))
    assert second.sample.precision == 2


def test_mathvista_states_precision(load_csv):
    row = {"pid": 1, "question_type": "free_form", "answer_type": "float", "answer": "1.20"}
    [sample] = get_samples(load_csv(row | {"precision": "2.0", "unit": "m"}))
    assert (sample.precision, sample.question.answer_type) == (2, "number")
    assert sample.question.context == "The unit is m. Give the answer with 2 decimal places."


def test_vlmevalkit_groups_by_g_index(load_csv):
    rows = [
        {"index": index, "g_index": group, "A": "x", "B": "y", "answer": "A"}
        for index, group in ((5, 1), (1, 1), (1000001, 1000001))
    ]
    assert [sample.group for sample in get_samples(load_csv(*rows))] == ["1", "", ""]
    with pytest.raises(InputError, match="line 2: its g_index, 1, is no valid row's index"):
        load_csv(rows[0])


@pytest.mark.parametrize("name", ["my_chartqa.csv", "docvqa.csv", "InfoVQA/metadata.csv"])
def test_metric_ignores_file_name(load_csv, name):
    assert get_samples(load_csv({"answer": "2019"}, name=name))[0].metric == "accuracy"
    assert get_samples(load_csv({"answer": "2019"}, name=name, metric="anls"))[0].metric == "anls"
