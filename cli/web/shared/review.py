"""What a page shows of luck and of sessions, in a report or in the explorer."""

from collections.abc import Sequence
from typing import NamedTuple

from forklore.cli.summaries import luck
from forklore.cli.web.charts.figures import Figure, against_expected
from forklore.sim import Recap, TableLuck
from forklore.sim.campaign.luck.results import DieLuck
from forklore.sim.campaign.read.nights import nights_of
from forklore.sim.campaign.read.recap import recaps
from forklore.sim.campaign.read.secrets import Secrets
from forklore.sim.campaign.stored.timeline import Timeline

_DICE = 8
_OWN_CHARTS = 8
_SESSIONS = 12


class Die(NamedTuple):
    """Everyone's throws of one kind of die."""

    throws: Sequence[DieLuck]
    figures: Sequence[Figure]


class Sessions(NamedTuple):
    """Some of them, the latest first, and how many came before those."""

    recaps: Sequence[Recap]
    earlier: int


def dice_of(found: TableLuck) -> list[Die]:
    """The die that was thrown most has a chart for each of its busiest players too."""
    dice = []
    for at, alike in enumerate(luck.by_die(found)):
        seen = sorted((one for one in alike if one.rolls), key=lambda one: -one.rolls)
        charts = [(f"{alike[0].die}, everyone's", seen)] if seen and at < _DICE else []
        if not at and len(seen) > 1:
            charts += [(f"{one.die}, {one.name}", [one]) for one in seen[:_OWN_CHARTS]]
        figures = [against_expected(title, luck.histogram(some)) for title, some in charts]
        dice.append(Die(alike, figures))
    return dice


def sessions_of(
    timeline: Timeline, until: int | None = None, with_secrets: bool = False
) -> Sessions:
    nights = nights_of(timeline.history)
    wanted = range(len(nights))[:until][-_SESSIONS:]
    return Sessions(
        list(recaps(Secrets(timeline, with_secrets), nights, wanted))[::-1], wanted.start
    )
