"""The default models and the quantization widths, importable without any backend."""

from typing import Literal

DEFAULT_CPU_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
SMALLEST_CPU_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"

Bits = Literal[4, 8]
