"""A file of tables, which appears whole or not at all."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from forklore.events.atomic_write import Replacement
from forklore.events.databases import connect, explained, is_sqlite, publish
from forklore.events.errors import ForkloreError

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = int.from_bytes(b"FkTb")


@contextmanager
def new_tables(path: Path) -> Iterator["Database"]:
    """Its name is just like a campaign's, so it replaces only an earlier file of its own kind."""
    with closing(Replacement(path)) as replacement, explained(path):
        _require_replaceable(path)
        with connect(replacement.draft, create=True) as db, db.atomic():
            replacement.keep_mode()
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            yield db
        _require_replaceable(path)  # the work may have taken hours
        publish(replacement)


def _require_replaceable(path: Path) -> None:
    if is_sqlite(path):
        with connect(path) as db:
            if db.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,):
                return
    if path.exists() and path.stat().st_size:
        raise ForkloreError(f"{path} exists, and --sqlite did not write it; choose another name")
