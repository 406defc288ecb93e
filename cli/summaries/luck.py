"""Luck laid out as tables, for the terminal and for pages alike."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from forklore import sim
from forklore.cli.summaries.grids import Grid

if TYPE_CHECKING:
    from forklore.sim.campaign.luck.results import Count, DieLuck, PlayerLuck, Streak

PROMISE = (
    "Someone always comes first. A verdict needs more: at a table of fair dice, there is at most "
    "a 1 in 20 chance that anyone at all is called lucky or unlucky, or any die unfair."
)

KEY = (
    "In brackets is what fair dice give. A die's z is how many standard deviations above them it "
    "is, and a player's how many luckier. A run is the most high or low rolls in a row."
)

_ALIASES = 3


def of_players(players: Sequence["PlayerLuck"]) -> Grid:
    def row(one: "PlayerLuck") -> tuple[object, ...]:
        aliases = [alias for alias in one.aliases if alias != one.name]
        more = f" and {len(aliases) - _ALIASES:,} more" * (len(aliases) > _ALIASES)
        return (
            one.name,
            _with_reason(one.verdict or "no verdict", one.reason),
            one.rolls,
            _signed(one.z),
            None if one.ahead_of is None else _share(one.ahead_of),
            ", ".join(aliases[:_ALIASES]) + more,
        )

    return Grid(("luck", "verdict", "rolls", "z", "luckier than", "as"), list(map(row, players)))


def by_die(found: "sim.TableLuck") -> list[list["DieLuck"]]:
    return [list(alike) for _, alike in groupby(found.dice, key=lambda one: one.die)]


def of_die(alike: Sequence["DieLuck"]) -> Grid:
    """Everyone's throws of one kind of die."""

    def row(one: "DieLuck") -> tuple[object, ...]:
        verdict = {True: "seems fair", False: "not fair", None: "no verdict"}[one.fair]
        return (
            one.name,
            _with_reason(verdict, one.reason),
            one.rolls,
            None if one.mean is None else f"{one.mean:.2f} ({one.expected:.2f})",
            _signed(one.z),
            *(_against(count) if one.rolls else None for count in (one.highest, one.lowest)),
            _streak(one.hot),
            _streak(one.cold),
        )

    top, bottom = (f"{count.first}s" for count in (alike[0].highest, alike[0].lowest))
    headers = (alike[0].die, "verdict", "thrown", "mean", "z", top, bottom, "hot run", "cold run")
    return Grid(headers, list(map(row, alike)))


def histogram(alike: Sequence["DieLuck"]) -> list[tuple[str, int, float]]:
    """Each bar's faces, and how often they came up and were expected to, for all these together."""
    return [
        (_faces(bars[0]), sum(bar.seen for bar in bars), sum(bar.expected for bar in bars))
        for bars in zip(*(one.histogram for one in alike), strict=True)
    ]


def _with_reason(verdict: str, reason: str) -> str:
    return f"{verdict}: {reason}" if reason else verdict


def _signed(z: float | None) -> str | None:
    return None if z is None else f"{z:+.1f}"


def _share(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _against(count: "Count") -> str:
    return f"{count.seen:,} ({count.expected:,.1f})"


def _streak(streak: "Streak | None") -> str | None:
    return f"{streak.rolls:,} ({streak.usual:.0f})" if streak else None


def _faces(bar: "Count") -> str:
    return str(bar.first) if bar.first == bar.last else f"{bar.first} to {bar.last}"
