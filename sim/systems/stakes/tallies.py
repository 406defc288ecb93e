"""A game's running totals, as metrics and for `show`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from forklore.sim.engine.kit import Gauge, System, View


def tallies(game: System[Any, Any], **meanings: str) -> Iterator[Gauge]:
    """A metric for each named field of the game's state."""
    for field, meaning in meanings.items():
        yield Gauge(f"{game.name}.{field}", partial(_read, game, field), meaning, metric=True)


def by_name(state: Any) -> object:
    """A game's state as plain data, with the field names that a stored tuple lacks."""
    if hasattr(state, "_asdict"):
        return {field: by_name(part) for field, part in state._asdict().items()}
    return list(state) if isinstance(state, tuple) else state


def _read(game: System[Any, Any], field: str, view: View) -> int:
    total: int = getattr(game.state(view), field)
    return total
