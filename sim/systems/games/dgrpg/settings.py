"""A minion's sheet, the four classes, and the numbers of generation, tasks, combat and levels.

The numbers behind the classes' specialities are all house rulings.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args

from attrs import frozen

from forklore.sim.engine.kit import (
    MAX_DAYS,
    FrozenMap,
    Given,
    Script,
    SettingFormula,
    dice,
    listed,
    omit_if_default,
    setting,
)
from forklore.sim.systems.blocks.turns import Aim

Attribute: TypeAlias = Literal["brute", "deft", "gutsy", "clever", "wily", "stub"]
ClassName: TypeAlias = Literal["grunt", "sneak", "creep", "jinx"]
Speciality: TypeAlias = Literal[
    "intimidation",
    "damage",
    "protection",
    "discipline",
    "frenzy",
    "traps",
    "ambush",
    "trading",
    "command",
    "blame",
    "blasts",
    "hexes",
    "utility",
]
Resolve: TypeAlias = Literal["never", "cornered", "always"]
ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
TOP_SCORE = 20
SPECIALITIES: dict[ClassName | None, tuple[tuple[Speciality, ...], ...]] = {
    "grunt": (("intimidation",), ("damage", "protection"), ("discipline", "frenzy")),
    "sneak": (("traps", "ambush"),),
    "creep": (("trading", "command"), ("blame",)),
    "jinx": (("blasts", "hexes", "utility"),),
    None: (),
}
"""A member of a class has one speciality from each of its groups."""
Scheme: TypeAlias = Literal["default", "flat1", "flat2", "dice", "raw"]
TARGETS = {"trivial": 1, "easy": 5, "standard": 10, "taxing": 15, "daunting": 19}
GAPS = {"trivial": 3, "easy": 5, "standard": 10, "taxing": 15, "daunting": 20}
WEAPONS = {"fists": "d2", "dagger": "d4", "club": "d6", "sword": "d8", "axe": "d10"}
ARMOURS = {"none": 0, "leather": 1, "mail": 2, "plate": 4}
DEFT_CAPS = {"leather": 2, "mail": 1, "plate": 0}


def _score(meaning: str) -> Any:
    return setting(None, f"{meaning}; generated, if left out", min=1, max=TOP_SCORE, starting=True)


@frozen
class Sheet:
    minion_class: ClassName | None = setting(None, "grunt, sneak, creep or jinx", starting=True)
    specialities: tuple[Speciality, ...] = setting(
        [], "those of their class that they take; the rest are chosen at random", starting=True
    )
    brute: int | None = _score("BRUTE: force")
    deft: int | None = _score("DEFT: agility")
    gutsy: int | None = _score("GUTSY: endurance, and resisting poison")
    clever: int | None = _score("CLEVER: wits, persuasion and magic")
    wily: int | None = _score("WILY: reactions, bureaucracy and shifting blame")
    stub: int | None = _score("STUB: giving and resisting orders")
    max_vigour: int | None = setting(
        None, "their Vigour at level 1, in place of their class's and GUTSY's", min=1, max=10_000
    )
    wields: str = setting("club", "their weapon, from dgrpg.combat.weapons")
    wears: str = setting("none", "their armour, from dgrpg.combat.armours")
    weapon_enchantment: int = setting(0, "added to the damage that they deal", min=-100, max=100)
    armour_enchantment: int = setting(0, "taken from the damage done to them", min=-100, max=100)
    fights_on: Resolve = setting(
        "cornered", "at 0 Vigour: never, always, or when cornered as the last of their side"
    )
    picks_on: Aim = setting("weakest", "whom they attack: the weakest, the strongest, or random")

    def __attrs_post_init__(self) -> None:
        groups = SPECIALITIES[self.minion_class]
        for speciality in self.specialities:
            if not any(speciality in group for group in groups):
                raise ValueError(f"'{speciality}' needs minion_class = \"{_class_of(speciality)}\"")
        for group in groups:
            if len(taken := [f"'{one}'" for one in group if one in self.specialities]) > 1:
                raise ValueError(f"a {self.minion_class} takes only one of {listed(taken)}")

    @cached_property
    def scores(self) -> dict[Attribute, int]:
        """The attributes that the table gives."""
        return {name: score for name in ATTRIBUTES if (score := getattr(self, name))}


def _class_of(speciality: Speciality) -> ClassName | None:
    return next(name for name, groups in SPECIALITIES.items() if speciality in sum(groups, ()))


def amount(default: int, help: str, least: int = 0) -> Any:
    return setting(default, help, min=least, max=1000)


def _vigour(default: int) -> Any:
    return amount(default, "Vigour at level 1, before the GUTSY modifier", least=1)


def _growth(default: int) -> Any:
    return amount(default, "Vigour gained with each level")


def _prizes(*default: Attribute) -> Any:
    return setting(list(default), "the attributes that they give their best scores to, in order")


@frozen
class Classless:
    vigour: int = _vigour(6)
    vigour_per_level: int = _growth(2)
    prizes: tuple[Attribute, ...] = _prizes()


@frozen
class Grunt(Classless):
    vigour: int = _vigour(10)
    vigour_per_level: int = _growth(4)
    prizes: tuple[Attribute, ...] = _prizes("brute", "gutsy", "deft")
    intimidation_target: int = amount(10, "the BRUTE task that cows a foe as a fight opens")
    intimidation_penalty: int = amount(2, "taken from the attacks of a foe who is cowed")
    damage_bonus: int = amount(4, "added to the damage of a Grunt who specialises in it")
    protection_armour: int = amount(1, "added to a protector's armour")
    discipline_defence: int = amount(2, "added to the number that hits a disciplined Grunt")
    frenzy_at: Fraction = setting(
        "0.5", "the share of Vigour at or below which frenzy takes hold", min=0, max=1
    )
    frenzy_bonus: int = amount(3, "added to attacks and damage in a frenzy")
    frenzy_exposure: int = amount(2, "taken from the number that hits a Grunt in a frenzy")


@frozen
class Sneak(Classless):
    vigour: int = _vigour(8)
    vigour_per_level: int = _growth(3)
    prizes: tuple[Attribute, ...] = _prizes("deft", "wily", "brute")
    trap_target: int = amount(12, "the DEFT task that gets a foe past a trap")
    trap_damage: str = setting("2d6", "the dice of a trap")
    ambush_initiative: int = amount(10, "added to an ambusher's initiative")
    ambush_edges: int = amount(3, "an ambusher's tactical edges, until their first hit")
    ambush_damage: str = setting("2d6", "dice added to an ambusher's first hit")

    def __attrs_post_init__(self) -> None:
        dice(self.trap_damage)
        dice(self.ambush_damage)


@frozen
class Lackey(Sheet):
    max_vigour: int | None = setting(3, "their Vigour", min=1, max=10_000)
    fights_on: Resolve = setting("never", "at 0 Vigour: never, always, or when cornered")


@frozen
class Creep(Classless):
    vigour: int = _vigour(7)
    prizes: tuple[Attribute, ...] = _prizes("wily", "stub", "clever")
    command_target: int = amount(5, "the STUB task that brings lesser minions to a fight")
    lackeys: int = setting(1, "how many lesser minions answer, at level 1", min=0, max=10)
    levels_per_lackey: int = amount(3, "one more answers for every so many levels", least=1)
    lackey: Lackey = setting({}, "what a lesser minion is like")
    trading_target: int = amount(5, "the CLEVER task that trades a favour for the loan of armour")
    trading_armour: int = amount(4, "added to a trader's armour for that fight")
    trading_cut: Fraction = setting(
        "0.25", "with [favours]: the share of a price that a trader haggles", min=0, max=1
    )
    blame_target: int = amount(8, "the WILY task that shifts blame")


@frozen
class Jinx(Classless):
    prizes: tuple[Attribute, ...] = _prizes("clever", "deft", "stub")
    spells: int = amount(2, "spells a day, at level 1")
    levels_per_spell: int = amount(2, "one more a day for every so many levels", least=1)
    spell_target: int = amount(10, "the CLEVER task that lands a blast or a weakening")
    blast_damage: str = setting("d6", "the dice of a blast, which no armour stops")
    blast_reach: int = amount(2, "how many foes a blast reaches", least=1)
    bolstering: int = amount(4, "added to the attacks and damage of an ally who is bolstered")
    weakening: int = amount(4, "taken from the attacks and damage of a foe who is weakened")

    def __attrs_post_init__(self) -> None:
        dice(self.blast_damage)


def _fill_in(settings: object, **published: Mapping[str, object]) -> None:
    """A scenario's entries add to the published ones, which are listed and logged like any other."""
    for name, entries in published.items():
        object.__setattr__(settings, name, FrozenMap({**entries, **getattr(settings, name)}))


