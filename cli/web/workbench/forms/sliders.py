"""Each number of a scenario, with a range for its slider."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from forklore.scenarios import Description
from forklore.scenarios.describe import Setting
from forklore.sim.engine.config.paths import NUMBERS
from forklore.sim.engine.config.problems import join

_MOST_NOTCHES = 30


class Slider(NamedTuple):
    """`low` and `high` are the slider's ends, and its field may go past them.

    A number that is not set has an empty `value`, and only a field.
    """

    place: str
    value: str
    low: float
    high: float
    step: float
    help: str
    is_written: bool


def sliders(data: dict[str, Any], described: Description) -> list[Slider]:
    """Those that the file has, in its order, and then those that it does not write."""
    settings = {one.name: one for one in described.settings}
    written = dict(_leaves(_without_limits(data), ""))
    values = written | {
        one.name: one.value for one in described.settings if one.name not in written
    }
    return [
        _slider(place, value, settings.get(place), place in written)
        for place, value in values.items()
        if _is_number(value, settings.get(place)) and not place.startswith("balance.")
    ]


def _without_limits(data: dict[str, Any]) -> dict[str, Any]:
    """A named number is one setting, in either form."""
    if not isinstance(numbers := data.get(NUMBERS), dict):
        return data
    values = {
        key: one.get("value") if isinstance(one, dict) else one for key, one in numbers.items()
    }
    return data | {NUMBERS: {key: one for key, one in values.items() if one is not None}}


def _leaves(data: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data, 1):
            yield from _leaves(item, join(place, key))
    else:
        yield place, data


def _is_number(value: Any, setting: Setting | None) -> bool:
    """A fraction is kept as text."""
    if value is None:
        return setting is not None and setting.kind in ("number", "whole number")
    if isinstance(value, str):
        return setting is not None and setting.kind == "number"
    return type(value) in (int, Decimal)


def _slider(place: str, given: Any, setting: Setting | None, is_written: bool) -> Slider:
    value = Fraction(given or 0)
    least, most = (setting.min, setting.max) if setting else (None, None)
    is_whole = value.denominator == 1 and not (setting and setting.kind == "number")
    reach = float(max(abs(value), 5 if is_whole else 0.5))
    low, high = float(value) - reach, float(value) + reach
    is_named = place.startswith(f"{NUMBERS}.")  # its limits were chosen for this game
    if least is not None and most is not None and (is_named or most - least <= _MOST_NOTCHES):
        low, high = least, most
    low = max(low, least if least is not None else 0 if value >= 0 else low)
    high = high if most is None else min(high, most)
    return Slider(
        place,
        "" if given is None else f"{Decimal(f'{float(value):.16g}'):f}",
        low,
        high,
        1 if is_whole else 0.01,
        setting.help if setting else "",
        is_written,
    )
