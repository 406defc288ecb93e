"""A roll's kept dice: what they come to in their expression, and rerolling some of them.

A new die takes its pool's rerolls, limits and `!!`. Nothing else happens twice: what was dropped
stays dropped, no die is added, and sizes, targets and conditions stay as they fell.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from forklore.sim.dice.arithmetic import Evaluator
from forklore.sim.dice.pool_rules import handling
from forklore.sim.dice.roll import Kept, Part
from forklore.sim.dice.syntax import COUNTS, Chain, Group, Node, Number, Pool, Value, bounded


class Score(NamedTuple):
    """`sum` is of the dice alone, less those that the expression subtracts."""

    total: int
    natural: int
    sum: int


@lru_cache(maxsize=65536)
def scored(tree: Node, kept: Kept) -> Score:
    scorer = _Scorer(tree, kept)
    return Score(int(bounded(scorer.value(tree))), scorer.natural or 0, scorer.sum)


def signs(node: Node, sign: int = 1, of: type[Node] = Pool) -> Iterator[tuple[Node, int]]:
    """Each pool, or other such part, in reading order, with -1 if it is subtracted and else 1."""
    if isinstance(node, of):
        yield node, sign
    before = [""] + [one for one, _ in node.rest] if isinstance(node, Chain) else []
    for at, child in enumerate(node.children()):
        yield from signs(child, -sign if before[at : at + 1] == ["-"] else sign, of)


class _Scorer(Evaluator):
    """Takes the parts in the order in which the roller left them."""

    def __init__(self, tree: Node, kept: Kept) -> None:
        self._parts = iter(kept)
        self._signs = {id(pool): sign for pool, sign in signs(tree)}
        self.sum = 0
        self.natural: int | None = None

    def holds(self, condition: Node) -> bool:
        return bool(self._settled(condition))

    def other(self, node: Node) -> Value:
        assert isinstance(node, Pool | Group), "names are filled in before dice are rolled"
        deciding = node.children() if isinstance(node, Pool) else node.targets
        numbers = [int(self._settled(child)) for child in deciding]
        counts = tuple(modifier for modifier in node.modifiers if modifier.kind in COUNTS)
        missing = sum(modifier.number is None for modifier in counts)
        handled = handling((), counts, tuple(numbers[len(numbers) - missing :]))  # counts come last
        part = next(self._parts)
        values = part.values if isinstance(node, Pool) else self._members(node, part)
        self._offer(sum(part.values) if part.die else None)
        self.sum += self._signs[id(node)] * sum(part.values) if part.die else 0
        total: Value = sum(map(handled.score, values))
        return total

    def _members(self, group: Group, part: Part) -> list[Value]:
        outer, values, natural = self.natural, [], 0
        for at in part.values:
            self.natural = None
            values.append(self.value(group.members[at]))
            natural += self.natural or 0
        self.natural = outer
        self._offer(natural if part.natural else None)
        return values

    def _settled(self, node: Node) -> Value:
        if isinstance(node, Number):
            return node.value
        part = next(self._parts)
        self._offer(part.natural[0] if part.natural else None)
        return part.values[0]

    def _offer(self, natural: int | None) -> None:
        if self.natural is None:
            self.natural = natural


def highest_first(kept: Kept) -> tuple[int, ...]:
    return tuple(
        sorted((value for part in kept if part.die for value in part.values), reverse=True)
    )


def text_to_reroll(kept: Kept, picks: Collection[int]) -> str:
    """What to roll for some of the kept dice, which are counted from 0, highest first."""
    picked = _picked(kept, picks)
    return " + ".join(f"{len(places)}{kept[part].die}" for part, places in picked.items())


def replaced(kept: Kept, picks: Collection[int], again: Kept) -> Kept:
    """The roll with those dice replaced, by the "kept" reading of their reroll."""
    parts = list(kept)
    pools = (part for part in again if part.die)
    for (at, places), new in zip(_picked(kept, picks).items(), pools, strict=True):
        stay = [value for place, value in enumerate(kept[at].values) if place not in places]
        parts[at] = Part(kept[at].die, tuple(sorted((*stay, *new.values), reverse=True)))
    return tuple(parts)


def _picked(kept: Kept, picks: Collection[int]) -> dict[int, set[int]]:
    """The places of the picked dice within each part."""
    ranked = sorted(
        (-value, at, place)
        for at, part in enumerate(kept)
        if part.die
        for place, value in enumerate(part.values)
    )
    picked = defaultdict(set)
    for _, at, place in map(ranked.__getitem__, picks):
        picked[at].add(place)
    return dict(sorted(picked.items()))
