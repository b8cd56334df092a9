"""Converts the events of trace format 1 to the current format.

Each stored line gives exactly one event, so that a lesson's notes keep their indices.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter

from hgivr_core.messages import ImageReference, ModelRequest, TextPart, TokenUsage

# Format 1 has display text only. By event kind: the field that holds it, and a code by substring.
_CODES_BY_TEXT: dict[str, tuple[str, dict[str, str]]] = {
    "decided": (
        "action",
        {
            "Do not ": "skip_evidence",
            "Answer ": "answer",
            "Trust the reasoning": "trust_reasoning",
            "Keep the plain answer": "keep_plain_answer",
            "": "gather_evidence",
        },
    ),
    "scored": (
        "by",
        {
            "log-probability": "logprob",
            "grade": "grade",
            "support": "claim_support",
            "disagreement": "disagreement",
        },
    ),
    "checked": (
        "trigger",
        {
            "asked": "requested",
            "mandatory": "mandatory",
            "confidence": "low_confidence",
            "probe": "failed_probe",
        },
    ),
    "noted": (
        "text",
        {
            "cannot continue a started reply": "no_prefill",
            "probabilities, so": "no_logprobs",
            "contact sheet": "contact_sheet",
            "did not fit the model's context": "context_overflow",
            "reached its length limit": "length_limit",
            "began to repeat itself": "repetition",
            "covers the middle of the picture": "region_fault",
            "a false version of this result": "tool_fault",
        },
    ),
}
_TOOL_ARGUMENT_NAMES = {"calculate": ("expression",), "retrieve": ("query", "documents")}
_STATUS_BY_STOP_REASON = {"failed": "failed", "budget": "budget_exhausted"}
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class _Format1Object(BaseModel):
    """Validates the fields that the migration reads, and keeps the others."""

    model_config = ConfigDict(extra="allow")


class _Format1Request(_Format1Object):
    purpose: str
    text: str
    views: tuple[ImageReference, ...] = ()
    prefill: str = ""
    lead: str = ""
    spare: tuple[str, ...] = ()


class _Format1Reply(_Format1Object):
    text: str
    seconds: float = 0.0


class _Format1ModelCall(_Format1Object):
    at: float = 0.0
    request: _Format1Request
    reply: _Format1Reply


class _Format1ToolRequest(_Format1Object):
    tool: str
    inputs: tuple[str, ...] = ()


class _Format1ToolCall(_Format1Object):
    at: float = 0.0
    seconds: float = 0.0
    request: _Format1ToolRequest


class Format1Migration:
    """Converts the lines of one trace, in order."""

    def __init__(self) -> None:
        self._models_by_role: dict[str, Any] = {}

    def migrate_line(self, line: str) -> bytes:
        """Return the JSON of one event in the current format.

        Raises:
            ValidationError: The line is not an event of format 1.
        """
        event = _JSON_OBJECT.validate_json(line)
        kind = str(event.get("kind"))
        if kind == "started":
            model = event.get("model")
            self._models_by_role = {"main": model, "verifier": event.get("verifier") or model}
        elif kind == "called":
            event |= self._migrate_model_call(_Format1ModelCall.model_validate(event))
        elif kind == "tool":
            event |= _migrate_tool_call(_Format1ToolCall.model_validate(event))
        elif kind == "finished":
            event["status"] = _STATUS_BY_STOP_REASON.get(str(event.get("stop_reason")), "completed")
        elif kind in _CODES_BY_TEXT:
            field, codes = _CODES_BY_TEXT[kind]
            display_text = str(event.get(field))
            event["code"] = next(
                (code for text, code in codes.items() if text in display_text), None
            )
        return _JSON_OBJECT.dump_json(event)

    def _migrate_model_call(self, call: _Format1ModelCall) -> dict[str, Any]:
        old_request, reply = call.request, call.reply.model_dump()
        fields = old_request.model_extra or {}
        request = ModelRequest.from_prompt(
            old_request.purpose,
            _split_droppable_lines(old_request.text, old_request.spare),
            views=old_request.views,
            prefill=old_request.prefill,
            lead=old_request.lead,
            **{
                name: fields[name]
                for name in fields.keys() & ModelRequest.model_fields.keys() - {"messages"}
            },
        )
        return {
            "model": self._models_by_role.get(request.role, ""),
            "started_at": _compute_start(call.at, call.reply.seconds),
            "request": request,
            "reply": reply
            | {"content": call.reply.text, "usage": TokenUsage.model_validate(reply)},
        }


def _split_droppable_lines(text: str, droppable_lines: tuple[str, ...]) -> list[TextPart]:
    parts = []
    for priority, line in enumerate(droppable_lines):
        head, found, tail = text.partition(f"{line}\n")
        if found:
            parts += [TextPart(text=head), TextPart(text=found, drop_priority=priority)]
            text = tail
    return [*parts, TextPart(text=text)]


def _migrate_tool_call(call: _Format1ToolCall) -> dict[str, Any]:
    request = call.request
    names = _TOOL_ARGUMENT_NAMES.get(request.tool, ())
    arguments: dict[str, Any] = dict(zip(names, request.inputs, strict=False))
    if request.tool == "detect":
        arguments = {"names": request.inputs}
    return {
        "started_at": _compute_start(call.at, call.seconds),
        "request": request.model_dump() | {"arguments": arguments},
    }


def _compute_start(end: float, duration: float) -> float:
    return max(round(end - duration, 3), 0.0)
