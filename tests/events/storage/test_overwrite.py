"""A new campaign takes an old one's place, and only its place."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from forklore import sim
from forklore.events import ForkloreError
from forklore.events.databases import uri
from forklore.events.storage.store import Store
from support.campaigns import scenario

posix = pytest.mark.skipif(os.name != "posix", reason="it needs links, pipes or modes")


@pytest.fixture
def old(here):
    sim.run(scenario(), seed=1, db="c.db")
    return here / "c.db"


def replace(path):
    sim.run(scenario(), seed=2, db=path, overwrite=True)


def seed_of(path):
    assert sim.verify(path).verdict == "pass"
    return next(sim.log(path)).data["seed"]


@pytest.mark.parametrize("remains", ["whole", "damaged", "deleted"])
def test_a_write_ahead_log_that_a_killed_viewer_left_is_not_played_into_it(old, here, remains):
    with closing(sqlite3.connect(old)) as viewer:
        viewer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE mine (a); VACUUM")
        for suffix in ("", "-wal", "-shm"):
            shutil.copy(f"c.db{suffix}", f"left.db{suffix}")
    if remains == "damaged":
        Path("left.db").write_text("no database")
    elif remains == "deleted":
        Path("left.db").unlink()
    replace("left.db")
    assert [path.name for path in here.glob("left*")] == ["left.db"]
    assert seed_of("left.db") == 2


@pytest.mark.parametrize(
    "sql", ["BEGIN IMMEDIATE", "PRAGMA journal_mode = WAL; SELECT * FROM heads"]
)
def test_a_campaign_that_another_program_is_using_stays(old, here, monkeypatch, sql):
    monkeypatch.setattr("forklore.events.databases.LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(old, isolation_level=None)) as other:
        other.executescript(sql)
        with pytest.raises(ForkloreError, match="locked by another program"):
            replace(old)
    assert list(here.iterdir()) == [old]
    assert seed_of(old) == 1


@posix
def test_a_writer_whose_campaign_was_replaced_is_told_so(old):
    with Store.open(old) as stale:
        replace(old)
        with pytest.raises(ForkloreError, match="replaced meanwhile"):
            stale.fork("side", stale.history(), 3)


@posix
def test_a_link_stays_a_link_and_a_private_file_private(old, here):
    (here / "link.db").symlink_to(old)
    old.chmod(0o600)
    replace("link.db")
    assert (here / "link.db").is_symlink()
    assert (seed_of(old), stat.S_IMODE(old.stat().st_mode)) == (2, 0o600)


@posix
def test_a_pipe_is_not_replaced(here):
    os.mkfifo("pipe.db")
    with pytest.raises(ForkloreError, match="is a pipe"):
        replace("pipe.db")
    assert (here / "pipe.db").is_fifo()


@posix
@pytest.mark.parametrize("name", [r"\\server\share\c.db", r"C:\My games\50% #1?é.db"])
def test_sqlite_is_given_a_windows_path_as_it_is(here, name):
    """Here a backslash is a letter like any other, so the file's name shows what SQLite read."""
    sqlite3.connect(uri(PureWindowsPath(name)), uri=True).close()
    assert [path.name for path in here.iterdir()] == [name]
