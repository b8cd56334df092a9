"""The events of a run. An event records what happened, not how to draw it.

The first line of each class's docstring and each field's description appear in docs/events.md.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from hgivr_core.answers import Answer, Example, Question
from hgivr_core.answers.question import ResolvedAnswerType
from hgivr_core.media import Box, Detail, EncodedImage
from hgivr_core.messages import (
    ImageReference,
    ModelRequest,
    ModelResponse,
    ToolRequest,
    ToolResultItem,
)
from hgivr_core.trace.codes import CheckCode, DecisionCode, NoticeCode, RunStatus, ScoreCode
from hgivr_core.trace.event_items import Candidate, Subgoal, Verdict
from hgivr_core.utils.frozen_model import FrozenModel


class BaseEvent(FrozenModel):
    """The fields of every event, which the engine sets."""

    span: int = Field(default=0, description="The id of the enclosing span; 0 is the run itself.")
    at: float = Field(default=0.0, description="Seconds since the start of the run.")


class EditableEvent(BaseEvent):
    """An event whose text a fork can replace."""

    place: str = Field(
        default="", description="The event's position in the strategy, such as `3.1.0`."
    )
    call: str | None = Field(
        default=None, description="The `place` of the call that wrote the text."
    )
    original: str | None = Field(default=None, description="The text that an edit replaced.")


class CallEvent(BaseEvent):
    """A completed call to a model or a tool."""

    place: str = Field(description="The call's position in the strategy.")
    started_at: float = Field(
        default=0.0, description="When the call began, in seconds from the start."
    )
    replayed: bool = Field(
        default=False, description="Whether a fork took the result from its trace."
    )


class RunStartEvent(BaseEvent):
    """The run began. It holds what a fork needs, apart from the model and a video's file."""

    kind: Literal["started"] = "started"
    run_id: str = Field(default="", description="A random id; empty in a trace of format 1.")
    start_time: datetime | None = Field(
        default=None, description="In UTC; null in a trace of format 1."
    )
    question: Question = Field(description="The text, choices, context and answer type.")
    strategy: str = Field(description="The strategy's name.")
    options: dict[str, Any] = Field(description="The value of each of its options.")
    prompts: dict[str, str] = Field(default_factory=dict, description="Overridden prompts.")
    model: str = Field(description="The model's name.")
    verifier: str | None = Field(
        default=None, description="The verifier model's name, if there is one."
    )
    seed: int = Field(description="The run's seed.")
    detail: Detail = Field(description="The detail level.")
    views: tuple[ImageReference, ...] = Field(description="The images that calls show by default.")
    duration: float | None = Field(default=None, description="A video's length in seconds.")
    video_hash: str | None = Field(
        default=None, description="The hash of a video's file, and its window."
    )
    start: tuple[str, ...] = Field(default=(), description="The given reasoning steps.")
    pool: tuple[Example, ...] = Field(
        default=(), description="Worked examples, if not the built-in ones."
    )
    edits: dict[str, str] = Field(default_factory=dict, description="A fork's text by `place`.")
    expected: str | None = Field(default=None, description="The known answer.")
    expected_key: str | None = Field(default=None, description="The key of the known answer.")


class ImageEvent(BaseEvent):
    """An image was added to the run. Later events refer to it by its id."""

    kind: Literal["picture"] = "picture"
    picture: EncodedImage = Field(description="The id, size and encoded bytes.")


class QuestionAnalysisEvent(BaseEvent):
    """The question was analyzed, once, before the strategy began."""

    kind: Literal["analyzed"] = "analyzed"
    answer_type: ResolvedAnswerType = Field(description="The form of answer that is requested.")
    is_guessed: bool = Field(description="Whether the type was guessed from the wording.")
    target_objects: tuple[str, ...] = Field(
        default=(), description="The objects that the question names."
    )
    operation: str | None = Field(
        default=None, description="The arithmetic operation that it asks for."
    )


class SpanStartEvent(BaseEvent):
    """A phase or a branch of the strategy began."""

    kind: Literal["span"] = "span"
    id: int = Field(description="The new span's id.")
    title: str = Field(description="Its heading.")


class SpanEndEvent(BaseEvent):
    """A span ended. A trace of format 1 has no such events."""

    kind: Literal["span_end"] = "span_end"
    id: int = Field(description="The span's id.")


class ModelCallEvent(CallEvent):
    """A model responded to a request."""

    kind: Literal["called"] = "called"
    model: str = Field(default="", description="The name of the model that responded.")
    request_hash: str = Field(description="The hash of the request before any fallback.")
    request: ModelRequest = Field(description="The request as it was sent.")
    reply: ModelResponse = Field(description="The response.")

    @property
    def text(self) -> str:
        """The response's content, preceded by the request's lead."""
        return (self.request.lead + self.reply.content).strip()


