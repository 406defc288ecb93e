"""The prose of a Foundry item as its sheet shows it, with `[[/attack]]` and the like written out.

What cannot be worked out is left as it is, so that its sentence is not understood.
"""

import re
from typing import Any

from forklore.scenarios.stat_blocks.block import FULL_NAMES, Damaged, modifier, number
from forklore.scenarios.stat_blocks.challenge import proficiency
from forklore.scenarios.stat_blocks.formats.markup import html_lines

_ENRICHER = re.compile(r"\[\[/?(\w+) ?([^\[\]]*)\]\](?:\{([^{}]*)\})?")
_LINK = re.compile(r"[@&]\w+\[([^\[\] ]*)[^\[\]]*\](?:\{([^{}]*)\})?")


def at(data: Any, path: str) -> Any:
    """None if it is not there."""
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data


class Actor:
    def __init__(self, record: dict[str, Any]) -> None:
        self.name = record.get("name", "")
        self.system = record.get("system") or record["data"]
        self.items = [{"system": one.get("data"), **one} for one in record.get("items", ())]
        self.proficiency = proficiency(at(self.system, "details.cr"))
        self.scores = {
            key: number(at(self.system, f"abilities.{key}.value"), name)
            for key, name in FULL_NAMES.items()
        }

    def mod(self, ability: str) -> int:
        if ability == "spellcasting":
            ability = at(self.system, "attributes.spellcasting") or "int"
        return modifier(self.scores[ability]) if ability in self.scores else 0

    def dc(self, ability: str) -> int:
        return 8 + self.proficiency + self.mod(ability)

    def filled(self, formula: object, ability: str = "") -> str:
        text = str(formula or "").replace("@mod", str(self.mod(ability)))
        text = re.sub(r"@abilities\.(\w+)\.mod", lambda found: str(self.mod(found[1])), text)
        return re.sub(r"@(attributes\.)?prof\b", str(self.proficiency), text)

    def total(self, formula: object, ability: str = "") -> int:
        """Of a sum of whole numbers, or of products of two."""
        text = self.filled(formula, ability).replace(" ", "").replace("+-", "-")
        if not re.fullmatch(r"([+-]?\d{1,4}(\*\d)?(?=[+-]|$))*", text):
            raise Damaged(f"its formula '{formula}' cannot be worked out")
        return sum(int(a) * int(b or 1) for a, b in re.findall(r"([+-]?\d+)(?:\*(\d))?", text))


def prose_of(actor: Actor, item: dict[str, Any]) -> str:
    html = at(item, "system.description.value") or ""
    text = "\n".join(line.text for line in html_lines(html) if line.text)
    use = _Item(actor, item)
    is_weapon = at(item, "system.damage.base.types") and use.activity("attack")
    if is_weapon and not re.search("/attack|Attack", text):
        is_ordinary = at(item, "system.type.baseItem") and not at(item, "system.rarity")
        text = "[[/attack extended]]. [[/damage extended]]. " + ("" if is_ordinary else text)
    text = _LINK.sub(lambda link: link[2] or link[1], text)
    text = _ENRICHER.sub(lambda found: use.written(*found.groups()) or found[0], text)
    return text.replace("damage damage", "damage")


