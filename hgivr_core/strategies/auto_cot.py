"""Auto-CoT: the model writes the reasoning for one example from each cluster of the pool."""

from collections.abc import Sequence

from hgivr_core.answers import Example, parse_answer
from hgivr_core.engine import Outcome, Phase, Run, Steps, Strategy, gather
from hgivr_core.engine.moves import Framing, call_model, clean_response, prompts, record_text
from hgivr_core.heuristics.sentences import compute_word_distance
from hgivr_core.strategies.cot import run_cot
from hgivr_core.strategies.few_shot_cot import FewShotOptions
from hgivr_core.trace.events import ReasoningEvent


def run_auto_cot(run: Run, options: FewShotOptions) -> Steps[Outcome]:
    """Generate `options.shots` demonstrations, and reason with them in the prompt."""
    yield Phase("Write examples")
    medoids = _select_medoids(run.pool, options.shots)
    demonstrations = yield from gather(
        [_generate_demonstration(run, example) for example in medoids], "Example"
    )
    examples = [example for example in demonstrations if example.answer]
    return (yield from run_cot(run, options, Framing(examples=examples)))


def _select_medoids(pool: Sequence[Example], count: int) -> list[Example]:
    """Select `count` examples by greedy k-medoids on the word distance of their questions."""
    questions = [example.question.text for example in pool]
    distances = [
        [compute_word_distance(first, second) for second in questions] for first in questions
    ]
    medoid_indices: list[int] = []

    def compute_total_distance(candidate_index: int) -> float:
        indices = (*medoid_indices, candidate_index)
        return sum(min(row[index] for index in indices) for row in distances)

    for _ in range(min(count, len(pool))):
        candidates = (index for index in range(len(pool)) if index not in medoid_indices)
        medoid_indices.append(min(candidates, key=compute_total_distance))
    return [pool[index] for index in medoid_indices]


def _generate_demonstration(run: Run, example: Example) -> Steps[Example]:
    """Return `example` with the model's reasoning and answer, whether or not they are correct."""
    question = example.question
    instruction = prompts.format_reasoning_instruction(run, question.resolved_type)
    prompt = f"{prompts.format_example(example)}\n{instruction}"
    reasoning_call = yield from call_model(
        run,
        "example",
        prompt,
        views=(),
        lead=run.format_prompt(prompts.REASONING_LEAD),
        max_tokens=run.profile.token_limits.demonstration,
        stop=(prompts.ANSWER_LEAD,),
    )
    reasoning = yield from record_text(
        ReasoningEvent(
            text=clean_response(reasoning_call), label=question.text, call=reasoning_call.place
        )
    )
    answer_call = yield from call_model(
        run,
        "example",
        prompt,
        views=(),
        prefill=f"{reasoning.text}\n",
        lead=prompts.ANSWER_LEAD,
        max_tokens=run.profile.token_limits.answer,
        options=prompts.list_answer_options(question),
        stop=("\n",),
    )
    answer = parse_answer(answer_call.text, question).text or ""
    return example.replace(reasoning=reasoning.text, answer=answer)


STRATEGY = Strategy(
    name="auto-cot",
    summary="Reason with worked examples that the model wrote itself.",
    options=FewShotOptions,
    steps=run_auto_cot,
    continues=True,
)
