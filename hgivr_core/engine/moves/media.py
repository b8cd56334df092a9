"""Operations that take new images from the run's media."""

from hgivr_core.engine.commands import Steps
from hgivr_core.engine.run import Run
from hgivr_core.media import FRAME_COUNT, Box, Detail
from hgivr_core.messages import CropRequest, FramesRequest, ImageReference, ResizeRequest


def crop_image(view: ImageReference, box: Box) -> Steps[ImageReference]:
    """Crop an image at its full resolution.

    Args:
        view: The image.
        box: Left, top, right and bottom, as fractions of its width and height.

    Returns:
        The crop, without a caption. Show it with `run.with_images` or `views=`.
    """
    crops: tuple[ImageReference] = yield CropRequest(image=view, box=box)
    return crops[0]


def resize_image(view: ImageReference, longest_side: int) -> Steps[ImageReference]:
    """Scale an image down. A smaller image is not enlarged.

    Args:
        view: The image.
        longest_side: The maximum width and height in pixels.

    Returns:
        The scaled image, without a caption.
    """
    images: tuple[ImageReference] = yield ResizeRequest(image=view, longest_side=longest_side)
    return images[0]


def decode_frames(
    count: int, window: tuple[float, float] | None = None
) -> Steps[tuple[ImageReference, ...]]:
    """Decode evenly spaced frames of the run's video.

    Args:
        count: The maximum number of frames.
        window: The start and end in seconds; by default the whole video.

    Returns:
        The distinct frames, each captioned with its time.
    """
    frames: tuple[ImageReference, ...] = yield FramesRequest(count=count, window=window)
    return frames


def select_detail(run: Run, level: Detail) -> Steps[Run]:
    """Show the whole media at another detail level. For a video, this decodes frames.

    Args:
        run: The current run.
        level: `low`, `medium` or `high`.

    Returns:
        A copy of the run to pass to other operations.
    """
    media_context = run.media_context
    media = media_context.media
    if media.video:
        views = yield from decode_frames(FRAME_COUNT[level])
    else:
        views = tuple(map(media_context.add_image, media.images, media.get_captions()))
    return run.with_images(views, media_context.get_image_detail(level, views))
