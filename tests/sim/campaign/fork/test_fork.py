import pytest

from forklore import sim
from forklore.events import ForkloreError
from support.campaigns import EVERY_OR_EACH_KIND, points, records, scenario


@pytest.fixture
def db(tmp_path):
    sim.run(scenario(), seed=5, db=tmp_path / "c.db")
    return tmp_path / "c.db"


def first(db, type, branch="main", **data):
    return next(e for e in sim.log(db, type=type, branch=branch) if data.items() <= e.data.items())


def another_face(roll):
    return roll.data["total"] % 12 + 1


@pytest.mark.parametrize("which", EVERY_OR_EACH_KIND)
def test_a_fork_with_no_change_reproduces_its_parent_from_any_event(db, which):
    roll = list(sim.log(db, type="dice.rolled"))[-1]
    sim.fork(db, "a", answers={roll.seq: another_face(roll)})
    sim.fork(db, "b", branch="a", at=12, settings={"trackers.plan.repel": True})
    sim.fork(db, "c", branch="b", at="day:3", seed=99)
    before = {name: records(db, name) for name in ("main", "a", "b", "c")}
    assert {"settings.changed", "seed.changed"} < {record.type for record in before["c"]}
    assert first(db, "dice.rolled", "c", source="override")

    for seq in points(before["c"], which):
        sim.fork(db, f"at-{seq}", branch="c", at=seq)
        assert records(db, f"at-{seq}") == before["c"]
    assert {name: records(db, name) for name in before} == before
    assert sim.verify(db).verdict == "pass"


def test_an_override_leaves_the_past_and_unrelated_luck_alone(db):
    def plans_rolls(branch):
        rolls = sim.log(db, type="dice.rolled", branch=branch)
        return [
            (e.day, e.data)
            for e in rolls
            if e.data["purpose"] == "trackers.plan" or e.data["actor"] == "bo"
        ]

    roll = first(db, "dice.rolled", actor="ana", purpose="sneak")
    total = 1 if roll.data["total"] >= 4 else 6
    sim.fork(db, "other", answers={roll.seq: total})

    assert first(db, "dice.rolled", "other", source="override").data["total"] == total
    assert records(db, "other")[: roll.seq - 1] == records(db)[: roll.seq - 1]
    assert plans_rolls("other") == plans_rolls("main")
    difference = sim.diff(db, "main", "other")
    assert difference.first_difference == roll.seq
    assert "counters.loot" in [change.path for change in difference.changes]


def test_every_kind_of_answer_can_be_overridden(db):
    roll, choice = first(db, "dice.rolled", expression="2d6kh"), first(db, "choice.made")
    for name, seq, answer, key, logged in [
        ("faces", roll.seq, "3,4", "faces", [3, 4]),
        ("choice", choice.seq, "BO", "choice", "bo"),
        ("chance", first(db, "chance.taken").seq, False, "result", "no"),
        ("card", first(db, "card.drawn").seq, "qh", "card", "QH"),
    ]:
        sim.fork(db, name, answers={seq: answer}, stop=True)
        [event] = sim.log(db, branch=name, first=seq, last=seq)
        assert (event.data[key], event.data["source"]) == (logged, "override")
    assert sim.verify(db).verdict == "pass"


def test_an_impossible_answer_is_refused_and_nothing_is_written(db):
    d12, (drawn, again, *_) = (
        first(db, "dice.rolled", expression="d12"),
        sim.log(db, type="card.drawn"),
    )
    before = db.read_bytes()
    for seq, answer, cause in [
        (d12.seq, 13, "cannot total 13; it gives 1 to 12"),
        (d12.seq, "3,4", "takes 1 of the 2 faces"),
        (d12.seq, "high", "is no roll"),
        (again.seq, drawn.data["card"], "not in the pile"),
        (first(db, "choice.made").seq, "anna", "did you mean 'ana'"),
        (d12.seq + 1, 1, f"not a roll, a draw or a choice; the nearest is event {d12.seq}"),
        (9999, 1, "no event 9999"),
    ]:
        with pytest.raises(ForkloreError, match=cause):
            sim.fork(db, "no", answers={seq: answer})
    assert db.read_bytes() == before


def test_a_setting_is_an_event_that_applies_from_the_next_step_boundary(db):
    roll = next(
        e for e in sim.log(db, type="dice.rolled", first="day:2") if e.data["expression"] == "d12"
    )
    forked = sim.fork(db, "d20", at=roll.seq, settings={"trackers.plan.sides": 20})
    changed = first(db, "settings.changed", "d20")
    rolls = [
        e
        for e in sim.log(db, type="dice.rolled", branch="d20")
        if e.data["purpose"] == "trackers.plan"
    ]

    assert (changed.step, changed.data["changes"]) == (roll.step + 1, {"trackers.plan.sides": 20})
    assert f"event {changed.seq}" in forked.notes[0]
    assert [e.data["expression"] for e in rolls] == ["d12", "d12", "d20", "d20"]


def test_a_system_can_be_turned_on_and_the_horizon_moved(db):
    forked = sim.fork(db, "more", settings={"days": 6, "missions.success": 1})
    assert forked.metrics["days"] == 6
    assert [event.day for event in sim.log(db, branch="more", type="mission.began")] == [5, 6]


@pytest.mark.parametrize(
    "setting",
    [
        {"trackers.plan.start": 4},
        {"counters.loot.start": 9},
        {"characters.cy": {"name": "Cy"}},
        {"seed": 3},
    ],
)
def test_a_starting_value_is_refused(db, setting):
    with pytest.raises(sim.Refused, match="can no longer apply"):
        sim.fork(db, "no", at="day:2", settings=setting)


def test_a_change_after_the_end_is_refused(db):
    with pytest.raises(sim.Refused, match="has ended"):
        sim.fork(db, "no", settings={"trackers.plan.repel": True})


def test_a_stopped_fork_finishes_its_step_and_can_be_resumed(db):
    roll = first(db, "dice.rolled")
    stopped = sim.fork(db, "short", at=roll.seq, stop=True)
    assert stopped.events == max(record.seq for record in records(db) if record.step == roll.step)
    sim.resume(db, branch="short")
    assert records(db, "short") == records(db)
