"""Monty Hall: pick a door, see all the others but one opened, then stay or switch.

Staying and switching roll different dice. Of n doors, staying wins one time in n.
"""

from typing import Annotated

from attrs import frozen

from forklore.sim.engine.kit import (
    YES_OR_NO,
    About,
    Actor,
    Event,
    Formula,
    Step,
    Story,
    System,
    View,
    event,
    setting,
)
from forklore.sim.systems.mechanics import stakes
from forklore.sim.systems.mechanics.hidden_prize import MAX_PLACES, Score, guess, keep_score


@frozen
class MontyHall:
    doors: int = setting(3, "how many doors; one hides the prize", min=2, max=MAX_PLACES)
    switch: bool = setting(True, "a player switches doors, unless their sheet says")
    stay_die: Formula | None = setting(None, "what staying rolls; by default, by the doors")
    switch_die: Formula | None = setting(None, "what switching rolls; likewise")
    needs: int | None = setting(None, "the least roll that wins; likewise")


@frozen
class Sheet:
    switches_doors: bool | None = setting(None, "by default, as monty_hall.switch")


@event("monty_hall.played")
class DoorOpened(Event):
    actor: Actor | None
    target: Actor | None
    stake: stakes.Stake | None
    doors: int
    switched: bool
    roll: int
    needs: int
    won: bool


SYSTEM = monty_hall = System(
    "monty_hall", "The game of the doors", settings=MontyHall, state=Score, version=2
)
sheet = monty_hall.sheet(Sheet)
keep_score(monty_hall, DoorOpened)
monty_hall.asks_among(YES_OR_NO, "monty_hall.switch")


@monty_hall.action("monty-hall")
def play(
    step: Step,
    actor: Actor | None = None,
    target: Actor | None = None,
    switch: Annotated[bool | None, About("by default, the player chooses")] = None,
    stake: stakes.Amount = 0,
    paid_in: stakes.Currency = None,
) -> bool:
    """Pick a door, then stay with it or switch. The target is the host, or else the house."""
    rule = monty_hall.settings(step)
    wager = stakes.wager(step, actor, target, stake, paid_in)
    if switch is None:
        switch = step.decide("monty_hall.switch", actor, would_switch(step, actor))
    die = rule.switch_die if switch else rule.stay_die
    roll, needs = guess(step, "monty_hall", actor, rule.doors, switch, die, rule.needs)
    won = roll >= needs
    step.emit(DoorOpened(actor, target, wager, rule.doors, switch, roll, needs, won))
    stakes.settle(step, wager, target, won)
    return won


def would_switch(view: View, actor: str | None) -> bool:
    own = sheet(view, actor).switches_doors if actor else None
    return monty_hall.settings(view).switch if own is None else own


@monty_hall.tells(DoorOpened)
def _tell(game: DoorOpened, story: Story) -> str:
    who, terms = stakes.called(story, game.actor), stakes.terms(story, game.target, game.stake)
    choice = "switches" if game.switched else "stays"
    found = "the prize" if game.won else "a goat"
    return (
        f"{who} picks one of {game.doors} doors{terms}, {choice}, "
        f"and finds {found} ({game.roll}, needing {game.needs})."
    )
