"""Helpers for putting an event into words."""

from forklore.events.envelope import Event, event
from forklore.sim.engine.core.world import View


@event("note.made")
class NoteMade(Event):
    actor: str | None
    text: str


class Story(View):
    """The world just after an event. `before` is the world just before it."""

    __slots__ = ("before",)

    def __init__(self, before: View, after: View) -> None:
        super().__init__(after.rules, after.slices)
        self.before = before


def spaced(key: str) -> str:
    return key.replace("_", " ").replace("-", " ")


def counted(number: int, noun: str) -> str:
    """`counted(2, "roll")` is "2 rolls"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: list[str]) -> str:
    """`listed(["a", "b", "c"])` is "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
