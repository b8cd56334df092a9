"""The options that several commands share, and the parsing of their values."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, cast

from typer import Option

from hgivr_core.errors import InputError
from hgivr_core.models import ModelSpec
from hgivr_core.models.names import Bits

ModelOption = Annotated[
    str | None,
    Option(
        "--model",
        help="Use this Hub id, directory, ollama:NAME or openai:NAME. "
        "The default model depends on the hardware.",
    ),
]
VerifierOption = Annotated[
    str | None,
    Option("--verifier", help="Use this second model to grade and criticize the first."),
]
VerifierUrlOption = Annotated[
    str | None,
    Option(
        "--verifier-url",
        help="Reach the verifier at this URL. The default is --base-url if both models have the "
        "same backend.",
    ),
]
BaseUrlOption = Annotated[
    str | None, Option("--base-url", help="Reach a remote model's server at this URL.")
]
BitsOption = Annotated[int | None, Option("--bits", help="Quantize a local model to 4 or 8 bits.")]
DetailOption = Annotated[
    str, Option("--detail", help="Set the image resolution to auto, low, medium or high.")
]
SeedOption = Annotated[
    int, Option("--seed", help="Seed the sampling. The same seed gives the same run.")
]
JsonOption = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
# The names are repeated here because importing the datasets package would slow down --help.
MetricOption = Annotated[
    Literal["accuracy", "relaxed", "rounded", "anls", "vqa", "aokvqa"] | None,
    Option(
        "--metric",
        help="Score open answers with this metric. The default depends on the dataset's layout.",
    ),
]


def create_model_specs(
    names: Mapping[str, str | None], base_url: str | None, helper_url: str | None, bits: int | None
) -> dict[str, ModelSpec]:
    """Combine the model options into a specification for each role that is in use.

    Args:
        names: Model names by role. `main` may be None for the default model.
        base_url: The server of the main model, and of other models with the same backend.
        helper_url: The server of the other remote models, in place of `base_url`.
        bits: The quantization of local models, which loading validates.

    Returns:
        The specifications by role, with `main` first.
    """
    quantization = cast(Bits | None, bits)
    main_spec = ModelSpec(names["main"], base_url, quantization)
    specs = {"main": main_spec}
    for role, name in names.items():
        spec = ModelSpec(name, bits=quantization)
        if role == "main" or spec.name is None:
            continue
        if spec.is_remote:
            shared_url = base_url if spec.backend == main_spec.backend else None
            spec = ModelSpec(name, helper_url or shared_url)
        specs[role] = spec
    return specs


def parse_assignments(assignments: Sequence[str] | None) -> dict[str, str]:
    """Parse `assignments` of the form KEY=VALUE.

    Raises:
        InputError: One has no equals sign.
    """
    values = {}
    for assignment in assignments or ():
        key, equals_sign, value = assignment.partition("=")
        if not equals_sign:
            raise InputError(f"The option {assignment} has no value; write it as KEY=VALUE.")
        values[key.strip()] = value.strip()
    return values
