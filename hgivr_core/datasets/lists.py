"""Parses a list that is stored as text in one cell."""

import ast
import json
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from hgivr_core.errors import InputError

# In order of precedence.
SEPARATORS = {
    "lines": r"\n",
    "bars": r"\|",
    "semicolons": ";",
    "labels": r"(?<![\s,])[\s,]++(?=\(?[B-Zb-z]\) |[B-Z][.:] )",
    "commas": r",\s|，|、",
    "unspaced commas": ",",
}
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LITERAL_START = re.compile(r"""[\[(]+\s*(?:np\.str_\()?\{?['"]""")
_LITERAL_TOKEN = re.compile(
    rf"""(?:np\.str_\((?P<wrapped>{_STRING})\)|(?P<string>{_STRING})|\}})"""
    r"""(?P<gap>\s*(?=['"{]))?|(?P<unclosed>['"])""",
    re.DOTALL,
)
# What repr() and JSON write. Any other backslash was typed, as in LaTeX's \frac or \theta.
_ESCAPE = re.compile(r"""\\(?:[\\'"/nr]|t(?![a-z])|x[\da-f]{2}|u[\da-fA-F]{4}|U[\da-f]{8})""")
_NUMPY_ARRAY = re.compile(r"array\((\[.*\]),\s*dtype=[^()]{1,30}\)", re.DOTALL)
_NUMPY_NUMBERS = re.compile(r"\[\s*-?\d[\d.e+-]*(?:\s+-?\d[\d.e+-]*)+\s*\]")


def parse_list_literal(text: str) -> list[Any] | None:
    """Parse a list of strings or dictionaries as Python, JSON or NumPy prints it.

    Args:
        text: A cell's text, such as `['a', 'b']` or `['a' 'b']`.

    Returns:
        The values, or None if `text` is not such a literal.

    Raises:
        InputError: If `text` begins as such a literal but is malformed or abbreviated.
    """
    text = text.strip()
    if array := _NUMPY_ARRAY.fullmatch(text):
        text = array[1]
    if re.fullmatch(r"\[\s*\]", text):
        return []
    if not (_LITERAL_START.match(text) and text.endswith(("]", ")"))):
        return None
    try:
        values = ast.literal_eval(_LITERAL_TOKEN.sub(_rewrite_token, text))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError) as error:
        if text.startswith("("):
            return None
        raise InputError(f"the list {text[:40]} is not well formed; check its quotes") from error
    if not isinstance(values, list | tuple):
        return None
    if ... in values:
        raise InputError(f"the list {text[:40]} is abbreviated; write all of its values")
    return list(values)


def _rewrite_token(match: re.Match[str]) -> str:
    """Insert the comma that NumPy omits; Python would concatenate adjacent strings."""
    if match["gap"] == "" or match["unclosed"]:
        raise ValueError("unmatched quotation mark")
    comma = "," if match["gap"] else ""
    if not (token := match["wrapped"] or match["string"]):
        return "}" + comma
    if "\\" in _ESCAPE.sub("", token) or "\n" in token:
        return repr(token[1:-1]) + comma
    if token.startswith('"') and re.search(r"\\[u/]", token):
        return repr(json.loads(token)) + comma  # JSON's surrogate pairs.
    return token + comma


def split_list(text: str, separators: Sequence[str] = tuple(SEPARATORS)) -> tuple[list[str], str]:
    """Split text at the first separator that yields a well-formed list.

    A separator inside brackets or double quotation marks is part of the value.

    Args:
        text: A cell's text.
        separators: The keys of `SEPARATORS` to try.

    Returns:
        The values, and the separator's key, which is empty if the text is one value.

    Raises:
        InputError: If the text has separators but can be split in more than one way.
    """
    text = text.strip()
    if _NUMPY_NUMBERS.fullmatch(text):
        return [part.rstrip(".") for part in text[1:-1].split()], "spaces"
    spans = _find_protected_spans(text)
    if text.startswith("[") and text.endswith("]") and (0, len(text)) in spans:
        text = text[1:-1]
        spans = _find_protected_spans(text)
    masked = _mask_spans(text, spans)
    malformed_parts = []
    for separator in separators:
        parts = _split_at(text, masked, separator)
        if len(parts) > 1 and _is_well_formed(parts, separator):
            return list(map(_strip_quotes, parts)), separator
        if len(parts) > 1 and separator != "labels":
            malformed_parts.append(parts)
    # A row of a Markdown table: "|cat|dog|".
    if len(malformed_parts) == 1 and text.startswith("|") and all(malformed_parts[0][1:]):
        return (malformed_parts[0][1:], "bars") if len(malformed_parts[0]) > 2 else ([text], "")
    if malformed_parts:
        raise create_ambiguity_error(text, "it has an empty value or mixed separators")
    return [text], ""


def create_ambiguity_error(text: str, reason: str) -> InputError:
    """Return the error for a list cell, `text`, that `reason` makes ambiguous."""
    return InputError(
        f'the list "{text[:60]}" is ambiguous: {reason}; '
        "separate its values with |, or write it as ['first', 'second']"
    )


def _find_protected_spans(text: str) -> list[tuple[int, int]]:
    """Locate quoted text and bracket pairs. Types can differ, as in the interval "[0, 1)"."""
    spans = []
    open_indices = []
    for match in re.finditer(r'(?<![^\s,;|])["“][^"“”\n]*["”]|[()\[\]{}\n]', text):
        if match[0] in "([{":
            open_indices.append(match.start())
        elif match[0] == "\n":
            open_indices.clear()
        elif len(match[0]) > 1:
            spans.append(match.span())
        elif open_indices:
            spans.append((open_indices.pop(), match.end()))
    return spans


def _mask_spans(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Replace each span with underscores, except a label such as "(b)"."""
    parts, masked_end = [], 0
    for start, end in sorted(spans):
        if start >= masked_end and not re.fullmatch(r"\([A-Za-z]\)", text[start:end]):
            parts += [text[masked_end:start], "_" * (end - start)]
            masked_end = end
    return "".join(parts) + text[masked_end:]


def _split_at(text: str, masked: str, separator: str) -> list[str]:
    parts, start = [], 0
    for match in re.finditer(SEPARATORS[separator], masked):
        parts.append(text[start : match.start()].strip())
        start = match.end()
    parts.append(text[start:].strip())
    while parts and not parts[-1]:
        parts.pop()
    return [part for part in parts if part] if separator == "lines" else parts


def _is_well_formed(parts: Sequence[str], separator: str) -> bool:
    if separator == "labels":
        # Labels run in order from A, so the initial in "John F. Kennedy" is not a label.
        labels = [re.match(r"\(?([A-Za-z])[.):]", part) for part in parts]
        letters = "".join(label[1].upper() if label else "?" for label in labels)
        return letters == ascii_uppercase[: len(parts)]
    if separator == "lines":
        return True
    # Bars that are not separators come in pairs, as in "|x|;-x".
    if separator != "bars" and any(part.count("|") % 2 for part in parts if part != "|"):
        return False
    return all(part and not re.match(r"[,;].", part) for part in parts)


def _strip_quotes(part: str) -> str:
    return quoted[1] if (quoted := re.fullmatch(r'["“]([^"“”]*)["”]', part)) else part
