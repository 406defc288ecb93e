"""The lines of a block's head that are words: what it is, and what it resists."""

import re
from collections.abc import Iterator

from forklore.scenarios.stat_blocks.block import ABILITIES, DAMAGE_TYPES, SIZES, StatBlock, modifier
from forklore.scenarios.stat_blocks.challenge import experience
from forklore.scenarios.stat_blocks.creature import Creature, Extras, Stat
from forklore.scenarios.stat_blocks.prose.wording import (
    CONDITIONS,
    CREATURE_TYPES,
    bulk,
    words_among,
)

_MUNDANE = re.compile(
    r"(?:(?:damage )?from |^(?=.* b/p/s))non-?magic(?:al)?"
    r"(?:(?:/|,? )non-?(?:silver(?:ed)?|adamantine))?(?: b/p/s)? (?:attacks|weapons)"
    r"(?: (?:that aren'?t|that are not|not made (?:with|w/)) ?"
    r"(?:silver(?:ed)?|adamantine|cold iron)(?: weapons)?)?$"
)
_QUALIFIER = re.compile(
    r"\(|\b(from|while|when|in|if|only|except|unless|by|that|but|one|or|against)\b"
)
_PHYSICAL = ["bludgeoning", "piercing", "slashing"]
_APART = re.compile(r"(?<=bludgeoning); piercing; (?=(and )?slashing from)")
"""A list in a file may have an item for each, and its qualifier only in the last."""
_FILLERS = {"and", "damage", "-", "|", "none", "false"}
_NO_BEARING = {"exhaustion", "exhausted", "fatigue", "disease", "diseased"}


def add_head(creature: Creature, block: StatBlock) -> None:
    mods = dict(zip(ABILITIES, map(modifier, block.scores), strict=True))
    stats: dict[str, Stat] = {"ac": _armour(creature, block), "max_hp": block.hp}
    stats |= {name: mod for name, mod in mods.items() if mod}
    stats |= {f"{a}_save": block.saves[a] for a in mods if block.saves.get(a, mods[a]) != mods[a]}
    if block.initiative not in (None, mods["dex"]):
        stats["initiative"] = block.initiative or 0
    kind = block.kind.lower()
    size = next(iter(words_among(SIZES, kind)), "medium")
    others: dict[str, Stat] = {
        "xp": experience(block.challenge),
        "bulk": 0 if size == "medium" else bulk(size),
        "tags": words_among((*CREATURE_TYPES, "elf", "demon"), kind.partition(",")[0]),
        "blindsight": int(bool(re.search("blindsight|truesight", block.senses, re.I))),
    }
    creature.stats |= stats | {name: value for name, value in others.items() if value}
    for key, title, text in (
        ("vulnerable", "Vulnerability", block.vulnerable),
        ("resists", "Resistance", block.resists),
        ("immune", "Immunity", block.immune),
    ):
        listed = _APART.sub(", piercing, ", text.lower().replace("paralysed", "paralyzed"))
        for group in listed.split(";"):
            creature.not_played += (f"{title}: {one}" for one in _defend(creature, key, group))


def _armour(creature: Creature, block: StatBlock) -> int:
    if found := re.search(r"(\d{1,2}) with mage armor", block.ac_note, re.I):
        return int(found[1])
    note = block.ac_note
    if found := re.search(r"(\d{1,2}) (?:while|when) prone", note, re.I):
        do = f"args.bonus += {block.ac - int(found[1])}"
        rule = {"before": "to_hit", "role": "target", "when": "owner.prone", "do": do}
        creature.rules.append(("soft belly", rule))
        note = note.replace(found[0], "")
    if {*re.findall(r"(?<![+\d])\d+", note)} - {str(block.ac)}:
        creature.not_played.append(f"Armour class other than {block.ac}: {block.ac_note}")
    return block.ac


def _defend(creature: Creature, key: str, group: str) -> Iterator[str]:
    """Gives what is left unread. A qualifier may cover all that is before it, so none of that is played."""
    listed, is_mundane = _MUNDANE.subn("", group.strip())
    known = (*DAMAGE_TYPES, *CONDITIONS) if key == "immune" else DAMAGE_TYPES
    each: list[str] = []
    for item in listed.strip(" .").split(","):
        words = [word for word in item.split() if word not in _FILLERS | _NO_BEARING]
        each += words if {*words} <= {*known} else [" ".join(words)]
    named = [one for one in each if one in known]
    if unknown := [one for one in each if one not in known]:
        if is_mundane or _QUALIFIER.search(listed):
            yield group.strip()
            return
        yield ", ".join(unknown)
    if is_mundane and key == "vulnerable":
        yield group.strip()
        return
    mundane = [one for one in named if one in _PHYSICAL] or named or _PHYSICAL if is_mundane else []
    lists = {key: [one for one in named if one not in mundane], f"{key}_mundane": mundane}
    stats: dict[str, Stat] = {name: [*dict.fromkeys(one)] for name, one in lists.items() if one}
    creature.add("", Extras(stats=stats))
