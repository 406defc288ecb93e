"""Turning points in words, for the terminal and the explorer alike."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from forklore import sim
from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.sim.analysis.explanations.turning_points import TurningPoint


def is_chance(found: "sim.TurningPoints") -> bool:
    return all(odds.ci[0] >= 0 and odds.ci[1] <= 1 for odds in found.curve)


def swing(
    found: "sim.TurningPoints", point: "TurningPoint", named: Callable[[str], str] = str
) -> str:
    before, after = _level(found, point.before), _level(found, point.after)
    low, high = (_change(found, end, unit="") for end in point.ci)
    change = f"{_change(found, point.after - point.before)}; {low} to {high}"
    if point.alternative:
        return f"This choice gave {after}, where '{named(point.alternative)}' gives {before} ({change})."
    cause = "Luck" if point.kind == "luck" else "This"
    return f"{cause} took it from {before} to {after} ({change})."


def summary(found: "sim.TurningPoints", named: Callable[[str], str] = str) -> list[str]:
    if found.points:
        luck, regret = _change(found, found.luck), _change(found, found.regret).lstrip("+")
        # A monster's good choice costs the party too, and is nobody's regret.
        lines = [f"Among these, luck adds up to {luck}. Choices, whoever made them, cost {regret}."]
    else:
        lines = ["No single event's swing was confirmed on fresh seeds."]
    if found.detectable:
        least = _change(found, found.detectable).lstrip("+")
        lines.append(f"A swing of less than {least} could go unseen with this many futures.")
    else:
        metric = named(found.metric)
        lines.append(f"{metric} came out the same in these futures; try more, or another.")
    if found.choices:
        scored = f"{found.choices_examined} of its {found.choices:,} choices"
        lines.append(f"{scored} were scored against their alternatives.")
    return [*lines, *found.notes]


def _level(found: "sim.TurningPoints", value: float) -> str:
    return f"{value:.0%}" if is_chance(found) else output.number(value, 3)


def _change(found: "sim.TurningPoints", value: float, unit: str = " points") -> str:
    return f"{100 * value:+.0f}{unit}" if is_chance(found) else f"{value:+.3g}"
