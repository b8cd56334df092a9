"""Replays a trace's calls without the engine, with the same images, prompts and token counts."""

import time
from functools import cache
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

import openai

from hgivr_core.media import LONGEST_SIDE
from hgivr_core.messages import ModelRequest
from hgivr_core.models.remote.base.chat_requests import format_messages
from hgivr_core.trace import Trace
from hgivr_core.trace.events import ModelCallEvent


class Timing(NamedTuple):
    """The duration of a replay, and the number of tokens in its prompts."""

    seconds: float
    input_tokens: int


def time_plain_loop(model_name: str, trace: Trace) -> Timing:
    """Replay `trace` with one `generate` call for each model call, at transformers' defaults."""
    network, processor = _load_transformers_model(model_name)
    start_time = time.perf_counter()
    input_tokens = 0
    for call in trace.get_events(ModelCallEvent):
        request = call.request
        inputs = _preprocess_request(processor, request, trace)
        output_tokens = call.reply.usage.output_tokens
        settings: dict[str, Any] = {
            "min_new_tokens": output_tokens,
            "max_new_tokens": output_tokens,
        }
        if request.temperature:
            settings |= {"do_sample": True, "temperature": request.temperature}
        network.generate(**inputs, **settings)
        input_tokens += inputs["input_ids"].shape[1]
    return Timing(time.perf_counter() - start_time, input_tokens)


def time_server(url: str, trace: Trace) -> Timing:
    """Replay `trace` on the server at `url`. Samples of one prompt become one request with `n`."""
    client = openai.OpenAI(base_url=url, api_key="none")
    model_name = client.models.list().data[0].id
    start_time = time.perf_counter()
    input_tokens = 0
    all_calls = trace.get_events(ModelCallEvent)
    for request, group in groupby(all_calls, lambda call: call.request.replace(seed=0)):
        calls = list(group)
        images = [trace.pictures[view.picture] for view in request.views]
        messages: Any = format_messages(request, images)
        response = client.chat.completions.create(
            model=model_name,
            messages=messages,
            n=len(calls),
            max_tokens=round(fmean(call.reply.usage.output_tokens for call in calls)),
            temperature=request.temperature,
            extra_body={"ignore_eos": True, "cache_prompt": True},
        )
        if response.usage:
            input_tokens += response.usage.prompt_tokens * len(calls)
    return Timing(time.perf_counter() - start_time, input_tokens)


@cache
def _load_transformers_model(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForImageTextToText, AutoProcessor, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return AutoModelForImageTextToText.from_pretrained(name), AutoProcessor.from_pretrained(name)


def _preprocess_request(processor: Any, request: ModelRequest, trace: Trace) -> Any:
    content = []
    for view in request.views:
        if view.caption:
            content.append({"type": "text", "text": f"\n{view.caption}"})
        content.append({"type": "image"})
    message = {"role": "user", "content": [*content, {"type": "text", "text": request.text}]}
    prompt = processor.apply_chat_template([message], add_generation_prompt=True)
    single_tile = {"do_image_splitting": False, "size": {"longest_edge": LONGEST_SIDE["medium"]}}
    return processor(
        text=f"{prompt} {request.assistant_prefix}".rstrip(),
        images=[trace.pictures[view.picture].decode() for view in request.views],
        return_tensors="pt",
        **(single_tile if request.detail == "low" else {}),
    )
