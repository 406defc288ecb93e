"""A kernel's function, translated for any scenario of one outline. Each fills in its own holes."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from forklore.events.envelope import Event
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.compiled.lowering.writer import Writer

STEP = "actor, target, depth"
_HOLE = re.compile(r"\{(\d+)\}")


class Outline(NamedTuple):
    """All that a translation knows of a scenario.

    `held` has the fields that hold a formula or a script, and `read` each with the names that its
    formulas read. A strategy `steers` some purposes, and rules or systems `heed` some events.
    """

    held: frozenset[str]
    read: frozenset[tuple[str, str]]
    steers: frozenset[str]
    heed: frozenset[type[Event]]


class Draft(Writer):
    def __init__(self, outline: Outline) -> None:
        super().__init__()
        self.outline = outline
        self._holes: list[Callable[[Program], object]] = []

    def hole(self, fill: Callable[[Program], object]) -> str:
        """Stands for code that depends on the scenario."""
        self._holes.append(fill)
        return f"{{{len(self._holes) - 1}}}"

    def helper(
        self, given: Mapping[str, str], write: Callable[[Program], object], inline: bool = True
    ) -> str:
        """The call of a function of its own, which each scenario writes."""
        parameters = ", ".join([STEP, *given])
        name = self.hole(
            lambda program: program.function(write, parameters, partial(write, program), inline)
        )
        return f"{name}({', '.join([STEP, *given.values()])})"

    def helper_of(self, given: Mapping[str, str], lines: Sequence[str]) -> str:
        """Likewise, for an expression that needs these statements."""
        return self.helper(given, partial(self.fill_in, lines))

    def fill_in(self, lines: Sequence[str], program: Program) -> None:
        text = _HOLE.sub(lambda hole: str(self._holes[int(hole[1])](program)), "\n".join(lines))
        program.line(*text.splitlines())