class ToolCallEvent(CallEvent):
    """A tool returned its results."""

    kind: Literal["tool"] = "tool"
    request: ToolRequest = Field(description="The tool's name, image and arguments.")
    findings: tuple[ToolResultItem, ...] = Field(description="The results.")
    seconds: float = Field(default=0.0, description="The call's duration.")


class ZoomEvent(BaseEvent):
    """A region of an image was selected."""

    kind: Literal["zoomed"] = "zoomed"
    view: ImageReference = Field(description="The crop.")
    reason: str = Field(description="Why it was selected.")
    rivals: tuple[ToolResultItem, ...] = Field(
        default=(), description="The other regions, with scores."
    )


class DecisionEvent(BaseEvent):
    """The strategy chose its next action."""

    kind: Literal["decided"] = "decided"
    code: DecisionCode | None = Field(default=None, description="The type of action.")
    action: str = Field(description="The action, as display text.")
    reason: str = Field(description="Why it was chosen.")
    confidence: float | None = Field(
        default=None, description="The confidence in the best answer so far."
    )
    threshold: float | None = Field(
        default=None, description="The confidence at which the strategy stops."
    )


class DescriptionEvent(EditableEvent):
    """The model described the media."""

    kind: Literal["described"] = "described"
    text: str = Field(description="The description.")


class ReasoningEvent(EditableEvent):
    """A reasoning step or a whole chain was added."""

    kind: Literal["stepped"] = "stepped"
    text: str = Field(description="The reasoning.")
    label: str = Field(default="Step", description="Its heading.")
    author: Literal["model", "given", "engine"] = Field(
        default="model", description="Who wrote it."
    )
    logprob: float | None = Field(
        default=None, description="The sum of its tokens' log-probabilities."
    )
    mean_logprob: float | None = Field(default=None, description="Their mean.")


class AnswerEvent(EditableEvent, Answer):
    """An answer was given. It need not be the final one."""

    kind: Literal["answered"] = "answered"
    confidence: float | None = Field(
        default=None, description="From 0 to 1, if it could be computed."
    )
    confidence_source: str | None = Field(default=None, description="How it was computed.")
    belief: dict[str, float] = Field(default_factory=dict, description="Each option's probability.")
    planted: bool = Field(default=False, description="Whether it comes from `seed_history`.")


class ConfirmationEvent(BaseEvent):
    """An answer equals an earlier one."""

    kind: Literal["confirmed"] = "confirmed"
    first: str = Field(description="The earlier answer's `place`.")
    second: str = Field(description="The later answer's `place`.")


class VoteEvent(BaseEvent):
    """Answers were counted."""

    kind: Literal["voted"] = "voted"
    tally: dict[str, float] = Field(description="Each answer's votes.")
    winner: str | None = Field(description="The answer with the most.")
    rule: str = Field(description="How votes were weighted.")


class ScoreEvent(BaseEvent):
    """Candidates were scored: chains, claims, examples or one level of a search."""

    kind: Literal["scored"] = "scored"
    code: ScoreCode | None = Field(default=None, description="The type of score.")
    by: str = Field(description="The type of score, as display text.")
    candidates: tuple[Candidate, ...] = Field(description="The candidates, with their scores.")
    depth: int | None = Field(default=None, description="The level of a search tree.")


class PlanEvent(BaseEvent):
    """The question was split into subgoals."""

    kind: Literal["planned"] = "planned"
    subgoals: tuple[Subgoal, ...] = Field(description="The subgoals, in order.")


class VerificationEvent(BaseEvent):
    """Verifiers judged a step or an answer."""

    kind: Literal["verified"] = "verified"
    text: str = Field(description="The text that was judged.")
    verdicts: tuple[Verdict, ...] = Field(description="Each verifier's verdict.")
    score: float | None = Field(description="The weighted vote; null if all verifiers abstained.")
    threshold: float = Field(description="The score needed to pass.")

    @property
    def failed(self) -> bool:
        """Whether the score is below the threshold. An unverified text has not failed."""
        return self.score is not None and self.score < self.threshold

    @property
    def ranking_score(self) -> float:
        """The score, with an unverified text above every failed one and below every passed one."""
        return self.threshold - 1e-6 if self.score is None else self.score

    @property
    def objections(self) -> list[str]:
        """The evidence of each verifier that failed the text."""
        return [verdict.evidence for verdict in self.verdicts if verdict.passed is False]


