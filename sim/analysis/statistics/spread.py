"""A mean and quantiles in bounded memory. Neither depends on how the runs were shared out."""

from collections import Counter

from attrs import Factory, define

from forklore.sim.analysis.statistics.tally import Column, Tally, counted

_EXACT_BELOW = 10_000
_SCALE = 2**64
"""Sums are whole numbers of so many parts, since those of floats depend on their order."""


@define
class Spread:
    """Quantiles are kept to four digits, which leaves only so many values to count."""

    _counts: Counter[float] = Factory(Counter)
    _sum: int = 0

    def add(self, values: Column) -> None:
        for value, count in counted(values).items():
            self._sum += int(value * _SCALE) * count
            is_short = value.is_integer() and abs(value) <= _EXACT_BELOW
            self._counts[value if is_short else float(f"{value:.4g}")] += count

    def merge(self, other: "Spread") -> None:
        self._counts.update(other._counts)
        self._sum += other._sum

    @property
    def runs(self) -> int:
        return self._counts.total()

    @property
    def mean(self) -> float:
        return self._sum / (self.runs * _SCALE)

    def percentiles(self, *percents: int) -> list[float]:
        return [*map(Tally(self._counts).percentile, percents)]
