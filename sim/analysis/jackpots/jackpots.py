"""A metric's jackpots, and what an interval must allow for those that no run met."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import log
from typing import Any, TypeVar, cast

from attrs import evolve

from forklore.sim.analysis.batches.default_runs import typical_length
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.exact.slices import SCRIPTED
from forklore.sim.analysis.jackpots.probes import Probes
from forklore.sim.analysis.jackpots.ranges import Jackpot, Ranges
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.limits import yes_or_no
from forklore.sim.analysis.statistics.tally import Tally
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.plugins import own_code

_Figure = TypeVar("_Figure")

FAR = 5
"""Standard deviations from the mean, beyond which a run is in the tail."""

# Probes are counted in events. A user's own rules are interpreted, so theirs can be many more.
_FEWEST_EVENTS, _MOST_EVENTS, _FEWEST_FOR_OWN_RULES = 1000, 10_000, 15_000
_RUNS_TO_AN_EVENT, _RUNS_TO_A_PROBE = 4, 20


class Jackpots:
    """Scripts are read, and Python is probed, at a small part of the cost of so many `runs`."""

    def __init__(self, start: StartingPoint, batch_seed: int, runs: int) -> None:
        self._start, self._runs = start, runs
        self._written = Ranges(start, batch_seed).jackpots
        self._yes_or_no = yes_or_no(start.world)
        systems = Rulebook.of(start.world).systems[1:]
        self._has_own_rules = any(map(own_code, systems))
        self._has_python = self._has_own_rules or not {one.name for one in systems} <= SCRIPTED

    def of(self, metric: str, mean: float) -> list[Jackpot]:
        """The largest gains and losses that the rules may hold. A yes or no has none."""
        if metric in self._yes_or_no:
            return []
        return self._written(metric) + (self._probed(metric, mean) if self._has_python else [])

    def unmet(self, metric: str, tally: Tally) -> list[Jackpot]:
        return _unmet(self.of(metric, tally.mean), tally) if tally.runs else []

    def far_out(self, metric: str, tally: Tally) -> list[Jackpot]:
        """The unmet ones that could carry the mean far outside its 95% interval.

        Reading scripts finds more than can happen, so only what a probe has played counts here.
        """
        if self._start.has_ended or metric in self._yes_or_no or not tally.runs:
            return []
        _, low, high = intervals.mean(tally, ALPHA)
        least = 2 * (high - low) / most_often(tally.runs, ALPHA)

        def large(jackpots: list[Jackpot]) -> list[Jackpot]:
            return [one for one in _unmet(jackpots, tally) if abs(one.size) > least]

        written = large(self._written(metric))
        played = large(self._probed(metric, tally.mean)) if written or self._has_python else []
        # A line of about that size is what the probe reached.
        return [next((a for a in written if 0.1 < b.size / a.size < 2), b) for b in played]

    def _probed(self, metric: str, mean: float) -> list[Jackpot]:
        jackpots = []
        for way in (-1, 1):
            moves = [
                (way * (float(metrics[metric]) - mean), " and ".join(how))
                for metrics, how in self._probes.endings
                if how and metrics.get(metric) is not None
            ]
            if moves and (most := max(moves)[0]) > 0:
                # Much that was forced may have had little to do with it.
                how = min((how for move, how in moves if move > 0.9 * most), key=len)
                jackpots.append(Jackpot.of(way * most, metric, way * most, f"when {how}"))
        return jackpots

    @cached_property
    def _probes(self) -> Probes:
        events = min(max(self._runs // _RUNS_TO_AN_EVENT, _FEWEST_EVENTS), _MOST_EVENTS)
        if self._has_own_rules:
            share = self._runs * typical_length(self._start, 1) // _RUNS_TO_A_PROBE
            events = max(share, _FEWEST_FOR_OWN_RULES)
        return Probes(self._start, events)


def _unmet(jackpots: list[Jackpot], tally: Tally) -> list[Jackpot]:
    """The outsized ones, of which no run shows even half."""
    mean, far, low, high = tally.mean, FAR * tally.sd, min(tally.counts), max(tally.counts)
    return [
        one for one in jackpots if abs(one.size) > far and not low <= mean + one.size / 2 <= high
    ]


def most_often(runs: int, alpha: float) -> float:
    """The highest chance of what none of these runs met."""
    return min(1.0, -log(alpha / 2) / runs)


def allowing(
    found: Estimate, unmet: Iterable[Jackpot], runs: int, alpha: float = ALPHA, sign: int = 1
) -> Estimate:
    """A mean's interval, widened by what they could add. `sign` is -1 for a side that is taken away."""
    moves = [0.0, *(sign * one.size * most_often(runs, alpha) for one in unmet)]
    return Estimate(found.value, found.low + min(moves), found.high + max(moves))


class FarOut:
    """The unmet jackpots of these runs that their means' intervals must allow for."""

    def __init__(self, start: StartingPoint, batch_seed: int, tallies: Mapping[str, Tally]) -> None:
        runs = max((one.runs for one in tallies.values()), default=0)
        jackpots = Jackpots(start, batch_seed, runs)
        self._unmet = {name: jackpots.far_out(name, one) for name, one in tallies.items()}
        self.notes = [
            f"None of {runs:,} runs met {one.description}. So its mean could be as much as "
            f"{_amount(one.size * most_often(runs, ALPHA))}."
            for unmet in self._unmet.values()
            for one in unmet
        ]

    def has(self, metric: str) -> bool:
        return bool(self._unmet.get(metric))

    def around(
        self, found: Estimate, metric: str, runs: int, sign: int = 1, alpha: float = ALPHA
    ) -> Estimate:
        """A mean of so many `runs`, or a difference in which this side has that `sign`."""
        return allowing(found, self._unmet.get(metric, ()), runs, alpha, sign)

    def widened(self, figure: _Figure, metric: str, runs: int, sign: int = 1) -> _Figure:
        """Its `ci`, which is of so many `runs`, and that of its `pooled` rate if it has one."""
        if not (figure and self.has(metric)):
            return figure
        found: Any = figure
        if pooled := getattr(found, "pooled", None):
            found = evolve(found, pooled=self.widened(pooled, metric, runs, sign))
        ci = self.around(Estimate(0, *found.ci), metric, runs, sign).ci
        return cast(_Figure, evolve(found, ci=ci))


def _amount(move: float) -> str:
    size = f"{abs(move):,.0f}" if abs(move) >= 100 else f"{abs(move):.3g}"
    return f"{size} {'higher' if move > 0 else 'lower'}"
