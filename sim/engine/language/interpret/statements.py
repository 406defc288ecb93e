"""Interpreting statements. A script pauses as its instruction's number and its live locals."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import round_half_up
from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.exact.weights import TooManyOutcomes
from forklore.sim.dice.kept import highest_first, replaced, scored, text_to_reroll
from forklore.sim.dice.roll import Part
from forklore.sim.dice.syntax import MAX_NESTING, DiceError, bounded
from forklore.sim.engine.config.problems import line_and_column
from forklore.sim.engine.core.actions import Outcome, Paused, ScriptFailed
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, member_of
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.story import NoteMade, listed
from forklore.sim.engine.core.watch import circle_in
from forklore.sim.engine.language.interpret.calls import caller, value_of
from forklore.sim.engine.language.interpret.expressions import Env, evaluator, owner_evaluator
from forklore.sim.engine.language.interpret.rolls import dice_evaluator, rolled
from forklore.sim.engine.language.interpret.trail_sites import Site, script_name, sites_of
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import (
    Instruction,
    Jump,
    flattened,
    is_temporary,
    readings_of,
)


class _Exit(NamedTuple):
    """The script has ended, or paused."""

    outcome: Outcome


_Play: TypeAlias = Callable[[Step, Env], int | _Exit | None]
"""Gives the next instruction's number, or None for the one that follows."""


