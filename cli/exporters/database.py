"""Creating an SQLite file of exported tables, whole or not at all."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from forklore.events.atomic_write import Replacement
from forklore.events.databases import connect, explained, is_sqlite, publish
from forklore.events.errors import ForkloreError

APPLICATION_ID = int.from_bytes(b"FkTb")


@contextmanager
def new_tables(path: Path) -> Iterator[Database]:
    """A campaign's file may have just such a name, so only an earlier export is ever replaced."""
    with closing(Replacement(path)) as replacement, explained(path):
        _require_replaceable(path)
        connection = connect(replacement.draft, "rwc")
        with Database(connection, execute_plugins=False) as db, db.atomic():
            replacement.keep_mode()
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            yield db
        _require_replaceable(path)  # the work may have taken hours
        publish(replacement)


def _require_replaceable(path: Path) -> None:
    if is_sqlite(path):
        with closing(connect(path)) as db:
            if db.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,):
                return
    if path.exists() and path.stat().st_size:
        raise ForkloreError(f"{path} exists, and --sqlite did not write it; choose another name")
