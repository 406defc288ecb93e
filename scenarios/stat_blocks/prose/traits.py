"""Traits and reactions. One is played only if all of it is understood, whatever it is called."""

from collections.abc import Callable
from re import Match

from attrs import Factory, define

from forklore.scenarios.stat_blocks.block import ABILITY_NAMES, DAMAGE_TYPES, Section
from forklore.scenarios.stat_blocks.creature import ONE, Extras, Limit, Move, Stat
from forklore.scenarios.stat_blocks.prose import moves, routines
from forklore.scenarios.stat_blocks.prose.harmless import is_harmless
from forklore.scenarios.stat_blocks.prose.moves.aims import with_extra
from forklore.scenarios.stat_blocks.prose.wording import (
    CONDITIONS,
    NotMeant,
    Phrases,
    Sentence,
    damage_in,
    joined,
    require,
    spaced,
    words_among,
)

_ABLE = r"(?:(?:isn't|not) incapacitated|doesn't have the incapacitated condition)"
_NEAR = "actor.standing and actor.side != owner.side and not actor.back_rank"
_AURA = {"before": "turn", "role": "anyone", "when": _NEAR}


@define
class Trait:
    """What one passage gives. Its `limit` is from its name, and must be used up by its meaning."""

    name: str
    limit: Limit
    actions: list[Move]
    extras: Extras = Factory(Extras)
    bursts: list[tuple[dict[str, str], Move]] = Factory(list)
    charges: list[tuple[Move, Move]] = Factory(list)
    rampage: Move | None = None

    def be_like(self, template: str, **stats: Stat) -> None:
        self.extras.like.append(template)
        self.extras.stats |= stats

    def attack(self, name: str) -> Move:
        found = routines.named(name, self.actions)
        if not (found and found.strike):
            raise NotMeant
        return found

    def effects(self, text: str, onto: Move | None = None) -> Move:
        """Of words that are part of the trait, read as an action is."""
        sentences = [Sentence(part, part) for part in text.split(". ")]
        move, done = moves.read(onto or Move(self.name, Section.TRAITS), sentences, {})
        require(done == len(sentences) and move.extras == Extras())
        return move


_trait: Phrases[Callable[[Trait, Match[str]], None]] = Phrases(r"\. ")

_TEMPLATES = {
    "pack_tactics": (
        r"self has advantage on (?:an )?attack rolls? against a (?:creature|target) if at least one of "
        r"(?:self's|its) allies is within 5 feet of the (?:creature|target) "
        rf"and (?:(?:the|that) ally )?{_ABLE}"
    ),
    "magic_resistance": r"self has advantage on saves against spells and (?:other )?magic(?:al)? effects",
    "blood_frenzy": (
        r"self has advantage on (?:melee )?attack rolls against any creature that doesn't have all "
        r"(?:of )?its hp"
    ),
    "reckless": (
        r"at the start of its turn self can gain advantage on all melee weapon attack rolls "
        r"(?:it makes )?during that turn but attack rolls against it have advantage until the start of "
        r"its next turn"
    ),
    "evasion": (
        r"if self is subjected to an effect that allows it to make a dexterity save to take only half "
        r"damage (?:self|it) instead takes no damage if it succeeds(?: on the save)? and only half damage "
        r"if it fails(?: provided it doesn't have the incapacitated condition)?"
    ),
    "undead_fortitude": (
        r"if damage reduces self to 0 hp it (?:must make|makes) a constitution save "
        r"(?:with a dc of |\(dc )5 ?(?:\+|plus) ?the damage taken\)? unless the damage is radiant or from "
        r"a critical hit\. on a success(?:ful save)? self drops to 1 hp instead"
    ),
    "sunlight_sensitivity": (
        r"while in sunlight self has disadvantage on (?:ability checks and )?attack "
        r"rolls(?: (?:as well as|and)(?: on)? (?:wisdom \(perception\)|perception) checks {calm})?"
    ),
    "ambusher": (
        r"(?:in the first round of (?:a )?combat )?self has advantage on attack rolls against any "
        r"creature it has surprised"
    ),
    "grappler": r"self has advantage on attack rolls against any creature grappled by it",
}
for _name, _words in _TEMPLATES.items():
    _trait(_words)(lambda trait, _, name=_name: trait.be_like(name))  # type: ignore[misc]


def read(trait: Trait, sentences: list[Sentence]) -> bool:
    """Whether all of it was understood."""
    text, at = joined([one for one in sentences if not is_harmless(one.plain)]), 0
    try:
        require(text)
        while at < len(text):
            require(fitting := _trait.at(text, at))
            found, meaning = fitting[0]
            meaning(trait, found)
            at = found.end()
    except NotMeant:
        return False
    return not trait.limit


