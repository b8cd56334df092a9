"""Active-Prompt: use the worked examples on which the model's sampled answers disagree most."""

from pydantic import Field

from hgivr_core.answers import Example, parse_answer
from hgivr_core.engine import Outcome, Phase, Run, Steps, Strategy, gather
from hgivr_core.engine.moves import Framing, call_model, prompts
from hgivr_core.strategies.cot import run_cot
from hgivr_core.strategies.few_shot_cot import FewShotOptions
from hgivr_core.trace.event_items import Candidate
from hgivr_core.trace.events import ScoreEvent

SAMPLING_TEMPERATURE = 1.0


class ActivePromptOptions(FewShotOptions):
    trials: int = Field(
        default=4, ge=2, le=10, description="The number of answers sampled for each example."
    )


def run_active_prompt(run: Run, options: ActivePromptOptions) -> Steps[Outcome]:
    """Rank the pool by disagreement, and reason with the top `options.shots` examples."""
    yield Phase("Select examples")
    scores = yield from gather(
        [_measure_disagreement(run, example, options.trials) for example in run.pool]
    )
    selected_indices = sorted(range(len(scores)), key=lambda index: -scores[index])[: options.shots]
    yield ScoreEvent(
        code="disagreement",
        by="disagreement between samples",
        candidates=tuple(
            Candidate(
                id=str(index),
                text=example.question.text,
                score=scores[index],
                kept=index in selected_indices,
            )
            for index, example in enumerate(run.pool)
        ),
    )
    examples = [run.pool[index] for index in selected_indices]
    return (yield from run_cot(run, options, Framing(examples=examples)))


def _measure_disagreement(run: Run, example: Example, trial_count: int) -> Steps[float]:
    """Return the number of distinct answers among `trial_count` samples, as a fraction."""
    question = example.question
    instruction = prompts.format_answer_instruction(run, question.resolved_type)
    samples = [
        call_model(
            run,
            "example",
            f"{prompts.format_example(example)}\n{instruction}",
            max_tokens=run.profile.token_limits.answer,
            views=(),
            lead=prompts.ANSWER_LEAD,
            options=prompts.list_answer_options(question),
            temperature=SAMPLING_TEMPERATURE,
            stop=("\n",),
        )
        for _ in range(trial_count)
    ]
    answer_keys = {parse_answer(call.text, question).key for call in (yield from gather(samples))}
    return len(answer_keys) / trial_count


STRATEGY = Strategy(
    name="active-prompt",
    summary="Reason with the worked examples on which the model is least consistent.",
    options=ActivePromptOptions,
    steps=run_active_prompt,
    continues=True,
)
