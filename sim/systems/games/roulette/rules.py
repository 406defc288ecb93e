"""In turn, each rolls a die with a side for each chamber left, and is shot on the bullets or less.

A game needs no cap: each turn uses up a chamber, and the bullets never outnumber those left.
"""

from typing import Annotated

from forklore.sim.engine.kit import About, Actor, Group, Outcome, Refused, Step
from forklore.sim.systems.blocks.characters import standing
from forklore.sim.systems.games.roulette.events import RouletteBegan, RouletteEnded, TriggerPulled
from forklore.sim.systems.games.roulette.state import roulette, under_way
from forklore.sim.systems.mechanics import stakes
from forklore.sim.systems.mechanics.stakes import Party, Stake, cannot_cover, require_players


@roulette.action("roulette")
def play(
    step: Step,
    actor: Actor | None = None,
    target: Actor | None = None,
    among: Annotated[Group | None, About("a side or a kind that fills the other seats")] = None,
    stake: stakes.Amount = 0,
    paid_in: stakes.Currency = None,
) -> Outcome:
    """Play roulette, and succeed by not being shot. Whoever is shot pays the stake to each who is
    still in. With no target and no `among`, the others are strangers.
    """
    rule = roulette.settings(step)
    if roulette.state(step).playing:
        raise Refused("a game of roulette is under way already")
    wager = stakes.stake_of(step, actor, stake, paid_in)
    rivals = find_rivals(step, actor, target, among, wager)
    seats = (*rivals[: rule.seat - 1], actor or stakes.UNNAMED, *rivals[rule.seat - 1 :])
    step.emit(RouletteBegan(actor, seats, rule.chambers, rule.bullets, wager))
    return step.later(_pull_trigger)


@roulette.stage("turn")
def _pull_trigger(step: Step) -> Outcome:
    game = under_way(step)
    holder, *others = game.seats
    step.turn(holder)
    roll = step.roll(f"d{game.chambers}", "roulette", holder or None)
    shot = roll <= game.bullets
    step.emit(TriggerPulled(holder or None, roll, shot))
    if not shot:
        return step.later(_pull_trigger)
    if game.stake:
        for other in others:
            stakes.pay(step, game.stake, holder, other)
    wound = roulette.settings(step).on_shot.play(step, actor=holder) if holder else None
    return step.then(wound, _after_shot)


@roulette.stage("shot")
def _after_shot(step: Step, _: bool | None) -> Outcome:
    game = under_way(step)
    if game.bullets and len(game.seats) > 1 and not roulette.settings(step).ends_at_first_shot:
        return step.later(_pull_trigger)
    survived = game.player in game.seats
    step.emit(RouletteEnded(game.player or None, survived))
    return survived


def find_rivals(
    step: Step, actor: str | None, target: str | None, among: str | None, stake: Stake | None
) -> list[Party]:
    """The target, then those of `among` who can pay, by lot if seats are short. Else strangers."""
    room = roulette.settings(step).players - 1
    rivals: list[Party] = [target] if target else [] if among else [None] * room
    if (target or among) and not room:
        raise Refused("roulette.players is 1, so there is no seat for anyone else")
    willing = [one for one in standing(step, among) if one not in (actor, target)] if among else []
    # Whoever is shot first pays everyone else.
    at_worst = min(room, len(rivals) + len(willing))
    willing = [one for one in willing if not cannot_cover(step, stake, one, at_worst)]
    if among and not rivals and not willing:
        raise Refused(f"nobody else from '{among}' is able to play")
    require_players(step, stake, actor, rivals, min(room, len(rivals) + len(willing)))

    if len(rivals) + len(willing) <= room:
        return [*rivals, *willing]
    while len(rivals) < room:
        chosen = step.choose("roulette.rival", actor, willing)
        willing.remove(chosen)
        rivals.append(chosen)
    return rivals
