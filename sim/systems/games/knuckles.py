"""Kobold Knuckles: blackjack, on twelve-sided dice.

The player throws until they stand or go bust. Then the dealer does, and the higher total wins.
A game needs no cap: each die adds at least 1 to the least that a hand can count.
"""

from typing import Annotated, Literal, TypeAlias

from attrs import frozen

from forklore.sim.engine.kit import (
    About,
    Actor,
    Event,
    Frozen,
    Options,
    Outcome,
    Refused,
    Step,
    Story,
    System,
    View,
    event,
    replace,
    setting,
)
from forklore.sim.systems.blocks.metrics import measure
from forklore.sim.systems.mechanics import stakes
from forklore.sim.systems.mechanics.stakes import Stake, called

MAX_TOTAL = 1000
Result: TypeAlias = Literal["won", "pushed", "beaten", "bust"]
"""How a game went for the player."""
_TIES: dict[str, Result] = {"push": "pushed", "dealer": "beaten", "player": "won"}


@frozen
class Knuckles:
    stand_on: int = setting(
        17, "a player stands on this total or more, unless their sheet says", min=0, max=MAX_TOTAL
    )
    goal: int = setting(21, "a total above this is bust", min=2, max=MAX_TOTAL)
    sides: int = setting(12, "the sides of each die", min=2, max=100)
    counts_at_most: int = setting(10, "a higher face counts this much", min=1, max=100)
    ace: int = setting(11, "what a 1 counts, if that would not bust the hand", min=1, max=100)
    opening_dice: int = setting(2, "dice that each throws before any choice", min=1, max=100)
    dealer_stands_on: int = setting(
        17, "the dealer stands on this total or more", min=0, max=MAX_TOTAL
    )
    dealer_hits_soft: bool = setting(
        False, "on exactly that total, the dealer throws again if a 1 is counting high"
    )
    ties: Literal["push", "dealer", "player"] = setting(
        "push", "who wins equal totals; in a push, nobody"
    )


@frozen
class Sheet:
    knuckles_stand_on: int | None = setting(
        None, "by default, as knuckles.stand_on", min=0, max=MAX_TOTAL
    )


@event("knuckles.began")
class KnucklesBegan(Event):
    actor: Actor | None
    dealer: Actor | None
    stake: Stake | None
    opening_dice: int


@event("knuckles.thrown")
class KnuckleThrown(Event):
    """`high_aces` is how many 1s count high in `total`, and so could still fall back."""

    actor: Actor | None
    face: int
    total: int
    high_aces: int


@event("knuckles.stood")
class PlayerStood(Event):
    """The dealer starts a hand, with `opening_dice` to throw."""

    actor: Actor | None
    total: int
    opening_dice: int


@event("knuckles.ended")
class KnucklesEnded(Event):
    actor: Actor | None
    result: Result


class Hand(Frozen):
    """It keeps no faces, so that equal totals merge. `owed` opening dice are still to come."""

    owed: int
    total: int = 0
    high_aces: int = 0


class Round(Frozen):
    """`hand` is the player's until they have `stood_on` a total, and then the dealer's."""

    player: str | None
    dealer: str | None
    stake: Stake | None
    hand: Hand
    stood_on: int | None = None


class Record(Frozen):
    games: int = 0
    won: int = 0
    pushed: int = 0
    lost: int = 0
    bust: int = 0
    playing: Round | None = None


SYSTEM = knuckles = System(
    "knuckles", "Kobold Knuckles: blackjack on d12s", settings=Knuckles, state=Record
)
sheet = knuckles.sheet(Sheet)
knuckles.asks_among(
    Options(("hit", "stand")),
    "knuckles.call",
    total="their total so far",
    soft="how many aces count high in it",
)


def under_way(view: View) -> Round:
    game = knuckles.state(view).playing
    assert game, "no game of knuckles is under way"
    return game


@knuckles.on(KnucklesBegan)
def _began(record: Record, event: KnucklesBegan) -> Record:
    game = Round(event.actor, event.dealer, event.stake, Hand(event.opening_dice))
    return replace(record, playing=game)


@knuckles.on(KnuckleThrown)
def _thrown(record: Record, throw: KnuckleThrown) -> Record:
    assert record.playing
    hand = Hand(max(0, record.playing.hand.owed - 1), throw.total, throw.high_aces)
    return replace(record, playing=replace(record.playing, hand=hand))


@knuckles.on(PlayerStood)
def _stood(record: Record, event: PlayerStood) -> Record:
    assert record.playing
    game = replace(record.playing, hand=Hand(event.opening_dice), stood_on=event.total)
    return replace(record, playing=game)


@knuckles.on(KnucklesEnded)
def _ended(record: Record, event: KnucklesEnded) -> Record:
    return Record(
        games=record.games + 1,
        won=record.won + (event.result == "won"),
        pushed=record.pushed + (event.result == "pushed"),
        lost=record.lost + (event.result in ("beaten", "bust")),
        bust=record.bust + (event.result == "bust"),
    )


measure(
    knuckles,
    games="games played",
    won="games that the player won",
    pushed="games that nobody won",
    lost="games that the player lost, bust or not",
    bust="games in which the player went bust",
)


