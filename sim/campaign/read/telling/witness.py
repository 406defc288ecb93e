"""Playing a logged step again, to see what its log leaves out.

That is where each of the scenario's actions began, whom it was done to and how it ended, what each
roll was held against, and where each pass of a loop began.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from attrs import Factory, define

from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.read.telling import scripts
from forklore.sim.campaign.read.telling.scripts import Comparison, name_of, terms
from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import Chain, If, Node, Number, walk
from forklore.sim.engine.chance.answers import Answer, DiceRolled
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import Answered, ImpossibleAnswer, Request, RollRequest
from forklore.sim.engine.core.actions import Action, Outcome, Paused, home_of
from forklore.sim.engine.core.clock import Frame, Scope
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.watch import PLAYING
from forklore.sim.engine.core.world import Rules, World, sees_all
from forklore.sim.engine.language.interpret.expressions import Env, evaluator
from forklore.sim.engine.language.interpret.statements import Program
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import Jump
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import INPUTS, Game, Progress
from forklore.sim.systems.blocks.actions.settings import HouseAction, action_of

_ROLLS = "#rolls"
_DECIDING = "#deciding"
_TOTAL = "roll.total"
_SUMS = (form.Change, form.SetAtHand)


@define(eq=False)
class Deed:
    """One doing of a scenario's action, which made the step's events from `start` up to `end`.

    It `is_whole` if it both began and ended in the step, and `struck` if it reached a statement
    that takes hit points, even one that took none.
    """

    key: str
    action: HouseAction
    actor: str | None
    target: str | None
    arguments: Mapping[str, Any]
    within: "Deed | None"
    rules: object
    start: int
    end: int = 0
    success: bool | None = None
    is_whole: bool = False
    struck: bool = False

    @property
    def chain(self) -> list["Deed"]:
        """Itself, and then each that it is part of."""
        return [self, *(self.within.chain if self.within else ())]


@define
class Throw:
    """What the script read of a roll. If it is a test, it came to `reached`, `against` a number.

    It `passed` or did not only where the script fails by it. An `amount` goes straight into a sum.
    """

    readings: tuple[Reading, ...]
    reached: int | None = None
    against: int | None = None
    passed: bool | None = None
    is_amount: bool = False


class Pass(NamedTuple):
    """A `loop` has come to its top, or has begun the `round` of a fight."""

    loop: Hashable
    round: int | None = None


@define
class Seen:
    """All is by the places of events in their step. Those `by_rule` were made by a rule that their
    deed set off. `loops` has the innermost loop that each note was said in.
    """

    deeds: dict[int, Deed] = Factory(dict)
    by_rule: set[int] = Factory(set)
    throws: dict[int, Throw] = Factory(dict)
    loops: dict[int, Hashable] = Factory(dict)
    passes: dict[int, list[Pass]] = Factory(dict)


class _Held(NamedTuple):
    """A local has the roll at this place, less what has been `taken` from it."""

    at: int
    name: str
    taken: int = 0


def witnessed(world: World, events: Sequence[Event]) -> Seen | None:
    """None if today's rules, in the world before the step, do not give these very events."""
    game = Game(world, Progress(seed=0))
    game.step = step = _Witness(world, game.dealer)
    answers = deque(event for event in events if isinstance(event, Answer))

    def answer(key: Key, request: Request) -> Answered:
        if not answers:
            raise ImpossibleAnswer("the log has no more answers")
        step.place_next_event()
        if isinstance(request, RollRequest):
            step.seen.throws[len(step.events)] = Throw(request.readings)
        given = answers.popleft()
        return request.given(given.raw, given.source)

    game.dealer.outside = answer
    with suppress(ForkloreError):
        played = game.take(events[0]) if isinstance(events[0], INPUTS) else game.advance()
        if played.events == list(events):
            return step.seen
    return None