@frozen
class Generation:
    method: Literal["3d6", "4d6", "ten-rolls", "point-buy"] = setting(
        "3d6", "3d6; 4d6, dropping the lowest; the best six of ten-rolls; or point-buy"
    )
    arrange: bool = setting(False, "rolled scores are placed by choice, not in the order rolled")
    spare_rolls: int = setting(4, "ten-rolls: how many rolls are thrown away", min=0, max=100)
    points: int = setting(69, "point-buy: what the six scores add up to", min=18, max=108)
    lean: int = setting(3, "point-buy: how far above an even share a prized score is", min=0)
    extra_score: int = setting(10, "any attribute that an extra lacks", min=1, max=TOP_SCORE)


@frozen
class Modifiers:
    """Each table has an entry for every score from 1 to 20."""

    scheme: Scheme = setting("default", "default, flat1, flat2, dice or raw")
    default: tuple[int, ...] = setting(
        [-3, -3, -3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 3], "by score, from 1"
    )
    flat1: tuple[int, ...] = setting(
        [-9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9], "by score, from 1"
    )
    flat2: tuple[int, ...] = setting(
        [-5, -4, -4, -3, -3, -2, -2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5], "by score, from 1"
    )
    dice: tuple[int, ...] = setting(
        [-10, -10, -8, -8, -6, -6, -4, -4, 0, 0, 0, 0, 4, 4, 6, 6, 8, 8, 10, 10],
        "the die's sides by score, from 1; a negative one is taken away",
    )
    raw_target: int = amount(10, "raw: how much higher every task's target is")

    def __attrs_post_init__(self) -> None:
        for name in ("default", "flat1", "flat2", "dice"):
            table = getattr(self, name)
            if len(table) != TOP_SCORE or max(map(abs, table)) > 1000:
                raise ValueError(f"'{name}' needs {TOP_SCORE} numbers, each from -1000 to 1000")


