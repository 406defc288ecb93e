"""A setting that replaces one of a system's own formulas, and reads that formula's names."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, NamedTuple

from forklore.events.errors import suggest
from forklore.sim.dice.arithmetic import round_half_up
from forklore.sim.dice.syntax import Chain, Node, walk
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.facts import NUMBER, PERSON, TEXT, Kind
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import Rules, View
from forklore.sim.engine.language.check.expressions import Checker
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.interpret.rolls import rolls_in
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.typed import form


class Given(NamedTuple):
    """What one of a formula's names means. Given the rules, text lists its `choices`."""

    help: str
    kind: Kind = NUMBER
    choices: Callable[[Rules], Collection[str]] | None = None

    @classmethod
    def someone(cls, help: str) -> "Given":
        return cls(help, PERSON)

    @classmethod
    def text(cls, help: str, choices: Callable[[Rules], Collection[str]]) -> "Given":
        return cls(help, TEXT, choices)


class SettingFormula(Formula):
    """A subclass lists what it `reads`, which its typed form has at hand. It may read the world too.

    Its dice have its place as their purpose. Its `actor`, if it has one, rolls them.
    """

    reads: ClassVar[Mapping[str, Given]]

    def work_out(self, view: View, /, **names: Any) -> int:
        """Its value, as a whole number: halves round up."""
        if self.rolls and isinstance(view, Step) and view.trail:
            view.trail.sites.update(rolls_in(self.form, by_dice=False))
        return round_half_up(self.of(view, names))

    def _checked(self, checker: Checker) -> Node:
        checker.own_names = {name: given.kind for name, given in self.reads.items()}
        checker.given = frozenset(self.reads.keys() & ROLES)
        checker.purpose = self.place
        if "actor" not in self.reads:
            checker.roller = form.Local(PERSON, "nobody")
        checked = super()._checked(checker)
        for node in walk(checked):
            if isinstance(node, Chain):
                self._check_spelling(checker.rules, node.children())
        return checked

    def _check_spelling(self, rules: Rules, compared: Collection[Node]) -> None:
        names = [one.name for one in compared if isinstance(one, form.AtHand)]
        words = [one.value for one in compared if isinstance(one, form.Constant)]
        for name in names:
            choices = self.reads[name].choices
            for word in words:
                if choices and word not in choices(rules):
                    raise Mistake(f"'{name}' is never '{word}'{suggest(word, choices(rules))}")


class SettingRatio(SettingFormula):
    """One with no dice, whose divisions are exact. Only its result is rounded."""

    may_roll = False
    exact = True