class Program:
    """Its `body` can be replaced only before its `instructions` are first asked for."""

    def __init__(self, body: form.Block, place: str, text: str, rules: NamedRules) -> None:
        self._place = place
        self._text = text
        self._card_name = rules.names.fact(CARD, "name")
        self.body = body

    @cached_property
    def instructions(self) -> list[Instruction]:
        """Made when first needed, since a fight plays few of a bestiary's scripts."""
        # Their rolls go by identity, so threads that race to make them must agree on one list.
        made: list[Instruction] = vars(self).setdefault("instructions", flattened(self.body))
        return made

    @cached_property
    def _plays(self) -> list[_Play]:
        return [self._instruction(at, one) for at, one in enumerate(self.instructions)]

    @property
    def shape(self) -> object:
        """A script that is paused can go on as another of the same shape."""
        return [(_shape_of(one.statement), one.goes, one.live) for one in self.instructions]

    @cached_property
    def lines(self) -> list[int]:
        """The line of each instruction."""
        return [line_and_column(self._text, one.statement.at)[0] for one in self.instructions]

    @cached_property
    def _sites(self) -> list[Site]:
        return sites_of(self.instructions)

    @cached_property
    def _watched_plays(self) -> list[_Play]:
        return [partial(self._watched, *both) for both in enumerate(self._plays)]

    def _watched(self, at: int, play: _Play, step: Step, env: Env) -> Any:
        """An instruction, for a step that keeps a trail, has a witness, or notes what it reaches."""
        if step.trail:
            self._sites[at].before(step.trail)
            result = play(step, env)
            self._sites[at].after(step.trail, env)
            return result
        if step.witness:
            return step.witness(self, at, env, partial(play, step, env))
        if step.reached is not None:
            step.reached.add(f"{self._place}:{self.lines[at]}")
        return play(step, env)

    def play(self, step: Step, at: int = 0, kept: Any = ()) -> Outcome:
        env = {**step.scope, **dict(kept)}
        is_watched = step.trail or step.witness or step.reached is not None
        plays, back = self._watched_plays if is_watched else self._plays, None
        if step.trail:
            back = step.trail.here if at else step.trail.enter(script_name(self._place), step.actor)
        step.depth += 1
        step.spent += 1
        settles = step.rules.watch.events and not step.waiting
        try:
            if step.depth > MAX_NESTING or step.spent > MAX_EVENTS_A_DAY:
                raise ForkloreError(step.runaway())
            while True:
                result = plays[at](step, env)
                if settles and step.waiting:
                    step.settle()
                if result is None:
                    at += 1
                elif isinstance(result, int):
                    at = result
                else:
                    return result.outcome
        except TooManyOutcomes:
            raise  # the solver's limit, and no fault of the script's
        except ForkloreError as error:
            if type(error) is not ForkloreError and not isinstance(error, DiceError):
                raise
            raise self._failure(at, str(error)) from None
        except RecursionError:
            raise self._failure(at, form.TOO_DEEP + circle_in(step.scope)) from None
        finally:
            step.depth -= 1
            if back:
                step.back_to(back)

    def after(self, step: Step, outcome: Outcome, at: int, kept: Env) -> Outcome:
        """Go on, now that the action of instruction `at` has ended."""
        statement = self.instructions[at].statement
        for local in self.instructions[at].live:
            if local.kind == NUMBER and type(kept.get(local.name)) is str:
                kept[local.name] = Fraction(kept[local.name])
        if isinstance(statement, form.Set) and isinstance(statement.value, form.Invoke):
            kept[statement.local.name] = value_of(statement.value, step, outcome)
        return self.play(step, at + 1, kept)

    def _failure(self, at: int, cause: str) -> ScriptFailed:
        return ScriptFailed(f"{self._place}, line {self.lines[at]}: {cause}")

    def _instruction(self, at: int, instruction: Instruction) -> _Play:
        match statement := instruction.statement:
            case Jump(_, None):
                return lambda step, env: instruction.goes
            case Jump(_, condition) if condition:
                holds, goes = evaluator(condition), instruction.goes
                return lambda step, env: None if holds(step, env) else goes
            case form.Set(_, local, form.Invoke() as invoke):
                return self._call(at, local.name, invoke)
            case form.Set(_, local, form.Choose() as choose):
                return self._choice(local.name, choose)
            case form.Change():
                return self._change(at, statement)
            case form.Pause():
                kept = self._frame_arguments(at)
                return lambda step, env: _Exit(step.later(go_on, **kept(env)))
            case form.Say(_, parts):
                return self._say(parts)
        return _plain(statement, instruction.live)

    def _frame_arguments(self, at: int, but: str = "") -> Callable[[Env], dict[str, Any]]:
        names = sorted({local.name for local in self.instructions[at].live} - {but})
        where = {"script": self._place, "at": at}
        return lambda env: where | {name: _loggable(env[name]) for name in names}

    def _call(self, at: int, name: str, invoke: form.Invoke) -> _Play:
        perform, kept = caller(invoke), self._frame_arguments(at, but=name)

        def play(step: Step, env: Env) -> _Exit | None:
            outcome = perform(step, env)
            if type(outcome) is Paused:
                return _Exit(step.then(outcome, go_on_after, **kept(env)))
            env[name] = value_of(invoke, step, outcome)
            return None

        return play

    def _choice(self, name: str, choose: form.Choose) -> _Play:
        chosen, paths = evaluator(choose), choose.paths(self._place)

        def play(step: Step, env: Env) -> None:
            env[name] = number = chosen(step, env)
            if number:
                step.took(paths[number - 1])

        return play

    def _change(self, at: int, change: form.Change) -> _Play:
        fact, kept = change.counter.fact, self._frame_arguments(at)
        owner, amount = owner_evaluator(change.counter), evaluator(change.value)

        def play(step: Step, env: Env) -> _Exit | None:
            who, wanted = owner(step, env), int(round_half_up(amount(step, env)))
            if change.adds:
                wanted += fact.read(step, who) if who else fact.read(step)
            assert fact.change
            if type(outcome := fact.change(step, who, wanted)) is Paused:
                return _Exit(step.then(outcome, go_on_after, **kept(env)))
            return None

        return play

    def _say(self, parts: tuple[Any, ...]) -> _Play:
        values = [(form.kind_of(part), evaluator(part)) for part in parts]

        def play(step: Step, env: Env) -> None:
            text = "".join(self._in_words(step, kind, value(step, env)) for kind, value in values)
            step.emit(NoteMade(step.actor, text))

        return play

    def _in_words(self, step: Step, kind: str, value: Any) -> str:
        if value is None or value == ():
            return "nobody" if PERSON in kind else "nothing"
        if member := member_of(kind):
            return listed([self._in_words(step, member, one) for one in value])
        if kind == CARD and self._card_name:
            return str(self._card_name.read(step, value))
        if isinstance(value, Fraction):
            return f"{float(value):g}"
        return step.name(value) if kind == PERSON else str(+value if type(value) is bool else value)


def _shape_of(statement: form.Statement) -> type:
    """A loop's limit is no part of its shape, whichever language it is in."""
    return form.Endless if isinstance(statement, form.Capped) else type(statement)


def go_on(step: Step, script: str, at: int, **kept: Any) -> Outcome:
    program: Program = step.rules.scripts[script].program
    return program.play(step, at + 1, kept)


