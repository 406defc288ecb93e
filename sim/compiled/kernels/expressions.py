"""A kernel's expressions as plain kernel code. Its locals gain a `_`, and its step is `STEP`."""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from forklore.sim.compiled.kernels.draft import Draft
from forklore.sim.compiled.kernels.source import (
    BOOL,
    FRACTION,
    INT,
    TEXT,
    WHO,
    Kind,
    Module,
    Primitive,
    Root,
    list_of,
)
from forklore.sim.compiled.lowering.program import Exact
from forklore.sim.compiled.lowering.values.expressions import exact, operated, truth
from forklore.sim.dice.arithmetic import EXACTLY

_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "/",
    ast.Div: EXACTLY,
    ast.RShift: ">>",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class Value(NamedTuple):
    code: str
    kind: Kind = INT

    @property
    def typed(self) -> str:
        """As `lowering` has it."""
        return Exact(self.code) if self.kind == FRACTION else str(self.code)

    @property
    def holds(self) -> str:
        if self.kind.name == "list":
            return f"heap[{self.code}]"
        return truth(self.typed) if self.kind == FRACTION else self.code


class Expressions(ast.NodeVisitor):
    """Those of one function. None writes a line, so each is worked out where Python would."""

    def __init__(self, draft: Draft, module: Module) -> None:
        self.draft, self.module = draft, module
        self.locals: dict[str, Kind] = {}

    def code(self, node: ast.expr, kind: Kind = INT) -> str:
        """For a place that takes this kind."""
        if kind.name == "Purpose" and isinstance(node, ast.Constant):
            return self.purpose(str(node.value))
        value = self.value(node)
        return str(exact(value.typed)) if kind == FRACTION else value.code

    def holds(self, node: ast.expr) -> str:
        """It is "0" if the scenario lacks a formula or a script that it needs."""
        match node:
            case ast.BoolOp(ast.And(), operands):
                parts: list[str] = []
                for one in operands:
                    if (part := self.holds(one)) == "0":
                        return f"({' and '.join([*parts, part])})" if parts else part
                    parts.append(part)
                return f"({' and '.join(parts)})"
            case ast.BoolOp(_, operands):
                return f"({' or '.join(map(self.holds, operands))})"
        return self.value(node).holds

    def purpose(self, name: str) -> str:
        return self.draft.hole(lambda program: program.purposes[name])

    def meaning(self, node: ast.expr) -> Any:
        first = node.value if isinstance(node, ast.Attribute) else node
        is_local = isinstance(first, ast.Name) and first.id in self.locals
        return None if is_local else self.module.meaning(node)

    def literal(self, value: object) -> Value:
        if isinstance(value, str):
            code = self.draft.hole(lambda program: program.texts[value]) if value else "0"
            return Value(code, TEXT)
        assert isinstance(value, int), f"a kernel has no {value!r}"
        return Value(f"({value:d})" if value < 0 else f"{value:d}", Kind(type(value).__name__))

    def listed(self, members: Sequence[Value]) -> Value:
        if not members:
            return Value("0", list_of(INT))
        given = {f"m{at}": one.code for at, one in enumerate(members)}
        lines = [f"made = empty_list({len(given)}, 0)", *(f"push(made, {one})" for one in given)]
        return Value(self.draft.helper_of(given, [*lines, "return made"]), list_of(members[0].kind))

    def value(self, node: ast.expr) -> Value:
        value: Value = self.visit(node)
        return value

    def generic_visit(self, node: ast.AST) -> None:
        raise AssertionError(f"a kernel cannot have {ast.unparse(node)}")

    def visit_Constant(self, node: ast.Constant) -> Value:
        return self.literal(node.value)

    def visit_Name(self, node: ast.Name) -> Value:
        if node.id in self.locals:
            return self._unless_never_set(f"_{node.id}", self.locals[node.id])
        return self._global(self.meaning(node))

    def _global(self, found: Any) -> Value:
        if isinstance(found, Primitive):
            return Value("MISSING" if found.name == "ANY" else found.name)
        if isinstance(found, Root):
            return Value(self.draft.hole(lambda program: program.records.roots[found]), found.kind)
        return self.literal(found)

    def _unless_never_set(self, code: str, kind: Kind) -> Value:
        is_never_set = kind.field and kind.field not in self.draft.outline.held
        return Value("0" if is_never_set else code, kind)

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        if isinstance(node.value, ast.Name) and node.value.id == "step":
            return Value(node.attr, WHO)
        if (found := self.meaning(node)) is not None:
            return self._global(found)
        owner = self.value(node.value)
        if owner.kind == FRACTION:
            return Value(f"{node.attr}({owner.code})")
        assert owner.kind.record, f"{ast.unparse(node.value)} is not known to be a record"
        fields = owner.kind.record.fields
        cell = f"heap[{owner.code} + {list(fields).index(node.attr)}]"
        return self._unless_never_set(cell, fields[node.attr].kind)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.value(node.value), self.code(node.slice)
        if not owner.kind.parts:  # an array of the primitives
            return Value(f"{owner.code}[{index}]")
        return Value(f"heap[{index} + {owner.code} + 1]", owner.kind.parts[-1])

    def visit_List(self, node: ast.List) -> Value:
        return self.listed([*map(self.value, node.elts)])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        value = self.value(node.value)
        self.locals[node.target.id] = value.kind
        if value.kind.field and value.code == "0":
            return value
        return value._replace(code=f"(_{node.target.id} := {value.code})")

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return Value(f"(not {self.holds(node.operand)})", BOOL)
        return self.operated(Value("0"), ast.Sub(), self.value(node.operand))

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        return self.operated(self.value(node.left), node.op, self.value(node.right))

    def operated(self, left: Value, operator: ast.AST, right: Value) -> Value:
        if isinstance(operator, ast.Mod):
            return Value(f"modulo({left.code}, {right.code})")
        code = operated(self.draft, left.typed, _SIGNS[type(operator)], right.typed)
        return Value(str(code), FRACTION if isinstance(code, Exact) else INT)

    def visit_Compare(self, node: ast.Compare) -> Value:
        left, tests = self.value(node.left), []
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            if isinstance(operator, ast.In | ast.NotIn):
                is_in = self._is_in(left, operand)
                return Value(is_in if isinstance(operator, ast.In) else f"(not {is_in})", BOOL)
            right = self.value(operand)
            first, again = self._once(right) if operand is not node.comparators[-1] else [right] * 2
            tests.append(self.operated(left, operator, first).code)
            left = again
        return Value(f"({' and '.join(tests)})", BOOL)

    def _is_in(self, member: Value, node: ast.expr) -> str:
        if isinstance(node, ast.Tuple):
            first, again = self._once(member)
            tests = (
                f"{(again if at else first).code} == {self.code(one)}"
                for at, one in enumerate(node.elts)
            )
            return f"({' | '.join(f'({one})' for one in tests)})"  # a branch is often guessed wrong
        among = self.value(node)
        search = "looked_up" if among.kind.name == "dict" else "count_of"
        return f"({search}({among.code}, {member.code}) != 0)"

    def _once(self, value: Value) -> tuple[Value, Value]:
        """For its first use, and for those after."""
        name = self.draft.fresh()
        return Value(f"({name} := {value.code})", value.kind), Value(name, value.kind)

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        *others, last = map(self.value, node.values)
        if isinstance(node.op, ast.And) or last.kind == BOOL:
            parts = (one.holds for one in (*others, last))
            return Value(f"({f' {type(node.op).__name__.lower()} '.join(parts)})", BOOL)
        for one in reversed(others):
            first, again = self._once(one)
            last = Value(f"({again.code} if {first.holds} else {last.code})", one.kind)
        return last._replace(kind=last.kind._replace(field=""))

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        if (holds := self.holds(node.test)) == "0":
            return self.value(node.orelse)
        then, otherwise = self.value(node.body), self.value(node.orelse)
        if FRACTION in (then.kind, otherwise.kind):
            return Value(
                f"({exact(then.typed)} if {holds} else {exact(otherwise.typed)})", FRACTION
            )
        kind = otherwise.kind if then.code in ("0", "MISSING") else then.kind
        return Value(f"({then.code} if {holds} else {otherwise.code})", kind._replace(field=""))
