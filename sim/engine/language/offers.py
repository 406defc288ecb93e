"""How a system that is written in Python offers the same rules in the typed form, to be compiled.

Its Python stays the definition. Every batch checks some of its runs against that.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from forklore.events.envelope import Event
from forklore.sim.dice.syntax import Name, Node, Number, Pool
from forklore.sim.dice.templates import Template
from forklore.sim.engine.config.versions import LATEST
from forklore.sim.engine.core.facts import NUMBER, PERSON, ROLL, Fact
from forklore.sim.engine.core.world import View
from forklore.sim.engine.language.check.statements import ScriptChecker
from forklore.sim.engine.language.parse.parser import parse_expression, parse_script
from forklore.sim.engine.language.typed import form


class Rule(NamedTuple):
    """An action. It has a `body` for each value of the argument that it is `about`, and reads the
    numbers that it `takes` as `args.NAME`. Its `refusal` gives a condition and the reason.
    """

    about: str
    body: Callable[[str], form.Block]
    refusal: Callable[[str], tuple[Node, str]]
    takes: tuple[str, ...] = ()


class Offer(NamedTuple):
    """`cells` are its state as whole numbers, each with how to read it from a world.

    Its actions `Emit` all of its `events` that they make.
    """

    cells: Mapping[str, Callable[[View], int]]
    gauges: Mapping[str, Node]
    actions: Mapping[str, Rule]
    events: Sequence[type[Event]]


class Chance(Node):
    odds: Fraction
    purpose: str


class Play(Node):
    script: Any


class Emit(Node):
    event: type[Event]
    fields: tuple[tuple[str, Node], ...]


def cell(name: str) -> Node:
    return form.Read(NUMBER, Fact(name, NUMBER, _not_played, "", change=_not_played))


def die(sides: int, purpose: str) -> Node:
    """Nobody rolls it."""
    template = Template("", Pool(Number(1), range(1, sides + 1)))
    return form.DiceRoll(
        ROLL, template, (), form.Occasion(form.Local(PERSON, "nobody"), purpose, None)
    )


class Phrasing(ScriptChecker):
    """Checks a system's own scripts, in which some names have the `meanings` that it gives them."""

    def __init__(self, rules: Any, meanings: Mapping[str, Node]) -> None:
        super().__init__(rules, "offer", "", LATEST, frozenset())
        self._meanings = meanings

    def script(self, text: str) -> form.Block:
        body = self.block(parse_script(text))
        assert not self.mistakes, self.mistakes
        return body

    def expression(self, text: str) -> Node:
        return self.number(parse_expression(text))

    def value(self, node: Node) -> Node:
        if isinstance(node, Name) and node.path in self._meanings:
            return self._meanings[node.path]
        return super().value(node)

    def _is_new(self, key: str) -> bool:
        return key not in self._meanings

    def _do(self, at: int, written: Node) -> form.Block:
        return (form.Set(at, form.Local(NUMBER, "$done"), self.value(written)),)


def _not_played(*_: object) -> None:
    raise NotImplementedError("an offer is only ever compiled")
