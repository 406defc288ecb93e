"""A table is a list of entries, and a way to land on one."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from attrs import frozen

from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.config.problems import shown
from forklore.sim.engine.kit import Formula, OneOf, Script, System, setting
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.decks.rules import DeckKey

NAMES = "names"
"""The key of the table of names that every scenario has, unless it brings its own."""

_CUT = re.compile(r"\s*[·•/|-]\s*")


class Parts(NamedTuple):
    prefix: str
    consonants: str
    suffix: str


def cut(name: str) -> Parts:
    """The three parts of "Al·b·ert" or "Al-b-ert". The consonants may be missing: "Le--o"."""
    parts = _CUT.split(name.strip())
    if len(parts) != 3 or not parts[0] or not parts[2]:
        raise ValueError(f"cut {shown(name)} into prefix, consonants and suffix, as in Al-b-ert")
    return Parts(*parts)


@frozen
class Entry:
    on: str = setting("", 'its cards ("QH, 2S-5S, clubs, aces"), its rolls ("2-4"), or "rest"')
    weight: int | None = setting(
        None, "its odds, or with a deck how many cards it takes", min=1, max=1_000_000
    )
    text: Text = setting("", "what the story says")
    do: Script = setting([], "what follows")
    success: bool | None = setting(None, "whether the draw counts as a success")
    masculine: str = setting("", "in a table of names: Al-b-ert")
    feminine: str = setting("", "in a table of names: A-d-ela")

    def __attrs_post_init__(self) -> None:
        if self.on and self.weight:
            raise ValueError("give 'on' or 'weight', not both")
        for name in filter(None, (self.masculine, self.feminine)):
            cut(name)

    @property
    def is_name(self) -> bool:
        return bool(self.masculine or self.feminine)


class Entries(Custom):
    """A table's entries. One that is only words may be written as a plain string."""

    def __init__(self, data: Any) -> None:
        rows = [*map(_spelt_out, data)] if isinstance(data, list | tuple) else data
        self.data = data
        self.rows: tuple[Entry, ...] = structure(tuple[Entry, ...], rows)

    def settle(self, place: str, binder: Binder) -> None:
        binder.settle(tuple[Entry, ...], self.rows, place)


def _spelt_out(entry: Any) -> Any:
    if isinstance(entry, str):
        return {"text": entry}
    if isinstance(entry, Mapping) and isinstance(on := entry.get("on"), int | list | tuple):
        return {**entry, "on": str(on) if isinstance(on, int) else ", ".join(map(str, on))}
    return entry


@frozen
class Table:
    name: str = setting("", "what the story calls it; by default, its key")
    deck: DeckKey | None = setting(None, "the deck that it is read with; by default, its own")
    roll: Formula | None = setting(None, "dice that it is read with, in place of a deck")
    entries: Entries = setting([], "its results")
    file: str | None = setting(None, "a CSV or TSV file of entries, beside the scenario")
    column: str | None = setting(None, "the heading of the file's column that has the text")
    consonants: Literal["second", "first", "none"] = setting(
        "second", "for names: which card gives the joining consonants"
    )
    swap_silly: bool = setting(True, "for names: swap the cards if they give one syllable twice")
    silly: tuple[str, ...] = setting([], "for names: other results that swap the cards")

    def __attrs_post_init__(self) -> None:
        if self.deck and self.roll:
            raise ValueError("give 'deck' or 'roll', not both")
        # Loading a scenario puts the file's entries in the place of these two.
        if self.file:
            raise ValueError("a 'file' is read only as a scenario is loaded; here, set 'entries'")
        if self.column:
            raise ValueError("'column' chooses within a file, so it needs 'file'")


tables: System[dict[str, Table], None] = System(
    "tables", "Tables of results and of names", settings=dict[str, Table]
)

TableKey = Annotated[str, OneOf("table", lambda rules: [*tables.settings(rules), NAMES])]
