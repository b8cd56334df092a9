"""Separates a reply's content from the reasoning blocks, control tokens and markup around it."""

import json
import re

# The closing tag for each opening tag that a thinking model's chat template uses.
THINKING_TAGS = {
    "<think>": "</think>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
}
_REASONING_TAGS = THINKING_TAGS | {"<thinking>": "</thinking>", "<reasoning>": "</reasoning>"}
_REASONING_START = "|".join(map(re.escape, _REASONING_TAGS))
_REASONING_END = "|".join(map(re.escape, _REASONING_TAGS.values()))
_REASONING_BLOCK = re.compile(
    rf"(?:{_REASONING_START})(.*?)(?:{_REASONING_END}|\Z)", re.DOTALL | re.IGNORECASE
)
_UNOPENED_REASONING_BLOCK = re.compile(rf"(.*)(?:{_REASONING_END})", re.DOTALL | re.IGNORECASE)
_CONTROL_TOKEN = re.compile(r"<[|｜][\w▁]+[|｜]>|<end_of_\w+>|<eos>|(?<!<s>)</s>\s*\Z")

BRACED_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_CODE_FENCE = re.compile(r"```\w*\n(.*?)\n?```", re.DOTALL)
_EMPHASIS = re.compile(r"(?<![A-Za-z\d*])(\*\*|`)(?=\S)([^\n]{1,600}?)(?<=\S)\1(?![A-Za-z\d*])")
# As in Pandoc, so that "$5 and $6" and "$HOME/$USER" are not formulas.
_FORMULA = re.compile(
    r"\$\$([^$]+)\$\$|\$(?=\S)([^$\n]+)(?<=\S)\$(?![A-Za-z\d])|\\\((.{1,600}?)\\\)|\\\[(.{1,600}?)\\\]",
    re.DOTALL,
)
_LATEX_REPLACEMENTS = (
    (re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf)|mbox)" + BRACED_GROUP), r"\1"),
    (re.compile(r"\^\{\\circ\}|\^\\circ\b|\\degree\b"), "°"),
    (re.compile(r"(?<=\d)\{,\}"), ","),
    (re.compile(r"(?<!\\)\\([%$])"), r"\1"),
    (re.compile(r"(?<=\d)\s*(?:\\[,; ]|~)\s*(?=[A-Za-z])"), " "),
    (re.compile(r"(?<=\d)\s*\\[dt]?frac\{(\d+)\}\{(\d+)\}"), r" \1/\2"),
    (re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}(?![\w\\(^])"), r"\1/\2"),
)


def split_reasoning(text: str) -> tuple[str, str]:
    """Separate a thinking model's reasoning from its visible text.

    A block that is never closed runs to the end. A closing tag without an opening one ends a
    block that the chat template opened.

    Returns:
        The reasoning and the visible text. Neither is stripped of whitespace.
    """
    blocks = _REASONING_BLOCK.findall(text)
    visible = _REASONING_BLOCK.sub("", text)
    if unopened := _UNOPENED_REASONING_BLOCK.match(visible):
        blocks, visible = [unopened[1], *blocks], visible[unopened.end() :]
    return "\n".join(blocks), visible


def get_content(reply: str) -> str:
    """Return the reply without reasoning blocks and control tokens, and otherwise unchanged."""
    return _CONTROL_TOKEN.sub("", split_reasoning(reply)[1]).strip()


def remove_formatting(text: str) -> str:
    """Remove paired Markdown and LaTeX delimiters, and write simple LaTeX as plain text."""
    text = _EMPHASIS.sub(r"\2", text)
    text = _FORMULA.sub(lambda match: "".join(filter(None, match.groups())).strip(), text)
    for pattern, replacement in _LATEX_REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return text.strip()


def parse_json_answer(text: str) -> str | None:
    """Return the `answer` member, or the only member, of a JSON object in or as the reply."""
    fenced = _CODE_FENCE.search(text)
    try:
        members = json.loads(fenced[1] if fenced else text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return None
    if not isinstance(members, dict):
        return None
    values = [value for name, value in members.items() if name.lower().endswith("answer")]
    match values or list(members.values()):
        case [bool(value)]:
            return "yes" if value else "no"
        case [str(value)]:
            return value
    return None
