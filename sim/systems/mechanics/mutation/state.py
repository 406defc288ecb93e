"""How far each power has been taken."""

from typing import TypeAlias

from forklore.sim.engine.kit import NUMBERS, Frozen, FrozenMap, Register, Rules, System, View
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.mechanics.mutation.events import IntensityRaised, IntensitySettled
from forklore.sim.systems.mechanics.mutation.settings import AnyCase, Mutant, Mutation


class Level(Frozen):
    """`minimum` is None until the first reset that moves it: it is still `mutation.start`."""

    intensity: int
    minimum: int | None = None

    def floor(self, start: int) -> int:
        return start if self.minimum is None else self.minimum


Levels: TypeAlias = Register[str, FrozenMap[str, Level]]
"""By character and then by power, sorted. A power that was never raised is not there."""

mutation = System(
    "mutation",
    "Powers that help one stat, hinder another, and grow for good",
    settings=Mutation,
    state=Register[str, FrozenMap[str, Level]],  # type: ignore[type-abstract]
)
mutants = mutation.sheet(Mutant)
mutation.asks_among(
    NUMBERS,
    "mutation.intensity",
    number="the Intensity",
    intensity="the power's Intensity now",
    odds_now="the present chance in 100 of passing",
    odds="the new chance",
)

_UNTOUCHED: FrozenMap[str, Level] = FrozenMap()


def intensity(view: View, actor: str, power: str) -> int:
    level = mutation.state(view).get(actor, _UNTOUCHED).get(power)
    return level.intensity if level else mutation.settings(view).start


def minimum(view: View, actor: str, power: str) -> int:
    level = mutation.state(view).get(actor, _UNTOUCHED).get(power)
    start = mutation.settings(view).start
    return level.floor(start) if level else start


@mutation.start
def _start(rules: Rules) -> Levels:
    return Register.of()


@mutation.on(IntensityRaised)
def _raised(levels: Levels, event: IntensityRaised) -> Levels:
    before = levels.get(event.actor, _UNTOUCHED).get(event.power)
    level = Level(event.intensity, before.minimum if before else None)
    return _with(levels, event.actor, event.power, level)


@mutation.on(IntensitySettled)
def _settled(levels: Levels, event: IntensitySettled) -> Levels:
    return _with(levels, event.actor, event.power, Level(event.minimum, event.minimum))


def _with(levels: Levels, actor: str, power: str, level: Level) -> Levels:
    own = FrozenMap(sorted((levels.get(actor, _UNTOUCHED) | {power: level}).items()))
    return levels.set(actor, own)


def known_stats(rules: Rules) -> AnyCase:
    listed = (stat for one in characters.settings(rules).values() for stat in one.stats)
    return AnyCase([*mutation.settings(rules).stats, *listed])
