"""A full disk, a read-only file or folder, and a locked file: a clear error, and nothing changed."""

import ctypes
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from forklore import sim
from support.campaigns import SMALL
from torture.children import FORKS, Child, attempt

pytestmark = FORKS

# Each command, with the file that it writes.
APPENDING = {
    "run c.db": "c.db",
    "fork c.db side --at 2 --seed 2": "c.db",
    f"record c.db note text={'x' * 9000}": "c.db",
    "undo c.db": "c.db",
    "amend c.db 3=1,1": "c.db",
    "import l.csv --db c.db": "c.db",
}
REPLACING = {
    "export c.db --out old.jsonl": "old.jsonl",
    "export c.db --csv --out l.csv": "l.csv",
    "new s.toml --template heist --overwrite": "s.toml",
}
REPLACING_CAMPAIGNS = {
    "run s.toml --seed 2 --db c.db --overwrite": "c.db",
    "import old.jsonl --db c.db --overwrite": "c.db",
}
CREATING = {
    "run s.toml --seed 2 --db new.db": "new.db",
    "start s.toml --seed 2 --db new.db": "new.db",
    "import old.jsonl --db new.db": "new.db",
    "import l.csv --scenario s.toml --db new.db": "new.db",
    "export c.db --out new.jsonl": "new.jsonl",
    "export c.db --sqlite new.sqlite": "new.sqlite",
    "new new.toml": "new.toml",
    "check s.toml --update --runs 20 --workers 1": "s.baseline.json",
}
WRITERS = APPENDING | REPLACING | REPLACING_CAMPAIGNS | CREATING


def each(writers):
    return pytest.mark.parametrize("line", writers, ids=lambda line: line[:45])


def files(folder=Path()):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    (folder / "s.toml").write_text(SMALL)
    (folder / "l.csv").write_text("action,actor\n" + "sneak,bo\n" * 20)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in [
            "start s.toml --seed 1 --db c.db",
            "record c.db sneak actor=ana --dice 2,6",
            "export c.db --out old.jsonl",
            "record c.db sneak actor=bo",
        ]:
            assert attempt(line) == (0, "")
    return folder


@pytest.fixture
def before(original, here):
    shutil.copytree(original, here, dirs_exist_ok=True)
    return files()


@pytest.fixture
def rehearsed(line, before, here):
    """With nothing in its way, the command works, and leaves no file but its own."""
    assert attempt(line) == (0, "")
    changed = {name for name, content in files().items() if content != before.get(name)}
    assert changed == {WRITERS[line]}
    written = Path(WRITERS[line])
    size = written.stat().st_size
    if written.suffix == ".db":
        assert sim.verify(written).verdict == "pass"
    written.write_bytes(before[written.name]) if written.name in before else written.unlink()
    return size


def assert_refused(line, result, causes, before):
    code, errors = result
    assert (code, len(errors.splitlines())) == (2, 1), errors
    assert errors.startswith(f"error: {WRITERS[line]} ")
    assert any(cause in errors for cause in causes), errors
    assert files() == before


def fill_disk_at(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@each(WRITERS)
def test_a_full_disk(line, before, rehearsed, size):
    # A full disk lets a file be overwritten and this limit does not, so none falls inside an old one.
    grows = rehearsed > len(before["c.db"])
    early = range(0, 8000, size(5000, 500))
    late = range(len(before["c.db"]), rehearsed, 2048) if grows else []
    anywhere = range(0, rehearsed, rehearsed // size(2, 20))
    for room in [*early, *late[: size(1, None)]] if line in APPENDING else anywhere:
        [result] = Child([line], first=partial(fill_disk_at, room)).wait()
        assert_refused(line, result, ["disk full", "too large"], before)


def heed_permissions():
    """Root gives up only its power to ignore them. As another user, it might not find Python."""
    if os.geteuid() == 0 and sys.platform == "linux":
        libc, dac_override = ctypes.CDLL(None), 1 << 1
        header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        libc.capget(header, sets)
        sets[:3] = [bits & ~dac_override for bits in sets[:3]]
        libc.capset(header, sets)


def attempt_with_read_only(path, lines):
    def first():
        heed_permissions()
        assert not os.access(path, os.W_OK)

    mode = path.stat().st_mode
    path.chmod(mode & ~0o222)
    try:
        results = Child(lines, first).wait()
    finally:
        path.chmod(mode)
    if not results and os.geteuid() == 0:
        pytest.skip("nothing is read-only to root here")
    return results


@each(APPENDING | REPLACING | REPLACING_CAMPAIGNS)
def test_a_read_only_file(line, before):
    [result] = attempt_with_read_only(Path(WRITERS[line]), [line])
    assert_refused(line, result, ["read-only"], before)


@each(WRITERS)
def test_a_read_only_folder(line, before, here):
    [result] = attempt_with_read_only(here, [line])
    assert_refused(line, result, ["read-only", "Permission denied", "its folder"], before)


@pytest.mark.parametrize("path", ["c.db", "."])
def test_what_is_read_only_can_be_read(path, before):
    lines = [f"{command} c.db" for command in ("show", "replay", "log", "verify", "export")]
    assert attempt_with_read_only(Path(path), lines) == [(0, "")] * len(lines)


@contextmanager
def another_program(sql):
    holding = (
        "import sqlite3; db = sqlite3.connect('c.db', isolation_level=None);"
        f"db.executescript({sql!r}); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "-c", holding], **pipes) as program:
        assert program.stdout.readline()
        yield
        program.communicate(b"\n")


@pytest.mark.parametrize(
    "sql", ["BEGIN EXCLUSIVE", "BEGIN IMMEDIATE", "BEGIN; SELECT count(*) FROM events"]
)
def test_a_locked_file(sql, before, monkeypatch):
    monkeypatch.setattr("forklore.events.databases.LOCK_WAIT_SECONDS", 0.01)
    with another_program(sql):
        for line in APPENDING:
            assert_refused(line, attempt(line), ["is locked by another program"], before)
    assert attempt("undo c.db") == (0, "")
