"""The tables of a campaign file. docs/log-format.md explains them."""

APPLICATION_ID = int.from_bytes(b"FkLr")
FORMAT_VERSION = 1

LINE = 10**10
"""An event's id is `line * LINE + seq`, so a run of events is one range of the primary key."""

_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    seq INTEGER NOT NULL,
    step INTEGER NOT NULL,
    day INTEGER NOT NULL,
    type TEXT NOT NULL,
    version INTEGER NOT NULL,
    data TEXT NOT NULL,
    hash BLOB NOT NULL
);
CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    branch TEXT NOT NULL,
    parent INTEGER REFERENCES lines,
    after INTEGER NOT NULL
);
CREATE TABLE branches (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    parent TEXT REFERENCES branches (name),
    forked_at INTEGER NOT NULL
);
CREATE TABLE heads (
    id INTEGER PRIMARY KEY,
    branch TEXT NOT NULL REFERENCES branches (name),
    line INTEGER NOT NULL REFERENCES lines,
    seq INTEGER NOT NULL,
    hash BLOB NOT NULL
);
CREATE INDEX heads_by_branch ON heads (branch);
CREATE INDEX heads_by_line ON heads (line, seq);
CREATE TABLE snapshots (
    seq INTEGER NOT NULL,
    hash BLOB NOT NULL,
    version TEXT NOT NULL,
    data TEXT NOT NULL,
    checksum BLOB NOT NULL,
    PRIMARY KEY (seq, hash, version)
);

CREATE VIEW branch_heads AS
SELECT name, parent, forked_at, line, seq AS events
FROM branches JOIN heads ON heads.id = (SELECT max(id) FROM heads WHERE branch = name);

CREATE VIEW branch_events AS
WITH RECURSIVE ranges (branch, line, last) AS (
    SELECT name, line, events FROM branch_heads
    UNION ALL
    SELECT ranges.branch, lines.parent, min(last, lines.after)
    FROM ranges JOIN lines ON lines.id = ranges.line WHERE lines.parent < lines.id
)
SELECT branch, seq, step, day, type, data
FROM ranges JOIN events ON events.id BETWEEN line * {LINE} AND line * {LINE} + last;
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

SCHEMA = _TABLES + "".join(
    _GUARDS.format(table=table, taken=taken) for table, taken in APPEND_ONLY.items()
)
