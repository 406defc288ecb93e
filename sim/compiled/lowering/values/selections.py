"""Lowering selections and choices."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from forklore.sim.compiled.lowering.program import Exact, NotCompiled
from forklore.sim.compiled.lowering.values.expressions import (
    Among,
    Scope,
    each_of,
    exact,
    gathered,
    lowered,
    operated,
    read,
)
from forklore.sim.dice.syntax import Node
from forklore.sim.engine.core.facts import FOUND
from forklore.sim.engine.language.typed import form


@lowered.register
def _select(node: form.Select, scope: Scope) -> str:
    program = scope.program
    # An action in it could change who is in the list, so that must be settled first.
    mark = program.let("top")
    source = (
        read(node.source, scope)
        if isinstance(node.source, form.Read) and not form.calls_action(node)
        else scope.value(node.source)
    )
    source = source if isinstance(source, Among) else program.let(source)
    size = "arrivals[0]" if isinstance(source, Among) else f"heap[{source}]"
    program.line(f"look_at({size})")
    result = _LOWERINGS[node.how](_Selection(node, scope, source, size))
    if node.how != "list":
        program.line(f"top = {mark}")
    return result


class _Selection(NamedTuple):
    node: form.Select
    scope: Scope
    source: str
    size: str

    @contextmanager
    def found(self) -> Iterator[tuple[str, str]]:
        """A block for each member for which the condition holds, with its score."""
        node, scope, program = self.node, self.scope, self.scope.program
        with each_of(program, self.source) as member:
            program.line(f"{scope.locals[node.member.name]} = {member}")
            if node.condition:
                program.line(f"if not {scope.holds(node.condition)}: continue")
            yield member, program.let(scope.value(node.score)) if node.score else member

    @property
    def nothing(self) -> str:
        return "MISSING" if self.node.kind == FOUND else "0"

    @property
    def are_distinct(self) -> bool:
        return isinstance(self.node.source, form.Read | form.Span)

    def asking(self) -> str:
        purpose = self.scope.program.purposes[self.node.purpose or self.scope.purpose]
        return f"{purpose}, {self.scope.actor}"


def _count(selection: _Selection) -> str:
    count = selection.scope.program.let("0")
    with selection.found():
        selection.scope.program.line(f"{count} += 1", *["break"] * (selection.node.how == "any"))
    return count


def _total(selection: _Selection) -> str:
    program, how = selection.scope.program, selection.node.how
    total, seen = program.let("0"), program.let("0")
    with selection.found() as (_, score):
        total = type(score)(total)
        with program.block(f"if {seen}"):
            joined = operated(program, total, "+" if how == "sum" else how, score)
            program.line(
                f"{total} = {joined if isinstance(joined, Exact) else f'bounded({joined})'}"
            )
        program.line(f"else: {total} = {score}", f"{seen} = 1")
    return Exact(program.let(f"{total} if {seen} else 1")) if isinstance(total, Exact) else total


def _first(selection: _Selection) -> str:
    program = selection.scope.program
    first, best, seen = program.let(selection.nothing), program.let("1"), program.let("0")
    with selection.found() as (member, score):
        if selection.node.score:
            is_better = operated(program, score, ">", type(score)(best))
            program.line(f"if {seen} and not {is_better}: continue", f"{best} = {score}")
        program.line(f"{first} = {member}", f"{seen} = 1" if selection.node.score else "break")
    return first


def _list(selection: _Selection) -> str:
    program, node = selection.scope.program, selection.node
    if isinstance(selection.source, Among) and not (node.condition or node.score):
        return gathered(program, selection.source)
    scores = program.let(f"new_list({selection.size})") if selection.node.score else ""
    members = program.let(f"new_list({selection.size})")
    with selection.found() as (member, score):
        if isinstance(score, Exact):
            raise NotCompiled("it sorts a list by fractions")
        if scores:
            program.line(f"look_at(heap[{members}])")
        program.line(
            f"insert({members}, {scores}, {member}, {score})"
            if scores
            else f"push({members}, {member})"
        )
    return members


def _random(selection: _Selection) -> str:
    members, program = _list(selection), selection.scope.program
    if selection.are_distinct:
        picked = any_of(members, selection.asking())
    else:
        program.line(f"look_at(heap[{members}] * heap[{members}])")
        picked = f"at_random({members}, {selection.asking()})"
    return program.let(f"{picked} if heap[{members}] else {selection.nothing}")


def any_of(members: str, asking: str) -> str:
    """One of a list's distinct members, at even odds. A single one takes no luck."""
    size = f"heap[{members}]"
    return f"heap[{members} + 1 + (lot(ask({asking}), {size}) if {size} > 1 else 0)]"


