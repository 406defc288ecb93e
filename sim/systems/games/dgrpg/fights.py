"""Attacks and fights. Initiative is rolled once, and then everyone has one action a round.

An attack must exceed 15 + the defender's DEFT. Damage is the weapon + BRUTE − armour.
"""

from itertools import groupby
from typing import Annotated

from attrs import frozen

from forklore.sim.engine.core import fight as table
from forklore.sim.engine.kit import (
    REQUIRED,
    About,
    Actor,
    Formula,
    Group,
    Outcome,
    Refused,
    Step,
    View,
    round_half_up,
    setting,
)
from forklore.sim.systems.blocks.characters.rules import Kind
from forklore.sim.systems.blocks.characters.state import (
    characters,
    is_present,
    is_standing,
    standing,
)
from forklore.sim.systems.blocks.fights import MAX_SIDE, guard_own_attack
from forklore.sim.systems.blocks.turns import next_up
from forklore.sim.systems.games.dgrpg import events
from forklore.sim.systems.games.dgrpg.events import Verdict
from forklore.sim.systems.games.dgrpg.generation import (
    bring_extra,
    gain_xp,
    generate,
    require_minion,
)
from forklore.sim.systems.games.dgrpg.rules import modified
from forklore.sim.systems.games.dgrpg.specialities import (
    OPENINGS,
    may_cast,
    open_fight,
    pick_on,
    protector,
)
from forklore.sim.systems.games.dgrpg.state import (
    dgrpg,
    holds_powers,
    knows,
    level_of,
    max_vigour,
    minion,
    modifier,
    name,
    score,
    sheet,
    sides,
    still_up,
    under_way,
)
from forklore.sim.systems.games.dgrpg.vigour import collapse, is_frenzied, suffer, survives
from forklore.sim.systems.mechanics.mutation.rules import strikes_afterimage

Edges = Annotated[int, About("tactical edges", 0, 1000)]


@dgrpg.action("attack")
def attack(
    step: Step,
    actor: Actor,
    target: Actor,
    edges: Edges = 0,
    shielding: Annotated[Actor | None, About("in whose place the target takes it")] = None,
) -> bool:
    """Make one attack. It succeeds if it hits."""
    if actor == target:
        raise Refused(f"{step.name(actor)} needs someone else to attack")
    require_minion(step, target)
    require_minion(step, actor)
    total = step.roll("d20", "dgrpg.attack", actor) + _attack_bonus(step, actor, edges)
    over = _defence(step, target)
    afterimage = total > over and holds_powers(step, target) and strikes_afterimage(step, target)
    lands = total > over and not afterimage
    damage = _damage(step, actor, target, total - over) if lands else None
    at_risk = not minion(step, target).vigour
    step.emit(events.Attacked(actor, target, total, over, damage, shielding, afterimage))
    if damage:
        suffer(step, target, at_risk)
    return lands


def _attack_bonus(step: Step, who: str, edges: int) -> int:
    """An attack is a task, and so its modifiers are limited. The edges together are one."""
    rule, conditions = dgrpg.settings(step), minion(step, who).conditions
    if "hidden" in conditions:
        edges += rule.sneak.ambush_edges
    modifiers = [
        min(edges, rule.combat.most_edges) * rule.combat.edge_bonus,
        -rule.grunt.intimidation_penalty * ("cowed" in conditions),
        *_frenzy_and_hexes(step, who),
    ]
    adds = rule.combat.attack_adds
    return modified(rule, 0 if adds == "nothing" else modifier(step, who, adds), modifiers)


def _defence(step: Step, who: str) -> int:
    rule, deft = dgrpg.settings(step), modifier(step, who, "deft")
    cap = rule.combat.deft_caps.get(sheet(step, who).wears, deft)
    defence = rule.combat.defence + min(deft, cap)
    if knows(step, who, "discipline"):
        return defence + rule.grunt.discipline_defence
    return defence - rule.grunt.frenzy_exposure if is_frenzied(step, who) else defence


