"""Kernel code as WebAssembly text. `kernel/__init__.py` says what kernel code is."""

import ast
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import forklore.sim.kernel as primitives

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
_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt_s",
    ast.LtE: "le_s",
    ast.Gt: "gt_s",
    ast.GtE: "ge_s",
}
_INSTRUCTIONS = {"shift": "i64.shr_u", "remainder": "i64.rem_u", "quotient": "i64.div_s"}
_UNIT = "(type $unit (func (param i64 i64 i64 i64) (result i64)))"
PAGE = 65536


class Kernel(NamedTuple):
    functions: dict[str, ast.FunctionDef]
    constants: dict[str, int]
    variables: set[str]


@cache
def kernel() -> Kernel:
    found = Kernel({}, {}, set())
    for file in sorted(Path(primitives.__file__).parent.rglob("*.py")):
        for node in ast.parse(file.read_bytes()).body:
            match node:
                case ast.FunctionDef(name) if file.name != "machine.py":
                    found.functions[name] = node
                case ast.AnnAssign(ast.Name(name), ast.Name("int")) if name.islower():
                    found.variables.add(name)
                case ast.Assign([ast.Name(name)], value) if len(name) > 1:
                    found.constants[name] = _constant(value)
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                    for one, value in zip(names, values, strict=True):
                        found.constants[ast.unparse(one)] = _constant(value)
    return found


def _constant(node: ast.expr) -> Any:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return -_constant(operand)
        case ast.BinOp(left, ast.Pow(), right):
            return _constant(left) ** _constant(right)
        case ast.BinOp(left, ast.Sub(), right):
            return _constant(left) - _constant(right)
    return ast.literal_eval(node)


def _is_plain(node: ast.expr) -> bool:
    """It is cheap and safe to work out, even where it is not wanted."""
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return _is_plain(left) and _is_plain(right)
        case ast.Subscript(_, ast.Constant()):
            return True
        case ast.Subscript(ast.Name("heap"), ast.BinOp(ast.Name(), ast.Add(), ast.Constant())):
            return True
    return isinstance(node, ast.Name | ast.Constant)


def _label_of(statement: ast.stmt) -> int | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name("label"), [ast.Constant(int() as number)])):
            return number
    return None


