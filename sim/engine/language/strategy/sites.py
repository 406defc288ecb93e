"""The places where someone chooses, and the names that they can read there."""

from collections.abc import Mapping

from attrs import field, frozen

from forklore.sim.dice.syntax import Node
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.facts import PERSON, TEXT, Kind
from forklore.sim.engine.core.system import Options
from forklore.sim.engine.core.watch import chooser_at
from forklore.sim.engine.language.check.context import Variable
from forklore.sim.engine.language.check.expressions import Checker
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse.parser import parse_expression
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.typed import form


@frozen(kw_only=True, eq=False)
class Site:
    """A choice among named `options`, or else among the values of its `member`.

    `nth` counts the sites of one purpose, and is 0 for a rule system's. `habits` are the scores of
    its rule of thumb, and `source` is a selection's list, as written. A rule system gives
    the `meanings` of its `variables`. A member is `among` some options, where those are known.
    """

    rules: NamedRules
    purpose: str
    nth: int
    place: str
    options: tuple[str, ...] = ()
    member: form.Local | form.AtHand | None = None
    among: Options | None = None
    source: str = ""
    habits: tuple[Node, ...] = ()
    variables: Mapping[str, Variable] = field(factory=dict)
    meanings: Mapping[str, str] = field(factory=dict)
    given: frozenset[str] = frozenset(ROLES)

    @property
    def kind(self) -> Kind:
        return self.member.kind if self.member else TEXT

    @property
    def chooser(self) -> form.AtHand:
        return form.AtHand(PERSON, chooser_at(self.purpose))

    def checked(self, text: str, is_condition: bool = False, suggests: bool = True) -> Node:
        """An expression as it reads here. Raises a `Mistake`, which is slow if it `suggests` a name."""
        checker = _StrategyChecker(
            self.rules, self.place, text, self.rules.languages.at("strategy")
        )
        checker.variables, checker.given = dict(self.variables), self.given
        checker.suggests = suggests
        checked = (checker.truth if is_condition else checker.number)(parse_expression(text))
        if form.has_effects(checked):
            raise Mistake("nothing can be rolled or chosen here")
        return checked


class _StrategyChecker(Checker):
    def fresh(self, name: str) -> str:
        """No script has such a name, so none of its own locals is overwritten."""
        return super().fresh(f"?{name}")
