"""The JSON of 5e-database, which its API serves too."""

from typing import Any

from forklore.scenarios.stat_blocks.block import (
    ABILITY_NAMES,
    Passage,
    StatBlock,
    entries_in,
    saves_in,
)


def read(record: dict[str, Any]) -> StatBlock:
    armour = record.get("armor_class")
    worn: list[Any] = armour if isinstance(armour, list) and armour else [{"value": armour or None}]
    always = [one for one in worn if not {"spell", "condition"} & one.keys()] or worn
    usual = always[-1]  # one with a shield follows the one without
    trained = (
        (one["proficiency"]["name"], one["value"]) for one in record.get("proficiencies", ())
    )
    conditions = [one["name"] for one in record.get("condition_immunities", ())]
    return StatBlock(
        name=record.get("name"),
        kind=f"{record.get('size')} {record.get('type')} ({record.get('subtype') or ''})",
        ac=usual["value"],
        ac_note=[_armour_note(one) for one in worn if one is usual or one not in always],
        hp=record.get("hit_points"),
        hit_dice=record.get("hit_points_roll"),
        scores=map(record.get, ABILITY_NAMES),
        saves=saves_in((name.partition("Saving Throw:")[2], bonus) for name, bonus in trained),
        vulnerable=record.get("damage_vulnerabilities"),
        resists=record.get("damage_resistances"),
        immune=[*record.get("damage_immunities", ()), *conditions],
        senses=list(record.get("senses", ())),
        challenge=str(record.get("challenge_rating", "")),
        passages=(
            Passage(section, one["name"] + _limit(one.get("usage") or {}), one["desc"])
            for section, one in entries_in(record)
        ),
    )


def _armour_note(armour: dict[str, Any]) -> str:
    if "spell" in armour:
        return f"{armour['value']} with {armour['spell']['name']}"
    return f"{armour['value']} while {armour['condition']['name']}" if "condition" in armour else ""


def _limit(usage: dict[str, Any]) -> str:
    match usage.get("type"):
        case None:
            return ""
        case "per day":
            return f" ({usage['times']}/Day)"
        case "recharge on roll":
            return f" (Recharge {usage['min_value']})"
        case "recharge after rest":
            return " (Recharges after a Short or Long Rest)"
        case other:
            return f" ({other})"
