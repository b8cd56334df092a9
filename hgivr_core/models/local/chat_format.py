"""Renders a conversation with the model's chat template, as a media prefix and a text suffix.

The template receives a numbered placeholder for each text. Text and template output are then
tokenized separately, so that only the template can produce special tokens.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError

from hgivr_core.answers.markup import THINKING_TAGS
from hgivr_core.errors import InputError, summarize_error
from hgivr_core.media import Detail, EncodedImage
from hgivr_core.messages import ImagePart, ImageReference, Message, ModelRequest, TextPart
from hgivr_core.models.conversation import (
    flatten_tool_messages,
    merge_text_parts,
    normalize_conversation,
)
from hgivr_core.models.local.families import ModelFamily
from hgivr_core.models.local.sequence import TokenizedPrompt
from hgivr_core.models.profile import ModelProfile

_PLACEHOLDER_MARK = "\ue000"
_PLACEHOLDER = re.compile(rf"{_PLACEHOLDER_MARK}(\d+){_PLACEHOLDER_MARK}")
_ZERO_WIDTH_SPACE = "\u200b"


@dataclass(frozen=True)
class MediaPrefix:
    """The start of a prompt, up to the first text after the last image. It is a cache key.

    Attributes:
        text: The rendered template, with the processor's placeholder for each image.
        image_ids: The images, in order.
        detail: The detail level of the images.
    """

    text: str
    image_ids: tuple[str, ...]
    detail: Detail


class ChatFormat:
    """Converts requests to a model's inputs.

    Args:
        processor: The model's processor, which has a chat template.
        family: The adapter for the model's architecture.
        profile: The model's profile.
    """

    def __init__(self, processor: Any, family: ModelFamily, profile: ModelProfile) -> None:
        self.processor = processor
        self.tokenizer = processor.tokenizer
        self._family = family
        self._profile = profile
        added_tokens = self.tokenizer.added_tokens_decoder.values()
        special_tokens = {token.content for token in added_tokens if token.special}
        alternatives = "|".join(
            map(re.escape, special_tokens | {*self.tokenizer.all_special_tokens})
        )
        self._special_token_start = re.compile(f"(?={alternatives}).")

    def encode_request(self, request: ModelRequest) -> tuple[MediaPrefix, TokenizedPrompt]:
        """Return the media prefix of `request`, and the tokens that follow it.

        Raises:
            InputError: The chat template rejects or omits one of the messages.
        """
        messages = flatten_tool_messages(normalize_conversation(request))
        prefix_text, segments = self._render_messages(messages)
        token_ids: list[int] = []
        for text, template_text in segments:
            token_ids += self._encode_text(text)
            token_ids += self.tokenizer.encode(template_text, add_special_tokens=False)
        _, generation_prompt = segments[-1]
        separator = "" if generation_prompt[-1:].isspace() else " "
        if request.assistant_prefix:
            token_ids += self._encode_text(separator + request.assistant_prefix)
            separator = " "
        spellings = [self._list_spellings(option, request) for option in request.options]
        prompt = TokenizedPrompt(
            token_ids=token_ids,
            option_token_ids=[
                self._encode_text(separator + text) for texts in spellings for text in texts
            ],
            spelling_counts=[len(texts) for texts in spellings],
        )
        image_ids = tuple(view.picture for view in request.views)
        return MediaPrefix(prefix_text, image_ids, request.detail), prompt

    def create_image_prefix(self, image_id: str, detail: Detail) -> MediaPrefix:
        """Return a prefix with only the image `image_id`, for encoding that image alone."""
        image_part = ImagePart(image=ImageReference(picture=image_id))
        prefix_text, _ = self._render_messages([Message(role="user", parts=(image_part,))])
        return MediaPrefix(prefix_text, (image_id,), detail)

    def compute_pixel_limit(self, prefix: MediaPrefix, images: Mapping[str, EncodedImage]) -> int:
        """Return the maximum pixel count of each image in `prefix`, given the run's `images`."""
        prefix_images = [images[image_id] for image_id in prefix.image_ids]
        budget = self._profile.pixel_budget
        return self._family.compute_pixel_limit(prefix_images, prefix.detail, budget)

    def process_prefix(
        self,
        prefix: MediaPrefix,
        images: Mapping[str, EncodedImage],
        pixel_limit: int | None = None,
    ) -> dict[str, Any]:
        """Run the processor on a media prefix.

        Args:
            prefix: The text and the image ids.
            images: The run's images by id.
            pixel_limit: The limit of the whole request, if `prefix` has only some of its images.

        Returns:
            The processor's tensors by name.
        """
        decoded_images, arguments = self._family.prepare_images(
            [images[image_id] for image_id in prefix.image_ids],
            prefix.detail,
            pixel_limit or self.compute_pixel_limit(prefix, images),
        )
        inputs = self.processor(
            text=[prefix.text],
            images=[decoded_images] if decoded_images else None,
            return_tensors="pt",
            add_special_tokens=False,
            **arguments,
        )
        return dict(inputs)

    def _render_messages(self, messages: Sequence[Message]) -> tuple[str, list[tuple[str, str]]]:
        """Return the prefix text, and each later text with the template output that follows it."""
        chat, texts, first_suffix_index = self._build_chat(messages)
        prefix_text, *pieces = _PLACEHOLDER.split(self._apply_template(chat))
        indexes = [int(index) for index in pieces[::2]]
        if omitted_indexes := set(range(len(texts))) - set(indexes):
            omitted_role, _ = texts[min(omitted_indexes)]
            raise InputError(
                f"The model's chat template omits a message with the role '{omitted_role}'; "
                "move its text into a user message."
            )
        prefix_length = indexes.index(first_suffix_index)
        suffix_texts = [texts[index][1] for index in indexes[prefix_length:]]
        for index, template_text in zip(indexes[:prefix_length], pieces[1::2], strict=False):
            prefix_text += self._escape_text(texts[index][1]) + template_text
        template_texts = [prefix_text, *pieces[1::2][prefix_length:]]
        for index, text in enumerate(suffix_texts):
            # A space is part of the token after it.
            if template_texts[index].endswith(" "):
                template_texts[index] = template_texts[index].rstrip(" ")
                suffix_texts[index] = " " + text
        template_texts[-1] = _close_thinking_block(template_texts[-1])
        return template_texts[0], list(zip(suffix_texts, template_texts[1:], strict=True))

    def _build_chat(
        self, messages: Sequence[Message]
    ) -> tuple[list[dict[str, Any]], list[tuple[str, str]], int]:
        """Return the template's input, each placeholder's role and text, and the suffix's start."""
        chat: list[dict[str, Any]] = []
        texts: list[tuple[str, str]] = []
        first_suffix_index = 0
        for message in messages:
            content = []
            # The empty text gives every message a placeholder after its images.
            for part in merge_text_parts([*message.parts, TextPart(text="")]):
                if isinstance(part, ImagePart):
                    if caption := part.image.caption.replace(_PLACEHOLDER_MARK, ""):
                        content.append({"type": "text", "text": f"\n{self._escape_text(caption)}"})
                    content.append({"type": "image"})
                    first_suffix_index = len(texts)
                elif isinstance(part, TextPart):
                    placeholder = f"{_PLACEHOLDER_MARK}{len(texts)}{_PLACEHOLDER_MARK}"
                    content.append({"type": "text", "text": placeholder})
                    texts.append((message.role, part.text))
            chat.append({"role": message.role, "content": content})
        return chat, texts, first_suffix_index

    def _apply_template(self, chat: list[dict[str, Any]]) -> str:
        try:
            text: str = self.processor.apply_chat_template(
                chat,
                add_generation_prompt=True,
                tokenize=False,
                **self._profile.chat_template_arguments,
            )
        except TemplateError as error:
            roles = ", ".join(message["role"] for message in chat)
            raise InputError(
                f"The model's chat template rejects messages with the roles {roles} "
                f"({summarize_error(error)})."
            ) from error
        return text

    def _list_spellings(self, option: str, request: ModelRequest) -> list[str]:
        """Return the texts that count as `option`: "Yes" and "yes" are different tokens."""
        # With max_tokens=0 the caller needs the likelihood of the exact text.
        if not self._profile.sampling.scores_lowercase_options or not request.max_tokens:
            return [option]
        is_word = len(option) > 1 and option.isalpha() and option.istitle()  # "a" is not "A".
        if is_word and option.lower() not in request.options:
            return [option, option.lower()]
        return [option]

    def _encode_text(self, text: str) -> list[int]:
        """Tokenize `text` without special tokens, even if it contains "<image>"."""
        token_ids: list[int] = self.tokenizer.encode(
            text, add_special_tokens=False, split_special_tokens=True
        )
        return token_ids

    def _escape_text(self, text: str) -> str:
        """Break each special token in prefix `text`, which the processor would otherwise match."""
        return self._special_token_start.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)


def _close_thinking_block(text: str) -> str:
    """Close a reasoning block that a template opens in spite of `enable_thinking=False`."""
    for opening_tag, closing_tag in THINKING_TAGS.items():
        if text.rstrip().endswith(opening_tag):
            return f"{text.rstrip()}\n\n{closing_tag}\n\n"
    return text
