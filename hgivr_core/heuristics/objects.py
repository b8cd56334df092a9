"""Finds the objects that a sentence mentions, and the sentences that a detector can verify."""

import re

from hgivr_core.heuristics.claims import NON_ASSERTIVE, QUOTATION
from hgivr_core.heuristics.image_references import remove_image_references

_NOT_A_NOUN = (
    "in|on|at|with|of|and|or|that|which|is|are|was|were|has|have|near|next|by|to|for|from|under|"
    "behind|beside|visible|present|shown|there|here|a|an|the|as|do|does|can|inside|around|over|"
    "between|against|about|into|above|below|across|through|like|but|no|not|any|anywhere|left|right"
)
_WORD = rf"(?!(?:{_NOT_A_NOUN})\b)[a-z-]+"
# A word in -ing or -ed after the first is treated as a verb: "a man riding", but "a dining table".
_NAME = rf"{_WORD}(?: (?![a-z]+(?:ing|ed)\b){_WORD})?"
_MENTION = re.compile(rf"\b(?:an?|any|no|the|how many) ({_NAME})\b")
_UNDETECTABLE = re.compile(
    r"\b(image|picture|photo|video|frame|scene|view|background|foreground|document|question|answer|"
    r"chart|graph|diagram|map|axis|text|value|number|colou?r|left|right|top|bottom|cent(er|re)|"
    r"middle|side|variety|group|pair|set|kind|type|name|close-up|action|time|weather|same|area|"
    r"following|room|sum|difference|ratio|product|mean|few|lot|first|second|last|page|one|"
    r"(any|some)(one|body|thing))s?\b"
)
# The detector largely ignores modifiers: it finds a "red cup" wherever there is a cup. So a name
# of two words counts only if it is the name of one kind of object.
_COMPOUND_NOUN = re.compile(
    r"(traffic (light|cone|sign)|fire (hydrant|truck|extinguisher)|(stop|street|road) sign|"
    r"parking meter|(sports|tennis|soccer|golf) ball|baseball (bat|glove|cap)|tennis racket|"
    r"wine (glass|bottle)|water bottle|hot dog|ice cream|potted plant|(dining|coffee) table|"
    r"(cell|mobile) phone|teddy bear|polar bear|hair dr[iy]er|remote control|trash can|"
    r"coffee (cup|mug)|washing machine|street (light|lamp)|(palm|christmas) tree|school bus|"
    r"license plate|computer (mouse|keyboard|monitor)|shopping cart|light bulb)(e?s)?"
)
_MEDIA = r"(?:the|this) (?:image|picture|photo(?:graph)?|scene|video|clip)"
_LOCATION = rf"(?: (?:visible|present|shown))?(?: anywhere)?(?: in {_MEDIA}| here)?"
_PRESENCE_QUESTION = re.compile(
    rf"(?:in {_MEDIA},? )?(?:(?:is there|(?:can|do) you see|does {_MEDIA} (?:show|contain|have)) "
    rf"(?:an?|any)|are there(?: any)?) ({_NAME}){_LOCATION}"
    r"(?:\?? (?:please )?answer (?:with )?yes or no)?"
)
_PRESENCE_STATEMENT = re.compile(
    rf"(?:in {_MEDIA}[,:]? )?(?:there (?:is|are)|there's|{_MEDIA} (?:shows|contains|has)|"
    rf"i (?:can )?see) (.+?){_LOCATION}"
)
_LIST_ITEM = re.compile(rf"(no|not an?|not any|an?) ({_NAME})")


def find_object_names(text: str) -> list[str]:
    """Return the objects that `text` mentions, whether it asserts, denies or asks about them."""
    mentions = _MENTION.findall(_normalize_sentence(text))
    return [name for name in dict.fromkeys(mentions) if not _UNDETECTABLE.search(name)]


def find_asserted_objects(text: str) -> list[str]:
    """Return the objects that must be present for `text` to be true."""
    if statement := parse_presence_statement(text):
        return [name for name, is_present in statement.items() if is_present]
    return [] if NON_ASSERTIVE.search(text) else find_object_names(text)


def is_unmodified_name(name: str) -> bool:
    """Return whether `name` is a kind of object with no color, size, count or other modifier."""
    return " " not in name or bool(_COMPOUND_NOUN.fullmatch(name))


def parse_presence_question(text: str) -> str | None:
    """Return "dog" if `text` is "Is there a dog in the image?" and asks nothing else."""
    match = _PRESENCE_QUESTION.fullmatch(_normalize_sentence(text))
    if match and is_unmodified_name(match[1]) and not _UNDETECTABLE.search(match[1]):
        return match[1]
    return None


def parse_presence_statement(text: str) -> dict[str, bool]:
    """Parse a sentence such as "There is a dog and no cat."

    Args:
        text: One sentence.

    Returns:
        Whether each object is stated to be present. Empty if the sentence says anything else.
    """
    match = _PRESENCE_STATEMENT.fullmatch(_normalize_sentence(text).replace("n't ", " not "))
    if not match or QUOTATION.search(text):
        return {}
    objects = {}
    for part in re.split(r",? (?:and|but) |, ", match[1]):
        item = _LIST_ITEM.fullmatch(part)
        if not item or _UNDETECTABLE.search(item[2]):
            return {}
        objects[item[2]] = not item[1].startswith("no")
    return objects


def _normalize_sentence(text: str) -> str:
    normalized = remove_image_references(QUOTATION.sub('""', text)).lower().replace("’", "'")
    return " ".join(normalized.split()).rstrip(" .?!")
