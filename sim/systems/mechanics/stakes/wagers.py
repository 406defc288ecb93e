"""A game is played for nothing, for a counter, or for IOUs. The loser pays the winner."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from forklore.sim.engine.kit import About, Frozen, OneOf, Refused, Rules, Step, View, round_half_up
from forklore.sim.systems.blocks.counters import change, counters, value
from forklore.sim.systems.blocks.counters.state import CAMPAIGN
from forklore.sim.systems.favours import favours
from forklore.sim.systems.mechanics.stakes.ious import pay_in_ious

IOUS = "ious"
MAX_STAKE = 1_000_000

Party: TypeAlias = str | None
"""A character, `UNNAMED`, or None for the house or a stranger, whose pockets have no bottom."""

UNNAMED = ""
"""The player of a game that has no actor."""


def _currencies(rules: Rules) -> list[str]:
    return [*counters.settings(rules), *([IOUS] if favours.is_on(rules) else [])]


Amount: TypeAlias = Annotated[int, About("what the loser pays the winner", 0, MAX_STAKE)]
Currency: TypeAlias = Annotated[
    Annotated[str, OneOf(f"counter (or, with [favours], '{IOUS}')", _currencies)] | None,
    About(f"the counter that the stake is paid in, or '{IOUS}'"),
]


class Stake(Frozen):
    """No `counter` means IOUs. One of the whole campaign is the purse of `player` alone."""

    amount: int
    counter: str | None
    player: str


def stake_of(view: View, actor: str | None, amount: int, paid_in: str | None) -> Stake | None:
    if not amount:
        return None
    if paid_in is None:
        raise Refused(f"a stake needs 'paid_in': a counter, or '{IOUS}'")
    return Stake(amount, paid_in if paid_in in counters.settings(view) else None, actor or UNNAMED)


def wager(
    view: View, actor: str | None, target: str | None, amount: int, paid_in: str | None
) -> Stake | None:
    """The stake of a game between two, if both can play and pay. No target means the house."""
    stake = stake_of(view, actor, amount, paid_in)
    require_players(view, stake, actor, [target])
    return stake


def require_players(
    view: View, stake: Stake | None, actor: str | None, rivals: Sequence[Party], times: int = 1
) -> None:
    """Refuse a game unless everyone can play it, and could pay the stake so many times over."""
    for rival in filter(None, rivals):
        if rival == actor:
            raise Refused(f"{view.name(rival)} cannot play both sides")
        if reason := view.rules.cast.unable(view, rival):
            raise Refused(reason)
    for party in (actor or UNNAMED, *rivals):
        if reason := cannot_cover(view, stake, party, times):
            raise Refused(reason)


def cannot_cover(view: View, stake: Stake | None, party: Party, times: int = 1) -> str | None:
    """Why someone could not pay the stake so many times over, if they could not."""
    if stake is None:
        return None
    if stake.counter is None:
        return None if party else "IOUs pass only between characters, so every player must be one"
    if party == UNNAMED and _is_personal(view, stake.counter):
        return f"each character has their own '{stake.counter}', so the game needs an actor"
    purse, risked = _purse(view, stake, party), stake.amount * times
    if purse is None or _means(view, stake.counter, purse) >= risked:
        return None
    owner = view.name(purse) if purse else "the campaign"
    return f"{owner} cannot cover a loss of {risked} {stake.counter}"


def settle(step: Step, stake: Stake | None, opponent: Party, won: bool) -> None:
    """Pay out a game between two."""
    if stake:
        pay(step, stake, *((opponent, stake.player) if won else (stake.player, opponent)))


def pay(step: Step, stake: Stake, loser: Party, winner: Party) -> None:
    """A loser who has grown poorer since the game began pays what is left."""
    if stake.counter is None:
        if loser and winner:
            pay_in_ious(step, stake.amount, loser, winner)
        return
    source, sink = _purse(step, stake, loser), _purse(step, stake, winner)
    amount = stake.amount
    if source is not None:
        amount = min(amount, _means(step, stake.counter, source))
        step.finish(change(step, stake.counter, by=-amount, actor=source or None))
    if sink is not None:
        step.finish(change(step, stake.counter, by=amount, actor=sink or None))


def _is_personal(view: View, counter: str) -> bool:
    return counters.settings(view)[counter].per == "character"


def _purse(view: View, stake: Stake, party: Party) -> str | None:
    """Whose counter a party plays from, if anyone's."""
    if stake.counter and _is_personal(view, stake.counter):
        return party
    return CAMPAIGN if party == stake.player else None


def _means(view: View, counter: str, purse: str) -> int:
    """What a purse holds above its counter's minimum, which is credit if it is negative."""
    least = counters.settings(view)[counter].min
    floor = round_half_up(least.of(view, {"actor": purse or None})) if least else 0
    return max(0, value(view, counter, purse) - floor)
