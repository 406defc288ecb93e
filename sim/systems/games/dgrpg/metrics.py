"""What expressions, metrics and `show` can read of minions and their fights."""

from collections.abc import Callable, Iterator
from functools import partial

from forklore.sim.engine.core.facts import NUMBER, PERSON, Fact
from forklore.sim.engine.kit import Gauge, Rulebook, Rules, Trait, View, asdict
from forklore.sim.systems.blocks.characters.state import EXTRA
from forklore.sim.systems.blocks.metrics import metrics_of
from forklore.sim.systems.games.dgrpg.settings import ATTRIBUTES, Attribute
from forklore.sim.systems.games.dgrpg.state import (
    dgrpg,
    max_vigour,
    minion,
    score,
    sheets,
    spells_left,
)

_TRAITS: dict[str, tuple[Callable[[View, str], int], str]] = {
    "vigour": (lambda view, who: minion(view, who).vigour, "the Vigour that they have left"),
    "full_vigour": (max_vigour, "their Vigour when unhurt"),
    "minion_xp": (lambda view, who: minion(view, who).xp, "XP toward their next level"),
    "spells_left": (spells_left, "the spells that they can still cast today"),
}


@dgrpg.gauges
def _gauges(rules: Rules) -> list[Gauge]:
    return metrics_of(
        "dgrpg",
        lambda view: dgrpg.state(view).tally,
        won="the last fight was won",
        fights="how many fights there have been",
        wins="how many of them were won",
        rounds="the rounds of all fights together",
    )


@dgrpg.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    for attribute in ATTRIBUTES:
        yield Trait(attribute, partial(_score, attribute), f"their {attribute.upper()} score")
    for name, (read, meaning) in _TRAITS.items():
        flow = "Vigour" if name == "vigour" else ""
        yield Trait(name, partial(_once_generated, read), meaning, flow)


@dgrpg.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    """A stat or a counter of the scenario's own keeps the name."""
    if not Rulebook.of(rules).names.fact(PERSON, "extra"):
        meaning = "they are in this fight only, and are no character"
        yield Fact("extra", NUMBER, lambda view, who: EXTRA in who, meaning, PERSON)


def _score(attribute: Attribute, view: View, who: str) -> int:
    if who in dgrpg.state(view).minions:
        return score(view, who, attribute)
    return sheets(view, who).scores.get(attribute, 0)


def _once_generated(read: Callable[[View, str], int], view: View, who: str) -> int:
    return read(view, who) if who in dgrpg.state(view).minions else 0


@dgrpg.shows
def _shown(view: View) -> object:
    dungeon = dgrpg.state(view)
    minions, fight = dungeon.minions, dungeon.fight
    specialities = {who: list(one.specialities) for who, one in minions.items() if one.specialities}
    shown = asdict(dungeon.tally) | {"specialities": specialities}
    if fight:
        fighters = {
            who: {"vigour": minions[who].vigour, "conditions": list(minions[who].conditions)}
            for who in fight.order
        }
        shown["fight"] = {"round": fight.round, "fighters": fighters}
    return shown
