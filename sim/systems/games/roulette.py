"""Roulette: a revolver goes round the table, with one chamber fewer to try each turn.

In turn, each rolls a die with a side for each chamber left, and is shot on the bullets or less.
A game needs no cap: each turn uses up a chamber, and the bullets never outnumber those left.
"""

from typing import Annotated

from attrs import frozen

from forklore.sim.dice.syntax import MAX_SIDES
from forklore.sim.engine.kit import (
    PEOPLE,
    About,
    Actor,
    Event,
    Frozen,
    Group,
    Outcome,
    Refused,
    Script,
    Step,
    Story,
    System,
    View,
    counted,
    event,
    listed,
    replace,
    setting,
)
from forklore.sim.systems.blocks.characters.state import standing
from forklore.sim.systems.blocks.metrics import measure
from forklore.sim.systems.mechanics import stakes
from forklore.sim.systems.mechanics.stakes import UNNAMED, Party, Stake, called


@frozen
class Roulette:
    chambers: int = setting(6, "the revolver's chambers", min=1, max=1000)
    bullets: int = setting(1, "how many of them are loaded", min=1, max=1000)
    players: int = setting(2, "seats at the table", min=1, max=1000)
    seat: int = setting(1, "the player's place in the order of play", min=1, max=1000)
    ends_at_first_shot: bool = setting(False, "stop then, even with bullets and players left")
    on_shot: Script = setting([], "what follows for a character who is shot, as the actor")

    def __attrs_post_init__(self) -> None:
        if self.bullets > self.chambers:
            raise ValueError(
                f"bullets must be at most the chambers, {self.chambers}, not {self.bullets}"
            )
        if self.seat > self.players:
            raise ValueError(f"seat must be at most the players, {self.players}, not {self.seat}")


@event("roulette.began")
class RouletteBegan(Event):
    """`seats` are in the order of play. `actor` is the player, whose fate is the outcome."""

    actor: Actor | None
    seats: tuple[Party, ...]
    chambers: int
    bullets: int
    stake: Stake | None


@event("roulette.pulled")
class TriggerPulled(Event):
    actor: Actor | None
    roll: int
    shot: bool


@event("roulette.ended")
class RouletteEnded(Event):
    actor: Actor | None
    survived: bool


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


SYSTEM = roulette = System("roulette", "Roulette, with a revolver", settings=Roulette, state=Record)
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
    seats = (*rivals[: rule.seat - 1], actor or UNNAMED, *rivals[rule.seat - 1 :])
    step.emit(RouletteBegan(actor, seats, rule.chambers, rule.bullets, wager))
    return step.later(_take_turn)


@roulette.action("pull-trigger")
def pull_trigger(
    step: Step,
    chambers: Annotated[int, About("the sides of the die", 1, MAX_SIDES)],
    bullets: Annotated[int, About("the highest roll that is a shot", 0)],
    actor: Actor | None = None,
) -> bool:
    """Roll for one turn of roulette. It succeeds on a click. What follows is the game's to play."""
    step.returned = roll = step.roll(f"d{chambers}", "roulette", actor)
    return roll > bullets


@roulette.stage("turn")
def _take_turn(step: Step) -> Outcome:
    game = under_way(step)
    holder, *others = game.seats
    step.turn(holder)
    step.returned = None
    odds = {"chambers": game.chambers, "bullets": game.bullets}
    shot = step.do(pull_trigger, actor=holder or None, **odds) is False
    roll, step.returned = step.returned, None
    step.emit(TriggerPulled(holder or None, roll if type(roll) is int else 0, shot))
    if not shot:
        return step.later(_take_turn) if game.chambers > 1 else _after_shot(step, None)
    if game.stake:
        for other in others:
            stakes.pay(step, game.stake, holder, other)
    wound = roulette.settings(step).on_shot.play(step, actor=holder) if holder else None
    return step.then(wound, _after_shot)


@roulette.stage("shot")
def _after_shot(step: Step, _: bool | None) -> Outcome:
    game = under_way(step)
    is_loaded = game.bullets and game.chambers  # a scenario's rule can spare the last chamber
    if is_loaded and len(game.seats) > 1 and not roulette.settings(step).ends_at_first_shot:
        return step.later(_take_turn)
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
    willing = [one for one in willing if not stakes.cannot_cover(step, stake, one, at_worst)]
    if among and not rivals and not willing:
        raise Refused(f"nobody else from '{among}' is able to play")
    stakes.require_players(step, stake, actor, rivals, min(room, len(rivals) + len(willing)))

    if len(rivals) + len(willing) <= room:
        return [*rivals, *willing]
    while len(rivals) < room:
        chosen = step.choose("roulette.rival", actor, willing)
        willing.remove(chosen)
        rivals.append(chosen)
    return rivals


@roulette.tells(RouletteBegan)
def _tell_began(event: RouletteBegan, story: Story) -> str:
    rivals = [story.name(one) for one in event.seats if one and one != event.actor]
    if strangers := event.seats.count(None):
        rivals.append(counted(strangers, "stranger"))
    company = f"with {listed(rivals)}" if rivals else "alone"
    return (
        f"{called(story, event.actor)} plays roulette {company}{stakes.terms(story, None, event.stake)}: "
        f"{counted(event.bullets, 'bullet')} in {counted(event.chambers, 'chamber')}."
    )


@roulette.tells(TriggerPulled)
def _tell_pulled(event: TriggerPulled, story: Story) -> str:
    game = under_way(story.before)
    who = "a stranger" if game.seats[0] is None else called(story, event.actor, "the player")
    sound = "Bang." if event.shot else "Click."
    deed = f"rolls {event.roll} on a d{game.chambers}" if event.roll else "pulls the trigger"
    return f"Turn {game.turn}: {who} {deed}. {sound}"


@roulette.tells(RouletteEnded)
def _tell_ended(event: RouletteEnded, story: Story) -> str:
    fate = "walks away" if event.survived else "has lost"
    return f"The game is over, and {called(story, event.actor, 'the player')} {fate}."
