"""Importing a file again with the options that it had. A campaign remembers each source's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from forklore.cli.importers import kinds
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.merge import matches
from forklore.cli.importers.merge.matches import Answer
from forklore.cli.importers.merge.overlap import values_of
from forklore.cli.importers.merge.stored_rows import Stored, digest_of, source_of
from forklore.cli.importers.rows import Options, Parsed, Row
from forklore.events.errors import ForkloreError
from forklore.events.storage.history import History
from forklore.sim.campaign.play.session import key_of
from forklore.sim.campaign.stored.steps import arguments_of
from forklore.sim.engine.core.world import View
from forklore.sim.systems.blocks.basics import imported

_COLUMNS = {"total": "total", "faces": "natural", "who": "who", "purpose": "kind"}
"""The column that each of a roll's arguments comes from."""


class Reader:
    """Parses one file, once for each set of options. Names become the keys of the `cast`."""

    def __init__(self, file: InputFile, cast: View) -> None:
        self.path = file.path
        self._cast = cast
        self._files = {file.encoding: file}
        self._parsed: dict[str, Parsed] = {}

    def read(self, options: Options) -> Parsed:
        if repr(options) not in self._parsed:
            file = self._files.setdefault(options.encoding, InputFile(self.path, options.encoding))
            parsed = kinds.read(file, options)
            for row in parsed.rows:
                if row.action == imported.ACTION and "who" in row.arguments:
                    row.arguments["who"] = key_of(str(row.arguments["who"]), self._cast)
            self._parsed[repr(options)] = parsed
        return self._parsed[repr(options)]


def recognise(
    reader: Reader,
    asked: Options,
    answer: Answer | None,
    stored: Mapping[str, Stored],
    history: History | None,
) -> tuple[Parsed, dict[str, Stored], dict[str, Any] | None]:
    """Match the file as its earlier options parse it, and give its rows as today's options do.

    Returns the rows, the stored row that each matches, and the options to remember if they are new.
    """
    remembered = _remembered(history) if history else {}
    former = _former_options(reader, asked, answer, stored, list(remembered.values()))
    old = reader.read(former)
    found = matches.match(reader.path, old, stored, answer)
    # A source with no number is named by the key of one of its rows.
    keys = {one.key for one in found.values()}
    main = next((source_of(one.key) for one in found.values()), None)
    name = next((n for n in reversed(remembered) if n == main or (not main and n in keys)), None)
    known = remembered[name] if name else Options()
    if main == "" and not name:
        known = _inferred_options(reader, former, old, found)
    options = asked.over(known)
    try:
        parsed = reader.read(options)
    except ForkloreError:
        if options == asked.over(former):
            raise
        options = asked.over(former)  # a column that was named then has since been renamed
        parsed = reader.read(options)
    if again := options.flags_beyond(asked):
        parsed.notes.append(f"It was read as before, with {again}.")
    parsed.notes += old.matching_notes
    found = matches.carried_over(old, parsed, found, stored)
    if not parsed.has_ids:
        main = main if main is not None else _next_source(stored)
        found = matches.with_own_keys(parsed, found, stored, main)
    source = main or next((row.key for row in parsed.rows), "")
    is_new = options != (remembered[name] if name else Options())
    return parsed, found, {"source": source, **options.given()} if is_new else None


def _remembered(history: History) -> dict[str, Options]:
    """Each source's options, the latest last."""
    remembered: dict[str, Options] = {}
    for options in arguments_of(imported.OPTIONS, history):
        remembered.pop(source := options.pop("source"), None)
        remembered[source] = Options(**options)
    return remembered


def _former_options(
    reader: Reader,
    asked: Options,
    answer: Answer | None,
    stored: Mapping[str, Stored],
    remembered: Sequence[Options],
) -> Options:
    """The options with which most of the file's rows match stored ones."""
    tried = [asked, *map(asked.over, reversed(remembered))]
    if stored and answer != "new":
        tried += [*reversed(remembered), Options()]
        if not all(map(source_of, stored)):  # earlier releases remembered nothing
            former = (Options(dates="dmy"), Options(encoding="windows-1252"))
            tried += [*map(asked.over, former), *former]
    known = set(map(_digest_and_date, stored.values()))
    digests = {digest for digest, _ in known}
    best, most = asked, 0
    for options in tried if stored else ():
        with suppress(ForkloreError):
            marks = [*map(_digest_and_date, reader.read(options).rows)]
            shared = sum((mark in known) + (mark[0] in digests) for mark in marks)
            if shared > most:
                best, most = options, shared
            if shared == 2 * len(marks) > 0:
                break
    return best


def _digest_and_date(row: Row | Stored) -> tuple[str, object]:
    return digest_of(row.key), row.arguments.get("date")


def _inferred_options(
    reader: Reader, former: Options, old: Parsed, found: Mapping[str, Stored]
) -> Options:
    """For an import that stored no options: those that best reproduce its stored rolls."""

    def changes(options: Options) -> Counter[str]:
        parsed = reader.read(options)
        pairs = matches.carried_over(old, parsed, found, {})
        rows = {row.key: row.arguments for row in parsed.rows}
        return Counter(
            name
            for key, one in pairs.items()
            for name in (*_COLUMNS, "sides", "kept", "date")
            if name in one.arguments
            and values_of(rows[key], [name]) != values_of(one.arguments, [name])
        ) + Counter(rows_lost=len(_COLUMNS) * (len(found) - len(pairs)))

    best = former
    changed = Counter[str]() if old.has_ids else changes(best)
    mapped = (
        Options(columns={column: heading})
        for name, column in _COLUMNS.items()
        if 2 * changed[name] > len(found)
        for heading in old.unread_columns[:20]
    )
    for option in (*mapped, *_likely_options(found)) if changed else ():
        with suppress(ForkloreError):
            if changes(option.over(best)).total() < changes(best).total():
                best = option.over(best)
    return evolve(best, encoding=None)  # those releases took every file for Windows-1252


def _likely_options(found: Mapping[str, Stored]) -> Iterator[Options]:
    sides = {size for one in found.values() for size in one.arguments.get("sides", ())}
    yield from (Options(die=size) for size in sorted(sides - {0})[:10])
    yield from (Options(straight=True), Options(dates="dmy"), Options(dates="mdy"))


def _next_source(stored: Mapping[str, Stored]) -> str:
    return str(1 + max((int(source_of(key) or 0) for key in stored), default=0))