def _choice(selection: _Selection) -> str:
    program = selection.scope.program
    if selection.are_distinct:
        return _best(selection) if selection.node.score else _random(selection)
    liked, best = program.let(f"new_list({selection.size})"), program.let("1")
    is_choice = program.let("0")
    with selection.found() as (member, score):
        program.line(f"{is_choice} |= heap[{liked}] and heap[{liked} + 1] != {member}")
        if selection.node.score:
            lead = program.let(lead_over(score, type(score)(best)))
            program.line(f"if heap[{liked}] and {lead} < 0: continue", f"{best} = {score}")
            program.line(f"if {lead} > 0: heap[{liked}] = 0")
        program.line(f"look_at(heap[{liked}])", f"if count_of({liked}, {member}): continue")
        program.line(f"push({liked}, {member})")
    picked = (
        f"heap[{liked} + 1 + (lot(ask({selection.asking()}), heap[{liked}]) if {is_choice} else 0)]"
    )
    return program.let(f"{picked} if heap[{liked}] else {selection.nothing}")


def _best(selection: _Selection) -> str:
    """Of distinct members. It has no branch on their scores."""
    program = selection.scope.program
    liked, best = program.let(f"new_list({selection.size} + 1)"), program.let("1")
    ties, seen = program.let("0"), program.let("0")
    with selection.found() as (member, score):
        lead = program.let(lead_over(score, type(score)(best)))
        program.line(
            f"{lead} = {lead} if {seen} else 1",
            f"{best} = {score} if {lead} > 0 else {best}",
            f"{ties} = 0 if {lead} > 0 else {ties}",
            f"heap[{liked} + {ties} + 1] = {member}",
            f"{ties} += {lead} >= 0",
            f"{seen} += 1",
        )
    share = f"lot(ask({selection.asking()}), {ties}) if {seen} > 1 else 0"
    return program.let(f"heap[{liked} + 1 + ({share})] if {seen} else {selection.nothing}")


def lead_over(left: str, right: str) -> str:
    if isinstance(left, Exact) or isinstance(right, Exact):
        return f"lead_of({exact(left)}, {exact(right)})"
    return f"({left} - {right})"


_LOWERINGS = {
    "count": _count,
    "any": _count,
    "sum": _total,
    "max": _total,
    "min": _total,
    "first": _first,
    "list": _list,
    "random": _random,
    "choose": _choice,
}


class Option(NamedTuple):
    """One option of a choice."""

    condition: Node | None
    score: Node | None
    weight: int = 1


def chosen(scope: Scope, options: Sequence[Option], purpose: str) -> str:
    """The number of the option that is taken, from 1, or 0 if none is open."""
    program = scope.program
    if sum(option.weight for option in options) >> 31:
        raise NotCompiled("the weights of a choice are too large")
    opens, scores = [], []
    for option in options:
        opens.append(program.let(scope.holds(option.condition) if option.condition else "1"))
        with program.block(f"if {opens[-1]}"):
            scores.append(program.let(scope.value(option.score) if option.score else "0"))
    if any(isinstance(score, Exact) for score in scores):
        scores = [*map(exact, scores)]
    best, count = type(scores[0])(program.let("1")), program.let("0")
    for is_open, score in zip(opens, scores, strict=True):
        with program.block(f"if {is_open}"):
            program.line(f"if not {count} or {lead_over(score, best)} > 0: {best} = {score}")
            program.line(f"{count} += 1")
    shares = [
        program.let(f"{program.number(option.weight)} if {is_open} and {score} == {best} else 0")
        for option, is_open, score in zip(options, opens, scores, strict=True)
    ]
    total = program.let("0")
    program.line(*(f"{total} += {share}" for share in shares))
    key = f"ask({program.purposes[purpose]}, {scope.actor})"
    left, taken = program.let(f"lot({key}, {total}) if {count} > 1 else 0"), program.let("0")
    for number, share in enumerate(shares, 1):
        program.line(
            f"if {left} >= 0 and {left} < {share}: {taken} = {number}", f"{left} -= {share}"
        )
    return taken


@lowered.register
def _choose(node: form.Choose, scope: Scope) -> str:
    return chosen(scope, [Option(one.condition, one.score) for one in node.options], node.purpose)
