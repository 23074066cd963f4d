"""The errors that a user can fix, and the wording they share."""

from collections.abc import Sequence


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the way out."""


def listing(values: Sequence[object], most: int = 8) -> str:
    """Quote values for a message, cutting a long list short."""
    shown = ", ".join(repr(value)[:80] for value in values[:most])
    return shown if len(values) <= most else f"{shown}, ..."
