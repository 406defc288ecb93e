import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from forklore import sim
from forklore.events import ForkloreError
from support.campaigns import EVERY_OR_EACH_KIND, SMALL, points, records, scenario

TABLE = """
[mutation]
[characters.ana]
stats = { boldly = 2 }
powers = ["pyrokinesis"]
[counters.gold]
[trackers.plan]
every = 2
[missions]
[actions.buy]
requires = "counters.gold >= 4"
do = [{ action = "change", counter = "gold", by = -4 }]
"""


@pytest.fixture
def db(tmp_path, played):
    return shutil.copy(played, tmp_path / "t.db")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Ana finds 5 gold, spends 4 of it on the next day, and then three days pass."""
    db = tmp_path_factory.mktemp("played") / "t.db"
    sim.start(scenario(TABLE), db, seed=1)
    sim.record(db, "change", {"counter": "gold", "by": "d6"}, dice=[5])
    sim.record(db, "end-day")
    sim.record(db, "buy")
    sim.record(db, "check", {"actor": "ana", "stat": "boldly", "difficulty": 8}, dice=[7])
    sim.record(db, "check", {"actor": "ana", "stat": "boldly", "difficulty": 8})
    sim.record(db, "end-day", {"days": 3}, dice=[6, 3])
    sim.record(db, "mark", {"label": "night", "date": "2026-03-12"})
    return db


def actions(db, branch="main"):
    return [event.data["action"] for event in sim.log(db, type="action.requested", branch=branch)]


def rolls(db, branch="main"):
    return [event.data["total"] for event in sim.log(db, type="dice.rolled", branch=branch)]


def seq_of(db, action):
    return next(
        event.seq
        for event in sim.log(db, type="action.requested")
        if event.data["action"] == action
    )


def test_a_recorded_campaign_stays_open_and_only_what_is_due_plays_by_itself(db):
    shown = sim.show(db, at="mark:night")
    assert (shown.day, shown.state["clock"]["ended"], shown.state["trackers"]["plan"]["rolls"]) == (
        5,
        None,
        2,
    )
    assert list(sim.log(db, type="mission")) == []
    assert shown.luck["ana"].expected == 6.5
    assert sim.verify(db).verdict == "pass"


@pytest.mark.parametrize(
    ("action", "arguments", "dice", "cause"),
    [
        ("buy", {}, [], "requires that counters.gold >= 4"),
        ("check", {"actor": "ana", "stat": "boldly", "difficulty": 8}, [13], "cannot show 13"),
        ("roll", {"expression": "2d6"}, [7], "needs more faces"),
        ("note", {"text": "hi"}, [3], "no use for the dice 3"),
        ("chek", {}, [], "did you mean 'check'"),
        ("add-character", {"id": "ana"}, [], "has a 'ana' already"),
        ("set", {"trackers.plan.start": 4}, [], "starting value"),
        ("mark", {"label": "x", "date": "12/3/26"}, [], "is no date"),
    ],
)
def test_an_illegal_action_is_refused_with_its_rule(db, action, arguments, dice, cause):
    before = db.read_bytes()
    with pytest.raises(ForkloreError, match=cause):
        sim.record(db, action, arguments, dice=dice)
    assert db.read_bytes() == before


@pytest.mark.parametrize("which", EVERY_OR_EACH_KIND)
def test_newcomers_and_settings_in_mid_campaign(db, which):
    sim.record(db, "add-character", {"name": "Bo Li", "stats.quietly": 3, "powers": ["omniglot"]})
    sim.record(db, "add-tracker", {"id": "coup", "sides": 12, "every": 1})
    sim.record(db, "raise-intensity", {"actor": "bo_li", "power": "omniglot"})
    sim.record(db, "set", {"days": 5})
    ended = sim.record(db, "end-day", {"days": 9}, dice=[12])
    state = sim.show(db).state
    assert (state["characters"]["bo_li"]["quietly"], state["trackers"]["coup"]["position"]) == (
        3,
        7,
    )
    assert (ended.metrics["days"], ended.metrics["finished"]) == (5, 1)
    for seq in points(log := records(db), which):
        sim.fork(db, f"at-{seq}", at=seq)
        assert records(db, f"at-{seq}") == records(db) == log
        assert sim.show(db, at=seq).seq == seq
    assert sim.verify(db).verdict == "pass"


def test_undo_erases_nothing_and_cannot_reroll(db):
    before = records(db)
    sim.record(db, "roll", {"expression": "9d100"})
    rolled = records(db)
    sim.undo(db)
    assert (records(db), records(db, "main.was-1")) == (before, rolled)
    sim.record(db, "roll", {"expression": "9d100"})
    assert records(db) == rolled
    assert sim.verify(db).verdict == "pass"


def test_undo_takes_a_long_action_back_whole(tmp_path):
    db = tmp_path / "k.db"
    sim.start(scenario("[knuckles]"), db, seed=1)
    assert (
        len({event.step for event in (sim.record(db, "knuckles", dice=[2, 3]) and sim.log(db))}) > 2
    )
    assert sim.undo(db).events == 1
    with pytest.raises(sim.Refused, match="nothing to undo"):
        sim.undo(db)


def test_amend_applies_all_that_came_since_and_lists_what_is_now_illegal(db):
    before, did, rolled = records(db), actions(db), rolls(db)
    amended = sim.amend(db, {3: 2})
    assert "(buy, day 2), which is no longer legal: 'buy' requires" in amended.notes[0]
    assert actions(db) == [action for action in did if action != "buy"]
    assert rolls(db) == [2, *rolled[1:]]
    assert (sim.show(db).day, records(db, "main.was-1")) == (5, before)
    assert sim.verify(db).verdict == "pass"


def test_a_fork_keeps_peoples_actions_while_they_stay_legal_and_then_goes_on_by_policy(db):
    sim.fork(db, "richer", answers={3: 6})
    assert (actions(db, "richer"), rolls(db, "richer")[1:]) == (actions(db), rolls(db)[1:])
    poorer = sim.fork(db, "poorer", answers={3: 1})
    assert f"event {seq_of(db, 'buy')} (buy, day 2)" in poorer.notes[0]
    assert actions(db, "poorer") == ["change", "end-day"]
    assert list(sim.log(db, type="mission.began", branch="poorer"))


def test_a_dropped_action_takes_its_dice_with_it(db):
    sim.fork(db, "without", drop=[seq_of(db, "check")])
    assert actions(db, "without").count("check") == 1
    assert [
        e.data["source"] for e in sim.log(db, type="dice.rolled", actor="ana", branch="without")
    ] == ["seed"]
    with pytest.raises(ForkloreError, match="its action is event 2"):
        sim.fork(db, "no", drop=[3])


def test_simulate_says_what_a_recorded_campaign_lacks(db):
    with pytest.raises(ForkloreError, match="no horizon"):
        sim.simulate(db)
    found = sim.simulate(db, settings={"days": 9}, runs=20)
    assert (found.metrics["days"].min, "no schedule" in found.notes[0]) == (9, True)


def test_sheets_are_rolled_up_before_the_first_action(tmp_path):
    toml = 'setup = [{ action = "change", counter = "loot", by = 7 }]\n' + SMALL
    sim.start(scenario(toml), tmp_path / "s.db", seed=1)
    assert sim.record(tmp_path / "s.db", "note", {"text": "hi"}).metrics["counters.loot"] == 7
    assert list(sim.log(tmp_path / "s.db", type="dice")) == []


def test_eight_writers_and_readers_at_once_lose_nothing(db):
    def write_and_read(number):
        sim.record(db, "note", {"text": str(number)})
        return sim.verify(db).verdict

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write_and_read, range(16))) == {"pass"}
    assert sorted(int(event.data["text"]) for event in sim.log(db, type="note.made")) == list(
        range(16)
    )
    assert [path.name for path in db.parent.iterdir()] == ["t.db"]


LOOT = """
days = 3
[counters.gold]
[actions.loot]
roll = "d6"
outcomes = [
  { when = "roll.total == 6", do = [{ action = "change", counter = "gold", by = "d12" }] },
  { when = "roll.total >= 4", do = [{ action = "change", counter = "gold", by = "d4" }] },
]
[[schedule]]
action = "loot"
"""


@pytest.mark.parametrize(
    ("dice", "right", "told"),
    [([2], 5, "Nobody had made"), ([6, 3], 5, "d12: face 3"), ([5, 3], 2, "no longer comes up")],
)
def test_a_corrected_action_is_kept_when_it_needs_other_dice(tmp_path, dice, right, told):
    db = tmp_path / "t.db"
    sim.start(scenario(LOOT), db, seed=1)
    sim.record(db, "loot", dice=dice)
    sim.record(db, "note", {"text": "Later."})
    forked = sim.fork(db, "other", answers={3: right})
    assert told in sim.amend(db, {3: right}).notes[0]
    assert (actions(db), rolls(db)[0]) == (["loot", "note"], right)
    assert rolls(db, forked.branch) == rolls(db)


def test_amend_lists_only_the_new_rolls_of_the_schedule(tmp_path):
    db = tmp_path / "t.db"
    sim.run(scenario(LOOT), db=db, seed=1)
    sim.amend(db, {2: 1})
    new, _, _ = sim.amend(db, {2: 5}).notes
    assert new.startswith("Nobody had made the roll for change (how much) (d4: ")
