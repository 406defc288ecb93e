"""The parts of a scenario that no run came to."""

from collections.abc import Collection, Iterator
from itertools import groupby

from attrs import frozen

from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.actions import tables_of


@frozen(kw_only=True)
class Unreached:
    """What lies inside an unreached action or outcome is not listed again."""

    actions: tuple[str, ...]
    outcomes: tuple[str, ...]
    lines: tuple[str, ...]


def unreached(rules: Rulebook, reached: Collection[str]) -> Unreached:
    """`reached` has the places of scripts and entries, and `PLACE:LINE` for a script's lines."""
    actions, outcomes, dead = [], [], []
    for _, action in tables_of(rules):
        key = action.place.removeprefix("actions.")
        scripts = [action.do, *(band.do for band in action.outcomes)]
        if not any(script.place in reached for script in scripts):
            actions.append(key)
            dead.append(f"{action.place}.")
            continue
        for at, outcome in enumerate(action.outcomes, 1):
            if outcome.do.place not in reached:
                outcomes.append(f"{key}: {outcome.name or f'outcome {at}'}")
                dead.append(outcome.do.place)
    return Unreached(
        actions=tuple(actions), outcomes=tuple(outcomes), lines=tuple(_lines(rules, reached, dead))
    )


def _lines(rules: Rulebook, reached: Collection[str], dead: list[str]) -> Iterator[str]:
    for place, script in rules.scripts.items():
        if ":" in place or place.startswith(tuple(dead)):  # a colon marks a system's own entries
            continue
        if script.program:
            text = script.data.split("\n")
            lines = sorted(set(script.program.lines))
            for is_met, some in groupby(lines, lambda line: f"{place}:{line}" in reached):  # noqa: B023
                first, *rest = some
                if not is_met:
                    where = f"lines {first} to {rest[-1]}" if rest else f"line {first}"
                    yield f"{place}, {where}: {text[first - 1].strip()}"
            continue
        for entry in script.entries:
            if entry.place not in reached and not entry.place.startswith(tuple(dead)):
                dead.append(f"{entry.place}.")
                yield f"{entry.place}: {entry.action.name}"
