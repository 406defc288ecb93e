"""Characters' settings and state, and the questions that other systems ask of them."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from attrs import frozen

from forklore.events.register import SMALL
from forklore.sim.dice.syntax import bounded
from forklore.sim.engine.kit import (
    ForkloreError,
    Frozen,
    Refused,
    Register,
    Rulebook,
    Rules,
    System,
    View,
    omit_if_default,
    replace,
    round_half_up,
    setting,
    suggest,
)
from forklore.sim.engine.language.formulas import Stat, TextList
from forklore.sim.systems.blocks.characters import events

T = TypeVar("T")


@frozen
class Expected:
    about: str = setting("", "what the stat is, for the message that refuses it")
    required: bool = omit_if_default(False, "whether it must be given")
    min: int | None = omit_if_default(None, "the least that it may be given as")
    max: int | None = omit_if_default(None, "the most that it may be given as")


@frozen
class Character:
    name: str = setting("", "what the story calls them; by default, their key", starting=True)
    side: str = setting("players", "the side that they are on", starting=True)
    level: int = setting(1, "their level at the start", min=0, max=1000, starting=True)
    count: int | None = setting(
        None,
        "makes this a kind, with so many at the start: goblin_1, goblin_2; 0 for recruits only",
        min=0,
        max=1000,
        starting=True,
    )
    stats: dict[str, int | Stat | TextList] = setting(
        {},
        "a number, a formula, dice, or a list of texts; one that is not listed is 0, or empty",
        lasting=True,
    )
    expects: dict[str, Expected] = omit_if_default(
        {}, "by stat, what a template asks of those who are like it", listed=False
    )
    not_played: tuple[str, ...] = omit_if_default(
        [], "what they can do that the rules leave out; it is shown with every result"
    )


class Member(Frozen):
    """`places` counts those who came earlier: of everyone, of their side, and of their kind."""

    kind: str
    name: str
    side: str
    level: int
    places: tuple[int, int, int]
    status: Literal["standing", "out", "dead", "retired"] = "standing"
    out_until: int | None = None


Roster: TypeAlias = Register[str, Member]

characters = System(
    "characters",
    "Who is in the campaign",
    settings=dict[str, Character],
    state=Register[str, Member],  # type: ignore[type-abstract]
)


def display_name(kind: str, character: Character, number: int | None = None) -> str:
    name = character.name or kind.replace("_", " ").capitalize()
    return name if number is None else f"{name} {number}"


def _founders(rules: Rules) -> Iterator[events.CharacterJoined]:
    for kind, one in characters.settings(rules).items():
        for number in [None] if one.count is None else range(1, one.count + 1):
            actor = kind if number is None else f"{kind}_{number}"
            yield events.CharacterJoined(
                actor, kind, display_name(kind, one, number), one.side, one.level
            )


@characters.start
def _start(rules: Rules) -> Roster:
    roster: Roster = Register.of()
    for founder in _founders(rules):
        roster = _joined(roster, founder)
    return roster


@characters.on(events.CharacterJoined)
def _joined(roster: Roster, event: events.CharacterJoined) -> Roster:
    places = len(roster), roster.total(belongs, event.side), roster.total(belongs, event.kind)
    return roster.set(event.actor, Member(event.kind, event.name, event.side, event.level, places))


def _changed(roster: Roster, actor: str, **fields: Any) -> Roster:
    return roster.set(actor, replace(roster[actor], **fields))


@characters.on(events.LevelGained)
def _levelled(roster: Roster, event: events.LevelGained) -> Roster:
    return _changed(roster, event.actor, level=event.level)


@characters.on(events.CharacterFelled)
def _felled(roster: Roster, event: events.CharacterFelled) -> Roster:
    return _changed(roster, event.actor, status="out", out_until=event.until)


@characters.on(events.CharacterRecovered)
def _recovered(roster: Roster, event: events.CharacterRecovered) -> Roster:
    return _changed(roster, event.actor, status="standing", out_until=None)


@characters.on(events.CharacterDied)
def _died(roster: Roster, event: events.CharacterDied) -> Roster:
    return _changed(roster, event.actor, status="dead", out_until=None)


@characters.on(events.CharacterRetired)
def _retired(roster: Roster, event: events.CharacterRetired) -> Roster:
    return _changed(roster, event.actor, status="retired", out_until=None)


EXTRA = "#"
"""Marks the key of someone who is in one fight only, and on no roster. The fight judges them."""


def member(view: View, actor: str) -> Member:
    roster: Roster = view.slices[characters.name]  # the hottest line of a long campaign
    try:
        return roster[actor]
    except KeyError:
        if EXTRA in actor:
            cause = "an extra has only the numbers of its fight"
            raise ForkloreError(
                cause, hint="test for one first, as in 'not target.extra'"
            ) from None
        raise ForkloreError(f"'{actor}' is not one character{suggest(actor, roster)}") from None


ANY = ("standing", "out", "dead", "retired")
ALIVE = ("standing", "out", "retired")
PRESENT = ("standing", "out")
STANDING = ("standing",)


def belongs(_: str, one: Member, group: str | None, statuses: tuple[str, ...] = ANY) -> bool:
    """A group is a side or a kind, or None for everyone."""
    return one.status in statuses and group in (None, one.side, one.kind)


def members(view: View, group: str | None, statuses: tuple[str, ...] = ANY) -> list[str]:
    return [*line_up(view, group, statuses)]


def line_up(view: View, group: str | None, statuses: tuple[str, ...] = ANY) -> tuple[str, ...]:
    """Those whom a character's key, a kind or a side stands for, in the order that they came."""
    roster = characters.state(view)
    if group and group in roster:
        return (group,) if roster[group].status in statuses else ()
    return roster.recall(_lined_up, group, statuses)