@_trait(r"(?:if|when) self fails a save it can choose to succeed instead")
def _legendary_resistance(trait: Trait, found: Match[str]) -> None:
    require(trait.limit.per_day)
    trait.be_like("legendary_resistance", legendary_resistances=trait.limit.per_day)
    trait.limit = Limit()


@_trait(
    r"self's (?:weapon )?attacks are magical(?: and deal an extra <[^>]+> on a hit "
    r"\(included in the attacks?\))?"
)
def _magic_weapons(trait: Trait, found: Match[str]) -> None:
    trait.extras.stats["magic_weapons"] = 1


@_trait(
    r"(?:when self hits with [\w ]+ (?:it|the weapon)|a melee weapon|any [\w ]+ self wields) deals "
    r"(?:an extra <[^>]+>(?: on a hit)?|one extra die of its damage when self hits with it) "
    r"\((?:already )?included in (?:the|its) attacks?\)"
)
def _already_counted(trait: Trait, found: Match[str]) -> None:
    pass


@_trait(
    r"self has advantage on (?:wisdom \(perception\) checks and on )?saves "
    r"(?:against being|to avoid or end the) "
    r"(?P<names>(?:(?:{condition}|knocked|or|and|conditions?) ?)+?)(?P<awake> and magic can't put "
    r"(?:self|it) to sleep)?",
    r"self has advantage on strength and dexterity saves made against effects that would knock it "
    r"(?P<names>prone)",
)
def _steadfast(trait: Trait, found: Match[str]) -> None:
    trait.extras.stats["steadfast"] = words_among(CONDITIONS, found["names"])
    if found.groupdict().get("awake"):
        trait.extras.stats["immune"] = ["asleep"]


@_trait(
    r"when(?:ever)? self is subjected to {type:type} damage it (?:takes no damage and instead )?regains a "
    r"number of hp equal to the \w+ damage dealt"
)
def _absorbs(trait: Trait, found: Match[str]) -> None:
    trait.extras.stats["absorbs"] = [found["type"]]


@_trait(
    r"self regains {n:hp} hp at the start of (?:each of )?its turns?(?: if it has at least 1 hp)?"
    r"(?:\. if self takes (?P<types>{type}(?: or {type})*) damage this trait doesn't function "
    r"(?:at the start of|on) (?:self's|its) next turn)?"
    r"(?P<stubborn>\. self dies only if it starts its turn with 0 hp and doesn't regenerate)?"
)
def _regenerates(trait: Trait, found: Match[str]) -> None:
    trait.be_like("regeneration", regeneration=int(found["hp"]))
    if found["types"]:
        trait.extras.stats["regeneration_stopped_by"] = words_among(DAMAGE_TYPES, found["types"])
    if found["stubborn"]:
        trait.extras.stats["regenerates_from_zero"] = 1


@_trait(
    r"if self takes {n:most} damage or less that would reduce it to 0 hp it is reduced to 1 hp instead"
)
def _relentless(trait: Trait, found: Match[str]) -> None:
    require(trait.limit.per_day == 1)
    trait.be_like("relentless", relentless=int(found["most"]))
    trait.limit = Limit()


@_trait(
    r"self adds {n:bonus} to its ac against one melee attack that would hit it\. to do so self must see "
    r"the attacker and be wielding a melee weapon",
    r"trigger: self is hit by a melee attack roll while holding a weapon\. response: self adds {n:bonus} "
    r"to its ac against that attack possibly causing it to miss",
)
def _parries(trait: Trait, found: Match[str]) -> None:
    trait.be_like("parry", parry=int(found["bonus"]))


@_trait(
    r"(?:once per turn )?self (?:can deal|deals) an extra {dice:dice} damage "
    r"(?:to a creature it hits with a weapon attack if that creature|when it hits a target with a weapon "
    r"attack and has advantage on the attack roll or when the target) "
    rf"is within 5 feet of an ally of self that {_ABLE}(?: and self doesn't have disadvantage on the "
    r"attack roll)?"
)
def _sneaks(trait: Trait, found: Match[str]) -> None:
    require("once per turn" in found[0] or "1/turn" in trait.name.lower())
    template = "sneak_attack" if "advantage" in found[0] else "martial_advantage"
    trait.be_like(template, sneak_damage=spaced(found["dice"]))


@_trait(
    r"if self surprises a creature and hits it with an attack during the first round of combat the target "
    r"takes an extra {dice:dice} damage from the attack"
)
def _surprises(trait: Trait, found: Match[str]) -> None:
    trait.be_like("surprise_attack", surprise_damage=spaced(found["dice"]))


