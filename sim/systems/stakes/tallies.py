"""A game's running totals, as metrics."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from forklore.sim.engine.kit import Gauge, System, View


def tallies(game: System[Any, Any], **meanings: str) -> Iterator[Gauge]:
    """A metric for each named field of the game's state."""
    for field, meaning in meanings.items():
        yield Gauge(f"{game.name}.{field}", partial(_read, game, field), meaning, metric=True)


def _read(game: System[Any, Any], field: str, view: View) -> int:
    total: int = getattr(game.state(view), field)
    return total
