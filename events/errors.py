"""Errors that are the input's fault, each with a message fit to show a user."""

from collections.abc import Iterable
from typing import Self


class Hinted(str):
    """A message that ends with a `hint` of what to type at a terminal. Pages show only its `cause`."""

    cause: str
    hint: str

    def __new__(cls, cause: str, hint: str) -> Self:
        message = super().__new__(cls, f"{cause}{' ' if cause.endswith('.') else '; '}{hint}")
        message.cause, message.hint = cause, hint
        return message

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (self.cause, self.hint)


def cause_of(message: str) -> str:
    return message.cause if isinstance(message, Hinted) else message


class ForkloreError(Exception):
    """Bad input or a refused action. The message names the cause, and may end with a `hint`."""

    def __init__(self, *args: object, hint: str = "") -> None:
        super().__init__(*([Hinted(str(args[0]), hint)] if hint else args))
        self.hint = hint

    @property
    def cause(self) -> str:
        return cause_of(self.args[0]) if self.hint else str(self)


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
