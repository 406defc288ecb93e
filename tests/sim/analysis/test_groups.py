import csv
import json
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from fractions import Fraction
from itertools import product
from statistics import mean

import pytest
from attrs import evolve

from forklore import sim
from forklore.events import ForkloreError
from support.campaigns import scenario

DICE = """
days = 2
schedule = '''
let die = 1d4
counters.total += die
if die == 4:
    counters.fours += 1
    characters.ana.gold += 3
else:
    characters.bo.gold += 1
'''
[characters.ana]
side = "red"
[characters.bo]
side = "blue"
[counters.total]
[counters.fours]
[counters.gold]
per = "character"
[metrics]
total = "counters.total"
per_four = "counters.total / counters.fours"
"""
GAME = scenario(DICE)
THROWS = list(product(range(1, 5), repeat=2))
RICHEST = "first(x in everyone if x.gold > 2 by x.gold)"
WAYS = {
    "counters.fours": lambda dice: dice.count(4),
    "total > 5": lambda dice: int(sum(dice) > 5),
    "total / 4": lambda dice: sum(dice) / 4,
    "per_four": lambda dice: sum(dice) / dice.count(4) if 4 in dice else None,
    RICHEST: lambda dice: "ana" if 4 in dice else "(nobody)",
    "first(x in everyone by x.gold).side": lambda dice: "red" if 4 in dice else "blue",
    'if(total > 5, "high", "low")': lambda dice: "high" if sum(dice) > 5 else "low",
}


def grouped(things, key):
    groups = defaultdict(list)
    for one in things:
        groups[key(one)].append(one)
    return groups


@pytest.mark.parametrize("by", WAYS)
def test_solved_groups_are_those_of_counting_every_throw(by):
    met = [dice for dice in THROWS if sum(dice) >= 4]
    found, counted = sim.solve(GAME, given="total >= 4", by=by), grouped(met, WAYS[by])
    assert found.given.exact_share == Fraction(len(met), 16)
    assert found.metrics["total"].mean == Fraction(sum(map(sum, met)), len(met))
    assert {one.value for one in found.groups} == set(counted)
    for group in found.groups:
        throws = counted[group.value]
        totals, fours = Counter(map(sum, throws)), sum(dice.count(4) for dice in throws)
        assert group.exact_share == Fraction(len(throws), len(met))
        assert group.metrics["total"].distribution == {
            total: Fraction(count, len(throws)) for total, count in totals.items()
        }
        if rate := group.metrics["per_four"]:
            assert rate.pooled.mean == pytest.approx(sum(map(sum, throws)) / fours)
            assert rate.share == pytest.approx(mean(4 in dice for dice in throws))
        assert bool(rate) == bool(fours)


@pytest.mark.parametrize("by", ["per_four", RICHEST, 'if(total > 5, "high", "low")'])
def test_both_engines_give_the_groups_that_solving_does(by):
    asked = {"given": "total >= 4", "by": by}
    quick, slow = (
        sim.simulate(GAME, runs=200, engine=one, **asked) for one in ("compiled", "python")
    )
    assert quick.engine == "compiled"
    assert evolve(quick, engine="python") == slow
    for played, solved in zip(quick.groups, sim.solve(GAME, **asked).groups, strict=True):
        assert played.value == solved.value
        assert played.share == pytest.approx(solved.share, abs=3.3 * 0.5 / quick.given.runs**0.5)


def test_figures_are_those_of_the_stored_logs(tmp_path):
    seeds, dice = [], {}
    sim.simulate(GAME, runs=24, on_run=lambda seed, _: seeds.append(seed))
    for seed in seeds:
        sim.run(GAME, seed=seed, db=(db := tmp_path / f"{seed}.db"))
        dice[seed] = [one.data["total"] for one in sim.log(db) if one.type == "dice.rolled"]
    met = [seed for seed in seeds if sum(dice[seed]) >= 4]
    found = sim.simulate(GAME, runs=24, given="total >= 4", by="counters.fours")
    assert (found.given.runs, found.given.share, found.given.seed) == (
        len(met),
        len(met) / 24,
        met[0],
    )
    counted = grouped(met, lambda seed: dice[seed].count(4))
    assert [one.value for one in found.groups] == sorted(counted)
    for group in found.groups:
        totals = {seed: sum(dice[seed]) for seed in counted[group.value]}
        summary = group.metrics["total"]
        assert (group.share, group.seed) == (len(totals) / len(met), next(iter(totals)))
        assert summary.counts == Counter(totals.values())
        assert summary.max_seed == max(totals, key=totals.get)
        assert summary.min_seed == min(totals, key=totals.get)
    tops, fours = sum(sum(dice[seed]) for seed in met), sum(dice[seed].count(4) for seed in met)
    assert found.metrics["per_four"].pooled.mean == pytest.approx(tops / fours)


