"""Playing a script. It pauses as a frame that has its instruction's number, and its live locals."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.dice import reroll
from forklore.sim.dice.arithmetic import round_half_up
from forklore.sim.dice.dice import Dice, dice, listed
from forklore.sim.dice.exact.weights import TooManyOutcomes
from forklore.sim.dice.roll import Part
from forklore.sim.dice.score import scored
from forklore.sim.dice.syntax import MAX_NESTING, DiceError, bounded
from forklore.sim.engine.config.problems import line_and_column
from forklore.sim.engine.core.actions import Outcome, Paused, ScriptFailed
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, member_of
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.core.story import listed as in_words
from forklore.sim.engine.language.interpret.calls import performer, value_of
from forklore.sim.engine.language.interpret.expressions import Known, evaluator, owner_evaluator
from forklore.sim.engine.language.interpret.rolls import readier, rolled
from forklore.sim.engine.language.interpret.trail_sites import Site, script_name, sites_of
from forklore.sim.engine.language.names import Named
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import (
    Instruction,
    Jump,
    flattened,
    is_temporary,
    readings_of,
)


class _Over(NamedTuple):
    """The script has ended, or paused."""

    outcome: Outcome


_Play: TypeAlias = Callable[[Step, Known], int | _Over | None]
"""Gives the next instruction's number, or None for the one that follows."""


class Program:
    def __init__(self, body: form.Block, place: str, text: str, rules: Named) -> None:
        self._place = place
        self._text = text
        self._card_name = rules.names.fact(CARD, "name")
        self.take(body)

    def take(self, body: form.Block) -> None:
        """Play this from now on. Another body can be given only before anything is played."""
        self.body = body
        self.instructions = flattened(body)
        self._plays = [self._player(at, one) for at, one in enumerate(self.instructions)]

    @property
    def shape(self) -> object:
        """A script that is paused can go on as another of the same shape."""
        return [(_alike(one.statement), one.goes, one.live) for one in self.instructions]

    @cached_property
    def lines(self) -> list[int]:
        """The line of each instruction."""
        return [line_and_column(self._text, one.statement.at)[0] for one in self.instructions]

    @cached_property
    def _noting(self) -> list[_Play]:
        def noting(line: str, play: _Play, step: Step, known: Known) -> int | _Over | None:
            assert step.reached is not None
            step.reached.add(line)
            return play(step, known)

        lines = (f"{self._place}:{line}" for line in self.lines)
        return [partial(noting, *both) for both in zip(lines, self._plays, strict=True)]

    @cached_property
    def _trailing(self) -> list[_Play]:
        def trailing(site: Site, play: _Play, step: Step, known: Known) -> int | _Over | None:
            assert step.trail
            site.before(step.trail)
            result = play(step, known)
            site.after(step.trail, known)
            return result

        sites = sites_of(self.instructions)
        return [partial(trailing, *both) for both in zip(sites, self._plays, strict=True)]

    def play(self, step: Step, at: int = 0, kept: Any = ()) -> Outcome:
        known = {**step.scope, **dict(kept)}
        plays = self._plays if step.reached is None else self._noting
        back = None
        if step.trail:
            plays = self._trailing
            back = step.trail.here if at else step.trail.enter(script_name(self._place), step.actor)
        step.depth += 1
        step.spent += 1
        try:
            if step.depth > MAX_NESTING or step.spent > MAX_EVENTS_A_DAY:
                raise ForkloreError(step.runaway())
            while True:
                result = plays[at](step, known)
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
            raise self._failure(at, form.TOO_DEEP) from None
        finally:
            step.depth -= 1
            if back:
                step.back_to(back)

    def after(self, step: Step, outcome: Outcome, at: int, kept: Known) -> Outcome:
        """Go on, now that the action of instruction `at` has ended."""
        statement = self.instructions[at].statement
        for local in self.instructions[at].live:
            if local.kind == NUMBER and type(kept.get(local.name)) is str:
                kept[local.name] = Fraction(kept[local.name])
        if isinstance(statement, form.Set) and isinstance(statement.value, form.Invoke):
            kept[statement.local.name] = value_of(statement.value, step, outcome)
        return self.play(step, at + 1, kept)

    def _failure(self, at: int, cause: str) -> ScriptFailed:
        line, _ = line_and_column(self._text, self.instructions[at].statement.at)
        return ScriptFailed(f"{self._place}, line {line}: {cause}")

    def _player(self, at: int, instruction: Instruction) -> _Play:
        match statement := instruction.statement:
            case Jump(_, None):
                return lambda step, known: instruction.goes
            case Jump(_, condition) if condition:
                holds, goes = evaluator(condition), instruction.goes
                return lambda step, known: None if holds(step, known) else goes
            case form.Set(_, local, form.Invoke() as invoke):
                return self._invoker(at, local.name, invoke)
            case form.Change():
                return self._changer(at, statement)
            case form.Pause():
                kept = self._keeper(at)
                return lambda step, known: _Over(step.later(go_on, **kept(known)))
            case form.Say(_, parts):
                return self._sayer(parts)
        return _PLAIN[type(statement)](statement, instruction.live)

    def _keeper(self, at: int, but: str = "") -> Callable[[Known], dict[str, Any]]:
        names = sorted({local.name for local in self.instructions[at].live} - {but})
        where = {"script": self._place, "at": at}
        return lambda known: where | {name: _loggable(known[name]) for name in names}

    def _invoker(self, at: int, name: str, invoke: form.Invoke) -> _Play:
        perform, kept = performer(invoke), self._keeper(at, but=name)

        def play(step: Step, known: Known) -> _Over | None:
            outcome = perform(step, known)
            if type(outcome) is Paused:
                return _Over(step.then(outcome, go_on_after, **kept(known)))
            known[name] = value_of(invoke, step, outcome)
            return None

        return play

    def _changer(self, at: int, change: form.Change) -> _Play:
        fact, kept = change.counter.fact, self._keeper(at)
        owner, amount = owner_evaluator(change.counter), evaluator(change.value)

        def play(step: Step, known: Known) -> _Over | None:
            who, wanted = owner(step, known), int(round_half_up(amount(step, known)))
            if change.adds:
                wanted += fact.read(step, who) if who else fact.read(step)
            assert fact.change
            if type(outcome := fact.change(step, who, wanted)) is Paused:
                return _Over(step.then(outcome, go_on_after, **kept(known)))
            return None

        return play

    def _sayer(self, parts: tuple[Any, ...]) -> _Play:
        values = [(form.kind_of(part), evaluator(part)) for part in parts]

        def play(step: Step, known: Known) -> None:
            text = "".join(self._said(step, kind, value(step, known)) for kind, value in values)
            step.emit(NoteMade(step.actor, text))

        return play

    def _said(self, step: Step, kind: str, value: Any) -> str:
        if value is None or value == ():
            return "nobody" if PERSON in kind else "nothing"
        if member := member_of(kind):
            return in_words([self._said(step, member, one) for one in value])
        if kind == CARD and self._card_name:
            return str(self._card_name.read(step, value))
        if isinstance(value, Fraction):
            return f"{float(value):g}"
        return step.name(value) if kind == PERSON else str(+value if type(value) is bool else value)


