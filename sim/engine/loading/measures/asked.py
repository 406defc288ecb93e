"""`--given` and `--by`: expressions that sort runs by how they end. No rule can read them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import exactly
from forklore.sim.dice.syntax import If, Node, Number, chained, walk
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.problems import refuse
from forklore.sim.engine.config.versions import LATEST, Languages
from forklore.sim.engine.core.facts import CARD, FOUND, NUMBER, PERSON, ROLL, TEXT, a
from forklore.sim.engine.language.check.expressions import Checker
from forklore.sim.engine.language.formulas import Ratio
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.typed import form

GIVEN, BY = "--given", "--by"
"""The names of their columns, which no metric can have."""

MOST_GROUPS = 200

GroupValue: TypeAlias = int | float | str | None
"""Yes and no are 1 and 0. None is for the runs in which the expression has no value."""


class Question(Ratio):
    """Like a metric, it is measured as a number."""

    labels: Sequence[str] = ()
    """What each number stands for, from 0, if it is about text or a character."""
    warnings: tuple[str, ...] = ()
    """Its likely mistakes, as notes."""

    def _checked(self, checker: Checker) -> Node:
        checker.given = frozenset()
        value = checker.value(exactly(self.tree))
        if form.has_effects(value):
            raise Mistake("nothing can be rolled or chosen here")
        if form.kind_of(value) in (NUMBER, ROLL):
            return value
        return form.Truth(value) if self.place == GIVEN else self._numbered(value, checker)

    def _numbered(self, value: Node, checker: Checker) -> Node:
        kind = form.kind_of(value)
        if kind == FOUND:
            return form.Required(value)
        if kind == PERSON:
            known, other = list(checker.rules.names.characters.values()), "(a newcomer)"
        elif kind == TEXT:
            known, other = _texts_in(value), "(other)"
        else:
            instead = "its .name or .suit" if kind == CARD else "a count(x in ...) of it"
            raise Mistake(f"runs cannot be grouped by {a(kind)}; try {instead}")
        if len(known) > MOST_GROUPS:
            raise too_many_groups()
        self.labels = ["(nobody)" if kind == PERSON else "(none)", other, *known]
        matches = (
            If(chained("==", value, form.Constant(kind, one)), Number(at), Number(0))
            for at, one in enumerate(known, 1)
        )
        return chained("+", If(form.Truth(value), Number(1), Number(0)), *matches)

    def value_of(self, measured: float | None) -> GroupValue:
        if measured is None:
            return None
        if self.labels:
            return self.labels[int(measured)]
        return int(measured) if measured == int(measured) else float(measured)


def _texts_in(value: Node) -> list[str]:
    found: list[str] = []
    for part in walk(value):
        if isinstance(part, form.Constant) and part.kind == TEXT:
            found.append(part.value)
        elif isinstance(part, form.Read):
            found += sorted(part.fact.choices)
    return [text for text in dict.fromkeys(found) if text]


def too_many_groups() -> ForkloreError:
    return ForkloreError(
        f"{BY} has over {MOST_GROUPS} values, which is too many groups to read; "
        "make them coarser, as with floor(gold / 10) * 10 or min(rounds, 20)"
    )


class Asked(NamedTuple):
    given: str | None = None
    by: str | None = None

    @property
    def texts(self) -> dict[str, str]:
        """By their columns."""
        both = zip((GIVEN, BY), self, strict=True)
        return {column: text for column, text in both if text is not None}

    def checked(self, rules: NamedRules) -> dict[str, Question]:
        """They are in today's language, whichever the campaign began in."""
        binder = Binder(Languages.all(LATEST))
        found: dict[str, Any] = {
            column: binder.read(Question, text, column) for column, text in self.texts.items()
        }
        binder.finish(rules)
        refuse(binder.problems)
        for warning in binder.warnings:
            found[warning.place].warnings += (str(warning),)
        return found


NOTHING_ASKED = Asked()
