"""Operations that count answers."""

from collections.abc import Sequence

from hgivr_core.engine.commands import Steps
from hgivr_core.trace.events import AnswerEvent, NoticeEvent, VoteEvent

UNWEIGHTED_NOTICE = NoticeEvent(
    topic="fallback",
    code="no_logprobs",
    text="Some answers have no confidence, so votes count equally.",
)


def tally_votes(
    answers: Sequence[AnswerEvent], *, weighted: bool = False
) -> Steps[tuple[AnswerEvent | None, float]]:
    """Record a majority vote. A tie goes to the higher total confidence, then to the first answer.

    Args:
        answers: The answers. Those without a text get no vote.
        weighted: Whether each vote counts as its answer's confidence.

    Returns:
        The winner, or None, and its fraction of the votes.
    """
    groups = group_answers(answers)
    if weighted and any(member.confidence is None for group in groups for member in group):
        yield UNWEIGHTED_NOTICE
        weighted = False
    count_votes = _sum_confidences if weighted else len
    best = max(
        groups, key=lambda group: (count_votes(group), _sum_confidences(group)), default=None
    )
    yield VoteEvent(
        tally={str(group[0].text): round(count_votes(group), 4) for group in groups},
        winner=best[0].text if best else None,
        rule="confidence-weighted vote" if weighted else "majority vote",
    )
    if best is None:
        return None, 0.0
    total = sum(map(count_votes, groups)) if weighted else len(answers)
    return best[0], count_votes(best) / (total or 1)


def group_answers(answers: Sequence[AnswerEvent]) -> list[list[AnswerEvent]]:
    """Group `answers` by key, in order of first appearance. Those without a text are left out."""
    groups: dict[str, list[AnswerEvent]] = {}
    for member in answers:
        if member.key is not None:
            groups.setdefault(member.key, []).append(member)
    return list(groups.values())


def _sum_confidences(group: list[AnswerEvent]) -> float:
    return sum(member.confidence or 0 for member in group)
