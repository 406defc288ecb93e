"""The SQLite file under a store: opening it, creating it whole, and its transactions."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from forklore.events.atomic_write import Replacement
from forklore.events.databases import connect, explained, is_sqlite, publish
from forklore.events.errors import DamagedLog, ForkloreError
from forklore.events.storage.schema import APPEND_ONLY, APPLICATION_ID, FORMAT_VERSION, SCHEMA

_ROWS_A_STATEMENT = 100


class CampaignFile:
    """A connection to one campaign file.

    It keeps SQLite's rollback journal, not a write-ahead log: between commits the one file is
    the whole campaign, and can be copied or read from a read-only folder.
    """

    def __init__(
        self, path: Path, unpublished: Replacement | None = None, overwrite: bool = False
    ) -> None:
        self.path = path
        self._unpublished = unpublished
        self._overwrite = overwrite
        with explained(path):
            self._db = connect(unpublished.draft, "rwc") if unpublished else connect(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.exists():
            raise ForkloreError(f"{path}: no such file")
        if not os.access(path, os.R_OK):
            raise ForkloreError(f"{path} cannot be opened; check its folder and permissions")
        if not is_sqlite(path):
            raise ForkloreError(f"{path} is not a Forklore campaign (it is no SQLite file)")
        file = cls(path)
        try:
            file._check_format()
        except ForkloreError:
            file.close()
            raise
        return file

    @classmethod
    def create(cls, path: Path, overwrite: bool) -> Self:
        """A new file, kept under another name until its first transaction commits."""
        if path.is_file() and not overwrite:
            raise _already_exists(path)
        replacement = Replacement(path)
        file = cls(path, replacement, overwrite)
        replacement.keep_mode()
        try:
            with explained(path):
                file._db.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        except ForkloreError:
            file.close()
            raise
        return file

    def close(self) -> None:
        self._db.close()
        if self._unpublished:
            self._unpublished.close()

    def check_pages(self, table: str | None = None) -> None:
        """SQLite's own check, which finds an index that disagrees with its table."""
        (found,), *_ = self.query(f"PRAGMA integrity_check({table or 1})")
        if found != "ok":
            raise DamagedLog(f"{self.path} is damaged: {' '.join(found.split())[:120]}")

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with explained(self.path):
            return self._db.execute(sql, parameters).fetchall()

    def insert(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        # Many rows to a statement, since each statement sets the guards' triggers up anew.
        rows = iter(rows)
        with self.transaction():
            while some := [*islice(rows, _ROWS_A_STATEMENT)]:
                places = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
                self._db.execute(f"INSERT INTO {table} VALUES {places}", [*chain(*some)])

    def has(self, table: str) -> bool:
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", table))

    def insert_late(self, table: str, schema: str, rows: Iterable[Sequence[object]]) -> None:
        """Insert into an optional table, which `schema` creates if the file lacks it."""
        with self.transaction():
            if not self.has(table):
                # Run as one script, it would commit the transaction that it is part of.
                for statement in re.split(r"\n(?=CREATE)", schema):
                    self.query(statement)
            self.insert(table, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one."""
        with explained(self.path):
            if self._db.in_transaction:
                yield
                return
            # A deferred transaction that reads first cannot wait for the write lock.
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:  # which commits, or else rolls back
                yield
        if self._unpublished:
            self._publish(self._unpublished)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several reads that no writer comes between. Keep it short: writers wait for it."""
        self.query("BEGIN")
        try:
            yield
        finally:
            self._db.rollback()

    def _check_format(self) -> None:
        if self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise ForkloreError(f"{self.path} is an SQLite file, but not a Forklore campaign")
        [(version,)] = self.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ForkloreError(
                f"{self.path} has format {version}, and this Forklore reads up to format "
                f"{FORMAT_VERSION}; upgrade Forklore to open it"
            )
        for name in APPEND_ONLY:
            columns = self.query("SELECT name, upper(type), pk FROM pragma_table_info(?)", name)
            if not columns:
                raise DamagedLog(f"{self.path} is damaged: its '{name}' table is missing")
            # Everything is found and ordered by these keys, so without one the answers are wrong.
            if [(column, kind) for column, kind, is_key in columns if is_key] != [
                ("id", "INTEGER")
            ]:
                raise DamagedLog(f"{self.path} is damaged: its '{name}' table has lost its key")
        # No hash says which head is a branch's latest, so a damaged index could pick another.
        self.check_pages("heads")

    def _publish(self, replacement: Replacement) -> None:
        self._db.close()
        if self.path.exists() and not self._overwrite:
            raise _already_exists(self.path)
        publish(replacement)
        self._unpublished = None
        with explained(self.path):
            self._db = connect(self.path)


def _already_exists(path: Path) -> ForkloreError:
    return ForkloreError(f"{path} already exists", hint="choose another name, or pass --overwrite")
