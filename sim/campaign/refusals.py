"""What the rules refused, in words."""

from collections.abc import Callable, Mapping

from forklore.sim.engine.core.story import counted

_MOST_REASONS = 3


def times(number: float) -> str:
    return counted(int(number), "time")


def refused(
    refusals: Mapping[tuple[str, str], float],
    often: Callable[[float], str] = times,
    style: str = ",",
) -> list[str]:
    """A note for each action. `refusals` are by action and reason, and `style` formats a count."""
    by_action: dict[str, list[tuple[str, float]]] = {}
    for (action, reason), count in sorted(refusals.items(), key=lambda one: (-one[1], one[0])):
        if count > 0:
            by_action.setdefault(action, []).append((reason, count))
    notes = []
    for action, reasons in by_action.items():
        told = [
            f"{why} ({n:{style}})" if reasons[1:] else why for why, n in reasons[:_MOST_REASONS]
        ]
        told += ["and other reasons"] * (len(reasons) > _MOST_REASONS)
        total = sum(count for _, count in reasons)
        notes.append(f"'{action}' was refused {often(total)}: {'; '.join(told)}.")
    return notes
