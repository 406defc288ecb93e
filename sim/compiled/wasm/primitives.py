"""Reading the functions, constants and variables of `sim/kernel`."""

import ast
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import forklore.sim.kernel


class Kernel(NamedTuple):
    functions: dict[str, ast.FunctionDef]
    constants: dict[str, int]
    variables: set[str]


@cache
def kernel() -> Kernel:
    found = Kernel({}, {}, set())
    for file in sorted(Path(forklore.sim.kernel.__file__).parent.rglob("*.py")):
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
