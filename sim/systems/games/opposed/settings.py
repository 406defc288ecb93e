"""The numbers of opposed-roll combat, and what it adds to a character's table."""

from typing import Literal, TypeAlias, get_args

from attrs import astuple, frozen

from forklore.sim.engine.kit import FrozenMap, Given, SettingFormula, dice, omit_if_default, setting
from forklore.sim.systems.blocks.fights import Fights

Weapon: TypeAlias = Literal["paired", "one_of_a_pair", "ranged", "one_handed", "two_handed"]
Armour: TypeAlias = Literal["none", "light", "medium", "heavy"]
Policy: TypeAlias = Literal["all-out", "guarded", "counter-puncher"]
Defence: TypeAlias = Literal["block", "dodge", "counter", "none"]

MAX_MANEUVERS = 20
MAX_SPACES = 200


WINNERS = {"attacker": 1, "nobody": 0, "defender": -1}

_DEFENCE = Given.text("block, dodge, counter or none", lambda rules: get_args(Defence))
_STRIKE = Given("1 if the attack is a Strike")


class Damage(SettingFormula):
    reads = FrozenMap(
        actor=Given.someone("who deals it: the attacker, or whoever countered"),
        target=Given.someone("who takes it"),
        weapon=Given.text("the actor's", lambda rules: get_args(Weapon)),
        total=Given("the actor's roll, with its stat"),
        die=Given("the actor's roll alone"),
        against=Given("the total that it met"),
        reduction=Given("what the target's protection then takes off"),
        defence=_DEFENCE,
        strike=_STRIKE,
        countered=Given("1 if it is a Counter that lands"),
    )


class Tie(SettingFormula):
    reads = FrozenMap(
        actor=Given.someone("who attacks"),
        target=Given.someone("who defends"),
        total=Given("what both rolled"),
        defence=_DEFENCE,
        strike=_STRIKE,
        attacker=Given("1: the attack hits, as on any result above 0"),
        nobody=Given("0: it misses"),
        defender=Given("-1: it misses, and a Counter lands, as on any result below 0"),
    )


@frozen
class _DiceTable:
    def __attrs_post_init__(self) -> None:
        for expression in astuple(self):
            dice(expression).odds()  # policies compare the means, so each must have one


@frozen
class WeaponDice(_DiceTable):
    paired: str = setting("2d4", "the dice of paired weapons")
    one_of_a_pair: str = setting("d4", "the die of one of a pair, used alone")
    ranged: str = setting("d6", "the die of a ranged weapon")
    one_handed: str = setting("d8", "the die of a one-handed weapon")
    two_handed: str = setting("d10", "the die of a two-handed weapon")


@frozen
class DefenceDice(_DiceTable):
    shield: str = setting("d12", "the die of a Block")
    none: str = setting("d10", "the die of a Dodge with no armour")
    light: str = setting("d8", "the die of a Dodge in light armour")
    medium: str = setting("d6", "the die of a Dodge in medium armour")
    heavy: str = setting("d4", "the die of a Dodge in heavy armour")


@frozen
class Reductions:
    shield: int = setting(2, "the damage that a shield takes off", min=0)
    none: int = setting(0, "the damage taken off with no armour", min=0)
    light: int = setting(2, "the damage that light armour takes off", min=0)
    medium: int = setting(4, "the damage that medium armour takes off", min=0)
    heavy: int = setting(6, "the damage that heavy armour takes off", min=0)


@frozen
class Ranges:
    paired: int = setting(1, "the spaces that paired weapons reach", min=0)
    one_of_a_pair: int = setting(1, "the spaces that one of a pair reaches", min=0)
    ranged: int = setting(6, "the spaces that a ranged weapon reaches", min=0)
    one_handed: int = setting(1, "the spaces that a one-handed weapon reaches", min=0)
    two_handed: int = setting(1, "the spaces that a two-handed weapon reaches", min=0)


@frozen
class Attributes:
    melee: str = setting("forcefully", "the stat added to an Attack or a Strike in melee")
    ranged: str = setting("carefully", "the stat added to one with a ranged weapon")
    block: str = setting("boldly", "the stat added to a Block")
    dodge: str = setting("quickly", "the stat added to a Dodge")
    counter: str = setting("cleverly", "the stat added to a Counter")


@frozen
class Opposed(Fights):
    maneuvers: int = setting(3, "maneuvers a turn, at level 1", min=1, max=MAX_MANEUVERS)
    levels_per_maneuver: int = setting(4, "the levels that bring one maneuver more", min=1)
    guard: int = setting(1, "the maneuvers that a guarded fighter keeps back", min=0)
    first: Literal["toss", "starter", "foe"] = setting("toss", "which side has the first turn")
    spaces: int = setting(12, "the length of the line", min=2, max=MAX_SPACES)
    distance: int = setting(4, "the spaces between the sides at the start", min=0)
    weapon_dice: WeaponDice = setting({}, "what each weapon rolls")
    defence_dice: DefenceDice = setting({}, "what each protection rolls")
    reductions: Reductions = setting({}, "what each protection takes off the damage")
    ranges: Ranges = setting({}, "how far each weapon reaches")
    attributes: Attributes = setting({}, "which of a character's stats each roll adds")
    damage: Damage = setting("total", "what a hit deals, before reductions: total, die, ...")
    tie: Tie | None = omit_if_default(
        None, "who wins on equal totals: attacker, defender or nobody"
    )
    shield_reduces: Literal["always", "blocking"] = setting(
        "always", "when a shield takes damage off"
    )
    melee_reactions: bool = setting(False, "only melee weapons can Counter and Strike")

    def __attrs_post_init__(self) -> None:
        if self.distance >= self.spaces:
            raise ValueError(f"distance must be below spaces, {self.spaces}, not {self.distance}")


@frozen
class Fighter:
    weapon: Weapon = setting("one_handed", "what they fight with")
    armour: Armour = setting("none", "what they wear")
    shield: bool = setting(False, "they carry a shield")
    hit_points: int = setting(20, "their hit points when unhurt", min=1, max=100_000)
    speed: int = setting(3, "the spaces of one Move", min=0, max=MAX_SPACES)
    policy: Policy = setting("guarded", "how they spend their maneuvers")

    def __attrs_post_init__(self) -> None:
        if self.shield and self.weapon in ("paired", "two_handed"):
            raise ValueError(f"the weapon '{self.weapon}' leaves no hand for a shield")


@frozen
class Sheet:
    fighter: Fighter = setting({}, "how they fight by opposed rolls")