class _Item:
    def __init__(self, actor: Actor, item: dict[str, Any]) -> None:
        self._actor, self._item, self._system = actor, item, item["system"]
        self._activities: dict[str, Any] = self._system.get("activities") or {}

    def activity(self, *kinds: str) -> dict[str, Any]:
        each = (one for kind in kinds for one in self._activities.values() if one["type"] == kind)
        return next(each, {})

    def written(self, verb: str, given: str, label: str | None) -> str | None:
        words = given.split()
        named = re.search(r"activity=(\w+)", given)
        chosen = self._activities.get(named[1]) if named else None
        match verb:
            case "lookup":
                return self._looked_up(words[0].lstrip("@"), chosen or {}) or label
            case "item":
                known = (one["name"] for one in self._actor.items if one.get("_id") == given[1:])
                return label or next(known, given)
            case "attack" if use := chosen or self.activity("attack"):
                return self._attack(use, "extended" in words)
            case "save" if use := chosen or self.activity("save"):
                ability = at(use, "save.ability")
                first = ability if isinstance(ability, str) else ability[0]
                save = f"DC {self._dc(use)} {FULL_NAMES[first].title()}"
                return f"{save} saving throw" if "format=long" in words else save
            case "damage" | "heal" | "healing" | "r" | "roll" if re.match(r"\d", given):
                dice = re.sub(r"average|type=|#.*", "", given).strip()
                return label or dice + " damage" * (verb == "damage")
            case "damage" if use := chosen or self.activity("attack", "save", "damage"):
                dealt = " plus ".join(
                    f"{part} damage" for part in self._damage(use, "twoHanded" in given)
                )
                return dealt and "Hit: " * ("extended" in words) + dealt
            case "heal" | "healing" if use := chosen or self.activity("heal"):
                return self._dice(use["healing"], use)
        return label

    def _looked_up(self, path: str, use: dict[str, Any]) -> str | None:
        match path.split("."):
            case ["name"]:
                return str(self._actor.name)
            case ["save", "dc", "value"] if use:
                return str(self._dc(use))
            case ["attributes", "spell", "dc"] | ["attributes", "spelldc"]:
                return str(self._actor.dc("spellcasting"))
            case ["abilities", ability, "dc"]:
                return str(self._actor.dc(ability))
            case ["skills", "ath", "passive"]:
                trained = at(self._actor.system, "skills.ath.value") or 0
                return str(10 + self._actor.mod("str") + int(trained * self._actor.proficiency))
        value = at(use, path) or at(self._system, path)
        return None if value is None else "feet" if value == "ft" else str(value)

    def _ability(self, use: dict[str, Any]) -> str:
        if given := at(use, "attack.ability") or at(use, "save.dc.calculation"):
            return str(given)
        if at(use, "attack.type.classification") == "spell":
            return "spellcasting"
        is_natural = at(self._system, "type.value") == "natural"
        if is_natural or "fin" in self._system.get("properties", ()):
            return max("str", "dex", key=self._actor.mod)
        return "dex" if self._is_ranged(use) else "str"

    def _is_ranged(self, use: dict[str, Any]) -> bool:
        way = at(use, "attack.type.value")
        return way == "ranged" if way else str(at(self._system, "type.value")).endswith("R")

    def _dc(self, use: dict[str, Any]) -> int:
        if ability := at(use, "save.dc.calculation"):
            return self._actor.dc(ability)
        return self._actor.total(at(use, "save.dc.formula"))

    def _attack(self, use: dict[str, Any], is_extended: bool) -> str:
        actor, ability = self._actor, self._ability(use)
        bonus = actor.total(at(use, "attack.bonus"), ability)
        if not at(use, "attack.flat"):
            bonus += actor.mod(ability) + actor.total(self._system.get("magicalBonus"))
            bonus += actor.proficiency * (self._system.get("proficient") != 0)
        if not is_extended:
            return f"{bonus:+}"
        means = "Spell" if at(use, "attack.type.classification") == "spell" else "Weapon"
        return f"{'Ranged' if self._is_ranged(use) else 'Melee'} {means} Attack: {bonus:+} to hit"

    def _damage(self, use: dict[str, Any], is_two_handed: bool) -> list[str]:
        parts = [(part, 0) for part in at(use, "damage.parts") or ()]
        base = at(self._system, "damage.base") or {}
        if use["type"] == "attack" and at(use, "damage.includeBase") and base.get("types"):
            if is_two_handed:
                wide = {key: one for key, one in self._system["damage"]["versatile"].items() if one}
                base = {**base, "denomination": base["denomination"] + 2, **wide, "custom": None}
            is_rolled = base.get("denomination") and not at(base, "custom.enabled")
            added = self._actor.total(self._system.get("magicalBonus"))
            if is_rolled and "@mod" not in str(base):
                added += self._actor.mod(self._ability(use))
            parts.insert(0, (base, added))
        return [
            f"{self._dice(part, use, more)} {' or '.join(part['types'])}" for part, more in parts
        ]

    def _dice(self, part: dict[str, Any], use: dict[str, Any], more: int = 0) -> str:
        ability = self._ability(use)
        if at(part, "custom.enabled"):
            return self._actor.filled(at(part, "custom.formula"), ability).replace("+ -", "- ")
        bonus = self._actor.total(part.get("bonus"), ability) + more
        if not part.get("denomination"):
            return str(bonus)
        return f"{part.get('number') or 1}d{part['denomination']}" + f"{bonus:+}" * bool(bonus)
