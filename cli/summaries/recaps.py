"""A recap's title, its notable rolls and its small print, for the terminal and for pages alike."""

import re
from typing import TYPE_CHECKING

from forklore import sim
from forklore.sim.engine.core.story import listed

if TYPE_CHECKING:
    from forklore.sim.campaign.read.recap import NotableRoll


def title_of(recap: "sim.Recap") -> str:
    date = f", {recap.date}" if recap.date and recap.date != recap.name else ""
    return f"Session {recap.number}: {recap.name}{date}"


def extent_of(recap: "sim.Recap") -> str:
    unranked = f", of which {recap.unranked:,} have no faces to rank them by" * bool(recap.unranked)
    rolls = f"{recap.rolls:,} roll{'s' * (recap.rolls != 1)}"
    return f"Events {recap.first} to {recap.last}, from day {recap.day}: {rolls}{unranked}."


def rolls_of(recap: "sim.Recap") -> list[tuple[str, list[tuple[int, str]]]]:
    """Under each heading, the rolls' event numbers and sentences."""
    groups = (("The best rolls", recap.best), ("The worst rolls", recap.worst))
    return [
        (heading, [(one.seq, _told(one)) for one in rolls]) for heading, rolls in groups if rolls
    ]


def _told(roll: "NotableRoll") -> str:
    is_reason = roll.purpose.startswith(("to ", "for ", "on "))
    check = re.fullmatch(r"check (\w+)", roll.purpose)
    purpose = (
        f"a check of {check[1].capitalize()}" if check else re.sub("^The ", "the ", roll.purpose)
    )
    why = "" if purpose == "roll" else f" {'for ' * (not is_reason)}{purpose}"
    faces = listed([*map(str, roll.faces)])
    who = f"{roll.name} rolled" if roll.who else "The dice gave"
    if roll.success is not None:
        return f"{who} {faces}{why}, and {'succeeded' if roll.success else 'failed'}."
    some = "faces" if roll.faces[1:] else "a face"
    shown = f", with {some} of {faces}" if faces not in ("", str(roll.total)) else ""
    dice = f" ({roll.expression}{shown})" if roll.expression else ""
    return f"{who} {roll.total}{why}{dice}."
