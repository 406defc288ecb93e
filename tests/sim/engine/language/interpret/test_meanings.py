"""Long loops, `day`, `.all`, `r.dice` and d66, each by its exact figure and on both engines."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from forklore import sim
from forklore.events import ForkloreError
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.blocks.basics import flow
from support.campaigns import scenario
from support.scripts import CAST, odds_of, played, rules_with, settings

both_engines = pytest.mark.parametrize("engine", ["python", "compiled"])


def batch(script, engine, changes=None, runs=2):
    game = scenario(CAST, settings(script, changes))
    return sim.simulate(game, runs=runs, engine=engine, workers=1).metrics


COUNTING = {"action": "change", "counter": "out", "by": 1}


@both_engines
@pytest.mark.parametrize(
    "loop",
    [
        "while counters.out < 1500: counters.out += 1",
        [{"action": "repeat", "until": "counters.out == 1500", "do": [COUNTING]}],
    ],
)
def test_a_long_loop_is_played_to_its_end(loop, engine):
    found = batch(loop, engine)
    assert (found["counters.out"].mean, found["finished"].mean) == (1500, 1)


def test_the_mean_of_a_long_loop_is_its_true_one():
    game = scenario("[counters.kills]", {"schedule": "while 1d1000 != 1: counters.kills += 1"})
    low, high = sim.simulate(game, runs=2000, workers=1).metrics["counters.kills"].ci
    assert 900 < low < 999 < high < 1100


@pytest.mark.parametrize(
    ("loop", "place"),
    [
        ("pass\nwhile counters.alarm < 5: counters.alarm += 1", "schedule, line 2"),
        ([{"action": "repeat", "until": "counters.out < 0", "do": [COUNTING]}], "schedule.1"),
    ],
)
def test_a_loop_that_does_not_end_stops_the_run_and_is_named(loop, place, monkeypatch):
    for module in (form, flow):
        monkeypatch.setattr(module, "MAX_PASSES", 50)
    with pytest.raises(ForkloreError, match=f"{place}: this loop does not end"):
        played(loop)


@pytest.mark.parametrize(
    "loop", ["while true: counters.out += 1", "let n = 0\nwhile n < 3: counters.out += 1"]
)
def test_one_that_plainly_cannot_end_is_refused_unless_until_may_end_it(loop):
    with pytest.raises(ForkloreError, match="could never end"):
        rules_with(loop)
    assert played(loop, {"until": "counters.out == 3"})["counters.out"] == 3


@both_engines
@pytest.mark.parametrize(
    "ending", [{"days": 4}, {"until": "counters.out == 4"}, {"until": "day > 4"}]
)
def test_in_a_metric_day_is_the_last_that_was_played(ending, engine):
    found = batch("counters.out += 1", engine, ending | {"metrics.rate": "counters.out / day"})
    assert found["rate"].mean == 1


@both_engines
def test_all_is_all_that_there_have_been(engine):
    script = "characters.goblin_1.kill()\ncharacters.goblin_2.retire()\ncharacters.bo.put_out()"
    metrics = {
        "dead": "count(x in everyone.all if not x.alive)",
        "grit": "sum(x in characters.goblin.all by x.grit)",
        "foes": "count(x in characters.ana.enemies.all)",
        "able": "count(x in everyone)",
    }
    found = batch(script, engine, {"metrics": metrics})
    assert [found[name].mean for name in metrics] == [1, 4, 2, 1]


ROLLS = [
    ("1d4 + 1d3 + 5", (4, 3), lambda a, b: a + b),
    ("1d4 - (1d3 - 2)", (4, 3), lambda a, b: a - b),
    ("2d3kh - 1d2 + 1", (3, 3, 2), lambda a, b, c: max(a, b) - c),
    ("2 * 1d4 - 1d3 / 2", (4, 3), lambda a, b: a - b),
    ("{1d4, 1d3}kh + 1", (4, 3), max),
    ("2d3cs>=3 + 7", (3, 3), lambda a, b: a + b),
]


@pytest.mark.parametrize(("roll", "sides", "dice"), ROLLS)
def test_dice_is_every_pools_kept_dice_with_their_signs(roll, sides, dice):
    ways = Counter(dice(*faces) for faces in product(*(range(1, n + 1) for n in sides)))
    script = f"let r = {roll}\ncounters.out = r.dice"
    assert odds_of(script) == {n: Fraction(times, ways.total()) for n, times in ways.items()}
    assert played(script, answers=[",".join(map(str, sides))])["counters.out"] == dice(*sides)
    assert batch(script, "compiled", runs=40) == batch(script, "python", runs=40)


def test_dice_follows_a_reroll_and_reads_a_stat():
    script = "let r = 1d6 - 1d4 + 9\nreroll d in r if d == 1\ncounters.out = r.dice"
    assert played(script, answers=["5,1", "3"])["counters.out"] == 2
    assert batch(script, "compiled", runs=40) == batch(script, "python", runs=40)
    stat = {"characters.ana.stats.damage": "1d2 + 1d1 + 3"}
    assert odds_of("counters.out = characters.ana.damage.dice", stat) == {2: 0.5, 3: 0.5}


def test_d66_is_two_d6_in_a_script_and_d_of_66_is_one_die():
    script = "counters.out = d66 + characters.ana.grit"
    assert set(odds_of(script)) == {10 * a + b + 6 for a, b in product(range(1, 7), repeat=2)}
    assert played(script, answers=["3,5"])["counters.out"] == 41
    assert batch(script, "compiled", runs=40) == batch(script, "python", runs=40)
    assert set(odds_of("counters.out = d(66)")) == set(range(1, 67))