def emitted(
    source: str,
    constants: Mapping[str, int],
    arrays: Mapping[str, int],
    size: int,
    units: Sequence[str] = (),
    exports: Sequence[str] = ("play_runs",),
) -> str:
    """A module of the `exports`, and all that they call. Addresses and `size` count numbers."""
    own = {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    called = [*exports, *units]
    known = kernel().constants | dict(constants)
    module = _Module(kernel().functions | own, known, arrays, called, {})
    functions = {}
    for name in called:
        if name not in functions:
            functions[name] = _Function(module).whole(module.functions[name])
    pages = -(-size * 8 // PAGE)
    return "\n".join(
        [
            f'(module {_UNIT} (memory (export "memory") {pages} {pages})',
            f"(table {len(units) + 1} funcref) (elem (i32.const 1) func",
            *(f"${name}" for name in units),
            ")",
            *(f"(global ${name} (mut i64) (i64.const 0))" for name in sorted(kernel().variables)),
            *functions.values(),
            *(f'(export "{name}" (func ${name}))' for name in exports),
            ")",
        ]
    )


class _Module(NamedTuple):
    """`called` has the functions that are to be emitted. Emitting one may add more.

    `inlined` has the text and the locals of each inline function, which all of its calls share.
    """

    functions: Mapping[str, ast.FunctionDef]
    constants: Mapping[str, int]
    arrays: Mapping[str, int]
    called: list[str]
    inlined: dict[str, tuple[str, dict[str, None]]]


class _Function:
    """`_within` is the prefix of its locals, which keeps them apart where it is inlined."""

    def __init__(self, module: _Module, within: str = "f") -> None:
        self._module = module
        self._locals: dict[str, None] = {}
        self._labels = 0
        self._within = within
        self._loop = ""

    def whole(self, function: ast.FunctionDef) -> str:
        parameters = [self._local(one.arg) for one in function.args.args]
        body = self._body(function)
        own = (f"(local {name} i64)" for name in self._locals if name not in parameters)
        signature = "".join(f"(param {name} i64)" for name in parameters)
        body = f"(block $hand_over (return {body})) (unreachable)"
        return f"(func ${function.name} {signature} (result i64) {' '.join(own)}\n{body})"

    def inline(self, function: ast.FunctionDef) -> tuple[str, dict[str, None]]:
        """Its text, which takes its arguments from the stack, and its locals."""
        sets = [f"(local.set {self._local(one.arg)})" for one in reversed(function.args.args)]
        return " ".join([*sets, self._body(function)]), self._locals

    def _body(self, function: ast.FunctionDef) -> str:
        *first, last = function.body
        if not isinstance(last, ast.Return):
            first, last = function.body, ast.Return(None)
        text = f"{self._block(first)} {self._value(last.value or ast.Constant(0))}"
        is_left = f" ${self._within} " in text
        return f"(block ${self._within} (result i64) {text})" if is_left else text

    def _local(self, name: str) -> str:
        self._locals[local := f"${self._within}.{name}"] = None
        return local

    def _fresh(self) -> str:
        self._labels += 1
        return f"n{self._labels}"

    def _block(self, statements: Sequence[ast.stmt]) -> str:
        """A `label(N)` ends a block that all before it are in, so that `goto(N)` can leave it."""
        text, labels, is_reached = [], [], True
        for statement in statements:
            if (number := _label_of(statement)) is not None:
                labels.append(f"(block $to{number}")
                text.append(")")
                is_reached = True
            elif is_reached and not isinstance(statement, ast.Pass):
                text.append(self._statement(statement))
                is_reached = not isinstance(statement, ast.Return)
        return "\n".join([*reversed(labels), *text])

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Assign(targets, value):
                return self._assignment(targets, self._value(value))
            case ast.AugAssign(target, operator, value):
                return self._assignment([target], self._value(ast.BinOp(target, operator, value)))
            case ast.If(ast.Name(name), then, otherwise) if name in self._module.constants:
                return self._block(then if self._module.constants[name] else otherwise)
            case ast.If(ast.Constant(0), _, []):
                return ""
            case ast.If(test, [only], []) if label := self._jumps_to(only):
                return self._jump(test, label, when=True)
            case ast.If(test, then, []):
                past = self._fresh()
                return f"(block ${past} {self._jump(test, past, when=False)} {self._block(then)})"
            case ast.If(test, then, otherwise):
                return self._if_else(test, self._block(then), self._block(otherwise))
            case ast.While() | ast.For():
                return self._loop_statement(node)
            case ast.Return(value):
                return f"(br ${self._within} {self._value(value or ast.Constant(0))})"
            case _ if label := self._jumps_to(node):
                return f"(br ${label})"
            case ast.Expr(ast.Call() as call):
                return f"(drop {self._value(call)})"
        assert isinstance(node, ast.Expr | ast.Global | ast.Pass), ast.dump(node)
        return ""

    def _jumps_to(self, node: ast.stmt) -> str:
        """The label, if it is no more than a jump."""
        match node:
            case ast.Expr(ast.Call(ast.Name("goto"), [ast.Constant(int() as number)])):
                return f"to{number}"
            case ast.Expr(ast.Call(ast.Name("hand_over"))):
                return "hand_over"
            case ast.Break() | ast.Continue():
                return f"{self._loop}.{type(node).__name__}"
        return ""

    def _if_else(self, test: ast.expr, then: str, otherwise: str, kind: str = "") -> str:
        end, other = self._fresh(), self._fresh()
        first = f"(block ${other} {self._jump(test, other, when=False)} {then} (br ${end}))"
        return f"(block ${end} {kind} {first} {otherwise})"

    def _jump(self, test: ast.expr, label: str, when: bool) -> str:
        """Cranelift would work out each `and` as a number, and then test that."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self._jump(operand, label, not when)
            case ast.Compare(left, [ast.NotEq()], [ast.Constant(0)]):
                return self._jump(left, label, when)
            case ast.BoolOp(operator, operands) if when == isinstance(operator, ast.Or):
                return " ".join(self._jump(one, label, when) for one in operands)
            case ast.BoolOp(_, [*others, last]):
                past = self._fresh()
                settled = " ".join(self._jump(one, past, not when) for one in others)
                return f"(block ${past} {settled} {self._jump(last, label, when)})"
        holds = self._test(test)
        return f"(br_if ${label} {holds if when else f'(i32.eqz {holds})'})"

    def _assignment(self, targets: Sequence[ast.expr], value: str) -> str:
        if targets[1:]:
            held = ast.Name(self._fresh())
            copies = (self._assignment([one], self._value(held)) for one in targets)
            return " ".join([self._assignment([held], value), *copies])
        [target] = targets
        if isinstance(target, ast.Subscript):
            return f"(i64.store {self._address(target)} {value})"
        assert isinstance(target, ast.Name)
        if target.id in kernel().variables:
            return f"(global.set ${target.id} {value})"
        return f"(local.set {self._local(target.id)} {value})"

    def _loop_statement(self, node: ast.While | ast.For) -> str:
        before = after = ""
        if isinstance(node, ast.For):
            assert isinstance(node.iter, ast.Call)
            first, last = [ast.Constant(0), *node.iter.args][-2:]
            end = ast.Name(self._fresh())
            before = self._assignment([end], self._value(last))
            before += self._assignment([node.target], self._value(first))
            test = self._test(ast.Compare(node.target, [ast.Lt()], [end]))
            after = self._statement(ast.AugAssign(node.target, ast.Add(), ast.Constant(1)))  # type: ignore[arg-type]
        else:
            test = self._test(node.test)
        outer, self._loop = self._loop, self._fresh()
        loop, body, self._loop = self._loop, self._block(node.body), outer
        return (
            f"{before} (block ${loop}.Break (loop ${loop} (br_if ${loop}.Break (i32.eqz {test}))"
            f" (block ${loop}.Continue {body}) {after} (br ${loop})))"
        )

    def _address(self, node: ast.Subscript) -> str:
        assert isinstance(node.value, ast.Name)
        start, index = self._module.arrays[node.value.id] * 8, node.slice
        while isinstance(index, ast.BinOp) and isinstance(index.op, ast.Add):
            if not (node.value.id == "heap" and isinstance(more := self._known(index.right), int)):
                break
            start, index = start + more * 8, index.left
        match index:  # a column's start, and a place within it
            case ast.BinOp(ast.Constant(int() as column), ast.Add(), ast.Name() as place):
                start, index = start + column * 8, place
        if isinstance(known := self._known(index), int):
            return f"offset={start + known * 8} (i32.const 0)"
        return f"offset={start} (i32.shl (i32.wrap_i64 {self._value(index)}) (i32.const 3))"

    def _known(self, node: ast.expr) -> object:
        """Its value, if it is a constant."""
        if isinstance(node, ast.Name):
            return self._module.constants.get(node.id)
        return node.value if isinstance(node, ast.Constant) else None

    def _test(self, node: ast.expr) -> str:
        match node:
            case ast.Compare(left, [ast.NotEq()], [ast.Constant(0)]):
                return self._test(left)
            case ast.Compare(left, [operator], [right]):
                return (
                    f"(i64.{_COMPARISONS[type(operator)]} {self._value(left)} {self._value(right)})"
                )
            case ast.UnaryOp(ast.Not(), operand):
                return f"(i32.eqz {self._test(operand)})"
            case ast.BoolOp():
                return self._if_else(node, "(i32.const 1)", "(i32.const 0)", "(result i32)")
        return f"(i64.ne {self._value(node)} (i64.const 0))"

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int() as number):
                return f"(i64.const {+number})"
            case ast.Name(name) if name in self._module.constants:
                return f"(i64.const {self._module.constants[name]})"
            case ast.Name(name) if name in kernel().variables:
                return f"(global.get ${name})"
            case ast.Name(name):
                return f"(local.get {self._local(name)})"
            case ast.NamedExpr(ast.Name(name), value):
                return f"(local.tee {self._local(name)} {self._value(value)})"
            case ast.Subscript():
                return f"(i64.load {self._address(node)})"
            case ast.BinOp(left, operator, right):
                return f"(i64.{_BINARY[type(operator)]} {self._value(left)} {self._value(right)})"
            case ast.UnaryOp(ast.USub(), operand):
                return f"(i64.sub (i64.const 0) {self._value(operand)})"
            case ast.IfExp(test, then, otherwise) if _is_plain(then) and _is_plain(otherwise):
                holds = self._local(self._fresh())  # first, since it may set either
                first = f"(local.set {holds} (i64.extend_i32_u {self._test(test)}))"
                ways = self._value(then), self._value(otherwise)
                return f"{first} (select {' '.join(ways)} (i32.wrap_i64 (local.get {holds})))"
            case ast.IfExp(test, then, otherwise):
                ways = self._value(then), self._value(otherwise)
                return self._if_else(test, *ways, "(result i64)")
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, [*map(self._value, arguments)])
        assert isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp), ast.dump(node)
        return f"(i64.extend_i32_u {self._test(node)})"

    def _call(self, name: str, arguments: list[str]) -> str:
        if name in _INSTRUCTIONS:
            return f"({_INSTRUCTIONS[name]} {' '.join(arguments)})"
        if name == "hand_over":
            return "(unreachable)"
        if name == "unless_refused":
            leave = (
                f"(drop (br_if ${self._within} (i64.const 0) {self._test(ast.Name('refusal'))}))"
            )
            return f"(block (result i64) {arguments[0]} {leave})"
        if name == "restore":
            places = f"(i32.const 0) (i32.const {self._module.arrays['initial'] * 8})"
            size = f"(i32.shl (i32.wrap_i64 {arguments[0]}) (i32.const 3))"
            return f"(block (result i64) (memory.copy {places} {size}) (i64.const 0))"
        if name == "play":
            return f"(call_indirect (type $unit) {' '.join(arguments[1:])} (i32.wrap_i64 {arguments[0]}))"
        if name in ("min", "max", "abs"):
            return self._min_max_or_abs(name, arguments)
        function = self._module.functions[name]
        if not function.decorator_list:
            self._module.called.append(name)
            return f"(call ${name} {' '.join(arguments)})"
        assert len(arguments) == len(function.args.args), name
        if name not in self._module.inlined:
            self._module.inlined[name] = _Function(self._module, f"in.{name}").inline(function)
        text, own = self._module.inlined[name]
        self._locals |= own
        return " ".join([*arguments, text])

    def _min_max_or_abs(self, name: str, arguments: list[str]) -> str:
        a, b = self._local(self._fresh()), self._local(self._fresh())
        other = arguments[1] if arguments[1:] else f"(i64.sub (i64.const 0) (local.get {a}))"
        wins = f"(i64.{'lt_s' if name == 'min' else 'gt_s'} (local.get {a}) (local.get {b}))"
        return f"(select (local.tee {a} {arguments[0]}) (local.tee {b} {other}) {wins})"
