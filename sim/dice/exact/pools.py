"""The exact odds of one pool, by the quickest way that its modifiers allow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import count
from math import comb, lcm, prod
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.exact.weights import Budget, Result, Wanted, Weights, added, repeat, union
from forklore.sim.dice.pool_rules import Handling, Rule
from forklore.sim.dice.roll import Part
from forklore.sim.dice.syntax import KEEPS, MAX_DICE, THROWS_AGAIN, DiceError

EXPLOSION_REMAINDER = Fraction(1, 10**12)
"""Explosions are followed until going on is less likely than this."""

Values: TypeAlias = tuple[int, ...]

Hand: TypeAlias = tuple[Values, int]
"""The sorted dice in play, and the packed counts of the dropped ones."""

Dealt: TypeAlias = tuple[int, int, int, Values]
"""The total, the natural roll, the packed counts and the kept dice of a part of a pool."""


class Alike(NamedTuple):
    """So many dice, each of which shows a value in so many ways."""

    size: int
    ways: dict[int, int]


class PoolSolver:
    def __init__(self, handled: Handling, wanted: Wanted, budget: Budget) -> None:
        self._handled = handled
        self._wanted = wanted
        self._budget = budget

    def solve(self, size: int) -> Weights:
        if size > MAX_DICE:
            raise DiceError(f"an expression is limited to {MAX_DICE:,} dice")
        rules = self._handled.rules
        alone = [rule for rule in rules if rule.kind not in KEEPS]
        if not size:
            return self._weigh({((), 0): Fraction(1)})
        if len(alone) == len(rules) and not self._wanted.kept:
            return repeat(self._one_die(alone), size, self._budget)
        if list(rules[: len(alone)]) == alone:  # the keeps come last
            if all(rule.kind != "!" for rule in alone):
                die = self._hands(1, alone)
                out_of = lcm(*(chance.denominator for chance in die.values()))
                ways = {value: int(chance * out_of) for ((value,), _), chance in die.items()}
                return Weights(self._ranked([Alike(size, ways)]), out_of**size)
            if len(alone) == 1:
                return union(self._exploded(size, alone[0]))
        return self._weigh(self._hands(size, rules))

    def _one_die(self, rules: list[Rule]) -> Weights:
        """One die, with all that it adds to the pool."""
        if not rules or rules[-1].kind != "!" or any(rule.kind == "!" for rule in rules[:-1]):
            return self._weigh(self._hands(1, rules))
        going, stopping = self._split(self._hands(1, rules[:-1]), rules[-1])
        again, last = self._split(self._hands(1, []), rules[-1])
        ends = [stopping]
        while sum(going.of.values()) >= EXPLOSION_REMAINDER * going.out_of:
            ends.append(added(going, last, self._budget))
            going = added(going, again, self._budget)
        return union(ends)

    def _split(self, die: dict[Hand, Fraction], rule: Rule) -> tuple[Weights, Weights]:
        """The ways in which a die explodes, and in which it does not."""
        matching = {hand: chance for hand, chance in die.items() if rule.matches(hand[0][0])}
        others = {hand: chance for hand, chance in die.items() if hand not in matching}
        return self._weigh(matching), self._weigh(others)

    def _exploded(self, size: int, rule: Rule) -> Iterator[Weights]:
        """Each die ends on one face that does not explode, after any number that do."""
        sides = len(self._handled.faces)
        self._budget.spend(sides)
        going = Counter(face for face in self._handled.faces if rule.matches(face))
        stopping = Counter(face for face in self._handled.faces if not rule.matches(face))
        left = Fraction(1)
        for more in count():
            orders, out_of = comb(size + more - 1, more), sides ** (size + more)
            results = self._ranked([Alike(size, stopping), Alike(more, going)])
            yield Weights({result: ways * orders for result, ways in results.items()}, out_of)
            left -= Fraction(orders * stopping.total() ** size * going.total() ** more, out_of)
            if left < EXPLOSION_REMAINDER:
                return

    def _ranked(self, kinds: list[Alike]) -> dict[Result, int]:
        """Keep and drop: deal out each value in turn, from the end that the kept dice are nearer.

        No two kinds of dice share a value.
        """
        size = sum(kind.size for kind in kinds)
        kept = self._handled.ranks(size)
        downwards = size - kept.start < kept.stop
        kept = range(size - kept.stop, size - kept.start) if downwards else kept
        values = [(value, at) for at, kind in enumerate(kinds) for value in kind.ways]
        undealt = [sum(kind.ways.values()) for kind in kinds]
        uncounted = self._wanted.marks.keys() & {value for value, _ in values}
        dealing: dict[Values, dict[Dealt, int]] = {tuple(k.size for k in kinds): {(0, 0, 0, ()): 1}}
        done: dict[Dealt, int] = defaultdict(int)
        for dealt, (value, at) in enumerate(sorted(values, reverse=downwards), 1):
            allowed = self._budget.left
            ways, counted = kinds[at].ways[value], bool(uncounted)
            undealt[at] -= ways
            uncounted.discard(value)
            before, dealing = dealing, defaultdict(lambda: defaultdict(int))
            for left, states in before.items():
                start, ends = size - sum(left), Counter[int]()
                self._budget.spend((left[at] + 1) * (1 + size // 50))
                for dice in range(left[at] + 1) if undealt[at] else [left[at]]:
                    used = max(0, min(start + dice, kept.stop) - max(start, kept.start))
                    times = comb(left[at], dice) * ways**dice
                    after = (*left[:at], left[at] - dice, *left[at + 1 :])
                    if start + dice >= kept.stop and not counted:  # the rest may fall as they like
                        ends[used] += times * prod(map(pow, undealt, after))
                    else:
                        into = dealing[after] if any(after) else done
                        self._deal(states, into, value, dice, used, times)
                for used, times in ends.items():
                    self._deal(states, done, value, 0, used, times)
            if len(kinds) == 1:  # then each value but the last costs more than the one before
                self._budget.expect((allowed - self._budget.left) * (len(values) - dealt - 1))
        return {
            self._result(total, natural, counts, dice): weight
            for (total, natural, counts, dice), weight in done.items()
        }

    def _deal(
        self,
        states: dict[Dealt, int],
        into: dict[Dealt, int],
        value: int,
        dice: int,
        used: int,
        times: int,
    ) -> None:
        """So many dice show this value, of which `used` are kept."""
        wanted = self._wanted
        self._budget.spend(len(states) * (1 + times.bit_length() // 256 + 3 * wanted.kept))
        score, faces = used * self._handled.score(value), used * value * wanted.natural
        marks, more = dice * wanted.mark([value]), (value,) * (used * wanted.kept)
        for (total, natural, counts, kept), weight in states.items():
            into[total + score, natural + faces, counts + marks, kept + more] += weight * times

    def _hands(self, size: int, rules: Sequence[Rule]) -> dict[Hand, Fraction]:
        """Any modifiers in any order, the slow way: every sorted hand of dice."""
        hands = self._join({((), 0): Fraction(1)}, [self._thrown(self._handled.faces)] * size)
        for rule in rules:
            before, hands = hands, defaultdict(Fraction)
            again = self._again(rule) if rule.kind in THROWS_AGAIN else {}
            for hand, chance in before.items():
                for after, share in self._modified(hand, chance, rule, again).items():
                    hands[after] += share
        return hands

    def _modified(
        self, hand: Hand, chance: Fraction, rule: Rule, again: dict[Values, Fraction]
    ) -> dict[Hand, Fraction]:
        values, counts = hand
        if rule.kind in KEEPS:
            kept = values[rule.kept(len(values))]
            return {(kept, counts + self._wanted.mark(values) - self._wanted.mark(kept)): chance}
        if rule.kind not in THROWS_AGAIN:
            return {(tuple(map(rule.limited, values)), counts): chance}
        stay = tuple(value for value in values if rule.kind == "!" or not rule.matches(value))
        dice: Iterator[dict[Values, Fraction]] = (
            {(value + more,): p for (more,), p in again.items()} if rule.kind == "!!" else again
            for value in filter(rule.matches, values)
        )
        return self._join({(stay, counts): chance}, dice)

    def _again(self, rule: Rule) -> dict[Values, Fraction]:
        """What is thrown for a die that is rerolled or explodes."""
        faces = self._handled.faces
        if rule.kind in ("ro", "rr"):
            return self._thrown([f for f in faces if rule.kind == "ro" or not rule.matches(f)])
        die = self._thrown(faces)
        thrown: dict[Values, Fraction] = defaultdict(Fraction)
        going: dict[Values, Fraction] = {(): Fraction(1)}
        while sum(going.values()) / len(faces) >= EXPLOSION_REMAINDER or not thrown:
            self._budget.spend(8 * len(going) * len(die))
            before, going = going, defaultdict(Fraction)
            for so_far, chance in before.items():
                for (face,), share in die.items():
                    now = (sum(so_far, face),) if rule.kind == "!!" else sorted((*so_far, face))
                    (going if rule.matches(face) else thrown)[tuple(now)] += chance * share
        return thrown

    def _thrown(self, faces: Sequence[int]) -> dict[Values, Fraction]:
        self._budget.spend(8 * len(faces))
        return {(face,): Fraction(ways, len(faces)) for face, ways in Counter(faces).items()}

    def _join(
        self, hands: dict[Hand, Fraction], dice: Iterable[dict[Values, Fraction]]
    ) -> dict[Hand, Fraction]:
        for die in dice:
            self._budget.spend(8 * len(hands) * len(die))
            before, hands = hands, defaultdict(Fraction)
            for (values, counts), chance in before.items():
                for more, share in die.items():
                    hands[tuple(sorted(values + more)), counts] += chance * share
        return hands

    def _weigh(self, hands: dict[Hand, Fraction]) -> Weights:
        out_of = lcm(*(chance.denominator for chance in hands.values()))
        results: dict[Result, int] = defaultdict(int)
        for (values, counts), chance in hands.items():
            total, marks = sum(map(self._handled.score, values)), self._wanted.mark(values)
            result = self._result(total, sum(values), counts + marks, values)
            results[result] += chance.numerator * (out_of // chance.denominator)
        return Weights(results, out_of)

    def _result(self, total: int, natural: int, counts: int, dice: Values) -> Result:
        wanted = self._wanted
        kept = (Part(self._handled.die, tuple(sorted(dice, reverse=True))),) if wanted.kept else ()
        return total, natural if wanted.natural else None, counts, kept
