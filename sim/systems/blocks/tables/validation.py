"""What is wrong with a table as a whole: cards or rolls that have no entry, or stray names."""

from collections.abc import Iterable, Iterator

from forklore.sim.dice.parse.d66 import text_spelt_out
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.kit import ForkloreError, Problem, Rules, dice
from forklore.sim.systems.blocks.decks.rules import stack_named
from forklore.sim.systems.blocks.tables.layouts import BadEntry, ByCard, ByRoll, LaidOut, laid_out
from forklore.sim.systems.blocks.tables.settings import tables


@tables.checks
def _check(rules: Rules) -> Iterator[Problem]:
    for key, table in tables.settings(rules).items():
        place = f"tables.{key}"
        # What could not be read has been reported already.
        unread = table.entries.data and not table.entries.rows
        if unread or (table.deck and not stack_named(rules, table.deck)):
            continue
        try:
            yield from _gaps(laid_out(rules, key), place, rules.languages.at(f"{place}.roll"))
        except BadEntry as error:
            yield Problem(f"{place}.entries.{error.at + 1}.on", str(error))
        except ForkloreError as error:
            yield Problem(place, str(error))


def _gaps(laid: LaidOut, place: str, language: int) -> Iterator[Problem]:
    names = [row.is_name for row in laid.rows]
    if any(names) and not all(names):
        cause = "this is a table of names, so each entry needs 'masculine' or 'feminine'"
        yield Problem(f"{place}.entries.{names.index(False) + 1}", cause)
    if any(names) and not (isinstance(laid.layout, ByCard) and laid.layout.stack.pack.ids[1:]):
        yield Problem(place, "names are made from two cards, so this table needs a deck of them")
    if isinstance(laid.layout, ByRoll):
        roll = laid.layout.roll if isinstance(laid.layout.roll, str) else laid.layout.roll.text
        has_digits = language > FIRST and not isinstance(laid.layout.roll, str)
        for total in _totals(text_spelt_out(roll) if has_digits else roll):
            if laid.layout.find(total) is None:
                yield Problem(place, f"{roll} can roll {total}, which has no entry")
                break


def _totals(expression: str) -> Iterable[int]:
    try:
        rolled = dice(expression)
        if rolled.plain:
            size, faces, bonus = rolled.plain
            return range(size * faces[0] + bonus, size * faces[-1] + bonus + 1)
        return [total for (total,) in rolled.odds()]
    except ForkloreError:
        return []  # it reads the world, or has too many to list
