"""The YAML of Fantasy Statblocks, a plugin for Obsidian."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import yaml

from forklore.scenarios.stat_blocks.block import (
    Damaged,
    Found,
    Passage,
    Section,
    StatBlock,
    one_line,
    passages_in,
    saves_in,
    section_named,
)

_NAME = re.compile(r"""^["']?(?:name|monster|creature)["']?: *["']?(.*?)["']? *$""", re.M)
_MARKS = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]*)\]\([^()]*\)|[*_]")


def blocks(text: str, line: int = 1) -> Iterator[Found]:
    """Each document is parsed alone, so that a slip in one spoils no other."""
    for document in re.split(r"^---[ \t]*$", text.replace("\xa0", " "), flags=re.M):
        if document.lstrip().startswith("- name:"):
            entries = re.split(r"^(?=- name:)", document, flags=re.M)
            entries = [re.sub("^[- ] ", "", entry, flags=re.M) for entry in entries]
        else:
            entries = [document]
        for entry in entries:
            if named := _NAME.search(entry):
                at = line + entry.count("\n", 0, named.start())
                yield Found(one_line(named[1]), at, partial(_parsed, entry, line))
            line += entry.count("\n")


def _parsed(text: str, line: int) -> StatBlock:
    try:
        return read(yaml.load(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        at = line + error.problem_mark.line if error.problem_mark else 0
        raise Damaged(f"its YAML cannot be read: {error.problem}", at) from None
    except yaml.YAMLError:
        raise Damaged("its YAML has a character that is not allowed") from None


def read(record: dict[str, Any]) -> StatBlock:
    if base := record.get("extends") or record.get("monster") or record.get("creature"):
        raise Damaged(f"it builds on '{one_line(base)}', which only the plugin has; write it out")
    saves = record.get("saves") or []
    passages = [
        Passage(Section.LEGENDARY, "", record.get("legendary_description", "")),
        *passages_in(record),
        *(Passage(Section.TRAITS, key, "") for key in record if _is_other_section(record, key)),
        *_spells(record.get("spells") or []),
    ]
    return StatBlock(
        name=record.get("name"),
        kind=f"{record.get('size', '')} {record.get('type', '')} ({record.get('subtype', '')})",
        ac=record.get("ac"),
        ac_note=f"{record.get('ac')} {record.get('ac_class', '')}",
        hp=record.get("hp"),
        hit_dice=record.get("hit_dice"),
        scores=record.get("stats") or (),
        saves=saves_in(
            pair for one in (saves if isinstance(saves, list) else [saves]) for pair in one.items()
        ),
        vulnerable=_plain(record.get("damage_vulnerabilities")),
        resists=_plain(record.get("damage_resistances")),
        immune=[_plain(record.get(f"{kind}_immunities")) for kind in ("damage", "condition")],
        senses=record.get("senses"),
        challenge=str(record.get("cr", "")),
        passages=[one._replace(text=_MARKS.sub(r"\1\2", one.text or "")) for one in passages],
    )


def _is_other_section(record: dict[str, Any], key: str) -> bool:
    """A layout of the user's own may have more."""
    entries = record[key] if isinstance(record[key], list) and not section_named(key) else ()
    return key != "regional_effects" and any(
        isinstance(one, dict) and "desc" in one for one in entries
    )


def _spells(entries: list[Any]) -> Iterator[Passage]:
    """A sentence that follows a list opens another way of casting."""
    text = ""
    for entry in entries:
        if isinstance(entry, dict):
            text += "".join(f"\n{label}: {one_line(spells)}" for label, spells in entry.items())
        elif "\n" in text and "spellcasting ability" in entry:
            yield Passage(Section.TRAITS, "Spellcasting", text)
            text = entry
        else:
            text += f"\n{entry}" if text else entry
    if text:
        yield Passage(Section.TRAITS, "Spellcasting", text)


def _plain(text: object) -> str:
    return _MARKS.sub(r"\1\2", one_line(text))
