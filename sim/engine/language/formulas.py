"""Expressions in a scenario, which may read the world by name and may roll dice."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import exactly, round_half_up
from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.parse.parser import parse, quoted
from forklore.sim.dice.syntax import DiceError, Name, Node, has_dice, walk
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.kinds import Expression
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import Problem, shown
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View
from forklore.sim.engine.language.check.context import AlreadyReported
from forklore.sim.engine.language.check.expressions import Checker
from forklore.sim.engine.language.check.unrolled import as_dice, held
from forklore.sim.engine.language.interpret.expressions import evaluator
from forklore.sim.engine.language.interpret.rolls import (
    PURPOSE,
    DiceEvaluator,
    dice_evaluator,
    rolls_in,
)
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse.parser import parse_expression
from forklore.sim.engine.language.parse.tree import At, Mistake
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.warn.expressions import quotient_as_score

# What only a script's grammar reads. That of dice would take an index for a label.
_BEYOND_DICE = re.compile(r"""\w\s+in\s|["']|\.\.|^\[(?!\[)|[-+*/(,<>=]\s*\[(?!\[)""")


class Formula(Expression):
    """A number, or an expression for one. Each division rounds down.

    `form` is its typed form, once it has been bound.
    """

    may_roll: ClassVar[bool] = True
    exact: ClassVar[bool] = False

    def __init__(self, data: Any) -> None:
        self.data = data
        self.place = ""
        self.text = str(stored(data)).strip()
        self.tree = _parsed(self.text)
        self.names = [node for node in walk(self.tree) if isinstance(node, Name)]
        self.rolls = has_dice(self.tree)

    @classmethod
    def of_data(cls, data: Any) -> Self:
        if type(data) not in (int, bool, str, Decimal, float, Fraction):
            raise DiceError(f"expected a number or an expression, found {shown(data)}")
        formula = cls(data if isinstance(data, int | str) else _decimal(data))
        if formula.rolls and not cls.may_roll:
            raise DiceError(f"{quoted(formula.text)}: dice cannot be rolled here")
        return formula

    def settle(self, place: str, binder: Binder) -> None:
        self.place = place
        binder.later(lambda rules: self._bind(rules, binder))

    def mentions(self, role: str) -> bool:
        return any(fold(name.path).partition(".")[0] == role for name in self.names)

    def of(self, view: View, scope: Scope) -> Any:
        """The value of a formula that has no dice."""
        try:
            return self._value(view, dict(scope) if self._has_lists else scope)
        except ForkloreError as error:
            raise self.placed(error) from None
        except RecursionError:
            raise self.placed(ForkloreError(form.TOO_DEEP)) from None

    def value(self, step: Step, purpose: str) -> int | Fraction:
        """Work it out. If it has dice, the actor at hand rolls them."""
        scope = {**step.scope, PURPOSE: purpose} if self.rolls else step.scope
        if self.rolls and step.trail:
            step.trail.sites.update(rolls_in(self.form, by_dice=False))
        value: int | Fraction = self.of(step, scope)
        return value

    def dice(self, view: View, scope: Scope, purpose: str = "stats") -> Dice:
        """The formula with the world's values written into it: `(actor.prowl)d6` gives `2d6`."""
        try:
            ready = self._dice(view, {**scope, PURPOSE: purpose})
            return ready if isinstance(ready, Dice) else dice(str(int(round_half_up(ready))))
        except ForkloreError as error:
            raise self.placed(error) from None

    def placed(self, error: ForkloreError) -> ForkloreError:
        if type(error) is not ForkloreError and not isinstance(error, DiceError):
            return error  # a person's answer was at fault, and not the formula
        return type(error)(f"{self.place}: {quoted(self.text)}: {error}")

    @cached_property
    def as_roll(self) -> Node:
        """Its typed form where it is rolled for the log, even if it has no dice."""
        if isinstance(self.tree, At) or isinstance(self.form, form.DiceRoll | form.StatRoll):
            return self.form
        return self._checker.roll(self.tree, 0, len(self.text))

    @cached_property
    def _dice(self) -> DiceEvaluator:
        return dice_evaluator(self.as_roll)

    def _bind(self, rules: NamedRules, binder: Binder) -> None:
        rules.formulas[self.place] = self
        self._checker = checker = Checker(
            rules, self.place, self.text, binder.languages.at(self.place)
        )
        try:
            self.form = self._checked(checker)
        except Mistake as mistake:
            binder.problem(self.place, str(mistake))
            return
        except AlreadyReported:
            return
        self._value = evaluator(self.form)
        lists = form.Select | form.Span | form.ListOf
        self._has_lists = any(isinstance(node, lists) for node in walk(self.form))
        binder.warnings += (Problem(self.place, str(warning)) for warning in checker.warnings)

    def _checked(self, checker: Checker) -> Node:
        if self.rolls and not isinstance(self.tree, At):
            try:
                return checker.roll(self.tree, 0, len(self.text))
            except Mistake as mistake:
                # One roll takes only numbers, but `1d6 + (actor == target)` is sound as a script's.
                try:
                    self.tree = parse_expression(self.text)
                except Mistake:
                    raise mistake from None
        checked = checker.number(exactly(self.tree) if self.exact else self.tree)
        self.rolls = form.has_effects(checked)
        if self.rolls and not self.may_roll:
            raise Mistake(f"{quoted(self.text)}: nothing can be rolled or chosen here")
        return checked


