"""The clauses that open a move: an attack and its damage, whom a power reaches, or help for itself."""

import re
from re import Match

from attrs import evolve

from forklore.scenarios.stat_blocks.creature import (
    AREA,
    ONE,
    SMALL_AREA,
    Condition,
    Damage,
    Effect,
    Strike,
)
from forklore.scenarios.stat_blocks.prose.averages import average
from forklore.scenarios.stat_blocks.prose.moves.clauses import Reading, clause
from forklore.scenarios.stat_blocks.prose.wording import bulk, damage_in, pattern, require, spaced

_WHO = (
    r"(?P<many>one or more|one|a|each|any|every|all) (?:{size:size} or smaller )?(?:{condition:state} )?"
    r"(?:(?P<living>living )|non-?{kind:spared} |hostile )?(?:creatures?|targets?|enemy|{kind:kind})"
    r"(?P<rest>(?: (?:{near}|within {n} feet of (?:that point|the \w+)|(?:of (?:self's|its) choice)"
    r"|(?:that |and )?(?:that )?"
    r"(?:is|can (?:see|hear) (?:it|self|the \w+|its \w+)|aware of it|(?:self|it) can see)"
    r"|in (?:self's|its) space|in (?:that|the|this) (?:area|line|cone|radius|cloud)|there|"
    r"(?:that is )?(?:not )?grappled by (?:self|it)"
    r"|(?:and )?that isn't an? (?:{kind}|demon)|that has the {condition} condition"
    r"|in an? {shape}(?: originating from self| centered on (?:self|a point))?)(?=[ .]))*)"
)
_DISTANCE = r"(?: (?:or |and )?(?:reach ?|ranged? )?{n}(?: feet)?(?: ?/ ?{n})? ?(?:feet)?)*"
_VERBS = (
    "exhales|breathes|spits|emits|sprays|spews|releases|unleashes|hurls|beats|utters|belches|vomits"
    "|shoots|expels|projects|lets out|roars|howls|screams|shrieks|explodes"
)
_SUBSTANCE = (
    r"(?: (?:in|of|and|an?|its|with))*(?: (?!that\b)[a-z'-]+)"
    r"(?:(?: (?:of|and))? (?!that\b|in\b)[a-z'-]+){0,3}"
)
_FLOURISH = (
    rf"(?:{_SUBSTANCE})??(?:(?: in)? an? (?:{{shape}}|line)(?: of \w+(?: \w+)?)?)?"
    r"(?: that is (?:{n} feet (?:long|wide)(?: and )?)+)?"
)
"""What comes out and its shape, and nothing that it does."""


def with_extra(damage: list[Damage], extra: list[Damage]) -> list[Damage]:
    """One part for each type, of which an attack can have two."""
    dice: dict[str, list[str]] = {}
    for part in (*damage, *extra):
        dice.setdefault(part.type, []).append(part.dice)
    require(len(dice) <= 2)
    return [Damage(" + ".join(parts), kind) for kind, parts in dice.items()]


def reach(text: str) -> str:
    """How many an area catches: a line, a short cone or a small circle has few."""
    found = re.search(r"(\d+)[- ]?f(?:oo|ee)t", text)
    is_short = found and int(found[1]) <= (15 if re.search(r"\b(cone|cube)", text) else 10)
    return SMALL_AREA if is_short or re.search(r"\b(line|space)\b", text) else AREA


@clause(
    r"(?:(?P<way>melee or ranged|melee|ranged) |(?=weapon))(?P<means>weapon |spell )?attack(?: roll)?:? ?"
    r"(?P<bonus>[+-] ?\d{1,2})(?: to hit)?(?P<edge> \(with advantage if the target "
    rf"(?:is grappled by self|doesn't have all its hp)\))?{_DISTANCE}"
)
def _attack(reading: Reading, found: Match[str]) -> None:
    move = reading.blank
    bonus = int(found["bonus"].replace(" ", ""))
    move.strike = Strike(bonus, found["way"] or "melee", found["means"] == "spell ")
    if edge := found["edge"]:
        move.strike.advantage = (
            "held().has(victim)" if "grappled" in edge else "victim.hp < victim.max_hp"
        )


@clause(
    r"(?:hit: ?)?{damage:damage}(?: in melee or <[^>]+> at range"
    r"| or <[^>]+> (?:if|when) (?:used|wielded) (?:with|in) two hands"
    r"(?: to make a melee attack| in melee)?(?: plus (?P<more><[^>]+>))?"
    r"|(?: |-)or {damage:less} if self (?:has half (?:of )?its hp or (?:fewer|less)|is bloodied))?"
)
def _hit(reading: Reading, found: Match[str]) -> None:
    strike, damage = reading.strike, damage_in(found["damage"]) + damage_in(found["more"])
    require(not strike.damage and len(damage) <= 2)
    require(all(one.is_idle and not one.save for one in reading.move.effects))
    strike.damage, strike.bloodied = damage, damage_in(found["less"])


