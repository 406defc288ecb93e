"""An action's arguments as a scenario or a person gives them, and as the rule receives them."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from forklore.events.errors import ForkloreError
from forklore.sim.engine.actions import CHARACTER, GROUP, Action
from forklore.sim.engine.formulas import Formula, Ratio
from forklore.sim.engine.names import ROLES
from forklore.sim.engine.reading import BAD, Field, Reader, join, out_of_range, unwrap
from forklore.sim.engine.settings import REQUIRED, Refused, round_half_up

if TYPE_CHECKING:
    from forklore.sim.engine.step import Step


class Arguments:
    """Some are fixed. Numbers given as expressions are worked out each time the action is done."""

    def __init__(self, action: Action, data: Mapping[str, Any], place: str, reader: Reader) -> None:
        self._action = action
        self._place = place
        self._fixed: dict[str, Any] = {}
        self._varying: dict[str, Callable[[Step], Any]] = {}
        if action.takes_any:
            self._fixed = {key: value for key, value in data.items() if key != "action"}
        for name, field in action.parameters.items():
            if name in ROLES:
                self._varying[name] = self._at_hand(name, field.default is REQUIRED)
            elif name in data:
                self._read(name, field, data[name], reader)
            elif field.default is REQUIRED:
                reader.problem(place, f"the action '{action.name}' needs '{name}'")

    def values(self, step: "Step") -> dict[str, Any]:
        values = self._fixed.copy()
        for name, value in self._varying.items():
            values[name] = value(step)
        return values

    def _read(self, name: str, field: Field, data: Any, reader: Reader) -> None:
        place = join(self._place, name)
        kind, marks = unwrap(field.kind)
        if (CHARACTER in marks or GROUP in marks) and data in ROLES:
            self._varying[name] = self._at_hand(data, required=True)
        elif kind in (int, Fraction) and isinstance(data, str) and not data.endswith("%"):
            formula = reader.read(Formula if kind is int else Ratio, data, place)
            if formula is not BAD:
                self._varying[name] = self._worked_out(name, field, formula, whole=kind is int)
        else:
            self._fixed[name] = reader.read(field.kind, data, place)

    def _at_hand(self, role: str, required: bool) -> Callable[["Step"], Any]:
        def value(step: "Step") -> Any:
            who = step.scope.get(role)
            if who is None and required:
                raise ForkloreError(
                    f"{self._place}: the action '{self._action.name}' needs '{role}'"
                )
            return who

        return value

    def _worked_out(
        self, name: str, field: Field, formula: Formula, whole: bool
    ) -> Callable[["Step"], Any]:
        purpose = f"{self._action.name}.{name}"

        def value(step: "Step") -> Any:
            number = step.value(formula, purpose)
            number = round_half_up(number) if whole else Fraction(number)
            if cause := out_of_range(number, field.about):
                raise Refused(f"{name} {cause}")
            return number

        return value
