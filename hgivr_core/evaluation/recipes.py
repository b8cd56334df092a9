"""The papers' experiments, each as a list of the strategy variants that it compares."""

from collections.abc import Mapping, Sequence

from hgivr_core.errors import InputError

Recipes = Mapping[str, Sequence[str]]

EVAL_RECIPES: Recipes = {
    "hgivr-ablations": (
        "direct",
        "hgivr:max_answers=1",
        "hgivr:describe=false",
        "hgivr:reobserve=false",
        "hgivr:history=false",
        "hgivr",
    ),
    "hgivr-styles": (
        "direct",
        "direct:style=simple-cot|complex-cot",
        "hgivr",
        "hgivr:style=simple-cot|complex-cot",
    ),
    "hgivr-baselines": (
        "direct",
        "few-shot-cot",
        "auto-cot",
        "active-prompt",
        "self-consistency",
        "hgivr",
    ),
    "hgivr-wrong-history": ("direct", "hgivr:fault=history", "hgivr"),
    "scaling": (
        "direct",
        "cot",
        "best-of-n",
        "best-of-n:scoring=verifier",
        "self-consistency",
        "beam-search",
        "beam-search:scoring=verifier",
        "self-refine",
    ),
    "verify-baselines": (
        "direct",
        "verify-revise:mode=single-pass|text-critique|reflexion",
        "verify-revise",
    ),
    "verify-sources": (
        "verify-revise",
        *(f"verify-revise:{source}=false" for source in ("cross_modal", "critic", "rules", "tool")),
    ),
    "verify-thresholds": ("verify-revise", "verify-revise:threshold=0.3|0.5|0.75|0.9"),
    "verify-faults": ("verify-revise", "verify-revise:fault=region|tool"),
}
INERTIA_RECIPES: Recipes = {
    "avcr-baselines": ("cot", "visual-focus", "textual-check", "avcr"),
    "avcr-ablations": ("cot", "avcr", "avcr:check=false", "avcr:fold=append|off"),
}


def expand_recipes(names: Sequence[str], recipes: Recipes) -> list[str]:
    """Return the variant specifications that `recipes` lists under `names`, in order.

    Raises:
        InputError: A name is not in `recipes`.
    """
    if unknown := [name for name in names if name not in recipes]:
        raise InputError(f"Unknown recipe {unknown[0]!r}; choose from {', '.join(recipes)}.")
    return [spec for name in names for spec in recipes[name]]
