"""Checking a script's statements, which gives its typed form. Each mistake gets one message."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from itertools import groupby
from typing import Any

from lark import Token

from forklore.sim.dice.arithmetic import COMPARISONS, ROUNDINGS
from forklore.sim.dice.syntax import Call, Chain, If, Name, Node, Number, chained
from forklore.sim.engine.chance.answers import ON_A_REROLL
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import (
    CARD,
    DICE,
    FOUND,
    NUMBER,
    PERSON,
    ROLL,
    TEXT,
    Kind,
    a,
    member_of,
)
from forklore.sim.engine.language.check import lookups, selections
from forklore.sim.engine.language.check.calls import every, invoked
from forklore.sim.engine.language.check.context import AlreadyReported, Variable, plain
from forklore.sim.engine.language.check.expressions import Checker
from forklore.sim.engine.language.check.purposes import Purposes
from forklore.sim.engine.language.check.unrolled import as_dice, joined
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse import tree
from forklore.sim.engine.language.parse.parser import name_of, parse_expression
from forklore.sim.engine.language.parse.tree import Line, Mistake, bare, start_of
from forklore.sim.engine.language.typed import form, loops
from forklore.sim.engine.language.typed.form import Block, Statement, kind_of
from forklore.sim.engine.language.warn import branches
from forklore.sim.engine.language.warn.expressions import is_a_share

_IN_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST_MISTAKES = 50


class ScriptChecker(Checker):
    """`returns` is the kind of value that the script returns, if it does."""

    def __init__(
        self, rules: NamedRules, place: str, text: str, language: int, given: frozenset[str]
    ) -> None:
        super().__init__(rules, place, text, language)
        self.given = given
        self.mistakes: list[Mistake] = []
        self.returns: Kind | None = None
        self.changes_at_hand: list[form.SetAtHand] = []
        self._purposes = Purposes(rules, place, text)
        self._name = ""
        self._loops: tuple[int, ...] = ()

    def block(self, lines: list[Line]) -> Block:
        statements: list[Statement] = []
        with self.within():
            for line in lines:
                if len(self.mistakes) >= _MOST_MISTAKES:
                    break
                with self._reporting(line.at):
                    statements += getattr(self, f"_{line.word}")(line.at, *line.parts)
        return tuple(statements)

    def action(self, call: tree.Applied) -> Node:
        is_every = call.owner is None and fold(call.path.path) == "every"
        if is_every and "every" not in self.rules.names.action_spellings:
            return every(self, call)
        return invoked(self, call, self._into)

    def occasion(self, stat: str = "") -> form.Occasion:
        return form.Occasion(self.roller, self.purpose, self._purposes.reason(stat, self._name))

    def _into(self, name: str, is_named: bool = True) -> AbstractContextManager[None]:
        """Rolls made in this scope take their purpose from a name, or from a kind of statement."""
        purpose = f"{self._purposes.action}.{fold(name)}"
        return self.within(purpose=purpose, _name=name * is_named)

    @contextmanager
    def _reporting(self, at: int) -> Iterator[None]:
        try:
            yield
        except AlreadyReported:
            pass
        except Mistake as mistake:
            mistake.at = at if mistake.at is None else mistake.at
            self.mistakes.append(mistake)

    def _heading(self, word: str, check: Callable[[Node], Node], node: Node, at: int) -> Node:
        """After a mistake in a heading, its block is checked all the same."""
        with self._reporting(at), self._into(word, is_named=False):
            return check(node)
        return Number(0)

    def _let(self, at: int, token: Token, sign: Token, written: Node) -> Block:
        name = name_of(token)
        if fold(token) in self.variables:
            raise Mistake(f"'let' makes a new local; to change '{token}', leave it out")
        try:
            if sign != "=":
                raise Mistake(f"a new local starts with: let {token} = ...")
            with self._into(token):
                value = self._whole(self.value(written), written)
        except (Mistake, AlreadyReported):
            self.declare_mistaken(name)
            raise
        variable = self.declare(name, ROLL if _is_rolled(value) else plain(kind_of(value)))
        variable.is_a_share = is_a_share(written)
        if variable.kind == ROLL:
            return (form.SetRoll(at, variable.name, value),)
        return (form.Set(at, variable.local, value),)

    def _assign(self, at: int, place: Node, sign: Token, written: Node) -> Block:
        if isinstance(place, Name) and fold(place.path) in self.variables:
            variable = self.variables[fold(place.path)]
            with self._into(place.path):
                change = self._to_local(at, variable, sign, written)
            variable.is_a_share = sign == "=" and is_a_share(written)
            # The next pass of an inner loop may read it at an earlier line.
            is_repeated = any(variable.declared < loop for loop in self._loops)
            variable.unread_change = None if is_repeated else at
            return (change,)
        if isinstance(place, Name) and (kind := self._changeable(fold(place.path))):
            return (self._to_at_hand(at, form.AtHand(kind, fold(place.path)), sign, written),)
        if isinstance(place, Name) and sign == "=" and self._is_new(fold(place.path)):
            self.declare_mistaken(place)
            raise Mistake(f"a new local starts with: let {place.path} = ...")
        changed, counter = self._counter(place)
        with self._into(counter.fact.name.rpartition(".")[2].partition("[")[0]):
            value = self._whole(self.number(written), written)
        value = chained("-", Number(0), value) if sign == "-=" else value
        if isinstance(changed, form.Switch):
            return lookups.changed_cell(self, at, changed, value, adds=sign != "=")
        return (form.Change(at, counter, value, adds=sign != "="),)

    def _changeable(self, key: str) -> Kind | None:
        is_meant = key == "result" or key.startswith("args.")
        return self.rules.names.at_hand(key, self.place) if is_meant else None

    def _to_at_hand(self, at: int, held: form.AtHand, sign: Token, written: Node) -> Statement:
        with self._into(held.name.rpartition(".")[2]):
            if held.kind == DICE:
                dice = self.unrolled(written)
                value = as_dice(dice) if sign == "=" else joined(held, sign[0], dice)
            elif sign == "=":
                value = self.of_kind(written, held.kind)
            else:
                value = chained(sign[0], self.fitted(held, NUMBER, Number(0)), self.number(written))
        self.changes_at_hand.append(form.SetAtHand(at, held.name, self._whole(value, written)))
        return self.changes_at_hand[-1]

    def _is_new(self, key: str) -> bool:
        ends = (fold(name).rpartition(".")[2] for name in self.rules.names.all())
        return "." not in key and key not in self.ever_declared and key not in ends

    def _counter(self, place: Node) -> tuple[Node, form.Read]:
        """What is changed; and that again, or the first of its row if an index picks it."""
        with self._into("change", is_named=False):
            counter = changed = self.value(place)
        if isinstance(changed, form.Switch) and changed.cases:
            counter = changed.cases[0]
        if not (isinstance(counter, form.Read) and counter.fact.change):
            what = self.written(place) or "this"
            raise Mistake(f"{what} cannot be changed; only a local, an argument or one counter can")
        return changed, counter

    def _to_local(self, at: int, variable: Variable, sign: Token, written: Node) -> Statement:
        local = variable.local
        if sign == "=":
            value = self.of_kind(written, plain(local.kind))
        else:
            before = self.fitted(local, NUMBER, Number(0))
            value = chained(sign[0], before, self.number(written))
        if local.kind == ROLL and _is_rolled(value):
            return form.SetRoll(at, local.name, value)
        if local.kind == ROLL:
            if any(variable.declared < loop < variable.dice_read for loop in self._loops):
                raise Mistake("a changed roll is a plain number, but the next pass reads its dice")
            variable.kind = NUMBER
        return form.Set(at, variable.local, self._whole(value, written))

    def _whole(self, value: Node, written: Node) -> Node:
        if _may_be_fraction(value):
            cause = (
                "locals and counters hold whole numbers; write floor(...), ceil(...) or round(...)"
            )
            raise Mistake(cause, start_of(written))
        return value

    def _do(self, at: int, written: Node) -> Block:
        if isinstance(written, Name) and fold(written.path) in self.rules.names.action_spellings:
            raise Mistake(f"an action needs its brackets: {written.path}()")
        with self._into("do", is_named=False):
            value = self.value(written)
        if not isinstance(value, form.Invoke):
            raise Mistake("this value goes unused; keep it with 'let', or test it with 'if'")
        return (form.Do(at, value),)

    def _reroll(self, at: int, written: Node) -> Block:
        selection: Any = bare(written)
        how: form.How = "list"
        if isinstance(selection, tree.Applied):
            picks = (one for one in selections.PICKS if one == fold(selection.path.path))
            how, selection = next(picks, how), bare(selection.arguments[0])
            if how == "list":
                raise Mistake("to reroll one die, pick it with first(), random() or choose()")
        name = selection.source.path if isinstance(selection.source, Name) else ""
        variable = self.variables.get(fold(name))
        if variable is None or variable.local.kind != ROLL:
            cause = "only a named roll that has not been changed can be rerolled: let pool = 5d6"
            raise Mistake(cause, start_of(selection.source))
        if selection.score and how == "list":
            cause = "all that are selected are rerolled, so leave out the 'by'"
            raise Mistake(f"{cause}; for one die, write reroll first(...)")
        with self._into(name):
            select = selections.selected(self, how, selection)
            occasion = form.Occasion(None, self.purpose, ON_A_REROLL)
        if how == "list":
            return (form.Reroll(at, variable.name, select.member, select.condition, occasion),)
        face = form.Local(FOUND, self.fresh("face"))
        shows_it = chained("==", select.member, face)
        again = form.Reroll(at, variable.name, select.member, shows_it, occasion, only_one=True)
        return form.Set(at, face, select), again

    def _say(self, at: int, quoted: Token) -> Block:
        start = (quoted.start_pos or 0) + 1
        text, parts, done = self.text[start : start + len(quoted) - 2], [], 0
        for found in _IN_BRACES.finditer(text):
            with self._into("say", is_named=False):
                value = self.value(parse_expression(found[1], start + found.start(1)))
            kind = kind_of(value)
            if plain(member_of(kind) or kind) not in (NUMBER, FOUND, TEXT, PERSON, CARD):
                raise Mistake(f"{a(kind)} cannot be said", start + found.start())
            parts += [form.Constant(TEXT, text[done : found.start()]), value]
            done = found.end()
        return (form.Say(at, (*parts, form.Constant(TEXT, text[done:]))),)

    def _leave(self, at: int, written: Node) -> Block:
        with self._into("return", is_named=False):
            value = self.of_kind(written, self.returns) if self.returns else self.value(written)
        self.returns = plain(self.returns or kind_of(value))
        return (form.End(at, True, self._whole(value, written)),)

    def _word(self, at: int, word: Token) -> Block:
        if word == "break" and not self._loops:
            raise Mistake("'break' belongs in a loop; to end the script, write 'succeed' or 'fail'")
        if word == "break":
            return (form.Break(at),)
        return () if word == "pass" else (form.End(at, word == "succeed"),)

    def _branch(self, at: int, *parts: Any) -> Block:
        *arms, otherwise = parts
        checked = tuple(
            (self._heading("if", self.truth, condition, at), self.block(lines))
            for condition, lines in zip(arms[::2], arms[1::2], strict=True)
        )
        if checked[1:]:
            self._warn_of_order(arms[::2], [condition for condition, _ in checked])
        return (form.Branch(at, checked, self.block(otherwise or [])),)

    def _warn_of_order(self, written: list[Node], checked: list[Node]) -> None:
        cause = (
            "this branch is never reached, since those above it take all that it would; "
            "put the narrowest test first"
        )
        both = zip(written, checked, strict=True)
        for has_effects, run in groupby(both, lambda one: form.has_effects(one[1])):
            if not has_effects:
                for condition in branches.never_reached([condition for condition, _ in run]):
                    self.warn(cause, condition)

    def _body(self, at: int, lines: list[Line]) -> Block:
        with self.within(_loops=(*self._loops, at)):
            return self.block(lines)

    def _loop(self, at: int, written: Node, lines: list[Line]) -> Block:
        before = len(self.mistakes)
        condition = self._heading("while", self.truth, written, at + 1)
        body = self._body(at, lines)
        is_whole = len(self.mistakes) == before
        if is_whole and not self.rules.can_end_early and loops.is_stuck(condition, body):
            self.refuse(
                "once begun, this loop could never end: nothing in it changes its condition",
                written,
            )
        return loops.while_loop(at, condition, body, self.fresh, self.language)

    def _repeat(self, at: int, written: Node, lines: list[Line]) -> Block:
        times = self._heading("repeat", lambda n: self._whole(self.number(n), n), written, at)
        left = form.Local(NUMBER, self.fresh("left"))
        with self.within(passes_left=left):
            return loops.repeat_loop(at, times, self._body(at, lines), left)

    def _each(self, at: int, written: Node, lines: list[Line]) -> Block:
        selection: Any = bare(written)
        select = self._heading(
            "for", lambda _: selections.selected(self, "list", selection), written, at
        )
        with self.within():
            if not isinstance(select, form.Select):
                self.declare_mistaken(selection.name)
                return self._body(at, lines)
            variable = Variable(select.member.name, select.member.kind, at)
            self.variables[fold(selection.name.path)] = variable
            body = self._body(at, lines)
        if variable.unread_change is not None:
            self.warnings.append(Mistake(self._changes_a_copy(selection), variable.unread_change))
        return loops.for_loop(at, select, body, self.fresh)

    def _changes_a_copy(self, selection: tree.Selection) -> str:
        name = selection.name.path
        source = selection.source.path if isinstance(selection.source, Name) else ""
        if (roll := self.variables.get(fold(source))) and roll.kind == ROLL:
            mended = f"to roll some again, write: reroll {name} in {source} if ..."
            return f"this changes only '{name}', and no die of '{source}'; {mended}"
        return f"this changes only '{name}', and nothing in the list that it came from"

    def _choose(self, at: int, name: Token, *options: Line) -> Block:
        checked: dict[str, tuple[form.Option, Block]] = {}
        for option in options:
            word, condition, score, lines = option.parts
            if fold(word) in checked:
                self.mistakes.append(Mistake(f"there is an option '{word}' already", option.at))
            rank = score and self._heading(
                name, lambda n: selections.scored(self, n), score, option.at
            )
            is_open = condition and self._heading(name, self.truth, condition, option.at)
            checked[fold(word)] = form.Option(str(word), is_open, rank), self.block(lines)
        choice = form.Local(NUMBER, self.fresh("choice"))
        choose = form.Choose(
            f"{self._purposes.action}.{fold(name)}", tuple(one for one, _ in checked.values())
        )
        choose = self.rules.strategy.statement(self, choose, at)
        arms = tuple(
            (chained("==", choice, Number(number)), body)
            for number, (_, body) in enumerate(checked.values(), 1)
        )
        return form.Set(at, choice, choose), form.Branch(at, arms)


def _is_rolled(value: Node) -> bool:
    if isinstance(value, If):
        return _is_rolled(value.then) and _is_rolled(value.otherwise)
    return isinstance(value, form.DiceRoll | form.StatRoll) and value.kind == ROLL


def _may_be_fraction(value: Node) -> bool:
    match value:
        case Number(number):
            return isinstance(number, Fraction)
        case Chain(_, ((sign, _), *_)) if sign in (*COMPARISONS, "and", "or"):
            return False
        case Call(function, _) if function in ROUNDINGS:
            return False
        case If(_, then, otherwise):
            return _may_be_fraction(then) or _may_be_fraction(otherwise)
        case form.Select(score=score, how="sum" | "max" | "min") if score:
            return _may_be_fraction(score)
        case Chain() | Call() | form.ListOf() | form.Item():
            return any(map(_may_be_fraction, value.children()))
    return False
