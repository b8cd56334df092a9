"""The media of a run, and the views of it that each detail level selects."""

from collections.abc import Sequence
from typing import Any, get_args

from hgivr_core.media import (
    FRAME_COUNT,
    LONGEST_SIDE,
    Detail,
    DetailChoice,
    EncodedImage,
    Media,
    estimate_required_detail,
)
from hgivr_core.messages import (
    CropRequest,
    FramesRequest,
    ImageReference,
    MediaRequest,
    ModelRequest,
    ResizeRequest,
)
from hgivr_core.models.base import Model, ModelSession, ModelUpdates

# More images than these, at high and at medium detail, would fill a small model's context.
MAX_HIGH_DETAIL_IMAGES, MAX_MEDIUM_DETAIL_IMAGES = 2, 12
# Pages are for reading, so more of them get high detail, and none gets low detail.
MAX_HIGH_DETAIL_PAGES = 8
# Below this scale, the body text of a web page or a printed page is hard to read.
MIN_LEGIBLE_SCALE = 0.7


class MediaContext:
    """A run's media, and every image that has been taken from it.

    A strategy only reads these attributes. It gets new images through `crop_image`,
    `decode_frames` and `select_detail`.

    Attributes:
        media: The images or the video.
        pictures: Every image of the run by id.
        chosen_detail: The run's detail level, with `auto` resolved.
        views: The images that a call shows by default.
        detail: The resolution of `views`. For a video, a higher level adds frames instead.
        notices: What the user should know about how the media was read.
    """

    def __init__(self, media: Media, detail: DetailChoice) -> None:
        self.media = media
        self.pictures: dict[str, EncodedImage] = {}
        self.chosen_detail = _select_automatic_detail(media) if detail == "auto" else detail
        if media.video:
            self.views = self.load_images(FramesRequest(count=FRAME_COUNT[self.chosen_detail]))
        else:
            self.views = tuple(map(self.add_image, media.images, media.get_captions()))
        self.detail = self.get_image_detail(self.chosen_detail, self.views)
        notices = (*media.notices, *_list_detail_notices(media, self.chosen_detail))
        self.notices = tuple(dict.fromkeys(notices))

    @property
    def noun(self) -> str:
        """The word for the media in a prompt."""
        return "video" if self.media.video else "image"

    @property
    def next_detail(self) -> Detail | None:
        """The level above the run's, or None if there is none that would fit a context."""
        levels: tuple[Detail, ...] = get_args(Detail)
        higher = levels[levels.index(self.chosen_detail) + 1 :]
        return higher[0] if higher and len(self.media.images) <= MAX_HIGH_DETAIL_IMAGES else None

    def get_image_detail(self, level: Detail, views: Sequence[ImageReference]) -> Detail:
        """Return the resolution at which `views` are shown at the detail `level`."""
        return "low" if self.media.video and len(views) > 1 else level

    def add_image(self, image: EncodedImage, caption: str = "", **position: Any) -> ImageReference:
        """Add `image` to the run. `position` holds further fields of the returned reference."""
        self.pictures.setdefault(image.id, image)
        return ImageReference(picture=image.id, caption=caption, **position)

    def load_images(self, request: MediaRequest) -> tuple[ImageReference, ...]:
        """Crop, resize or decode images. The executor calls this for a strategy's request."""
        if isinstance(request, CropRequest):
            crop = self.pictures[request.image.picture].crop(request.box)
            image = request.image
            return (self.add_image(crop, time=image.time, box=request.box, source=image.picture),)
        if isinstance(request, ResizeRequest):
            source = self.pictures[request.image.picture]
            return (self.add_image(source.downscale(request.longest_side)),)
        return tuple(
            self.add_image(frame.image, f"Frame at {frame.time:.2f} s:", time=frame.time)
            for frame in self.media.decode_frames(request.count, request.window)
        )

    def prefetch(self, model: Model) -> ModelUpdates:
        """Have `model` encode the default views before the first call."""
        request = ModelRequest.from_prompt("prepare", "", views=self.views, detail=self.detail)
        return model.prepare(request, ModelSession(self.pictures))


def _select_automatic_detail(media: Media) -> Detail:
    if media.video:
        return "medium"
    if media.has_pages:
        is_legible = _compute_scale(media, "medium") >= MIN_LEGIBLE_SCALE
        return "medium" if is_legible or len(media.images) > MAX_HIGH_DETAIL_PAGES else "high"
    needed = {estimate_required_detail(image) for image in media.images}
    if "high" in needed and len(media.images) <= MAX_HIGH_DETAIL_IMAGES:
        return "high"
    return "low" if needed == {"low"} or len(media.images) > MAX_MEDIUM_DETAIL_IMAGES else "medium"


def _compute_scale(media: Media, detail: Detail) -> float:
    """Return the factor by which `detail` scales the largest still, at most 1."""
    side = max(max(image.width, image.height) for image in media.images)
    return min((LONGEST_SIDE[detail] or side) / side, 1)


def _list_detail_notices(media: Media, detail: Detail) -> list[str]:
    if not media.has_pages or (scale := _compute_scale(media, detail)) >= MIN_LEGIBLE_SCALE:
        return []
    return [
        f"At {detail} detail, pages are scaled down to as little as {scale:.0%}, so small text "
        "may be illegible; choose a higher detail or supply only the relevant part."
    ]
