"""The SQLite file under a store: opening it, creating it whole, and naming what goes wrong."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from forklore.events.errors import DamagedLog, ForkloreError
from forklore.events.schema import APPEND_ONLY, APPLICATION_ID, FORMAT_VERSION, SCHEMA

SQLITE_MAGIC = b"SQLite format 3\0"
LOCK_WAIT_SECONDS = 10.0
_ROWS_A_STATEMENT = 100

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program; close it there and try again",
    sqlite3.SQLITE_READONLY: "is read-only, so nothing was written",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full; what it held is safe",
    sqlite3.SQLITE_IOERR: "could not be read or written; is the disk full or disconnected?",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check its folder and permissions",
}


def is_sqlite(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
    except OSError:
        return False


class CampaignFile:
    """A connection to one campaign file.

    It keeps SQLite's rollback journal, not a write-ahead log: between commits the one file is
    the whole campaign, and can be copied or read from a read-only folder.
    """

    def __init__(
        self, path: Path, unpublished: Path | None = None, overwrite: bool = False
    ) -> None:
        self.path = path
        self._unpublished = unpublished
        self._overwrite = overwrite
        self._connect(unpublished or path, "rwc" if unpublished else "rw")

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.exists():
            raise ForkloreError(f"{path}: no such file")
        if not os.access(path, os.R_OK):
            raise ForkloreError(f"{path} {_CAUSES[sqlite3.SQLITE_CANTOPEN]}")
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
        if path.is_dir():
            raise ForkloreError(f"{path} is a folder; name a file in it")
        if path.exists() and not overwrite:
            raise _already_exists(path)
        if not path.parent.is_dir():
            raise ForkloreError(f"{path}: the folder {path.parent} does not exist")
        file = cls(path, path.with_name(f".forklore-{uuid4().hex}.tmp"), overwrite)
        try:
            with file._explained():
                file._db.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        except ForkloreError:
            file.close()
            raise
        return file

    def close(self) -> None:
        self._db.close()
        if self._unpublished:
            self._unpublished.unlink(missing_ok=True)

    def check_pages(self, table: str | None = None) -> None:
        """SQLite's own check, which finds an index that disagrees with its table."""
        (found,), *_ = self.query(f"PRAGMA integrity_check({table or 1})")
        if found != "ok":
            raise DamagedLog(f"{self.path} is damaged: {' '.join(found.split())[:120]}")

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._explained():
            return self._db.conn.execute(sql, parameters).fetchall()

    def insert(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        # Many rows to a statement, since each statement sets the guards' triggers up anew.
        rows = iter(rows)
        with self.transaction():
            while some := [*islice(rows, _ROWS_A_STATEMENT)]:
                places = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
                self._db.conn.execute(f"INSERT INTO {table} VALUES {places}", [*chain(*some)])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one."""
        connection = self._db.conn
        if connection.in_transaction:
            with self._explained():
                yield
            return
        with self._explained():
            # A deferred transaction that reads first cannot wait for the write lock.
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                connection.commit()
            except BaseException:
                connection.rollback()
                raise
        if self._unpublished:
            self._publish(self._unpublished)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several reads that no writer comes between. Keep it short: writers wait for it."""
        self.query("BEGIN")
        try:
            yield
        finally:
            self._db.conn.rollback()

    def _connect(self, path: Path, mode: str) -> None:
        # It loads pandas if that is installed, which only those who open a file should wait for.
        from sqlite_utils import Database

        with self._explained():
            connection = sqlite3.connect(
                f"{path.absolute().as_uri()}?mode={mode}",
                uri=True,
                timeout=LOCK_WAIT_SECONDS,
                isolation_level=None,
            )
            self._db = Database(connection, execute_plugins=False)

    def _check_format(self) -> None:
        if self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise ForkloreError(f"{self.path} is an SQLite file, but not a Forklore campaign")
        [(version,)] = self.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ForkloreError(
                f"{self.path} has format {version}, and this Forklore reads up to format "
                f"{FORMAT_VERSION}; upgrade Forklore to open it"
            )
        with self._explained():
            missing = sorted(APPEND_ONLY.keys() - self._db.table_names())
        if missing:
            raise DamagedLog(f"{self.path} is damaged: its '{missing[0]}' table is missing")
        for table in APPEND_ONLY:
            # Everything is found and ordered by these keys, so without one the answers are wrong.
            key = self.query("SELECT name, upper(type) FROM pragma_table_info(?) WHERE pk", table)
            if key != [("id", "INTEGER")]:
                raise DamagedLog(f"{self.path} is damaged: its '{table}' table has lost its key")
        # No hash says which head is a branch's latest, so a damaged index could pick another.
        self.check_pages("heads")

    def _publish(self, draft: Path) -> None:
        self._db.close()
        if self.path.exists() and not self._overwrite:
            raise _already_exists(self.path)
        try:
            # The journal of a file that is being replaced would be played into the new one.
            Path(f"{self.path}-journal").unlink(missing_ok=True)
            draft.replace(self.path)
        except OSError as error:
            raise ForkloreError(f"{self.path} cannot be written: {error.strerror}") from None
        self._unpublished = None
        self._connect(self.path, "rw")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if cause := _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise ForkloreError(f"{self.path} {cause}") from None
            raise DamagedLog(f"{self.path} is damaged: {str(error)[:120]}") from None


def _already_exists(path: Path) -> ForkloreError:
    return ForkloreError(f"{path} already exists; choose another name, or pass --overwrite")
