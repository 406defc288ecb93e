"""The checker's state: the locals in scope, who rolls and for what, and the warnings so far."""

import re
from collections import Counter
from typing import Any, NamedTuple

from attrs import define

from forklore.sim.dice.syntax import Name, Node
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.facts import FOUND, NUMBER, ROLL, Kind, a
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse.parser import KEYWORDS
from forklore.sim.engine.language.parse.tree import At, Mistake, start_of
from forklore.sim.engine.language.typed.form import Local, Occasion, Required, Truth, kind_of

RESERVED = {*KEYWORDS, *ROLES, "true", "false"}

_READ_AS_DICE = re.compile(r"d\d+(?![\d_])|df(?![a-z_])")


class AlreadyReported(Exception):
    """Stops checking a statement that fails only because of a mistake reported earlier."""


@define
class Variable:
    """`kind` is None if its `let` was mistaken. `dice_read` is where a roll's dice last were.

    `unread_change` is where it was last changed, if nothing after that reads it.
    """

    name: str
    kind: Kind | None
    declared: int
    dice_read: int = -1
    unread_change: int | None = None
    is_a_share: bool = False

    @property
    def local(self) -> Local:
        if self.kind is None:
            raise AlreadyReported
        return Local(self.kind, self.name)


class Context:
    """`given` has the roles that may be at hand, and `own_names` what else a system's formula has.

    `warnings` are likely mistakes, with their places.
    """

    def __init__(self, rules: NamedRules, place: str, text: str, language: int) -> None:
        self.rules = rules
        self.place = place
        self.text = text
        self.language = language
        self.given = frozenset(ROLES)
        self.own_names: dict[str, Kind] = {}
        self.warnings: list[Mistake] = []
        self.variables: dict[str, Variable] = {}
        self.roller: Local | None = None
        self.passes_left: Local | None = None
        self.purpose: str | None = None
        self.ever_declared: set[str] = set()
        self.suggests = True
        self._uses = Counter[str]()

    def value(self, node: Node) -> Node:
        """A node of the syntax tree, in the typed form."""
        raise NotImplementedError

    def of_kind(self, node: Node, wanted: Kind) -> Node:
        return self.fitted(self.value(node), wanted, node)

    def number(self, node: Node) -> Node:
        return self.of_kind(node, NUMBER)

    def truth(self, node: Node) -> Node:
        value = self.value(node)
        return value if kind_of(value) in (NUMBER, ROLL) else Truth(value)

    def fitted(self, value: Node, wanted: Kind, written: Node) -> Node:
        kind = plain(kind_of(value))
        if (kind, wanted) == (FOUND, NUMBER):
            return Required(value)
        if kind != wanted and (kind, wanted) != (NUMBER, FOUND):
            what = self.written(written) or "this"
            raise Mistake(f"{what} is {a(kind)}, where {a(wanted)} is needed", start_of(written))
        return value

    def written(self, node: Node) -> str:
        if not isinstance(node, At | Name):
            return ""
        text = " ".join(self.text[node.start : node.end].split())
        return f"'{text}'" if len(text) <= 40 else ""

    def occasion(self, stat: str = "") -> Occasion:
        return Occasion(self.roller, self.purpose, None)

    def warn(self, cause: str, node: Node) -> None:
        self.warnings.append(Mistake(cause, start_of(node)))

    def refuse(self, cause: str, node: Node) -> None:
        """What the first language let through stays readable in the logs that have it."""
        if self.language > FIRST:
            raise Mistake(cause, start_of(node))
        self.warn(cause, node)

    def declare(self, name: Name, kind: Kind | None) -> Variable:
        key = fold(name.path)
        if key in RESERVED or "." in key or _READ_AS_DICE.match(key):
            self.declare_mistaken(name)
            why = ", since it reads as dice" * bool(_READ_AS_DICE.match(key))
            raise Mistake(f"'{name.path}' cannot name a local{why}; choose another", name.start)
        self.ever_declared.add(key)
        self.variables[key] = variable = Variable(self.fresh(key), kind, name.start)
        return variable

    def declare_mistaken(self, name: Name) -> None:
        """A local was mistaken where it was made, so its uses need no message of their own."""
        self.variables[fold(name.path)] = Variable("", None, name.start)

    def fresh(self, name: str) -> str:
        self._uses[name] += 1
        count = self._uses[name]
        return f"${name}#{count}" if count > 1 else f"${name}"

    def within(self, **changes: Any) -> "Nested":
        """A nested scope, with these attributes changed. Its locals end with it."""
        changes["variables"] = self.variables.copy()
        before = {key: getattr(self, key) for key in changes}
        vars(self).update(changes)
        return Nested(self, before)


class Nested(NamedTuple):
    """Every statement enters several, and `contextmanager` took a tenth of a scenario's load."""

    context: Context
    before: dict[str, Any]

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        vars(self.context).update(self.before)


def plain(kind: Kind) -> Kind:
    return NUMBER if kind == ROLL else kind
