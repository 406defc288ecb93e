"""Dice and a score for finding one prize among several hiding places: shells, or doors."""

from typing import Any, NamedTuple

from forklore.sim.engine.kit import Event, Frozen, System
from forklore.sim.systems.tallies import measure

MAX_PLACES = 10_000


class GuessDice(NamedTuple):
    """`blind` reaches `needs` once in n rolls, and `informed` all the other times."""

    blind: str
    informed: str
    needs: int


class Score(Frozen):
    games: int = 0
    won: int = 0


_PUBLISHED = {
    3: GuessDice("d6", "d12", 5),
    4: GuessDice("d4", "d12", 4),
    10: GuessDice("d10", "d100-1", 10),
}


def guess_dice(places: int, informed: bool) -> tuple[str, int]:
    """The die to roll, and the least result that finds the prize."""
    if published := _PUBLISHED.get(places):
        return published.informed if informed else published.blind, published.needs
    # With two places this is the published coin.
    return f"d{places}", 2 if informed else places


def keep_score(game: System[Any, Score], played: type[Event]) -> None:
    """Count a game's `played` events, and those of them that say `won`."""

    @game.on(played)
    def _count(score: Score, event: Any) -> Score:
        return Score(score.games + 1, score.won + event.won)

    measure(game, games="games played", won="games that the player won")
