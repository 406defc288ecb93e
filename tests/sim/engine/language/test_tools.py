"""Every tool works on a script."""

import json
from contextlib import suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, assume, given, reject, settings
from hypothesis import strategies as st

from forklore import sim
from forklore.events import ForkloreError
from forklore.sim.analysis.exact import solve
from forklore.sim.campaign.words import purpose_in_words
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.core.actions import RuleFailed
from support import random_scenarios
from support.campaigns import records
from support.rules import rules_of
from support.scripts import FIGHT


def stored(data, seed, folder):
    db = Path(folder) / "c.db"
    try:
        sim.run(sim.Scenario("made", random_scenarios.rules_from(data)), seed=seed, db=db)
    except RuleFailed:
        reject()
    return db


def test_any_scenario_is_stored_told_verified_and_forked_from_any_event(size):
    @settings(max_examples=size(2, 50), phases=[Phase.generate])  # shrinking takes minutes
    @given(random_scenarios.scenarios(), st.integers(0, 99))
    def check(data, seed):
        with TemporaryDirectory() as folder:
            db = stored(data, seed, folder)
            parent = records(db)
            for record in parent[:: size(1 + len(parent) // 3, 1)]:
                sim.fork(db, f"at-{record.seq}", at=record.seq)
                assert records(db, f"at-{record.seq}") == parent
            assert not [line for line in sim.replay(db) if "$" in line.text or "{t" in line.text]
            assert list(sim.why(db, "counters.gold"))
            for event in [one for one in sim.log(db) if one.type == "dice.rolled"][:1]:
                with suppress(RuleFailed):
                    sim.amend(db, {event.seq: event.data["total"]})
            assert sim.verify(db).verdict == "pass"

    check()


def test_the_solver_foresees_whatever_any_scenario_comes_to(size):
    @settings(max_examples=size(3, 200), phases=[Phase.generate])
    @given(random_scenarios.scenarios(solvable=True))
    def check(data):
        game = sim.Scenario("made", random_scenarios.rules_from(data))
        try:
            solved = solve.solved(game, budget=2000)
        except ForkloreError:
            reject()
        assume(not solved.unresolved)
        for seed in range(5):
            played = sim.run(game, seed=seed).metrics
            for name in ("counters.gold", "counters.alarm", "counters.hp"):
                assert played[name] in solved.metrics[name].distribution

    check()


@pytest.mark.parametrize(
    ("purpose", "words"),
    [
        ("schedule.tactic", "tactic"),
        ("schedule.if", "the day"),
        ("turn.return", "turn"),
        ("counters.hp.on_min.last_words", "hp last words"),
        ("decks.spells.cards.foe", "foe"),
    ],
)
def test_a_choice_is_put_without_where_its_script_stands(purpose, words):
    assert purpose_in_words(purpose, rules_of(FIGHT).start) == words


@pytest.fixture
def fight(forklore, here):
    (here / "fight.toml").write_text(FIGHT)
    return forklore


def test_the_story_of_a_recorded_action_is_in_the_tables_words(fight):
    fight("start fight.toml --db t.db")
    fight("record t.db attack actor=goblin_2 target=cleric --dice 13 --dice 5")
    told = fight("replay t.db --json").lines[-1]
    assert told["text"] == "Goblin 2 hits Cleric (17 against 15) for 5, leaving 5."
    roll = next(sim.log("t.db", type="dice.rolled"))
    fight(f"amend t.db {roll.seq}=6")
    assert "Goblin 2 misses Cleric (6 against 15)." in fight("replay t.db").out
    fight("verify t.db")


@pytest.mark.parametrize(
    "words",
    [
        ["do", "do=for x in characters.goblin: counters.rounds += 1d6"],
        ["test", "that=1", "on_success=repeat 2: counters.rounds += 1d6"],
        ["repeat", "times=2", 'do=[{ action = "change", counter = "rounds", by = "1d6" }]'],
    ],
)
def test_a_person_can_record_a_loop_of_their_own(fight, words):
    fight("start fight.toml --db t.db")
    fight("record t.db --dice 2 --dice 5", *words)
    assert sim.show("t.db").metrics["counters.rounds"] == 7
    parent = records("t.db")
    sim.fork("t.db", "between", at=next(sim.log("t.db", type="counter.changed")).seq)
    assert records("t.db", "between") == parent
    fight("verify t.db")


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        ("", "The end."),
        ("days = 1", "The end."),
        ("days = 2", "Time is up: the campaign ends after 2 days."),
        ('days = 1\nuntil = "day > 5"', "Time is up: the campaign ends after 1 day."),
    ],
)
def test_time_is_not_up_for_a_game_that_is_played_through_once(forklore, here, ending, told):
    (here / "once.toml").write_text(f'schedule = "let r = 1d6"\n{ending}')
    forklore("run once.toml --seed 1 --db t.db")
    assert forklore("replay t.db --json").lines[-1]["text"] == told


