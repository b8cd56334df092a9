"""Marks a base URL that the owner of the API keys did not configure."""


class UntrustedUrl(str):
    """A base URL from a web form. Backends send it no key, except a service's own to that service.

    It is a `str`, so it passes unchanged through `load_model` to any backend's constructor.
    """

    __slots__ = ()
