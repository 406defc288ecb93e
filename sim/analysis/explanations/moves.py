"""The numbers of a scenario that can be moved, a step up and down for each, and their names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import floor, log10
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.syntax import Chain, Number, Pool
from forklore.sim.engine.config.converter import out_of_range, stored
from forklore.sim.engine.config.kinds import About
from forklore.sim.engine.config.paths import NUMBERS, fold
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.loading.inheritance.templates import LIKE, TEMPLATES, names_in
from forklore.sim.engine.loading.rulebook import Rulebook

Written: TypeAlias = int | float | str
"""A number, or dice, as `--set` takes it."""

# These say how a game is measured or ordered, and are no amounts in it.
_NO_LEVERS = re.compile(
    r"(seed|max_days|until|balance|variants|metrics|strategy)(\..*)?"
    r"|(.*\.)?rules\.[^.]+\.(priority|when)"
)
_THINGS = (CAST, TEMPLATES, "conditions", "counters", "actions", "tables", "trackers")
_LONGEST_LIST = 6
"""A longer one is a look-up table, whose cells would crowd out the other levers."""

_BY_ONES = 30
_CHANCE = Fraction(1, 20)


class Move(NamedTuple):
    setting: str
    now: Written
    to: Written


def moves_in(rules: Rulebook) -> Iterator[Move]:
    """What is inherited is moved in its template, for all the heirs at once. A counter's floor
    of 0 says only that it cannot be negative, and stays. A formula's step up comes before its step down.
    """
    for path, value, field in rules.each_setting():
        home = rules.templates.home(path)
        is_inherited = path.startswith(f"{CAST}.") and home != path and rules.templates.has(home)
        is_a_floor = path.endswith(".min") and isinstance(value, Formula) and value.text == "0"
        if not (is_inherited or is_a_floor or _NO_LEVERS.fullmatch(path)):
            for place, number, about in _numbers_in(value, path, field.about):
                yield from (Move(place, *step) for step in _steps(number, about, place))


def rules_in(rules: Rulebook) -> list[str]:
    """The dotted path of each rule that is turned on."""
    found = (
        re.fullmatch(r"((?:.*\.)?rules\.[^.]+)\.enabled", path)
        for path, value, _ in rules.each_setting()
        if value is True
    )
    return list(dict.fromkeys(match[1] for match in found if match))


def likeliest_first(
    rules: Rulebook, moves: Sequence[Move], names: Sequence[str], unreached: Sequence[str]
) -> list[Move | str]:
    """A guess at which of these moves and rules a designer wants, for when not all can be tried.

    A 0 or a 1 is most often a switch, and a distant template or a condition holds a game's
    machinery. One step of every such number comes before the other step of any, but for a count
    or a level, which is wanted both ways.
    """
    parents = {one for table in rules.data[CAST].values() for one in names_in(table.get(LIKE))}
    near = tuple(f"{TEMPLATES}.{fold(one)}." for one in parents)
    first_steps = {move.setting: move for move in reversed(moves)}

    def rank(one: Move | str) -> tuple[bool, int, bool]:
        path = one.setting if isinstance(one, Move) else one
        is_unreached = f"{path}.".startswith(tuple(f"{name}." for name in unreached))
        if not isinstance(one, Move):
            return is_unreached, 0, False
        is_strength = path.endswith((".count", ".level"))
        is_switch = one.now in (0, 1) and not is_strength
        is_far = path.startswith((TEMPLATES, "conditions")) and not fold(path).startswith(near)
        return is_unreached, 2 * is_switch + is_far, not (is_strength or one is first_steps[path])

    return sorted([*names, *moves], key=rank)


def readable(path: str) -> str:
    """A setting or a rule in words: "fighter's max hp" for `characters.fighter.stats.max_hp`."""
    table, *keys = path.replace("_", " ").replace("-", " ").split(".")
    if table in (NUMBERS, "rules") and keys:
        return " ".join(keys)
    if len(keys) > 1:
        owner, *rest = keys
        own = [key for key in rest[:-1] if key not in ("stats", "rules", "takes", "actions")]
        whose = f"{owner}'" if owner.endswith("s") else f"{owner}'s"
        return " ".join([whose if table in _THINGS else f"{table}: {owner}", *own, rest[-1]])
    return ": ".join([table, *keys])


def _numbers_in(value: object, path: str, about: About) -> Iterator[tuple[str, object, About]]:
    """A setting itself, each member of a short list, or the weights of a table's rows."""
    if isinstance(value, tuple) and len(value) <= _LONGEST_LIST:
        yield from ((f"{path}.{at}", one, about) for at, one in enumerate(value, 1))
    elif re.fullmatch(r"tables\.[^.]+\.entries", path) and value:
        for at, row in enumerate(stored(value), 1):
            if isinstance(row, Mapping) and type(row.get("weight")) is int:
                yield f"{path}.{at}.weight", row["weight"], About("", min=0)
    else:
        yield path, value, about


def _steps(value: object, about: About, path: str) -> Iterator[tuple[Written, Written]]:
    if isinstance(value, Formula):
        if re.fullmatch(r"-?\d+(\.\d+)?" + r"(/[1-9]\d*)?" * value.exact, value.text):
            top, _, bottom = value.text.partition("/")
            number = Fraction(top) / int(bottom or 1)
            is_whole = value.text.lstrip("-").isdecimal() and not (value.exact and 0 <= number <= 1)
            value = int(number) if is_whole else number
        elif value.rolls or ".stats." in path:
            yield from ((value.text, _with_added(value, more)) for more in (1, -1))
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        step = step_of(value, about)
        for moved in (value + step, value - step):
            if not out_of_range(moved, about):
                yield _written(value), _written(moved)


def step_of(value: int | Fraction, about: About) -> int | Fraction:
    """1 for a small whole number, 5 points for a chance, and otherwise up to a tenth."""
    if isinstance(value, int):
        return 1 if abs(value) <= _BY_ONES else int(_round_down(Fraction(abs(value), 10)))
    if 0 < value < 1 and (about.max is None or about.max <= 1):
        return min(_CHANCE, _round_down(min(value, 1 - value) / 2))
    if about.max == 1 or not value:
        return _CHANCE
    return _round_down(abs(value) / 10)


def _round_down(size: Fraction) -> Fraction:
    """To 1, 2 or 5 times a power of ten."""
    unit = Fraction(10) ** floor(log10(size))
    return max((digit * unit for digit in (2, 5, 10) if digit * unit <= size), default=unit)


def _written(number: int | Fraction) -> int | float:
    return number if isinstance(number, int) else float(f"{float(number):.12g}")


def _with_added(formula: Formula, more: int) -> str:
    """`1d8 + 3` and 1 give `1d8 + 4`."""
    text, tree = formula.text, formula.tree
    if isinstance(tree, Chain) and all(sign in ("+", "-") for sign, _ in tree.rest):
        bonus = re.fullmatch(r"(.*?)\s*([-+])\s*(\d+)", text, re.DOTALL)
        if bonus and isinstance(tree.rest[-1][1], Number):
            text, more = bonus[1], more + int(bonus[2] + bonus[3])
    elif not isinstance(tree, Pool):
        text = f"({text})"
    return f"{text} {'+' if more > 0 else '-'} {abs(more)}" if more else text