class _Witness(Step):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.seen = Seen()
        self.witness = self._instruction
        self._deed: Deed | None = None

    def place_next_event(self) -> None:
        if deed := self._deed:
            self.seen.deeds[len(self.events)] = deed
            if self.scope.get(PLAYING) != deed.rules:
                self.seen.by_rule.add(len(self.events))

    def emit(self, event: Event) -> None:
        self.place_next_event()
        super().emit(event)

    def read(self, expression: Any, purpose: str, *more: Any) -> tuple[int, ...]:
        """An action's own `roll` is held against what its outcomes test."""
        seen, deed = super().read(expression, purpose, *more), self._deed
        if deed and expression is deed.action.roll and isinstance(self.events[-1], DiceRolled):
            rolls = {_TOTAL: _Held(len(self.events) - 1, _TOTAL)}
            places = (band.when.place for band in deed.action.outcomes if band.when)
            nodes = (node for place in places for node in walk(self.rules.formulas[place].form))
            tests = [test for node in nodes if (test := scripts.comparison(node, rolls))]
            if len(tests) == 1:
                self._hold(tests[0], rolls[_TOTAL], {**self.scope, _TOTAL: self.events[-1].total})
        return seen

    def perform(self, action: Callable[..., Outcome], arguments: dict[str, Any]) -> Outcome:
        own = _own_actions(self.rules).get(action)
        defaults = {name: one.default for name, one in own.parameters.items()} if own else {}
        deed = own and self._deed_of(own.name, self.scope, defaults | arguments)
        outcome = self._during(deed, lambda: Step.perform(self, action, arguments))
        if deed and not isinstance(outcome, Paused):
            deed.is_whole, deed.success = True, outcome
        return outcome

    def _call(self, frame: Frame, *outcome: Outcome) -> Outcome:
        home = home_of(str(frame.arguments.get("script", "")))
        deed = home and self._deed_of(home.key, frame.scope, {})
        return self._during(deed, lambda: Step._call(self, frame, *outcome))

    def _deed_of(self, key: str, scope: Scope, arguments: Mapping[str, Any]) -> Deed | None:
        actor, target = (
            who if isinstance(who := scope.get(role), str) else None for role in ("actor", "target")
        )
        if (action := action_of(self, actor, key)) is None:
            return None
        rules, start = scope.get(PLAYING), len(self.events)
        return Deed(key, action, actor, target, arguments, self._deed, rules, start)

    def _during(self, deed: Deed | None, play: Callable[[], Outcome]) -> Outcome:
        if not deed:
            return play()
        self._deed = deed
        try:
            return play()
        finally:
            deed.end, self._deed = len(self.events), deed.within

    def _instruction(self, program: Program, at: int, env: Env, play: Callable[[], Any]) -> Any:
        statement, start = program.instructions[at].statement, len(self.events)
        rolls: dict[str, _Held] = env.setdefault(_ROLLS, {})
        self._follow_loops(program, at, env)
        self._follow_verdict(program, at, env)
        if self._deed and scripts.changes_life(statement, self.rules, "-"):
            for deed in self._deed.chain:
                deed.struck = True
        tests = [*self._tests(statement, rolls, env)] if at in scripts.comparing(program) else []
        carried, tested = self._carried(statement, rolls, env) if rolls else None, None
        for test in tests:
            held = rolls.get(name_of(test.roll))
            if held and held.name not in scripts.graded(program):
                tested = self._hold(test, held, env) or tested

        result = play()

        # Later rolls are those of an action that it called, or of whatever its change set off.
        thrown = [*takewhile(self.seen.throws.__contains__, range(start, len(self.events)))]
        thrown = [] if thrown and form.calls_action(statement) else thrown
        if len(thrown) == 1 and len(tests) == 1 and not name_of(tests[0].roll):
            tested = self._hold(tests[0], _Held(thrown[0], ""), env)
        amounts = thrown if carried or isinstance(statement, _SUMS) else []
        if isinstance(statement, form.SetAtHand):  # such as a rule's bonus to another roll
            added = map(name_of, terms(statement.value, "+-"))
            amounts = [*amounts, *(rolls[name].at for name in added if name in rolls)]
        for place in amounts:
            self.seen.throws[place].is_amount = self.seen.throws[place].against is None
        _follow_rolls(rolls, statement, thrown, carried)
        if tested and isinstance(statement, Jump):
            env[_DECIDING] = tested, scripts.arms(program.instructions, at)
        returned = statement.value if isinstance(statement, form.End) else None
        if tested and returned and scripts.comparison(returned, rolls):
            tested.passed = bool(self.returned)
        return result

    def _follow_loops(self, program: Program, at: int, env: Env) -> None:
        now, around = len(self.events), scripts.loops(program)
        for loop in (one for one in around if one.top <= at <= one.last):
            name = program, loop.top
            if isinstance(program.instructions[at].statement, form.Say):
                self.seen.loops.setdefault(now, name)
            elif at == loop.top:
                self.seen.passes.setdefault(now, []).append(Pass(name))
            elif at == loop.begins and scripts.is_fight(program, loop, self.rules):
                self.seen.passes.setdefault(now, []).append(Pass(name, env[loop.passes] + 1))

    def _follow_verdict(self, program: Program, at: int, env: Env) -> None:
        """A roll has failed if its `if` leads to `fail`, and passed if it leads past one."""
        if _DECIDING in env:
            throw, arms = env[_DECIDING]
            statements = [program.instructions[one].statement for one in arms]
            statement = program.instructions[at].statement
            if at in arms and scripts.is_failure(statement):
                throw.passed = False
            elif at not in arms or (isinstance(statement, form.End) and not statement.value):
                throw.passed = any(map(scripts.is_failure, statements)) or None
                del env[_DECIDING]

    def _tests(self, node: Node, rolls: Mapping[str, _Held], env: Env) -> Iterator[Comparison]:
        """The comparisons of rolls that are sure to be worked out."""
        if test := scripts.comparison(node, rolls):
            yield test
        elif isinstance(node, Chain) and (word := node.rest[0][0]) in ("and", "or"):
            for part in node.children():
                yield from self._tests(part, rolls, env)
                if (value := self._value(part, env)) is None or bool(value) == (word == "or"):
                    break
        elif isinstance(node, If):
            yield from self._tests(node.children()[0], rolls, env)
        elif not isinstance(node, form.Select | form.Choose):
            for part in node.children():
                yield from self._tests(part, rolls, env)

    def _carried(self, statement: Node, rolls: Mapping[str, _Held], env: Env) -> _Held | None:
        """The roll that a local is about to be given, as by `let margin = hit - target.ac`."""
        if not isinstance(statement, form.Set):
            return None
        roll = scripts.roll_in(statement.value, rolls)
        held = rolls.get(name_of(roll)) if roll else None
        taken = self._taken(statement.value, env) if held else None
        return held._replace(taken=held.taken + taken) if held and taken is not None else None

    def _hold(self, test: Comparison, held: _Held, env: Env) -> Throw | None:
        roll, throw = self.events[held.at], self.seen.throws[held.at]
        assert isinstance(roll, DiceRolled)
        side = self._value(test.side, env) if name_of(test.roll) else roll.total
        other, taken = self._value(test.other, env), self._taken(test.side, env)
        if not (isinstance(side, int) and isinstance(other, int)) or taken is None:
            return None
        # Any other figure may be that of a hidden card.
        is_plain = isinstance(test.other, Number) and side == roll.total
        if (against := other + taken + held.taken) <= 0 or not (is_plain or sees_all(self, None)):
            return None
        throw.reached, throw.against = side + taken + held.taken, against
        return throw

    def _taken(self, node: Node, env: Env) -> int | None:
        values = [self._value(part, env) for part in terms(node, "-")]
        return sum(values) if all(isinstance(one, int) for one in values) else None

    def _value(self, node: Node, env: Env) -> Any:
        """None if working it out would take luck, or cannot be done."""
        with suppress(ForkloreError, KeyError):
            return None if form.has_effects(node) else evaluator(node)(self.world, {**env})
        return None


def _follow_rolls(
    rolls: dict[str, _Held], statement: Node, thrown: Sequence[int], carried: _Held | None
) -> None:
    """Which locals have which rolls, now that the statement has been played."""
    if isinstance(statement, form.SetRoll | form.Reroll):
        rolls.pop(statement.name, None)
        if isinstance(statement, form.SetRoll) and thrown:
            rolls[statement.name] = _Held(thrown[-1], statement.name)
    elif isinstance(statement, form.Set):
        rolls.pop(statement.local.name, None)
        if carried:
            rolls[statement.local.name] = carried


@lru_cache(maxsize=16)
def _own_actions(rules: Rules) -> dict[Callable[..., Outcome], Action]:
    known = Rulebook.of(rules).names.actions.values()
    return {action.run: action for alike in known for _, action in alike if action.tables}
