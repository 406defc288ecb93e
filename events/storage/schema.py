"""The tables of a campaign file. docs/reference/log-format.md explains them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = int.from_bytes(b"FkLr")
FORMAT_VERSION = 1

LINE = 10**10
"""An event's id is `line * LINE + seq`, so a run of events is one range of the primary key."""

_BRANCH_HEADS = """
SELECT name, parent, forked_at, line, seq AS events
FROM branches JOIN heads ON heads.id = (SELECT max(id) FROM heads WHERE branch = name)
"""

_BRANCH_EVENTS = f"""
WITH RECURSIVE ranges (branch, line, last) AS (
    SELECT name, line, events FROM branch_heads
    UNION ALL
    SELECT ranges.branch, lines.parent, min(last, lines.after)
    FROM ranges JOIN lines ON lines.id = ranges.line WHERE lines.parent < lines.id
)
SELECT branch, seq, step, day, type, data
FROM ranges JOIN events ON events.id BETWEEN line * {LINE} AND line * {LINE} + last
"""

# INSERT OR REPLACE slips past UPDATE and DELETE triggers, so inserts are guarded too.
_GUARDS = """
CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table}
BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END;
CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table}
BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END;
CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table}
WHEN EXISTS (SELECT 1 FROM {table} WHERE {taken})
BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END;
"""

APPEND_ONLY = {
    "events": "id = NEW.id",
    "lines": "id = NEW.id",
    "heads": "id = NEW.id",
    "branches": "id = NEW.id OR name = NEW.name",
}


BRANCH_STATUSES = """
CREATE TABLE shelf (
    id INTEGER PRIMARY KEY,
    branch TEXT NOT NULL REFERENCES branches (name),
    put_away INTEGER NOT NULL,
    renamed_to TEXT REFERENCES branches (name)
);
""" + _GUARDS.format(table="shelf", taken="id = NEW.id")
"""A file gains this table when one of its branches is first renamed or put away."""

STAMPS = """
CREATE TABLE stamps (
    subject TEXT NOT NULL,
    id INTEGER NOT NULL,
    data TEXT NOT NULL,
    checksum BLOB NOT NULL,
    PRIMARY KEY (subject, id)
) WITHOUT ROWID;
""" + _GUARDS.format(table="stamps", taken="(subject, id) = (NEW.subject, NEW.id)")
"""A file gains this table with its first stamp."""


def create_schema(db: "Database") -> None:
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    _create_tables(db)
    db.create_view("branch_heads", _BRANCH_HEADS)
    db.create_view("branch_events", _BRANCH_EVENTS)
    for table, taken in APPEND_ONLY.items():
        db.executescript(_GUARDS.format(table=table, taken=taken))


def _create_tables(db: "Database") -> None:
    place = {"seq": int, "step": int, "day": int}
    event = place | {"type": str, "version": int, "data": str, "hash": bytes}
    db.create_table("events", {"id": int} | event, pk="id", not_null=event)
    db.create_table(
        "lines",
        {"id": int, "branch": str, "parent": int, "after": int},
        pk="id",
        not_null=["branch", "after"],
        foreign_keys=[("parent", "lines", "id")],
    )
    db.create_table(
        "branches",
        {"id": int, "name": str, "parent": str, "forked_at": int},
        pk="id",
        not_null=["name", "forked_at"],
        foreign_keys=[("parent", "branches", "name")],
    ).create_index(["name"], "branches_by_name", unique=True)
    head = {"branch": str, "line": int, "seq": int, "hash": bytes}
    heads = db.create_table(
        "heads",
        {"id": int} | head,
        pk="id",
        not_null=head,
        foreign_keys=[("branch", "branches", "name"), ("line", "lines", "id")],
    )
    heads.create_index(["branch"], "heads_by_branch")
    heads.create_index(["line", "seq"], "heads_by_line")
    snapshot = {"seq": int, "hash": bytes, "version": str, "data": str, "checksum": bytes}
    db.create_table("snapshots", snapshot, pk=("seq", "hash", "version"), not_null=snapshot)
