"""Actors that Foundry's dnd5e system exports. `enrichers.py` writes out their prose."""

from collections.abc import Iterator
from typing import Any

from forklore.scenarios.stat_blocks.block import (
    ABILITIES,
    Damaged,
    Passage,
    Section,
    StatBlock,
    one_line,
    section_named,
)
from forklore.scenarios.stat_blocks.formats.enrichers import Actor, at, prose_of

_SIZES = {"sm": "small", "med": "medium", "lg": "large", "grg": "gargantuan"}
_GEAR = ("equipment", "consumable", "tool", "loot", "container", "backpack")
_PHYSICAL = ("bludgeoning", "piercing", "slashing")


def read(record: dict[str, Any]) -> StatBlock:
    actor = Actor(record)
    system, size = actor.system, at(actor.system, "traits.size")
    kind = at(system, "details.type")
    ranges = at(system, "attributes.senses.ranges") or at(system, "attributes.senses")
    return StatBlock(
        name=record.get("name"),
        kind=f"{_SIZES.get(size, size)} {at(kind, 'value') or kind} ({at(kind, 'subtype') or ''})",
        ac=_armour(actor),
        hp=at(system, "attributes.hp.max"),
        hit_dice=at(system, "attributes.hp.formula"),
        scores=actor.scores.values(),
        saves={
            name: actor.mod(name) + actor.proficiency
            for name in ABILITIES
            if at(system, f"abilities.{name}.proficient")
        },
        initiative=actor.mod("dex") + actor.total(at(system, "attributes.init.bonus")),
        vulnerable=_listed(at(system, "traits.dv")),
        resists=_listed(at(system, "traits.dr")),
        immune=[_listed(at(system, "traits.di")), _listed(at(system, "traits.ci"))],
        senses=[sense for sense in ("blindsight", "truesight") if at(ranges, sense)],
        challenge=str(at(system, "details.cr")),
        passages=_passages(actor),
        not_played=tuple(dict.fromkeys([*_effects(record, actor), *_bonuses(actor)])),
    )


def _armour(actor: Actor) -> object:
    """An export has only what Foundry works it out from."""
    ac, dex = at(actor.system, "attributes.ac") or {}, actor.mod("dex")
    way, body, shield = ac.get("calc"), 10 + dex, 0
    for item in actor.items:
        worn = item["system"]
        if item["type"] == "equipment" and worn.get("equipped") and at(worn, "armor.value"):
            value = at(worn, "armor.value") + (at(worn, "armor.magicalBonus") or 0)
            match at(worn, "type.value") or at(worn, "armor.type"):
                case "shield":
                    shield = value
                case "light" | "medium" | "heavy" as weight:
                    body = value + {"light": dex, "medium": min(dex, 2), "heavy": 0}[weight]
    match way:
        case None | "flat":
            return ac.get("flat") or ac.get("value")
        case "natural":
            return ac["flat"] + shield
        case "default":
            return body + shield
        case "mage" | "draconic":
            return 13 + dex + shield
    raise Damaged("its armour class is a formula; give it a flat one in Foundry")


def _effects(record: dict[str, Any], actor: Actor) -> Iterator[str]:
    """An export has the figures as they are before any active effect changes them."""
    held = (one for item in actor.items for one in item.get("effects") or () if _is_on(item, one))
    for effect in (*(record.get("effects") or ()), *held):
        changes = effect.get("changes") or at(effect, "system.changes") or ()
        keys = [one["key"].removeprefix("system.") for one in changes if one.get("key")]
        changed = ", ".join(dict.fromkeys([*keys, *(effect.get("statuses") or ())]))
        if changed and not effect.get("disabled"):
            yield one_line(f"Active effect {effect.get('name') or effect.get('label')}: {changed}")


