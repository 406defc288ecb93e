import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlite_utils import Database

from forklore.events import DamagedLog, ForkloreError, StaleWriter
from forklore.events.envelope import Draft
from forklore.events.storage.snapshots import Snapshot
from forklore.events.storage.store import NOTHING, Store
from support.campaigns import tamper


def drafts(*texts):
    return [
        Draft(step, 1 + step // 2, "note.made", 1, f'"{text}"') for step, text in enumerate(texts)
    ]


def texts(history):
    return "".join(record.data.strip('"') for record in history)


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "c.db") as store:
        store.append("main", NOTHING, drafts(*"abcde"))
        yield store


def test_a_fork_copies_nothing_and_leaves_its_parent_alone(store):
    head = store.fork("side", store.history(), 3)
    assert tamper(store.path, "SELECT count(*) FROM events") == [(5,)]
    store.append("side", head, drafts(*"xy"))
    store.append("deep", store.fork("deep", store.history("side"), 4), drafts("z"))
    store.append("early", store.fork("early", store.history("deep"), 1), drafts("q"))
    store.append("main", store.head(), drafts("f"))
    told = {branch.name: texts(store.history(branch.name)) for branch in store.branches()}
    assert told == {"main": "abcdef", "side": "abcxy", "deep": "abcxz", "early": "aq"}
    assert store.history("deep").shared_with(store.history("side")) == 4
    viewed = tamper(store.path, "SELECT data FROM branch_events WHERE branch = 'deep' ORDER BY seq")
    assert "".join(data.strip('"') for (data,) in viewed) == "abcxz"


def test_a_rewind_keeps_the_old_line_reachable(store):
    store.append("main", store.rewind(store.history(), 2), drafts("x"))
    assert (texts(store.history()), texts(store.history("main.was-1"))) == ("abx", "abcde")


def test_a_stale_writer_is_refused(store):
    head = store.head()
    with Store.open(store.path) as other:
        other.append("main", head, drafts("f"))
    with pytest.raises(StaleWriter):
        store.append("main", head, drafts("g"))
    assert texts(store.history()) == "abcdef"


@pytest.mark.parametrize("table", ["events", "heads", "lines", "branches"])
@pytest.mark.parametrize(
    "sql",
    ["UPDATE {0} SET id = id", "DELETE FROM {0}", "INSERT OR REPLACE INTO {0} SELECT * FROM {0}"],
)
def test_plain_sqlite_cannot_rewrite_history(store, table, sql):
    with (
        closing(sqlite3.connect(store.path)) as connection,
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
    ):
        connection.execute(sql.format(table))


@pytest.mark.parametrize("column", ["data", "type", "day", "step", "seq", "version", "hash"])
def test_reading_names_an_edited_event(store, column):
    tamper(store.path, f"UPDATE events SET {column} = 7 WHERE id = 3")
    with pytest.raises(DamagedLog, match=r"event 3 .* edited"):
        list(store.history())


def test_a_new_file_appears_whole_or_not_at_all(tmp_path):
    with Store.create(tmp_path / "c.db"):
        assert not (tmp_path / "c.db").exists()
    assert list(tmp_path.iterdir()) == []


def test_a_file_is_replaced_only_on_request(store):
    with pytest.raises(ForkloreError, match="--overwrite"):
        Store.create(store.path)


def test_a_mistyped_path_is_not_created(tmp_path):
    with pytest.raises(ForkloreError, match="no such file"):
        Store.open(tmp_path / "typo.db")
    assert list(tmp_path.iterdir()) == []


def test_a_newer_format_is_refused_by_name(store):
    tamper(store.path, "PRAGMA user_version = 2")
    with pytest.raises(ForkloreError, match=r"format 2.*upgrade"):
        Store.open(store.path)


def test_a_missing_table_is_damage_and_not_an_empty_log(store):
    tamper(store.path, "DROP TABLE events")
    with pytest.raises(DamagedLog, match="'events' table is missing"):
        Store.open(store.path)


def test_a_locked_file_is_named_and_left_sound(store, monkeypatch):
    monkeypatch.setattr("forklore.events.databases.LOCK_WAIT_SECONDS", 0.01)
    with (
        Store.open(store.path) as second,
        store.transaction(),
        pytest.raises(ForkloreError, match="locked"),
    ):
        second.append("main", second.head(), drafts("f"))
    assert texts(store.history()) == "abcde"


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")]
)
def test_a_file_that_cannot_be_written_is_named_and_left_sound(store, pragma, cause):
    store.file.query(f"PRAGMA {pragma}")
    with pytest.raises(ForkloreError, match=cause):
        store.append("main", store.head(), drafts(*["x" * 1000] * 100))
    assert texts(store.history()) == "abcde"


def test_a_snapshot_belongs_to_one_past_and_one_version(store):
    main = store.history()
    store.snapshots.save(Snapshot(4, main[4].hash, "1", "{}"))
    store.append("side", store.fork("side", main, 3), drafts("x"))
    assert list(store.snapshots.places(main, "1", 1, 5)) == [4]
    assert list(store.snapshots.places(main, "2", 1, 5)) == []
    assert list(store.snapshots.places(store.history("side"), "1", 1, 4)) == []
    assert store.snapshots.load(main, "1", 4) == "{}"
    tamper(store.path, "UPDATE snapshots SET data = '[]'")
    assert store.snapshots.load(main, "1", 4) is None


def test_a_table_that_has_lost_its_key_is_damage(store):
    store.path.write_bytes(store.path.read_bytes().replace(b"INTEGER PRIMARY", b"INTEGGR PRIMARY"))
    with pytest.raises(DamagedLog, match="lost its key"):
        Store.open(store.path)


def test_a_new_file_is_laid_out_as_format_1_was(store):
    def layout(path):
        with Database(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            tables = {
                table.name: (
                    table.columns,
                    sorted((key.column, key.other_table) for key in table.foreign_keys),
                    sorted((index.columns, index.unique) for index in table.indexes),
                )
                for table in db.tables
            }
            views = {view.name: view.schema.partition(" AS")[2].split() for view in db.views}
            return tables, views, db.triggers_dict

    kept = Path(__file__).parents[2] / "promises/format_1/campaign.db"
    assert layout(store.path) == layout(kept)
