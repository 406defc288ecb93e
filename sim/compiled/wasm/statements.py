"""Statements of kernel code as instructions, for `module.py` to link.

Most lines differ from many others only in their digits, as `v7 = heap[v3 + 2]` does. So the digits
are holes, and each shape is translated once. What is written here has yet to be linked: a local is
`$.NAME`, an address `offset=ARRAY+NUMBER`, and an inline function is called as any other is.
"""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from forklore.sim.compiled.wasm.primitives import kernel

_HOLE = re.compile(r"([1-9]\d*)")
"""A 0 is part of the shape, so that any other number is known to be true."""

_BINARY = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "shr_s",
}
_FAILS_AND_HOLDS = {
    ast.Eq: ("ne", "eq"),
    ast.NotEq: ("eq", "ne"),
    ast.Lt: ("ge_s", "lt_s"),
    ast.LtE: ("gt_s", "le_s"),
    ast.Gt: ("le_s", "gt_s"),
    ast.GtE: ("lt_s", "ge_s"),
}
_IN_BYTES = "i32.wrap_i64 i32.const 3 i32.shl"
_MACHINE = {
    "shift": "{0} {1} i64.shr_u",
    "remainder": "{0} {1} i64.rem_u",
    "quotient": "{0} {1} i64.div_s",
    "hand_over": "unreachable",
    "unless_refused": "{0} i64.const 0 global.get $refusal i32.wrap_i64 br_if $return drop",
    "restore": f"i32.const 0 {{0}} {_IN_BYTES} {{0}} {_IN_BYTES} memory.copy i64.const 0",
    "play": "{1} {2} {3} {4} {0} i32.wrap_i64 call_indirect (type $unit)",
}


def translated(code: str, body: str = "", otherwise: str = "") -> str:
    """Its constants must be numbers. The statements `body` and `otherwise` stand for these."""
    parts = _HOLE.split(code)
    return _template(*parts[::2]).format(0, *parts[1::2], body=body, otherwise=otherwise)


@lru_cache(maxsize=8192)
def _template(first: str, *after_each_hole: str) -> str:
    code = first + "".join(f"{hole}{text}" for hole, text in enumerate(after_each_hole, 1))
    return _Writer().block(ast.parse(code).body)


def _with_holes(name: object) -> str:
    return _HOLE.sub(lambda digits: f"{{{digits[0]}}}", str(name))


def _is_plain(node: ast.expr) -> bool:
    """It is cheap and safe to work out, even where it is not wanted."""
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return _is_plain(left) and _is_plain(right)
        case ast.UnaryOp(ast.USub(), ast.Constant()) | ast.Subscript(_, ast.Constant()):
            return True
        case ast.Subscript(ast.Name("heap"), ast.BinOp(ast.Name(), ast.Add(), ast.Constant())):
            return True
    return isinstance(node, ast.Name | ast.Constant)


def _jumps_to(node: ast.stmt) -> str:
    """The label, if it is no more than a jump."""
    match node:
        case ast.Expr(ast.Call(ast.Name("goto"), [ast.Constant(number)])):
            return f"$to{_with_holes(number)}"
        case ast.Expr(ast.Call(ast.Name("hand_over"))):
            return "$hand_over"
        case ast.Break() | ast.Continue():
            return f"${type(node).__name__}"
    return ""


