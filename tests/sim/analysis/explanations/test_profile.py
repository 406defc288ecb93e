"""Each kind of figure, against stored logs, against the solver, and on both engines."""

from collections import Counter

import pytest
from attrs import evolve
from hypothesis import Phase, given, reject, settings

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.profile.profile import profile
from forklore.sim.analysis.explanations.profile.signs import Split
from forklore.sim.engine.chance import luck
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.followed import quantities_of
from support import random_conditions, random_rules, random_scenarios
from support.campaigns import scenario

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DEN = """
days = 2
schedule = '''
for x in sides.pack:
    x.turn()
if 1d4 == 1: recruit(kind = "wolf")
draw(table = "weather")
'''
[characters.wolf]
side = "pack"
count = 2
[characters.elk]
side = "herd"
[characters.elk.rules.hide]
before = "hurt"
role = "target"
do = "args.amount -= 1"
[characters.elk.actions.gore]
do = "target.hp -= 9"
[counters.hp]
per = "character"
start = 7
min = 0
max = 9
reset = "actor.hp + 2"
[counters.howls]
[actions.turn]
do = '''
choose plan:
    option hunt by 1:
        bite(target = characters.elk)
    option sulk by 0:
        rest()
'''
[actions.bite]
do = '''
repeat 2:
    say "A snap."
if 1d6 < 3: fail
hurt(amount = 1d4 + 1)
'''
[actions.hurt]
takes = { amount = 0 }
requires = "target.hp > 0"
do = "target.hp -= args.amount"
[actions.rest]
do = "actor.hp += 1"
[rules.howl]
on = "counter.changed"
when = "event.counter == 'hp' and event.by < -2"
do = "counters.howls += 1"
[rules.moon]
after = "rest"
do = "counters.howls += 9"
[tables.weather]
roll = "d2"
entries = [{ on = "1", text = "Rain" }, { on = "2", text = "Sun" }, { on = "3", text = "Snow" }]
[metrics]
fed = "characters.elk.hp < 3"
howls = "counters.howls"
"""


def profiled(source, runs, engine="auto", split=None, **point):
    options = BatchOptions.of(workers=1, engine=engine, seed=3)
    found = profile(StartingPoint.of(source, **point), runs, options, split)
    assert not found.notes
    return found


def on_both(source, runs, **more):
    quick, true = (profiled(source, runs, engine, **more) for engine in ("compiled", "python"))
    assert quick == evolve(true, engine="compiled")
    return quick


def logs(game, runs, folder):
    for run in range(runs):
        sim.run(game, seed=int(luck.run_seed(3, run)), db=folder / "c.db", overwrite=True)
        yield list(sim.log(folder / "c.db"))


def kind(actor):
    return actor and actor.rstrip("0123456789").removesuffix("_")


def totals(found, key):
    sums = Counter()
    for flow in found.flows:
        sums[key(flow), "gained"] += round(flow.gained * found.runs)
        sums[key(flow), "lost"] += round(flow.lost * found.runs)
    return +sums


def standing(world):
    """Every counter and quantity, by the kind that it is of."""
    sums = Counter()
    for name, values in world.slices["counters"].items() if "counters" in world.slices else ():
        for owner, value in values.items():
            sums[name, world.rules.cast.kind(world, owner) if owner else None] += value
    for one in quantities_of(Rulebook.of(world)):
        for who in world.slices["characters"] if one.is_personal else ():
            sums[one.name, world.rules.cast.kind(world, who)] += one.read(world, who)
        sums[one.name, None] += 0 if one.is_personal else one.read(world)
    return sums


def assert_flows_add_up(found, start):
    left = Counter()
    for run in range(found.runs):
        left.update(standing(start.game(int(luck.run_seed(3, run))).play_out()))
        left.subtract(standing(start.world))
    for flow in found.flows:
        left[flow.counter, flow.of] -= round((flow.gained - flow.lost) * found.runs)
    assert not any(left.values()), left


def test_calls_and_flows_are_those_of_stored_logs(here):
    game, runs = scenario(DEN), 10
    found, counted = on_both(game, runs), Counter()
    for event in (event for log in logs(game, runs, here) for event in log):
        data = event.data
        if event.type in ("counter.changed", "counter.started"):
            by = data.get("by", data["value"])
            counted[(data["counter"], kind(data["actor"])), "gained" if by > 0 else "lost"] += abs(
                by
            )
        elif event.type == "dice.rolled":
            counted[data["expression"], data["total"] >= 3] += 1
        elif event.type == "action.skipped":
            counted["refused"] += 1
    flows = {key: count for key, count in counted.items() if key[1] in ("gained", "lost")}
    assert totals(found, lambda flow: (flow.counter, flow.of)) == flows
    calls = {(one.who, one.path): one for one in found.actions}
    bites, hits = counted["1d6", True] + counted["1d6", False], counted["1d6", True]
    assert calls["wolf", "turn/bite"].per_run * runs == pytest.approx(bites)
    assert calls["wolf", "turn/bite"].succeeded == pytest.approx(hits / bites)
    assert counted["refused"] > 0
    assert calls["wolf", "turn/bite/hurt"].per_run * runs == pytest.approx(
        hits - counted["refused"]
    )
    assert found.options == {"actions.turn.plan.hunt": pytest.approx(bites / runs)}


