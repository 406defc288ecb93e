"""Reading a system's kernel: what its names stand for, and the kinds of its values."""

import ast
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, NamedTuple

import attrs

from forklore.sim.compiled.wasm.primitives import kernel

_PRIMITIVES = "forklore.sim.kernel."


class Kind(NamedTuple):
    """A list or a table has `parts`. A `Formula` is known by the `field` that holds it."""

    name: str
    parts: tuple["Kind", ...] = ()
    record: "Record | None" = None
    field: str = ""


INT, BOOL, TEXT, WHO, FRACTION = map(Kind, ("int", "bool", "str", "Who", "Fraction"))


def list_of(kind: Kind) -> Kind:
    return Kind("list", (kind,))


class Field(NamedTuple):
    """Or a parameter. `default` stands in for a value that is left out, or is None."""

    kind: Kind
    default: int | None = None


@attrs.frozen(eq=False)
class Root:
    """A name that is annotated at the top of a module."""

    module: "Module"
    annotation: ast.expr

    @property
    def kind(self) -> Kind:
        return self.module.kind(self.annotation)


class Record:
    def __init__(self, module: "Module", node: ast.ClassDef) -> None:
        self._module, self._node = module, node
        self.lasts = ast.unparse(node.bases[0]) != "Scratch"

    @cached_property
    def fields(self) -> dict[str, Field]:
        module, fields = self._module, {}
        for line in self._node.body:
            if isinstance(line, ast.AnnAssign):
                name, kind = ast.unparse(line.target), module.kind(line.annotation)
                if kind.name in ("Formula", "Script"):
                    kind = kind._replace(field=f"{module.name}.{self._node.name}.{name}")
                fields[name] = Field(kind, module.constant(line.value))
        return fields


class Table(Record):
    """One of the system's own settings, of which the kernel has the numbers."""

    def __init__(self, table: Any) -> None:
        kinds = {one.name: Kind(one.type.__name__) for one in attrs.fields(table)}
        self.fields = {name: Field(one) for name, one in kinds.items() if one in (INT, FRACTION)}
        self.lasts = True


class Function:
    def __init__(self, module: "Module", node: ast.FunctionDef) -> None:
        self.module, self.node = module, node
        self.takes_step = any(one.arg == "step" for one in node.args.args)

    @cached_property
    def parameters(self) -> dict[str, Field]:
        """All but the step."""
        given = self.node.args
        defaults = [None] * (len(given.args) - len(given.defaults)) + [*given.defaults]
        return {
            one.arg: Field(self.module.kind(one.annotation), self.module.constant(default))
            for one, default in zip(given.args, defaults, strict=True)
            if one.arg != "step"
        }

    @cached_property
    def returns(self) -> Kind:
        return self.module.kind(self.node.returns)

    @cached_property
    def may_refuse(self) -> bool:
        return any(isinstance(node, ast.Raise) for node in self._reached())

    @cached_property
    def reads_the_day(self) -> bool:
        return any(isinstance(node, ast.Name) and node.id == "day" for node in self._reached())

    def _reached(self) -> Iterator[ast.AST]:
        """Its own code, and that of every function that it leads to."""
        functions = [self]
        for function in functions:  # which grows
            yield from function.nodes
            functions += (one for one in function.called if one not in functions)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def called(self) -> set["Function"]:
        calls = (node.func for node in self.nodes if isinstance(node, ast.Call))
        meanings = (self.module.meaning(one) for one in calls)
        return {one for one in meanings if isinstance(one, Function)}


class Primitive(NamedTuple):
    """A name that means the same in plain kernel code, or one of Python's own."""

    name: str


class Module:
    def __init__(self, name: str) -> None:
        spec = find_spec(name)
        assert spec
        assert spec.origin
        self.name, self.folders = name, spec.submodule_search_locations or []
        self.own: dict[str, Any] = {}
        self._imports: dict[str, tuple[str, str]] = {}
        for node in ast.parse(Path(spec.origin).read_bytes()).body:
            match node:
                case ast.ImportFrom(str() as home, names):
                    self._imports |= {one.asname or one.name: (home, one.name) for one in names}
                case ast.FunctionDef(own):
                    self.own[own] = Function(self, node)
                case ast.ClassDef(own):
                    self.own[own] = Record(self, node)
                case ast.AnnAssign(ast.Name(own), annotation, None):
                    self.own[own] = Root(self, annotation)
                case ast.Assign([ast.Name(own)], value):
                    self.own[own] = ast.literal_eval(value)

    def meaning(self, node: ast.expr) -> Any:
        """Of a name that is no local, or a dotted one. Any other expression has None."""
        match node:
            case ast.Name(name) if name in self.own:
                return self.own[name]
            case ast.Name(name) if name in self._imports:
                return _imported(*self._imports[name])
            case ast.Name(name):
                return Primitive(name)
            case ast.Attribute(owner, name) if isinstance(found := self.meaning(owner), Module):
                return found.own[name]
            case ast.Attribute(owner, name) if isinstance(found := self.meaning(owner), type(ast)):
                return getattr(found, name)
        return None

    def kind(self, annotation: ast.expr | None) -> Kind:
        match annotation:
            case ast.Subscript(ast.Name(name), ast.Tuple(parts)):
                return Kind(name, tuple(map(self.kind, parts)))
            case ast.Subscript(ast.Name(name), part):
                return Kind(name, (self.kind(part),))
            case ast.Constant(str() as name):
                return self.kind(ast.Name(name))
            case ast.Name(name):
                found = self.meaning(annotation)
                record = _table_of(found) if isinstance(found, type) and attrs.has(found) else found
                return Kind(name, record=record if isinstance(record, Record) else None)
        return Kind("None")

    def constant(self, node: ast.expr | None) -> int | None:
        if node is None:
            return None
        found = self.meaning(node)
        if isinstance(found, Primitive):
            return kernel().constants[found.name]
        return int((ast.literal_eval(node) if found is None else found) or 0)

    @cached_property
    def events(self) -> dict[Any, list[str]]:
        """Those that it emits, with their fields."""
        calls = (node for node in self._nodes() if isinstance(node, ast.Call))
        emits = (one for one in calls if getattr(one.func, "attr", "") == "emit")
        return {self.meaning(one.args[0]): [str(k.arg) for k in one.keywords] for one in emits}

    @cached_property
    def words(self) -> list[str]:
        """The texts of one word that it has."""
        values = (node.value for node in self._nodes() if isinstance(node, ast.Constant))
        return [one for one in values if isinstance(one, str) and " " not in one]

    def _nodes(self) -> Iterator[ast.AST]:
        return (
            node for one in self.own.values() if isinstance(one, Function) for node in one.nodes
        )


module_named, _table_of = cache(Module), cache(Table)


@cache
def modules_of(name: str) -> list[Module]:
    """A kernel is one module, or a package of them."""
    first = module_named(name)
    return [first, *(module_named(f"{name}.{one.name}") for one in iter_modules(first.folders))]


@cache
def _imported(home: str, name: str) -> Any:
    if home.startswith(_PRIMITIVES) or not home.startswith("forklore."):
        return Primitive(name)
    if name == "kernel":
        return module_named(f"{home}.{name}")
    if "kernel" not in home.split("."):
        return getattr(import_module(home), name)
    module = module_named(home)
    return module_named(f"{home}.{name}") if module.folders else module.own[name]