def test_a_reroll_is_told_by_its_dice_and_their_new_faces(forklore, here):
    script = "let r = 3d6\nreroll d in r if d < 3"
    (here / "again.toml").write_text(f'[actions.toss]\ndo = """{script}"""')
    forklore("start again.toml --db t.db")
    forklore("record t.db toss --dice 1,5,2 --dice 2,6")
    assert forklore("replay t.db --json").lines[-1]["text"].endswith(". Rerolled 2d6: 2, 6.")


def test_a_fight_is_played_with_real_dice_and_prompts_in_the_tables_words(fight, monkeypatch):
    fight("start fight.toml --db t.db")
    monkeypatch.setattr("sys.stdin", StringIO("20\n1\n2\nGoblin 2\n15\n6\nquit\n"))
    out = fight("play t.db").out
    for words in (
        "Cleric, for order: roll 1d20 + 0",
        "Cleric, to attack Goblin 2: roll 1d20 + 4",
        "Goblin 2 is out of action.",
    ):
        assert words in out
    assert "schedule" not in out
    fight("verify t.db")


def test_any_answer_of_a_fight_can_be_given_otherwise(fight):
    fight("run fight.toml --db f.db --seed 1")
    for event in [one for one in sim.log("f.db") if one.type in ANSWER_TYPES][2:6]:
        is_roll = event.type == "dice.rolled"
        sim.fork(
            "f.db", f"b{event.seq}", answers={event.seq: event.data["total"] if is_roll else "1"}
        )
        changed = list(sim.log("f.db", branch=f"b{event.seq}"))[event.seq - 1]
        assert changed.data["source"] == "override"
    fight("verify f.db")


def test_a_setting_can_replace_a_script_but_not_reshape_one_that_is_under_way(fight):
    deadly = "actions.attack.do=if actor.side == 'party': target.hp = 0"
    compared = fight("compare fight.toml --runs 10 --workers 1 --json --change", deadly).json
    assert compared["metrics"]["won"]["b"] == 1

    fight("run fight.toml --db f.db --seed 1")
    assert fight("fork f.db deadly --at 6 --json --set", deadly).json["metrics"]["won"] == 1
    refusal = fight("fork f.db other --at 12 --set schedule=pass", code=2).err
    assert "schedule is in the middle of being played" in refusal
    fight("verify f.db")


def test_a_fight_is_shown_explained_checked_and_searched_for_turning_points(fight):
    fight("run fight.toml --db f.db --seed 1")
    assert sim.show("f.db").state["characters"]["cleric"]["damage"] == "1d6 + 2"
    assert "Rounds rise from 0 to 1." in fight("why f.db counters.rounds").out
    assert "actions.attack.do" in json.dumps(fight("scenarios f.db --json").json["settings"])
    curve = fight("turning-points f.db --runs 4 --workers 1 --json").json["curve"]
    assert curve[-1]["mean"] == sim.show("f.db").metrics["won"]
    band = "balance.short={ metric = 'counters.rounds', max = 0.5 }"
    checked = fight(
        "check fight.toml --json --set", band, "--set", "schedule=counters.rounds = 1d2", code=1
    )
    assert checked.json["verdict"] == "fail"