def test_a_row_has_what_that_very_call_did_and_a_rule_is_a_link():
    found = on_both(scenario(DEN), 25)
    assert {(one.counter, one.of, one.who, one.path) for one in found.flows} == {
        ("hp", "elk", "wolf", "turn/bite/hurt"),
        ("hp", "elk", None, "day.reset"),
        ("hp", "wolf", None, "day.reset"),
        ("hp", "wolf", None, "recruit"),
        ("howls", None, "elk", "turn/bite/hurt/rules.howl"),
    }
    assert ("elk", "turn/bite/hurt/characters.elk.rules.hide") in {
        (one.who, one.path) for one in found.actions
    }
    assert set(found.never) == {
        "actions.rest",
        "actions.turn.plan.sulk",
        "characters.elk.actions.gore",
        "rules.moon",
        "tables.weather.entries.3",
    }


def test_means_and_signs_are_the_solvers():
    game = scenario(DEN.replace("days = 2", "days = 1").replace("if 1d4 == 1", "if 0"))
    game = game.changed({"metrics.left": "characters.elk.hp"})
    found = profiled(game, 10_000, split=Split("fed", 0))
    exact = sim.solve(game, by="fed")
    low, high = (
        {name: float(one.mean) for name, one in group.metrics.items()} for group in exact.groups
    )
    net = Counter()
    for flow in found.flows:
        net[flow.counter] += (flow.gained - flow.lost) * (flow.of != "wolf")
    assert 7 + net["hp"] == pytest.approx(float(exact.metrics["left"].mean), abs=0.08)
    assert net["howls"] == pytest.approx(float(exact.metrics["howls"].mean), abs=0.03)
    [bite] = (one for one in found.actions if one.path == "turn/bite")
    assert (bite.per_run, bite.succeeded) == (2, pytest.approx(2 / 3, abs=0.015))
    signs = {one.name: (one.high, one.low) for one in found.signs}
    assert signs["howls"] == signs["howls.gained"]
    assert signs["howls"] == pytest.approx((high["howls"], low["howls"]), abs=0.03)
    assert not any("weather" in name for name in signs)


def test_a_systems_own_actions_checks_and_quantities_are_those_of_stored_logs(here):
    game = scenarios.load("conspiracy", {"days": 30})
    found, counted = on_both(game, 2), Counter()
    for event in (event for log in logs(game, 2, here) for event in log):
        counted[event.type] += 1
        if event.type == "mutation.checked":
            counted[event.data["actor"], event.data["stat"], event.data["success"]] += 1
    for one in found.checks:
        assert 2 * one.per_run * one.succeeded == pytest.approx(counted[one.who, one.stat, True])
    assert 2 * sum(one.per_run for one in found.checks) == counted["mutation.checked"]
    raised = sum(one.per_run for one in found.actions if one.path.endswith("check/raise-intensity"))
    assert 2 * raised == counted["intensity.raised"] > 0
    assert (
        totals(found, lambda flow: flow.counter)["favours.open", "gained"]
        == counted["favour.issued"]
    )
    assert_flows_add_up(found, StartingPoint.of(game))


@pytest.mark.parametrize("name", ["d6-duel", "dgrpg-fight", "heckarpg", "opposed-duel"])
def test_the_flows_of_interpreted_games_add_up(name):
    found = profiled(game := scenarios.load(name), 2)
    assert found.flows
    assert_flows_add_up(found, StartingPoint.of(game))


def test_runs_that_are_handed_over_are_counted_once():
    crowded = "repeat 2d20: recruit(kind = 'wolf')\nif 1d2 == 1: dive(n = 46)"
    game = scenario(DEN).changed(
        {
            "days": 1,
            "schedule": crowded,
            "actions.dive": {
                "takes": {"n": 0},
                "do": "counters.howls += 1\nif args.n: dive(n = args.n - 1)",
            },
        }
    )
    found = on_both(game, 12)
    assert_flows_add_up(found, StartingPoint.of(game))
    assert [one.path for one in found.actions if "dive" in one.path] == ["dive", "dive/dive"]


def test_futures_count_only_what_follows_their_point(here):
    sim.run(scenario(DEN), seed=1, db=here / "c.db")
    log = list(sim.log(here / "c.db"))
    for event in log[2:-2:9]:
        start = StartingPoint.of(here / "c.db", at=event.seq)
        state = sim.show(here / "c.db", at=event.seq).state["counters"]
        found = on_both(here / "c.db", 3, at=event.seq)
        ends = [standing(start.game(int(luck.run_seed(3, run))).play_out()) for run in range(3)]
        for name in ("hp", "howls"):
            end = sum(value for one in ends for key, value in one.items() if key[0] == name) / 3
            net = sum(one.gained - one.lost for one in found.flows if one.counter == name)
            assert state[name] + net == pytest.approx(end), event


@pytest.mark.parametrize("maker", [random_scenarios, random_rules, random_conditions])
def test_generated_games_have_one_profile_on_both_engines(maker, size):
    @settings(max_examples=size(1, 60), phases=[Phase.generate])
    @given(maker.scenarios())
    def check(data):
        game = sim.Scenario("generated", random_scenarios.rules_from(data))
        try:
            sim.simulate(game, runs=6, seed=3, engine="python", workers=1)
        except ForkloreError:
            reject()
        assert_flows_add_up(on_both(game, 6), StartingPoint.of(game))

    check()
