"""Distributions as text."""

from collections import defaultdict
from collections.abc import Mapping
from math import ceil

from forklore.cli.terminal import output

_BARS = 16


def histogram(name: str, weights: Mapping[float, float]) -> None:
    """A long, thin tail is gathered into the last bar, so that the bulk can be seen."""
    total, gathered = sum(weights.values()), bars(weights)
    tallest = max(gathered.values())
    rows = [
        (label, f"{weight / total:.1%}", output.bar(weight / tallest))
        for label, weight in gathered.items()
    ]
    output.table((name, "share", ""), rows)


def bars(weights: Mapping[float, float]) -> dict[str, float]:
    values, total = sorted(weights), sum(weights.values())
    if len(values) <= _BARS:
        return {output.number(value): weights[value] for value in values}
    low, reached = values[0], 0.0
    high = next(
        value
        for value in values[1:]
        if (reached := reached + weights[value]) >= 0.99 * (total - weights[low])
    )
    whole = all(float(value).is_integer() for value in values)
    width = ceil((high - low + 1) / _BARS) if whole else (high - low) / _BARS
    last = min(_BARS, int((high - low) // width) + 1)
    gathered: dict[int, float] = defaultdict(float)
    for value in values:
        gathered[min(last, int((value - low) // width))] += weights[value]

    def label(at: int) -> str:
        start = low + at * width
        if at == last:
            return f"{output.number(start)} to {output.number(values[-1])}"
        return (
            output.number(start)
            if whole and width == 1
            else output.interval((start, start + width - whole))
        )

    return {label(at): gathered[at] for at in range(max(gathered) + 1)}
