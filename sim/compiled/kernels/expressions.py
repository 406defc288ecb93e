"""A kernel's expressions as plain kernel code. Its locals gain a `_`, and its step is `STEP`."""

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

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
from forklore.sim.compiled.lowering.expressions import exact, operated, truth
from forklore.sim.compiled.lowering.program import Exact, Program
from forklore.sim.dice.arithmetic import EXACTLY

STEP = "actor, target, depth"
_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "/",
    ast.Div: EXACTLY,
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "==",
    ast.IsNot: "!=",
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


class Expressions:
    """Those of one function. None writes a line, so each is worked out where Python would."""

    def __init__(self, program: Program, module: Module) -> None:
        self.program, self.module = program, module
        self.locals: dict[str, Kind] = {}

    def code(self, node: ast.expr, kind: Kind = INT) -> str:
        """For a place that takes this kind."""
        if kind.name == "Purpose" and isinstance(node, ast.Constant):
            return str(self.program.purposes[node.value])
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

    def helper(
        self, given: Mapping[str, str], write: Callable[[], object], inline: bool = True
    ) -> str:
        """The call of a function of its own, for an expression that needs statements."""
        with self.program.aside() as lines:
            write()
        name = self.program.function(
            object(), ", ".join([STEP, *given]), lambda: self.program.line(*lines), inline=inline
        )
        return f"{name}({', '.join([STEP, *given.values()])})"

    def meaning(self, node: ast.expr) -> Any:
        first = node.value if isinstance(node, ast.Attribute) else node
        is_local = isinstance(first, ast.Name) and first.id in self.locals
        return None if is_local else self.module.meaning(node)

    def literal(self, value: object) -> Value:
        if isinstance(value, tuple):
            return self.listed([*map(self.literal, value)])
        if isinstance(value, str):
            return Value(str(self.program.texts[value]), TEXT)
        assert isinstance(value, int), f"a kernel has no {value!r}"
        return Value(f"({value:d})" if value < 0 else f"{value:d}", Kind(type(value).__name__))

    def listed(self, members: Sequence[Value]) -> Value:
        if not members:
            return Value("0", list_of(INT))
        given = {f"m{at}": one.code for at, one in enumerate(members)}
        lines = [f"made = empty_list({len(given)}, 0)", *(f"push(made, {one})" for one in given)]
        call = self.helper(given, lambda: self.program.line(*lines, "return made"))
        return Value(call, list_of(members[0].kind))

    def value(self, node: ast.expr) -> Value:
        assert type(node) in _READERS, f"a kernel cannot have {ast.unparse(node)}"
        return _READERS[type(node)](self, node)

    def _constant(self, node: ast.Constant) -> Value:
        return self.literal(node.value)

    def _name(self, node: ast.Name) -> Value:
        if node.id in self.locals:
            return self._unless_never_set(f"_{node.id}", self.locals[node.id])
        return self._global(self.meaning(node))

    def _global(self, found: Any) -> Value:
        if isinstance(found, Primitive):
            return Value("MISSING" if found.name == "ANY" else found.name)
        if isinstance(found, Root):
            return Value(self.program.records.roots[found], found.kind)
        return self.literal(found)

    def _unless_never_set(self, code: str, kind: Kind) -> Value:
        is_never_set = kind.field and not self.program.records.settings.held[kind.field]
        return Value("0" if is_never_set else code, kind)

    def _attribute(self, node: ast.Attribute) -> Value:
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

    def _item(self, node: ast.Subscript) -> Value:
        owner, index = self.value(node.value), self.code(node.slice)
        if not owner.kind.parts:  # an array of the primitives
            return Value(f"{owner.code}[{index}]")
        return Value(f"heap[{index} + {owner.code} + 1]", owner.kind.parts[-1])

    def _list(self, node: ast.List) -> Value:
        return self.listed([*map(self.value, node.elts)])

    def _named(self, node: ast.NamedExpr) -> Value:
        value = self.value(node.value)
        self.locals[node.target.id] = value.kind
        if value.kind.field and value.code == "0":
            return value
        return value._replace(code=f"(_{node.target.id} := {value.code})")

    def _unary(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return Value(f"(not {self.holds(node.operand)})", BOOL)
        return self.operated(Value("0"), ast.Sub(), self.value(node.operand))

    def _binary(self, node: ast.BinOp) -> Value:
        return self.operated(self.value(node.left), node.op, self.value(node.right))

    def operated(self, left: Value, operator: ast.AST, right: Value) -> Value:
        if isinstance(operator, ast.Mod):
            return Value(f"modulo({left.code}, {right.code})")
        code = operated(self.program, left.typed, _SIGNS[type(operator)], right.typed)
        return Value(str(code), FRACTION if isinstance(code, Exact) else INT)

    def _comparison(self, node: ast.Compare) -> Value:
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
        name = self.program.fresh()
        return Value(f"({name} := {value.code})", value.kind), Value(name, value.kind)

    def _either(self, node: ast.BoolOp) -> Value:
        *others, last = map(self.value, node.values)
        if isinstance(node.op, ast.And) or last.kind == BOOL:
            parts = (one.holds for one in (*others, last))
            return Value(f"({f' {type(node.op).__name__.lower()} '.join(parts)})", BOOL)
        for one in reversed(others):
            first, again = self._once(one)
            last = Value(f"({again.code} if {first.holds} else {last.code})", one.kind)
        return last._replace(kind=last.kind._replace(field=""))

    def _if(self, node: ast.IfExp) -> Value:
        if (holds := self.holds(node.test)) == "0":
            return self.value(node.orelse)
        then, otherwise = self.value(node.body), self.value(node.orelse)
        if FRACTION in (then.kind, otherwise.kind):
            return Value(
                f"({exact(then.typed)} if {holds} else {exact(otherwise.typed)})", FRACTION
            )
        kind = otherwise.kind if then.code in ("0", "MISSING") else then.kind
        return Value(f"({then.code} if {holds} else {otherwise.code})", kind._replace(field=""))


_READERS: dict[type, Callable[[Expressions, Any], Value]] = {
    ast.Constant: Expressions._constant,
    ast.Name: Expressions._name,
    ast.Attribute: Expressions._attribute,
    ast.Subscript: Expressions._item,
    ast.List: Expressions._list,
    ast.NamedExpr: Expressions._named,
    ast.UnaryOp: Expressions._unary,
    ast.BinOp: Expressions._binary,
    ast.Compare: Expressions._comparison,
    ast.BoolOp: Expressions._either,
    ast.IfExp: Expressions._if,
}
