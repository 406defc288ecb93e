"""What the rules refused, in words."""

from collections.abc import Callable, Collection, Mapping
from typing import TypeAlias

from forklore.sim.engine.core.story import counted

_MOST_REASONS = 3
_DOWN = " is out of action"
_UNMET = "' requires that "
_MEND = "Mend that, or call it only when it can be done."
_WHILE_DOWN = "An action with `while_down = true` can be done by someone who is out of action."

_Refusals: TypeAlias = Mapping[tuple[str, str], float]
"""How often, by action and reason."""


def times(number: float) -> str:
    return counted(int(number), "time")


def refused(
    refusals: _Refusals, often: Callable[[float], str] = times, style: str = ","
) -> list[str]:
    """A note for each action. `style` formats a count."""
    notes = []
    for action, reasons in _by_action(refusals).items():
        told = [f"{why} ({n:{style}})" if len(reasons) > 1 else why for why, n in reasons.items()]
        note = f"'{action}' was refused {often(sum(reasons.values()))}: {_some(told)}."
        notes.append(f"{note} {_WHILE_DOWN}" if _is_down(reasons) else note)
    return notes


def never_done(refusals: _Refusals, done: Collection[str]) -> list[str]:
    """The fault of each of the `suspects` that is not `done`, and how to mend it."""
    faulty = suspects(refusals).difference(done)
    return [
        f"'{action}' is refused every time that it is tried: {_some([*reasons])}. "
        + " ".join([_WHILE_DOWN] * _is_down(reasons) + [_MEND] * (not _is_only_down(reasons)))
        for action, reasons in _by_action(refusals).items()
        if action in faulty
    ]


def suspects(refusals: _Refusals) -> set[str]:
    """The actions refused for more than their own `requires`, which is a rule like any other."""
    return {action for action, reason in refusals if _UNMET not in reason}


def _by_action(refusals: _Refusals) -> dict[str, dict[str, float]]:
    """The commonest first."""
    by_action: dict[str, dict[str, float]] = {}
    for (action, reason), count in sorted(refusals.items(), key=lambda one: (-one[1], one[0])):
        if count > 0:
            by_action.setdefault(action, {})[reason] = count
    return by_action


def _some(reasons: list[str]) -> str:
    others = ["and other reasons"] * (len(reasons) > _MOST_REASONS)
    return "; ".join([*reasons[:_MOST_REASONS], *others])


def _is_only_down(reasons: Collection[str]) -> bool:
    return all(reason.endswith(_DOWN) for reason in reasons)


def _is_down(reasons: Collection[str]) -> bool:
    return any(reason.endswith(_DOWN) for reason in reasons)
