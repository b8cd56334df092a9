"""The adapter for Gemma 3."""

from hgivr_core.models.local.families.base import ModelFamily


class Gemma3Family(ModelFamily):
    """Each image has a fixed token count. The token tree applies the sliding window itself."""

    supports_caching = True
