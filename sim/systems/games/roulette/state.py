"""The revolver, who is still at the table, and how the games have gone."""

from forklore.sim.engine.kit import PEOPLE, Frozen, System, View, replace
from forklore.sim.systems.blocks.metrics import measure
from forklore.sim.systems.games.roulette.events import RouletteBegan, RouletteEnded, TriggerPulled
from forklore.sim.systems.games.roulette.settings import Roulette
from forklore.sim.systems.mechanics.stakes import UNNAMED, Party, Stake


class Round(Frozen):
    """The first of `seats` holds the revolver. Strangers are alike, so that equal tables merge."""

    player: str
    seats: tuple[Party, ...]
    chambers: int
    bullets: int
    stake: Stake | None
    turn: int = 1


class Record(Frozen):
    games: int = 0
    survived: int = 0
    shots: int = 0
    first_shot_turn: int = 0
    playing: Round | None = None


roulette = System("roulette", "Roulette, with a revolver", settings=Roulette, state=Record)
roulette.asks_among(PEOPLE, "roulette.rival")


def under_way(view: View) -> Round:
    game = roulette.state(view).playing
    assert game, "no game of roulette is under way"
    return game


@roulette.on(RouletteBegan)
def _began(record: Record, event: RouletteBegan) -> Record:
    game = Round(event.actor or UNNAMED, event.seats, event.chambers, event.bullets, event.stake)
    return replace(record, first_shot_turn=0, playing=game)


@roulette.on(TriggerPulled)
def _pulled(record: Record, pull: TriggerPulled) -> Record:
    was = record.playing
    assert was
    seats = was.seats[1:] if pull.shot else was.seats[1:] + was.seats[:1]
    game = replace(
        was,
        seats=seats,
        chambers=was.chambers - 1,
        bullets=was.bullets - pull.shot,
        turn=was.turn + 1,
    )
    first_shot_turn = record.first_shot_turn or (was.turn if pull.shot else 0)
    return Record(record.games, record.survived, record.shots + pull.shot, first_shot_turn, game)


@roulette.on(RouletteEnded)
def _ended(record: Record, event: RouletteEnded) -> Record:
    survived = record.survived + event.survived
    return replace(record, games=record.games + 1, survived=survived, playing=None)


measure(
    roulette,
    first_shot_turn="the turn of the first shot, in the latest game",
    games="games played",
    survived="games in which the player was not shot",
    shots="how many have been shot",
)
