"""A whole campaign as JSON Lines and back: every branch, head and hash. It needs no rules."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from typing import Any

from msgspec import Raw

from forklore.events.codec import MISREAD
from forklore.events.errors import DamagedLog, ForkloreError
from forklore.events.json_text import from_json, to_json
from forklore.events.storage.history import Head, History
from forklore.events.storage.key_order import in_order, order_of
from forklore.events.storage.schema import FORMAT_VERSION, LINE
from forklore.events.storage.store import Store

_COLUMNS: dict[str, dict[str, Any]] = {
    "line": {"id": int, "branch": str, "parent": int | None, "after": int},
    "branch": {"id": int, "name": str, "parent": str | None, "forked_at": int},
    "head": {"id": int, "branch": str, "line": int, "seq": int, "hash": str},
    "label": {"id": int, "branch": str, "put_away": int, "renamed_to": str | None},
    "stamp": {"subject": str, "line": int, "seq": int, "data": str, "hash": str},
    "event": {
        "line": int,
        "seq": int,
        "step": int,
        "day": int,
        "type": str,
        "version": int,
        "data": dict,
        "hash": str,
    },
}
_TABLES = {"line": "lines", "branch": "branches", "head": "heads", "event": "events"}


def export_lines(store: Store) -> Iterator[str]:
    """The last line counts the others, so that an export that was cut short is known for one."""
    with store.file.reading():
        tree = {
            kind: store.file.query(f"SELECT * FROM {_TABLES[kind]} ORDER BY id")
            for kind in ("line", "branch", "head")
        } | {"label": store.statuses.rows(), "stamp": store.stamps.rows()}
        lines = list(store.lines())
    count = 0
    for row in _rows(tree, lines):
        count += 1
        yield to_json(row | {"hash": row["hash"].hex()} if "hash" in row else row) + "\n"
    yield to_json({"kind": "end", "rows": count}) + "\n"


def _rows(tree: dict[str, list[Any]], lines: list[tuple[History, int]]) -> Iterator[dict[str, Any]]:
    yield {"kind": "forklore", "format": FORMAT_VERSION}
    for kind, rows in tree.items():
        yield from ({"kind": kind, **dict(zip(_COLUMNS[kind], row, strict=True))} for row in rows)
    orders: dict[str, list[int]] = {}
    for history, first in lines:
        for record in history.read(first):
            fields = record._asdict() | {"data": Raw(record.data)}
            if (order := order_of(record.plain)) != orders.get(record.type):
                fields["order"] = orders[record.type] = order
            yield {"kind": "event", "line": history.head.line, **fields}


def is_export(first_line: str) -> bool:
    """Any of an export's rows counts, so that one which has lost its start gets the right error."""
    try:
        return from_json(first_line)["kind"] in ("forklore", *_COLUMNS, "end")
    except MISREAD:
        return False


def restore(store: Store, lines: Iterable[str], name: str) -> int:
    """Fill a new store from an export, and check its chain. Returns the number of events."""
    with store.transaction():
        for kind, rows in groupby(_read(lines, name), key=lambda row: row[0]):
            while batch := [row for _, row in islice(rows, 5000)]:
                with _blamed_on(name, store):
                    if kind == "label":
                        store.statuses.insert(batch)
                    elif kind == "stamp":
                        store.stamps.insert(batch)
                    else:
                        store.file.insert(_TABLES[kind], batch)
        with _blamed_on(name, store):
            return sum(store.check())


@contextmanager
def _blamed_on(name: str, store: Store) -> Iterator[None]:
    """The store names its own file, which the user will never see."""
    try:
        yield
    except DamagedLog as damage:
        cause = str(damage).removeprefix(str(store.path))
        if cause.endswith("are append-only"):
            cause = " has one of its rows twice"
        elif damage.seq == 1 and _has_sorted_keys(store):
            cause = (
                " has had its JSON keys sorted, as by `jq -S`, and the release that wrote it did not "
                "note their order; import it as it was first written, or export the campaign again"
            )
        raise DamagedLog(f"{name}{cause}", damage.seq) from None


def _has_sorted_keys(store: Store) -> bool:
    """No campaign begins with an event whose keys are in order."""
    firsts = store.file.query("SELECT data FROM events WHERE id = 1")
    return any(list(keys := from_json(data)) == sorted(keys) for (data,) in firsts)


def holds(store: Store, lines: Iterable[str], name: str) -> bool:
    """Whether every branch of an export is, or once was, in the store just as it was exported."""
    heads = {row[1]: Head(*row[2:]) for kind, row in _read(lines, name) if kind == "head"}
    sql = "SELECT 1 FROM heads WHERE branch = ? AND seq = ? AND hash = ?"
    return all(store.file.query(sql, branch, head.seq, head.hash) for branch, head in heads.items())


def _read(lines: Iterable[str], name: str) -> Iterator[tuple[str, tuple[Any, ...]]]:
    count, ended = 0, False
    orders: dict[str, list[int]] = {}
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            row = from_json(text)
            if ended:
                raise ValueError("it comes after the end")
            if not count:
                _check_start(row, name)
            ended = row["kind"] == "end"
            if ended and row["rows"] != count:
                raise ValueError(f"it counts {row['rows']} rows before it, and there are {count}")
            stored = _stored(row, orders) if count and not ended else None
        except MISREAD as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise DamagedLog(f"{name}, line {number}, is no row of an export: {cause}") from None
        count += 1
        if stored:
            yield row["kind"], stored
    if not ended:
        raise DamagedLog(f"{name} has been cut short: its last line is missing")


def _check_start(row: dict[str, Any], name: str) -> None:
    if row["kind"] != "forklore":
        raise DamagedLog(f"{name} has lost its first line, or its lines were put in another order")
    if type(row["format"]) is not int:
        raise ValueError("its format is no number")
    if row["format"] > FORMAT_VERSION:
        raise ForkloreError(f"{name} has format {row['format']}; upgrade Forklore to read it")


def _stored(row: dict[str, Any], orders: dict[str, list[int]]) -> tuple[Any, ...]:
    """An event that gives no `order` has that of the last of its type."""
    if row["kind"] not in _COLUMNS:
        raise ValueError("its kind is wrong")
    values = {}
    for column, kind in _COLUMNS[row["kind"]].items():
        values[column] = value = row[column]
        out_of_range = isinstance(value, int) and not 0 <= value < LINE // 100
        if not isinstance(value, kind) or isinstance(value, bool) or out_of_range:
            raise ValueError(f"its {column} is wrong")
    if "hash" in values:
        values["hash"] = bytes.fromhex(values["hash"])
    if row["kind"] == "stamp":
        values["line"] = values["line"] * LINE + values.pop("seq")
    if row["kind"] == "event":
        values["line"] = values["line"] * LINE + values["seq"]
        if "order" in row:
            orders[row["type"]] = row["order"]
        order = orders.get(row["type"])
        values["data"] = to_json(in_order(row["data"], iter(order)) if order else row["data"])
    return tuple(values.values())