class RevisionEvent(BaseEvent):
    """A step or an answer was rewritten."""

    kind: Literal["revised"] = "revised"
    before: str = Field(description="The old text.")
    after: str = Field(description="The new text.")
    feedback: str = Field(description="The criticism that led to it.")
    accepted: bool = Field(
        default=True, description="False if it diverged too far from the old text."
    )
    distance: float | None = Field(default=None, description="The fraction of words that changed.")


class CheckEvent(BaseEvent):
    """A claim was tested against a time window or a region."""

    kind: Literal["checked"] = "checked"
    claim: str = Field(description="The claim.")
    code: CheckCode | None = Field(default=None, description="What triggered the check.")
    trigger: str = Field(description="The trigger, as display text.")
    views: tuple[ImageReference, ...] = Field(description="The frames or crops that were shown.")
    window: tuple[float, float] | None = Field(
        default=None, description="The time window in seconds."
    )
    box: Box | None = Field(default=None, description="The region.")
    support: float | None = Field(
        default=None, description="The probability that the claim is true."
    )
    holds: bool | None = Field(description="The result; null if the check was inconclusive.")
    seen: str = Field(default="", description="A caption of the views, written without the claim.")


class FoldEvent(BaseEvent):
    """The reasoning so far was summarized."""

    kind: Literal["folded"] = "folded"
    mode: Literal["replace", "append"] = Field(description="Where the summary goes.")
    reason: str = Field(description="`correction` or `repetition`.")
    replaced: tuple[str, ...] = Field(description="The steps that were summarized.")
    summary: str = Field(description="The summary.")


class NoticeEvent(BaseEvent):
    """Something happened that affects how to read the run."""

    kind: Literal["noted"] = "noted"
    topic: Literal["fallback", "cut off", "unparsed", "retry", "budget", "fault", "media"] = Field(
        description="The category."
    )
    code: NoticeCode | None = Field(
        default=None, description="The cause, if the topic has several."
    )
    text: str = Field(description="The notice, as display text.")


class CustomEvent(BaseEvent):
    """An event that a strategy outside this package defines."""

    kind: Literal["custom"] = "custom"
    name: str = Field(description="The event's name, which is its heading.")
    text: str = Field(default="", description="Display text.")
    data: dict[str, JsonValue] = Field(
        default_factory=dict, description="Any JSON values. Viewers show them too."
    )


class RunEndEvent(BaseEvent):
    """The run ended, with or without an answer."""

    kind: Literal["finished"] = "finished"
    status: RunStatus = Field(default="completed", description="How the run ended.")
    answer: str | None = Field(description="The final answer.")
    key: str | None = Field(default=None, description="Its key.")
    confidence: float | None = Field(
        default=None, description="From 0 to 1, if it could be computed."
    )
    confidence_source: str | None = Field(default=None, description="How it was computed.")
    stop_reason: str = Field(description="Why the strategy stopped, as display text.")
    concerns: tuple[str, ...] = Field(default=(), description="Objections that were not resolved.")
    error: str | None = Field(default=None, description="The error message of a failed run.")
    calls: int = Field(description="The number of model calls.")
    input_tokens: int = Field(description="Their input tokens.")
    output_tokens: int = Field(description="Their output tokens.")
    seconds: float = Field(description="The run's duration.")

    def get_summary(self) -> dict[str, Any]:
        """Return the fields that `hgivr ask --json` prints."""
        cost = {"calls", "input_tokens", "output_tokens", "seconds"}
        return self.model_dump(include={"answer", "confidence", "stop_reason", *cost})


class TokenEvent(BaseEvent):
    """A call in progress produced more text. It is streamed and never stored."""

    kind: Literal["token"] = "token"
    place: str = Field(description="The call's `place`.")
    purpose: str = Field(description="The call's purpose.")
    text: str = Field(description="The new text.")


class ProgressEvent(BaseEvent):
    """Work without text is in progress. It is streamed and never stored."""

    kind: Literal["progress"] = "progress"
    label: str = Field(default="", description="What is being done; empty for a heartbeat.")
    share: float | None = Field(default=None, description="The completed fraction, if it is known.")


StoredEvent = Annotated[
    RunStartEvent
    | ImageEvent
    | QuestionAnalysisEvent
    | SpanStartEvent
    | SpanEndEvent
    | ModelCallEvent
    | ToolCallEvent
    | ZoomEvent
    | DecisionEvent
    | DescriptionEvent
    | ReasoningEvent
    | AnswerEvent
    | ConfirmationEvent
    | VoteEvent
    | ScoreEvent
    | PlanEvent
    | VerificationEvent
    | RevisionEvent
    | CheckEvent
    | FoldEvent
    | NoticeEvent
    | CustomEvent
    | RunEndEvent,
    Field(discriminator="kind"),
]
Event = StoredEvent | TokenEvent | ProgressEvent
