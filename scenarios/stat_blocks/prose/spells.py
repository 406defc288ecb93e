"""Spellcasting: a list by slots, which `cast()` picks from, or spells with so many uses a day."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from forklore.scenarios.stat_blocks.block import ABILITIES, Section, StatBlock, modifier, one_line
from forklore.scenarios.stat_blocks.built_in import spell_cards
from forklore.scenarios.stat_blocks.challenge import proficiency
from forklore.scenarios.stat_blocks.creature import Creature, Extras, Limit, Move, Stat
from forklore.scenarios.stat_blocks.prose.wording import Wording, pattern

_NO_BEARING = re.compile(
    "alarm|animal messenger|arcane (eye|lock)|augury|clairvoyance|commune( with nature)?"
    "|comprehend languages|control weather|create (food and|or destroy) water|creation"
    "|dancing lights|darkvision|detect (evil and good|magic|poison and disease|thoughts)"
    "|dimension door|disguise self|divination|dream|druidcraft|elementalism|feather fall|fly|geas"
    "|gentle repose|guidance|identify|jump|knock|legend lore|light|locate [a-z ]+|long-?strider"
    "|mage hand|mending|message|minor illusion|misty step|nondetection|pass without (a )?trace"
    "|prestidigitation|purify food and drink|raise dead|resurrection|scrying|sending"
    "|speak with (animals|dead|plants)|spider climb|thaumaturgy|tongues|water (breathing|walk)"
    "|wind walk|zone of truth"
)
_LABEL = re.compile(
    r"(?:cantrips? ?\(at will\)|(?P<will>at will)|(?P<uses>[1-9])e?/(?:day|rest)(?P<each> each)?"
    r"|(?P<level>[1-9])(?:st|nd|rd|th)[- ]level ?\((?P<slots>\d) slots?\)) ?:",
    re.I,
)
_CASTS = re.compile(
    r"The [\w' -]{1,40}? (?:can innately cast|casts) (?!one of|the following)"
    r"(?:the )?(?P<spells>[\w/', ]{1,200}?)"
    r"(?: spell| on itself)?(?P<dc> \(spell save DC \d+\))?(?P<how>, (?:requiring|using) [^:]*)"
)
_SECTIONS = (Section.TRAITS, Section.ACTIONS, Section.BONUS)
_OPENING = (
    r"(?:(?:{self} is an? {n}\w\w[- ]level spellcaster|{self} can (?:innately )?cast the following spells"
    r"|{self} casts one of the following spells|(?:self's|its) (?:innate )?spellcasting ability is {ability}"
    r"|(?:{self} has|they have) (?:the )?following (?:\w+ )?spells prepared"
    r"|(?:that )?uses {ability} as its spellcasting ability"
    r"|(?:and )?using {ability} as (?:the|its) spellcasting ability"
    r"|(?:and )?requiring (?:no|only) [\w ]*?components"
    r"|(?:and )?(?:it|self) (?:needs|requires) (?:no|only) [\w ]*?components to cast its spells"
    r"|\((?:(?:spell )?save dc {n}| ?[+-]\d+ to hit with spell attacks)+\))[ :-]*)+"
)


class _Listed(NamedTuple):
    name: str
    note: str
    level: int
    is_at_will: bool = False


def is_casting(name: str, text: str) -> bool:
    return "spellcasting" in name.lower() or bool(_CASTS.fullmatch(" ".join(text.split())))


def add(creature: Creature, block: StatBlock, title: Move, written: str) -> list[Move]:
    """Gives a move for each innate spell, played or not, since other passages may name them."""
    text = _as_a_list(" ".join(written.split()), block)
    labels = list(_LABEL.finditer(text))
    opening = text[: labels[0].start()] if labels else text
    sentences = Wording(block).sentences(opening)
    is_clear = all(pattern(_OPENING).fullmatch(one.plain) for one in sentences)
    ability = pattern("{ability}").search(opening.lower())
    if not (is_clear and labels and ability) or (title.limit and len(labels) > 1):
        creature.leave_out(title.name, written)
        return []
    stats = _figures(creature, block, opening.lower(), ability[0][:3])
    if creature.stats.get("spell_dc", stats["spell_dc"]) != stats["spell_dc"]:
        creature.leave_out(f"{title.name}, whose DC is not that of its other spells", written)
        return []
    slots = {f"slots_{one['level']}": int(one["slots"]) for one in labels if one["slots"]}
    moves, known, lacking = [], [], []
    for spell, move in _spells(text, labels, title):
        card = None if spell.note else spell_cards().get(spell.name)
        is_innate = bool(move.limit or not slots)
        moves += [move] * is_innate
        if _is_accounted_for(spell, block):
            continue
        if card and card.get("level") and spell.is_at_will and not is_innate:
            lacking.append(f"{spell.name} (at will)")  # `cast()` would spend a slot on it
        elif card is None or (
            is_innate and (card.get("reaction") or title.section not in _SECTIONS)
        ):
            lacking.append(f"{spell.name} {spell.note}".strip())
        elif is_innate:
            creature.moves.append(_innate(move, card, spell.level))
        else:
            known.append(spell.name)
    if known:
        stats |= {**_every_level(slots, stats, block), "spells": known}
    if known or any(move.lines for move in moves):
        creature.add(title.name, Extras(["spellcaster"], stats))
    elif not lacking:
        creature.no_bearing.append(title.name)
    if lacking:
        creature.not_played.append(f"{title.name}: {', '.join(lacking)}")
    return moves


def _as_a_list(text: str, block: StatBlock) -> str:
    """A sentence that names its spells is put as a list of them."""
    if not (found := _CASTS.fullmatch(text)):
        return text
    main = one_line([one.text for one in block.passages if one.name == "Spellcasting"])
    stated = re.search(r"using \w+ as the spellcasting ability( \([^)]*\))?", main)
    how = re.sub("using the same .* as Spellcasting", stated[0] if stated else "?", found["how"])
    spells = re.sub(r",? or ", ", ", found["spells"])
    return f"It casts one of the following spells{found['dc'] or ''}{how} At will: {spells}"


def _spells(text: str, labels: list[re.Match[str]], title: Move) -> Iterator[tuple[_Listed, Move]]:
    section = Section.BONUS if title.section is Section.BONUS else Section.ACTIONS
    for label, end in zip(labels, [*(one.start() for one in labels[1:]), None], strict=True):
        shared = title.limit or Limit(per_day=int(label["uses"] or 0))
        for spell in _listed(text[label.end() : end]):
            limit = Limit(per_day=shared.per_day) if label["each"] else shared
            is_at_will = not (label["uses"] or label["slots"])
            yield spell._replace(is_at_will=is_at_will), Move(spell.name, section, limit)


def _figures(creature: Creature, block: StatBlock, opening: str, ability: str) -> dict[str, Stat]:
    """What is not stated follows from the ability and the challenge."""
    mod = modifier(block.scores[ABILITIES.index(ability)])
    stated = re.search(r"dc\s(\d{1,2})", opening)
    dc = int(stated[1]) if stated else 8 + proficiency(block.challenge) + mod
    to_hit = re.search(r"([+-]\d{1,2})\sto\shit", opening)
    stats: dict[str, Stat] = {
        "spell_dc": dc,
        # Another of its lists may have stated it.
        "spell_attack": int(to_hit[1]) if to_hit else creature.stats.get("spell_attack", dc - 8),
        "spell_mod": mod,
    }
    if level := re.search(r"(\d{1,2})\w\w[- ]level", opening):
        stats["caster_level"] = int(level[1])
    return stats


def _every_level(slots: dict[str, int], stats: dict[str, Stat], block: StatBlock) -> dict[str, int]:
    """One that is not listed has no slots, whatever the caster's level would give."""
    highest = min(9, (int(str(stats.get("caster_level", 1))) + 1) // 2)
    slots = {f"slots_{level}": 0 for level in range(1, max(1, highest) + 1)} | slots
    return slots | {"slots_1": max(0, slots["slots_1"] - ("mage armor" in block.ac_note.lower()))}


def _listed(text: str) -> Iterator[_Listed]:
    for item in re.findall(r"(?:[^,(]|\([^)]*\)?)+", " ".join(text.lower().split())):
        name, _, note = item.strip(" .-•*").partition("(")
        note = f"({note}" * bool(note)
        level = re.fullmatch(r"\(level ([1-9]) version\)|\(self only\)", note)
        name = re.sub(r"^(melf|tasha|otto|bigby)'s ", "", name.strip(" *"))
        if name:
            yield _Listed(name, "" if level else note, int(level[1] or 0) if level else 0)


def _is_accounted_for(spell: _Listed, block: StatBlock) -> bool:
    if spell.name == "mage armor":
        return "included" in spell.note or spell.name in block.ac_note.lower()
    return bool(_NO_BEARING.fullmatch(spell.name) and re.fullmatch(r"(\([^()]*\))?", spell.note))


def _innate(move: Move, card: dict[str, Any], slot: int) -> Move:
    move.lines = [f'cast_spell(spell = "{move.name}"' + f", slot = {slot}" * bool(slot) + ")"]
    move.needs += ["not actor.concentrating"] * card.get("concentration", 0)
    move.needs += ["any(x in actor.allies if 2 * x.hp < x.max_hp)"] * ("heals" in card)
    move.section = Section.BONUS if card.get("quick") else move.section
    rolled = card.get("dice", 0) * (card.get("sides", 0) + 1) / 2 + 3.5 * card.get("d6s", 0)
    times = card.get("rays") or card.get("darts") or 1 + card.get("area", 0)
    move.worth = (rolled + card.get("plus", 0) + card.get("worth", 0) / 2) * times
    return move
