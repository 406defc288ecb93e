"""The skills that have grown, and how many people have been faced."""

from collections.abc import Iterator
from functools import partial

from forklore.sim.engine.kit import (
    PEOPLE,
    YES_OR_NO,
    Frozen,
    FrozenMap,
    Register,
    Rules,
    System,
    Trait,
    View,
    replace,
)
from forklore.sim.systems.blocks.metrics import measure
from forklore.sim.systems.mechanics.gatherings.events import GatheringFaced, SkillGrew
from forklore.sim.systems.mechanics.gatherings.settings import Gatherings, Sheet


class State(Frozen):
    """`grown` is by character and then by skill. Any other skill is as its sheet has it."""

    grown: Register[str, FrozenMap[str, int]] = Register.of()
    faced: int = 0
    affected: int = 0


gatherings = System(
    "gatherings", "Skills that count people, not points", settings=Gatherings, state=State
)
gatherings.asks_among(YES_OR_NO, "gatherings.cover")
gatherings.asks_among(PEOPLE, "gatherings.pick")

_sheets = gatherings.sheet(Sheet)


def skills(view: View, actor: str) -> dict[str, int]:
    return _sheets(view, actor).skills | gatherings.state(view).grown.get(actor, {})


def places(view: View, actor: str, skill: str) -> int:
    """How many people a skill can affect at once."""
    return skills(view, actor).get(skill, 0)


def skill_names(rules: Rules) -> list[str]:
    return list(dict.fromkeys(name for one in _sheets.all(rules).values() for name in one.skills))


@gatherings.on(GatheringFaced)
def _faced(state: State, event: GatheringFaced) -> State:
    faced = len(event.affected) + len(event.resisted) + len(event.unreached)
    return State(state.grown, state.faced + faced, state.affected + len(event.affected))


@gatherings.on(SkillGrew)
def _grew(state: State, event: SkillGrew) -> State:
    # Sorted, so that the order in which skills grew does not tell equal worlds apart.
    own = state.grown.get(event.actor, FrozenMap()).set(event.skill, event.places)
    grown = state.grown.set(event.actor, FrozenMap(sorted(own.items())))
    return replace(state, grown=grown)


measure(gatherings, faced="people faced", affected="people affected")


@gatherings.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    for name in skill_names(rules):
        yield Trait(f"skills.{name}", partial(places, skill=name), "people affected at once")


@gatherings.shows
def _shown(view: View) -> object:
    """Skills are traits, and are shown with the characters."""
    state = gatherings.state(view)
    return {"faced": state.faced, "affected": state.affected}
