"""One turn: a challenge, what comes of it, the player's moves, and drawing up.

Below it is what can befall a player at any time: drawing, paying, changing character, and harm.
"""

from collections.abc import Sequence

from forklore.sim.engine.kit import Actor, Refused, Step, View
from forklore.sim.systems.blocks.decks.rules import draw_cards
from forklore.sim.systems.games.wishstone import events
from forklore.sim.systems.games.wishstone.cards import (
    CHARACTERS,
    DARKNESS,
    MAIN,
    hand_size,
    is_number,
    of_rank,
    one_of_each_colour,
    rank,
    verdict,
)
from forklore.sim.systems.games.wishstone.events import Cards
from forklore.sim.systems.games.wishstone.policies import BLIND, STOP, agrees, choose
from forklore.sim.systems.games.wishstone.state import Player, wishstone


def take_turn(step: Step, actor: str) -> bool:
    """Play a turn, and say whether the player ended the game with Darkness."""
    step.turn(actor)
    step.emit(events.TurnBegan(actor))
    if step.do(face_challenge, actor=actor) and plays_on(step, actor):
        if player(step, actor).role.ability == "traveler":
            _trade(step, actor)
        _discard_freely(step, actor)
    if _make_moves(step, actor):
        return True
    if plays_on(step, actor):
        draw_up(step, actor)
    return False


@wishstone.action("face-challenge", passive=True)
def face_challenge(step: Step, actor: Actor) -> bool:
    """Be set a challenge on one's turn of the Wishstone. It succeeds if that is met."""
    game = wishstone.state(step)
    if not (game.under_way and game.turn == actor and plays_on(step, actor)) or game.table:
        raise Refused(f"no challenge is due to {step.name(actor)} in a game of the Wishstone")
    chooser = game.left_of(actor)
    offered = draw(step, chooser, wishstone.settings(step).offered, "offer")
    if not offered:  # every card is in someone's hand
        return False
    card = choose(step, chooser, "challenge", offered)
    step.emit(events.ChallengeSet(actor, chooser, card, tuple(c for c in offered if c != card)))

    if rank(card) == "arrow":
        success = choose(step, actor, "result", ("success", "failure")) == "success"
    else:
        success = _attempt(step, actor, chooser)
    may_keep = success if rank(card) == "talisman" else not success
    kept = may_keep and _can_hold_cards(step, actor) and agrees(step, actor, "keep")
    step.emit(events.ChallengeEnded(actor, card, success, kept))

    if not success and plays_on(step, actor):
        if card == DARKNESS:
            harm(step, actor, by=None)
        elif rank(card) == "talisman":
            game = wishstone.state(step)
            harm(step, choose(step, game.left_of(actor), "harm", game.still_in), by=actor)
    return success


def _can_hold_cards(step: Step, actor: str) -> bool:
    return plays_on(step, actor) and player(step, actor).role.ability != "watcher"


def _attempt(step: Step, actor: str, chooser: str) -> bool:
    """Discard one card after another, until the challenge is met, failed or given up."""
    role, result = player(step, actor).role, None
    while result is None and plays_on(step, actor):
        card = _play_a_card(step, actor)
        if card is None:
            break
        challenge, *played = wishstone.state(step).table
        result = verdict(wishstone.settings(step), role, challenge, played)
        if card == DARKNESS:
            harm(step, chooser, by=actor)
    return bool(result)


def _play_a_card(step: Step, actor: str) -> str | None:
    game, me = wishstone.state(step), player(step, actor)
    will = me.will if me.role.ability == "crone" and len(me.will) > 1 else ()
    blind = [BLIND] if game.deck or game.discards else []
    card = choose(step, actor, "play", [*me.hand, *will, *blind, STOP])
    if card == STOP:
        return None
    if card == BLIND:
        [card] = draw(step, actor, 1, "blind")
        step.emit(events.CardPlayed(actor, card, "deck"))
    else:
        step.emit(events.CardPlayed(actor, card, "will" if card in will else "hand"))
    return card


def _trade(step: Step, actor: str) -> None:
    """A Traveler gives chosen cards, for as many taken at random."""
    count, hand = wishstone.settings(step).traveler_cards, player(step, actor).hand
    partners = [one for one in rivals(step, actor) if len(player(step, one).hand) >= count]
    if len(hand) >= count and (other := choose(step, actor, "trade", [*partners, STOP])) != STOP:
        given = pick_cards(step, actor, count, hand)
        taken = draw_cards(step, count, MAIN, player(step, other).hand, "wishstone.take", actor)
        step.emit(events.CardsTraded(actor, other, given, taken))


def _discard_freely(step: Step, actor: str) -> None:
    while (card := choose(step, actor, "discard", [*player(step, actor).hand, STOP])) != STOP:
        step.emit(events.CardsDiscarded(actor, (card,), "freely"))


