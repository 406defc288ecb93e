"""Reading an action's arguments from an entry, a script or a person, and evaluating them."""

import re
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import BAD
from forklore.sim.engine.config.kinds import REQUIRED, Field, unwrap
from forklore.sim.engine.config.problems import join
from forklore.sim.engine.core.actions import CHARACTER, GROUP, ROLES, Action, taken
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.language.formulas import DiceArgument, Formula, Ratio
from forklore.sim.engine.language.interpret.calls import as_argument

_PER_CENT = re.compile(r"(?<![dD])%$")  # d% is a die


class Arguments:
    """Some are fixed. Numbers given as expressions are worked out each time the action is done."""

    def __init__(
        self,
        action: Action,
        data: Mapping[str, Any],
        place: str,
        binder: Binder,
        elsewhere: Collection[str] = (),
    ) -> None:
        self._action = action
        self._place = place
        self.fixed: dict[str, Any] = {}
        self.roles: list[tuple[str, str, bool]] = []
        self.formulas: dict[str, Formula] = {}
        if action.takes_any:
            self.fixed = {key: value for key, value in data.items() if key != "action"}
        for name, field in action.parameters.items():
            if name in ROLES:
                self.roles.append((name, name, field.default is REQUIRED))
            elif name in data:
                self._read(name, field, data[name], binder)
            elif isinstance(field.default, DiceArgument) and name not in elsewhere:
                self.formulas[name] = field.default
            elif field.default is REQUIRED and name not in elsewhere:
                binder.problem(place, f"the action '{action.name}' needs '{name}'")

    def values(self, step: Step) -> dict[str, Any]:
        values = self.fixed.copy()
        for name, role, required in self.roles:
            values[name] = who = step.scope.get(role)
            if who is None and required:
                raise ForkloreError(
                    f"{self._place}: the action '{self._action.name}' needs '{role}'"
                )
        for name, formula in self.formulas.items():
            number = formula.value(step, f"{self._action.name}.{name}")
            values[name] = as_argument(name, self._action.parameters[name], number)
        return values

    def _read(self, name: str, field: Field, data: Any, binder: Binder) -> None:
        place = join(self._place, name)
        kind, marks = unwrap(field.kind)
        if (CHARACTER in marks or GROUP in marks) and data in ROLES:
            self.roles.append((name, data, True))
        elif kind is DiceArgument or (
            kind in (int, Fraction) and isinstance(data, str) and not _PER_CENT.search(data)
        ):
            formula = binder.read({int: Formula, Fraction: Ratio}.get(kind, kind), data, place)
            if formula is not BAD:
                self.formulas[name] = formula
        else:
            self.fixed[name] = binder.read(field.kind, data, place)
            if isinstance(data, str) and (own := taken(field)) and own.meaning:
                binder.later(partial(self._interpret, name, own.meaning, binder))

    def _interpret(
        self, name: str, meaning: Callable[[Any, str, str], str], binder: Binder, rules: Any
    ) -> None:
        try:
            self.fixed[name] = meaning(rules, self.fixed[name], join(self._place, name))
        except ForkloreError as error:
            binder.problem(join(self._place, name), str(error))
