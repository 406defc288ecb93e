"""What expressions, metrics and `show` can read of opposed-roll combat."""

from collections.abc import Iterator
from functools import partial

from forklore.sim.engine.kit import Gauge, Rules, Trait, View, asdict
from forklore.sim.systems.blocks.metrics import metrics_of
from forklore.sim.systems.games.opposed.state import hit_points, opposed

_RESULTS = {
    "won": ("won", "the side that started the latest fight won it"),
    "lost": ("lost", "the other side won it"),
    "stalemate": ("undecided", "it met the round cap"),
}


@opposed.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield Trait("hit_points", hit_points, "the hit points that they have left", flow="hit points")


@opposed.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for name, (result, meaning) in _RESULTS.items():
        yield Gauge(f"opposed.{name}", partial(_ended_as, result), meaning, metric=True)
    yield from metrics_of("opposed", opposed.state, rounds="the latest fight's rounds")
    yield Gauge(
        "opposed.over", lambda view: not _ended_as(None, view), "the latest fight has ended"
    )


def _ended_as(result: str | None, view: View) -> bool:
    return opposed.state(view).result == result


@opposed.shows
def _shown(view: View) -> object:
    state = opposed.state(view)
    field = {actor: asdict(stance) for actor, stance in state.field.items()}
    return {"rounds": state.rounds, "result": state.result, "turn": state.turn, "field": field}
