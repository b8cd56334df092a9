"""The request fields and features that each OpenAI-compatible service accepts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from hgivr_core.models.profile import ModelProfile
from hgivr_core.models.remote.base.settings import get_sampling_parameters

GENERIC_KEY_VARIABLE = "HGIVR_API_KEY"


@dataclass(frozen=True)
class Provider:
    """A service's dialect. The defaults suit a server that only returns text.

    Attributes:
        key_variable: The environment variable that holds the API key.
        length_field: The request field for the token limit.
        seed: Whether the service accepts `seed`.
        top_logprobs: The maximum of `top_logprobs`, or 0 if there are no log-probabilities.
        max_temperature: The highest temperature that the service accepts.
        max_images: The maximum image count of a request, if there is one.
        tools: Whether the service applies `tools`.
        json_schema: Whether the service applies a `response_format` with a JSON Schema.
        is_self_hosted: Whether it accepts `top_k`, `min_p` and `chat_template_kwargs`.
        enforces_names: Whether it rejects a model name that is not in its model list.
        parses_reasoning: Whether it separates reasoning from content by default.
        prefill: The fields that make it continue the last message, or None if it cannot.
        parameters: Fields that are sent with every request.
        usage_parameters: Fields that put token counts into each chunk, so that a response can
            be closed at a stop string without losing them.
        tool_call_fields: Fields that each earlier tool call in a request must have.
    """

    key_variable: str = GENERIC_KEY_VARIABLE
    length_field: str = "max_tokens"
    seed: bool = True
    top_logprobs: int = 0
    max_temperature: float = 2.0
    max_images: int | None = None
    tools: bool = False
    json_schema: bool = False
    is_self_hosted: bool = False
    enforces_names: bool = False
    parses_reasoning: bool = False
    prefill: Mapping[str, Any] | None = field(default=None, hash=False)
    parameters: Mapping[str, Any] = field(default_factory=lambda: {"top_p": 1.0}, hash=False)
    usage_parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    tool_call_fields: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def get_parameters(self, profile: ModelProfile) -> dict[str, Any]:
        """Return the fields for every request to a model with `profile`."""
        if not self.is_self_hosted:
            return dict(self.parameters)
        return {
            **get_sampling_parameters(profile),
            "chat_template_kwargs": dict(profile.chat_template_arguments),
            **self.parameters,
        }


BY_HOST = {
    "api.openai.com": Provider(
        key_variable="OPENAI_API_KEY",
        length_field="max_completion_tokens",
        top_logprobs=20,
        max_images=1500,
        tools=True,
        json_schema=True,
    ),
    # Gemini rejects an earlier tool call without a thought signature. Messages are
    # provider-neutral and carry none, so this sends Google's value for unsigned calls.
    "generativelanguage.googleapis.com": Provider(
        key_variable="GEMINI_API_KEY",
        seed=False,
        max_images=3600,
        tools=True,
        json_schema=True,
        tool_call_fields={
            "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}
        },
    ),
    # Anthropic rejects `top_p` together with `temperature`, and ignores `response_format`.
    "api.anthropic.com": Provider(
        key_variable="ANTHROPIC_API_KEY",
        seed=False,
        max_temperature=1.0,
        max_images=100,
        tools=True,
        parameters={},
    ),
    "router.huggingface.co": Provider(
        key_variable="HF_TOKEN", top_logprobs=5, tools=True, json_schema=True
    ),
}

_SELF_HOSTED = Provider(top_logprobs=20, tools=True, json_schema=True, is_self_hosted=True)
_VLLM = replace(
    _SELF_HOSTED,
    max_images=999,
    enforces_names=True,
    prefill={"continue_final_message": True, "add_generation_prompt": False},
    parameters={"repetition_penalty": 1.0},
    usage_parameters={"stream_options": {"include_usage": True, "continuous_usage_stats": True}},
)

# A self-hosted server identifies itself in the `owned_by` field of its model list.
BY_OWNER = {
    "vllm": _VLLM,
    "vllm-frontend-rs": replace(_VLLM, usage_parameters={}),
    "sglang": replace(
        _VLLM, max_images=None, enforces_names=False, prefill={"continue_final_message": True}
    ),
    "llamacpp": replace(
        _SELF_HOSTED,
        parses_reasoning=True,
        prefill={},
        parameters={"repeat_penalty": 1.0},
        usage_parameters={"timings_per_token": True},
    ),
}
