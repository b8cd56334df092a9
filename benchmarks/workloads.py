"""The workloads of the speed benchmark. Each is a strategy, whose trace the baselines replay."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
from PIL import Image

from hgivr_core.engine import Options, Outcome, Run, Steps, Strategy, Task, gather
from hgivr_core.engine.moves import (
    NO_FRAMING,
    answer,
    call_model,
    generate_final_answer,
    observe,
    prompts,
)
from hgivr_core.run_parameters import create_task
from hgivr_core.strategies.hgivr import build_framing
from hgivr_core.trace.events import AnswerEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

IMAGE_PATH = ASSETS_DIRECTORY / "examples" / "coffee.jpg"
VIDEO_PATH = ASSETS_DIRECTORY / "examples" / "sailing.mp4"
QUESTIONS = (
    ("Which drink is shown?", ["tea", "coffee", "milk", "none of these"]),
    ("Which colour covers the largest area?", ["brown", "blue", "green", "black"]),
)
TEMPERATURE = 0.7
CHAIN_COUNT = 5


def run_fixed_length_hgivr(run: Run, _: Options, answer_count: int) -> Steps[Outcome]:
    """Make H-GIVR's calls for `answer_count` answers, so that sampling cannot change the length."""
    descriptions = [(yield from observe(run, TEMPERATURE))]
    answers: list[AnswerEvent] = []
    for iteration in range(1, answer_count + 1):
        framing = build_framing(run, descriptions, answers)
        answers.append((yield from answer(run, framing, TEMPERATURE)))
        if iteration % 2 == 0 and iteration < answer_count:
            descriptions.append((yield from observe(run, TEMPERATURE)))
    return Outcome(answers[-1], "timed")


def sample_chains(run: Run, _: Options) -> Steps[Outcome]:
    """Sample `CHAIN_COUNT` chains of thought in one batch."""
    instruction = prompts.format_reasoning_instruction(run, run.analysis.answer_type)
    prompt = NO_FRAMING.build_prompt(run, instruction)
    settings = {
        "lead": run.format_prompt(prompts.REASONING_LEAD),
        "max_tokens": run.profile.token_limits.reasoning,
        "temperature": TEMPERATURE,
    }
    yield from gather([call_model(run, "reason", prompt, **settings) for _ in range(CHAIN_COUNT)])
    return Outcome(None, "timed")


def score_choices(run: Run, _: Options) -> Steps[Outcome]:
    """Score the question's choices, which needs no decoding."""
    return Outcome((yield from generate_final_answer(run)), "timed")


def generate_long_response(run: Run, _: Options) -> Steps[Outcome]:
    """Decode a single sequence of up to 128 tokens."""
    yield from call_model(
        run,
        "write",
        f"{run.question.text} Then describe it all at length.",
        max_tokens=128,
        temperature=TEMPERATURE,
        lead="In this picture, the first thing to notice is",
    )
    return Outcome(None, "timed")


@dataclass(frozen=True)
class Workload:
    """A strategy function, and the media that it runs on."""

    name: str
    steps: Callable[[Run, Options], Steps[Outcome]]
    detail: str
    is_video: bool = False

    @property
    def is_single_tile(self) -> bool:
        """Whether the model encodes each image as one tile."""
        return self.is_video or self.detail == "low"

    def create_tasks(self, nonce: int, directory: Path) -> list[Task]:
        """Return a task for each of `QUESTIONS`, on the same media.

        Args:
            nonce: A 24-bit number that is drawn into the media, so that no cache holds it.
            directory: The directory for a video file.
        """
        media: Path | Image.Image
        if self.is_video:
            media = _write_video_with_nonce(nonce, directory)
        else:
            media = _draw_nonce(Image.open(IMAGE_PATH), nonce)
        strategy = Strategy(name=self.name, summary="", options=Options, steps=self.steps)
        return [
            create_task(
                media, text, choices=choices, strategy=strategy, detail=self.detail, seed=seed
            )
            for seed, (text, choices) in enumerate(QUESTIONS)
        ]


def _draw_nonce(image: Image.Image, nonce: int) -> Image.Image:
    copy = image.convert("RGB")
    copy.paste(tuple(nonce.to_bytes(3, "little")), (0, 0, 12, 12))
    return copy


def _write_video_with_nonce(nonce: int, directory: Path) -> Path:
    with av.open(str(VIDEO_PATH)) as container:
        frames = [_draw_nonce(frame.to_image(), nonce) for frame in container.decode(video=0)]
    path = directory / "video.png"
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=66)
    return path


_STEPS_BY_NAME: dict[str, Callable[[Run, Options], Steps[Outcome]]] = {
    "H-GIVR": partial(run_fixed_length_hgivr, answer_count=2),
    "H-GIVR with 6 answers": partial(run_fixed_length_hgivr, answer_count=6),
    f"{CHAIN_COUNT} chains": sample_chains,
    "score options": score_choices,
    "one stream": generate_long_response,
}
WARM_UP_WORKLOAD = Workload("warm-up", score_choices, detail="low")
WORKLOADS = [
    *(
        Workload(f"{name}, {detail}", steps, detail)
        for detail in ("high", "low")
        for name, steps in _STEPS_BY_NAME.items()
    ),
    Workload("H-GIVR, video of 8 frames", _STEPS_BY_NAME["H-GIVR"], detail="medium", is_video=True),
]
