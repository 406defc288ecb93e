"""Lowering expressions.

Lowering one writes whatever statements it needs, and gives an expression for its value. A
character or a card is its number, or 0 for none. Text has a number too, and "" is 0.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import singledispatch
from itertools import islice
from typing import Any, NamedTuple

from forklore.sim.compiled.lowering.program import Exact, NotCompiled, Program
from forklore.sim.compiled.lowering.writer import Writer
from forklore.sim.dice.arithmetic import COMPARISONS, EXACTLY, SETTLED_BY
from forklore.sim.dice.syntax import Call, Chain, If, Node, Number, has_dice, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import FOUND, NUMBER, PERSON, member_of
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.typed import form

_LONGEST_LINE = 100  # Python's parser allows only so many brackets within brackets
_SURELY_FITS = 15
"""So many bounded numbers add up within 64 bits, however deeply they are nested."""


class Scope(NamedTuple):
    """The code for what is at hand. `layout` gives the places in the list `at_hand`."""

    program: Program
    locals: dict[str, str]
    layout: Mapping[str, int]
    actor: str = "actor"
    target: str = "target"
    depth: str = "depth"
    at_hand: str = "at_hand"
    purpose: str = ""
    tray: Any = None

    @classmethod
    def of(cls, program: Program, place: str = "", **given: str) -> "Scope":
        return cls(program, defaultdict(program.fresh), program.layout_at(place), **given)

    @classmethod
    def empty(cls, program: Program, actor: str = "0") -> "Scope":
        return cls.of(program, actor=actor, target="0", depth="1", at_hand="0")

    def but(self, **changes: Any) -> "Scope":
        return self._replace(**changes)

    @property
    def passed_on(self) -> str:
        """The arguments of a unit that is played from here."""
        return f"{self.actor}, {self.target}, {self.depth}, {self.at_hand}"

    def value(self, node: Node | Formula) -> str:
        return lowered(node.form if isinstance(node, Formula) else node, self)

    def whole(self, node: Node | Formula, rounding: str = "round") -> str:
        return whole(self.value(node), rounding)

    def holds(self, node: Node | Formula) -> str:
        """Dice in a condition are no part of a roll's kept dice."""
        if not (self.tray and isinstance(node, Node) and has_dice(node)):
            return self.value(node) if is_yes_or_no(node) else truth(self.value(node))
        before = self.program.let("dice_kept")
        holds = self.program.let(truth(self.value(node)))
        self.program.line(f"dice_kept = {before}")
        return holds


def is_yes_or_no(node: Node | Formula) -> bool:
    """Its value is 1 or 0."""
    node = node.form if isinstance(node, Formula) else node
    if isinstance(node, Chain):
        return node.rest[-1][0] in (*COMPARISONS, *SETTLED_BY)
    return isinstance(node, form.Truth | form.Has)


def whole(code: str, rounding: str = "round") -> str:
    return f"{rounding}_of({code})" if isinstance(code, Exact) else code


def exact(code: str) -> Exact:
    return code if isinstance(code, Exact) else Exact(f"as_fraction({code})")


def truth(code: str) -> str:
    return f"(numerator({code}) != 0)" if isinstance(code, Exact) else f"({code} != 0)"


def operated(program: Writer, left: str, sign: str, right: str) -> str:
    if not (isinstance(left, Exact) or isinstance(right, Exact)):
        function = {"*": "times", "/": "divided", EXACTLY: "fraction", "min": "min", "max": "max"}
        code = (
            f"{function[sign]}({left}, {right})" if sign in function else f"({left} {sign} {right})"
        )
        return Exact(code) if sign == EXACTLY else code
    left, right = exact(left), exact(right)
    if sign in COMPARISONS:
        return f"(lead_of({left}, {right}) {sign} 0)"
    if sign in ("min", "max"):
        left, right = program.let(left), program.let(right)
        return Exact(f"({left} if lead_of({left}, {right}) {'<>'[sign == 'max']} 0 else {right})")
    if sign in "+-":
        return Exact(f"sum_of({left}, {right}, {1 if sign == '+' else -1})")
    code = Exact(f"{'product_of' if sign == '*' else 'ratio_of'}({left}, {right})")
    return whole(code, "floor") if sign == "/" else code


@singledispatch
def lowered(node: Node, scope: Scope) -> str:
    """Rolls, selections and actions add their own."""
    raise NotCompiled(f"it has a {type(node).__name__}, which the compiler does not know")


@lowered.register
def _number(node: Number, scope: Scope) -> str:
    return scope.program.number(node.value)


@lowered.register
def _constant(node: form.Constant, scope: Scope) -> str:
    program = scope.program
    return program.number((program.slots if node.kind == PERSON else program.texts)[node.value])


@lowered.register
def _local(node: form.Local, scope: Scope) -> str:
    return scope.locals[node.name]


@lowered.register
def _at_hand(node: form.AtHand, scope: Scope) -> str:
    roles = {"actor": scope.actor, "target": scope.target}
    if code := roles.get(node.name) or scope.locals.get(node.name):
        return code
    if node.name not in scope.layout:
        raise NotCompiled(f"it reads {node.name}, which only the interpreter knows")
    return f"heap[{scope.at_hand} + {scope.layout[node.name]}]"


class Among(str):
    """A list of characters that need not be made: the code of a test on `who`, of this `group`."""

    group: str

    def __new__(cls, test: str = "1", group: str = "0") -> "Among":
        among = super().__new__(cls, test)
        among.group = group
        return among


