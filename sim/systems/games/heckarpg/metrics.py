"""What expressions, metrics and `show` can read of HeckaRPG."""

from collections.abc import Iterator
from functools import partial

from forklore.sim.engine.kit import Gauge, Rate, Rules, Trait, View, asdict
from forklore.sim.systems.blocks.metrics import metrics_of
from forklore.sim.systems.games.heckarpg.cards import strength
from forklore.sim.systems.games.heckarpg.events import Attribute
from forklore.sim.systems.games.heckarpg.state import heckarpg, hero


@heckarpg.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    rate = Rate(_passed, "no HeckaRPG check has been made", is_share=True)
    yield Gauge("heckarpg.pass_rate", rate, "the share of checks passed", metric=True)
    yield Gauge("heckarpg.checks", lambda view: heckarpg.state(view).checks, "checks made")
    yield from metrics_of(
        "heckarpg",
        heckarpg.state,
        passed="checks passed",
        revelations="how often the Watcher revealed something useful",
        knockouts="how often someone fell unconscious",
    )


def _passed(view: View) -> tuple[int, int]:
    party = heckarpg.state(view)
    return party.passed, party.checks


@heckarpg.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield Trait("heckarpg.determination", _determination, "0 is unconscious", flow="Determination")
    yield Trait("heckarpg.body_matches", partial(_strength, "body"), "cards that match their Body")
    yield Trait("heckarpg.mind_matches", partial(_strength, "mind"), "cards that match their Mind")


def _determination(view: View, actor: str) -> int:
    return hero(view, actor).determination


def _strength(attribute: Attribute, view: View, actor: str) -> int:
    return strength(hero(view, actor).cards(attribute))


@heckarpg.shows
def _shown(view: View) -> object:
    shown = asdict(heckarpg.state(view))
    cards = {
        actor: {"body": list(one.body), "mind": list(one.mind), "face_down": list(one.face_down)}
        for actor, one in sorted(shown.pop("heroes").items())
    }
    return shown | {"cards": cards}