def go_on_after(step: Step, success: bool | None, script: str, at: int, **kept: Any) -> Outcome:
    program: Program = step.rules.scripts[script].program
    return program.after(step, success, at, kept)


def _plain(statement: form.Statement, live: frozenset[form.Local]) -> _Play:
    """One that cannot pause, and needs nothing of its program."""
    match statement:
        case form.Set():
            return _set(statement)
        case form.SetAtHand():
            return _set_at_hand(statement)
        case form.SetRoll():
            return _set_roll(statement, live)
        case form.Reroll():
            return _reroll(statement, live)
        case form.End():
            return _end(statement)
        case form.Capped():
            return lambda step, env: step.cap_reached("passes", form.FORMER_CAP)
    assert isinstance(statement, form.Endless)
    return _never_ends


def _never_ends(step: Step, env: Env) -> None:
    raise ForkloreError(form.NEVER_ENDS)


def _set(statement: form.Set) -> _Play:
    name, value = statement.local.name, evaluator(statement.value)
    is_exact = is_temporary(statement.local)

    def play(step: Step, env: Env) -> None:
        found = value(step, env)
        env[name] = found if is_exact and type(found) is Fraction else _storable(found)

    return play


def _set_at_hand(statement: form.SetAtHand) -> _Play:
    name, value = statement.name, evaluator(statement.value)

    def play(step: Step, env: Env) -> None:
        env[name] = found = _storable(value(step, env))
        step.scope = {**step.scope, name: found}

    return play


def _loggable(value: Any) -> Any:
    return str(value) if type(value) is Fraction else value


def _storable(value: Any) -> Any:
    """Yes and no become 1 and 0, and a fraction that was read from the world is rounded."""
    if isinstance(value, int):
        return bounded(value + 0)  # int() would have the solver tell every pass of a loop apart
    if isinstance(value, Fraction):
        return bounded(round_half_up(value))
    if isinstance(value, tuple) and value and not isinstance(value[0], str):
        return tuple(map(_storable, value))
    return value


def _set_roll(statement: form.SetRoll, live: frozenset[form.Local]) -> _Play:
    ready, occasion = dice_evaluator(statement.value), getattr(statement.value, "occasion", None)
    readings = readings_of(statement.name, live)
    wanted, text = tuple(readings.values()), f"{statement.name}.text"

    def play(step: Step, env: Env) -> None:
        thrown = ready(step, env)
        env.update(zip(readings, rolled(step, env, thrown, occasion, wanted), strict=True))
        env[text] = thrown.text if isinstance(thrown, Dice) else str(thrown)

    return play


def _reroll(statement: form.Reroll, live: frozenset[form.Local]) -> _Play:
    name, die = statement.name, statement.die.name
    holds = statement.condition and evaluator(statement.condition)
    readings = readings_of(name, live)
    counts = {key: face for key, face in readings.items() if isinstance(face, int)}

    def play(step: Step, env: Env) -> None:
        kept = tuple(Part(*part) for part in env[f"{name}.kept"])
        before, picks = highest_first(kept), []
        for at, env[die] in enumerate(before):
            if not holds or holds(step, env):
                picks.append(at)
                if statement.only_one:
                    break
        if picks and counts == readings:  # the other faces would only multiply the solver's work
            again, faces = dice(text_to_reroll(kept, picks)), tuple(counts.values())
            seen = rolled(step, env, again, statement.occasion, faces)
            for (local, face), found in zip(counts.items(), seen, strict=True):
                env[local] += found - [before[at] for at in picks].count(face)
            return
        if picks:
            again = dice(text_to_reroll(kept, picks))
            [new] = rolled(step, env, again, statement.occasion, ("kept",))
            kept = replaced(kept, picks, new)
        after = highest_first(kept)
        score = scored(dice(env[f"{name}.text"]).tree, kept)
        env[name], env[f"{name}.natural"], env[f"{name}.sum"] = score
        env[f"{name}.kept"], env[f"{name}.dice"] = kept, after
        for local, face in counts.items():
            env[local] += after.count(face) - before.count(face)

    return play


def _end(statement: form.End) -> _Play:
    value = statement.value and evaluator(statement.value)

    def play(step: Step, env: Env) -> _Exit:
        step.returned = _storable(value(step, env)) if value else None
        return _Exit(bool(step.returned) if value else statement.success)

    return play
