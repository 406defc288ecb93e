from unittest.mock import Mock

import pytest

from forklore import sim
from forklore.events import ForkloreError
from forklore.sim.campaign.stored import snapshots as saving
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.loading.scenario import rules_of
from forklore.sim.engine.play.game import Game
from support.campaigns import records, rehash, scenario, tamper


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots.SNAPSHOT_EVERY", 10)
    sim.run(scenario(), seed=5, db=tmp_path / "c.db")
    return tmp_path / "c.db"


@pytest.mark.parametrize("snapshots", [True, False])
def test_the_projected_world_equals_the_live_one_at_every_event(db, monkeypatch, snapshots):
    live, boundaries, apply = {}, {}, Step.apply
    game, seq = Game.new(rules_of(scenario()), 5), 0

    def watch(step, event):
        apply(step, event)
        live[seq + len(step.events)] = step.world

    monkeypatch.setattr(Step, "apply", watch)
    while not game.ended:
        seq += len((game.advance() if seq else game.begin("test")).events)
        boundaries[seq] = game.progress

    assert tamper(db, "SELECT count(*) FROM snapshots")[0][0] > 5
    with opened(db, "main") as timeline:
        assert len(timeline.history) == seq
        for at in range(1, seq + 1):
            cursor = timeline.cursor(at, snapshots)
            assert cursor.world == live[max(changed for changed in live if changed <= at)]
            assert at not in boundaries or cursor.progress == boundaries[at]


def test_points_and_ranges(db):
    reset = next(event for event in sim.log(db, type="day.reset") if event.day == 2)
    assert sim.show(db, at="day:3").seq == reset.seq
    assert sim.show(db, at="day:1").seq == 1
    assert {event.day for event in sim.log(db, first="day:2", last="day:3")} == {2, 3}
    assert [event.seq for event in sim.log(db, first=4, last=6)] == [4, 5, 6]
    for point, cause in [
        (0, "no event 0"),
        ("day:9", "days 1 to 4"),
        ("mark:x", "no mark"),
        ("noon", "no point"),
    ]:
        with pytest.raises(ForkloreError, match=cause):
            sim.show(db, at=point)


def test_why_lists_each_change_with_the_dice_behind_it(db):
    changes = [
        event for event in sim.log(db, type="counter.changed") if event.data["counter"] == "loot"
    ]
    _, *lines = sim.why(db, "counters.loot")
    assert [line.seq for line in lines] == [event.seq for event in changes]
    assert all(line.seq - 1 in line.answers for line in lines)
    with pytest.raises(ForkloreError, match=r"did you mean 'counters\.loot'"):
        list(sim.why(db, "counters.lot"))


@pytest.mark.parametrize(
    ("sql", "seq", "cause"),
    [
        ("UPDATE events SET data = data || ' ' WHERE seq = 17", 17, "edited"),
        ("UPDATE events SET data = '{}' WHERE seq = 1", 1, "edited"),
        ("DELETE FROM events WHERE seq = 17", 17, "missing"),
        ("DELETE FROM events WHERE seq >= 40", 40, "cut short"),
        ("DELETE FROM events", 1, "cut short"),
    ],
)
def test_verify_names_the_first_bad_event(db, sql, seq, cause):
    tamper(db, sql)
    found = sim.verify(db)
    assert (found.verdict, found.seq) == ("fail", seq)
    assert f"event {seq} " in found.message
    assert cause in found.message


def test_verify_finds_damage_on_any_branch(db):
    sim.fork(db, "side", at=20, seed=1)
    tamper(db, "DELETE FROM events WHERE id = (SELECT max(id) FROM events)")
    assert "of branch 'side' is missing" in sim.verify(db).message


@pytest.mark.parametrize(
    ("kind", "field"), [("dice.rolled", "total"), ("tracker.moved", "position")]
)
def test_verify_catches_a_forger_who_mends_the_chain(db, kind, field):
    seq = next(record.seq for record in records(db) if record.type == kind)
    tamper(db, f"UPDATE events SET data = json_set(data, '$.{field}', 99) WHERE seq = ?", seq)
    rehash(db)
    found = sim.verify(db)
    assert (found.verdict, found.seq, "does not follow from the rules" in found.message) == (
        "fail",
        seq,
        True,
    )


def test_a_larger_world_is_kept_less_often(db, monkeypatch):
    [(often, smallest)] = tamper(db, "SELECT count(*), min(length(data)) FROM snapshots")
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots._LARGE", smallest)
    shown = sim.show(db)
    sim.run(scenario(), seed=5, db=db, overwrite=True)
    assert 0 < tamper(db, "SELECT count(*) FROM snapshots")[0][0] <= often // 2
    assert sim.show(db) == shown


def test_a_large_world_is_not_written_out_only_to_be_thrown_away(db, monkeypatch):
    [(often,)] = tamper(db, "SELECT count(*) FROM snapshots")
    monkeypatch.setattr(saving, "_LARGE", 1)
    monkeypatch.setattr(saving, "save_state", spy := Mock(wraps=saving.save_state))
    sim.run(scenario(), seed=5, db=db, overwrite=True)
    assert spy.call_count == 1 < often


def test_a_change_of_settings_is_followed_by_a_snapshot_which_an_import_makes_too(here):
    sim.run(scenario(), seed=5, db="c.db")
    sim.fork("c.db", "longer", settings={"days": 5})
    [change] = sim.log("c.db", branch="longer", type="settings.changed")
    sim.restore(sim.export("c.db"), "copy.db")
    assert tamper("c.db", "SELECT seq FROM snapshots") == [(change.seq,)]
    assert tamper("copy.db", "SELECT * FROM snapshots") == tamper("c.db", "SELECT * FROM snapshots")


def test_a_damaged_snapshot_is_passed_over_and_rebuilt(db):
    sound, shown = tamper(db, "SELECT * FROM snapshots ORDER BY seq"), sim.show(db)
    tamper(db, "UPDATE snapshots SET data = replace(data, '\"position\":', '\"position\":1')")
    assert sim.show(db) == shown
    assert f"Rebuilt {len(sound)} damaged or outdated snapshots" in sim.verify(db).message
    assert tamper(db, "SELECT * FROM snapshots ORDER BY seq") == sound


def test_verify_fails_on_snapshots_with_wrong_worlds_and_right_checksums_and_mends_them_all(db):
    sound = tamper(db, "SELECT seq, data FROM snapshots ORDER BY seq")
    sim.fork(db, "side", at=50, seed=1)
    with opened(db, "main") as timeline:
        timeline.replace_snapshots(
            {seq: data.replace('"position":', '"position":1') for seq, data in sound}
        )
    found = sim.verify(db)
    assert (found.verdict, found.seq) == ("fail", sound[0][0])
    assert f"{len(sound)} snapshots held a wrong world" in found.message
    assert sim.verify(db).message.endswith("follow from the rules.")
