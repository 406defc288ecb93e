"""The JSON of Improved Initiative."""

from typing import Any

from forklore.scenarios.stat_blocks.block import (
    ABILITIES,
    Passage,
    Section,
    StatBlock,
    entries_in,
    modifier,
    number,
    saves_in,
)


def read(record: dict[str, Any]) -> StatBlock:
    scores = [record.get("Abilities", {}).get(name.title()) for name in ABILITIES]
    quickness = modifier(number(scores[1], "dexterity"))
    return StatBlock(
        name=record.get("Name"),
        kind=record.get("Type"),
        ac=record.get("AC", {}).get("Value"),
        ac_note=record.get("AC", {}).get("Notes"),
        hp=record.get("HP", {}).get("Value"),
        hit_dice=record.get("HP", {}).get("Notes"),
        scores=scores,
        saves=saves_in((one["Name"], one["Modifier"]) for one in record.get("Saves", ())),
        initiative=quickness + number(record.get("InitiativeModifier") or 0, "initiative"),
        vulnerable=record.get("DamageVulnerabilities"),
        resists=", ".join(record.get("DamageResistances", ())),
        immune=[", ".join(record.get(f"{kind}Immunities", ())) for kind in ("Damage", "Condition")],
        senses=record.get("Senses"),
        challenge=str(record.get("Challenge", "")),
        passages=(_passage(section, one) for section, one in entries_in(record)),
    )


def _passage(section: Section, entry: dict[str, Any]) -> Passage:
    name = f"{entry['Name']} ({entry['Usage']})" if entry.get("Usage") else entry["Name"]
    return Passage(section, name, entry["Content"].replace("*", ""))
