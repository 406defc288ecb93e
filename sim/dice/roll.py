"""Rolling a syntax tree. The faces come from the caller: this module has no randomness."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.arithmetic import Evaluator
from forklore.sim.dice.pool_rules import Rule, handling, numbered
from forklore.sim.dice.syntax import (
    KEEPS,
    MAX_DICE,
    THROWS_AGAIN,
    DiceError,
    Faces,
    Group,
    Node,
    Number,
    Pool,
    Value,
    bounded,
)

Throw: TypeAlias = Callable[[int, int, Faces], int]
"""Gives a face, for a die's index in the expression, its attempt, and the faces that it has."""

# Rerolls and explosions add to the dice that an expression asks for.
_MAX_THROWS = 20 * MAX_DICE


class Part(NamedTuple):
    """One pool's kept dice, such as `Part("d6", (5, 2))`.

    With no `die`, it is something that the roll settled for good, and any natural roll within
    that: a size, sides, a target, a condition, or which members a group kept.
    """

    die: str
    values: tuple[int, ...]
    natural: tuple[int, ...] = ()


def settled(values: tuple[int, ...], natural: int | None) -> Part:
    return Part("", values, () if natural is None else (natural,))


Kept: TypeAlias = tuple[Part, ...]
"""All that it takes to work a roll out again with other dice. See `kept.py`."""


class Roll(NamedTuple):
    """What some dice showed. `dropped` and `rerolled` are positions in `faces`.

    `natural` is the sum of the dice kept in the expression's first pool or group. `values` has
    what each die counts as, at its first face, and None at a face that is no die on the table.
    In `parts`, dice are given by position.
    """

    total: int
    natural: int
    faces: tuple[int, ...]
    dropped: tuple[int, ...]
    rerolled: tuple[int, ...]
    values: tuple[int | None, ...]
    parts: tuple[Part, ...]

    def showing(self, face: int) -> int:
        """How many dice on the table count as this face, dropped ones included."""
        return self.values.count(face)

    @property
    def kept(self) -> Kept:
        return tuple(
            Part(
                part.die, tuple(sorted((self.values[at] or 0 for at in part.values), reverse=True))
            )
            if part.die
            else part
            for part in self.parts
        )


def roll_tree(tree: Node, throw: Throw) -> Roll:
    tray = _Tray(throw)
    try:
        total = int(bounded(tray.value(tree)))
    except RecursionError:
        raise DiceError("it nests too deeply to be rolled") from None
    return Roll(
        total,
        tray.natural or 0,
        tuple(tray.faces),
        tuple(sorted(tray.dropped)),
        tuple(sorted(tray.rerolled)),
        tuple(tray.values),
        tuple(tray.parts),
    )


class _Rolled(NamedTuple):
    """A piece of the expression, rolled by itself. `thrown` are the positions of its faces."""

    value: Value
    natural: int | None
    parts: list[Part]
    thrown: range


