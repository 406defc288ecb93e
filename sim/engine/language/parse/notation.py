"""Telling whether a formula is all dice notation, in which it is one roll and may have labels."""

from collections.abc import Callable

from forklore.sim.dice.syntax import Call, Chain, Group, If, Name, Node, Number, Pool, chained
from forklore.sim.engine.language.parse import tree
from forklore.sim.engine.language.parse.tree import bare


class _Beyond(Exception):
    pass


def as_notation(written: Node, is_list: Callable[[Node], bool]) -> Node | None:
    """The tree of a dice expression, unless it has more. `x[a]` is a label unless x `is_list`."""

    def plain(node: Node) -> Node:
        match node := bare(node):
            case tree.Not(tree.Not(operand)):
                return chained("!=", plain(operand), Number(0))
            case tree.Not(operand):
                return chained("==", plain(operand), Number(0))
            case tree.Indexed(source) | tree.Labelled(source) if not is_list(source):
                return plain(source)
            case tree.Applied(None, Name(function), (only,)) if function.lower() in ("min", "max"):
                return plain(only)
            case Number() | Name() | Pool() | Group() | Chain() | If() | Call():
                return node.with_children([*map(plain, node.children())])
        raise _Beyond

    try:
        return plain(written)
    except _Beyond:
        return None
