"""A stat block as every format gives it: numbers, and named passages of prose."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple
from unicodedata import normalize

from attrs import field, frozen

ABILITY_NAMES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
ABILITIES = tuple(name[:3] for name in ABILITY_NAMES)
FULL_NAMES = dict(zip(ABILITIES, ABILITY_NAMES, strict=True))
SIZES = ("tiny", "small", "medium", "large", "huge", "gargantuan")
DAMAGE_TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic", "piercing"),
    *("poison", "psychic", "radiant", "slashing", "thunder"),
)

_PLAIN = str.maketrans("‐‑‒–—−‘’“”⁄\t\f\v\u2028\u2029", "------''\"\"/ \n\n\n\n")
_HYPHEN = "-\xad\u2010\u2011"
"""As it comes out of some PDFs."""
_UNSEEN = re.compile(
    "\xad\n?|[\0-\x08\x0d-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ud800-\udfff\ufeff]"
)


class Damaged(Exception):
    """A block cannot be read. The message says why."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


def tidy(text: object) -> str:
    """Without a typesetter's ligatures, dashes, quotes and invisible marks."""
    plain = _UNSEEN.sub(
        "", normalize("NFKC", str(text or "").replace(_HYPHEN, "-")).translate(_PLAIN)
    )
    return re.sub("  +", " ", plain).strip()


def one_line(text: object) -> str:
    """A list is joined."""
    return " ".join(tidy("; ".join(text) if isinstance(text, list) else text).split())


def number(written: object, what: str, line: int = 0) -> int:
    """The whole number with which a value begins, as in "15 (natural armor)"."""
    text = "" if written is None else one_line(str(written))
    if not text:
        raise Damaged(f"it has no {what}", line)
    found = re.match(
        r"([+-]?) ?(\d{1,3},\d{3}|\d{1,6})(\.0)?(?![\w/]|[.,]\d| (?:[+×-]|plus|times|per\b))", text
    )
    if not found:
        raise Damaged(f"its {what} should be a whole number, not '{text[:40]}'", line)
    return int(found[1] + found[2].replace(",", ""))


def modifier(score: int) -> int:
    return (score - 10) // 2


def score_for(modifier: int) -> int:
    return 10 + 2 * modifier


def saves_in(pairs: Iterable[tuple[str, object]]) -> dict[str, int]:
    """By the first three letters of each ability's name."""
    named = ((name.strip()[:3].lower(), bonus) for name, bonus in pairs if bonus not in (None, ""))
    return {name: number(bonus, "saving throw") for name, bonus in named if name in ABILITIES}


class Section(StrEnum):
    TRAITS = "traits"
    ACTIONS = "actions"
    BONUS = "bonus actions"
    REACTIONS = "reactions"
    LEGENDARY = "legendary actions"
    MYTHIC = "mythic actions"
    LAIR = "lair actions"
    VILLAIN = "villain actions"


def _stem(name: str) -> str:
    return re.sub("[ _:]", "", name.lower()).removesuffix("s")


_SECTIONS = {_stem(name): one for one in Section for name in (one, one.split()[0])}
_SECTIONS |= {_stem(name): Section.TRAITS for name in ("special abilities", "features")}


def section_named(name: str) -> Section | None:
    """However a format spells it: "Bonus Actions:", "BonusActions", "BONUS_ACTION" or "bonus"."""
    return _SECTIONS.get(_stem(name))


class Passage(NamedTuple):
    """The name has its limits, as in "Breath (Recharge 5-6)". What opens a section has none."""

    section: Section
    name: str
    text: str


def entries_in(record: Mapping[str, Any]) -> Iterator[tuple[Section, dict[str, Any]]]:
    """Of a record that has a list for each section, in the order in which books print them."""
    found = [(section, key) for key in record if record[key] and (section := section_named(key))]
    for section, key in sorted(found, key=lambda one: [*Section].index(one[0])):
        if not all(isinstance(one, dict) for one in record[key]):
            raise Damaged(f"its '{key}' should be a list, each with a name and a text")
        yield from ((section, one) for one in record[key])


def passages_in(record: Mapping[str, Any]) -> Iterator[Passage]:
    for section, one in entries_in(record):
        yield Passage(section, one.get("name", ""), one.get("desc", ""))


def _tidied(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    each = (
        Passage(one.section, one_line(one.name).rstrip(".:"), tidy(one.text)) for one in passages
    )
    return tuple(one for one in each if one.name or one.text)


def _armour(written: object) -> int:
    return number(written, "armour class")


def _hit_points(written: object) -> int:
    if (hp := number(written, "hit point total")) < 1:
        raise Damaged(f"it has {hp} hit points")
    return hp


def _scores(written: Iterable[object]) -> tuple[int, ...]:
    if len(scores := list(written)) != len(ABILITIES):
        raise Damaged(f"it has {len(scores)} ability scores, where 6 are needed")
    figures = tuple(map(number, scores, ABILITY_NAMES))
    if not any(str(one).startswith(("+", "-", "−")) for one in scores):
        return figures
    if max(map(abs, figures)) > 10:
        raise Damaged("its abilities are neither six scores nor six modifiers")
    return tuple(map(score_for, figures))


@frozen(kw_only=True)
class StatBlock:
    """`kind` is the line under the name. `immune` has both types of damage and conditions."""

    name: str = field(converter=one_line)
    kind: str = field(converter=one_line)
    ac: int = field(converter=_armour)
    ac_note: str = field(default="", converter=one_line)
    hp: int = field(converter=_hit_points)
    hit_dice: str = field(default="", converter=one_line)
    scores: tuple[int, ...] = field(converter=_scores)
    saves: Mapping[str, int] = field(factory=dict)
    initiative: int | None = None
    vulnerable: str = field(default="", converter=one_line)
    resists: str = field(default="", converter=one_line)
    immune: str = field(default="", converter=one_line)
    senses: str = field(default="", converter=one_line)
    challenge: str = field(default="", converter=one_line)
    passages: tuple[Passage, ...] = field(default=(), converter=_tidied)
    doubts: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()


class Found(NamedTuple):
    """A block that is yet to be read, which may raise `Damaged`."""

    name: str
    line: int
    read: Callable[[], StatBlock]
