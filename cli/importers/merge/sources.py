"""Reading a file as it was read before. A campaign remembers the options of each source."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from forklore.cli.importers import kinds
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.merge import matches
from forklore.cli.importers.merge.matches import Answer
from forklore.cli.importers.merge.overlap import facts
from forklore.cli.importers.merge.stored_rows import Held, digest_of, source_of
from forklore.cli.importers.rows import Choices, Reading, Row
from forklore.events.errors import ForkloreError
from forklore.events.storage.history import History
from forklore.sim.campaign.play.session import key_of
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.world import View
from forklore.sim.systems.blocks.basics import imported

_COLUMNS = {"total": "total", "faces": "natural", "who": "who", "purpose": "kind"}
"""The column that each of a roll's arguments comes from."""


class Recognised(NamedTuple):
    """`found` is the campaign's row for each of the reading's that has one, by the reading's key.

    `remember` has the arguments of the action that keeps its options, if they are new.
    """

    reading: Reading
    found: dict[str, Held]
    remember: dict[str, Any] | None


class Reader:
    """It reads one file with any choices, each once. Names become the keys of the `cast`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = cache(lambda encoding: InputFile(path, encoding))
        self._readings: dict[str, Reading] = {}

    def read(self, choices: Choices, cast: View) -> Reading:
        if repr(choices) not in self._readings:
            reading = kinds.read(self.file(choices.encoding), choices)
            for row in reading.rows:
                if row.action == imported.ACTION and "who" in row.arguments:
                    row.arguments["who"] = key_of(str(row.arguments["who"]), cast)
            self._readings[repr(choices)] = reading
        return self._readings[repr(choices)]


def recognise(
    reader: Reader,
    asked: Choices,
    answer: Answer | None,
    cast: View,
    held: Mapping[str, Held],
    history: History | None,
) -> Recognised:
    """The file is matched as it was read then, and stored as it is asked for now."""
    remembered = _remembered(history) if history else {}
    former = _former_choices(reader, asked, answer, cast, held, list(remembered.values()))
    old = reader.read(former, cast)
    found = matches.match(reader.path, old, held, answer)
    # Rows with ids, and those from before sources were numbered, go by one of themselves.
    keys = {one.key for one in found.values()}
    main = next((source_of(one.key) for one in found.values()), None)
    name = next((n for n in reversed(remembered) if n == main or (not main and n in keys)), None)
    known = remembered[name] if name else Choices()
    if main == "" and not name:
        known = _as_they_were_read(reader, former, cast, old, found)
    choices = asked.over(known)
    try:
        reading = reader.read(choices, cast)
    except ForkloreError:
        if choices == asked.over(former):
            raise
        choices = asked.over(former)  # a column that was named then has since been renamed
        reading = reader.read(choices, cast)
    if again := choices.flags_beyond(asked):
        reading.notes.append(f"It was read as before, with {again}.")
    reading.notes += old.remarks_on_matching
    found = matches.carried_over(old, reading, found, held)
    if not reading.has_ids:
        main = main if main is not None else _next_source(held)
        found = matches.with_own_keys(reading, found, held, main)
    source = main or next((row.key for row in reading.rows), "")
    is_new = choices != (remembered[name] if name else Choices())
    return Recognised(reading, found, {"source": source, **choices.given()} if is_new else None)


def _remembered(history: History) -> dict[str, Choices]:
    """By their sources, the latest last."""
    remembered: dict[str, Choices] = {}
    for record in history.of_type(ActionRequested.event_type):
        if (request := record.plain)["action"] == imported.OPTIONS:
            options = dict(request["arguments"])
            remembered.pop(source := options.pop("source"), None)
            remembered[source] = Choices(**options)
    return remembered


def _former_choices(
    reader: Reader,
    asked: Choices,
    answer: Answer | None,
    cast: View,
    held: Mapping[str, Held],
    remembered: Sequence[Choices],
) -> Choices:
    """Those with which most of the file's rows are the campaign's."""
    tried = [asked, *map(asked.over, reversed(remembered))]
    if held and answer != "new":
        tried += [*reversed(remembered), Choices()]
        if not all(map(source_of, held)):  # earlier releases remembered nothing
            former = (Choices(dates="dmy"), Choices(encoding="windows-1252"))
            tried += [*map(asked.over, former), *former]
    known = set(map(_marks, held.values()))
    digests = {digest for digest, _ in known}
    best, most = asked, 0
    for choices in tried if held else ():
        with suppress(ForkloreError):
            marks = [*map(_marks, reader.read(choices, cast).rows)]
            shared = sum((mark in known) + (mark[0] in digests) for mark in marks)
            if shared > most:
                best, most = choices, shared
            if shared == 2 * len(marks) > 0:
                break
    return best


def _marks(row: Row | Held) -> tuple[str, object]:
    return digest_of(row.key), row.arguments.get("date")


def _as_they_were_read(
    reader: Reader,
    former: Choices,
    cast: View,
    old: Reading,
    found: Mapping[str, Held],
) -> Choices:
    """Where no options were kept, they are those that give the rolls as the campaign has them."""

    def changes(choices: Choices) -> Counter[str]:
        reading = reader.read(choices, cast)
        pairs = matches.carried_over(old, reading, found, {})
        rows = {row.key: row.arguments for row in reading.rows}
        return Counter(
            name
            for key, one in pairs.items()
            for name in (*_COLUMNS, "sides", "kept", "date")
            if name in one.arguments and facts(rows[key], [name]) != facts(one.arguments, [name])
        ) + Counter(rows_lost=len(_COLUMNS) * (len(found) - len(pairs)))

    best = former
    changed = Counter[str]() if old.has_ids else changes(best)
    mapped = (
        Choices(columns={column: heading})
        for name, column in _COLUMNS.items()
        if 2 * changed[name] > len(found)
        for heading in old.unread_columns[:20]
    )
    for option in (*mapped, *_likely_options(found)) if changed else ():
        with suppress(ForkloreError):
            if changes(option.over(best)).total() < changes(best).total():
                best = option.over(best)
    return evolve(best, encoding=None)  # they took every file for Windows-1252


def _likely_options(found: Mapping[str, Held]) -> Iterator[Choices]:
    sides = {size for one in found.values() for size in one.arguments.get("sides", ())}
    yield from (Choices(die=size) for size in sorted(sides - {0})[:10])
    yield from (Choices(straight=True), Choices(dates="dmy"), Choices(dates="mdy"))


def _next_source(held: Mapping[str, Held]) -> str:
    return str(1 + max((int(source_of(key) or 0) for key in held), default=0))
