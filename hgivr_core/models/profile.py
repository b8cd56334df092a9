"""The values that depend on a model. A constant fitted to one model is only in its profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hgivr_core.models.evidence_parameters import SMOLVLM_EVIDENCE, EvidenceParameters


@dataclass(frozen=True)
class TokenLimits:
    """The maximum length of each kind of response, in tokens."""

    description: int = 512
    reasoning: int = 1024
    step: int = 128
    caption: int = 96
    answer: int = 64
    long_answer: int = 1024
    demonstration: int = 256
    operands: int = 128


@dataclass(frozen=True)
class SamplingParameters:
    """How tokens are selected, and when a local model's response is stopped.

    Attributes:
        top_k: The number of most likely tokens to sample from. Self-hosted servers get it too.
        min_option_mass: If the options' total probability is lower, text is generated instead.
        scores_lowercase_options: Whether the probability of "yes" counts toward "Yes".
        min_loop_repeats: The number of repetitions of a token sequence that count as a loop.
        min_loop_tokens: The minimum total length of those repetitions.
    """

    top_k: int = 50
    min_option_mass: float = 0.02
    scores_lowercase_options: bool = True
    min_loop_repeats: int = 3
    min_loop_tokens: int = 128


@dataclass(frozen=True)
class PixelBudget:
    """The pixel limits of a local model whose token count grows with the image size.

    Qwen3-VL-8B uses one token for 1,024 pixels, so a full request has 0.9 GB of keys and values.
    """

    max_image_pixels: int = 2048 * 1536
    max_request_pixels: int = 2 * 2048 * 1536


@dataclass(frozen=True)
class ModelProfile:
    """The defaults suit a model about which nothing is known.

    Attributes:
        token_limits: The maximum length of each kind of response.
        evidence: The thresholds and weights for evidence about an answer.
        sampling: Token selection and loop detection.
        pixel_budget: The limits on image sizes.
        chat_template_arguments: Passed to the chat template, locally and on self-hosted servers.
            Thinking is off, because options are scored on the first token and some templates
            reject a prefill while it is on.
    """

    token_limits: TokenLimits = field(default_factory=TokenLimits)
    evidence: EvidenceParameters = field(default_factory=EvidenceParameters)
    sampling: SamplingParameters = field(default_factory=SamplingParameters)
    pixel_budget: PixelBudget = field(default_factory=PixelBudget)
    chat_template_arguments: Mapping[str, object] = field(
        default_factory=lambda: {"enable_thinking": False}, hash=False
    )


DEFAULT_PROFILE = ModelProfile()
# Longer responses of these models repeat themselves or invent details.
SMOLVLM_PROFILE = ModelProfile(
    token_limits=TokenLimits(
        description=96,
        reasoning=160,
        step=56,
        caption=48,
        answer=24,
        long_answer=256,
        demonstration=72,
        operands=40,
    ),
    evidence=SMOLVLM_EVIDENCE,
    # SmolVLM capitalizes its answers, and SMOLVLM_EVIDENCE was fitted to those tokens alone.
    sampling=SamplingParameters(scores_lowercase_options=False, min_loop_tokens=18),
)


def get_profile(model_name: str) -> ModelProfile:
    """Return the profile for a model's name, whether it is local or on a server."""
    name = model_name.casefold()
    is_small_smolvlm = "smolvlm" in name and ("256m" in name or "500m" in name)
    return SMOLVLM_PROFILE if is_small_smolvlm else DEFAULT_PROFILE
