"""A model that replies from a script, for pinning what strategies do."""

import math
from collections.abc import Iterator

from PIL import Image

from hgivr_core import run
from hgivr_core.engine import execute_operation
from hgivr_core.messages import ModelResponse, TokenUsage
from hgivr_core.models.base import Abilities, CompletedResponse, Model, TextDelta
from hgivr_core.run_parameters import create_task

IMAGE = Image.new("RGB", (64, 48), "teal")
CHOICES = ["cat", "dog", "bird"]


def scored(*probabilities):
    """A reply that gives each of the request's options this probability, and picks the best."""

    def reply(request):
        text = request.options[probabilities.index(max(probabilities))]
        scores = tuple((math.log(p),) for p in probabilities)
        return ModelResponse(
            content=f" {text}", finish="chosen", scores=scores, usage=TokenUsage(output_tokens=1)
        )

    return reply


def yes(probability):
    return scored(probability, 1 - probability)


def likely(text, logprob):
    return ModelResponse(content=text, tokens=((text, logprob),), usage=TokenUsage(output_tokens=1))


class ScriptedModel(Model):
    """Each keyword is a purpose. Its reply is a text, a Reply, a function of the request, or a
    list of those, whose last entry repeats."""

    name = "scripted"

    def __init__(self, *, prefill=False, max_images=None, **script):
        self.abilities = Abilities(prefill=prefill, max_images=max_images)
        self.script = {k: list(v) if isinstance(v, list) else [v] for k, v in script.items()}
        self.batches = []

    @property
    def requests(self):
        return [request for batch in self.batches for request in batch]

    def asked(self, purpose):
        return [request for request in self.requests if request.purpose == purpose]

    def generate(self, requests, session) -> Iterator:
        self.batches.append(list(requests))
        for index, request in enumerate(requests):
            assert all(view.picture in session.images for view in request.views)
            queue = self.script.get(request.purpose) or self.script["default"]
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
            while callable(reply):
                reply = reply(request)
            if isinstance(reply, str):
                reply = ModelResponse(
                    content=reply,
                    usage=TokenUsage(output_tokens=min(len(reply.split()), request.max_tokens)),
                )
            yield TextDelta(index, reply.content)
            yield CompletedResponse(index, reply)


def run_operation(operation, model, media=IMAGE, **parameters):
    """Return the result of one operation, and its events."""
    task = create_task(media, "Which animal?", choices=CHOICES, **parameters)
    generator, events = execute_operation(task, operation, model), []
    while True:
        try:
            events.append(next(generator))
        except StopIteration as end:
            return end.value, events


def run_strategy(
    model, strategy="hgivr", question="Which animal?", choices=CHOICES, media=IMAGE, **options
):
    start = options.pop("start", None)
    verifier = options.pop("verifier", None)
    tools = options.pop("tools", ())
    return run(
        media,
        question,
        choices=choices,
        strategy=strategy,
        model=model,
        options=options,
        start=start,
        tools=tools,
        verifier=verifier,
    )
