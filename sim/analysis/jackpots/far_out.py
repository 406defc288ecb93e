"""Widening a batch's intervals for the jackpots that its runs have not met."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import evolve

from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.jackpots.jackpots import Jackpots, allowing, most_often
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Tally

_Figure = TypeVar("_Figure")

_AVERAGES = {"mean": "mean of", "pooled": "pooled"}


class FarOut:
    """The unmet jackpots of these runs, whose pooled rates are that `side` of `rates`."""

    def __init__(
        self,
        start: StartingPoint,
        batch_seed: int,
        tallies: Mapping[str, Tally],
        rates: Mapping[str, Rates],
        side: int = 0,
    ) -> None:
        runs = max((one.runs for one in tallies.values()), default=0)
        jackpots, self._tallies = Jackpots(start, batch_seed, runs), tallies
        self._unmet = {(name, "mean"): jackpots.far_out(name, one) for name, one in tallies.items()}
        for name, one in rates.items():
            self._unmet[name, "pooled"] = jackpots.far_out_of_rate(name, one, side)
        self.notes = [
            f"None of {runs:,} runs met {one.description}. So the {_AVERAGES[stat]} {name} could be "
            f"as much as {_amount(one.move(most_often(runs, ALPHA)))}."
            for name in tallies
            for stat in ["pooled" if self._unmet.get((name, "pooled")) else "mean"]
            for one in self._unmet[name, stat]
        ]

    def has(self, metric: str) -> bool:
        return any(self._unmet.get((metric, stat)) for stat in _AVERAGES)

    def around(
        self,
        found: Estimate,
        metric: str,
        stat: str,
        runs: int,
        sign: int | None = None,
        alpha: float = ALPHA,
    ) -> Estimate:
        """An average of so many `runs`, or a difference in which this side has that `sign`."""
        wide = allowing(found, self._unmet.get((metric, stat), ()), runs, alpha, sign)
        if sign or wide == found:
            return wide
        low, high = self._tallies[metric].limits
        return wide.within((min(low, found.low), max(high, found.high)))

    def widened(
        self, figure: _Figure, metric: str, runs: int, sign: int | None = None, stat: str = "mean"
    ) -> _Figure:
        """Its `ci`, which is of so many `runs`, and that of its `pooled` rate if it has one."""
        if not (figure and self.has(metric)):
            return figure
        found: Any = figure
        if pooled := getattr(found, "pooled", None):
            found = evolve(found, pooled=self.widened(pooled, metric, runs, sign, "pooled"))
        ci = self.around(
            Estimate(found.delta if sign else found.mean, *found.ci), metric, stat, runs, sign
        ).ci
        return cast(_Figure, evolve(found, ci=ci))


def _amount(move: float) -> str:
    size = f"{abs(move):,.0f}" if abs(move) >= 100 else f"{abs(move):.3g}"
    return f"{size} {'higher' if move > 0 else 'lower'}"