def standing(view: View, group: str | None) -> list[str]:
    return members(view, group, STANDING)


def _lined_up(roster: Roster, group: str | None, statuses: tuple[str, ...]) -> tuple[str, ...]:
    if len(roster) <= SMALL:
        return tuple([key for key, one in roster.items() if belongs(key, one, group, statuses)])
    found = roster.where(belongs, group, statuses)
    return tuple(sorted(found, key=lambda actor: found[actor].places))


def for_kind(by_kind: Mapping[str, T], actor: str) -> T | None:
    """A character's entry in a table of all the kinds. Their key tells which, without the roster."""
    return by_kind[actor] if actor in by_kind else by_kind.get(actor.rpartition("_")[0])


def is_standing(view: View, actor: str) -> bool:
    return member(view, actor).status == "standing"


def is_alive(view: View, actor: str) -> bool:
    return member(view, actor).status != "dead"


def is_present(view: View, actor: str) -> bool:
    """They have neither died nor retired."""
    return member(view, actor).status in PRESENT


def require_present(view: View, actor: str) -> None:
    if not is_present(view, actor):
        raise Refused(f"{view.name(actor)} is {member(view, actor).status}")


def require_standing(view: View, actor: str) -> None:
    if reason := view.rules.cast.unable(view, actor):
        raise Refused(reason)


def level(view: View, actor: str) -> int:
    return member(view, actor).level


def side(view: View, actor: str) -> str:
    return member(view, actor).side


def stat_of(view: View, actor: str, name: str) -> int | Stat | tuple[str, ...]:
    """Every reading of a stat comes here. It gives a number, dice or texts, and 0 if they have none."""
    found = characters.settings(view)[member(view, actor).kind].stats.get(name, 0)
    if isinstance(found, Stat) and not found.rolls:
        found = int(bounded(round_half_up(found.of(view, {"actor": actor}))))
    if name in view.rules.stat_additions:
        found = view.rules.stat_additions[name](view, actor, found)
    return found


def stat(view: View, actor: str, name: str) -> int:
    found = stat_of(view, actor, name)
    if not isinstance(found, int):
        what = "a list" if isinstance(found, tuple) else "dice"
        place = f"characters.{member(view, actor).kind}.stats.{name}"
        raise ForkloreError(f"{place}: this rule needs a plain number, and not {what}")
    return found


def _stats_where(rules: Rules, holds: Callable[[Any], bool]) -> list[str]:
    stats = (stat for one in characters.settings(rules).values() for stat in one.stats.items())
    return list(dict.fromkeys(name for name, value in stats if holds(value)))


