"""The shell game: find the pea, which is easier for one who knows the trick.

With three shells the player wins on 5 or more: on a d6, or on a d12 if they know the trick.
"""

from attrs import frozen

from forklore.sim.engine.kit import Actor, Event, Formula, Step, Story, System, View, event, setting
from forklore.sim.systems.mechanics import stakes
from forklore.sim.systems.mechanics.hidden_prize import MAX_PLACES, Score, guess, keep_score


@frozen
class Shells:
    shells: int = setting(3, "how many shells hide the pea", min=2, max=MAX_PLACES)
    knows_trick: bool = setting(False, "a player knows the trick, unless their sheet says")
    plain_die: Formula | None = setting(None, "what most players roll; by default, by the shells")
    trick_die: Formula | None = setting(None, "what one who knows the trick rolls; likewise")
    needs: int | None = setting(None, "the least roll that wins; likewise")


@frozen
class Sheet:
    knows_shell_trick: bool | None = setting(None, "by default, as shells.knows_trick")


@event("shells.played")
class ShellsPlayed(Event):
    actor: Actor | None
    target: Actor | None
    stake: stakes.Stake | None
    knows_trick: bool
    roll: int
    needs: int
    won: bool


SYSTEM = shells = System("shells", "The shell game", settings=Shells, state=Score, version=2)
sheet = shells.sheet(Sheet)
keep_score(shells, ShellsPlayed)


@shells.action("shells")
def play(
    step: Step,
    actor: Actor | None = None,
    target: Actor | None = None,
    stake: stakes.Amount = 0,
    paid_in: stakes.Currency = None,
) -> bool:
    """Look for the pea under one of the shells. The target runs the game, or else the house."""
    rule = shells.settings(step)
    wager = stakes.wager(step, actor, target, stake, paid_in)
    knows = knows_trick(step, actor)
    die = rule.trick_die if knows else rule.plain_die
    roll, needs = guess(step, "shells", actor, rule.shells, knows, die, rule.needs)
    won = roll >= needs
    step.emit(ShellsPlayed(actor, target, wager, knows, roll, needs, won))
    stakes.settle(step, wager, target, won)
    return won


def knows_trick(view: View, actor: str | None) -> bool:
    own = sheet(view, actor).knows_shell_trick if actor else None
    return shells.settings(view).knows_trick if own is None else own


@shells.tells(ShellsPlayed)
def _tell(game: ShellsPlayed, story: Story) -> str:
    who = stakes.called(story, game.actor) + (", who knows the trick," if game.knows_trick else "")
    found = "finds the pea" if game.won else "lifts an empty shell"
    terms = stakes.terms(story, game.target, game.stake)
    return f"{who} plays shells{terms}, and {found} ({game.roll}, needing {game.needs})."
