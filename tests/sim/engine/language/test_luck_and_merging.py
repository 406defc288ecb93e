from fractions import Fraction

import pytest

from forklore import sim
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.play.every_way import every_way
from forklore.sim.engine.play.next_step import play_step
from support.campaigns import scenario
from support.rules import only
from support.scripts import CAST, played, rules_with, settings

TRACKER = '''
until = "counters.position == 1 or counters.position == 6"
schedule = """
let die = 1d6
counters.position += (die > counters.position) - (die < counters.position)
"""
counters.position = { start = 3 }
metrics.won = "counters.position == 6"
'''

DUEL = '''
until = "any(x in everyone if x.health == 0)"
schedule = """
let lead = 1d6 + characters.a.interact - (1d6 + characters.b.interact)
let loser = if(lead > 0, characters.b, characters.a)
loser.health -= abs(lead)
"""
characters.a.stats.interact = 3
characters.b.stats.interact = 3
counters.health = { per = "character", start = 5, min = 0 }
metrics.won = "characters.b.health == 0"
'''


def test_the_tracker_as_a_script_has_its_exact_figures():
    metrics = sim.solve(scenario(TRACKER)).metrics
    assert metrics["days"].mean == pytest.approx(21)
    assert metrics["won"].mean == pytest.approx(15 / 32)


@pytest.mark.parametrize(
    ("lead", "won", "rounds"), [(0, 0.5, 3.834), (1, 0.8259, 3.487), (2, 0.9710, 2.786)]
)
def test_the_duel_as_a_script_has_its_exact_figures(lead, won, rounds):
    metrics = sim.solve(scenario(DUEL, {"characters.a.stats.interact": 3 + lead})).metrics
    assert (round(metrics["won"].mean, 4), round(metrics["days"].mean, 3)) == (won, rounds)


def luck(table):
    rolls = {}
    for roll in only(table.events, DiceRolled):
        rolls.setdefault((roll.actor, roll.purpose), []).append(roll.total)
    return rolls


def test_adding_or_moving_a_roll_leaves_the_luck_of_other_purposes_alone():
    lines = [
        "let hit = 1d1000",
        "counters.out += 1d1000",
        "note_down(n = 1d1000)",
        "if 1d1000: pass",
    ]
    schedule = "repeat 3:\n  for x in everyone: x.act()"
    before = luck(played(schedule, act="\n".join(lines), note_down="pass"))
    moved = "\n".join(["let extra = 3d6", *reversed(lines)])
    after = luck(played(f"let first = 1d6\n{schedule}", act=moved, note_down="pass"))
    assert {purpose for _, purpose in before} == {"act.hit", "act.out", "act.n", "act.if"}
    assert before.items() < after.items()


def worlds_after_a_step(script):
    return {step.world for step, _, _ in every_way(rules_with(script).start, play_step)}


@pytest.mark.parametrize(
    ("later", "worlds"),
    [
        ("pass", 1),
        ("r = 1d6\ncounters.out = r", 1),
        ("counters.out = r.count(6)", 4),
        ("if day > 1: counters.out = r", 16),
        ("counters.out = r[1]", 56),
    ],
)
def test_a_pause_keeps_only_what_will_be_read_so_that_equal_worlds_merge(later, worlds):
    script = f"let r = 3d6\nlet spent = r + 1\nrepeat 1: pass\n{later}"
    assert len(worlds_after_a_step(script)) == worlds


def test_a_roll_is_read_no_further_than_the_script_reads_it():
    start = rules_with("let r = 10d6\ncounters.out = r.count(6)").start
    chances = [chance for _, _, chance in every_way(start, play_step)]
    assert (len(chances), min(chances)) == (11, Fraction(1, 6**10))


def test_a_long_list_is_logged_once_and_not_at_each_pause(tmp_path):
    script = "for n in 5001..5100:\n  act()\n  counters.out += n"
    db, game = tmp_path / "c.db", scenario(CAST, settings(script, act="repeat 1: pass"))
    sim.run(game, seed=1, db=db)
    pauses = [str(event.data) for event in sim.log(db, type="schedule.advanced")]
    assert len(pauses) > 200
    assert sum("5050, 5051" in pause for pause in pauses) == 1
    assert sim.fork(db, "again", at=200).metrics["counters.out"] == sum(range(5001, 5101))
