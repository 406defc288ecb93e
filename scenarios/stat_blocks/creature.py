"""What a stat block was understood to mean. A test or a line here is in the script language."""

from textwrap import shorten
from typing import Any, NamedTuple, TypeAlias

from attrs import Factory, astuple, define, has

from forklore.scenarios.stat_blocks.block import Section

Stat: TypeAlias = int | str | list[str]

AREA, SMALL_AREA, ONE = "numbers.area_targets", "numbers.small_area_targets", "1"


class Damage(NamedTuple):
    dice: str
    type: str

    def dealt_to(self, target: str) -> str:
        return f'hurt(target = {target}, amount = {self.dice}, type = "{self.type}")'


@define
class Condition:
    """Unless it `lasts` some rounds, it stays for the fight. An action can end it, given a DC to `escape`."""

    name: str
    lasts: int | None = None
    repeats: bool = False
    escape: int = 0


@define
class Effect:
    """What befalls a victim, `foe`, who fails the save if there is one.

    One that `follows` needs the save before it to have been failed. `lines` are played last.
    One that `is_moot` does something with no bearing, such as a push.
    """

    tests: list[str] = Factory(list)
    follows: bool = False
    save: str = ""
    dc: int = 0
    damage: list[Damage] = Factory(list)
    conditions: list[Condition] = Factory(list)
    flags: list[str] = Factory(list)
    grapple: int = 0
    restrains: bool = False
    lines: list[str] = Factory(list)
    is_moot: bool = False

    @property
    def is_idle(self) -> bool:
        return not (self.damage or self.conditions or self.grapple or self.lines)


@define
class Strike:
    """`bloodied` is the damage at half hit points or fewer. `advantage` is a test of its `victim`,
    and `with_advantage` the dice that any advantage adds.
    """

    bonus: int
    ways: str
    is_spell: bool
    damage: list[Damage] = Factory(list)
    bloodied: list[Damage] = Factory(list)
    advantage: str = ""
    with_advantage: str = ""

    @property
    def is_ranged(self) -> bool:
        return self.ways == "ranged"


@define(eq=False)
class Limit:
    """Several moves may share one. `recharge` is the lowest face, and 1 is every turn."""

    recharge: int = 0
    per_day: int = 0

    def __bool__(self) -> bool:
        return bool(self.recharge or self.per_day)


class Step(NamedTuple):
    """A routine is not begun without a step that `is_needed`. Any other is passed over."""

    move: "Move"
    times: str = "1"
    is_needed: bool = False


Routine: TypeAlias = tuple[Step, ...]


@define(eq=False)
class Move:
    """Something to do: a strike, effects on `targets`, one of some `routines`, or ready `lines`.

    Its victim comes from `among`, a selection of `x`, if it can reach only some. If it `clings`, it
    is aimed at whoever is held. `charge` is the same move after a run-up.
    """

    name: str
    section: Section
    limit: Limit = Factory(Limit)
    cost: int = 1
    needs: list[str] = Factory(list)
    strike: Strike | None = None
    targets: str = ""
    among: str = ""
    clings: bool = False
    effects: list[Effect] = Factory(list)
    follow_up: "Move | None" = None
    charge: "Move | None" = None
    routines: list[Routine] = Factory(list)
    lines: list[str] = Factory(list)
    worth: float = 0
    extras: "Extras" = Factory(lambda: Extras())

    @property
    def has_effect(self) -> bool:
        return any(not effect.is_idle for effect in self.effects)

    @property
    def is_idle(self) -> bool:
        return not (self.has_effect or self.strike or self.routines or self.lines)

    def copy(self) -> "Move":
        """`deepcopy` would take a sixth of the time of reading a book."""
        return Move(*map(_copied, astuple(self, recurse=False)))


@define
class Extras:
    """What a passage adds to the template itself. A rule is a table without its name."""

    like: list[str] = Factory(list)
    stats: dict[str, Stat] = Factory(dict)
    rules: list[dict[str, str]] = Factory(list)
    linger: Damage | None = None


@define
class Creature:
    """`bursts` are moves that a rule plays. `no_bearing` names what cannot matter to a fight."""

    name: str
    like: list[str] = Factory(list)
    stats: dict[str, Stat] = Factory(dict)
    moves: list[Move] = Factory(list)
    rules: list[tuple[str, dict[str, str]]] = Factory(list)
    bursts: list[tuple[dict[str, str], Move]] = Factory(list)
    rampage: Move | None = None
    linger: Damage | None = None
    not_played: list[str] = Factory(list)
    no_bearing: list[str] = Factory(list)

    def leave_out(self, name: str, text: str) -> None:
        """The start of its text is enough to know it by."""
        quoted = shorten(text[:1000], 160, placeholder=" …")
        self.not_played.append(f"{name}: {quoted}" if quoted else name)

    def add(self, name: str, extras: Extras) -> None:
        self.like += [one for one in extras.like if one not in self.like]
        self.rules += [(name, rule) for rule in extras.rules]
        self.linger = extras.linger or self.linger
        for key, value in extras.stats.items():
            had = self.stats.get(key)
            if isinstance(had, list) and isinstance(value, list):
                value = [*dict.fromkeys([*had, *value])]
            self.stats[key] = value


def _copied(part: Any) -> Any:
    if has(type(part)):
        return type(part)(*map(_copied, astuple(part, recurse=False)))
    if isinstance(part, list):
        return [*map(_copied, part)]
    return dict(part) if isinstance(part, dict) else part
