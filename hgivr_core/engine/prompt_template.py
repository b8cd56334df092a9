"""Named prompt templates, which a run can override."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter

from hgivr_core.errors import InputError
from hgivr_core.utils.registry import Registry


@dataclass(frozen=True)
class PromptTemplate:
    """A prompt with `{placeholders}`. Fill it in with `Run.format_prompt`."""

    name: str
    text: str


PROMPTS: Registry[PromptTemplate] = Registry("prompt")


def define_prompt(name: str, text: str) -> PromptTemplate:
    """Register a prompt under a name by which users can override it.

    Args:
        name: A unique name. A strategy's own prompts start with its name, as in `hgivr.history`.
        text: The default text, with placeholders in the syntax of `str.format`.
    """
    return PROMPTS.register(name, PromptTemplate(name, text))


def validate_prompt_overrides(overrides: Mapping[str, str]) -> dict[str, str]:
    """Return a copy of `overrides`, a mapping of prompt names to replacement texts.

    Raises:
        InputError: A name is not registered, or a text has a placeholder that its default lacks.
    """
    for name, text in overrides.items():
        if name not in PROMPTS:
            raise InputError(PROMPTS.format_unknown_name(name))
        permitted = _find_placeholders(name, PROMPTS[name].text)
        # A trace can hold overrides, so attribute access and format specifications are refused too.
        if unknown := _find_placeholders(name, text) - permitted:
            raise InputError(
                f"The prompt {name!r} has the unknown placeholder {min(unknown)}; "
                f"it takes {', '.join(sorted(permitted)) or 'none'}."
            )
    return dict(overrides)


def _find_placeholders(name: str, text: str) -> set[str]:
    try:
        return {
            f"{{{field}{(conversion and f'!{conversion}') or ''}{spec and f':{spec}'}}}"
            for _, field, spec, conversion in Formatter().parse(text)
            if field is not None
        }
    except ValueError as error:
        raise InputError(
            f"The prompt {name!r} has an unmatched brace; write a literal one as {{{{ or }}}}."
        ) from error
