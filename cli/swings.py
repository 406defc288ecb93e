"""Turning points in words, for the terminal and the explorer alike."""

from typing import TYPE_CHECKING

from forklore.cli import output

if TYPE_CHECKING:
    from forklore.sim import TurningPoints
    from forklore.sim.analysis.turning import TurningPoint


def is_chance(found: "TurningPoints") -> bool:
    return all(odds.ci[0] >= 0 and odds.ci[1] <= 1 for odds in found.curve)


def swing(found: "TurningPoints", point: "TurningPoint") -> str:
    before, after = (
        f"{v:.0%}" if is_chance(found) else output.number(v, 3) for v in (point.before, point.after)
    )
    low, high = (_change(found, end, unit="") for end in point.ci)
    change = f"{_change(found, point.after - point.before)}; {low} to {high}"
    if point.alternative:
        return f"This choice gave {after}, where '{point.alternative}' gives {before} ({change})."
    return (
        f"{'Luck' if point.kind == 'luck' else 'This'} took it from {before} to {after} ({change})."
    )


def summary(found: "TurningPoints") -> list[str]:
    regret, least = (_change(found, size).lstrip("+") for size in (found.regret, found.detectable))
    totals = f"Among these, luck adds up to {_change(found, found.luck)}, and regret to {regret}."
    lines = [
        totals if found.points else "No single event's swing was confirmed on fresh seeds.",
        f"A swing of less than {least} could go unseen with this many futures."
        if found.detectable
        else f"{found.metric} came out the same in these futures; try more, or another metric.",
    ]
    scored = f"{found.choices_examined} of its {found.choices:,} choices"
    return lines + [f"{scored} were scored against their alternatives."] * bool(found.choices)


def _change(found: "TurningPoints", value: float, unit: str = " points") -> str:
    return f"{100 * value:+.0f}{unit}" if is_chance(found) else f"{value:+.3g}"
