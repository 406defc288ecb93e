"""A counter's changes, in words."""

import re

from forklore.sim.engine.kit import Story, View
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    CounterChanged,
    counter_at,
    counters,
    evaluate,
    index_of,
    spoken,
)
from forklore.sim.systems.blocks.narration import capital, filled

_PLURAL = re.compile(r"(?<=[a-z]{2}[^siu])s(?= of |\[|$)")
"""The ending of "spell slots" and of "turns of poison", but not of "stress"."""


@counters.tells(CounterChanged)
def _tell(event: CounterChanged, story: Story) -> str | None:
    counter, name = counter_at(story, event.counter), spoken(story, event.counter)
    if counter.quiet:
        return None
    who, by, rises = story.name(event.actor) if event.actor else "", abs(event.by), event.by > 0
    if counter.says and (words := counter.says.up if rises else counter.says.down):
        return filled(words, {"actor": who, "by": f"{by:,}", "value": f"{event.value:,}"})
    if who and not index_of(event.counter) and not name.lower().startswith("the "):
        verb = "gains" if rises else "loses"
        is_first = event.by == event.value and not counter.max
        now = "" if is_first else f", {standing_at(event, story)}"
        return f"{who} {verb} {amount_of(event, story)}{now}."
    subject = f"{who}'s {name.removeprefix('the ')}" if who else capital(name)
    verb = ("rise" if rises else "fall") + ("" if _PLURAL.search(name) else "s")
    return f"{subject} {verb} from {event.value - event.by:,} to {_out_of(event, story)}."


def amount_of(event: CounterChanged, view: View) -> str:
    """Such as "6 hit points" or "1 hit point"."""
    name, by = spoken(view, event.counter), abs(event.by)
    return f"{by:,} {name if by != 1 or name.endswith('es') else _PLURAL.sub('', name)}"


def standing_at(event: CounterChanged, view: View) -> str:
    """Such as "leaving 4" or "making 9 of 12"."""
    if event.by > 0:
        return f"making {_out_of(event, view)}"
    return f"leaving {event.value:,}" if event.value else "leaving none"


def _out_of(event: CounterChanged, view: View) -> str:
    most = counter_at(view, event.counter).max
    top = f" of {evaluate(view, most, event.actor or CAMPAIGN, event.counter):,}" if most else ""
    return f"{event.value:,}{top}"
