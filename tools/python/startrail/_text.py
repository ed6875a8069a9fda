"""Carries names, which may hold any character, to the reader and to terminals."""

from . import _native


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def escape(text: str) -> str:
    """As the `startrail` command writes it: on one line, without control characters."""
    return _native.escape_text(encode(text))