def _make_moves(step: Step, actor: str) -> bool:
    """Each move may be made once, in any order. True if Darkness ends the game."""
    made: list[str] = []
    while len(made) < wishstone.settings(step).moves and plays_on(step, actor):
        prices = _prices(step, actor)
        options = [
            move
            for move, (count, among) in prices.items()
            if len(among) >= count and move not in made
        ]
        move = choose(step, actor, "move", [*options, STOP])
        if move == STOP:
            break
        made.append(move)
        pay(step, actor, *prices[move], reason=move)
        if move == "darkness":
            return True
        if move == "omnihedron":
            step.emit(events.OmnihedronTaken(actor))
        elif move == "crone":
            other = choose(step, actor, "swap", wishstone.state(step).still_in)
            play_character(step, other, player(step, other).will)
        else:
            harm(step, choose(step, actor, "harm", rivals(step, actor)), by=actor)
    return False


def _prices(step: Step, actor: str) -> dict[str, tuple[int, list[str]]]:
    """The player's moves: how many cards each takes, and which in the hand would do."""
    rule, me = wishstone.settings(step), player(step, actor)
    prices = {"arrow": (1, of_rank(me.hand, "arrow")), "darkness": (1, of_rank(me.hand, DARKNESS))}
    if wishstone.state(step).holder != actor:
        prices["omnihedron"] = rule.colours, one_of_each_colour(me.hand)
    if me.role.ability == "beast":
        prices["beast"] = rule.beast_cards, suited(me)
    if me.role.ability == "crone":
        prices["crone"] = rule.crone_cards, list(filter(is_number, me.hand))
    return prices


def player(view: View, actor: str) -> Player:
    return wishstone.state(view).players[actor]


def rivals(view: View, actor: str) -> list[str]:
    return [other for other in wishstone.state(view).still_in if other != actor]


def plays_on(view: View, actor: str) -> bool:
    """A turn stops short when its player is out, or is the last one in."""
    return bool(player(view, actor).face_up and rivals(view, actor))


def draw(step: Step, actor: str, count: int, purpose: str) -> Cards:
    """Cards from the main deck. When it runs out, the discards refill it."""
    game, purpose = wishstone.state(step), f"wishstone.{purpose}"
    drawn = draw_cards(step, count, MAIN, game.deck, purpose, actor)
    if len(drawn) < count and game.discards:
        step.emit(events.DeckRefilled())
        drawn += draw_cards(step, count - len(drawn), MAIN, game.discards, purpose, actor)
    return drawn


def draw_up(step: Step, actor: str) -> None:
    me = player(step, actor)
    short = hand_size(wishstone.settings(step), me.role) - len(me.hand)
    if cards := draw(step, actor, short, "hand"):
        step.emit(events.HandFilled(actor, cards))


def draw_will(step: Step, actor: str, count: int, pile: Sequence[str] | None = None) -> None:
    pile = wishstone.state(step).characters if pile is None else pile
    if cards := draw_cards(step, count, CHARACTERS, pile, "wishstone.will", actor):
        step.emit(events.WillDrawn(actor, cards))


def pick_cards(step: Step, actor: str, count: int, among: Sequence[str]) -> Cards:
    if len(among) == count:
        return tuple(among)
    picked: list[str] = []
    for _ in range(count):
        picked.append(choose(step, actor, "pay", [card for card in among if card not in picked]))
    return tuple(picked)


def pay(step: Step, actor: str, count: int, among: Sequence[str], reason: str) -> None:
    step.emit(events.CardsDiscarded(actor, pick_cards(step, actor, count, among), reason))


def suited(me: Player) -> list[str]:
    return list(filter(me.role.matches, me.hand))


def play_character(step: Step, actor: str, options: Sequence[str]) -> None:
    """Turn a Will card face up. A Joker, a King and the Watcher take effect at once."""
    card = choose(step, actor, "character", options)
    step.emit(events.CharacterPlayed(actor, card))
    others = [one for one in wishstone.state(step).characters if rank(one) != "joker"]
    if rank(card) == "joker" and others:
        step.emit(events.AbilityBorrowed(actor, choose(step, actor, "joker", others)))
    me = player(step, actor)
    if me.role.ability == "king":
        draw_will(step, actor, wishstone.settings(step).king_will)
    if me.role.ability == "watcher" and me.hand:
        step.emit(events.CardsDiscarded(actor, me.hand, "watcher"))


def harm(step: Step, victim: str, by: str | None) -> None:
    step.do(lose_will, actor=victim, target=by)


@wishstone.action("lose-will", passive=True)
def lose_will(step: Step, actor: Actor, target: Actor | None = None) -> None:
    """Be harmed in a game of the Wishstone, by the target if there is one. It costs a Will.

    With none left a player is out. A Hunter may answer it.
    """
    game, victim, by = wishstone.state(step), actor, target
    if not (game.under_way and victim in game.players and plays_on(step, victim)):
        raise Refused(f"{step.name(victim)} is in no game of the Wishstone")
    lost = choose(step, victim, "lose_will", player(step, victim).will)
    step.emit(events.WillLost(victim, lost, by))
    me, price = player(step, victim), wishstone.settings(step).hunter_cards
    if not me.will:
        step.emit(events.PlayerEliminated(victim))
    elif me.role.ability == "hunter" and by and by in rivals(step, victim):
        cards = suited(me)
        if len(cards) >= price and agrees(step, victim, "strike_back"):
            pay(step, victim, price, cards, "hunter")
            harm(step, by, victim)