class PlainFormula(Formula):
    """A formula with no dice, which can be worked out at any moment."""

    may_roll = False


class Preference(PlainFormula):
    """A rule of thumb: whatever scores highest is taken.

    Among characters who tie, the first is taken, unless it has `draws` and that holds.
    """

    draws: "Preference | None" = None

    @classmethod
    def of_form(cls, score: Node, place: str) -> Self:
        """A strategy's, which has been checked already."""
        made = cls(0)
        made.text, made.place, made.form = "the strategy", place, score
        made._value, made._has_lists = evaluator(score), True
        return made

    def _checked(self, checker: Checker) -> Node:
        if cause := quotient_as_score(self.tree):
            checker.refuse(cause, self.tree)
        return super()._checked(checker)


class Ratio(PlainFormula):
    """A formula with no dice, whose divisions are exact: a metric, or a chance."""

    exact = True


class DiceArgument(Formula):
    """Its value is the text of its dice, with the world's values written into it."""

    def _checked(self, checker: Checker) -> Node:
        if isinstance(self.tree, At):
            return as_dice(checker.unrolled(self.tree))
        return held(checker.roll(self.tree, 0, len(self.text), checker.unrolled))


class Stat(Formula):
    """A character's stat that is written as dice. They are its `actor`."""

    @classmethod
    def of_data(cls, data: Any) -> Self:
        if not isinstance(data, str) or not (stat := cls(data)).rolls:
            raise DiceError(f'expected a whole number, or dice such as "1d8", found {shown(data)}')
        return stat

    def _checked(self, checker: Checker) -> Node:
        checker.given = frozenset(["actor"])
        throw = super()._checked(checker)
        if not isinstance(throw, form.DiceRoll) or any(map(form.has_effects, throw.holes)):
            raise Mistake("a stat is one roll, and cannot read another that is written as dice")
        return throw


def _parsed(text: str) -> Node:
    """As dice notation if it can be, and else as a script's expression.

    One grammar cannot read both, and stored scenarios have both. In dice notation `x[a]` is a
    label, `[[1d6]]` a roll and `a = 1` a comparison; in a script, an index, a list and an argument.
    """
    try:
        return parse(text)
    except DiceError:
        if not _BEYOND_DICE.search(text):
            raise
    try:
        return parse_expression(text)
    except Mistake as mistake:
        raise DiceError(f"{quoted(text)}: {mistake}") from None


def _decimal(number: Decimal | float | Fraction) -> str:
    if not isinstance(number, Fraction) and not re.fullmatch(r"-?[\d.]{1,30}", str(number)):
        raise DiceError(f"write {shown(number)} as a plain number")
    return str(stored(number))
