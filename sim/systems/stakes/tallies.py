"""A game's running totals, as metrics and for `show`."""

from functools import partial
from typing import Any

from forklore.sim.engine.kit import Gauge, System, View


def measure(game: System[Any, Any], **meanings: str) -> None:
    """Make a metric of each named field of the game's state, and show all its fields by name."""
    gauges = [
        Gauge(f"{game.name}.{field}", partial(_read, game, field), meaning, metric=True)
        for field, meaning in meanings.items()
    ]
    game.gauges(lambda rules: gauges)
    game.shows(lambda view: _by_name(game.state(view)))


def _by_name(state: Any) -> object:
    """A game's state as plain data, with the field names that a stored tuple lacks."""
    if hasattr(state, "_asdict"):
        return {field: _by_name(part) for field, part in state._asdict().items()}
    return list(state) if isinstance(state, tuple) else state


def _read(game: System[Any, Any], field: str, view: View) -> int:
    total: int = getattr(game.state(view), field)
    return total
