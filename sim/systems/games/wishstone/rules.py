"""A whole game: the deal, who starts, a turn in each step, and who wins."""

from collections import Counter
from typing import Annotated

from forklore.sim.engine.kit import About, Actor, FrozenMap, Group, Outcome, Refused, Step, View
from forklore.sim.systems.blocks.characters.state import standing
from forklore.sim.systems.games.wishstone import events
from forklore.sim.systems.games.wishstone.cards import CHARACTERS, of_rank
from forklore.sim.systems.games.wishstone.state import sheets, wishstone
from forklore.sim.systems.games.wishstone.turns import (
    draw_up,
    draw_will,
    play_character,
    player,
    take_turn,
)


@wishstone.action("wishstone")
def play(
    step: Step,
    actor: Actor | None = None,
    players: Annotated[Group, About("the side or kind that plays, youngest first")] = "players",
) -> Outcome:
    """Play a game of the Wishstone. It succeeds if the actor wins, or else the first seat."""
    if wishstone.state(step).under_way:
        raise Refused("a game of the Wishstone is under way already")
    seated = _seating(step, actor, standing(step, players))
    favourites = {one: kind for one in seated if (kind := sheets(step, one).wishstone.plays)}
    for kind, wanted in Counter(favourites.values()).items():
        if wanted > (there := len(of_rank(CHARACTERS.cards, kind))):
            raise Refused(f"{wanted} players want to play a {kind}, and the deck has {there}")

    step.emit(events.GameBegan(tuple(seated)))
    for one, kind in favourites.items():
        draw_will(step, one, 1, of_rank(wishstone.state(step).characters, kind))
    promised = {one: player(step, one).will for one in seated}
    for one in seated:
        draw_will(step, one, 1 + wishstone.settings(step).will - len(promised[one]))
    for one in seated:
        play_character(step, one, promised[one] or player(step, one).will)
        draw_up(step, one)
    return step.later(_next_turn, hero=actor or seated[0])


def _seating(view: View, actor: str | None, group: list[str]) -> list[str]:
    """The first of the group sit down. An actor who is not among them takes the last seat."""
    seats = wishstone.settings(view).seats
    seated = group[:seats]
    if actor and actor not in seated:
        seated = [*group[: seats - 1], actor]
    if len(seated) < 2:
        raise Refused(f"the Wishstone takes at least 2 players, not {len(seated)}")
    return seated


@wishstone.stage("turn")
def _next_turn(step: Step, hero: str) -> Outcome:
    game = wishstone.state(step)
    if take_turn(step, game.left_of(game.turn) if game.turn else _starter(step)):
        return hero in _end(step, "darkness", _wish_granted(step))
    game, cap = wishstone.state(step), wishstone.settings(step).max_turns
    if len(game.still_in) == 1:
        return hero in _end(step, "survivor", game.still_in)
    if game.turns >= cap:
        step.cap_reached("turns of the Wishstone", cap)
        return hero in _end(step, "cap", [])
    return step.later(_next_turn, hero=hero)


def _starter(view: View) -> str:
    """The youngest to show a Talisman, or else the youngest."""
    seats = wishstone.state(view).still_in
    return next((one for one in seats if of_rank(player(view, one).hand, "talisman")), seats[0])


def _wish_granted(view: View) -> list[str]:
    """The Omnihedron's holder, and everyone who shares a suit with them."""
    game = wishstone.state(view)
    if game.holder is None:
        return []
    holder = player(view, game.holder).role
    return [
        one
        for one in game.still_in
        if one == game.holder or holder.matches(player(view, one).face_up[0])
    ]


def _end(step: Step, ending: events.Ending, winners: list[str]) -> list[str]:
    policies = {one: sheets(step, one).wishstone.policy for one in wishstone.state(step).players}
    step.emit(events.GameEnded(ending, tuple(winners), FrozenMap(policies)))
    return winners
