"""A metric's jackpots, and what an interval must allow for those that no run met."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import log

from forklore.sim.analysis.batches.default_runs import typical_length
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.exact.slices import SCRIPTED
from forklore.sim.analysis.jackpots.probes import Probes
from forklore.sim.analysis.jackpots.ranges import Jackpot, Ranges
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.limits import yes_or_no
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Tally
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.plugins import own_code

FAR = 5
"""Standard deviations from the mean, beyond which a run is in the tail."""

# Probes are counted in events. A user's own rules are interpreted, so theirs can be many more.
_FEWEST_EVENTS, _MOST_EVENTS, _FEWEST_FOR_OWN_RULES = 1000, 10_000, 15_000
_RUNS_TO_AN_EVENT, _RUNS_TO_A_PROBE = 4, 20


class Jackpots:
    """Scripts are read, and Python is probed, at a small part of the cost of so many `runs`."""

    def __init__(self, start: StartingPoint, batch_seed: int, runs: int) -> None:
        self._start, self._runs = start, runs
        self._ranges = Ranges(start, batch_seed)
        self._yes_or_no = yes_or_no(start.world)
        systems = Rulebook.of(start.world).systems[1:]
        self._has_own_rules = any(map(own_code, systems))
        self._has_python = self._has_own_rules or not {one.name for one in systems} <= SCRIPTED

    def of(self, metric: str, mean: float) -> list[Jackpot]:
        """The largest gains and losses that the rules may hold. A yes or no has none."""
        if metric in self._yes_or_no:
            return []
        return self._ranges.jackpots(metric) + (
            self._probed(metric, mean) if self._has_python else []
        )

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

        written = large(self._ranges.jackpots(metric))
        played = large(self._probed(metric, tally.mean)) if written or self._has_python else []
        # A line of about that size is what the probe reached.
        return [next((a for a in written if 0.1 < b.size / a.size < 2), b) for b in played]

    def unmet_by_rate(self, metric: str, parts: Sequence[Tally]) -> list[Jackpot]:
        """As `unmet`, of a pooled rate with these tops and bottoms."""
        played = self._probed_parts(metric, parts) if self._has_python else ()
        return [*self._written_parts(metric, parts), *played]

    def far_out_of_rate(self, metric: str, rates: Rates, side: int) -> list[Jackpot]:
        """As `far_out`. A probe tells what the top and the bottom do together."""
        if self._start.has_ended or not (found := rates.estimate(ALPHA, side)):
            return []
        parts = rates.tallies(side)
        often = most_often(parts[0].runs, ALPHA)

        def large(jackpots: Iterable[Jackpot]) -> list[Jackpot]:
            return [one for one in jackpots if abs(one.move(often)) > 2 * (found.high - found.low)]

        written = large(self._written_parts(metric, parts))
        played = large(self._probed_parts(metric, parts)) if written or self._has_python else []
        jackpots = []
        for way in (-1, 1):
            if ahead := [one for one in played if way * one.move(often) > 0]:
                most = max(ahead, key=lambda one: abs(one.move(often)))
                line = next((one for one in written if way * one.size > 0), most)
                jackpots.append(most._replace(description=line.description))
        return jackpots

    def _written_parts(self, metric: str, parts: Sequence[Tally]) -> Iterator[Jackpot]:
        """Each as if no other part moved with it, which is the most that it could do."""
        for at, moves in enumerate(self._ranges.of_parts(metric)[: len(parts)]):
            for size, line in moves:
                sizes = [size * (other == at) for other in range(len(parts))]
                yield from _of_rate(metric, parts, sizes, f"at {line or f'metrics.{metric}'}")

    def _probed_parts(self, metric: str, parts: Sequence[Tally]) -> Iterator[Jackpot]:
        names = parts_of(metric, self._start.quotients[metric])
        # Much that was forced may have had little to do with it, so the shortest comes first.
        for metrics, how in sorted(self._probes.endings, key=lambda one: len(one.how)):
            if how and parts and all(metrics.get(name) is not None for name in names):
                ends = zip(names, parts, strict=False)
                sizes = [float(metrics[name]) - tally.mean for name, tally in ends]
                yield from _of_rate(metric, parts, sizes, f"when {' and '.join(how)}")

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
    return [one for one in jackpots if _is_unmet(one.size, tally)]


def _is_unmet(size: float, tally: Tally) -> bool:
    halfway = tally.mean + size / 2
    return abs(size) > FAR * tally.sd and not min(tally.counts) <= halfway <= max(tally.counts)


def _of_rate(
    metric: str, parts: Sequence[Tally], sizes: Sequence[float], where: str
) -> Iterator[Jackpot]:
    """An outcome that moves each top and bottom by so much, if any of those moves is unmet."""
    named = zip(sizes, parts_of(metric, len(parts)), parts, strict=False)
    if not (unmet := [(size, name) for size, name, tally in named if _is_unmet(size, tally)]):
        return
    tops, bottoms = ([one.mean for one in parts[at::2]] for at in (0, 1))
    pulls = tuple(
        ((rise - growth * top / bottom) / bottom, growth / bottom)
        for top, bottom, rise, growth in zip(tops, bottoms, sizes[::2], sizes[1::2], strict=False)
    )
    by, moved = max(unmet, key=lambda one: abs(one[0]))
    if size := sum(size for size, _ in pulls):
        yield Jackpot.of(size, moved, by, where)._replace(pulls=pulls)


def most_often(runs: int, alpha: float) -> float:
    """The highest chance of what none of these runs met."""
    return min(1.0, -log(alpha / 2) / runs)


def allowing(
    found: Estimate,
    unmet: Iterable[Jackpot],
    runs: int,
    alpha: float = ALPHA,
    sign: int | None = None,
) -> Estimate:
    """An average's interval, widened by what they could add. In a difference, their side has that `sign`."""
    often, (value, low, high) = most_often(runs, alpha), found
    for one in unmet:
        middle, times = value + (sign or 1) * one.move(often), 1 if sign else one.dilution(often)
        low = min(low, middle + (found.low - value) / times)
        high = max(high, middle + (found.high - value) / times)
    return Estimate(value, low, high)
