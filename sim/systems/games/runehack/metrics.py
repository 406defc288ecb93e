"""What expressions, metrics and `show` can read of Runehack."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from forklore.sim.engine.kit import Rules, Trait, View
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.metrics import measure
from forklore.sim.systems.games.runehack import sheets
from forklore.sim.systems.games.runehack.settings import PILLARS, Ability
from forklore.sim.systems.games.runehack.sheets import ATTRIBUTES, sheet
from forklore.sim.systems.games.runehack.state import career, runehack

_TALLIES = {
    "checks": "checks made",
    "passes": "checks passed",
    "runs": "courses run",
    "arrivals": "runs that reached the goal in time",
    "run_turns": "turns spent on runs",
    "hacks": "hacks tried",
    "break_ins": "hacks that got in",
}


measure(runehack, **_TALLIES)


@runehack.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    for name in ATTRIBUTES:
        yield Trait(f"runehack.{name}", partial(sheets.score, attribute=name), "an attribute")
    for pillar in PILLARS:
        yield Trait(f"runehack.{pillar}", partial(sheets.rank, pillar=pillar), "a pillar's rank")
    for ability in get_args(Ability):
        yield Trait(
            f"runehack.{ability}", partial(sheets.has, ability=ability), "they have this ability"
        )
    yield Trait("runehack.tiny", lambda view, actor: sheet(view, actor).tiny, "they have Height")
    yield Trait("runehack.height", _height, "their Height, or 0 if they are not tiny")
    yield Trait(
        "runehack.acts",
        lambda view, actor: sheets.turn_of(view, actor).acts,
        "their acts in a turn",
    )
    yield Trait("runehack.hunches", sheets.hunches_left, "how many are left today")
    yield Trait("runehack.activities", sheets.activities_left, "how many are left today")


def _height(view: View, actor: str) -> int:
    one = sheet(view, actor)
    return one.height if one.tiny else 0


@runehack.shows
def _shown(view: View) -> object:
    """The characters' numbers are traits, and are shown with the characters."""
    perks = {
        actor: {
            "diet": sheets.diet_of(view, actor),
            "eating": career(view, actor).eating,
            "components": sheets.components(view, actor),
        }
        for actor in characters.state(view)
    }
    held = {actor: {key: one[key] for key in one if one[key]} for actor, one in perks.items()}
    tallies = {name: getattr(runehack.state(view), name) for name in _TALLIES}
    return tallies | {"perks": {actor: one for actor, one in held.items() if one}}
