"""One metric's runs as a figure: its mean, its bars, and its change from the pinned version."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil, floor, gcd, inf, isclose, log10, nextafter
from typing import NamedTuple

import numpy as np

from forklore.cli.terminal import output
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Column, Tally

_BARS = 20


class Bar(NamedTuple):
    """`seed` gives a campaign that ended so. `before` is the pinned version's share.

    `span` is the lowest and the highest value that fall in it.
    """

    label: str
    share: float
    before: float | None = None
    seed: int | None = None
    span: tuple[float, float] = (0, 0)


class Outcome(NamedTuple):
    """`blank` counts the runs in which the metric had no value. For a quotient whose two averages
    differ, `mean` and `change` are of its pooled rate, and `mean_run` is the other.
    """

    metric: str
    is_chance: bool
    mean: Estimate
    change: Estimate | None
    bars: list[Bar]
    blank: int
    mean_run: float | None = None
    is_constant: bool = False
    is_unpooled: bool = False

    @property
    def is_steady(self) -> bool:
        """Every run, of either version, gave it one value."""
        is_only = (bar.share == 1 and bar.before in (None, 1) for bar in self.bars)
        return any(is_only) and not self.blank

    @property
    def band(self) -> tuple[str, str]:
        """Round edges to offer for a band, far enough out that the game as it is would pass."""
        value, low, high = self.mean
        room = max(0.05 if self.is_chance else abs(value) / 10, min(high - low, abs(value))) or 1
        digits = -floor(log10(room))
        low = floor((value - room) * 10**digits) / 10**digits
        high = ceil((value + room) * 10**digits) / 10**digits
        if self.is_chance:
            return f"{max(0, low):.0%}", f"{min(1, high):.0%}"
        return f"{low:.{max(0, digits)}f}", f"{high:.{max(0, digits)}f}"


def outcome(
    metric: str,
    is_chance: bool,
    now: Column,
    pinned: Column | None,
    seed_of: Callable[[int], int],
    tallies: Sequence[Callable[[Column], Tally]] = (Tally.of, Tally.of),
) -> Outcome | None:
    """The columns are of the same seeds, each with its way to be tallied. None if no run has a value."""
    if not (tally := tallies[0](now)).runs:
        return None
    change, values = None, now
    if pinned is not None and (former := tallies[1](pinned)).runs:
        change = intervals.difference(former, tally, Tally.of(now - pinned), ALPHA)
        values = np.concatenate([now, pinned])
    spans = [("no", 0.0, 0.0), ("yes", 1.0, 1.0)] if is_chance else _spans(values)
    bars = []
    for label, low, high in spans:
        runs = np.flatnonzero((low <= now) & (now <= high))
        before = None
        if change and pinned is not None:
            before = np.count_nonzero((low <= pinned) & (pinned <= high)) / former.runs
        seed = seed_of(int(runs[0])) if len(runs) else None
        bars.append(Bar(label, len(runs) / tally.runs, before, seed, (low, high)))
    mean, is_constant = intervals.mean(tally, ALPHA), bool(now.min() == now.max())
    return Outcome(metric, is_chance, mean, change, bars, tally.missing, is_constant=is_constant)


def pooled(
    one: Outcome, now: Column, pinned: Column | None, rates: Callable[..., Rates]
) -> Outcome:
    """Given a quotient's tops and bottoms."""
    rate = rates(now).estimate(ALPHA)
    change = None if pinned is None else rates(pinned, now).difference(ALPHA)
    is_alike = not (change and one.change) or isclose(change.value, one.change.value, abs_tol=1e-9)
    if not rate or (isclose(rate.value, one.mean.value) and is_alike):
        return one
    return one._replace(mean=rate, change=change, mean_run=one.mean.value)


def _spans(values: Column) -> Iterator[tuple[str, float, float]]:
    """Each bar's label, and its lowest and highest value. The last takes in a long, thin tail."""
    values = values[~np.isnan(values)]
    distinct = np.unique(values).tolist()
    first, last = distinct[0], distinct[-1]
    # The step between whole values, which is 0 where they are not whole, or there is only one.
    unit = gcd(*(int(value - first) for value in distinct)) * all(map(float.is_integer, distinct))
    if not unit and len(distinct) <= _BARS:
        yield from ((output.number(value), value, value) for value in distinct)
        return
    reach = last - first
    if reach >= unit * _BARS:
        reach = float(np.percentile(values, 99)) - first or reach
    width = ceil((reach / unit + 1) / _BARS) * unit if unit else reach / _BARS
    starts = [first + n * width for n in range(_BARS) if n * width <= reach]
    ends = [start - unit if unit else nextafter(start, -inf) for start in starts[1:]]
    for low, high in zip(starts, [*ends, last], strict=True):
        yield output.number(low) if low == high else output.interval((low, high), 3), low, high
