"""A game as states and the ways between them. Each state's step is played once, in every way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, cast

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.refusals import MeanRefusals
from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.engine.core.actions import Action, Outcome, Refused
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View, World
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.counts import Count, StandIn, with_stand_ins
from forklore.sim.engine.play.every_way import Paths, every_way
from forklore.sim.engine.play.next_step import play_step


class Shift(NamedTuple):
    """What a step does to a count's excess: it `keeps` it or starts from 0, and then `adds`."""

    keeps: bool
    adds: int

    def of(self, excess: int) -> int:
        return self.keeps * excess + self.adds


UNMOVED = Shift(True, 0)

Target: TypeAlias = tuple[World, tuple[Shift, ...]]
"""A state, and a shift for each count."""


class Ways(NamedTuple):
    """Where one state's step leads. With the chance `failing`, a rule fails instead."""

    targets: dict[Target, Fraction]
    failing: Fraction
    failure: ForkloreError | None
    refusals: MeanRefusals


class Misjudged(Exception):
    """A rule tells more of a count's values apart than was thought. Older ways may be wrong."""


class _Counting(Step):
    """It counts the actions that are done. A refusal takes its action back."""

    def __init__(self, world: View, answers: Paths) -> None:
        super().__init__(world, answers)
        self.done = Counter[object]()

    def do(self, action: Callable[..., Outcome], /, **arguments: Any) -> Outcome:
        self.done[action] += 1
        return super().do(action, **arguments)

    def perform(self, action: Callable[..., Outcome], arguments: dict[str, Any]) -> Outcome:
        outcome = super().perform(action, arguments)
        self.done[action] += 1
        return outcome

    def give_up(self, action: Action, refusal: Refused) -> None:
        self.done[action.run] -= 1
        super().give_up(action, refusal)


WaysFrom: TypeAlias = Callable[[World, list[Count], Budget], Ways]


def ways_from(state: World, counts: list[Count], budget: Budget) -> Ways:
    """A state is a world with its counts wound back."""
    targets: dict[Target, Fraction] = defaultdict(Fraction)
    failures: list[tuple[ForkloreError, Fraction]] = []
    refusals = MeanRefusals()
    ways = each_way(state, counts, budget, lambda *told: failures.append(told))
    for target, chance, refused in ways:
        targets[target] += chance
        refusals.add(refused, chance)
    failing = sum((chance for _, chance in failures), Fraction(0))
    return Ways(targets, failing, failures[0][0] if failures else None, refusals)


def each_way(
    state: World,
    counts: list[Count],
    budget: Budget,
    on_failure: Callable[[ForkloreError, Fraction], None],
    trail: Paths | None = None,
) -> Iterator[tuple[Target, Fraction, dict[tuple[str, str], int]]]:
    """Where each way leads, its chance, and what was refused on it."""
    standing = standing_in(state, counts)
    lessons = lessons_of(standing)

    def fail(error: ForkloreError, chance: Fraction) -> None:
        on_failure(error, chance)
        budget.spend(1)

    world = with_stand_ins(state, standing)
    try:
        for step, _, chance in every_way(world, play_step, fail, trail, _Counting):
            budget.done.update(+cast(_Counting, step).done)
            budget.spend(len(step.events))
            # Hashing the target reads any stand-in that the rules have copied elsewhere.
            yield _target(step, counts, standing), chance, step.refusals
            if lessons_of(standing) > lessons:
                raise Misjudged
    except (TypeError, AssertionError):
        # Some rule may insist on a true int. If the fault is its own, it will come again.
        if not standing:
            raise
        for count in standing:
            count.read()
    if lessons_of(standing) > lessons:
        raise Misjudged


def standing_in(state: World, counts: list[Count]) -> list[Count]:
    """Those whose values in this state stand for higher ones too."""
    return [count for count in counts if count.stands_for_others(paths.at(state, count.path))]


def lessons_of(counts: list[Count]) -> int:
    return sum([count.lessons for count in counts])


def _target(after: View, counts: list[Count], standing: list[Count]) -> Target:
    numbers, shifts = {}, []
    for count in counts:
        value = paths.at(after, count.path)
        keeps = count not in standing  # it had no excess to lose
        if type(value) is StandIn:
            if value.count is not count or value.added < 0:
                value.count.read()
            keeps, value = True, value.value
            numbers[count.path] = value
        excess = count.excess(value) if type(value) is int else 0
        if excess:
            numbers[count.path] = value - excess
        shifts.append(Shift(keeps, excess))
    return paths.having(after, numbers), tuple(shifts)
