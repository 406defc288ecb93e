"""A mean and quantiles in bounded memory. Neither depends on how the runs were shared out."""

from collections import Counter

from forklore.sim.analysis.statistics.tally import Column, Tally, counted

_EXACT_BELOW = 10_000
_SCALE = 2**64
"""Sums are whole numbers of so many parts, since those of floats depend on their order."""


class Spread:
    """Quantiles are kept to four digits, which leaves only so many values to count."""

    def __init__(self) -> None:
        self._counts = Counter[float]()
        self._sum = 0

    def add(self, values: Column) -> None:
        for value, count in counted(values).items():
            self._sum += int(value * _SCALE) * count
            is_short = value.is_integer() and abs(value) <= _EXACT_BELOW
            self._counts[value if is_short else float(f"{value:.4g}")] += count

    def merge(self, other: "Spread") -> None:
        self._counts.update(other._counts)
        self._sum += other._sum

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spread) and vars(self) == vars(other)

    __hash__ = None  # type: ignore[assignment]

    @property
    def runs(self) -> int:
        return self._counts.total()

    @property
    def mean(self) -> float:
        return self._sum / (self.runs * _SCALE)

    def percentiles(self, *percents: int) -> list[float]:
        return [*map(Tally(self._counts).percentile, percents)]
