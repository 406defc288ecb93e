"""How far each power has been taken, and what a scenario can read of that."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import TypeAlias

from forklore.sim.engine.kit import (
    NUMBERS,
    Frozen,
    FrozenMap,
    Gauge,
    Plots,
    Problem,
    Register,
    Rulebook,
    Rules,
    System,
    Trait,
    View,
    suggest,
)
from forklore.sim.systems.blocks.characters import characters
from forklore.sim.systems.blocks.characters.roster import Member, for_kind
from forklore.sim.systems.mechanics.mutation.events import IntensityRaised, IntensitySettled
from forklore.sim.systems.mechanics.mutation.powers import SIDES
from forklore.sim.systems.mechanics.mutation.settings import AnyCase, Mutant, Mutation


class Level(Frozen):
    """`minimum` is None until the first reset that moves it: it is still `mutation.start`."""

    intensity: int
    minimum: int | None = None

    def floor(self, start: int) -> int:
        return start if self.minimum is None else self.minimum


Levels: TypeAlias = Register[str, FrozenMap[str, Level]]
"""By character and then by power, sorted. A power that was never raised is not there."""

Powers: TypeAlias = FrozenMap[str, tuple[str, ...]]
"""Those that each kind of character holds."""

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


@mutation.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    for power in mutation.settings(rules).powers:
        if any(power in sheet.powers for sheet in mutants.all(rules).values()):
            for read, meaning in ((intensity, "its Intensity now"), (minimum, "its minimum")):
                yield Trait(f"{power}.{read.__name__}", partial(_if_held, read, power), meaning)


def _if_held(read: Callable[[View, str, str], int], power: str, view: View, actor: str) -> int:
    return read(view, actor, power) if power in mutants(view, actor).powers else 0


@mutation.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    powers = FrozenMap({kind: sheet.powers for kind, sheet in mutants.all(rules).items()})
    mean = partial(_mean_minimum, powers)
    yield Gauge("mutation.minimum", mean, "the mean minimum of all powers held", metric=True)


def _mean_minimum(powers: Powers, view: View) -> Fraction:
    """Only the powers that were ever raised are looked at, since the rest are at the start."""
    start = mutation.settings(view).start
    held = characters.state(view).total(_how_many, powers)
    return Fraction(start * held + mutation.state(view).total(_growth, powers, start), held or 1)


def _how_many(_: str, one: Member, powers: Powers) -> int:
    return len(powers.get(one.kind, ()))


def _growth(actor: str, levels: FrozenMap[str, Level], powers: Powers, start: int) -> int:
    own = for_kind(powers, actor) or ()
    return sum([level.floor(start) - start for power, level in levels.items() if power in own])


def _held(view: View) -> list[tuple[str, str]]:
    return [(one, power) for one in characters.state(view) for power in mutants(view, one).powers]


@mutation.shows
def _shown(view: View) -> object:
    shown: dict[str, dict[str, object]] = {}
    for actor, power in _held(view):
        shown.setdefault(actor, {})[power] = {
            "intensity": intensity(view, actor, power),
            "minimum": minimum(view, actor, power),
        }
    return shown


def known_stats(rules: Rules) -> AnyCase:
    listed = (stat for one in characters.settings(rules).values() for stat in one.stats)
    return AnyCase([*mutation.settings(rules).stats, *listed])


@mutation.checks
def _check(rules: Rules) -> Iterator[Problem]:
    yield from _check_powers(rules)
    yield from _check_holders(rules)


def _check_powers(rules: Rules) -> Iterator[Problem]:
    # Other systems' stats are known by their traits, which may have a prefix.
    stats = AnyCase(
        [*known_stats(rules), *(t.rpartition(".")[2] for t in Rulebook.of(rules).names.traits)]
    )
    held = {power for sheet in mutants.all(rules).values() for power in sheet.powers}
    for key, power in mutation.settings(rules).powers.items():
        place = f"mutation.powers.{key}"
        for side, stat in (("helps", power.helps), ("hinders", power.hinders)):
            if not stat:
                yield Problem(place, f"'{side}' is missing")
            elif key in held and stat not in stats:
                cause = f"no character has the stat '{stat}', nor is it in mutation.stats"
                yield Problem(f"{place}.{side}", f"{cause}{suggest(stat, stats)}")
        if power.helps and power.helps == power.hinders:
            yield Problem(place, f"a power cannot both help and hinder '{power.helps}'")
        for ability, rank in power.abilities.items():
            if not 0 <= rank <= SIDES:
                cause = f"must be from 0 to {SIDES}, not {rank}"
                yield Problem(f"{place}.abilities.{ability}", cause)


def _check_holders(rules: Rules) -> Iterator[Problem]:
    powers = mutation.settings(rules).powers
    for kind, sheet in mutants.all(rules).items():
        place = f"characters.{kind}.powers"
        for key in sheet.powers:
            if key not in powers:
                yield Problem(place, f"there is no power '{key}'{suggest(key, powers)}")
        for one, other in combinations([key for key in sheet.powers if key in powers], 2):
            stats = powers[one].helps, powers[one].hinders
            shared = [stat for stat in stats if stat and powers[other].effect_on(stat)]
            if one == other:
                yield Problem(place, f"'{one}' is there twice")
            elif shared:
                cause = f"{one} and {other} clash: powers may share no stat, and both bend"
                yield Problem(place, f"{cause} {shared[0]}")


@mutation.plots
def _plotted(view: View) -> Plots:
    held = {f"{view.name(actor)}: {power}": (actor, power) for actor, power in _held(view)}
    return {
        "Intensity, at the day's peak": {line: intensity(view, *one) for line, one in held.items()},
        "Lowest possible Intensity": {line: minimum(view, *one) for line, one in held.items()},
    }
