"""Expressions in a scenario, which may read the world by name and may roll dice."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple, Self

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import exactly, round_half_up
from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.parse.parser import advised, check_whole, quoted
from forklore.sim.dice.syntax import Chain, DiceError, Name, Node, Number, has_dice, walk
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.kinds import Custom, Expression
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import Problem, shown
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.facts import member_of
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
from forklore.sim.engine.language.parse.notation import as_notation
from forklore.sim.engine.language.parse.parser import parse_formula
from forklore.sim.engine.language.parse.tree import At, Indexed, Mistake
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.warn.expressions import quotient_as_score

_COMMENT = re.compile(r"#(?![^\[\]]*\])")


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
        self._written, self.tree, self._indexed, self.names, self.rolls = _parsed(self.text)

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
        # Dice name themselves, as they were to be rolled.
        is_named = isinstance(error, DiceError) and re.match("'[^']*': ", str(error))
        cause = error if is_named else f"{quoted(self.text)}: {error}"
        return type(error)(f"{self.place}: {cause}")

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
        language = binder.languages.at(self.place)
        self._checker = checker = Checker(rules, self.place, self.text, language)
        try:
            self._tell_labels_from_indexes(checker)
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

    def _tell_labels_from_indexes(self, checker: Checker) -> None:
        def is_list(source: Node) -> bool:
            return isinstance(source, Name) and bool(member_of(form.kind_of(checker.value(source))))

        if "[" in self.text and not isinstance(self.tree, At):
            self.tree = as_notation(self._written, is_list) or self._written
            self.names = _names_in(self.tree)
        for one in () if isinstance(self.tree, At) else self._indexed:
            if isinstance(one.source, Name) and isinstance(one.index, Number):
                checker.warn(
                    f"'{one.source.path}' is no list, so its [{one.index.value}] is only a label",
                    one.source,
                )

    def _checked(self, checker: Checker) -> Node:
        if self.rolls and not isinstance(self.tree, At):
            try:
                return checker.roll(self.tree, 0, len(self.text))
            except Mistake:
                # One roll takes only numbers, but `1d6 + (actor == target)` is sound as a script's.
                self.tree = self._written
        checked = checker.number(exactly(self.tree) if self.exact else self.tree)
        self.rolls = form.has_effects(checked)
        if self.rolls and not self.may_roll:
            raise Mistake(f"{quoted(self.text)}: nothing can be rolled or chosen here")
        return checked


class Guard(Formula):
    """A test whose `and` and `or` stop as a script's do, so that nobody rolls a needless die."""

    def _checked(self, checker: Checker) -> Node:
        chains = (node for node in walk(self.tree) if isinstance(node, Chain))
        if self.rolls and any(sign in ("and", "or") for one in chains for sign, _ in one.rest):
            self.tree = self._written
        return super()._checked(checker)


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
    """A character's stat that is written as dice, or else as a formula. They are its `actor`."""

    @classmethod
    def of_data(cls, data: Any) -> Self:
        if not isinstance(data, str):
            wanted = 'a whole number, dice such as "1d8", a formula, or a list of texts'
            raise DiceError(f"expected {wanted}, found {shown(data)}")
        return cls(data)

    def _checked(self, checker: Checker) -> Node:
        checker.given, is_dice = frozenset(["actor"]), self.rolls
        if isinstance(self.tree, Name) and "." not in (word := self.tree.path):
            raise Mistake(
                f'for a text, write the list ["{word}"]; for another stat, "actor.{word}"'
            )
        try:
            checked = super()._checked(checker)
        finally:
            self.rolls = is_dice  # on which its kind rests, and so the checking of others
        parts = checked.holes if isinstance(checked, form.DiceRoll) else [checked]
        if is_dice != isinstance(checked, form.DiceRoll) or any(map(form.has_effects, parts)):
            raise Mistake("a stat is one roll, and cannot read another that is written as dice")
        return checked


class TextList(Custom, tuple[str, ...]):
    """A stat that is a list of texts, each of them once."""

    @classmethod
    def of_data(cls, data: Any) -> Self:
        if not (isinstance(data, list | tuple) and all(isinstance(one, str) for one in data)):
            wanted = 'a whole number, or a list of texts such as ["fire", "cold"]'
            raise ValueError(f"expected {wanted}, found {shown(data)}")
        made = cls(dict.fromkeys(data))
        made.data = list(data)
        return made

    def settle(self, place: str, binder: Binder) -> None:
        binder.later(lambda rules: rules.names.texts.note(self, place))


class _Parsed(NamedTuple):
    """`tree` is the `written` one again, as dice notation if it can be."""

    written: Node
    tree: Node
    indexed: Sequence[Indexed]
    names: Sequence[Name]
    rolls: bool


@lru_cache(maxsize=4096)
def _parsed(text: str) -> _Parsed:
    try:
        written = parse_formula(text)
        if notation := as_notation(written, lambda _: False):
            if comment := _COMMENT.search(text):  # it would be logged with the roll
                raise DiceError(f"unexpected '#' at character {comment.start() + 1}")
            check_whole(notation)
    except (Mistake, DiceError) as error:
        raise DiceError(f"{quoted(text)}: {advised(text) or error}") from None
    tree, indexed = notation or written, [one for one in walk(written) if isinstance(one, Indexed)]
    # Until it is bound, one word in brackets is taken for a label.
    within = (name for one in indexed for name in _names_in(one.index) if "." in name.path)
    names = tuple(dict.fromkeys([*_names_in(tree), *within]))
    return _Parsed(written, tree, indexed, names, has_dice(tree))


def _names_in(node: Node) -> list[Name]:
    return [part for part in walk(node) if isinstance(part, Name)]


def _decimal(number: Decimal | float | Fraction) -> str:
    if not isinstance(number, Fraction) and not re.fullmatch(r"-?[\d.]{1,30}", str(number)):
        raise DiceError(f"write {shown(number)} as a plain number")
    return str(stored(number))
