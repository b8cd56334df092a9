"""Maximum input sizes. Each limit is checked before or during the work that it bounds."""

from typing import NamedTuple

from hgivr_core.errors import InputError

MEGA = 1_000_000


class Limit(NamedTuple):
    """An inclusive upper bound.

    Attributes:
        most: The largest accepted amount.
        unit: The unit of the amount, as the error message states it.
        advice: How the user can bring an input within the limit.
    """

    maximum: int
    unit: str
    advice: str

    def check(self, input_name: str, amount: float) -> None:
        """Raise an InputError that names `input_name` if `amount` exceeds the limit."""
        if amount > self.maximum:
            raise self.create_error(input_name)

    def create_error(self, input_name: str) -> InputError:
        """Return the error for an input, `input_name`, that exceeds the limit."""
        return InputError(
            f"{input_name} is over the limit of {self.maximum:,} {self.unit}; {self.advice}."
        )


MEDIA_FILE = Limit(16_000, unit="MB", advice="trim or compress it")
IMAGES = Limit(32, unit="images", advice="pass fewer images")
PIXELS = Limit(170, unit="megapixels", advice="scale it down")
PAGES = Limit(IMAGES.maximum, unit="pages", advice="save the relevant pages as a separate file")
DOCUMENT_PIXELS = Limit(1_200, unit="megapixels over all pages", advice="scale the pages down")
PDF_TIME = Limit(60, unit="seconds", advice="export the relevant pages as images")
FRAME_PIXELS = Limit(40, unit="megapixels a frame", advice="scale it down")
VIDEO_LENGTH = Limit(6, unit="hours", advice="trim it to the relevant part")
# Animations do not support seeking, so every frame is decoded.
ANIMATION_PIXELS = Limit(2_000, unit="megapixels over all frames", advice="save it as an MP4")
QUESTION = Limit(10_000, unit="characters", advice="shorten it, or pass a passage as context")
CONTEXT = Limit(100_000, unit="characters", advice="shorten it")
CHOICES = Limit(26, unit="choices", advice="pass fewer choices")
CHOICE = Limit(2_000, unit="characters", advice="shorten it")
STEPS = Limit(50, unit="steps", advice="pass fewer steps")
STEP = Limit(10_000, unit="characters", advice="shorten it")
TRACE_FILE = Limit(250, unit="MB", advice="open a smaller trace")
TABLE_FILE = Limit(2_000, unit="MB", advice="split it, or save it as parquet")
WORKBOOK = Limit(500, unit="MB when unpacked", advice="save it as CSV")
DATASET_ROWS = Limit(500_000, unit="rows", advice="split it")
