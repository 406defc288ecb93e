"""What expressions, metrics and `show` can read of the d6 rules."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from forklore.sim.engine.kit import Gauge, Rules, Trait, View, asdict
from forklore.sim.systems.games.d6.rules import stat_of
from forklore.sim.systems.games.d6.settings import Stat
from forklore.sim.systems.games.d6.state import d6, health


@d6.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield Trait("health", health, "the health that they have left", flow="health")
    for stat in get_args(Stat):
        yield Trait(stat, partial(stat_of, stat=stat), "a d6 stat")


@d6.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    state = d6.state
    yield Gauge(
        "fight.won",
        lambda view: state(view).result == "won",
        "the side that started the latest conflict won it",
        metric=True,
    )
    yield Gauge(
        "fight.rounds", lambda view: state(view).rounds, "its rounds, ties counted", metric=True
    )
    yield Gauge(
        "fight.lost",
        lambda view: state(view).result == "lost",
        "the other side won the latest conflict",
    )
    yield Gauge("fight.over", lambda view: state(view).result is not None, "it has ended")
    yield Gauge(
        "fight.survivors",
        lambda view: state(view).survivors,
        "how many of the side that started it were left at its end",
    )
    yield Gauge(
        "d6.grade",
        lambda view: state(view).grade,
        "the latest check's grade: 1 to 6 for a pass, -1 to -6 for a failure",
    )
    yield Gauge(
        "d6.insight", lambda view: state(view).insight, "how much the latest listener learnt, 0-3"
    )


@d6.shows
def _shown(view: View) -> object:
    state = d6.state(view)
    under_way = asdict(state.conflict) if state.conflict else None
    return {
        "grade": state.grade,
        "insight": state.insight,
        "modifiers": {
            actor: {key: asdict(held) for key, held in hand.items()}
            for actor, hand in state.held.items()
        },
        "fight": {"rounds": state.rounds, "result": state.result, "under_way": under_way},
    }
