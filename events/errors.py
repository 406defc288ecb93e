"""Errors that are the input's fault, each with a message fit to show a user."""

from collections.abc import Iterable


class ForkloreError(Exception):
    """Bad input or a refused action. The message names the cause."""


class DamagedLog(ForkloreError):
    """A stored event is edited, missing or unreadable. `seq` is the first bad one, if known."""

    def __init__(self, message: str, seq: int | None = None) -> None:
        super().__init__(message)
        self.seq = seq


class StaleWriter(ForkloreError):
    """Someone else wrote to the branch since this writer read it."""


def suggest(wrong: str, valid: Iterable[str]) -> str:
    """The end of an error message: the nearest valid name, or else the first few."""
    from difflib import get_close_matches

    names = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(wrong.casefold()[:200], names, n=1):
        return f"; did you mean '{names[nearest[0]]}'?"
    if not names:
        return "; there are none"
    shown = list(names.values())
    return f"; choose from {', '.join(shown[:12])}{', ...' if len(shown) > 12 else ''}"
