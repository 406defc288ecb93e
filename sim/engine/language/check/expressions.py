"""Checking an expression's names and kinds, which gives its typed form."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from forklore.events.errors import suggest
from forklore.events.values import replace
from forklore.sim.dice.arithmetic import COMPARISONS, EXACTLY, FUNCTIONS, SETTLED_BY
from forklore.sim.dice.parse.mistakes import mistakes, notes, rounded_too_soon
from forklore.sim.dice.parse.parser import check_dice
from forklore.sim.dice.syntax import (
    Call,
    Chain,
    DiceError,
    Group,
    If,
    Name,
    Node,
    Number,
    Pool,
    chained,
)
from forklore.sim.dice.templates import Template
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import FOUND, NUMBER, ROLL, TEXT, a, list_of, member_of
from forklore.sim.engine.language.check import lookups, paths, selections
from forklore.sim.engine.language.check.context import Context, plain
from forklore.sim.engine.language.check.unrolled import held
from forklore.sim.engine.language.parse import tree
from forklore.sim.engine.language.parse.tree import At, Mistake, bare, start_of
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.form import kind_of
from forklore.sim.engine.language.warn import expressions

_ARITHMETIC = ("+", "-", "*", "/", EXACTLY, "min", "max")
_METHODS = ("count", "has", "stat")
_LINE_END = re.compile(r"(#.*)?\n")


class Checker(Context):
    def value(self, node: Node) -> Node:
        try:
            if isinstance(node, At) and _is_roll(node):
                return self.roll(node, node.start, node.end)
            return self._value(bare(node), node)
        except Mistake as mistake:
            mistake.at = start_of(node) if mistake.at is None else mistake.at
            raise

    def roll(
        self, node: Node, start: int, end: int, hole: Callable[[Node], Node] | None = None
    ) -> form.DiceRoll:
        """One roll of some text. All in it that is not arithmetic on dice is worked out first."""
        holes: list[Node] = []

        def with_holes(part: Node) -> Node:
            if isinstance(part, Name) or (isinstance(part, At) and not _is_arithmetic(part.node)):
                holes.append((hole or self.number)(part))
                return Name("", part.start, part.end)
            return bare(part).with_children([*map(with_holes, bare(part).children())])

        dice = with_holes(node)
        text = _LINE_END.sub(lambda found: " " * len(found[0]), self.text[start:end])
        try:
            template, refused, noted = _template(text, dice, start, self.language > FIRST)
        except DiceError as error:
            raise Mistake(str(error), start) from None
        for cause in refused:
            self.refuse(cause, node)
        for note in noted:
            self.warn(note, node)
        return form.DiceRoll(ROLL, template, tuple(holes), self.occasion())

    def unrolled(self, node: Node) -> Node:
        """Dice to be rolled later, with those of the stats and arguments in it; or else a number."""
        match bare(node):
            case If(condition, then, otherwise):
                return held(If(self.truth(condition), *map(self.unrolled, (then, otherwise))))
            case part if isinstance(node, At) and _is_arithmetic(part):
                return held(self.roll(node, node.start, node.end, self.unrolled))
        return held(self.number(node))

    def action(self, call: tree.Applied) -> Node:
        known = ", ".join([*selections.FUNCTIONS, "if", *FUNCTIONS])
        raise Mistake(f"there is no function '{call.path.path}'; choose from {known}")

    def _value(self, node: Node, written: Node) -> Node:
        match node:
            case Name():
                return paths.named(self, node)
            case Chain():
                return self._chain(node, written)
            case If():
                return self._either(node)
            case Number() | Call() | Group():
                return node.with_children([*map(self.number, node.children())])
            case tree.Not(operand):
                return chained("==", self.truth(operand), Number(0))
            case tree.Quoted(text):
                self.rules.names.read.add(fold(text))
                text = self.rules.names.spelt(text) if self.language > FIRST else text
                script = self.text * (self.place in self.rules.scripts)
                self.rules.names.texts.note([text], self.place, script, start_of(written) or 0)
                return form.Constant(TEXT, text)
            case tree.Dotted(owner, path):
                return paths.parts_of(self, self.value(owner), path)
            case tree.Applied():
                return self._applied(node)
            case tree.Table():
                raise Mistake(
                    "a { KEY = VALUE } is only for an action that takes one, and cannot read a local"
                )
        return self._of_lists(node, written)

    def _of_lists(self, node: Node, written: Node) -> Node:
        match node:
            case tree.Between(first, last):
                return form.Span(list_of(NUMBER), self.number(first), self.number(last))
            case tree.Indexed(listed, index):
                source = selections.members(self, listed)
                if isinstance(source, form.Row):
                    return lookups.cell(self, source, listed, index)
                if (at := expressions.written_number(index)) is not None and at < 1:
                    self.warn(f"no list has a [{at}]; its first member is [1]", written)
                return form.Item(member_of(kind_of(source)) or NUMBER, source, self.number(index))
            case tree.Labelled(_, cause):
                raise Mistake(f"these brackets hold no index: {cause}")
            case tree.Listed((first, *others)):
                head = self.value(first)
                kind = NUMBER if kind_of(head) in (ROLL, FOUND) else kind_of(head)
                if member_of(member_of(kind) or kind):
                    raise Mistake("a list can hold lists, but those cannot")
                rest = (self.of_kind(other, kind) for other in others)
                return form.ListOf(list_of(kind), (self.fitted(head, kind, first), *rest))
        raise Mistake("a list needs at least one member")

    def _chain(self, chain: Chain, written: Node) -> Node:
        sign, operands = chain.rest[0][0], chain.children()
        if sign in COMPARISONS and (cause := expressions.rounded_away(chain, self.variables)):
            self.refuse(cause, written)
        if sign in ("*", "/"):
            shares = [key for key, one in self.variables.items() if one.is_a_share]
            if cause := expressions.share_multiplied(chain, shares):
                self.refuse(cause, written)
            whole = self.written(written).strip("'") or "..."
            for cause in rounded_too_soon(whole, _as_dice_tree(chain)):
                self.refuse(cause, written)
        if sign in SETTLED_BY:
            if cause := expressions.number_as_condition(chain):
                self.warn(cause, written)
            return chain.with_children([*map(self.truth, operands)])
        if sign not in ("==", "!="):
            return chain.with_children([*map(self.number, operands)])
        left, right = values = [*map(self.value, operands)]
        if {plain(kind_of(left)), plain(kind_of(right))} <= {NUMBER, FOUND}:
            return chain.with_children(map(self.fitted, values, [NUMBER] * 2, operands))
        if kind_of(left) != kind_of(right):
            raise Mistake(f"{a(plain(kind_of(left)))} is never {a(plain(kind_of(right)))}")
        _check_spelling(left, right, operands[1])
        _check_spelling(right, left, operands[0])
        return chain.with_children(values)

    def _either(self, node: If) -> Node:
        condition, then = self.truth(node.condition), self.value(node.then)
        otherwise = self.value(node.otherwise)
        if kind_of(then) == kind_of(otherwise):
            return If(condition, then, otherwise)
        kind = NUMBER if kind_of(then) in (ROLL, FOUND) else kind_of(then)
        if kind_of(then) == ROLL:
            then = paths.reading(self, then, "total", None)
        then = self.fitted(then, kind, node.then)
        return If(condition, then, self.fitted(otherwise, kind, node.otherwise))

    def _applied(self, call: tree.Applied) -> Node:
        *before, last = call.path.path.split(".")
        function: Any = fold(last)
        is_alone = call.owner is None and not before
        match [*map(bare, call.arguments)]:
            case [tree.Selection() as selection] if is_alone and function in selections.FUNCTIONS:
                return selections.selected(self, function, selection)
            case [tree.Selection()]:
                hint = suggest(last, selections.FUNCTIONS)
                raise Mistake(f"'{call.path.path}' takes no selection{hint}")
            case [one] if function in _METHODS and not is_alone and type(one) is not tree.Argument:
                if function == "count":
                    return self._count(owner_of(call), one)
                lookup = lookups.has if function == "has" else lookups.stat
                return lookup(self, owner_of(call), call.arguments[0])
            case [one] if (
                is_alone and function in selections.FUNCTIONS and type(one) is not tree.Argument
            ):
                what = self.written(call.arguments[0]).strip("'") or "LIST"
                raise Mistake(f"{last}() takes a selection, as in {last}(x in {what})")
        return self.action(call)

    def _count(self, owner: Node, face: Node) -> Node:
        roll = self.value(owner)
        if kind_of(roll) != ROLL:
            what = self.written(owner) or "this"
            raise Mistake(f"{what} is {a(kind_of(roll))}, and only a roll has faces to count")
        if not (isinstance(face, Number) and type(face.value) is int):
            dice = self.written(owner).strip("'") or "ROLL"
            wanted = face.path if isinstance(face, Name) else "..."
            die = "die" if fold(wanted) == "d" else "d"
            raise Mistake(
                "count() takes a face that is a written number, such as 6; "
                f"among the kept dice, write count({die} in {dice} if {die} == {wanted})"
            )
        return paths.reading(self, roll, face.value, start_of(owner))


@lru_cache(maxsize=4096)
def _template(
    text: str, dice: Node, start: int, digits: bool
) -> tuple[Template, list[str], list[str]]:
    """With its mistakes and notes. A scenario's variants share it, and so the odds of its dice."""
    template = Template(text, dice, start, digits)
    check_dice(template.tree)
    return template, mistakes(text, dice), notes(text)


