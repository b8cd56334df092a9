"""The key that decides when two answers are equal."""

import re
import unicodedata

from hgivr_core.answers.numbers import format_number, parse_quantity, replace_numbers

UNIT_SYMBOLS = frozenset("%°$€£¥₹₩₽")

# Signs that change a meaning stay: 3:45, 555-0142, -5, B-, C++, <5 and [1, 2).
_PUNCTUATION = re.compile(
    r"(?<!\d)[.,:/*]|[.,:/*](?!\d)|(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])|(?<!\w)-(?!\d)"
    r"|\[(?!-?\d)|(?<!\d)\]|[!?;\"'“”‘’«»(){}_`$%°。、।]"
)
_DASHES = str.maketrans("−–—‑", "----")
_ARTICLE = re.compile(r"^(?:a|an|the) (?=[^\W\d])")


def normalize_text(text: str) -> str:
    """Return the text without differences of case, punctuation and number spelling."""
    plain = replace_numbers(text, lambda value: f" {format_number(value)} ", include_words=True)
    plain = unicodedata.normalize("NFKC", plain)
    plain = " ".join(_PUNCTUATION.sub(" ", plain.casefold().translate(_DASHES)).split())
    return _ARTICLE.sub("", plain) or text.strip()


def split_words(text: str) -> list[str]:
    """Return the normalized words of a text, without plural or possessive endings."""
    words = normalize_text(re.sub(r"['’]s\b", "", text)).split()
    return [re.sub(r"(?<=\w\w)(?:(?<=[sxh])es|(?<!s)s)$", "", word) for word in words]


def compute_answer_key(answer: str, question_text: str) -> str:
    """Return a key that is equal for two spellings of one open answer.

    "Two.", "2.0" and, to a question about cups, "2 cups" all give "2". "2 kg" and "2 g" differ.
    """
    quantity = parse_quantity(answer)
    if quantity is None:
        return normalize_text(answer)
    number = format_number(quantity.value)
    is_implied = set(split_words(quantity.unit)) <= {*split_words(question_text), *UNIT_SYMBOLS}
    return number if is_implied else f"{number} {quantity.unit}"
