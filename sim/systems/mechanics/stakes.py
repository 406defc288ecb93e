"""Stakes: a game of chance is played for nothing, for a counter, or for IOUs.

The loser pays the winner. This is no system: it has no table, state or events.
"""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from forklore.sim.engine.kit import About, Frozen, OneOf, Refused, Rules, Step, View
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.characters.state import is_present, require_standing
from forklore.sim.systems.blocks.counters import change, value
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    counter_at,
    each_counter,
    evaluate,
    spoken,
)
from forklore.sim.systems.favours import favours, market_value, stake
from forklore.sim.systems.favours.ious import issue_iou, pass_iou

IOUS = "ious"
MAX_STAKE = 1_000_000
Party: TypeAlias = str | None
"""A character, `UNNAMED`, or None for the house or a stranger, whose pockets have no bottom."""
UNNAMED = ""
"""The player of a game that has no actor."""
# An IOU cannot be broken for change, so nobody parts with much more than they lost.
_MOST_STAKES_HANDED_OVER = 2


def _currencies(rules: Rules) -> list[str]:
    return [*each_counter(rules), *([IOUS] if favours.is_on(rules) else [])]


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
    return Stake(amount, paid_in if paid_in in each_counter(view) else None, actor or UNNAMED)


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
        require_standing(view, rival)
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
    if purse is None or _available(view, stake.counter, purse) >= risked:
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
        amount = min(amount, _available(step, stake.counter, source))
        step.finish(change(step, stake.counter, by=-amount, actor=source or None))
    if sink is not None:
        step.finish(change(step, stake.counter, by=amount, actor=sink or None))


def _is_personal(view: View, counter: str) -> bool:
    return counter_at(view, counter).per == "character"


def _purse(view: View, stake: Stake, party: Party) -> str | None:
    """Whose counter a party plays from, if anyone's."""
    if stake.counter and _is_personal(view, stake.counter):
        return party
    return CAMPAIGN if party == stake.player else None


def _available(view: View, counter: str, purse: str) -> int:
    """What a purse holds above its counter's minimum, which is credit if it is negative."""
    least = counter_at(view, counter).min
    return max(
        0, value(view, counter, purse) - (evaluate(view, least, purse, counter) if least else 0)
    )


def pay_in_ious(step: Step, amount: int, loser: str, winner: str) -> None:
    """The loser hands over IOUs that cover the amount, or else writes one of their own."""
    if not (is_present(step, loser) and is_present(step, winner)):
        return
    offered = stake(step, loser, amount)
    worth = sum(market_value(step, iou) for iou in offered)
    if offered and worth <= amount * _MOST_STAKES_HANDED_OVER:
        for iou in offered:
            step.do(pass_iou, actor=loser, target=winner, iou=iou.number, how="won")
    else:
        step.do(issue_iou, actor=loser, target=winner, face=amount, reason=Text("a gambling debt"))


def called(view: View, who: str | None, otherwise: str = "The player") -> str:
    return view.name(who) if who else otherwise


def terms(view: View, opponent: str | None, stake: Stake | None) -> str:
    """The end of a sentence such as "Ana plays shells": " against Bo for 3 gold"."""
    against = f" against {view.name(opponent)}" if opponent else ""
    if stake is None:
        return against
    if stake.counter is None:
        return f"{against} for an IOU of {stake.amount}"
    name = spoken(view, stake.counter)
    return f"{against} for {stake.amount} {name}"
