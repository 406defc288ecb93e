"""The clauses that say what befalls a victim: saves, damage, conditions, and how those end."""

from re import Match

from forklore.scenarios.stat_blocks.creature import Condition
from forklore.scenarios.stat_blocks.prose.moves.clauses import Reading, clause
from forklore.scenarios.stat_blocks.prose.wording import (
    CONDITIONS,
    CREATURE_TYPES,
    bulk,
    damage_in,
    require,
    words_among,
)

_ROUNDS = {"round": 1, "minute": 10}
_SUBJECT = r"(?:{foe} )?(?:also )?"
_STATES = r"{condition}(?:(?: and)? (?:knocked )?{condition})*"
_UNHELD = r"(?! \(escape| until th\w+ grapple)"
_FAILED = r"(?:on a fail(?:ure|ed save)|if {foe} fails(?: the save)?)"
_HALF = r"half(?: as much| the)? damage(?: only)?"


@clause(
    r"if {foe} is (?:an? )?"
    r"(?:{size:size} or smaller(?: creature)?|(?P<non>non-?{kind} )?creature|{kind:kind})"
    r"(?: (?:other than|that isn't) (?P<spared>(?:(?:an?|or|elf|{kind}) ?)+\b)(?<! ))?"
)
def _if_victim(reading: Reading, found: Match[str]) -> None:
    is_save = found.string.startswith((" it must", " the target must"), found.end())
    tests = reading.begin(is_save).tests
    if found["size"]:
        tests.append(f"foe.bulk <= {bulk(found['size'])}")
    if found["kind"]:
        tests.append(f'foe.tags.has("{found["kind"]}")')
    spared = words_among((*CREATURE_TYPES, "elf"), found["spared"] or (found["non"] or "")[3:])
    tests += [f'not foe.tags.has("{kind}")' for kind in spared]


@clause(r"if {foe} can (?:see|hear) (?:self|it)")
def _if_aware(reading: Reading, found: Match[str]) -> None:
    reading.effect().tests.append("not foe.blinded" if "see" in found[0] else "not foe.deafened")


@clause(
    r"(?:{foe} )?(?:must (?:then )?(?:succeed on|make(?: on)?)|makes) (?:an? )?dc {n:dc} {ability:ability} "
    r"save(?P<magic> against this magic)?(?: against (?:disease|poison))?(?P<otherwise> or)?",
    r"{foe} is subjected to the following effect[.:] {ability:ability} save: dc {n:dc}",
)
def _save(reading: Reading, found: Match[str]) -> None:
    is_fresh = reading.is_open and reading.last.is_idle and not reading.last.save
    effect = reading.last if is_fresh else reading.begin(is_save=True)
    effect.save, effect.dc = found["ability"][:3], int(found["dc"])
    effect.flags += ["magical"] * bool(found.groupdict().get("magic"))
    reading.is_open = reading.is_otherwise = bool(found.groupdict().get("otherwise"))


@clause(_FAILED, "failure(?=:)")
def _on_failure(reading: Reading, found: Match[str]) -> None:
    require(reading.undecided)
    reading.is_open, reading.is_failure = True, found[0] == "failure"


@clause("in addition", "additionally")
def _also(reading: Reading, found: Match[str]) -> None:
    reading.is_also = True


@clause(rf"taking {{damage:damage}} {_FAILED}")
def _taking(reading: Reading, found: Match[str]) -> None:
    reading.undecided.damage = damage_in(found["damage"])


@clause(rf"(?:falling|being knocked) prone {_FAILED}")
def _falling(reading: Reading, found: Match[str]) -> None:
    reading.undecided.conditions.append(Condition("prone"))


@clause(_SUBJECT + r"(?:takes? )?{damage:damage}(?! at the)")
def _takes(reading: Reading, found: Match[str]) -> None:
    require(reading.is_open or "take" in found[0])
    require(not reading.effect().damage)
    reading.last.damage = damage_in(found["damage"])


