"""The JSON of 5etools, whose prose has tags such as `{@hit 4}`."""

import re
from collections.abc import Iterator
from typing import Any

from forklore.scenarios.stat_blocks.block import (
    ABILITIES,
    FULL_NAMES,
    SIZES,
    Damaged,
    Passage,
    Section,
    StatBlock,
    entries_in,
    modifier,
    number,
    saves_in,
    section_named,
)
from forklore.scenarios.stat_blocks.challenge import proficiency

_TAG = re.compile(r"\{@(\w+) ?([^{}]*)\}")
_WORDS = {
    "h": "Hit: ",
    "m": "Miss: ",
    "hom": "Hit or Miss: ",
    "dc": "DC {}",
    "actSaveFail": "Failure:",
    "actSaveFailBy": "Failure by {} or More:",
    "actSaveSuccess": "Success:",
    "actSaveSuccessOrFail": "Failure or Success:",
    "actTrigger": "Trigger:",
    "actResponse": "Response:",
}
_PERIODS = {
    "daily": "day",
    "rest": "rest",
    "restLong": "day",
    "weekly": "week",
    "charges": "charge",
}
_OTHER_LISTS = {"constant", "recharge", "legendary", "monthly", "yearly", "ritual"}


def read(record: dict[str, Any]) -> StatBlock:
    if "_copy" in record:
        raise Damaged(f"it is a changed copy of '{record['_copy']['name']}'; export it whole")
    worn = [one if isinstance(one, dict) else {"ac": one} for one in record.get("ac") or [None]]
    hp, cr = record.get("hp", {}), record.get("cr", "")
    challenge = cr["cr"] if isinstance(cr, dict) else cr
    return StatBlock(
        name=record.get("name"),
        kind=_kind(record),
        ac=worn[0].get("ac", worn[0].get("special")),
        ac_note=[f"{one.get('ac')} {_prose(one.get('condition', ''))}" for one in worn],
        hp=hp.get("average", hp.get("special")),
        hit_dice=hp.get("formula"),
        scores=map(record.get, ABILITIES),
        saves=saves_in(record.get("save", {}).items()),
        initiative=_initiative(record, challenge),
        vulnerable=_listed(record, "vulnerable"),
        resists=_listed(record, "resist"),
        immune=[_listed(record, "immune"), _listed(record, "conditionImmune")],
        senses=_prose(record.get("senses") or ""),
        challenge=str(challenge),
        passages=_passages(record),
    )


def _kind(record: dict[str, Any]) -> str:
    size = next((one for one in SIZES if one[0].upper() in record.get("size", "")[-1:]), "")
    kind = record.get("type", "")
    if isinstance(kind, dict):
        kind = f"{kind['type']} {kind.get('tags', '')}"
    return f"{size} {kind}"


def _initiative(record: dict[str, Any], challenge: object) -> int | None:
    given = record.get("initiative")
    if not isinstance(given, dict):
        return None if given is None else number(given, "initiative")
    trained = given.get("proficiency", 0) * proficiency(challenge)
    usual = modifier(number(record.get("dex"), "dexterity")) + trained
    return number(given.get("initiative", usual), "initiative")


def _listed(holder: dict[str, Any], key: str) -> str:
    def said(one: Any) -> str:
        if isinstance(one, str):
            return one
        inner = _listed(one, key).replace(";", ",")
        return one.get("special") or f"{one.get('preNote', '')} {inner} {one.get('note', '')}"

    return _prose("; ".join(map(said, holder.get(key) or ())))


def _passages(record: dict[str, Any]) -> Iterator[Passage]:
    if uses := record.get("legendaryActions"):
        yield Passage(Section.LEGENDARY, "", f"Legendary Action Uses: {uses}.")
    for section, one in entries_in(record | {"legendaryActions": None}):
        yield Passage(section, _prose(one.get("name", "")), _prose(one["entries"]))
    for one in record.get("spellcasting") or ():
        section = section_named(one.get("displayAs", "")) or Section.TRAITS
        yield Passage(section, _prose(one["name"]), _prose(list(_spell_lines(one))))
        for key in sorted(one.keys() & _OTHER_LISTS - {*one.get("hidden", ())}):
            spells = re.findall(r"\{@spell ([^|}]+)", str(one[key]))
            yield Passage(section, f"{_prose(one['name'])} ({key} spells)", ", ".join(spells))


def _spell_lines(casting: dict[str, Any]) -> Iterator[Any]:
    def names(spells: list[Any]) -> str:
        return ", ".join(one if isinstance(one, str) else one["entry"] for one in spells)

    shown = {key: value for key, value in casting.items() if key not in casting.get("hidden", ())}
    yield from shown.get("headerEntries", ())
    if "will" in shown:
        yield f"At will: {names(shown['will'])}"
    for key, period in _PERIODS.items():
        for uses, spells in shown.get(key, {}).items():
            yield f"{uses.rstrip('e')}/{period}{' each' * uses.endswith('e')}: {names(spells)}"
    for level, row in shown.get("spells", {}).items():
        label = (
            "Cantrips (at will)" if level == "0" else f"{level}th level ({row.get('slots')} slots)"
        )
        yield f"{label}: {names(row['spells'])}"
    yield from shown.get("footerEntries", ())


def _prose(entry: Any) -> str:
    if isinstance(entry, list):
        return "\n".join(map(_prose, entry))
    if isinstance(entry, dict):
        parts = [entry[key] for key in ("entry", "entries", "items", "rows") if key in entry]
        return (f"{_prose(entry['name'])}. " if "name" in entry else "") + _prose(parts)
    text, changed = str(entry), 1
    while changed:
        text, changed = _TAG.subn(_untagged, text)
    return text


def _untagged(tag: re.Match[str]) -> str:
    name, (first, *others) = tag[1], tag[2].split("|")
    match name:
        case "atk" | "atkr":
            reach = " or ".join(way for way in ("Melee", "Ranged") if way[0].lower() in first)
            means = "Spell" if "s" in first else "Weapon"
            return f"{reach} {means} Attack:" if name == "atk" else f"{reach} Attack Roll:"
        case "hit":
            return first if first.startswith(("+", "-")) else f"+{first}"
        case "recharge":
            return f"(Recharge {first or 6})"
        case "actSave":
            return f"{FULL_NAMES[first].title()} Saving Throw:"
        case "actSaveFail" if first:
            return f"{'First' if first == '1' else 'Second'} Failure:"
    if name in _WORDS:
        return _WORDS[name].format(first)
    return others[1] if len(others) > 1 and others[1] and name != "quickref" else first
