"""A character's `runehack` table, and what they can do by sheet, species and career."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple, TypeAlias, get_args

from attrs import frozen

from forklore.sim.engine.kit import OneOf, Problem, Rules, View, setting
from forklore.sim.systems.blocks.characters.state import level
from forklore.sim.systems.games.runehack.settings import Ability, Attribute, Perk, Pillar, Runehack
from forklore.sim.systems.games.runehack.state import career, runehack

Species: TypeAlias = Literal["dwarf", "elf", "fairy", "goblin", "human", "orc", "runebot"]
Diet = Annotated[str, OneOf("diet", lambda rules: runehack.settings(rules).diets)]
Component = Annotated[str, OneOf("component", lambda rules: runehack.settings(rules).components)]
ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
PHYSICAL: tuple[Attribute, ...] = ("might", "agility")
_BORN_WITH: dict[Species | None, Ability] = {
    "dwarf": "tremorsense",
    "elf": "darkvision",
    "fairy": "flight",
}


@frozen
class Sheet:
    """A key for another species is ignored, so that one sheet can be tried as each of them."""

    species: Species | None = setting(None, "dwarf, elf, fairy, goblin, human, orc or runebot")
    might: int = setting(0, "an attribute; the tiny use Height instead", min=0)
    agility: int = setting(0, "an attribute; the tiny use Height instead", min=0)
    training: int = setting(0, "an attribute", min=0)
    comprehension: int = setting(0, "an attribute", min=0)
    hunch: int = setting(0, "an attribute, and the hunches that each day brings", min=0)
    height: int = setting(10, "for a fairy or a Small runebot: their Height")
    small: bool = setting(False, "for a runebot: it is Small, and so has Height")
    boost: Attribute | None = setting(
        None, "for a human or an orc: the attribute with +1; by default, the best with room for it"
    )
    diet: Diet | None = setting(None, "for a goblin: the diet that they start on", starting=True)
    components: tuple[Component, ...] = setting(
        [], "for a runebot: those to fit first, in order; the rest follow as they are listed"
    )
    core: int = setting(0, "their rank in this pillar", min=0, max=1000)
    freerunning: int = setting(0, "their rank in this pillar", min=0, max=1000)
    hacking: int = setting(0, "their rank in this pillar", min=0, max=1000)
    style: Literal["best", "reliable", "reckless"] = setting(
        "best", "which dice they pick: best (for the odds), reliable or reckless"
    )
    rerolls: bool = setting(True, "for a human: they spend hunches on failed rolls")
    focus: Pillar = setting("core", "the pillar that they raise when they may")
    trains: Attribute | None = setting(
        None, "the attribute that they raise when they may; by default, their best"
    )

    @property
    def tiny(self) -> bool:
        return self.species == "fairy" or (self.species == "runebot" and self.small)

    def boosted(self, rule: Runehack) -> Attribute | None:
        """The attribute to which their species adds."""
        if self.species not in ("human", "orc"):
            return None
        if self.boost:
            return self.boost
        room = rule.attribute_max - rule.species.boost
        able = (name for name in ATTRIBUTES if getattr(self, name) <= room)
        return max(able, key=lambda name: getattr(self, name), default=None)


@frozen
class _Keys:
    runehack: Sheet = setting({}, "their Runehack sheet")


_sheets = runehack.sheet(_Keys)


def sheet(view: View, actor: str) -> Sheet:
    return _sheets(view, actor).runehack


@runehack.checks
def _check(rules: Rules) -> Iterator[Problem]:
    rule = runehack.settings(rules)
    for key, keys in _sheets.all(rules).items():
        one, place = keys.runehack, f"characters.{key}.runehack"
        for name in ATTRIBUTES:
            boost = rule.species.boost * (name == one.boosted(rule))
            if (score := getattr(one, name) + boost) > rule.attribute_max:
                cause = f"must be at most {rule.attribute_max}, not {score}"
                yield Problem(f"{place}.{name}", cause + " with its boost" * bool(boost))
        if one.tiny and not rule.height.min <= one.height <= rule.height.max:
            cause = f"must be from {rule.height.min} to {rule.height.max}, not {one.height}"
            yield Problem(f"{place}.height", cause)


class Turn(NamedTuple):
    """`strides` are acts for moving only. A dash is a second move from one act."""

    acts: int
    strides: int
    dashes: int


def score(view: View, actor: str, attribute: Attribute) -> int:
    """An attribute. The tiny have no Might or Agility, so theirs read 0."""
    rule, one = runehack.settings(view), sheet(view, actor)
    if one.tiny and attribute in PHYSICAL:
        return 0
    written: int = getattr(one, attribute)
    boost = rule.species.boost if attribute == one.boosted(rule) else 0
    return written + boost + career(view, actor).raised.get(attribute, 0)


def rank(view: View, actor: str, pillar: Pillar) -> int:
    written: int = getattr(sheet(view, actor), pillar)
    return written + career(view, actor).raised.get(pillar, 0)


def diet_of(view: View, actor: str) -> str | None:
    """The diet whose trait a goblin has now."""
    one = sheet(view, actor)
    return (career(view, actor).diet or one.diet) if one.species == "goblin" else None


def components(view: View, actor: str) -> list[str]:
    """Those that a runebot's level has room for."""
    rule, one = runehack.settings(view), sheet(view, actor)
    if one.species != "runebot":
        return []
    earned = max(0, level(view, actor) - 1) // rule.species.runebot_levels
    wanted = list(dict.fromkeys((*one.components, *rule.components)))
    return wanted[: rule.species.runebot_components + earned]


def perks(view: View, actor: str) -> list[Perk]:
    rule = runehack.settings(view)
    if (eaten := diet_of(view, actor)) and eaten in rule.diets:
        return [rule.diets[eaten]]
    return [rule.components[key] for key in components(view, actor)]


def has(view: View, actor: str, ability: Ability) -> bool:
    born_with = _BORN_WITH.get(sheet(view, actor).species)
    return ability == born_with or any(ability in perk.grants for perk in perks(view, actor))


def turn_of(view: View, actor: str) -> Turn:
    rule, one = runehack.settings(view), sheet(view, actor)
    acts = max(1, rule.acts - rule.height.fewer_acts * one.tiny)
    return Turn(
        acts + sum(perk.acts for perk in perks(view, actor)),
        strides=rule.species.orc_strides if one.species == "orc" else 0,
        dashes=rule.species.fairy_dashes if one.species == "fairy" else 0,
    )


def hunches_left(view: View, actor: str) -> int:
    return max(0, score(view, actor, "hunch") - career(view, actor).hunches_spent)


def activities_left(view: View, actor: str) -> int:
    rule = runehack.settings(view)
    extra = rule.species.elf_activities if sheet(view, actor).species == "elf" else 0
    return max(0, rule.activities.per_day + extra - career(view, actor).activities_spent)
