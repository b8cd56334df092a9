from dataclasses import replace

import av
import pytest
from PIL import Image

from hgivr_core import InputError
from hgivr_core.engine.prompt_template import PROMPTS
from hgivr_core.fault_injection import RegionFault
from hgivr_core.serving import public_limits
from hgivr_core.serving.public_limits import load_visitor_media
from hgivr_core.strategies import get_strategy
from tests.scripted_model import IMAGE, ScriptedModel, run_strategy
from tests.scripted_tools import ScriptedTool
from tests.serving.conftest import create_job


def write_video(path, size=(32, 32), frame_count=3, rate=1):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=rate)
        stream.cctx.width, stream.cctx.height = size
        frame = av.VideoFrame.from_image(Image.new("RGB", size))
        for index in range(frame_count):
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def test_load_visitor_media_refuses_from_header(large_image, no_decoding):
    with pytest.raises(InputError, match="has 81 megapixels, and this site allows 51"):
        load_visitor_media(large_image, public=True)


@pytest.mark.parametrize(
    ("video_arguments", "message"),
    [({"size": (4096, 2400)}, "megapixels per frame"), ({"frame_count": 700}, "700 seconds")],
)
def test_load_visitor_media_refuses_video_only_on_public_site(tmp_path, video_arguments, message):
    path = str(write_video(tmp_path / "video.mp4", **video_arguments))
    assert load_visitor_media(path, public=False).video
    with pytest.raises(InputError, match=message):
        load_visitor_media(path, public=True)


def test_load_visitor_media_refuses_animation_by_total_pixels(tmp_path):
    frames = [Image.new("L", (2000, 2000), level) for level in range(26)]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:], optimize=False)
    with pytest.raises(InputError, match="104 megapixels over all frames"):
        load_visitor_media(tmp_path / "a.gif", public=True)


def test_check_media_file_accepts_phone_photo_with_embedded_images(tmp_path):
    extra_images = [Image.new("L", (64, 64))] * 2
    photo = Image.new("L", (8160, 6144))
    photo.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=extra_images)
    assert public_limits.check_media_file(tmp_path / "a.jpg").frame_count == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"options": {"max_calls": 1000}}, "max_calls of at most 200"),
        ({"options": {"max_tokens": 100_000}}, "max_tokens of at most 20000"),
        ({"context": "x" * 30_000}, "site allows 20,000"),
        ({"tools": [ScriptedTool("ocr", ())]}, "only its installed"),
        ({"middleware": [RegionFault()]}, "only its installed"),
        ({"strategy": replace(get_strategy("cot"), name="direct")}, "only its installed"),
    ],
)
def test_create_job_refuses_parameter_only_on_public_site(
    service, public_service, parameters, message
):
    assert create_job(service, **parameters).model.name == "local"
    with pytest.raises(InputError, match=message):
        create_job(public_service, **parameters)


def record_trace(media=IMAGE):
    return run_strategy(ScriptedModel(default="B"), "direct", media=media).trace


def create_fork_job(service, trace, media_path=None):
    place = next(event.place for event in trace.events if event.kind == "answered")
    return service.create_fork_job(trace, place, "A", media_path=media_path)


def test_fork_counts_prompts_of_trace_as_text(service, public_service):
    trace = record_trace()
    prompts = dict.fromkeys(list(PROMPTS)[:8], "x" * 3000)
    trace = replace(trace, events=(trace.started.replace(prompts=prompts), *trace.events[1:]))
    assert create_fork_job(service, trace).task.prompts == prompts
    with pytest.raises(InputError, match="characters, and this site allows 20,000"):
        create_fork_job(public_service, trace)


def test_create_job_refuses_prompt_that_repeats_placeholder(public_service):
    name = next(name for name, template in PROMPTS.items() if "{noun}" in template.text)
    assert create_job(public_service, prompts={name: "{noun}" * 3}).task.prompts
    with pytest.raises(InputError, match="100 copies of one placeholder"):
        create_job(public_service, prompts={name: "{noun}" * 100})


def test_fork_refuses_too_many_images(public_service):
    with pytest.raises(InputError, match="17 images"):
        create_fork_job(public_service, record_trace([IMAGE] * 17))


def test_fork_checks_header_of_supplied_media(public_service, tmp_path, large_image):
    trace = record_trace(write_video(tmp_path / "a.mp4"))
    with pytest.raises(InputError, match="81 megapixels"):
        create_fork_job(public_service, trace, large_image)


def test_parse_visitor_trace_limits_size_only_on_public_site():
    text = record_trace().to_jsonl() + " " * 31_000_000
    assert public_limits.parse_visitor_trace(text, public=False).finished
    with pytest.raises(InputError, match="MB, and this site allows 30"):
        public_limits.parse_visitor_trace(text, public=True)