class _Tray(Evaluator):
    """The dice of one expression. A die in play is known by the position of its first face."""

    def __init__(self, throw: Throw) -> None:
        self.throw = throw
        self.faces: list[int] = []
        self.values: list[int | None] = []
        self.dropped: set[int] = set()
        self.rerolled: set[int] = set()
        self.natural: int | None = None
        self.parts: list[Part] = []
        self._die_at: list[int] = []
        self._attempts: list[int] = []
        self._added: dict[int, list[int]] = {}

    def other(self, node: Node) -> Value:
        if isinstance(node, Pool):
            return self._pool(node)
        assert isinstance(node, Group), "names are filled in before dice are rolled"
        return self._group(node)

    def holds(self, condition: Node) -> bool:
        return bool(self._settle(condition, bool))

    def _settle(self, node: Node, as_: Callable[[Value], int] = int, first: bool = True) -> int:
        """A number that decides what else is rolled. If `first`, it may hold the natural roll."""
        if isinstance(node, Number):
            return as_(node.value)
        value, natural, _, _ = self._apart(node)
        natural = natural if first else None
        self.parts.append(settled((int(as_(value)),), natural))
        self._offer(natural)
        return as_(value)

    def _apart(self, node: Node) -> _Rolled:
        outer, start = (self.natural, self.parts), len(self.faces)
        self.natural, self.parts = None, []
        value = self.value(node)
        rolled = _Rolled(value, self.natural, self.parts, range(start, len(self.faces)))
        self.natural, self.parts = outer
        return rolled

    def _offer(self, natural: int | None) -> None:
        if self.natural is None:
            self.natural = natural

    def _targets(self, node: Pool | Group) -> tuple[int, ...]:
        return tuple([self._settle(target, first=False) for target in node.targets])

    def _pool(self, pool: Pool) -> Value:
        size = max(0, self._settle(pool.size))
        faces = numbered(self._settle(pool.faces)) if isinstance(pool.faces, Node) else pool.faces
        first = len(self._attempts)
        if first + size > MAX_DICE:
            raise DiceError(f"an expression is limited to {MAX_DICE:,} dice")
        self._attempts += [0] * size
        in_play = [self._throw(die, faces) for die in range(first, first + size)]
        handled = handling(faces, pool.modifiers, self._targets(pool))
        for rule in handled.rules:
            if rule.kind in KEEPS:
                in_play = self._keep(in_play, rule)
            elif rule.kind in THROWS_AGAIN:
                in_play = [new for at in in_play for new in self._again(at, rule, faces)]
            else:
                for at in in_play:
                    self.values[at] = rule.limited(self._value(at))
        values = list(map(self._value, in_play))
        self._offer(sum(values))
        self.parts.append(Part(handled.die, tuple(in_play)))
        return sum(map(handled.score, values) if handled.counts else values)

    def _group(self, group: Group) -> Value:
        members = list(map(self._apart, group.members))
        handled = handling((), group.modifiers, self._targets(group))
        ranked = sorted(range(len(members)), key=lambda at: members[at].value)
        kept = sorted(ranked[rank] for rank in handled.ranks(len(members)))
        for at in set(ranked).difference(kept):
            self.dropped |= set(members[at].thrown) - self.rerolled
        has_dice = any(member.natural is not None for member in members)
        self.parts.append(settled(tuple(kept), 0 if has_dice else None))
        self.parts += [part for at in kept for part in members[at].parts]
        self._offer(sum(members[at].natural or 0 for at in kept) if has_dice else None)
        total: Value = sum(handled.score(members[at].value) for at in kept)
        return total

    def _value(self, at: int) -> int:
        return self.values[at] or 0

    def _throw(self, die: int, faces: Faces) -> int:
        if len(self.faces) == _MAX_THROWS:
            raise DiceError(f"the dice were thrown {_MAX_THROWS:,} times and had not stopped")
        face = self.throw(die, self._attempts[die], faces)
        self.faces.append(face)
        self.values.append(face)
        self._attempts[die] += 1
        self._die_at.append(die)
        return len(self.faces) - 1

    def _keep(self, in_play: list[int], rule: Rule) -> list[int]:
        kept = set(sorted(in_play, key=self._value)[rule.kept(len(in_play))])
        self.dropped.update(self._faces_of([at for at in in_play if at not in kept]))
        return sorted(kept)

    def _again(self, at: int, rule: Rule, faces: Faces) -> list[int]:
        """The dice that one die leaves in play, once it has been rerolled or has exploded."""
        thrown = [at]
        while rule.matches(self._value(thrown[-1])):
            thrown.append(self._throw(self._die_at[at], faces))
            if rule.kind == "ro":
                break
        if rule.kind == "!" or len(thrown) == 1:
            return thrown
        if rule.kind == "!!":
            self.values[at] = sum(map(self._value, thrown))
            left, gone = thrown[:1], thrown[1:]
            self._added.setdefault(at, []).extend(gone)
        else:
            left, gone = thrown[-1:], thrown[:-1]
            self.rerolled.update(self._faces_of(gone))
        for position in gone:
            self.values[position] = None
        return left

    def _faces_of(self, dice: Sequence[int]) -> list[int]:
        return [face for at in dice for face in (at, *self._added.get(at, ()))]
