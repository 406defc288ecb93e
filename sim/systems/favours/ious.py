"""An IOU is issued, passes from hand to hand, and is void when its issuer dies."""

from collections.abc import Callable, Collection
from typing import Annotated, Literal

from forklore.sim.engine.kit import About, Actor, FrozenMap, Group, Refused, Step, View
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.characters.events import CharacterDied, CharacterRetired
from forklore.sim.systems.blocks.characters.state import (
    PRESENT,
    level,
    members,
    require_present,
    side,
)
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.events import Passing
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.state import Iou, account, favours, find, held_by, owed_by
from forklore.sim.systems.favours.values import market_value

Number = Annotated[int | None, About("the IOU's number; by default, the oldest", 1)]
Reason = Annotated[Text | None, About("what it is for, such as 'a forged pass'")]
Together = Annotated[Group | None, About("a side, a kind or a character who signs it too")]


def issue(
    step: Step, issuer: str, holder: str, face: int, reason: str, together: str | None = None
) -> int:
    """Write an IOU, and return its number. Those of `together` who are still present sign it too."""
    require_two(step, issuer, holder)
    group = members(step, together, PRESENT) if together else []
    others = [one for one in group if one not in (issuer, holder)]
    signing = [issuer, *others][: favours.settings(step).groups.size]
    signers = FrozenMap({signer: level(step, signer) for signer in signing})
    number = favours.state(step).totals.issued + 1
    step.emit(
        events.IouIssued(number, issuer, signers, bool(others), holder, reason, face, step.day)
    )
    return number


def transfer(step: Step, number: int, to: str, how: Passing = "won", price: int = 0) -> None:
    """Hand an IOU to someone else, who pays `price` in goods. Its issuer tears it up."""
    iou = require_open(step, number)
    if to == iou.holder:
        raise Refused(f"{step.name(to)} holds IOU {number} already")
    require_present(step, to)
    step.emit(
        events.IouPassed(number, iou.holder, to, how, price, market_value(step, iou), step.day)
    )
    _tear_up_if_returned(step, number)


@favours.action("issue-iou", passive=True)
def issue_iou(
    step: Step,
    actor: Actor,
    target: Actor,
    face: Annotated[int, About("its face value", 1, MAX_POINTS)],
    reason: Reason = None,
    together: Together = None,
) -> None:
    """Record that the actor owes the target a favour, with no asking or haggling."""
    issue(step, actor, target, face, reason_text(step, reason), together)


@favours.action("pass-iou")
def pass_iou(
    step: Step,
    actor: Actor,
    target: Actor,
    iou: Number = None,
    how: Annotated[Literal["given", "paid", "won"], About("given, paid or won")] = "given",
) -> None:
    """Give the target an IOU from the actor's hand."""
    require_two(step, actor, target)
    transfer(step, from_hand(step, actor, iou).number, target, how)


def _settle_estate(step: Step, gone: CharacterDied | CharacterRetired) -> None:
    """What they owed is void, unless others signed it too. What they held goes to an heir."""
    for iou in owed_by(step, gone.actor):
        if len(iou.signers) == 1:
            step.emit(events.IouVoided(iou.number, gone.actor))
        else:
            step.emit(events.SignerLost(iou.number, gone.actor))
            _tear_up_if_returned(step, iou.number)
    hand = held_by(step, gone.actor)
    heir = _heir(step, gone.actor) if hand else None
    for iou in hand:
        if heir:
            transfer(step, iou.number, heir, "inherited")
        else:
            step.emit(events.IouVoided(iou.number, gone.actor))


favours.reacts_to(CharacterDied)(_settle_estate)
favours.reacts_to(CharacterRetired)(_settle_estate)


def _heir(step: Step, gone: str) -> str | None:
    if favours.settings(step).estate == "void":
        return None
    own_side = side(step, gone)
    allies = [actor for actor in members(step, own_side, PRESENT) if side(step, actor) == own_side]
    return step.choose("favour.heir", gone, allies) if allies else None


def _tear_up_if_returned(step: Step, number: int) -> None:
    iou = require_open(step, number)
    if list(iou.signers) == [iou.holder]:
        step.emit(events.IouReturned(number, iou.holder))


def from_hand(step: Step, holder: str, number: int | None, debtor: str | None = None) -> Iou:
    """The IOU that an action names, or else the holder's choice."""
    whose = f" of {step.name(debtor)}'s" if debtor else ""
    held = account(step, holder).holds
    return _choose_iou(
        step, holder, held, lambda iou: debtor in (None, *iou.signers), number, "holds", whose
    )


def from_debts(step: Step, debtor: str, number: int | None) -> Iou:
    """The IOU that an action names, or else the debtor's choice."""
    owed = account(step, debtor).owes
    return _choose_iou(step, debtor, owed, lambda iou: iou.holder != debtor, number, "owes")


def _choose_iou(
    step: Step,
    actor: str,
    among: Collection[int],
    fits: Callable[[Iou], bool],
    number: int | None,
    verb: str,
    whose: str = "",
) -> Iou:
    if number is None:
        options = [str(one) for one in sorted(among) if fits(require_open(step, one))]
        if not options:
            raise Refused(f"{step.name(actor)} {verb} no IOU{whose}")
        number = int(step.choose("favour.iou", actor, options, options[0]))
    iou = require_open(step, number)
    if not (number in among and fits(iou)):
        raise Refused(f"{step.name(actor)} {verb} no IOU {number}{whose}")
    return iou


def reason_text(step: Step, reason: Text | None) -> str:
    return reason.filled(step) if reason else "a favour"


def require_open(view: View, number: int) -> Iou:
    if iou := find(view, number):
        return iou
    issued = number <= favours.state(view).totals.issued
    raise Refused(f"IOU {number} is closed" if issued else f"there is no IOU {number} yet")


def require_two(view: View, actor: str, other: str) -> None:
    if actor == other:
        raise Refused(f"a favour takes two, and {view.name(actor)} is both actor and target")
    require_present(view, actor)
    require_present(view, other)
