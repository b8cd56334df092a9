"""Recognizes references to one of several images, such as "the second image"."""

import re
from dataclasses import dataclass

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_CARDINALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_NOUN = r"image|picture|photo(?:graph)?|screenshot|page"
_REFERENCE = re.compile(
    rf"\b(?:the )?(?:(?P<ordinal>{'|'.join(_ORDINALS)}|last|\d{{1,3}}(?:st|nd|rd|th)) "
    rf"(?P<noun>{_NOUN})|(?P<numbered_noun>{_NOUN}) "
    rf"#?(?P<number>\d{{1,3}}|{'|'.join(_CARDINALS)}))\b",
    re.IGNORECASE,
)
# These compare or combine images, so one named image is not the whole scope.
_SEVERAL_IMAGES = re.compile(
    rf"\b(?:(?:{_NOUN})s|(?:other|each|every|which|either|neither|previous|next) (?:{_NOUN})|both"
    rf"|the (?:{'|'.join(_ORDINALS)}|last|other)(?= ?[.,?!]|$| (?:one|an?|and|or|but|than|is|has|"
    r"shows|does|contains|in|not?)\b))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ImageMention:
    """A phrase that names one image or page.

    Attributes:
        phrase: The words in lowercase, such as "the second image".
        is_page: Whether the noun is "page".
        position: The position, counted from 1. It is None for "last".
    """

    phrase: str
    is_page: bool
    position: int | None


def find_image_mention(text: str) -> ImageMention | None:
    """Return the first phrase in `text` that names one image or page, if there is one."""
    if not (match := _REFERENCE.search(text)):
        return None
    return ImageMention(
        phrase=match[0].lower(),
        is_page=(match["noun"] or match["numbered_noun"]).lower() == "page",
        position=_parse_position((match["ordinal"] or match["number"]).lower()),
    )


def mentions_several_images(text: str) -> bool:
    """Return whether `text` compares or combines images."""
    phrases = {match[0].casefold() for match in _REFERENCE.finditer(text)}
    return len(phrases) > 1 or bool(_SEVERAL_IMAGES.search(text))


def remove_image_references(text: str) -> str:
    """Replace each phrase in `text` that names one image with "the image"."""
    return _REFERENCE.sub("the image", text)


def restore_image_reference(description: str, phrase: str) -> str:
    """Make a `description` of one image name that image by `phrase`, unless either is empty."""
    if not description or not phrase:
        return description
    remainder = description.removeprefix("The image")
    if remainder == description:
        return f"In {phrase}: {description}"
    return f"{phrase.capitalize()}{remainder}"


def _parse_position(word: str) -> int | None:
    for names in (_ORDINALS, _CARDINALS):
        if word in names:
            return names.index(word) + 1
    return None if word == "last" else int(word.rstrip("stndrh"))
