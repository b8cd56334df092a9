"""The operations that a strategy can call. Each is a generator: call it with `yield from`."""

from hgivr_core.engine.moves.anchoring import anchor_answer
from hgivr_core.engine.moves.calls import call_model, call_tool
from hgivr_core.engine.moves.equations import correct_equations
from hgivr_core.engine.moves.framing import NO_FRAMING, Framing
from hgivr_core.engine.moves.generation import (
    Chain,
    answer,
    generate_caption,
    generate_final_answer,
    generate_plain_answer,
    generate_reasoning,
    generate_step,
    observe,
    request_answer,
)
from hgivr_core.engine.moves.media import crop_image, decode_frames, resize_image, select_detail
from hgivr_core.engine.moves.printed_values import compute_answer
from hgivr_core.engine.moves.recording import record_answer, record_given_steps, record_text
from hgivr_core.engine.moves.responses import clean_response, create_answer_event
from hgivr_core.engine.moves.scoring import (
    compute_log_odds,
    score_claim,
    score_object_presence,
    score_options,
    score_yes_no,
)
from hgivr_core.engine.moves.tool_results import ToolResultCache
from hgivr_core.engine.moves.views import focus_run, select_views
from hgivr_core.engine.moves.visual_search import list_search_targets, search_image
from hgivr_core.engine.moves.voting import group_answers, tally_votes

__all__ = [
    "NO_FRAMING",
    "Chain",
    "Framing",
    "ToolResultCache",
    "anchor_answer",
    "answer",
    "call_model",
    "call_tool",
    "clean_response",
    "compute_answer",
    "compute_log_odds",
    "correct_equations",
    "create_answer_event",
    "crop_image",
    "decode_frames",
    "focus_run",
    "generate_caption",
    "generate_final_answer",
    "generate_plain_answer",
    "generate_reasoning",
    "generate_step",
    "group_answers",
    "list_search_targets",
    "observe",
    "record_answer",
    "record_given_steps",
    "record_text",
    "request_answer",
    "resize_image",
    "score_claim",
    "score_object_presence",
    "score_options",
    "score_yes_no",
    "search_image",
    "select_detail",
    "select_views",
    "tally_votes",
]