def dice_stats(rules: Rules) -> list[str]:
    """Those that anyone has as dice."""
    return _stats_where(rules, lambda value: isinstance(value, Stat) and value.rolls)


def formula_stats(rules: Rules) -> list[str]:
    return _stats_where(rules, lambda value: isinstance(value, Stat) and not value.rolls)


def list_stats(rules: Rules) -> dict[str, list[str]]:
    """Those that are lists, each with every text that anyone has in it."""
    return texts_by_stat(one.stats for one in characters.settings(rules).values())


def texts_by_stat(sheets: Iterable[Mapping[str, object]]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for name, value in (stat for stats in sheets for stat in stats.items()):
        if isinstance(value, tuple):
            found.setdefault(name, {}).update(dict.fromkeys(value))
    return {name: list(texts) for name, texts in found.items()}


def all_sides(rules: Rules) -> list[str]:
    """A side that only a template names is one too."""
    own = (one.side for one in characters.settings(rules).values())
    return list(dict.fromkeys([*own, *Rulebook.of(rules).templates.sides]))


def kinds(rules: Rules) -> list[str]:
    """The keys of the tables that have a `count`."""
    return [key for key, one in characters.settings(rules).items() if one.count is not None]


class _Known(list[str]):
    """The names in a scenario, and those that recruits will be given."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(dict.fromkeys([*characters.settings(rules), *all_sides(rules)]))
        self._kinds = set(kinds(rules))

    def __contains__(self, name: object) -> bool:
        kind, _, number = str(name).rpartition("_")
        return super().__contains__(name) or (kind in self._kinds and number.isdecimal())


class _AllBut(Sequence[str]):
    """A copy for each of a thousand choosers would take a thousand times as long."""

    def __init__(self, everyone: Sequence[str], left_out: int) -> None:
        self._everyone, self._left_out = everyone, left_out

    def __len__(self) -> int:
        return len(self._everyone) - 1

    def __getitem__(self, at: Any) -> Any:
        return self._everyone[at + (at >= self._left_out)]


class _Cast:
    members = staticmethod(line_up)

    def able(self, view: View, group: str, but: str | None = None) -> Sequence[str]:
        able = line_up(view, group, STANDING)
        if len(able) <= SMALL:
            return [one for one in able if one != but] if but else able
        roster = characters.state(view)
        if but is None or not belongs(but, roster[but], group, STANDING):
            return able
        return _AllBut(
            able, bisect_left(able, roster[but].places, key=lambda one: roster[one].places)
        )

    def size(self, view: View, group: str) -> int:
        roster = characters.state(view)
        return 1 if group in roster else roster.total(belongs, group)

    def next_able(self, view: View, group: str, first: int) -> tuple[int, str] | None:
        roster, able = characters.state(view), line_up(view, group, STANDING)

        def place(actor: str) -> int:
            one = roster[actor]
            return 0 if actor == group else one.places[1 if one.side == group else 2]

        at = bisect_left(able, first, key=place)
        return (place(able[at]), able[at]) if at < len(able) else None

    def is_one(self, view: View, name: str) -> bool:
        return name in characters.state(view)

    def starting(self, rules: Rules) -> list[str]:
        return [founder.actor for founder in _founders(rules)]

    def known(self, rules: Rules) -> _Known:
        return _Known(rules)

    def not_played(self, rules: Rules) -> list[str]:
        table = characters.settings(rules).items()
        return [f"{one.name or kind}: {text}" for kind, one in table for text in one.not_played]

    def is_out(self, view: View, actor: str) -> bool:
        return member(view, actor).status == "out"

    def unable(self, view: View, actor: str) -> str | None:
        if EXTRA in actor:
            return None
        one = member(view, actor)
        if one.status == "standing":
            return None
        return f"{one.name} is {'out of action' if one.status == 'out' else one.status}"

    def kind(self, view: View, actor: str) -> str:
        roster: Roster = view.slices[characters.name]
        return (roster.get(actor) or member(view, actor)).kind

    def name(self, view: View, actor: str) -> str:
        roster = characters.state(view)
        return roster[actor].name if actor in roster else actor


characters.cast = _Cast()
