"""Plain rolls, notes and marks."""

import re
from datetime import date as calendar_date
from typing import Annotated, Any

from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.kit import (
    About,
    Actor,
    Event,
    Formula,
    NoSettings,
    Refused,
    Step,
    Story,
    System,
    event,
)

basics: System[NoSettings, None] = System("basics", "Rolls, notes, tests, choices and loops")


class Text(Custom):
    """Words for the story, in which {actor} and {target} stand for those characters' names."""

    def __init__(self, data: Any) -> None:
        self.data: str = structure(str, data)

    def __bool__(self) -> bool:
        return bool(self.data)

    def filled(self, step: Step) -> str:
        def name(found: re.Match[str]) -> str:
            who = step.scope.get(found[1])
            return step.name(who) if isinstance(who, str) else found[0]

        return re.sub(r"\{(actor|target)\}", name, self.data) if "{" in self.data else self.data


@event("mark.made")
class MarkMade(Event):
    label: str
    date: str | None


@basics.action("roll")
def roll(
    step: Step,
    expression: Formula,
    actor: Actor | None = None,
    purpose: Annotated[str, About("what the roll is for")] = "roll",
) -> None:
    """Roll dice, for the record."""
    step.roll(expression, purpose, actor)


@basics.action("note", passive=True)
def note(step: Step, text: Text, actor: Actor | None = None) -> None:
    """Add a line to the story."""
    step.emit(NoteMade(actor, text.filled(step)))


@basics.action("mark")
def mark(
    step: Step, label: str, date: Annotated[str | None, About("a real date: 2026-03-14")] = None
) -> None:
    """Name this moment, such as a game night, so that `--at mark:LABEL` finds it."""
    try:
        step.emit(MarkMade(label, date and calendar_date.fromisoformat(date).isoformat()))
    except ValueError:
        raise Refused(f"'{date}' is no date; write it as year-month-day: 2026-03-14") from None


@basics.tells(NoteMade)
def _tell_note(event: NoteMade, story: Story) -> str:
    return event.text


@basics.tells(MarkMade)
def _tell_mark(event: MarkMade, story: Story) -> str:
    return f"Marked: {event.label}{f' ({event.date})' if event.date else ''}."