@clause(
    rf"(?:or )?(?:taking )?(?:{_HALF}|half(?: as much)?) on a success(?:ful (?:one|save))?",
    rf"success: {_HALF}",
    rf"on a success(?:ful save)? {{foe}} takes (?:only )?{_HALF}(?: and (?:isn't|is not) "
    rf"(?:knocked prone|pushed|{{condition}}|or| )+\b(?<! ))?",
)
def _half(reading: Reading, found: Match[str]) -> None:
    require(reading.saved.damage)
    reading.saved.flags.append("half")
    reading.is_open = reading.is_failure = False


@clause(
    rf"{_SUBJECT}(?:(?:be|is|becomes?|falls?) )?(?:also )?(?:knocked )?(?P<names>{_STATES}){_UNHELD}",
    rf"{_SUBJECT}(?:has|have) the (?P<names>{_STATES}) conditions?{_UNHELD}",
)
def _suffers(reading: Reading, found: Match[str]) -> None:
    names = words_among(CONDITIONS, found["names"])
    require(not {"grappled", "invisible"} & {*names})
    reading.is_also |= "also" in found[0]
    reading.effect().conditions += map(Condition, names)


@clause(
    r"(?:these effects last |this effect lasts )?(?:for {n:count} (?P<unit>round|minute|hour|day)s?"
    r"|until the (?:start|end) of (?:its|self's|the (?:target|creature)'s) next turn)"
)
def _lasts(reading: Reading, found: Match[str]) -> None:
    rounds = int(found["count"]) * _ROUNDS.get(found["unit"], 0) if found["unit"] else 1
    for condition in reading.lasting:
        condition.lasts = rounds if condition.lasts is None else condition.lasts


@clause(
    r"(?:{foe} )?(?:can repeat|repeats) the save (?:at the end of|on) each of its turns {ends}",
    r"at the end of each of its turns {foe} (?:can repeat|repeats) the save {ends}",
)
def _repeats(reading: Reading, found: Match[str]) -> None:
    require(reading.last.save and len(reading.lasting) == 1)
    reading.lasting[0].repeats = True


@clause(
    r"until the disease is cured",
    r"the poison lasts until it is removed by the lesser restoration spell {calm}",
)
def _outlasts_the_fight(reading: Reading, found: Match[str]) -> None:
    require(reading.lasting)


@clause(r"after 1 minute it succeeds automatically")
def _at_most_a_minute(reading: Reading, found: Match[str]) -> None:
    for condition in reading.lasting:
        condition.lasts = 10


@clause(
    r"this effect ends for {foe} if {foe} takes damage or {calm}(?:a creature {near} )?(?:uses|takes) an "
    r"action to wake it"
)
def _asleep(reading: Reading, found: Match[str]) -> None:
    require(reading.lasting[-1].name == "unconscious")
    reading.lasting[-1].name = "asleep"


@clause(
    r"(?:until this poison ends|while poisoned(?: in this way)?) {foe} (?:is|has the) "
    r"(?:also )?{condition:name}(?: condition)?"
)
def _while_poisoned(reading: Reading, found: Match[str]) -> None:
    first = reading.lasting[0]
    require(first.name == "poisoned" and found["name"] == "paralyzed")
    first.name = "paralyzed"  # which leaves nothing for the poison to hinder


@clause(r"(?:until this poison ends|while poisoned(?: in this way)?) {foe} can't regain hp")
def _unhealing(reading: Reading, found: Match[str]) -> None:
    first = reading.lasting[0]
    require(first.name == "poisoned" and not first.repeats)
    reading.last.conditions.append(Condition("unhealing", first.lasts))


@clause(
    r"{foe} can't (?:use|take) reactions its speed is halved and it can't make more than one attack "
    r"on its turn\. in addition {foe} can (?:use|take) either an action or a bonus action on its turn "
    r"(?:but )?not both"
)
def _slowed(reading: Reading, found: Match[str]) -> None:
    reading.effect().conditions.append(Condition("slowed"))