@knuckles.action("knuckles")
def play(
    step: Step,
    actor: Actor | None = None,
    target: Actor | None = None,
    stake: stakes.Amount = 0,
    paid_in: stakes.Currency = None,
) -> Outcome:
    """Play a hand of Kobold Knuckles. The target deals, or else the house. A push is neither a
    success nor a failure.
    """
    if knuckles.state(step).playing:
        raise Refused("a game of knuckles is under way already")
    bet = stakes.wager(step, actor, target, stake, paid_in)
    step.emit(KnucklesBegan(actor, target, bet, knuckles.settings(step).opening_dice))
    return step.later(_players_turn)


@knuckles.stage("player")
def _players_turn(step: Step) -> Outcome:
    rule, game = knuckles.settings(step), under_way(step)
    if not game.hand.owed and _stands(step, game.player, game.hand):
        step.emit(PlayerStood(game.player, game.hand.total, rule.opening_dice))
        return step.later(_dealers_turn)
    if _throw(step, game.player, dealer=False).total > rule.goal:
        return _end(step, "bust")
    return step.later(_players_turn)


@knuckles.stage("dealer")
def _dealers_turn(step: Step) -> Outcome:
    rule, game = knuckles.settings(step), under_way(step)
    assert game.stood_on is not None
    hand = _throw(step, game.dealer, dealer=True)
    if hand.total > rule.goal:
        return _end(step, "won")
    if _dealer_hits(rule, hand):
        return step.later(_dealers_turn)
    if hand.total == game.stood_on:
        return _end(step, _TIES[rule.ties])
    return _end(step, "won" if game.stood_on > hand.total else "beaten")


@knuckles.action("throw-knuckle")
def throw_knuckle(
    step: Step,
    actor: Actor | None = None,
    dealer: Annotated[bool, About("it is for the dealer's hand")] = False,
    face: Annotated[int | None, About("set it to this, and do not roll", 1)] = None,
) -> None:
    """Throw one die for a hand of Kobold Knuckles. A rule in its place returns the face."""
    sides, purpose = knuckles.settings(step).sides, f"knuckles.{'dealer' if dealer else 'player'}"
    step.returned = min(face, sides) if face else step.roll(f"d{sides}", purpose, actor)


def _throw(step: Step, who: str | None, dealer: bool) -> Hand:
    rule, hand = knuckles.settings(step), under_way(step).hand
    step.returned = None
    step.do(throw_knuckle, actor=who, dealer=dealer)
    if step.returned not in range(1, rule.sides + 1):  # a scenario's rule gave no face in its place
        throw_knuckle(step, who, dealer)
    face, step.returned = int(step.returned), None
    total = hand.total + (rule.ace if face == 1 else min(face, rule.counts_at_most))
    high_aces = hand.high_aces + (face == 1 and rule.ace > 1)
    while total > rule.goal and high_aces:
        total, high_aces = total - rule.ace + 1, high_aces - 1
    step.emit(KnuckleThrown(who, face, total, high_aces))
    return under_way(step).hand


def _stands(step: Step, player: str | None, hand: Hand) -> bool:
    if hand.total >= knuckles.settings(step).goal:
        return True
    habit = "stand" if hand.total >= _stands_on(step, player) else "hit"
    seen = {"total": hand.total, "soft": hand.high_aces}
    call = step.choose("knuckles.call", player, ("hit", "stand"), habit, sees=lambda _: seen)
    return call == "stand"


def _stands_on(view: View, player: str | None) -> int:
    own = sheet(view, player).knuckles_stand_on if player else None
    return knuckles.settings(view).stand_on if own is None else own


def _dealer_hits(rule: Knuckles, hand: Hand) -> bool:
    is_soft_limit = hand.total == rule.dealer_stands_on and hand.high_aces > 0
    wants_more = hand.total < rule.dealer_stands_on or (is_soft_limit and rule.dealer_hits_soft)
    return hand.owed > 0 or (wants_more and hand.total < rule.goal)


def _end(step: Step, result: Result) -> bool | None:
    game = under_way(step)
    step.emit(KnucklesEnded(game.player, result))
    if result == "pushed":
        return None
    stakes.settle(step, game.stake, game.dealer, won=result == "won")
    return result == "won"


@knuckles.tells(KnucklesBegan)
def _tell_began(event: KnucklesBegan, story: Story) -> str:
    who = called(story, event.actor)
    return f"{who} plays Kobold Knuckles{stakes.terms(story, event.dealer, event.stake)}."


@knuckles.tells(KnuckleThrown)
def _tell_thrown(event: KnuckleThrown, story: Story) -> str:
    role = "The player" if under_way(story).stood_on is None else "The dealer"
    total = f"a soft {event.total}" if event.high_aces else event.total
    return f"{called(story, event.actor, role)} throws {event.face}, and has {total}."


@knuckles.tells(PlayerStood)
def _tell_stood(event: PlayerStood, story: Story) -> str:
    return f"{called(story, event.actor)} stands on {event.total}."


@knuckles.tells(KnucklesEnded)
def _tell_ended(event: KnucklesEnded, story: Story) -> str:
    who, game = called(story, event.actor), under_way(story.before)
    if event.result == "bust":
        return f"{who} is bust."
    if event.result == "pushed":
        return f"A push, at {game.stood_on} each."
    if game.hand.total > knuckles.settings(story).goal:
        return f"{who} wins: {called(story, game.dealer, 'the dealer')} is bust."
    verb = "wins" if event.result == "won" else "loses"
    return f"{who} {verb}, {game.stood_on} to {game.hand.total}."
