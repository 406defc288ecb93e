"""Two cards make a name: the first one's prefix, joining consonants, and the second's suffix."""

import re
from typing import Annotated, Literal, TypeAlias

from forklore.sim.engine.kit import About, Outcome, Refused, Script, Step
from forklore.sim.systems.blocks.characters.rules import Kind, enlist
from forklore.sim.systems.blocks.decks.rules import take
from forklore.sim.systems.blocks.tables.events import NameMade
from forklore.sim.systems.blocks.tables.layouts import ByCard, laid_out
from forklore.sim.systems.blocks.tables.settings import (
    NAMES,
    Entry,
    Parts,
    Table,
    TableKey,
    cut,
    tables,
)

Gender: TypeAlias = Literal[
    "either", "masculine", "feminine", "mixed", "masculine-feminine", "feminine-masculine"
]
GenderArgument = Annotated[Gender, About("whose parts are used; mixed takes one of each")]

_AT_RANDOM = {
    "either": {"masculine": 1, "feminine": 1},
    "mixed": {"masculine-feminine": 1, "feminine-masculine": 1},
}
_ONE_SYLLABLE_TWICE = re.compile(r"([^aeiouy]*[aeiouy]+[^aeiouy]*)\1", re.IGNORECASE)


def joined(first: Parts, second: Parts, table: Table) -> str:
    consonants = {"first": first.consonants, "second": second.consonants, "none": ""}
    return first.prefix + consonants[table.consonants] + second.suffix


def is_silly(name: str, table: Table) -> bool:
    if name.casefold() in map(str.casefold, table.silly):
        return True
    return table.swap_silly and bool(_ONE_SYLLABLE_TWICE.fullmatch(name))


def make_name(step: Step, key: str, gender: str = "either") -> str:
    _, table, rows, layout = laid_out(step.rules, key)
    if not (isinstance(layout, ByCard) and rows[0].is_name):
        raise Refused(f"the table '{key}' holds no names")
    if gender in _AT_RANDOM:
        gender = step.pick(_AT_RANDOM[gender], "name.gender", step.actor)
    genders = gender.split("-")

    def spelt(first: Entry, second: Entry) -> str:
        return joined(_parts(first, genders[0]), _parts(second, genders[-1]), table)

    cards = [layout.stack.pack.cards[card] for card in take(step, layout.stack, 2)]
    first, second = (rows[layout.at[card.face]] for card in cards)
    swapped = is_silly(spelt(first, second), table)
    name = spelt(second, first) if swapped else spelt(first, second)
    step.emit(NameMade(key, name, tuple(card.spoken for card in cards), swapped))
    return name


def _parts(entry: Entry, gender: str) -> Parts:
    """An entry with only one name lends it to both genders."""
    wanted = entry.masculine if gender == "masculine" else entry.feminine
    return cut(wanted or entry.masculine or entry.feminine)


@tables.action("name")
def name(step: Step, table: TableKey = NAMES, gender: GenderArgument = "either") -> None:
    """Make up a name from two cards."""
    make_name(step, table, gender)


@tables.action("meet", recruits=True)
def meet(
    step: Step,
    kind: Kind,
    table: TableKey = NAMES,
    gender: GenderArgument = "either",
    do: Annotated[Script | None, About("what follows, with the newcomer as the target")] = None,
) -> Outcome:
    """One more character of a kind joins, with a name made from two cards."""
    newcomer = enlist(step, kind, make_name(step, table, gender))
    return do.play(step, target=newcomer) if do else None