def _damage(step: Step, who: str, target: str, margin: int) -> int:
    rule, gear = dgrpg.settings(step), sheet(step, who)
    roll = step.roll(rule.combat.weapons[gear.wields], "dgrpg.damage", who)
    bonus = modifier(step, who, "brute") + gear.weapon_enchantment
    bonus += sum(_frenzy_and_hexes(step, who))
    if knows(step, who, "damage"):
        bonus += rule.grunt.damage_bonus
    if "hidden" in minion(step, who).conditions:
        bonus += step.roll(rule.sneak.ambush_damage, "dgrpg.ambush", who)
    armour = _armour(step, target)
    damage = roll + bonus - armour
    if formula := rule.combat.damage:
        damage = formula.work_out(
            step, actor=who, target=target, roll=roll, bonus=bonus, armour=armour, margin=margin
        )
    return max(rule.combat.least_damage, damage)


def _armour(view: View, who: str) -> int:
    rule, gear = dgrpg.settings(view), sheet(view, who)
    armour = rule.combat.armours[gear.wears] + gear.armour_enchantment
    if knows(view, who, "protection"):
        armour += rule.grunt.protection_armour
    if "armoured" in minion(view, who).conditions:
        armour += rule.creep.trading_armour
    return armour


def _frenzy_and_hexes(view: View, who: str) -> tuple[int, ...]:
    """What frenzy and hexes add to both an attack and its damage."""
    rule, conditions = dgrpg.settings(view), minion(view, who).conditions
    return (
        rule.grunt.frenzy_bonus * is_frenzied(view, who),
        rule.jinx.bolstering * ("bolstered" in conditions),
        -rule.jinx.weakening * ("weakened" in conditions),
    )


@frozen
class Extras:
    kind: Kind = setting(REQUIRED, "the kind of character")
    count: Formula = setting(1, "how many of them")
    level: Formula | None = setting(None, "their level; by default, the kind's")


@dgrpg.action("fight")
def fight(
    step: Step,
    actor: Actor | None = None,
    side: Annotated[Group | None, About("who fights, beside any actor")] = None,
    squad: Annotated[int | None, About("how many of them at most", 1, MAX_SIDE)] = None,
    against: Annotated[Group | None, About("the characters whom they fight")] = None,
    extras: Annotated[tuple[Extras, ...], About("foes who exist for this fight alone")] = (),
    edges: Edges = 0,
    foe_edges: Annotated[int, About("the foes' tactical edges", 0, 1000)] = 0,
    deadly: Annotated[bool, About("every loser who fell risks death")] = False,
) -> Outcome:
    """Fight until one side is down. It succeeds if the foes are."""
    if dgrpg.state(step).fight:
        raise Refused("a fight is under way already")
    foes = standing(step, against) if against else []
    ready = [who for who in standing(step, side) if who not in foes] if side else []
    leader = [actor] if actor and actor not in foes and is_standing(step, actor) else []
    if not (leader or ready):
        raise Refused("a fight needs an 'actor' or a 'side' with someone who is able to fight")
    if not (foes or extras):
        raise Refused("a fight needs 'extras', or someone to be 'against' who is able to fight")
    if max(len(foes), min(len(ready), squad or len(ready))) > MAX_SIDE:
        raise Refused(f"a side is limited to {MAX_SIDE} characters")
    party = _pick_squad(step, leader, [who for who in ready if who != actor], squad)
    for who in (*party, *foes):
        generate(step, who)
    # Whatever can go wrong in a formula does so before the fight has begun.
    arrivals = [arrival for some in extras for arrival in _arrivals(step, some)]
    step.emit(events.FightBegan(tuple(party), tuple(foes), edges, foe_edges, deadly))
    for kind, rank in arrivals[:MAX_SIDE]:
        bring_extra(step, kind, in_party=False, at_level=rank)
    if len(arrivals) > MAX_SIDE:
        step.cap_reached("extras", MAX_SIDE)
    _open(step)
    return step.later(_take_turn)


guard_own_attack(dgrpg, "attack")


def _pick_squad(step: Step, party: list[str], ready: list[str], squad: int | None) -> list[str]:
    if squad is None or len(party) + len(ready) <= squad:
        return party + ready
    while len(party) < squad:
        party.append(step.choose("dgrpg.squad", None, ready))
        ready.remove(party[-1])
    return party


def _arrivals(step: Step, some: Extras) -> list[tuple[str, int | None]]:
    count = round_half_up(some.count.value(step, "dgrpg.extras"))
    rank = max(0, round_half_up(some.level.value(step, "dgrpg.level"))) if some.level else None
    return [(some.kind, rank)] * min(count, MAX_SIDE + 1)


