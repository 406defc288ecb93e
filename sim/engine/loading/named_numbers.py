"""A scenario's `[numbers]`: settings of its own, which any expression can read."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.sim.dice.parse.parser import check_dice
from forklore.sim.engine.config.converter import out_of_range, stored, structure, unknown_key
from forklore.sim.engine.config.kinds import REQUIRED, About, Described, Field
from forklore.sim.engine.config.problems import shown
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.parse.tree import At

_KEYS = ("value", "min", "max", "about")


class NamedNumber(Described):
    """A number or dice, alone or as the `value` of a table with its limits and meaning."""

    def __init__(self, data: Any) -> None:
        table = data if isinstance(data, Mapping) else {"value": data}
        for key in table:
            if key not in _KEYS:
                raise ValueError(f"'{key}' is an {unknown_key(key, _KEYS)}")
        if "value" not in table:
            raise ValueError("'value' is missing")
        low, high = (None if table.get(key) is None else _number(table[key]) for key in _KEYS[1:3])
        self.about = About(structure(str, table.get("about", "")), low, high)
        self.value = _number_or_dice(table["value"])
        if low is not None and high is not None and low > high:
            raise ValueError("'min' is above 'max'")
        if isinstance(self.value, Formula) and (low, high) != (None, None):
            raise ValueError("'min' and 'max' are for a number, and these are dice")
        if cause := out_of_range(self.value, self.about):
            raise ValueError(cause)
        self._is_whole = not any(isinstance(one, Fraction) for one in (self.value, low, high))
        self.data = stored(data)

    def described(self) -> tuple[Any, Field]:
        kind = Formula if isinstance(self.value, Formula) else int if self._is_whole else Fraction
        value = Fraction(self.value) if kind is Fraction else self.value  # type: ignore[arg-type]
        return value, Field(kind, REQUIRED, self.about)


def _number(data: object) -> int | Fraction:
    """One that is written with a point is no whole number, so 1.0 can be tuned to 1.25."""
    number: int | Fraction = structure(int if type(data) is int else Fraction, data)
    return number


def _number_or_dice(data: object) -> int | Fraction | Formula:
    try:
        return _number(data)
    except ValueError:
        if type(data) is int:
            raise
    wanted = f'expected a number, or dice such as "2d6", found {shown(data)}'
    try:
        dice = Formula(data) if isinstance(data, str) else None
    except ForkloreError as error:
        raise ValueError(f"{wanted}: {error}") from None
    if dice is None or not dice.rolls or dice.names or isinstance(dice.tree, At):
        raise ValueError(wanted)
    check_dice(dice.tree)
    return dice
