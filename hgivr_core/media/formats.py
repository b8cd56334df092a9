"""Selects the reader for a file by its content, and translates the readers' errors."""

import codecs
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filetype
import pillow_heif
from PIL import Image, UnidentifiedImageError

from hgivr_core import limits
from hgivr_core.errors import HgivrError, InputError, summarize_error
from hgivr_core.media.pages import Document, ImageDocument
from hgivr_core.media.pdf import PdfDocument
from hgivr_core.media.video import Animation, UnrecognizedContainerError, Video

pillow_heif.register_heif_opener()
# Pillow warns above 89 megapixels, which phone cameras exceed. `limits.PIXELS` applies instead.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

# In other formats, additional frames are pages, stereo pairs or bursts, not an animation.
ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
# Without this allowlist, Pillow passes EPS files to Ghostscript and opens MPEG videos as images.
IMAGE_FORMATS = (*ANIMATED_FORMATS, "JPEG", "HEIF", "TIFF", "BMP", "ICO", "PPM", "JPEG2000")
PDF_SIGNATURE = b"%PDF-"
SIGNATURE_BYTES = 8192
# Pillow's plugins report malformed data with any of these.
DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    ArithmeticError,
    AssertionError,
    struct.error,
)


@contextmanager
def open_media_file(path: Path) -> Iterator[Document | Animation | Video]:
    """Open a file without decoding its pixels.

    Args:
        path: The file. Its extension is ignored.

    Yields:
        The reader for the file's format.

    Raises:
        InputError: The file is missing, unsupported, damaged or over a limit. A decoder's
            error inside the `with` block is raised as InputError too.
    """
    with translate_decoder_errors(path.name):
        if not path.is_file():
            raise InputError(f"There is no file at {path}; check the path.")
        if not path.stat().st_size:
            raise InputError(f"{path.name} is empty; choose an image or a video.")
        limits.MEDIA_FILE.check(path.name, path.stat().st_size / limits.MEGA)
        try:
            image = Image.open(path, formats=IMAGE_FORMATS)
        except UnidentifiedImageError:
            yield _open_pdf_or_video(path)
            return
        with image:
            limits.PIXELS.check(path.name, image.width * image.height / limits.MEGA)
            if image.format in ANIMATED_FORMATS and getattr(image, "is_animated", False):
                yield Animation.open(path)
            else:
                yield ImageDocument.open(image, path.name)


@contextmanager
def translate_decoder_errors(name: str) -> Iterator[None]:
    """Raise a decoder's error as an InputError about the file called `name`."""
    try:
        yield
    except HgivrError:
        raise
    except Image.DecompressionBombError as error:
        raise limits.PIXELS.create_error(name) from error
    except DECODER_ERRORS as error:
        cause = getattr(error, "strerror", None) or summarize_error(error)
        raise InputError(f"{name} cannot be read ({cause}); save it again and retry.") from error


def _open_pdf_or_video(path: Path) -> PdfDocument | Video:
    with path.open("rb") as file:
        leading_bytes = file.read(SIGNATURE_BYTES)
    # PDF readers accept a byte order mark and white space before the signature.
    if leading_bytes.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(PDF_SIGNATURE):
        return PdfDocument.open(path)
    try:
        return Video.open(path)
    except UnrecognizedContainerError as error:
        raise InputError(_describe_unreadable_file(path.name, leading_bytes)) from error


def _describe_unreadable_file(name: str, leading_bytes: bytes) -> str:
    media_type = _detect_media_type(leading_bytes)
    supported_types = {Image.MIME.get(image_format) for image_format in IMAGE_FORMATS}
    advice = "choose a file such as a JPEG, PNG, HEIC, PDF or MP4"
    if not media_type or media_type in supported_types or media_type.startswith("video/"):
        return f"{name} is damaged or is not an image or a video; {advice}."
    if media_type.startswith("image/"):
        return f"{name} has the unsupported image type {media_type}; export it as a PNG."
    return f"{name} is not an image or a video, and its type {media_type} is unsupported; {advice}."


def _detect_media_type(leading_bytes: bytes) -> str:
    """Return the MIME type of a file that starts with `leading_bytes`, or "" if unknown."""
    if media_type := filetype.guess_mime(leading_bytes):
        return str(media_type)
    if (
        leading_bytes.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        or b"\0" not in leading_bytes
    ):
        return "image/svg+xml" if b"<svg" in leading_bytes else "text/plain"
    return ""
