"""Where scripts hold a roll against a number that it must reach, as in `if stealth >= 7:`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from forklore.sim.dice.syntax import Chain, Node, walk
from forklore.sim.engine.core.world import Rules
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import Jump


@lru_cache(maxsize=16)
def targets(rules: Rules) -> Mapping[str, Mapping[str, bool | None]]:
    """By a roll's purpose, the lines that show how it went, named as in `Step.reached`.

    It has failed at the test, unless it goes on to a line that says more. An arm that is taken
    before any target is tried, as a critical hit's is, says neither. Falling short of a number is
    no target: a save does that when it fails, and a roll under a skill when it succeeds.
    """
    found = defaultdict[str, dict[str, bool | None]](dict)
    for place, script in rules.scripts.items():
        if not (program := script.program):
            continue
        lines = [f"{place}:{line}" for line in program.lines]
        named, arms = dict[str, set[str]](), defaultdict[str, list[str]](list)
        for at, statement in enumerate(one.statement for one in program.instructions):
            if isinstance(statement, form.SetRoll):
                named[statement.name] = _purposes(statement.value, {})
            elif isinstance(statement, Jump) and statement.unless and lines[at + 1] != lines[at]:
                test, arm = lines[at : at + 2]  # an `elif` has the line of its `if`
                for high, low in _comparisons(statement.unless):
                    for purpose in _purposes(high, named) - _purposes(low, named):
                        earlier: dict[str, bool | None] = dict.fromkeys(arms[test])
                        found[purpose] = earlier | {test: False} | found[purpose] | {arm: True}
                arms[test].append(arm)
    return dict(found)


def _comparisons(condition: Node) -> Iterator[tuple[Node, Node]]:
    """The side that must be the higher, and the other."""
    match condition:
        case Chain(first, ((">=" | ">", second),)) if not _is_their_own(second):
            yield first, second
        case Chain(first, rest) if all(sign == "and" for sign, _ in rest):
            for part in (first, *(part for _, part in rest)):
                yield from _comparisons(part)


def _is_their_own(number: Node) -> bool:
    """To roll over one's own stat is a miss in many games."""
    owners = (part.owner for part in walk(number) if isinstance(part, form.Read))
    return any(isinstance(one, form.AtHand) and one.name == "actor" for one in owners)


def _purposes(node: Node, named: Mapping[str, set[str]]) -> set[str]:
    """Of the rolls whose totals it reads."""
    found = set[str]()
    for part in walk(node):
        if isinstance(part, form.DiceRoll | form.StatRoll) and part.occasion.purpose:
            found.add(part.occasion.purpose)
        elif isinstance(part, form.Local):
            found |= named.get(part.name, set())
    return found
