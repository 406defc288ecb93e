"""Dice and a score for finding one prize among several hiding places: shells, or doors."""

from typing import Any, NamedTuple

from forklore.sim.engine.kit import Event, Formula, Frozen, Step, System
from forklore.sim.systems.blocks.metrics import measure

MAX_PLACES = 10_000


class GuessDice(NamedTuple):
    """`blind` reaches `needs` once in n rolls, and `informed` all the other times."""

    blind: str
    informed: str
    needs: int
    from_zero: bool = False
    """Percentile dice are read from 0 to 99, so that 00 is their lowest roll."""


class Score(Frozen):
    games: int = 0
    won: int = 0


_PUBLISHED = {
    3: GuessDice("d6", "d12", 5),
    4: GuessDice("d4", "d12", 4),
    10: GuessDice("d10", "d100", 10, from_zero=True),
}


def guess(
    step: Step,
    purpose: str,
    actor: str | None,
    places: int,
    informed: bool,
    own_die: Formula | None,
    own_needs: int | None,
) -> tuple[int, int]:
    """What is rolled, and the least result that finds the prize. A scenario may set its own."""
    # With two places this is the published coin.
    house = GuessDice(f"d{places}", f"d{places}", 2 if informed else places)
    dice = _PUBLISHED.get(places, house)
    roll = step.roll(own_die or (dice.informed if informed else dice.blind), purpose, actor)
    result = roll % 100 if dice.from_zero and not own_die else roll
    return result, dice.needs if own_needs is None else own_needs


def keep_score(game: System[Any, Score], played: type[Event]) -> None:
    """Count a game's `played` events, and those of them that say `won`."""

    @game.on(played)
    def _count(score: Score, event: Any) -> Score:
        return Score(score.games + 1, score.won + event.won)

    measure(game, games="games played", won="games that the player won")
