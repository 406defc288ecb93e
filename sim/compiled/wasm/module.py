"""A whole module: its functions' blocks, and the calls and addresses that link them."""

import ast
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.compiled.wasm.statements import translated

_UNIT = "(type $unit (func (param i64 i64 i64 i64) (result i64)))"
_NUMBERS_A_PAGE = 8192
_CONSTANT = re.compile(r"[A-Z][A-Z_]+")
_LOCAL = re.compile(r"\$\.[\w.]+")
_CALL = re.compile(r"call \$(\w+)")
_OFFSET = re.compile(r"offset=(\S+)")

_Lines: TypeAlias = list[tuple[str, "_Lines"]]
"""Each with those that are indented under it."""


class _Function(NamedTuple):
    parameters: list[str]
    is_inline: bool
    body: _Lines


def emitted(
    source: str,
    constants: Mapping[str, int],
    arrays: Mapping[str, int],
    size: int,
    units: Sequence[str] = (),
    exports: Sequence[str] = ("play_runs",),
) -> str:
    """A module of the `exports`, and all that they call. Addresses and `size` count numbers."""
    pages = -(-size // _NUMBERS_A_PAGE)
    return "\n".join(
        [
            f'(module {_UNIT} (memory (export "memory") {pages} {pages})',
            f"(table {len(units) + 1} funcref) (elem (i32.const 1) func",
            *(f"${name}" for name in units),
            ")",
            *(f"(global ${name} (mut i64) (i64.const 0))" for name in sorted(kernel().variables)),
            *_Linker(source, constants, arrays).reached_from([*exports, *units]),
            *(f'(export "{name}" (func ${name}))' for name in exports),
            ")",
        ]
    )


class _Linker:
    def __init__(
        self, source: str, constants: Mapping[str, int], arrays: Mapping[str, int]
    ) -> None:
        self._constants, self._arrays = {**kernel().constants, **constants}, arrays
        self._called: list[str] = []
        self._inlined: dict[str, tuple[str, dict[str, None]]] = {}
        self._own: dict[str, _Function] = {}
        lines = [("", []), *_nested(self._with_numbers(source))]
        for (before, _), (heading, body) in pairwise(lines):
            if heading.startswith("def "):
                name, *parameters = re.findall(r"\w+", heading)[1:]
                self._own[name] = _Function(parameters, before == "@inline", body)

    def reached_from(self, names: Sequence[str]) -> list[str]:
        functions = {}
        self._called += names
        for name in self._called:  # which grows
            if name not in functions:
                functions[name] = self._whole(name)
        return list(functions.values())

    def _whole(self, name: str) -> str:
        body, used = self._linked(name, "$.")
        parameters = [f"$.{one}" for one in self._function(name).parameters]
        signature = "".join(f"(param {one} i64)" for one in parameters)
        own = "".join(f"(local {one} i64)" for one in used if one not in parameters)
        body = f"block $hand_over {body} return end unreachable"
        return f"(func ${name} {signature} (result i64) {own}\n{body})"

    def _linked(self, name: str, prefix: str) -> tuple[str, dict[str, None]]:
        """Its instructions and its locals, which a `prefix` keeps apart where it is inlined."""
        parameters, _, lines = self._function(name)
        text = _block(lines)
        text = (
            text.removesuffix("br $return") if text.endswith("$return") else f"{text} i64.const 0"
        )
        if "$return" in text:
            text = f"block $return (result i64) {text} end"
        if prefix != "$.":  # its arguments are on the stack
            text = "".join(f"local.set $.{one} " for one in reversed(parameters)) + text
        used = {one.replace("$.", prefix): None for one in dict.fromkeys(_LOCAL.findall(text))}

        def call(found: re.Match[str]) -> str:
            if not self._function(callee := found[1]).is_inline:
                self._called.append(callee)
                return found[0]
            if callee not in self._inlined:
                self._inlined[callee] = self._linked(callee, f"${callee}.")
            instructions, theirs = self._inlined[callee]
            used.update(theirs)
            return instructions

        return _CALL.sub(call, _OFFSET.sub(self._offset, text.replace("$.", prefix))), used

    def _function(self, name: str) -> _Function:
        if name not in self._own:
            node, code = kernel().functions[name], self._with_numbers(_primitive(name))
            parameters = [one.arg for one in node.args.args]
            self._own[name] = _Function(parameters, bool(node.decorator_list), [(code, [])])
        return self._own[name]

    def _with_numbers(self, code: str) -> str:
        return _CONSTANT.sub(lambda found: str(self._constants[found[0]]), code)

    def _offset(self, found: re.Match[str]) -> str:
        array, *added = found[1].split("+")
        return f"offset={8 * sum(map(int, added), self._arrays[array])}"


@cache
def _primitive(name: str) -> str:
    node = kernel().functions[name]
    return "\n".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :]))


def _nested(source: str) -> _Lines:
    under_way: list[tuple[int, _Lines]] = [(-1, [])]
    for line in filter(None, source.splitlines()):
        code = line.lstrip()
        inner: _Lines = []
        indent = len(line) - len(code)
        while under_way[-1][0] >= indent:
            under_way.pop()
        under_way[-1][1].append((code, inner))
        under_way.append((indent, inner))
    return under_way[0][1]


def _block(lines: _Lines) -> str:
    """From its last line up, so that an `else` is there for its `if`.

    A `label(N)` ends a block that all before it are in, so that `goto(N)` can leave it.
    """
    text, labels, otherwise, reached = list[str](), [], "", 0
    for code, inner in reversed(lines):
        if code.startswith("label("):
            labels.append(f"block $to{code.removeprefix('label(').removesuffix(')')}")
            text.append("end")
            reached = len(text)
            continue
        if code.startswith(("return ", "goto(")):
            del text[reached:]
        code += " body" * code.endswith(":") + "\nelse: otherwise" * bool(otherwise)
        body = _block(inner) if inner else ""
        if code.startswith("else: "):
            otherwise = translated(code.removeprefix("else: "), body)
        elif code.startswith("elif "):
            otherwise = translated(code.removeprefix("el"), body, otherwise)
        else:
            text.append(translated(code, body, otherwise))
            otherwise = ""
    return "\n".join([*labels, *reversed(text)])