def _open(step: Step) -> None:
    first = under_way(step)
    for speciality in OPENINGS:
        for who in (*first.party, *first.foes):
            if knows(step, who, speciality):
                allies, foes = sides(step, who)
                if who in allies and foes:
                    step.do(open_fight, actor=who, speciality=speciality)
    joined = under_way(step)
    ranks = {who: _initiative(step, who) for who in (*joined.party, *joined.foes)}
    step.emit(events.InitiativeSettled(tuple(_highest_first(step, ranks))))


def _initiative(step: Step, who: str) -> tuple[int, int]:
    """The total, and then the DEFT score that breaks a tie."""
    total = step.roll("d20", "dgrpg.initiative", who)
    total += modifier(step, who, "wily") + modifier(step, who, "deft")
    if knows(step, who, "ambush"):
        total += dgrpg.settings(step).sneak.ambush_initiative
    return total, score(step, who, "deft")


def _highest_first(step: Step, ranks: dict[str, tuple[int, int]]) -> list[str]:
    """Rerolling a tie until it breaks makes every order as likely, so one pick does the same."""
    order = []
    for _, same in groupby(sorted(ranks, key=ranks.__getitem__, reverse=True), ranks.__getitem__):
        tied = list(same)
        while len(tied) > 1:
            order.append(step.pick(dict.fromkeys(tied, 1), "dgrpg.initiative_tie"))
            tied.remove(order[-1])
        order += tied
    return order


@dgrpg.stage("turn")
def _take_turn(step: Step) -> Outcome:
    rule, now = dgrpg.settings(step).combat, under_way(step)
    party, foes = still_up(step, now.party), still_up(step, now.foes)
    if not (party and foes):
        return _end(step, "won" if party else "lost")
    who, number = next_up(now.order, now.acting, party + foes, now.round)
    if number > max(now.round, rule.max_rounds):
        step.cap_reached("rounds", rule.max_rounds)
        return _end(step, "drawn")
    step.turn(who, number)
    step.emit(events.TurnBegan(who, number))
    if who in party:
        _act(step, who, party, foes, now.edges)
    else:
        _act(step, who, foes, party, now.foe_edges)
    return step.later(_take_turn)


def _act(step: Step, who: str, allies: list[str], foes: list[str], edges: int) -> None:
    if may_cast(step, who, allies, foes):
        return
    if len(allies) > len(foes):
        edges += dgrpg.settings(step).combat.outnumbering_edges
    victim = pick_on(step, who, "dgrpg.target", foes)
    if grunt := protector(step, victim, foes):
        step.do(attack, actor=who, target=grunt, edges=edges, shielding=victim)
    else:
        step.do(attack, actor=who, target=victim, edges=edges)


def _end(step: Step, verdict: Verdict) -> bool:
    now, rule = under_way(step), dgrpg.settings(step).levels
    outcomes = {"won": (now.party, now.foes), "lost": (now.foes, now.party)}
    winners, losers = outcomes.get(verdict, ((), ()))
    xp = rule.xp_per_foe * sum(level_of(step, who) for who in losers)
    step.turn(None, "aftermath")
    step.emit(events.FightEnded(verdict, now.round))
    roster = characters.state(step)
    for who in (*now.party, *now.foes):
        if who not in roster or not is_present(step, who):
            continue
        if now.deadly and who in losers:
            survives(step, who)
        elif not minion(step, who).vigour:
            collapse(step, who)
        if who in winners:
            step.do(gain_xp, actor=who, xp=xp)
    return verdict == "won"


def _at_the_table(view: View) -> table.Fight | None:
    if not (now := dgrpg.state(view).fight):
        return None
    fighters = [
        table.Fighter(
            who,
            name(view, who),
            ours=who in now.party,
            is_up=bool(still_up(view, (who,))),
            health=minion(view, who).vigour,
            full=max_vigour(view, who),
            armour=str(_armour(view, who)),
            conditions=minion(view, who).conditions,
        )
        for who in now.order or (*now.party, *now.foes)
    ]
    return table.Fight(fighters, "vigour", "armour", bool(now.order), now.acting, now.round)


dgrpg.fights = table.OwnFights(
    _at_the_table,
    end=lambda step, result: _end(step, "drawn" if result == "undecided" else result),
    result=lambda view: "won" if dgrpg.state(view).tally.won else "lost",
)
