"""The hand being thrown, and how the games have gone."""

from forklore.sim.engine.kit import Frozen, Options, System, View, replace
from forklore.sim.systems.blocks.metrics import measure
from forklore.sim.systems.games.knuckles.events import (
    KnucklesBegan,
    KnucklesEnded,
    KnuckleThrown,
    PlayerStood,
)
from forklore.sim.systems.games.knuckles.settings import Knuckles, Sheet
from forklore.sim.systems.mechanics.stakes import Stake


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


knuckles = System("knuckles", "Kobold Knuckles: blackjack on d12s", settings=Knuckles, state=Record)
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