class _Writer:
    def __init__(self) -> None:
        self._names = 0

    def _fresh(self, prefix: str = "$.") -> str:
        """A local that is done with before another statement begins, or a label."""
        self._names += 1
        return f"{prefix}{self._names}"

    def block(self, statements: Sequence[ast.stmt]) -> str:
        return "\n".join(map(self._statement, statements))

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Assign([target], value):
                return self._store(target, self._value(value))
            case ast.Assign(targets, value):
                held = self._fresh()
                copies = (self._store(one, f"local.get {held}") for one in targets)
                return " ".join([f"{self._value(value)} local.set {held}", *copies])
            case ast.AugAssign(target, operator, value):
                return self._store(target, self._value(ast.BinOp(target, operator, value)))
            case ast.If():
                return self._if(node)
            case ast.While(test, body):
                return self._loop(self._jump(test, "$Break", when=False), body)
            case ast.For(ast.Name() as counter, ast.Call(_, ends), body):
                return self._count(counter, [ast.Constant(0), *ends], body)
            case ast.Return(value):
                return f"{self._value(value or ast.Constant(0))} br $return"
            case _ if label := _jumps_to(node):
                return f"br {label}"
            case ast.Expr(ast.Name("body" | "otherwise" as hole)):
                return f"{{{hole}}}"
            case ast.Expr(ast.Constant()) | ast.Global() | ast.Pass():
                return ""
        assert isinstance(node, ast.Expr), ast.dump(node)
        return f"{self._value(node.value)} drop"

    def _if(self, node: ast.If) -> str:
        test, then, otherwise = node.test, node.body, node.orelse
        if isinstance(test, ast.Constant):
            return self.block(then if test.value else otherwise)
        if otherwise:
            return self._if_else(test, self.block(then), self.block(otherwise))
        if label := _jumps_to(then[0]):
            return self._jump(test, label, when=True)
        return f"block $else {self._jump(test, '$else', when=False)} {self.block(then)} end"

    def _if_else(self, test: ast.expr, then: str, otherwise: str, gives: str = "") -> str:
        first = f"block $else {self._jump(test, '$else', when=False)} {then} br $end end"
        return f"block $end {gives} {first} {otherwise} end"

    def _jump(self, test: ast.expr, label: str, when: bool) -> str:
        """Cranelift would work out each `and` as a number, and then test that."""
        match test:
            case ast.Constant(number):
                return f"br {label}" if bool(number) == when else ""
            case ast.UnaryOp(ast.Not(), operand):
                return self._jump(operand, label, not when)
            case ast.Compare(left, [ast.NotEq()], [ast.Constant(0)]):
                return self._jump(left, label, when)
            case ast.BoolOp(operator, operands) if when == isinstance(operator, ast.Or):
                return " ".join(self._jump(one, label, when) for one in operands)
            case ast.BoolOp(_, [*others, last]):
                past = self._fresh("$past")
                settled = " ".join(self._jump(one, past, not when) for one in others)
                return f"block {past} {settled} {self._jump(last, label, when)} end"
        return f"{self._test(test, when)} br_if {label}"

    def _store(self, target: ast.expr, value: str) -> str:
        if isinstance(target, ast.Subscript):
            address, offset = self._address(target)
            return f"{address} {value} i64.store {offset}"
        return f"{value} {self._variable(target, 'set')}"

    def _variable(self, node: ast.expr, verb: str) -> str:
        assert isinstance(node, ast.Name)
        if node.id in kernel().variables:
            return f"global.{verb} ${node.id}"
        return f"local.{verb} $.{_with_holes(node.id)}"

    def _count(self, counter: ast.Name, ends: list[ast.expr], body: list[ast.stmt]) -> str:
        first, last = map(self._value, ends[-2:])
        now, end = self._value(counter), f"$.{_with_holes(counter.id)}.end"
        leave = f"{now} local.get {end} i64.ge_s br_if $Break"
        loop = self._loop(leave, body, self._store(counter, f"{now} i64.const 1 i64.add"))
        return f"{last} local.set {end} {self._store(counter, first)} {loop}"

    def _loop(self, leave: str, body: list[ast.stmt], after: str = "") -> str:
        inner = f"block $Continue {self.block(body)} end {after}"
        return f"block $Break loop $again {leave} {inner} br $again end end"

    def _address(self, node: ast.Subscript) -> tuple[str, str]:
        """What is worked out as it plays, and the offset, which has the numbers that are added."""
        assert isinstance(node.value, ast.Name)
        offset, index = f"offset={node.value.id}", node.slice
        while True:
            match index:
                case ast.Constant(int() as number):
                    return "i32.const 0", _with_holes(f"{offset}+{number}")
                case ast.BinOp(rest, ast.Add(), ast.Constant(int() as number)):
                    offset, index = f"{offset}+{number}", rest
                case ast.BinOp(ast.Constant(int() as number), ast.Add(), ast.Name() as place):
                    offset, index = f"{offset}+{number}", place
                case _:
                    return f"{self._value(index)} {_IN_BYTES}", _with_holes(offset)

    def _test(self, node: ast.expr, when: bool = True) -> str:
        """An i32: whether its truth is `when`."""
        match node:
            case ast.Compare(left, [ast.NotEq()], [ast.Constant(0)]):
                return self._test(left, when)
            case ast.Compare(left, [operator], [right]):
                sign = _FAILS_AND_HOLDS[type(operator)][when]
                return f"{self._value(left)} {self._value(right)} i64.{sign}"
            case ast.UnaryOp(ast.Not(), operand):
                return self._test(operand, not when)
            case ast.BoolOp():
                ways = f"i32.const {when:d}", f"i32.const {not when:d}"
                return self._if_else(node, *ways, "(result i32)")
        return f"{self._value(node)} {'i64.const 0 i64.ne' if when else 'i64.eqz'}"

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Name():
                return self._variable(node, "get")
            case ast.Constant(number):
                return f"i64.const {_with_holes(number)}"
            case ast.UnaryOp(ast.USub(), ast.Constant(number)):
                return f"i64.const -{_with_holes(number)}"
            case ast.UnaryOp(ast.USub(), operand):
                return f"i64.const 0 {self._value(operand)} i64.sub"
            case ast.NamedExpr(target, value):
                return f"{self._value(value)} {self._variable(target, 'tee')}"
            case ast.Subscript():
                return " i64.load ".join(self._address(node))
            case ast.BinOp(left, operator, right):
                return f"{self._value(left)} {self._value(right)} i64.{_BINARY[type(operator)]}"
            case ast.IfExp(test, then, otherwise) if _is_plain(then) and _is_plain(otherwise):
                holds = self._fresh()  # first, since it may set either
                first = f"{self._test(test)} i64.extend_i32_u local.set {holds}"
                ways = f"{self._value(then)} {self._value(otherwise)}"
                return f"{first} {ways} local.get {holds} i32.wrap_i64 select"
            case ast.IfExp(test, then, otherwise):
                return self._if_else(
                    test, self._value(then), self._value(otherwise), "(result i64)"
                )
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, [*map(self._value, arguments)])
        assert isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp), ast.dump(node)
        return f"{self._test(node)} i64.extend_i32_u"

    def _call(self, name: str, arguments: list[str]) -> str:
        if name in _MACHINE:
            return _MACHINE[name].format(*arguments)
        if name not in ("min", "max", "abs"):
            return " ".join([*arguments, f"call ${_with_holes(name)}"])
        a, b = self._fresh(), self._fresh()
        other = arguments[1] if arguments[1:] else f"i64.const 0 local.get {a} i64.sub"
        wins = f"local.get {a} local.get {b} i64.{'lt_s' if name == 'min' else 'gt_s'}"
        return f"{arguments[0]} local.tee {a} {other} local.tee {b} {wins} select"
