"""A system's running totals, as metrics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from forklore.sim.engine.kit import Gauge, System, View


def metrics_of(table: str, totals: Callable[[View], object], **meanings: str) -> list[Gauge]:
    """A metric, `table.field`, for each named field of what `totals` returns."""
    return [
        Gauge(f"{table}.{field}", partial(_read, totals, field), meaning, metric=True)
        for field, meaning in meanings.items()
    ]


def measure(system: System[Any, Any], **meanings: str) -> None:
    """Make a metric of each named field of a system's state."""
    gauges = metrics_of(system.name, system.state, **meanings)
    system.gauges(lambda rules: gauges)


def _read(totals: Callable[[View], object], field: str, view: View) -> int:
    total: int = getattr(totals(view), field)
    return total
