"""The exact odds of a syntax tree, over just what is read of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb, lcm
from typing import TypeAlias

from forklore.sim.dice.syntax import (
    KEEPS,
    MAX_DICE,
    OPERATORS,
    SETTLED_BY,
    Chain,
    DiceError,
    If,
    Modifier,
    Node,
    Number,
    Pool,
    bounded,
)
from forklore.sim.dice.weights import Budget, Result, Weights, certain, combine, repeat, union

EXPLOSION_REMAINDER = Fraction(1, 10**12)
"""A die's explosions are followed until going on is less likely than this."""

_COUNT_BITS = 24

Hand: TypeAlias = tuple[tuple[int, ...], int]
"""The sorted faces in play, and the packed counts of the dropped ones."""


class Solver:
    """Solves one expression. `counted` lists the faces whose number is read."""

    def __init__(self, natural: bool, counted: tuple[int, ...]) -> None:
        self._natural = natural
        self._marks = {face: 1 << (_COUNT_BITS * at) for at, face in enumerate(counted)}
        self._budget = Budget()

    def showing(self, counts: int, face: int) -> int:
        return counts // self._marks[face] % (1 << _COUNT_BITS)

    def solve(self, node: Node) -> Weights:
        match node:
            case Number(number):
                return certain(int(number))
            case Pool(size):
                return self._given(
                    self.solve(size), lambda n: max(n, 0), lambda n: self._pool(node, n)
                )
            case If(test, then, otherwise):
                return self._given(
                    self.solve(test), bool, lambda c: self.solve(then if c else otherwise)
                )
            case Chain(first, rest):
                weights = self.solve(first)
                for operator, operand in rest:
                    weights = self._operate(weights, operator, operand)
                bounded(max(abs(total) for total, _, _ in weights.of))
                return weights
        raise AssertionError("names are filled in before dice are solved")

    def _operate(self, left: Weights, operator: str, right: Node) -> Weights:
        if operator not in SETTLED_BY:
            return combine(left, self.solve(right), OPERATORS[operator], self._budget)
        truth = Chain(right, (("!=", Number(0)),))
        settled = SETTLED_BY[operator]
        return self._given(left, bool, lambda c: certain(c) if c == settled else self.solve(truth))

    def _given(
        self, first: Weights, case_of: Callable[[int], int], then: Callable[[int], Weights]
    ) -> Weights:
        """What is rolled next depends on what was rolled first."""
        cases: dict[int, dict[Result, int]] = defaultdict(dict)
        for result, weight in first.of.items():
            cases[case_of(result[0])][result] = weight
        return union(
            combine(Weights(results, first.out_of), then(case), lambda _, b: b, self._budget)
            for case, results in cases.items()
        )

    def _pool(self, pool: Pool, size: int) -> Weights:
        if size > MAX_DICE:
            raise DiceError(f"an expression is limited to {MAX_DICE:,} dice")
        modifiers = [modifier for modifier in pool.modifiers if modifier.kind != "cs"]
        keeps = [modifier for modifier in modifiers if modifier.kind in KEEPS]
        rerolls = modifiers[: len(modifiers) - len(keeps)]
        if size and not keeps:
            return repeat(self._weigh(pool, self._hands(pool, 1, modifiers)), size, self._budget)
        if size and all(modifier.kind in ("ro", "rr") for modifier in rerolls):
            return self._ranked(pool, size, self._hands(pool, 1, rerolls), keeps)
        return self._weigh(pool, self._hands(pool, size, modifiers))

    def _ranked(
        self, pool: Pool, size: int, die: dict[Hand, Fraction], keeps: list[Modifier]
    ) -> Weights:
        """Keep and drop among like dice: deal out each face in turn, from the lowest up."""
        kept = range(size)
        for keep in keeps:
            kept = kept[keep.kept(len(kept))]
        out_of = lcm(*(chance.denominator for chance in die.values()))
        dealt: dict[tuple[int, int, int, int], int] = {(0, 0, 0, 0): 1}
        for ((face,), _), chance in sorted(die.items()):
            self._budget.spend(sum(size - state[0] + 1 for state in dealt) * (1 + size // 50))
            ways, score, mark = int(chance * out_of), pool.score(face), self._marks.get(face, 0)
            before, dealt = dealt, defaultdict(int)
            for (done, total, natural, counts), weight in before.items():
                for dice in range(size - done + 1):
                    used = max(0, min(done + dice, kept.stop) - max(done, kept.start))
                    faces = natural + used * face * self._natural
                    state = (done + dice, total + used * score, faces, counts + dice * mark)
                    dealt[state] += weight * comb(size - done, dice) * ways**dice
        results: dict[Result, int] = {
            (total, natural if self._natural else None, counts): weight
            for (done, total, natural, counts), weight in dealt.items()
            if done == size
        }
        return Weights(results, out_of**size)

    def _hands(self, pool: Pool, size: int, modifiers: list[Modifier]) -> dict[Hand, Fraction]:
        """Any modifiers in any order, the slow way: every sorted hand of faces."""
        self._budget.spend(8 * len(pool.faces))
        each = Fraction(1, len(pool.faces))
        die: dict[tuple[int, ...], Fraction] = {(face,): each for face in pool.faces}
        hands = self._join({((), 0): Fraction(1)}, [die] * size)
        for modifier in modifiers:
            before, hands = hands, defaultdict(Fraction)
            again = {} if modifier.kind in KEEPS else self._again(modifier, pool.faces)
            for hand, chance in before.items():
                for after, share in self._modified(hand, chance, modifier, again).items():
                    hands[after] += share
        return hands

    def _modified(
        self,
        hand: Hand,
        chance: Fraction,
        modifier: Modifier,
        again: dict[tuple[int, ...], Fraction],
    ) -> dict[Hand, Fraction]:
        faces, counts = hand
        if modifier.kind in KEEPS:
            kept = faces[modifier.kept(len(faces))]
            return {(kept, counts + self._mark(faces) - self._mark(kept)): chance}
        stay = tuple(face for face in faces if modifier.kind == "!" or not modifier.matches(face))
        return self._join({(stay, counts): chance}, [again] * sum(map(modifier.matches, faces)))

    def _again(self, modifier: Modifier, faces: range) -> dict[tuple[int, ...], Fraction]:
        """What is thrown for a die that is rerolled or explodes."""
        if modifier.kind != "!":
            ends = [face for face in faces if modifier.kind == "ro" or not modifier.matches(face)]
            return {(face,): Fraction(1, len(ends)) for face in ends}
        thrown: dict[tuple[int, ...], Fraction] = {}
        tops: tuple[int, ...] = ()
        while (reach := Fraction(1, len(faces) ** (len(tops) + 1))) >= EXPLOSION_REMAINDER:
            self._budget.spend(8 * len(faces))
            thrown |= {(face, *tops): reach for face in faces[:-1]}
            tops += (faces[-1],)
        return thrown

    def _join(
        self, hands: dict[Hand, Fraction], dice: Iterable[dict[tuple[int, ...], Fraction]]
    ) -> dict[Hand, Fraction]:
        for die in dice:
            self._budget.spend(8 * len(hands) * len(die))
            before, hands = hands, defaultdict(Fraction)
            for (faces, counts), chance in before.items():
                for more, share in die.items():
                    hands[tuple(sorted(faces + more)), counts] += chance * share
        return hands

    def _weigh(self, pool: Pool, hands: dict[Hand, Fraction]) -> Weights:
        out_of = lcm(*(chance.denominator for chance in hands.values()))
        results: dict[Result, int] = defaultdict(int)
        for (faces, counts), chance in hands.items():
            natural = sum(faces) if self._natural else None
            result = (sum(map(pool.score, faces)), natural, counts + self._mark(faces))
            results[result] += chance.numerator * (out_of // chance.denominator)
        return Weights(results, out_of)

    def _mark(self, faces: tuple[int, ...]) -> int:
        return sum(self._marks.get(face, 0) for face in faces)
