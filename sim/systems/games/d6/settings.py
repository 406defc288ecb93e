"""The numbers of the d6 rules, and what they add to a character's table."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias, get_args

from attrs import fields_dict, frozen

from forklore.sim.engine.kit import (
    MAX_DAYS,
    FrozenMap,
    Given,
    OneOf,
    Rules,
    SettingFormula,
    omit_if_default,
    setting,
    suggest,
)
from forklore.sim.systems.blocks.fights import MAX_SIDE, Fights

Stat: TypeAlias = Literal["interact", "communicate", "behaviour"]
Method: TypeAlias = Literal["physical", "tech", "magic"]
Temperament: TypeAlias = Literal["dominant", "helpful", "cynical"]

TOP_STAT = 6
TOP_BONUS = 3
"""The most that one piece of equipment, or one effect of an environment, can give."""


@frozen
class Modifier:
    name: str = setting("", "what the story calls it; by default, its key")
    bonus: int = setting(1, "what it adds to a roll; negative for a penalty", min=-100, max=100)
    stat: Stat | None = setting(None, "the one stat that it applies to; by default, all")
    method: Method | None = setting(None, "makes it equipment, which helps only its own method")
    uses: int | None = setting(None, "the rolls that it is good for; 1 is single-use", min=1)
    days: int | None = setting(None, "the days that it lasts, once granted", min=1, max=MAX_DAYS)

    def __attrs_post_init__(self) -> None:
        if self.method and not 1 <= self.bonus <= TOP_BONUS:
            raise ValueError(f"equipment gives +1 to +{TOP_BONUS}, not {self.bonus:+}")


@frozen
class Environment:
    name: str = setting("", "what the story calls it; by default, its key")
    effects: dict[str, int] = setting({}, "what it adds for a temperament or a method, up to ±3")

    def __attrs_post_init__(self) -> None:
        known = (*get_args(Temperament), *get_args(Method))
        for key, bonus in self.effects.items():
            if key not in known:
                raise ValueError(f"'{key}' is no temperament or method{suggest(key, known)}")
            if abs(bonus) > TOP_BONUS:
                raise ValueError(f"an environment gives at most ±{TOP_BONUS}, not {bonus:+}")


@frozen
class Tasks:
    ladder: int = setting(2, "climbing a ladder")
    holding_on: int = setting(4, "holding on")
    sheer_climb: int = setting(8, "a sheer climb")
    tossed: int = setting(4, "catching or dodging something tossed")
    thrown: int = setting(7, "catching or dodging something thrown")
    very_fast: int = setting(10, "catching or dodging something very fast")
    bullet: int = setting(14, "catching or dodging a bullet")
    simple_device: int = setting(3, "working a simple device")
    complex_device: int = setting(6, "working a complex device")
    secured_device: int = setting(10, "working a secured device")


class Damage(SettingFormula):
    reads = FrozenMap(
        actor=Given.someone("who won the clash"),
        target=Given.someone("who lost it"),
        margin=Given("by how much"),
        fight=Given("1 in a fight, and 0 in an argument"),
    )


@frozen
class D6(Fights):
    max_modifier: int = setting(6, "the most that modifiers add to one roll", min=0, max=100)
    modifiers: dict[str, Modifier] = setting({}, "equipment, and other bonuses and penalties")
    environments: dict[str, Environment] = setting({}, "places that help or hinder")
    tasks: Tasks = setting({}, "the difficulty of a common task")
    jump_fall: int = setting(4, "a jump falls on this total or less; each point more is a metre")
    lifts: tuple[int, ...] = setting(
        [5, 10, 25, 50, 100, 200, 300], "the kilograms that each interact from 0 to 6 can lift"
    )
    insight_every: int = setting(2, "the margin for each degree of a listener's insight", min=1)
    one_roll: bool = setting(False, "a conflict is settled by one roll, and not on health")
    tie: Literal["reroll", "standstill"] = setting("reroll", "a tie in a one-roll conflict")
    damage: Damage | None = omit_if_default(None, "what a clash costs its loser, if not the margin")
    six_reaches: bool = setting(False, "a melee winner hurts a ranged foe on a natural 6")
    ignore_extra_voices: bool = setting(True, "in an argument, those who gang up are ignored")
    intercept_from: int = setting(
        3, "the least behaviour at which an ally intercepts", min=0, max=TOP_STAT + 1
    )

    def __attrs_post_init__(self) -> None:
        if len(self.lifts) != TOP_STAT + 1:
            raise ValueError(f"lifts needs a weight for each stat from 0 to {TOP_STAT}")
        if both := [key for key in self.modifiers if key in self.environments]:
            raise ValueError(f"'{both[0]}' names both a modifier and an environment")


def _modifiers(rules: Rules) -> Mapping[str, Modifier]:
    rule: D6 = rules.settings["d6"]
    return rule.modifiers


def _environments(rules: Rules) -> Mapping[str, Environment]:
    rule: D6 = rules.settings["d6"]
    return rule.environments


ModifierKey: TypeAlias = Annotated[str, OneOf("modifier", _modifiers)]
EnvironmentKey: TypeAlias = Annotated[str, OneOf("environment", _environments)]
TaskKey: TypeAlias = Annotated[str, OneOf("task", lambda rules: fields_dict(Tasks))]
BonusKey: TypeAlias = Annotated[
    str, OneOf("modifier or environment", lambda rules: [*_modifiers(rules), *_environments(rules)])
]


@frozen
class Sheet:
    interact: int = setting(3, "their stat for deeds and fights", min=0, max=TOP_STAT)
    communicate: int = setting(3, "their stat for words and minds", min=0, max=TOP_STAT)
    behaviour: int = setting(3, "how far they look out for others", min=0, max=TOP_STAT)
    health: int = setting(5, "their health when unhurt", min=1, max=1000)
    method: Method = setting("physical", "the kind of equipment that helps them")
    temperament: Temperament | None = setting(None, "what environments may play on")
    ranged: bool = setting(False, "they can fight from afar")
    opposes: int = setting(1, "the attackers whom they roll against", min=1, max=MAX_SIDE)
    carries: tuple[ModifierKey, ...] = setting([], "the modifiers that they always have")
    declines: tuple[BonusKey, ...] = setting([], "the bonuses that they never take")
    spends: Literal["when-useful", "always", "never"] = setting(
        "when-useful", "their policy for bonuses of few uses"
    )
