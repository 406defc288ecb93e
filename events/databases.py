"""SQLite files: recognising one, opening it, replacing it whole, and explaining its errors.

Only SQLite may open one. On POSIX, closing a file by any other means drops every lock that the
process holds on it, and another program then writes over what a thread here is writing.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from forklore.events.atomic_write import Replacement, unwritable
from forklore.events.errors import DamagedLog, ForkloreError

LOCK_WAIT_SECONDS = 10.0

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program; close it there and try again",
    sqlite3.SQLITE_READONLY: "is read-only, so nothing was written",
    sqlite3.SQLITE_READONLY_DBMOVED: "was moved or replaced meanwhile, so nothing was written",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full; what it held is safe",
    sqlite3.SQLITE_IOERR: "could not be read or written; is the disk full or disconnected?",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check its folder and permissions",
}


def is_sqlite(path: Path) -> bool:
    """A damaged database counts, and an empty file does not. It waits for no lock."""
    try:
        if not path.is_file():
            return False
        with closing(connect(path, "ro&immutable=1")) as connection:
            return bool(connection.execute("PRAGMA page_count").fetchone()[0])
    except OSError:
        return False
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        return _code(error) not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    """`mode` is SQLite's: only "rwc" creates the file. The caller begins each transaction."""
    address = f"{uri(path.absolute())}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)


def publish(replacement: Replacement) -> None:
    """Put a finished database in its place, once nobody is writing to the one that is there."""
    with explained(replacement.path), _held(replacement.target):
        try:
            # SQLite would play what an older file has left into the new one.
            for suffix in ("-journal", "-wal", "-shm"):
                Path(f"{replacement.target}{suffix}").unlink(missing_ok=True)
            replacement.finish()
        except OSError as error:
            raise unwritable(replacement.path, error) from None


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if cause := _CAUSES.get(_code(error)) or _CAUSES.get(_code(error) & 0xFF):
            raise ForkloreError(f"{path} {cause}") from None
        raise DamagedLog(f"{path} is damaged: {str(error)[:120]}") from None


def uri(path: PurePath) -> str:
    r"""The slashes are escaped too, or SQLite would refuse the server of `\\server\share`."""
    return f"file:{quote(os.fsencode(path), safe='')}"


@contextmanager
def _held(path: Path) -> Iterator[None]:
    """Keeps other programs out of a database, unless it is too damaged for them to be in it."""
    if not is_sqlite(path):
        yield
        return
    with closing(connect(path)) as connection:
        try:
            # Leaving a write-ahead log is refused while anyone else has the file open.
            connection.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _code(error) & 0xFF == sqlite3.SQLITE_BUSY:
                raise
        if os.name == "nt":
            connection.close()  # Windows replaces no file that is open, here or elsewhere
        yield


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0)