def owner_of(call: tree.Applied) -> Node:
    """All that stands before the last dot."""
    before = call.path.path.rpartition(".")[0]
    path = replace(call.path, path=before, end=call.path.start + len(before))
    if call.owner is None:
        return path
    return tree.Dotted(call.owner, path) if before else call.owner


def _as_dice_tree(node: Node) -> Node:
    """Its arithmetic as a dice expression's, with a name for each other value."""
    if not _is_arithmetic(bare(node)):
        return Name("", 0, 0)
    return bare(node).with_children([*map(_as_dice_tree, bare(node).children())])


def _is_arithmetic(node: Node) -> bool:
    if isinstance(node, Chain):
        return node.rest[0][0] in _ARITHMETIC
    return isinstance(node, Pool | Group | Call | Number)


def _is_roll(node: Node) -> bool:
    node = bare(node)
    return isinstance(node, Pool) or (_is_arithmetic(node) and any(map(_is_roll, node.children())))


def _check_spelling(read: Node, text: Node, written: Node) -> None:
    if isinstance(read, form.Read) and isinstance(text, form.Constant):
        fact, word = read.fact, text.value
        if fact.choices and word not in fact.choices:
            cause = f"no {fact.of} has the {fact.name} '{word}'{suggest(word, fact.choices)}"
            raise Mistake(cause, start_of(written))