@frozen
class Tasks:
    targets: dict[str, int] = setting(TARGETS, "the number to exceed; yours add to these")
    gaps: dict[str, int] = setting(GAPS, "the widest gap, in feet, that is a jump this difficult")
    most_modifiers: int = amount(3, "how many modifiers count, in each direction")
    most_points: int = amount(5, "how many points of modifiers count, in each direction")
    knack_bonus: int = amount(2, "the modifier for having the speciality that a task calls for")
    near_miss: int = amount(0, "a miss by up to this much is a success at a cost; 0 for never")
    cost: Script = setting([{"action": "dgrpg.harm", "damage": 1}], "what a near miss costs")

    def __attrs_post_init__(self) -> None:
        _fill_in(self, targets=TARGETS, gaps=GAPS)
        for name in self.gaps:
            if name not in self.targets:
                raise ValueError(f"gaps.{name} needs a difficulty of that name in 'targets'")


class Damage(SettingFormula):
    reads = FrozenMap(
        actor=Given.someone("who attacks"),
        target=Given.someone("who is hit"),
        roll=Given("the weapon's dice"),
        bonus=Given("BRUTE, enchantment, frenzy, hexes and specialities"),
        armour=Given("what the target's armour stops"),
        margin=Given("by how much the attack exceeded the defence"),
    )


@frozen
class Combat:
    defence: int = amount(15, "an attack must exceed this, plus the defender's DEFT modifier")
    attack_adds: Literal["brute", "deft", "nothing"] = setting(
        "brute", "the modifier that an attacker adds: brute, deft or nothing"
    )
    edge_bonus: int = amount(1, "what each tactical edge adds to an attack")
    most_edges: int = amount(3, "how many tactical edges count")
    outnumbering_edges: int = amount(1, "tactical edges for being on the larger side")
    damage: Damage | None = omit_if_default(None, "what a hit deals, if not roll + bonus - armour")
    least_damage: int = amount(0, "armour cannot bring a hit's damage below this")
    weapons: dict[str, str] = setting(WEAPONS, "a weapon's dice; yours add to these")
    armours: dict[str, int] = setting(ARMOURS, "the damage that it stops; yours add to these")
    deft_caps: dict[str, int] = setting(DEFT_CAPS, "the highest DEFT modifier in this armour")
    round_seconds: int = amount(5, "how long a round lasts, for the story", least=1)
    max_rounds: int = setting(100, "a fight is cut short after this many", min=1, max=10_000)

    def __attrs_post_init__(self) -> None:
        _fill_in(self, weapons=WEAPONS, armours=ARMOURS, deft_caps=DEFT_CAPS)
        for damage in self.weapons.values():
            dice(damage)
        for name in self.deft_caps:
            if name not in self.armours:
                raise ValueError(f"deft_caps.{name} needs an armour of that name in 'armours'")


@frozen
class Vigour:
    survival_target: int = amount(10, "the GUTSY task that staves off death")
    days_out: int = setting(2, "days out of action, the first included", min=1, max=MAX_DAYS)
    rest: int = amount(2, "Vigour regained at each daily reset")


@frozen
class Levels:
    xp_per_level: int = amount(10, "the next level takes this much XP, times the present one", 1)
    xp_per_foe: int = amount(1, "XP to each winner of a fight, for each level of each foe")
    top: int = amount(10, "the highest level that XP reaches")


@frozen
class Dgrpg:
    generation: Generation = setting({}, "how attributes are generated, for whoever has none yet")
    modifiers: Modifiers = setting({}, "what a score is worth")
    tasks: Tasks = setting({}, "tasks")
    combat: Combat = setting({}, "combat")
    vigour: Vigour = setting({}, "wounds, death and rest")
    levels: Levels = setting({}, "experience")
    grunt: Grunt = setting({}, "the Grunt")
    sneak: Sneak = setting({}, "the Sneak")
    creep: Creep = setting({}, "the Creep")
    jinx: Jinx = setting({}, "the Jinx")
    classless: Classless = setting({}, "anyone with no class")

    def of_class(self, name: ClassName | None) -> Classless:
        found: Classless = getattr(self, name or "classless")
        return found