@_trait(
    r"when self reduces a creature to 0 hp with a melee attack on its turn (?:self|it) can take a bonus "
    r"action to move up to half its speed and make an? (?P<attack>[\w ]+) attack"
)
def _rampages(trait: Trait, found: Match[str]) -> None:
    trait.rampage = trait.attack(found["attack"])
    trait.be_like("rampage")


@_trait(
    r"if self moves at least {n} feet straight toward a (?:target|creature) and then hits it with "
    r"(?:an?|its) (?P<attack>[\w ]+?)(?: attack)? on the same turn "
    r"(?:the target takes an extra (?:(?P<extra><[^>]+>)|{dice:untyped} damage)(?:\. |(?=\. $)))?"
    r"(?P<rest>.*?)(?:\. if the target is (?:knocked )?prone self can make (?:one|another|an?) "
    r"(?:attack with its (?P<named>[\w ]+?)|(?P<then>[\w ]+?) attack) against it as a bonus action)?"
    r"(?=\. $)"
)
def _charges(trait: Trait, found: Match[str]) -> None:
    plain = trait.attack(found["attack"])
    charge = plain.copy()
    charge.extras = Extras()
    if found["rest"]:
        charge = trait.effects(found["rest"], charge)
    assert charge.strike
    require(charge.strike.damage and not (charge.strike.bloodied or plain.charge))
    extra = damage_in(found["extra"])
    if found["untyped"]:
        extra.append(charge.strike.damage[0]._replace(dice=spaced(found["untyped"])))
    charge.strike.damage = with_extra(charge.strike.damage, extra)
    if then := found["named"] or found["then"]:
        charge.follow_up = trait.attack(then)
    charge.limit = plain.limit
    trait.charges.append((plain, charge))


@_trait(r"when self dies (?P<rest>it explodes.+)", r"self explodes when it dies\. (?P<rest>.+)")
def _bursts(trait: Trait, found: Match[str]) -> None:
    trigger = {"after": "fall", "when": "not owner.standing"}
    trait.bursts.append((trigger, trait.effects(found["rest"])))


@_trait(
    r"a creature that touches self or hits it with a melee attack while within {n} feet of it takes "
    r"(?P<damage><[^>]+>)"
)
def _burns_to_touch(trait: Trait, found: Match[str]) -> None:
    do = f"owner.{damage_in(found['damage'])[0].dealt_to('actor')}"
    when = "result and not args.ranged"
    trait.extras.rules.append({"after": "to_hit", "role": "target", "when": when, "do": do})


@_trait(
    r"at the (?P<time>start|end) of each of (?:self's|its) turns "
    r"(?P<rest>each creature [^.<]+ takes <[^>]+>)(?: and flammable objects {calm})?"
)
def _radiates(trait: Trait, found: Match[str]) -> None:
    trigger = "before" if found["time"] == "start" else "after"
    trait.bursts.append(({trigger: "turn", "when": "owner.standing"}, trait.effects(found["rest"])))


@_trait(
    r"(?:any|a|each) creature (?:other than self )?that starts its turn within (?:5|10) feet of self "
    r"(?P<rest>must .+|takes .+)"
)
def _aura(trait: Trait, found: Match[str]) -> None:
    move = trait.effects(f"it {found['rest']}", Move(trait.name, Section.TRAITS, targets=ONE))
    trait.bursts.append((_AURA, move))


@_trait(
    r"(?P<save>{ability} save: dc {n}) any creature that starts its turn in a (?:5|10)-foot emanation "
    r"originating from self\. (?P<rest>.+)"
)
def _emanation(trait: Trait, found: Match[str]) -> None:
    move = trait.effects(f"{found['save']} one creature. {found['rest']}")
    trait.bursts.append((_AURA, move))


@_trait(r"self has advantage on (?P<names>(?:{ability} (?:and )?)+)saves against magic")
def _cunning(trait: Trait, found: Match[str]) -> None:
    names = (f'args.ability == "{name[:3]}"' for name in words_among(ABILITY_NAMES, found["names"]))
    when = f"args.magical and ({' or '.join(names)})"
    trait.extras.rules.append({"before": "save", "when": when, "do": "args.advantage = true"})


@_trait(r"self can't regain hp or gain temporary hp")
def _never_heals(trait: Trait, found: Match[str]) -> None:
    trait.extras.stats["no_healing"] = 1


@_trait(r"self is invisible", r"self has the invisible condition")
def _unseen(trait: Trait, found: Match[str]) -> None:
    trait.extras.rules.append({"after": "enter", "do": 'gain_condition(condition = "invisible")'})
