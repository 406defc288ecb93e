"""The exact odds of a syntax tree, over just what is read of it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from forklore.sim.dice.arithmetic import EXACTLY, FUNCTIONS, OPERATORS, SETTLED_BY
from forklore.sim.dice.exact.pools import PoolSolver
from forklore.sim.dice.exact.weights import (
    Budget,
    Result,
    Wanted,
    Weights,
    certain,
    changed,
    combine,
    union,
)
from forklore.sim.dice.pool_rules import Handling, handling, numbered
from forklore.sim.dice.roll import Kept, settled
from forklore.sim.dice.syntax import Call, Chain, Group, If, Node, Number, Pool, bounded

Member: TypeAlias = tuple[Any, int, int | None, Kept]
"""One of a group's totals; and as far as they are read, its place, natural roll and kept dice."""

# Arithmetic on fractions takes about this many times as long.
_FRACTION_COST = 8


class Solver:
    """Solves one expression."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self._budget = Budget()

    def solve(self, node: Node) -> Weights:
        match node:
            case Number(number):
                return certain(number)
            case Pool():
                return self._pool(node)
            case Group(members, modifiers, targets):
                solved = list(map(self.solve, members))
                return self._given_all(
                    [self._settle(target, first=False) for target in targets],
                    lambda numbers: self._group(solved, handling((), modifiers, numbers)),
                )
            case If(test, then, otherwise):
                return self._given(
                    self._settle(test, bool), lambda c: self.solve(then if c else otherwise)
                )
            case Call(function, argument):
                apply = FUNCTIONS[function]
                return changed(self.solve(argument), lambda total, *rest: (apply(total), *rest))
            case Chain(_, ((("and" | "or") as word, _), *_)):
                return self._logic(node.children(), SETTLED_BY[word])
            case Chain():
                return self._chain(node)
        raise AssertionError("names are filled in before dice are solved")

    def _chain(self, chain: Chain) -> Weights:
        weights = self.solve(chain.first)
        for sign, operand in chain.rest:
            right = self.solve(operand)
            if sign == EXACTLY or any(r[0].denominator > 1 for w in (weights, right) for r in w.of):
                self._budget.spend(_FRACTION_COST * len(weights.of) * len(right.of))
            weights = combine(weights, right, OPERATORS[sign], self._budget)
        bounded(max(abs(result[0]) for result in weights.of))
        return weights

    def _logic(self, operands: list[Node], settles: bool) -> Weights:
        weights = certain(not settles)
        for operand in operands:
            if any(result[0] != settles for result in weights.of):
                cases = {settles: certain(settles), not settles: self._settle(operand, bool)}
                weights = self._given(weights, cases.__getitem__)
        return weights

    def _settle(self, node: Node, as_: Callable[[Any], int] = int, first: bool = True) -> Weights:
        """A number that decides what else is rolled, as the roller notes it."""
        noted = self._wanted.kept and not isinstance(node, Number)

        def note(total: Any, natural: int | None, counts: int, _: Kept) -> Result:
            number, natural = int(as_(total)), natural if first else None
            return number, natural, counts, (settled((number,), natural),) if noted else ()

        return changed(self.solve(node), note)

    def _given(self, first: Weights, then: Callable[[Any], Weights]) -> Weights:
        """What is rolled next depends on what was rolled first."""
        cases: dict[int, dict[Result, int]] = defaultdict(dict)
        for result, weight in first.of.items():
            cases[result[0]][result] = weight
        return union(
            combine(Weights(results, first.out_of), then(case), lambda _, b: b, self._budget)
            for case, results in cases.items()
        )

    def _given_all(
        self, firsts: Sequence[Weights], then: Callable[[tuple[int, ...]], Weights]
    ) -> Weights:
        if not firsts:
            return then(())
        return self._given(
            firsts[0], lambda one: self._given_all(firsts[1:], lambda rest: then((one, *rest)))
        )

    def _pool(self, pool: Pool) -> Weights:
        def worked_out(numbers: tuple[int, ...]) -> Weights:
            size, *targets = numbers
            faces = numbered(targets.pop(0)) if isinstance(pool.faces, Node) else pool.faces
            handled = handling(faces, pool.modifiers, tuple(targets))
            return PoolSolver(handled, self._wanted, self._budget).solve(max(size, 0))

        deciding = pool.children()
        firsts = len(deciding) - len(pool.targets)
        return self._given_all(
            [self._settle(node, first=at < firsts) for at, node in enumerate(deciding)], worked_out
        )

    def _group(self, members: list[Weights], handled: Handling) -> Weights:
        """Rank the members one by one, and forget those that can no longer be kept."""
        ranks, size = handled.ranks(len(members)), len(members)
        from_top = size - ranks.start <= ranks.stop
        room = size - ranks.start if from_top else ranks.stop
        ranked: dict[tuple[tuple[Member, ...], int, bool], int] = {((), 0, False): 1}
        out_of = 1
        for at, member in enumerate(members):
            self._budget.spend((2 + room // 4) * len(ranked) * len(member.of))
            before, ranked, out_of = ranked, defaultdict(int), out_of * member.out_of
            for (held, counts, has_dice), weight in before.items():
                for (total, natural, more, kept), ways in member.of.items():
                    place = bisect_right(held, total, key=lambda one: one[0])
                    new = (total, at if self._wanted.kept else 0, natural, kept)
                    now = (*held[:place], new, *held[place:])
                    now = now[max(0, len(now) - room) :] if from_top else now[:room]
                    ranked[now, counts + more, has_dice or natural is not None] += weight * ways
        results: dict[Result, int] = defaultdict(int)
        for (held, counts, has_dice), weight in ranked.items():
            left = held[: len(ranks)] if from_top else held[ranks.start :]
            results[self._totalled(left, counts, has_dice, handled)] += weight
        return Weights(results, out_of)

    def _totalled(
        self, left: tuple[Member, ...], counts: int, has_dice: bool, handled: Handling
    ) -> Result:
        total = sum(handled.score(member[0]) for member in left)
        natural = sum(member[2] or 0 for member in left) if has_dice else None
        if not self._wanted.kept:
            return total, natural, counts, ()
        in_order = sorted(left, key=lambda member: member[1])
        which = settled(tuple(member[1] for member in in_order), 0 if has_dice else None)
        return total, natural, counts, (which, *(part for one in in_order for part in one[3]))