@clause(r"plus (?P<more><[^>]+>) if the attack roll had advantage")
def _more_with_advantage(reading: Reading, found: Match[str]) -> None:
    strike, (more,) = reading.strike, damage_in(found["more"])
    require(strike.damage and strike.damage[0].type == more.type and not reading.move.effects)
    strike.with_advantage = more.dice


@clause("hit(?=:)")
def _bare_hit(reading: Reading, found: Match[str]) -> None:
    require(reading.move.strike)


@clause(
    r"if the target is an? (?:{size:size} or smaller )?creature and self moved {n}\+ feet straight toward it "
    r"immediately before the hit the target (?:takes an extra {damage:damage})?(?: and )?"
    r"(?P<prone>has the prone condition)?"
)
def _run_up(reading: Reading, found: Match[str]) -> None:
    require(found.string[found.end() :] == ". ")
    damage = with_extra(reading.strike.damage, damage_in(found["damage"]))
    charge = evolve(reading.move.copy(), strike=evolve(reading.strike, damage=damage))
    if found["size"]:
        charge.among = f"x in actor.enemies if x.bulk <= {bulk(found['size'])}"
    if found["prone"]:
        charge.effects.append(Effect(conditions=[Condition("prone")]))
    reading.move.charge = charge


@clause(r"{ability:ability} save: dc {n:dc} " + _WHO)
def _save_and_victims(reading: Reading, found: Match[str]) -> None:
    _victims(reading, found)
    effect = reading.effect()
    effect.save, effect.dc = found["ability"][:3], int(found["dc"])


@clause(r"(?:self (?:targets|fixes its gaze on) )?" + _WHO)
def _victims(reading: Reading, found: Match[str]) -> None:
    move, rest = reading.move, found["rest"]
    require(not move.effects and not (move.strike and move.strike.damage))
    is_one = found["many"] in ("one", "a")
    require(is_one or not move.strike)
    if not move.strike:
        is_told = re.search(r"\d|space", rest) and not move.targets
        require(is_one or is_told or move.targets)
        move.targets = ONE if is_one else reach(rest) if is_told else move.targets
    tests = [f"x.bulk <= {bulk(found['size'])}"] if found["size"] else []
    tests += [f'x.tags.has("{found["kind"]}")'] if found["kind"] else []
    spared = [found["spared"], *re.findall(r"isn't an? (\w+)", rest)]
    spared += ["undead", "construct"] if found["living"] else []
    tests += [f'not x.tags.has("{kind}")' for kind in spared if kind]
    tests += [f"x.{one}" for one in (found["state"], *re.findall(r"has the (\w+)", rest)) if one]
    tests += ["not held().has(x)"] * ("not grappled" in rest)
    group = "held()" if pattern("(?<!not) grappled by").search(rest) else "actor.enemies"
    if tests or group == "held()":
        move.among = f"x in {group}" + (f" if {' and '.join(tests)}" if tests else "")


@clause(
    rf"{{self}} (?:{_VERBS})(?P<words>(?: {{calm}})?)(?P<free> provided that it has no creature "
    r"grappled)?(?=\.| and each)"
)
def _flourish(reading: Reading, found: Match[str]) -> None:
    move = reading.blank
    require(pattern(_FLOURISH).fullmatch(found["words"]))
    if re.search(r"\b(cone|line|radius|cube|sphere)\b", found["words"]):
        move.targets = reach(found["words"])
    move.needs += ["not held()"] * bool(found["free"])


@clause(r"self regains {dice:dice} hp")
def _heals_itself(reading: Reading, found: Match[str]) -> None:
    move = reading.blank
    move.needs.append("2 * actor.hp <= actor.max_hp")
    move.lines.append(f"heal(target = actor, amount = {spaced(found['dice'])})")
    move.worth = average(found["dice"])


@clause(
    r"self turns invisible until it attacks(?: or (?:casts a spell|uses (?:its )?\w+))* "
    r"or until its concentration ends \(as though concentrating on a spell\)"
)
def _vanishes(reading: Reading, found: Match[str]) -> None:
    move = reading.blank
    move.needs.append("not actor.hidden")
    move.lines.append('gain_condition(condition = "hidden")')