@contextmanager
def each_of(program: Writer, source: str) -> Iterator[str]:
    """A block for each member of a list."""
    at, member = program.fresh(), program.fresh()
    array, start = "heap", source
    if isinstance(source, Among):
        array, start = "arrivals", program.let(f"row_of({source.group})")
    with program.block(f"for {at} in range({start} + 1, {start} + 1 + {array}[{start}])"):
        program.line(f"{member} = {array}[{at}]")
        if isinstance(source, Among):
            program.line(f"if not ({source.replace('who', member)}): continue")
        yield member


@lowered.register
def _read(node: form.Read, scope: Scope) -> str:
    value = read(node, scope)
    return gathered(scope.program, value) if isinstance(value, Among) else value


def gathered(program: Program, among: Among) -> str:
    """Its list. There is no branch on who is in it, since the processor could never guess that."""
    members = program.let("new_list(arrivals[0] + 1)")
    last, test = program.let(members), f"({among}) != 0"
    with each_of(program, Among(group=among.group)) as member:
        program.line(f"heap[{last} + 1] = {member}", f"{last} += {test.replace('who', member)}")
    program.line(f"heap[{members}] = {last} - {members}")
    return members


def read(node: form.Read, scope: Scope) -> str:
    reading = scope.program.facts.get((node.fact.of, fold(node.fact.name)))
    if reading is None:
        raise NotCompiled(f"it reads {node.fact.name}, which only the interpreter knows")
    return reading(owner_of(node, scope))


def owner_of(node: form.Read, scope: Scope) -> str:
    return scope.program.let(f"someone({scope.value(node.owner)})") if node.owner else "0"


@lowered.register
def _truth(node: form.Truth, scope: Scope) -> str:
    kind, value = form.kind_of(node.value), scope.program.let(scope.value(node.value))
    if kind == FOUND:
        return f"({value} != 0 and {value} != MISSING)"
    return truth(f"heap[{value}]" if member_of(kind) else value)


@lowered.register
def _sure(node: form.Required, scope: Scope) -> str:
    return f"sure({scope.value(node.value)})"


@lowered.register
def _if(node: If, scope: Scope) -> str:
    """Whether either way gives a fraction is known only when both have been written."""
    program, holds = scope.program, scope.program.let(scope.holds(node.condition))
    ways = []
    for heading, way in ((f"if {holds}", node.then), ("else", node.otherwise)):
        with program.block(heading):
            ways.append(program.let(scope.value(way)))
    if any(isinstance(way, Exact) for way in ways):
        return Exact(f"({exact(ways[0])} if {holds} else {exact(ways[1])})")
    return f"({ways[0]} if {holds} else {ways[1]})"


@lowered.register
def _call(node: Call, scope: Scope) -> str:
    value = scope.value(node.argument)
    if node.function != "abs":
        return whole(value, node.function)
    if not isinstance(value, Exact):
        return f"abs({value})"
    value = scope.program.let(value)
    return Exact(f"fraction(abs(numerator({value})), denominator({value}))")


@lowered.register
def _chain(node: Chain, scope: Scope) -> str:
    program, (sign, second) = scope.program, node.rest[0]
    if sign in SETTLED_BY:
        return _until_settled(node, sign, scope)
    if each := member_of(form.kind_of(node.first)):
        if member_of(each):
            raise NotCompiled("it compares lists of lists")
        left = program.let(scope.value(node.first))
        return f"(are_same({left}, {scope.value(second)}) {sign} 1)"
    is_test = sign in COMPARISONS and len(node.rest) == 1
    is_long = not is_test and next(islice(walk(node), _SURELY_FITS, None), None) is not None
    value = scope.value(node.first)
    for sign, operand in node.rest:
        with program.aside() as lines:
            other = scope.value(operand)
        value = program.let(value) if lines or len(value) > _LONGEST_LINE else value
        program.line(*lines)
        value = operated(program, value, sign, other)
        value = f"bounded({value})" if is_long and not isinstance(value, Exact) else value
    return value


def _until_settled(node: Chain, word: str, scope: Scope) -> str:
    """An `and` or an `or`. It stays one expression for as long as its parts need no statements."""
    program, holds = scope.program, scope.holds(node.first)
    for _, operand in node.rest:
        with program.aside() as lines:
            other = scope.holds(operand)
        if not lines and len(holds) <= _LONGEST_LINE:
            holds = f"({holds} {word} {other})"
            continue
        holds = program.let(holds)
        with program.block(f"if {'not ' * SETTLED_BY[word]}{holds}"):
            program.line(*lines, f"{holds} = {other}")
    return holds


@lowered.register
def _list(node: form.ListOf, scope: Scope) -> str:
    members = [scope.program.let(scope.value(member)) for member in node.members]
    if any(isinstance(member, Exact) for member in members):
        raise NotCompiled("it has a list of fractions")
    return make_list(scope.program, members, "bounded" if member_of(node.kind) == NUMBER else "")


def make_list(program: Program, members: list[str], check: str = "") -> str:
    made = program.let(f"new_list({len(members)})")
    program.line(*(f"heap[{made} + {at}] = {check}({one})" for at, one in enumerate(members, 1)))
    program.line(f"heap[{made}] = {len(members)}")
    return made


@lowered.register
def _span(node: form.Span, scope: Scope) -> str:
    first = scope.program.let(scope.whole(node.first, "floor"))
    members = scope.program.let(f"span({first}, {scope.whole(node.last, 'floor')})")
    scope.program.line(f"look_at(heap[{members}])")
    return members


@lowered.register
def _item(node: form.Item, scope: Scope) -> str:
    source = scope.program.let(scope.value(node.source))
    return f"item({source}, {scope.whole(node.index, 'floor')})"