def test_asking_moves_no_luck():
    plain, asked = sim.simulate(GAME, runs=900), sim.simulate(GAME, runs=900, by=RICHEST)
    assert asked.metrics == plain.metrics


@pytest.mark.calibration
def test_workers_change_nothing():
    alone, shared = (sim.simulate(GAME, runs=900, by=RICHEST, workers=count) for count in (1, 2))
    assert alone == shared


def test_a_game_that_comes_round_is_solved_among_its_endings():
    endless = scenario("""
        until = "counters.end > 0"
        schedule = '''
        let die = 1d20
        counters.tries += 1
        if die >= 19:
            counters.end = die - 18
        '''
        [counters.end]
        [counters.tries]
    """)
    found = sim.solve(endless, given="counters.tries > 5", by="counters.end")
    assert found.given.share == pytest.approx(0.9**5)
    assert [one.share for one in found.groups] == pytest.approx([0.5, 0.5])
    for one in (found, *found.groups):
        assert one.metrics["counters.tries"].mean == pytest.approx(15)
        assert one.metrics["counters.tries"].share == 1
    rare = sim.solve(endless, given="counters.tries > 150")
    assert rare.unresolved > 1e4 * found.unresolved


@pytest.mark.parametrize("within_a_step", [False, True])
def test_a_campaigns_futures_are_grouped(tmp_path, within_a_step):
    sim.run(GAME, seed=1, db=(db := tmp_path / "game.db"))
    roll = next(one for one in sim.log(db) if one.type == "dice.rolled")
    at, first = roll.seq if within_a_step else "day:2", roll.data["total"]
    found = sim.simulate(db, at=at, runs=200, given=f"total > {first + 1}", by="total")
    assert [one.value for one in found.groups] == [first + 2, first + 3, first + 4]


def test_precision_is_reached_in_each_group():
    found = sim.simulate(GAME, given="total > 2", by="counters.fours", precision=0.05)
    widths = [one.metrics["total"].ci[1] - one.metrics["total"].ci[0] for one in found.groups]
    assert 0.03 < max(widths) <= 0.05


@pytest.mark.parametrize("command", [["simulate"], ["simulate", "--precision", "0.1"], ["solve"]])
def test_a_condition_that_nothing_meets_is_said(forklore, here, command):
    (here / "dice.toml").write_text(DICE)
    asked = (*command, "dice.toml", "--given", "total > 8", "--by", "total")
    said = forklore(*asked).out
    assert "total > 8, so there are no figures" in said
    assert "mean" not in said
    found = json.loads(forklore(*asked, "--json").out)
    assert (found["given"]["share"], found["groups"]) == (0, [])
    assert not any(found["metrics"].values())


def test_exports_have_only_those_runs_with_their_groups(forklore, here):
    (here / "dice.toml").write_text(DICE)
    asked = ("simulate", "dice.toml", "--by", RICHEST, "--sqlite", "runs.sqlite", "--given")
    rows = list(csv.DictReader(forklore(*asked, "total == 5", "--csv").out.splitlines()))
    assert {(row["total"], row["counters.fours"], row["(group)"]) for row in rows} == {
        ("5", "1", "ana"),
        ("5", "0", "(nobody)"),
    }
    with closing(sqlite3.connect("runs.sqlite")) as db:
        stored = db.execute('select seed, "(group)" from runs').fetchall()
    assert stored == [(int(row["seed"]), row["(group)"]) for row in rows]
    forklore(*asked, "total == 0")
    with closing(sqlite3.connect("runs.sqlite")) as db:
        assert db.execute("select total from runs").fetchall() == []


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"given": "totl > 1"}, "--given: .*'total'"),
        ({"given": "1d6 > 3"}, "--given: .*cannot be rolled"),
        ({"given": ""}, "--given: "),
        ({"by": "actor.gold"}, "--by: .*actor"),
        ({"by": "everyone"}, "cannot be grouped by a list"),
    ],
)
def test_a_mistaken_expression_is_named(asked, cause):
    for function in (sim.simulate, sim.solve):
        with pytest.raises(ForkloreError, match=cause):
            function(GAME, **asked)


def test_very_many_groups_are_refused():
    wide = scenario('schedule = "counters.n += 1d300"\n[counters.n]')
    for function in (sim.simulate, sim.solve):
        with pytest.raises(ForkloreError, match="over 200 values"):
            function(wide, by="counters.n")


def test_best_play_is_found_first_and_then_grouped():
    pig = scenario("""
        schedule = '''
        choose die:
            option small:
                counters.n += 1d2
            option large:
                counters.n += 1d4
        '''
        [counters.n]
    """)
    found = sim.solve(pig, best="counters.n", given="counters.n <= 2")
    assert (found.given.share, found.metrics["counters.n"].mean) == (0.5, 1.5)
