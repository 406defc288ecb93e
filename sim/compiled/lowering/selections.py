"""Selections and choices as kernel code."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from forklore.sim.compiled.lowering.expressions import (
    Among,
    Scope,
    each_of,
    exact,
    lowered,
    operated,
    read,
)
from forklore.sim.compiled.lowering.program import Exact, NotCompiled
from forklore.sim.dice.syntax import Node
from forklore.sim.engine.core.facts import FOUND
from forklore.sim.engine.language.typed import form


@lowered.register
def _select(node: form.Select, scope: Scope) -> str:
    program = scope.program
    # An action in it could change who is in the list, so that must be settled first.
    mark = program.held("top")
    source = (
        read(node.source, scope)
        if isinstance(node.source, form.Read) and not form.calls_action(node)
        else scope.value(node.source)
    )
    source = source if isinstance(source, Among) else program.held(source)
    size = "arrivals[0]" if isinstance(source, Among) else f"heap[{source}]"
    program.line(f"look_at({size})")
    result = _WAYS[node.how](_Selecting(node, scope, source, size))
    if node.how != "list":
        program.line(f"top = {mark}")
    return result


class _Selecting(NamedTuple):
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
            yield member, program.held(scope.value(node.score)) if node.score else member

    @property
    def nothing(self) -> str:
        return "MISSING" if self.node.kind == FOUND else "0"

    @property
    def are_distinct(self) -> bool:
        return isinstance(self.node.source, form.Read | form.Span)

    def asking(self) -> str:
        purpose = self.scope.program.purposes[self.node.purpose or self.scope.purpose]
        return f"{purpose}, {self.scope.actor}"


def _count(one: _Selecting) -> str:
    count = one.scope.program.held("0")
    with one.found():
        one.scope.program.line(f"{count} += 1", *["break"] * (one.node.how == "any"))
    return count


def _total(one: _Selecting) -> str:
    program, how = one.scope.program, one.node.how
    total, seen = program.held("0"), program.held("0")
    with one.found() as (_, score):
        total = type(score)(total)
        with program.block(f"if {seen}"):
            joined = operated(program, total, "+" if how == "sum" else how, score)
            program.line(
                f"{total} = {joined if isinstance(joined, Exact) else f'bounded({joined})'}"
            )
        program.line(f"else: {total} = {score}", f"{seen} = 1")
    return Exact(program.held(f"{total} if {seen} else 1")) if isinstance(total, Exact) else total


def _first(one: _Selecting) -> str:
    program = one.scope.program
    first, best, seen = program.held(one.nothing), program.held("1"), program.held("0")
    with one.found() as (member, score):
        if one.node.score:
            is_better = operated(program, score, ">", type(score)(best))
            program.line(f"if {seen} and not {is_better}: continue", f"{best} = {score}")
        program.line(f"{first} = {member}", f"{seen} = 1" if one.node.score else "break")
    return first


def _list(one: _Selecting) -> str:
    program = one.scope.program
    scores = program.held(f"new_list({one.size})") if one.node.score else ""
    members = program.held(f"new_list({one.size})")
    with one.found() as (member, score):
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


def _random(one: _Selecting) -> str:
    members, program = _list(one), one.scope.program
    if one.are_distinct:
        picked = any_of(members, one.asking())
    else:
        program.line(f"look_at(heap[{members}] * heap[{members}])")
        picked = f"at_random({members}, {one.asking()})"
    return program.held(f"{picked} if heap[{members}] else {one.nothing}")


def any_of(members: str, asking: str) -> str:
    """One of a list's distinct members, at even odds. A single one takes no luck."""
    size = f"heap[{members}]"
    return f"heap[{members} + 1 + (lot(ask({asking}), {size}) if {size} > 1 else 0)]"


def _choice(one: _Selecting) -> str:
    program = one.scope.program
    liked, best = program.held(f"new_list({one.size})"), program.held("1")
    is_choice = program.held("0")
    with one.found() as (member, score):
        program.line(f"{is_choice} |= heap[{liked}] and heap[{liked} + 1] != {member}")
        if one.node.score:
            lead = program.held(lead_over(score, type(score)(best)))
            program.line(f"if heap[{liked}] and {lead} < 0: continue", f"{best} = {score}")
            program.line(f"if {lead} > 0: heap[{liked}] = 0")
        if not one.are_distinct:
            program.line(f"look_at(heap[{liked}])", f"if count_of({liked}, {member}): continue")
        program.line(f"push({liked}, {member})")
    picked = f"heap[{liked} + 1 + (lot(ask({one.asking()}), heap[{liked}]) if {is_choice} else 0)]"
    return program.held(f"{picked} if heap[{liked}] else {one.nothing}")


def lead_over(left: str, right: str) -> str:
    if isinstance(left, Exact) or isinstance(right, Exact):
        return f"lead_of({exact(left)}, {exact(right)})"
    return f"({left} - {right})"


_WAYS = {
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


class Way(NamedTuple):
    """One option of a choice."""

    condition: Node | None
    score: Node | None
    weight: int = 1


def chosen(scope: Scope, ways: Sequence[Way], purpose: str) -> str:
    """The number of the option that is taken, from 1, or 0 if none is open."""
    program = scope.program
    if sum(way.weight for way in ways) >> 31:
        raise NotCompiled("the weights of a choice are too large")
    opens, scores = [], []
    for way in ways:
        opens.append(program.held(scope.holds(way.condition) if way.condition else "1"))
        with program.block(f"if {opens[-1]}"):
            scores.append(program.held(scope.value(way.score) if way.score else "0"))
    if any(isinstance(score, Exact) for score in scores):
        scores = [*map(exact, scores)]
    best, count = type(scores[0])(program.held("1")), program.held("0")
    for is_open, score in zip(opens, scores, strict=True):
        with program.block(f"if {is_open}"):
            program.line(f"if not {count} or {lead_over(score, best)} > 0: {best} = {score}")
            program.line(f"{count} += 1")
    shares = [
        program.held(f"{program.number(way.weight)} if {is_open} and {score} == {best} else 0")
        for way, is_open, score in zip(ways, opens, scores, strict=True)
    ]
    total = program.held("0")
    program.line(*(f"{total} += {share}" for share in shares))
    key = f"ask({program.purposes[purpose]}, {scope.actor})"
    left, taken = program.held(f"lot({key}, {total}) if {count} > 1 else 0"), program.held("0")
    for number, share in enumerate(shares, 1):
        program.line(
            f"if {left} >= 0 and {left} < {share}: {taken} = {number}", f"{left} -= {share}"
        )
    return taken


@lowered.register
def _choose(node: form.Choose, scope: Scope) -> str:
    return chosen(scope, [Way(one.condition, one.score) for one in node.options], node.purpose)
