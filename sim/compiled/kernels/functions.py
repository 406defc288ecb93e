"""A kernel's functions as plain kernel code: their statements, calls and comprehensions."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial

from forklore.sim.compiled.kernels import steps
from forklore.sim.compiled.kernels.draft import STEP, Draft, Outline
from forklore.sim.compiled.kernels.expressions import Expressions, Value
from forklore.sim.compiled.kernels.source import (
    BOOL,
    FRACTION,
    INT,
    Function,
    Kind,
    Record,
    list_of,
)
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.compiled.lowering.values.expressions import each_of

_CHANGES = {"append": "appended", "insert": "inserted", "pop": "popped", "clear": "cleared"}
_GATHERING = {
    "any": "if {holds}: return 1",
    "all": "if not {holds}: return 0",
    "sum": "made += {}",
    "list": "made = appended(made, {}, 0)",
}


def name_of(function: Function, is_trial: bool, program: Program) -> str:
    """In a trial, the function stops where it would first do anything."""

    def write() -> None:
        draft = _draft_of(function, is_trial, program.records.outline)
        draft.fill_in(draft.lines, program)

    own = [*[STEP] * function.takes_step, *(f"_{one}" for one in function.parameters)]
    inline = bool(function.node.decorator_list)
    return program.function((function, is_trial), ", ".join(own), write, inline)


def arguments_of(function: Function, given: Mapping[str, str], step: str = STEP) -> str:
    own = function.parameters
    missing = [one for one in own if one not in given and own[one].default is None]
    assert not missing, f"{function.node.name} needs {missing}"
    values = (given.get(one, str(field.default)) for one, field in own.items())
    return ", ".join([*[step] * function.takes_step, *values])


@lru_cache(maxsize=2048)
def _draft_of(function: Function, is_trial: bool, outline: Outline) -> Draft:
    Body(draft := Draft(outline), function, is_trial).block(function.node.body)
    return draft


class Body(Expressions):
    def __init__(self, draft: Draft, function: Function, is_trial: bool) -> None:
        super().__init__(draft, function.module)
        self.locals = {name: one.kind for name, one in function.parameters.items()}
        self._returns, self._is_trial = function.returns, is_trial
        self._steps = steps.Steps(self, is_trial)

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        draft = self.draft
        match node:
            case ast.If(test, then, otherwise):
                self._if_else(self.holds(test), then, otherwise)
            case ast.While(test, body):
                with draft.block(f"while {self.holds(test)}"):
                    self.block(body)
            case ast.For(ast.Name(name), source, body):
                with self._each(name, source):
                    self.block(body)
            case ast.Return(value):
                draft.line(f"return {self.code(value, self._returns) if value else 0}")
            case ast.Raise(ast.Call(_, [words])):
                draft.line(f"return {self._steps.refusal(words)}")
            case ast.Break() | ast.Continue():
                draft.line(ast.unparse(node))
            case ast.Expr(ast.Call() as call):
                self._call_statement(call)
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case _:
                self._assignment(node)

    def _if_else(self, holds: str, then: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        if holds == "0":
            self.block(otherwise)
            return
        with self.draft.block(f"if {holds}"):
            self.block(then)
        if otherwise:
            with self.draft.block("else"):
                self.block(otherwise)

    @contextmanager
    def _each(self, name: str, source: ast.expr, with_size: str = "") -> Iterator[None]:
        """`with_size` is a line to go first, with a hole for the length of a list."""
        if isinstance(source, ast.Call) and ast.unparse(source.func) == "range":
            ends, self.locals[name] = ", ".join(map(self.code, source.args)), INT
            with self.draft.block(f"for _{name} in range({ends})"):
                yield
            return
        members = self.value(source)
        assert members.kind.name == "list", f"{ast.unparse(source)} is not known to be a list"
        held = self.draft.let(members.code)
        self.draft.line(*[with_size.format(f"heap[{held}]")] * bool(with_size))
        with each_of(self.draft, held) as member:
            self._store(ast.Name(name), Value(member, members.kind.parts[0]))
            yield

    def _assignment(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                held = [self._held(self.value(one)) for one in values]
                for target, one in zip(targets, held, strict=True):
                    self._store(target, self._kept(target, one))
            case ast.Assign([target], value):
                self._store(target, self._kept(target, self.value(value)))
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                kind = self.module.kind(annotation)
                self._store(target, Value(self.code(value, kind), kind), is_declared=True)
            case ast.AugAssign(target, operator, value):
                self._store(target, self.operated(self.value(target), operator, self.value(value)))
            case _:
                raise AssertionError(f"a kernel cannot have {ast.unparse(node)}")

    def _held(self, value: Value) -> Value:
        return value._replace(code=self.draft.let(value.code))

    def _lasts(self, target: ast.expr) -> bool:
        """Whether it is part of the state. A member of a list is taken to be if the list is."""
        match target:
            case ast.Attribute(owner, _) if self.meaning(target) is None:
                record = self.value(owner).kind.record
                return bool(record and record.lasts)
            case ast.Subscript(owner, _):
                return self._lasts(owner)
        return not (isinstance(target, ast.Name) and target.id in self.locals)

    def _kept(self, target: ast.expr, value: Value) -> Value:
        if value.kind.name == "list" and not isinstance(target, ast.Name) and self._lasts(target):
            return value._replace(code=f"copied({value.code}, 0, 1)")
        return value

    def _store(self, target: ast.expr, value: Value, is_declared: bool = False) -> None:
        if isinstance(target, ast.Name):
            is_vague = value.kind in (INT, list_of(INT)) and not is_declared
            kind = self.locals.get(target.id, value.kind) if is_vague else value.kind
            self.locals[target.id] = kind._replace(field="") if kind.name == "Script" else kind
            place = Value(f"_{target.id}", kind)
        elif self._is_trial and self._lasts(target):
            self.draft.line("return end_trial()")
            return
        else:
            place = self.value(target)
        is_whole = place.kind == FRACTION != value.kind
        self.draft.line(
            f"{place.code} = {f'fraction({value.code}, 1)' if is_whole else value.code}"
        )

    def _call_statement(self, node: ast.Call) -> None:
        match node.func:
            case ast.Attribute(ast.Name("step"), "emit"):
                self._steps.emit(node)
            case ast.Attribute(owner, how) if how in _CHANGES:
                if (lasts := self._lasts(owner)) and self._is_trial:
                    self.draft.line("return end_trial()")
                    return
                members = self.value(owner)
                adds = how in ("append", "insert")
                given = [self.code(one) for one in node.args[: -1 if adds else None]]
                if adds:
                    given += self.code(node.args[-1], members.kind.parts[0]), f"{lasts:d}"
                change = f"{_CHANGES[how]}({', '.join([members.code, *given])})"
                self.draft.line(f"{members.code} = {change}")
            case _:
                self.draft.line(self.code(node))

    def visit_Call(self, node: ast.Call) -> Value:  # noqa: N802
        found = self.meaning(node.func)
        named = {str(one.arg): one.value for one in node.keywords}
        if isinstance(found, Function):
            given = dict(zip(found.parameters, node.args[found.takes_step :], strict=False))
            return self._function(found, given | named)
        if isinstance(found, Record):
            return self._record(found, named)
        match node.func, node.args:
            case ast.Attribute(ast.Name("step"), "then"), [outcome, stage]:
                function, played = self.meaning(stage), self.draft.fresh()
                first = {next(iter(function.parameters)): played}
                outcome_, rest = self.code(outcome), self._function(function, named, first).code
                return Value(f"after({played} := {outcome_}, 0 if ended else {rest})")
            case ast.Attribute(owner, method), given_in_order:
                return self._steps.method(owner, method, given_in_order, named)
        return self._built_in(found.name, node.args)

    def _function(
        self, function: Function, given: Mapping[str, ast.expr], ready: Mapping[str, str] = {}
    ) -> Value:
        codes = {
            name: self.code(one, function.parameters[name].kind) for name, one in given.items()
        }
        name = self.draft.hole(partial(name_of, function, self._is_trial))
        call = f"{name}({arguments_of(function, codes | dict(ready))})"
        may_stop = function.may_refuse or self._is_trial
        return Value(f"unless_refused({call})" if may_stop else call, function.returns)

    def _record(self, record: Record, given: Mapping[str, ast.expr]) -> Value:
        codes = {}
        for name, (kind, default) in record.fields.items():
            code = self.code(given[name], kind) if name in given else str(default)
            is_copied = record.lasts and kind.name == "list"
            codes[f"_{name}"] = f"copied({code}, 0, 1)" if is_copied else code
        lines = [f"made = allocated({len(codes)}, {record.lasts:d})"]
        lines += (f"heap[made + {at}] = {name}" for at, name in enumerate(codes))
        call = self.draft.helper_of(codes, [*lines, "return made"])
        return Value(call, Kind("record", record=record))

    def _built_in(self, name: str, given: Sequence[ast.expr]) -> Value:
        match name, given:
            case "any" | "all" | "sum", [ast.GeneratorExp() as each]:
                return self.comprehension(each, name)
            case "cast", [annotation, value]:
                return Value(self.code(value), self.module.kind(annotation))
            case "len", [members]:
                return Value(f"heap[{self.code(members)}]")
            case "bool", [value]:
                return Value(f"({self.holds(value)} != 0)", BOOL)
            case "Fraction", [above, *below]:
                parts = ", ".join([self.code(above), *(map(self.code, below) if below else "1")])
                return Value(f"fraction({parts})", FRACTION)
        values = [*map(self.value, given)]
        if name in ("min", "max", "abs"):
            assert len(values) == 1 + (name != "abs"), f"{name} takes no more"
            assert FRACTION not in (one.kind for one in values), f"{name} takes whole numbers"
        return Value(f"{name}({', '.join(one.code for one in values)})")

    def comprehension(self, node: ast.ListComp | ast.GeneratorExp, how: str) -> Value:
        draft, outer = self.draft, dict(self.locals)
        read = [one.id for one in ast.walk(node) if isinstance(one, ast.Name) and one.id in outer]
        kinds = {"any": BOOL, "all": BOOL, "sum": INT}
        with draft.aside() as lines:
            draft.line(f"made = {how == 'all':d}")
            with ExitStack() as loops:
                for each in node.generators:
                    is_sized = how == "list" and each is node.generators[0]
                    room = "made = empty_list({}, 0)" * is_sized
                    loops.enter_context(self._each(ast.unparse(each.target), each.iter, room))
                    draft.line(*(f"if not {self.holds(one)}: continue" for one in each.ifs))
                member = self.value(node.elt)
                kinds["list"] = list_of(member.kind)
                draft.line(_GATHERING[how].format(member.code, holds=member.holds))
            draft.line("return made")
        call = draft.helper_of({f"_{name}": f"_{name}" for name in read}, lines)
        self.locals = outer
        may_stop = self._is_trial or any(
            isinstance(found := self.meaning(one.func), Function) and found.may_refuse
            for one in ast.walk(node)
            if isinstance(one, ast.Call)
        )
        return Value(f"unless_refused({call})" if may_stop else call, kinds[how])

    def visit_ListComp(self, node: ast.ListComp) -> Value:  # noqa: N802
        return self.comprehension(node, "list")