def _bonuses(actor: Actor) -> Iterator[str]:
    """Those of the sheet's special traits, which Foundry adds to every roll of a kind."""
    for kind, bonuses in (actor.system.get("bonuses") or {}).items():
        for roll in ("attack", "damage", "save", "dc"):
            if (bonus := at(bonuses, roll)) and str(bonus).strip("+0 "):
                yield one_line(f"Global bonus: {bonus} to {kind}.{roll}")


def _is_on(item: dict[str, Any], effect: dict[str, Any]) -> bool:
    """Whether it works on the item or its holder, and is not kept for the item's targets."""
    system = item["system"]
    if at(item, "flags.dnd5e.cachedFor") and effect.get("name") == "Spell Changes":
        return False  # Foundry's own record of what a spellcasting passage says
    if "enchantment" in (effect.get("type"), at(effect, "flags.dnd5e.type")):
        activities = (at(system, "activities") or {}).values()
        offered = [one.get("_id") for each in activities for one in each.get("effects") or ()]
        return effect.get("_id") not in offered
    is_stowed = at(system, "equipped") is False and item["type"] != "consumable"
    is_unattuned = at(system, "attunement") in ("required", 1) and not at(system, "attuned")
    return bool(effect.get("transfer", True)) and not (is_stowed or is_unattuned)


def _listed(trait: dict[str, Any] | None) -> str:
    values, bypassed = at(trait, "value") or [], at(trait, "bypasses")
    each = (
        f"{one} from nonmagical attacks" if bypassed and one in _PHYSICAL else one for one in values
    )
    return "; ".join([*each, at(trait, "custom") or ""])


def _passages(actor: Actor) -> Iterator[Passage]:
    if uses := at(actor.system, "resources.legact.max"):
        yield Passage(Section.LEGENDARY, "", f"Legendary Action Uses: {uses}.")
    told = ""
    for item in actor.items:
        if item["type"] in _GEAR:
            if at(item, "system.rarity") not in (None, "", "common"):
                yield Passage(Section.TRAITS, item["name"], "A magic item.")
        elif item["type"] != "spell" and item["name"] != "Legendary Actions":
            each = [*(at(item, "system.activities") or {}).values()] or [item["system"]]
            first = next(filter(_section, each), each[0])
            is_trait = "trait" in (at(item, "system.properties") or ())
            section = Section.TRAITS if is_trait else _section(first) or Section.TRAITS
            text = prose_of(actor, item)
            told += text.lower()
            yield Passage(section, item["name"] + _limits(actor, item, first, section), text)
    spells = [item["name"] for item in actor.items if item["type"] == "spell"]
    if untold := [name for name in spells if name.lower() not in told]:
        yield Passage(Section.TRAITS, "Other spells", ", ".join(untold))


def _section(activity: dict[str, Any]) -> Section | None:
    return section_named(at(activity, "activation.type") or "")


def _limits(actor: Actor, item: dict[str, Any], activity: dict[str, Any], section: Section) -> str:
    limits = []
    cost = at(activity, "activation.value") or at(activity, "activation.cost") or 1
    if section is Section.LEGENDARY and cost > 1:
        limits.append(f"Costs {cost} Actions")
    if item["name"].startswith("Legendary Resistance"):
        limits.append(f"{at(actor.system, 'resources.legres.max')}/Day")
    uses = at(item, "system.uses") or {}
    if not uses.get("max") and len(at(item, "system.activities") or ()) == 1:
        uses = activity.get("uses") or {}
    recovery = next(iter(uses.get("recovery") or ()), None)
    if lowest := at(item, "system.recharge.value"):
        limits.append(f"Recharge {lowest}")
    elif at(recovery, "period") == "recharge":
        limits.append(f"Recharge {at(recovery, 'formula') or 6}")
    elif uses.get("max") and not limits:
        is_each_turn = str(at(recovery, "period")).startswith("turn")
        limits.append(f"{uses['max']}/{'Turn' if is_each_turn else 'Day'}")
    elif not limits and any(
        one["type"] == "itemUses" for one in at(activity, "consumption.targets") or ()
    ):
        limits.append("limited by something else")
    return "".join(f" ({limit})" for limit in limits)
