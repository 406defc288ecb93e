"""What expressions, metrics, `show` and charts can read of powers."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from forklore.sim.engine.core.facts import PERSON, TEXT, Fact, list_of
from forklore.sim.engine.kit import FrozenMap, Gauge, Plots, Rulebook, Rules, Trait, View
from forklore.sim.systems.blocks.characters.state import Member, characters, for_kind
from forklore.sim.systems.mechanics.mutation.rules import abilities
from forklore.sim.systems.mechanics.mutation.state import (
    Level,
    intensity,
    minimum,
    mutants,
    mutation,
)

Powers: TypeAlias = FrozenMap[str, tuple[str, ...]]
"""Those that each kind of character holds."""


@mutation.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    for power in mutation.settings(rules).powers:
        if any(power in sheet.powers for sheet in mutants.all(rules).values()):
            now, least = (partial(_if_held, read, power) for read in (intensity, minimum))
            yield Trait(f"{power}.intensity", now, "its Intensity now", flow=f"{power} Intensity")
            yield Trait(f"{power}.minimum", least, "its minimum")


def _if_held(read: Callable[[View, str, str], int], power: str, view: View, actor: str) -> int:
    return read(view, actor, power) if power in mutants(view, actor).powers else 0


@mutation.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    """A stat or a counter of the scenario's own keeps the name."""
    if not Rulebook.of(rules).names.fact(PERSON, "abilities"):
        yield Fact("abilities", list_of(TEXT), abilities, "those that they have now", PERSON)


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


@mutation.plots
def _plotted(view: View) -> Plots:
    held = {f"{view.name(actor)}: {power}": (actor, power) for actor, power in _held(view)}
    return {
        "Intensity, at the day's peak": {line: intensity(view, *one) for line, one in held.items()},
        "Lowest possible Intensity": {line: minimum(view, *one) for line, one in held.items()},
    }
