"""Making a minion: six attributes, the specialities of their class, Vigour, and later levels."""

from collections.abc import Iterator
from typing import Annotated, cast

from forklore.sim.engine.kit import About, Actor, Problem, Rules, Step, suggest
from forklore.sim.systems.blocks.characters.events import CharacterJoined
from forklore.sim.systems.blocks.characters.rules import level_up
from forklore.sim.systems.blocks.characters.state import (
    EXTRA,
    characters,
    display_name,
    level,
    require_present,
)
from forklore.sim.systems.games.dgrpg import policies
from forklore.sim.systems.games.dgrpg.events import ExtraJoined, MinionGenerated, XpChanged
from forklore.sim.systems.games.dgrpg.settings import (
    ATTRIBUTES,
    SPECIALITIES,
    Attribute,
    Sheet,
    Speciality,
)
from forklore.sim.systems.games.dgrpg.state import (
    Minion,
    dgrpg,
    full_vigour,
    minion,
    sheet_of,
    sheets,
)

LOWEST, HIGHEST = 3, 18


@dgrpg.setup
def _at_the_start(rules: Rules) -> Iterator[dict[str, object]]:
    yield {"action": "dgrpg.generate-minions"}


@dgrpg.action("generate-minions")
def generate_all(step: Step) -> None:
    """Generate everyone who has no attributes yet, as happens by itself at the start."""
    for who in characters.state(step):
        generate(step, who)


@dgrpg.reacts_to(CharacterJoined)
def _newcomer(step: Step, joined: CharacterJoined) -> None:
    generate(step, joined.actor)


def generate(step: Step, who: str) -> None:
    """Do nothing if they have been generated already."""
    if who in dgrpg.state(step).minions:
        return
    kind, sheet = step.rules.cast.kind(step, who), sheets(step, who)
    found = sheet.scores | _missing_scores(step, who, sheet)
    scores = tuple(found[name] for name in ATTRIBUTES)
    vigour = full_vigour(dgrpg.settings(step), sheet, scores, level(step, who))
    step.emit(MinionGenerated(who, kind, scores, _specialise(step, who, sheet), vigour))


def require_minion(step: Step, who: str) -> None:
    """Refuse the dead and the retired, and make sure that anyone else has been generated."""
    if who in characters.state(step):  # an extra is on no roster
        require_present(step, who)
    generate(step, who)


def bring_extra(step: Step, kind: str | None, in_party: bool, at_level: int | None = None) -> None:
    """One more of a kind joins the fight, or with no kind, a lackey. Extras roll no attributes."""
    number = 1 + dgrpg.state(step).minions.total(_is_extra, kind)
    who, name, rank = f"{EXTRA}{number}", f"Lackey {number}", 1
    if kind:
        template = characters.settings(step)[kind]
        who, name, rank = kind + who, display_name(kind, template, number), template.level
    rank = rank if at_level is None else at_level
    sheet, usual = sheet_of(step, kind), dgrpg.settings(step).generation.extra_score
    scores = tuple(getattr(sheet, attribute) or usual for attribute in ATTRIBUTES)
    specialities = _specialise(step, who, sheet)
    vigour = full_vigour(dgrpg.settings(step), sheet, scores, rank)
    step.emit(ExtraJoined(who, kind, name, rank, in_party, scores, specialities, vigour))


def _is_extra(_: str, one: Minion, kind: str | None) -> bool:
    return one.extra is not None and one.kind == kind


def _missing_scores(step: Step, who: str, sheet: Sheet) -> dict[Attribute, int]:
    rule = dgrpg.settings(step).generation
    missing = [name for name in ATTRIBUTES if name not in sheet.scores]
    if not missing:
        return {}
    prized = dgrpg.settings(step).of_class(sheet.minion_class).prizes
    if rule.method == "point-buy":
        return _buy(step, who, missing, prized, rule.points - sum(sheet.scores.values()))
    dice = "4d6dl1" if rule.method == "4d6" else "3d6"
    spare = rule.spare_rolls if rule.method == "ten-rolls" else 0
    rolls = [step.roll(dice, "dgrpg.attribute", who) for _ in range(len(missing) + spare)]
    for worst in sorted(rolls)[:spare]:
        rolls.remove(worst)
    if rule.arrange:
        return _arrange(step, who, policies.by_priority(missing, prized), rolls)
    return dict(zip(missing, rolls, strict=True))


def _arrange(
    step: Step, who: str, order: list[Attribute], rolls: list[int]
) -> dict[Attribute, int]:
    scores, left = {}, list(order)
    for roll in sorted(rolls, reverse=True):
        placed = cast(Attribute, step.choose("dgrpg.arrange", who, left, left[0]))
        scores[placed] = roll
        left.remove(placed)
    return scores


def _buy(
    step: Step, who: str, missing: list[Attribute], prized: tuple[Attribute, ...], points: int
) -> dict[Attribute, int]:
    scores: dict[Attribute, int] = {}
    for name in policies.by_priority(missing, prized):
        later = len(missing) - len(scores) - 1
        least, most = max(LOWEST, points - HIGHEST * later), min(HIGHEST, points - LOWEST * later)
        affordable = range(min(least, most), most + 1)
        lean = dgrpg.settings(step).generation.lean if name in prized else 0
        habit = policies.purchase(affordable, points, later + 1, lean)
        options = [str(score) for score in affordable]
        scores[name] = int(step.choose(f"dgrpg.buy.{name}", who, options, str(habit)))
        points -= scores[name]
    return scores


def _specialise(step: Step, who: str, sheet: Sheet) -> tuple[Speciality, ...]:
    chosen = []
    for group in SPECIALITIES[sheet.minion_class]:
        options = [one for one in group if one in sheet.specialities] or group
        chosen.append(cast(Speciality, step.choose("dgrpg.speciality", who, options)))
    return tuple(chosen)


@dgrpg.checks
def _check(rules: Rules) -> Iterator[Problem]:
    rule = dgrpg.settings(rules)
    tables = {f"characters.{kind}": sheet for kind, sheet in sheets.all(rules).items()}
    for place, sheet in {**tables, "dgrpg.creep.lackey": rule.creep.lackey}.items():
        for key, what, item, known in (
            ("wields", "weapon", sheet.wields, rule.combat.weapons),
            ("wears", "armour", sheet.wears, rule.combat.armours),
        ):
            if item not in known:
                yield Problem(
                    f"{place}.{key}", f"there is no {what} '{item}'{suggest(item, known)}"
                )
    for place, sheet in tables.items():
        to_buy = len(ATTRIBUTES) - len(sheet.scores)
        left = rule.generation.points - sum(sheet.scores.values())
        if rule.generation.method == "point-buy" and to_buy and left < LOWEST * to_buy:
            yield Problem(place, f"these scores leave {left} points, too few to buy the others")


@dgrpg.action("gain-xp", passive=True)
def gain_xp(step: Step, actor: Actor, xp: Annotated[int, About("how much", 0, 1_000_000)]) -> None:
    """Gain experience, and any levels that it pays for."""
    require_minion(step, actor)
    rule, start = dgrpg.settings(step).levels, level(step, actor)
    if not xp or start >= rule.top:
        return
    reached, left = start, minion(step, actor).xp + xp
    while reached < rule.top and left >= (price := rule.xp_per_level * max(1, reached)):
        reached, left = reached + 1, left - price
    step.emit(XpChanged(actor, left if reached < rule.top else 0))
    if reached > start:
        step.do(level_up, actor=actor, by=reached - start)