@clause(r"have disadvantage on strength-based attack rolls strength checks and strength saves")
def _enfeebled(reading: Reading, found: Match[str]) -> None:
    reading.effect().conditions.append(Condition("weakened"))


@clause(
    r"(?:{foe} )?(?:also )?(?:be|is) (?:pushed|pulled) (?:up to )?{n} feet"
    r"(?: straight)?(?: (?:away(?: from)?|toward)(?: self| it)?)?",
    r"self (?:pushes|pulls) {foe} (?:up to )?{n} feet (?:straight )?"
    r"(?:away(?: from (?:self|it|itself))?|toward (?:self|it|itself))",
    r"(?:its|the target's) speed (?:decreases|is reduced) by {n} feet "
    r"until the (?:start|end) of (?:its|self's) next turn",
    r"{foe} must succeed on a strength contest against self or be pulled {calm} toward self",
    r"be cursed with \w+ lycanthropy",
)
def _no_bearing(reading: Reading, found: Match[str]) -> None:
    reading.effect().is_moot = True


@clause(
    r"(?:if (?:a creature's|a target's|the target's) save is successful(?: or the effect ends for it)?"
    r"|on a successful save|success:) {foe} is immune to (?:self's|this) [\w' ]+ for (?:the next )?24 hours"
)
def _once(reading: Reading, found: Match[str]) -> None:
    reading.saved.flags.append("once")


@clause(
    r"if the poison damage reduces the target to 0 hp the target is stable but poisoned for 1 hour "
    r"even after regaining hp and (?:is )?paralyzed while poisoned in this way"
)
def _spares(reading: Reading, found: Match[str]) -> None:
    require(reading.saved.damage)
    reading.saved.flags.append("spares")


@clause(
    r"(?:its|the target's) hp maximum (?:is reduced|decreases) by an amount equal to the "
    r"(?:{type:type} )?damage taken(?P<feeds> and self regains hp equal to that amount)?"
)
def _drains(reading: Reading, found: Match[str]) -> None:
    damage = reading.strike.damage
    require(damage and not any(one.damage for one in reading.move.effects))
    require(damage[-1].type == found["type"] or (len(damage) == 1 and not found["type"]))
    reading.move.extras.like.append("drains")
    lines = reading.effect().lines
    lines.append("drain(target = foe, amount = actor.dealt)")
    lines += ["heal(target = actor, amount = actor.dealt)"] * bool(found["feeds"])


@clause(
    r"th(?:is|e) reduction lasts until {foe} finishes a long rest",
    r"the target dies if this (?:effect|attack) reduces its hp maximum to 0",
)
def _as_drains_do(reading: Reading, found: Match[str]) -> None:
    require("drains" in reading.move.extras.like)


@clause(
    r"(?:against being petrified\. )?on a failed save {foe} begins to turn to stone and is restrained\. "
    r"{foe} must repeat the save at the end of its next turn\. "
    r"on a success the effect ends(?: on the target)?\. on a failure {foe} is petrified "
    r"(?:for 24 hours|until freed by [\w ]+)",
    r"first failure: the target has the restrained condition(?:\. the target| and) repeats the save at "
    r"the end of its next turn if it is still restrained {ends}\. "
    r"second failure: the target has the petrified condition instead of the restrained "
    r"condition(?: for 24 hours)?",
)
def _petrifies(reading: Reading, found: Match[str]) -> None:
    effect = reading.last
    require(effect.save == "con" and effect.is_idle)
    effect.lines.append(f"petrify(target = foe, dc = {effect.dc})")
    effect.save = ""


@clause(
    r"(?:failure or success: )?self can't take this action again until the start of its next turn"
)
def _once_a_round(reading: Reading, found: Match[str]) -> None:
    require(not reading.move.limit)
    reading.move.limit.recharge = 1
