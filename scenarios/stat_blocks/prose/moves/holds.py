"""The clauses of grappling, webs and swallowing."""

from re import Match

from forklore.scenarios.stat_blocks.creature import Condition
from forklore.scenarios.stat_blocks.prose.moves.clauses import Reading, clause
from forklore.scenarios.stat_blocks.prose.wording import bulk, counted, damage_in, require

_UNTIL = r"until th(?:is|e) grapple ends"
_RESTRAINED = r"(?:{foe} )?(?:(?:is )?restrained|has the restrained condition)"


def _holding(reading: Reading, most: int) -> None:
    require(reading.last.grapple)
    reading.last.tests.append("not held()" if most == 1 else f"count(x in held()) < {most}")


@clause(
    r"(?:{foe} )?(?:(?:is|be) (?:also )?grappled|has the grappled condition) \(escape dc {n:dc}\)"
    r"(?: from one of {count:limbs} \w+|(?P<all> from (?:both|all \w+)(?: of self's)?(?: front)? \w+))?"
    r"(?: if it is an? {size:size} or smaller creature)?"
)
def _grapples(reading: Reading, found: Match[str]) -> None:
    reading.is_also |= "also" in found[0]
    if found["size"]:
        reading.begin().tests.append(f"foe.bulk <= {bulk(found['size'])}")
    reading.effect().grapple = int(found["dc"])
    if found["limbs"] or found["all"]:
        _holding(reading, counted(found["limbs"] or "one"))


@clause(rf"{_UNTIL} {_RESTRAINED}", rf"{_RESTRAINED} {_UNTIL}")
def _restrains(reading: Reading, found: Match[str]) -> None:
    require(reading.last.grapple)
    reading.last.restrains = True


@clause(
    rf"(?:{_UNTIL} )?{{self}} can't (?:\w+|use its [\w ]+? (?:on|against)|make \w+ attacks against) "
    r"(?:(?:another|a different) (?:target|creature)|other targets)",
    rf"{_UNTIL} self can \w+ only the grappled creature(?P<edge> and has advantage on attack rolls to do so)",
)
def _clings(reading: Reading, found: Match[str]) -> None:
    require(reading.last.grapple and reading.strike)
    reading.move.clings = True
    if found.groupdict().get("edge"):
        reading.strike.advantage = "held().has(victim)"


@clause(
    r"self has {count:limbs} \w+ each of which can grapple (?:only )?one (?:target|creature)",
    r"self doesn't have {count:limbs} other creatures grappled",
    r"if self isn't already (?:grappling|constricting) (?P<limbs>a) creature",
)
def _limbs(reading: Reading, found: Match[str]) -> None:
    _holding(reading, counted(found["limbs"]))


@clause(
    r"by webbing\. as an action {foe} can make a dc {n:dc} strength check {calm} on a success"
    r"(?:\. the effect ends if the webbing is destroyed)?\. the webbing (?:can also be attacked|has ac)[^.]*"
)
def _webbed(reading: Reading, found: Match[str]) -> None:
    require(reading.lasting[-1].name == "restrained")
    reading.lasting[-1].escape = int(found["dc"])


@clause(
    r"(?:or a flammable object )?it (?:ignites|catches fire)\. until a \w+ takes an action to douse the fire "
    r"the target takes (?P<damage><[^>]+>) at the (?:start|end) of each of its turns"
)
def _ignites(reading: Reading, found: Match[str]) -> None:
    reading.effect().conditions.append(Condition("lingering", escape=1))
    reading.move.extras.linger = damage_in(found["damage"])[0]


@clause(r"be swallowed(?: by self)?")
def _swallows(reading: Reading, found: Match[str]) -> None:
    reading.effect().lines.append("swallow(target = foe)")


@clause(
    r"self makes one (?P<attack>\w+) attack against an? {size:size} or smaller (?:target|creature) "
    r"it is grappling\. if the attack hits {foe} (?:takes the \w+'s damage (?:and |the target ))?"
    r"is (?:also )?swallowed and the grapple ends"
)
def _bites_to_swallow(reading: Reading, found: Match[str]) -> None:
    move = reading.move
    require(move.is_idle and (bite := reading.strikes.get(found["attack"])))
    move.strike = bite
    move.among = f"x in held() if x.bulk <= {bulk(found['size'])} and not x.swallowed"
    reading.begin().lines.append("swallow(target = foe)")


def _is_swallowing(reading: Reading) -> bool:
    return "swallow(target = foe)" in reading.last.lines


@clause(
    r"(?:while swallowed )?{foe} is blinded and restrained it has (?:total )?cover against attacks and "
    r"other effects outside self and it takes (?P<damage><[^>]+>) at the start of each of self's turns"
)
def _digests(reading: Reading, found: Match[str]) -> None:
    require(_is_swallowing(reading))
    do = f"for foe in held() if foe.swallowed: {damage_in(found['damage'])[0].dealt_to('foe')}"
    reading.move.extras.rules.append({"before": "turn", "do": do})


@clause(r"(?:self|a \w+) can have only one (?:target|creature) swallowed at a time")
def _one_mouthful(reading: Reading, found: Match[str]) -> None:
    require(_is_swallowing(reading))
    reading.move.needs.append("not any(x in held() if x.swallowed)")


@clause(
    r"if self takes {n:damage} (?:damage or more|or more damage) on a single turn from "
    r"(?:a creature inside it|the swallowed creature) "
    r"self must succeed on a dc {n:dc} constitution save at the end of that turn or regurgitate [^.<]* "
    r"falls? prone in a space {near}"
)
def _regurgitates(reading: Reading, found: Match[str]) -> None:
    require(_is_swallowing(reading))
    reading.move.extras.like.append("regurgitates")
    reading.move.extras.stats |= {"gag_damage": int(found["damage"]), "gag_dc": int(found["dc"])}


@clause(
    r"if self dies {foe} is no longer restrained by it and can escape from the corpse {calm} exiting prone"
)
def _freed_by_death(reading: Reading, found: Match[str]) -> None:
    require(_is_swallowing(reading))