def _alike(statement: form.Statement) -> type:
    """A loop's limit is no part of its shape, whichever language it is in."""
    return form.Endless if isinstance(statement, form.Capped) else type(statement)


def go_on(step: Step, script: str, at: int, **kept: Any) -> Outcome:
    program: Program = step.rules.scripts[script].program
    return program.play(step, at + 1, kept)


def go_on_after(step: Step, success: bool | None, script: str, at: int, **kept: Any) -> Outcome:
    program: Program = step.rules.scripts[script].program
    return program.after(step, success, at, kept)


def _setter(statement: form.Set, live: frozenset[form.Local]) -> _Play:
    name, value = statement.local.name, evaluator(statement.value)
    is_exact = is_temporary(statement.local)

    def play(step: Step, known: Known) -> None:
        found = value(step, known)
        known[name] = found if is_exact and type(found) is Fraction else _storable(found)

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


def _keeper_of_roll(statement: form.Keep, live: frozenset[form.Local]) -> _Play:
    ready, occasion = readier(statement.value), getattr(statement.value, "occasion", None)
    readings = readings_of(statement.name, live)
    wanted, text = tuple(readings.values()), f"{statement.name}.text"

    def play(step: Step, known: Known) -> None:
        thrown = ready(step, known)
        known.update(zip(readings, rolled(step, known, thrown, occasion, wanted), strict=True))
        known[text] = thrown.text if isinstance(thrown, Dice) else str(thrown)

    return play


def _reroller(statement: form.Reroll, live: frozenset[form.Local]) -> _Play:
    name, die = statement.name, statement.die.name
    holds = statement.condition and evaluator(statement.condition)
    readings = readings_of(name, live)
    counts = {key: face for key, face in readings.items() if isinstance(face, int)}

    def play(step: Step, known: Known) -> None:
        kept = tuple(Part(*part) for part in known[f"{name}.kept"])
        before, picks = listed(kept), []
        for at, known[die] in enumerate(before):
            if not holds or holds(step, known):
                picks.append(at)
        if picks and counts == readings:  # the other faces would only multiply the solver's work
            again, faces = reroll.dice_again(kept, picks), tuple(counts.values())
            seen = rolled(step, known, again, statement.occasion, faces)
            for (local, face), found in zip(counts.items(), seen, strict=True):
                known[local] += found - [before[at] for at in picks].count(face)
            return
        if picks:
            again = reroll.dice_again(kept, picks)
            [new] = rolled(step, known, again, statement.occasion, ("kept",))
            kept = reroll.replaced(kept, picks, new)
        after = listed(kept)
        score = scored(dice(known[f"{name}.text"]).tree, kept)
        known[name], known[f"{name}.natural"], known[f"{name}.sum"] = score
        known[f"{name}.kept"], known[f"{name}.dice"] = kept, after
        for local, face in counts.items():
            known[local] += after.count(face) - before.count(face)

    return play


def _ender(statement: form.End, live: frozenset[form.Local]) -> _Play:
    value = statement.value and evaluator(statement.value)

    def play(step: Step, known: Known) -> _Over:
        step.returned = _storable(value(step, known)) if value else None
        return _Over(bool(step.returned) if value else statement.success)

    return play


def _capper(statement: form.Capped, live: frozenset[form.Local]) -> _Play:
    return lambda step, known: step.cap_reached("passes", form.FORMER_CAP)


def _stopper(statement: form.Endless, live: frozenset[form.Local]) -> _Play:
    def play(step: Step, known: Known) -> None:
        raise ForkloreError(form.NEVER_ENDS)

    return play


_PLAIN: dict[type, Callable[[Any, frozenset[form.Local]], _Play]] = {
    form.Set: _setter,
    form.Keep: _keeper_of_roll,
    form.Reroll: _reroller,
    form.End: _ender,
    form.Capped: _capper,
    form.Endless: _stopper,
}
