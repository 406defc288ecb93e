"""Prose brought to one wording, and the patterns that match it.

That wording is in lower case, with no commas. The creature is `self`, a saving throw is a `save`,
and damage is `<2d6+3 fire>`. Each sentence ends with its only full stop.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Generic, NamedTuple, TypeVar

from forklore.scenarios.stat_blocks.block import ABILITY_NAMES, DAMAGE_TYPES, SIZES, StatBlock
from forklore.scenarios.stat_blocks.creature import Damage

CONDITIONS = (
    *("blinded", "charmed", "deafened", "frightened", "grappled", "incapacitated", "invisible"),
    *("paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious"),
)
CREATURE_TYPES = (
    *("aberration", "beast", "celestial", "construct", "dragon", "elemental", "fey", "fiend"),
    *("giant", "humanoid", "monstrosity", "ooze", "plant", "undead"),
)
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

DICE = r"[1-9]\d?d[1-9]\d{0,2}(?: ?[+-] ?\d{1,3}(?:d[1-9]\d?)?){0,2}"

_RULE_WORDS = (
    *(*CONDITIONS, "must"),
    *("damage", "saves?", "dc", r"attack\w*", "hits?", "hp", "ac", r"\w*advantage", r"\d+d\d+"),
    *("(?:re)?actions?", "spells?", "casts?", "turns?", "rounds?", "rolls?", "bonus", "penalty"),
    *(r"resist\w*", r"immun\w*", r"vulnerab\w*", "exhaust(?:ed|ion)", "die[sd]?", r"kill\w*"),
    *("creatures?", "targets?", "all(?:y|ies)", "enem(?:y|ies)", "foes?", "anyone", "everyone"),
    *("if", "when(?:ever)?", "unless", "provided", "until", "initiative", r"surpris\w*", "cover"),
    *(r"regain\w*", "heal(?:s|ing)?", r"summon\w*", "curse[sd]?", r"explod\w*", r"destroy\w*"),
)
_NEW_CLAUSE = (
    r"which(?! is)|caus(?:es|ing)|invulnerab\w+"
    r"|(?:and|but) (?:(?:it|self|the \w+) )?(?:is|has|gains|deals|becomes|makes)"
    r"|(?:and|but) (?:its|any|all|each|those)(?! (?:high|other)| \w+ (?:is|are) up)"
    r"|(?:and|but) (?:it |self )?can(?!(?:'t)? (?:move|climb|swim|breathe))"
)
_PARTS = {
    "n": r"\d{1,4}",
    "count": "|".join(("an?", r"[1-9]", *NUMBERS)),
    "dice": rf"{DICE}|\d{{1,3}}",
    "damage": r"<[^>]+>(?: (?:plus|and) <[^>]+>(?! (?:if|when|while|against)))?",
    "type": "|".join(DAMAGE_TYPES),
    "ability": "|".join(ABILITY_NAMES),
    "condition": "|".join(CONDITIONS),
    "size": "|".join(SIZES),
    "kind": "|".join(CREATURE_TYPES),
    "self": "self|it",
    "foe": (
        r"it|target|(?:the|that|an?|each) "
        rf"(?:(?:{'|'.join(CONDITIONS)}|affected|cursed|swallowed) )?(?:target|creature)"
    ),
    "near": r"within \d+ feet(?: of (?:self|it))?",
    "shape": (
        r"\d+[- ]?foot[\w -]{0,30}? ?"
        r"(?:cone|line|cube|sphere|cylinder|emanation|radius(?! (?:sphere|cylinder|\d)))"
    ),
    "ends": (
        r"(?:ending|and ends) the (?:\w+ )?(?:effect|condition)(?: on (?:itself|the target))?(?: early)? "
        r"(?:on|with) a success(?:ful save)?"
    ),
    # Words that make no rule.
    "calm": rf"(?:(?!\b(?:{'|'.join(_RULE_WORDS)}|{_NEW_CLAUSE})\b)[^.<;]){{0,160}}?",
}
_SPELLINGS = [
    (re.compile(old), new)
    for old, new in (
        (r"[,<>@]|\bmagically |\(rounded down\)", ""),
        (r"\bft\b\.?", "feet"),
        (r"saving throw", "save"),
        *((rf"\b{name[:3]}(?= save)", name) for name in ABILITY_NAMES),
        (r"hit points?", "hp"),
        (r"\b(does|is|ca|are)nt\b", r"\1n't"),
        (r"\btowards\b", "toward"),
        (r"\bcannot\b", "can't"),
        (r"paralysed", "paralyzed"),
        (r"\b(spell|motion)[ -](casting|less)\b", r"\1\2"),
        (r"\bas if\b", "as though"),
        (r"\b(?:she|he|him|her(?= (?:must|that|and|or|is|takes)\b|\W*$))\b", "it"),
        (r"\b(?:his|her|their)\b", "its"),
        (r"\b(?:him|her)self\b", "itself"),
        (r"\s+", " "),
        (rf"(\d ?\( ?{DICE} ?\) (?:{_PARTS['type']}))(?= [+]| and | on |\W*$)", r"\1 damage"),
        (r"(?<=damage )\+(?= \d)", "plus"),
        (
            rf"(?:\d+ ?\( ?({DICE}) ?\)|\b({DICE})|\b(\d{{1,3}})) ({_PARTS['type']}) damage",
            r"<\1\2\3 \4>",
        ),
        (rf"\d+ ?\( ?({DICE}) ?\)", r"\1"),
        (r"[.!\s]+$|\.", ""),
    )
]
_BREAK = re.compile(
    r"(?<=[.!?])(?<!\bft\.)\s+(?![a-z])|(?<=\bft\.)\s+(?=[A-Z]|\d+ \(\d|\d+ \w+ damage)"
)
_SUBJECT = re.compile(
    r"^[Tt]he ([\w'-]+(?: [\w'-]+)??)(?:'s \w+)? (?:can|has|makes|is|uses|casts|exhales|attacks)\b"
)
_ARTICLE = re.compile(r"\b((?:the|this) )")
_WORD_END = re.compile(r"(?<=\w)(?![\w-])")
# Some files have lost their apostrophes.
_OWNING = re.compile(r"s (next|choice|turns?|allies|\w* ?spellcasting|weapon)\b")
_OTHERS = {"target", "creature", "attack", "effect", "spell", "save", "end", "start", "area"}

T = TypeVar("T")


class NotMeant(Exception):
    """The words fit a pattern, but not in this place."""


def require(holds: object) -> None:
    if not holds:
        raise NotMeant


class Sentence(NamedTuple):
    written: str
    plain: str


@cache
def pattern(text: str) -> re.Pattern[str]:
    """`{damage}` stands for a part, and `{damage:extra}` gives it a name."""

    def part(found: re.Match[str]) -> str:
        return f"(?P<{found[2]}>{_PARTS[found[1]]})" if found[2] else f"(?:{_PARTS[found[1]]})"

    return re.compile(re.sub(r"\{([a-z]+)(?::(\w+))?\}", part, text))


class Phrases(Generic[T]):
    """A table of patterns, each with the function that says what it means."""

    def __init__(self, ending: str) -> None:
        self._ending = ending
        self._rows: list[tuple[str, T]] = []

    def __call__(self, *texts: str) -> Callable[[T], T]:
        def add(meaning: T) -> T:
            self._rows += [(f"(?:{text}){self._ending}", meaning) for text in texts]
            return meaning

        return add

    def at(self, text: str, start: int = 0) -> list[tuple[re.Match[str], T]]:
        """The longest match comes first."""
        tried = ((row.match(text, start), meaning) for row, meaning in self._compiled)
        each = [(found, meaning) for found, meaning in tried if found]
        return sorted(each, key=lambda one: -one[0].end())

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], T]]:
        return [(pattern(written), meaning) for written, meaning in self._rows]


class Wording:
    """It knows what one block calls its creature."""

    def __init__(self, block: StatBlock) -> None:
        words = re.findall(r"[\w'-]+", block.name.lower())[:8]
        names = {" ".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
        subjects = (_SUBJECT.match(passage.text) for passage in block.passages)
        names |= {
            found[1].lower() for found in subjects if found and not _OTHERS & {*found[1].split()}
        }
        self._names = names - _OTHERS - {*DAMAGE_TYPES, *CONDITIONS} | {"monster"}
        self._proper = block.name.partition(",")[0]

    def sentences(self, text: str) -> list[Sentence]:
        parts = (" ".join(part.split()) for part in _BREAK.split(text))
        return [Sentence(part, plain) for part in parts if (plain := self._plain(part))]

    def _plain(self, sentence: str) -> str:
        if sentence.startswith((f"{self._proper} ", f"{self._proper}'s")):
            sentence = "self" + sentence.removeprefix(self._proper)
        text = sentence.lower()
        if " the " in self._proper.lower():
            text = text.replace(self._proper.lower(), "monster")
        first, *parts = _ARTICLE.split(text)
        text = first + "".join(map(self._named, parts[::2], parts[1::2]))
        for old, new in _SPELLINGS:
            text = old.sub(new, text)
        return re.sub(r"self'(?!s)", "self's", text).strip()

    def _named(self, article: str, rest: str) -> str:
        """The longest of its names with which the words begin becomes `self`."""
        for end in reversed([found.start() for found in _WORD_END.finditer(rest, 0, 80)]):
            if rest[:end] in self._names:
                return f"self{rest[end:]}"
            if rest[: end - 1] in self._names and _OWNING.match(rest, end - 1):
                return f"self's{rest[end:]}"
        return article + rest


def joined(sentences: list[Sentence]) -> str:
    return "".join(f"{sentence.plain}. " for sentence in sentences)


def damage_in(text: str | None) -> list[Damage]:
    found = re.findall(r"<([^>]+) (\w+)>", text or "")
    return [Damage(spaced(dice), kind) for dice, kind in found]


def spaced(dice: str) -> str:
    return re.sub(r" ?([+-]) ?", r" \1 ", re.sub(r"\b0+(?=\d)", "", dice))


def counted(word: str) -> int:
    return int(word) if word.isdigit() else NUMBERS.index(word) + 1 if word in NUMBERS else 1


def bulk(size: str) -> int:
    return SIZES.index(size) + 1


def words_among(known: tuple[str, ...], text: str) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"[a-z]+", text)) if word in known]
