"""Rewrites a request for a model that lacks a capability, or whose context it does not fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.engine.prompt_template import PromptTemplate
from hgivr_core.engine.run import Run
from hgivr_core.errors import InputError
from hgivr_core.media.contact_sheet import create_contact_sheet
from hgivr_core.messages import ImagePart, Message, ModelRequest, Part, TextPart
from hgivr_core.models import Abilities
from hgivr_core.trace.events import NoticeEvent

NO_PREFILL_NOTICE = NoticeEvent(
    topic="fallback",
    code="no_prefill",
    text="This model cannot continue a started reply, so it is asked in words how to begin.",
)
CONTACT_SHEET_NOTICE = NoticeEvent(
    topic="fallback",
    code="contact_sheet",
    text="This model takes too few images at once, so it gets them as one contact sheet.",
)
# Without a prefill, a model needs tokens for its own preamble.
MIN_TOKENS_WITHOUT_PREFILL = 256


@dataclass(frozen=True)
class FallbackPrompts:
    """The instructions that stand in for a prefill, options or a stop string."""

    prefill: PromptTemplate
    options: PromptTemplate
    lead: PromptTemplate
    one_sentence: PromptTemplate
    contact_sheet: PromptTemplate


def adapt_request(
    request: ModelRequest, abilities: Abilities, run: Run, prompts: FallbackPrompts
) -> tuple[ModelRequest, list[NoticeEvent]]:
    """Return a request that a model with `abilities` accepts, and a notice for each change.

    Raises:
        InputError: The request has tools or a JSON schema, and the model supports no such thing.
    """
    if (request.tools and not abilities.tools) or (
        request.json_schema and not abilities.json_schema
    ):
        field = "tools" if request.tools and not abilities.tools else "json_schema"
        raise InputError(
            f"The request has `{field}`, which the {request.role} model does not support."
        )
    notices = []
    if not abilities.prefill:
        if request.prefill or (request.lead and not request.options):
            notices.append(NO_PREFILL_NOTICE)
        request = _replace_prefill(request, run, prompts)
    if abilities.max_images and len(request.views) > abilities.max_images:
        notices.append(CONTACT_SHEET_NOTICE)
        request = _merge_images(request, run, prompts)
    return request, notices


def shrink_request(request: ModelRequest) -> tuple[ModelRequest, NoticeEvent] | None:
    """Return a request that needs less context, and a notice; None if nothing can be removed."""
    parts = [part for message in request.messages for part in message.parts]
    droppable = [p for p in parts if isinstance(p, TextPart) and p.drop_priority is not None]
    frames = [p for p in parts if isinstance(p, ImagePart) and p.image.time is not None]
    if droppable:
        droppable.sort(key=lambda part: part.drop_priority or 0)
        dropped = droppable[: (len(droppable) + 1) // 2]
        request, loss = _remove_parts(request, dropped), "older descriptions"
    elif len(frames) == len(request.views) > 1:
        request = _remove_parts(request, frames[::2])
        loss = f"{len(frames[::2])} of its {len(frames)} frames"
    elif request.views and request.detail != "low":
        loss = f"its {request.detail} detail"
        request = request.replace(detail="medium" if request.detail == "high" else "low")
    else:
        return None
    text = f"A prompt did not fit the model's context, so it went without {loss}."
    return request, NoticeEvent(topic="fallback", code="context_overflow", text=text)


def _remove_parts(request: ModelRequest, removed: Sequence[Part]) -> ModelRequest:
    return request.map_parts(lambda part: [] if any(part is other for other in removed) else [part])


def _replace_prefill(request: ModelRequest, run: Run, prompts: FallbackPrompts) -> ModelRequest:
    instructions = []
    if request.prefill:
        instructions.append(run.format_prompt(prompts.prefill, reasoning=request.prefill))
    if request.options:
        instructions.append(run.format_prompt(prompts.options, options=", ".join(request.options)))
    elif request.lead:
        instructions.append(run.format_prompt(prompts.lead, lead=request.lead))
    if ". " in request.stop:
        instructions.append(run.format_prompt(prompts.one_sentence))
    *earlier, last = request.conversation
    added_parts = (TextPart(text=f"\n\n{instruction}") for instruction in instructions)
    return request.replace(
        messages=(*earlier, Message(role=last.role, parts=(*last.parts, *added_parts))),
        stop=(),
        max_tokens=max(request.max_tokens * 2, MIN_TOKENS_WITHOUT_PREFILL),
    )


def _merge_images(request: ModelRequest, run: Run, prompts: FallbackPrompts) -> ModelRequest:
    """Put a contact sheet of all images in the position of the first."""
    media_context = run.media_context
    sheet = create_contact_sheet(
        [(v.caption, media_context.pictures[v.picture]) for v in request.views]
    )
    view = media_context.add_image(sheet, run.format_prompt(prompts.contact_sheet))
    replacements = iter([[ImagePart(image=view)]])
    merged = request.map_parts(
        lambda p: next(replacements, []) if isinstance(p, ImagePart) else [p]
    )
    return merged.replace(detail="high")
