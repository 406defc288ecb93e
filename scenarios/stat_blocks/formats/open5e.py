"""The JSON of Open5e: both versions of its API, and the first one's data files."""

import json
from typing import Any

from forklore.scenarios.stat_blocks.block import (
    ABILITY_NAMES,
    Passage,
    Section,
    StatBlock,
    passages_in,
    saves_in,
    section_named,
)

_LIMITS = {
    "PER_DAY": " ({}/Day)",
    "RECHARGE": " (Recharge {})",
    "RECHARGE_ON_ROLL": " (Recharge {})",
    "RECHARGE_AFTER_REST": " (Recharges after a Short or Long Rest)",
}


def read_first(record: dict[str, Any]) -> StatBlock:
    lists = {
        name: json.loads(value) if name != key else value
        for key, value in record.items()
        if value and section_named(name := key.removesuffix("_json"))
    }
    passages = [Passage(Section.LEGENDARY, "", record.get("legendary_desc") or "")]
    passages += passages_in(lists)
    return StatBlock(
        name=record.get("name"),
        kind=f"{record.get('size')} {record.get('type')} ({record.get('subtype') or ''})",
        ac=record.get("armor_class"),
        ac_note=record.get("armor_desc"),
        hp=record.get("hit_points"),
        hit_dice=record.get("hit_dice"),
        scores=map(record.get, ABILITY_NAMES),
        saves=saves_in((name, record.get(f"{name}_save")) for name in ABILITY_NAMES),
        vulnerable=record.get("damage_vulnerabilities"),
        resists=record.get("damage_resistances"),
        immune=[record.get(f"{kind}_immunities") or "" for kind in ("damage", "condition")],
        senses=record.get("senses"),
        challenge=str(record.get("challenge_rating", "")),
        passages=map(_unmarked, passages),
    )


def read_second(record: dict[str, Any]) -> StatBlock:
    def listed(key: str) -> str:
        defences = record.get("resistances_and_immunities", {})
        return defences.get(f"{key}_display") or ", ".join(x["name"] for x in defences.get(key, ()))

    actions = sorted(record.get("actions", ()), key=lambda one: one.get("order_in_statblock") or 0)
    passages = [*passages_in({"traits": record.get("traits")}), *map(_action, actions)]
    return StatBlock(
        name=record.get("name"),
        kind=f"{record['size']['name']} {record['type']['name']}",
        ac=record.get("armor_class"),
        ac_note=record.get("armor_detail"),
        hp=record.get("hit_points"),
        hit_dice=record.get("hit_dice"),
        scores=map(record["ability_scores"].get, ABILITY_NAMES),
        saves=saves_in(record.get("saving_throws", {}).items()),
        initiative=record.get("initiative_bonus"),
        vulnerable=listed("damage_vulnerabilities"),
        resists=listed("damage_resistances"),
        immune=[listed("damage_immunities"), listed("condition_immunities")],
        senses=[sense for sense in ("blindsight", "truesight") if record.get(f"{sense}_range")],
        challenge=str(record.get("challenge_rating", "")),
        passages=map(_unmarked, passages),
    )


def _action(entry: dict[str, Any]) -> Passage:
    section, name = section_named(entry["action_type"]), entry["name"]
    if not section:
        raise KeyError(entry["action_type"])
    if usage := entry.get("usage_limits"):
        name += _LIMITS[usage["type"]].format(usage.get("param"))
    if section is Section.LEGENDARY and (entry.get("legendary_action_cost") or 1) > 1:
        name += f" (Costs {entry['legendary_action_cost']} Actions)"
    if form := entry.get("limited_to_form"):
        name += f" ({form})"
    return Passage(section, name, entry["desc"])


def _unmarked(passage: Passage) -> Passage:
    return passage._replace(text=(passage.text or "").replace("*", "").replace("_", ""))
