"""Pooled rates, the share of runs that count, and refusals, in every command that plays."""

import json

import numpy as np
import pytest

from forklore import scenarios, sim
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.rates import Rates
from support.rules import rules_of

# A coin is tossed until it hits, three times at most. The mean run's rate is 2/3, by hand.
TOSSES = """
schedule = '''
for toss in 1..3:
    if not counters.hits:
        counters.tries += 1
        counters.hits += 1d(counters.sides) == 1
'''
counters = { hits = {}, tries = {}, sides.start = 2 }
balance.fair = { metric = "rate", min = 0.45, max = 0.55 }
[metrics]
rate = "counters.hits / counters.tries"
named = "rate"
percent = "100 * counters.hits / counters.tries"
scaled = "rate * 100 / 4"
missed = "1 - rate"
tries_a_hit = "counters.tries / counters.hits"
halved = "counters.hits / 2"
is_good = "rate > 0.4"
"""
POOLED = {"rate": 0.5, "named": 0.5, "percent": 50, "scaled": 12.5, "missed": 0.5, "tries_a_hit": 2}

SWINGY = """
schedule = '''
let is_lucky = 1d2 == 1
counters.hits = if(counters.swingy, is_lucky, 2)
counters.tries = if(counters.swingy, if(is_lucky, 1, 9), 5)
'''
counters = { hits = {}, tries = {}, swingy = {} }
metrics.rate = "counters.hits / counters.tries"
"""

# One time in four Ana is down, and her turn is refused. `luck` has a value half of the time.
DOWNED = """
schedule = '''
if 1d4 == 1:
    characters.ana.fall()
characters.ana.strike()
choose pace:
    option slow by 1:
        counters.gold = 1d2 - 1
    option fast:
        counters.gold = 2 * (1d2 - 1)
'''
characters.ana = {}
counters = { gold = {}, down = {} }
actions.fall.do = "counters.down = 1"
actions.strike = { requires = "not counters.down", do = "pass" }
metrics.luck = "4 / counters.gold > 3"
"""


def game(toml, **settings):
    return sim.Scenario("test", rules_of(toml)).changed(settings)


def test_every_quotient_is_pooled_and_a_bottom_of_nothing_still_adds_its_top():
    solved = sim.solve(game(TOSSES)).metrics
    assert {name: one.pooled.mean for name, one in solved.items() if one.pooled} == POOLED
    assert float(solved["rate"].mean) == 2 / 3
    assert solved["tries_a_hit"].share == 7 / 8


def test_both_engines_give_all_the_tops_over_all_the_bottoms():
    rows = []
    compiled, interpreted = (
        sim.simulate(game(TOSSES), runs=500, engine=one, on_run=lambda _, row: rows.append(row))
        for one in ("compiled", "python")
    )
    assert compiled.metrics == interpreted.metrics
    hits, tries = (sum(row[f"counters.{key}"] for row in rows) for key in ("hits", "tries"))
    assert compiled.metrics["rate"].pooled.mean == pytest.approx(hits / tries)
    assert compiled.metrics["tries_a_hit"].pooled.mean == pytest.approx(tries / hits)
    assert {name for name, one in compiled.metrics.items() if one.pooled} == POOLED.keys()


def test_a_built_in_rate_is_pooled():
    named = scenarios.load("heckarpg", {"metrics.checks": "heckarpg.checks"})
    found = sim.simulate(named, runs=10, workers=1).metrics
    rate = found["heckarpg.passed"].mean / found["checks"].mean
    assert found["heckarpg.pass_rate"].pooled.mean == pytest.approx(rate)


@pytest.mark.parametrize("chance", [0.5, 0.002])
def test_the_intervals_hold_the_true_rate(chance):
    random, trials, held = np.random.default_rng(1), 300, np.zeros(2)
    for _ in range(trials):
        tries = random.geometric(0.3, 300) - 1
        hits = random.binomial(tries, chance)
        more = hits + random.binomial(tries - hits, 0.1)
        both = Rates(np.c_[hits, tries] * 1.0, np.c_[more, tries] * 1.0)
        found = [(both.estimate(0.05), chance), (both.difference(0.05), 0.1 * (1 - chance))]
        held += [one.low <= truth <= one.high for one, truth in found]
    assert min(held) / trials > 0.95 - 3 * (0.05 * 0.95 / trials) ** 0.5


@pytest.mark.parametrize("chance", [0.5, 0.002])
def test_the_intervals_hold_the_true_sum_of_two_rates(chance, size):
    random, trials, held = np.random.default_rng(1), size(60, 2000), np.zeros(2)
    for _ in range(trials):
        tries = random.geometric(0.3, 300) - 1
        hits = random.binomial(tries, chance)
        more = hits + random.binomial(tries - hits, 0.1)
        both = Rates(*(np.c_[hits, tries, -one, tries + 1] * 1.0 for one in (hits, more)))
        # The tries come to 0.7 of the second bottom.
        found = [(both.estimate(0.05), 0.3 * chance), (both.difference(0.05), -0.07 * (1 - chance))]
        held += [one.low <= truth <= one.high for one, truth in found]
    assert min(held) / trials > 0.95 - 3 * (0.05 * 0.95 / trials) ** 0.5


@pytest.mark.parametrize(
    ("written", "pooled"),
    [
        ("round(100 * HITS / TRIES)", 50),
        ("if(TRIES, HITS / TRIES, 0)", 0.5),
        ("if(TRIES == 0, 0, round(100 * HITS / TRIES))", 50),
        ("if(TRIES >= 1, HITS / TRIES, 1)", 0.5),
        ("floor(100 * HITS / TRIES)", 50),
        ("ceil(1000 * (HITS / TRIES)) / 10", 50),
        ("min(100, 100 * HITS / TRIES)", 50),
        # Runs of 1, 2 and 3 tries come 4, 2 and 2 times in 8, with 14 tries in all.
        ("min(HITS / TRIES, 0.5)", (4 * 0.5 + 2 + 1) / 14),
        ("if(TRIES > 1, HITS / TRIES, 0)", 3 / 10),
        ("if(TRIES < 2, 0, HITS / TRIES)", 3 / 10),
        ("HITS / max(1, TRIES - 1)", 7 / 6),
        ("1 / (HITS / TRIES)", 2),
        ("HITS / TRIES + 1 / TRIES", 15 / 14),
        ("if(HITS, HITS / TRIES, 2 / TRIES)", 9 / 14),
        ("1 - 2 * (HITS / TRIES - HITS / (TRIES + 1))", 1 - 2 * (7 / 14 - 7 / 22)),
        ("floor(TRIES / HITS)", "mean run"),
        ("if(HITS, 1 / TRIES, 0)", "mean run"),
        ("max(HITS / TRIES, HITS / (TRIES + 1))", "mean run"),
        ("HITS / TRIES * TRIES / (HITS + 1)", "mean run"),
        ("abs(HITS / TRIES - 0.5)", "mean run"),
        ("HITS + HITS / TRIES", "mean run"),
        ("sum(n in 1..2 by n / TRIES)", "mean run"),
        ("floor(TRIES / 2)", None),
        ("if(HITS / TRIES > 0.4, 10, 0)", None),
    ],
)
def test_a_rate_within_a_formula_is_pooled_or_else_said_to_be_the_mean_runs(written, pooled):
    metric = written.replace("HITS", "counters.hits").replace("TRIES", "counters.tries")
    solved = sim.solve(game(TOSSES, **{"metrics.rate": metric})).metrics
    for found in (solved["rate"], solved["named"]):
        told = found.pooled.mean if found.pooled else "mean run" if found.unpooled else None
        assert told == pytest.approx(pooled)


@pytest.mark.parametrize("twice", ["{0} + {0}", "if(counters.hits, {0}, {0})"])
def test_a_chain_of_rates_that_each_read_the_last_twice_is_given_up(twice):
    chain = {f"metrics.m{n}": twice.format(f"m{n - 1}" if n else "rate") for n in range(45)}
    metrics = StartingPoint.of(game(TOSSES, **chain))
    assert (metrics.average_of("m1"), metrics.average_of("m44")) == ("pooled", "mean run")


def test_both_engines_pool_a_rate_within_a_formula_alike():
    written = {
        "metrics.rate": "min(counters.hits / max(1, counters.tries - 1), 0.75)",
        "metrics.missed": "counters.hits / counters.tries - 1 / (1 + counters.hits)",
        "metrics.percent": "if(counters.tries > 1, floor(100 * counters.hits / counters.tries), 0)",
    }
    both = [
        sim.simulate(game(TOSSES, **written), runs=50, engine=e) for e in ("compiled", "python")
    ]
    assert both[0].engine == "compiled"
    assert both[0].metrics == both[1].metrics


def test_a_rate_that_cannot_be_pooled_says_so_and_its_band_must_too(forklore, here):
    scored = TOSSES.replace('\nrate = "', '\nrate = "counters.hits + ')
    (here / "t.toml").write_text(scored)
    for line in (
        "simulate --runs 50",
        "solve --by counters.tries",
        "compare --change counters.sides.start=3 --runs 50",
        "sweep --vary counters.sides.start=2,3 --exact",
    ):
        said = forklore(line, "t.toml").out
        assert "rate (mean run)" in said
        assert "rate (pooled)" not in said
    with pytest.raises(sim.InvalidScenario, match="cannot be pooled"):
        sim.check(game(scored))
    assert sim.check(game(scored, **{"balance.fair.stat": "mean"})).verdict == "fail"


def test_groups_have_the_pooled_rate(forklore, here):
    (here / "t.toml").write_text(TOSSES)
    said = forklore("solve t.toml --metric rate --by counters.hits").out
    assert "chance  rate (pooled)" in said
    assert f"87.5%  {7 / 11:13.6f}" in said  # the mean run's is 16/21


# A gamble doubles the hits and tries of a run that hits. Its rate is 1 or 0 as before, so the mean
# run stays at 1/2, while the pooled rate goes to 2/3.
DOUBLED = """
schedule = '''
let is_lucky = 1d2 == 1
counters.hits = is_lucky * numbers.stake
counters.tries = if(is_lucky, numbers.stake, 1)
'''
numbers.stake = 1
counters = { hits = {}, tries = {} }
metrics.rate = "counters.hits / counters.tries"
"""


@pytest.mark.parametrize(("exact", "has_parts"), [(True, True), (False, True), (False, False)])
def test_a_drift_is_the_pooled_rates(here, exact, has_parts):
    file = here / "b.json"
    sim.check(game(DOUBLED), baseline=file, update=True, runs=1000)
    if not has_parts:
        file.write_text(json.dumps(json.loads(file.read_text()) | {"parts": {}}))
    report = sim.check(game(DOUBLED, **{"numbers.stake": 2}), baseline=file, exact=exact, runs=1000)
    [drift] = (one for one in report.checks if one.metric == "rate")
    assert (drift.verdict, drift.measures) == ("fail", "change in the pooled rate of rate")
    assert drift.ci[0] - 1e-9 <= 1 / 6 <= drift.ci[1] + 1e-9
    [cause] = (one for one in report.causes if one.metric == "rate")
    assert cause.ci[0] <= 1 / 6 <= cause.ci[1]


def test_a_lever_moves_the_pooled_rate():
    found = sim.explain(game(DOUBLED), runs=1000)
    [up] = (one for one in found.levers if (one.setting, one.to) == ("numbers.stake", 2))
    assert found.average == "pooled"
    assert 0 < up.ci[0] <= 1 / 6 <= up.ci[1]


@pytest.mark.parametrize("engine", ["compiled", "python"])
def test_a_playtest_plays_for_the_pooled_rate(engine):
    choosing = SWINGY.replace(
        "let is_lucky",
        "choose pace:\n    option wild by 1:\n        counters.swingy = 1\n"
        "    option steady:\n        pass\nlet is_lucky",
    )
    found = sim.playtest(game(choosing), runs=1500, engine=engine, workers=1)
    assert (found.average, found.is_better, found.best.mean) == ("pooled", True, 0.4)
    assert found.gain.ci[0] <= 0.4 - 0.1 <= found.gain.ci[1]


def test_each_command_leads_with_it(forklore, here):
    (here / "t.toml").write_text(TOSSES)
    for line in ("simulate", "solve", "compare --change counters.sides.start=3"):
        said = forklore(line, "t.toml", *["--runs", 200] * (line != "solve")).out
        assert said.index("rate (pooled)") < said.index("rate (mean run)")
    assert "pooled" not in forklore("solve t.toml --json").json["metrics"]["halved"]
    gap = forklore("compare t.toml --change counters.sides.start=3 --json").json["metrics"]["rate"]
    assert gap["pooled"]["delta"] == pytest.approx(1 / 3 - 1 / 2, abs=0.01)


@pytest.mark.parametrize("exact", [True, False])
def test_a_sweep_ranks_by_it(exact):
    # The mean run favours the swingy side, at 0.5 to 0.4, but over all its tries it hits 1 in 10.
    vary = {"counters.swingy.start": [0, 1]}
    steady, swings = sim.sweep(game(SWINGY), vary, exact=exact, runs=500).points
    assert (steady.rank, swings.rank, swings.close_to) == (1, 2, ())
    assert swings.metrics["rate"].mean > steady.metrics["rate"].mean


@pytest.mark.parametrize("exact", [True, False])
def test_a_band_asks_which_is_meant_only_where_the_two_disagree(exact):
    def verdict(**band):
        changes = {f"balance.fair.{key}": value for key, value in band.items()}
        return sim.check(game(TOSSES, **changes), exact=exact, runs=2000).verdict

    with pytest.raises(sim.InvalidScenario, match="which is meant"):
        verdict()
    assert [verdict(stat="pooled"), verdict(stat="mean"), verdict(max=1)] == [
        "pass",
        "fail",
        "pass",
    ]
    with pytest.raises(sim.InvalidScenario, match="can be pooled"):
        verdict(stat="pooled", metric="halved")


def test_the_solver_says_how_often_an_action_is_refused():
    waiting = game(DOWNED, until="counters.gold", **{"actions.fall.do": "counters.down = 1"})
    for solved, times in (
        (sim.solve(game(DOWNED)), "0.25"),
        (sim.solve(game(DOWNED), best="counters.gold"), "0.25"),
        (sim.solve(waiting), "0.8"),  # the sum over days n of (1 - 0.75^n) / 2^(n - 1)
    ):
        assert any(f"'strike' was refused {times} times a run" in note for note in solved.notes)


def test_every_command_tells_of_refusals_and_of_runs_with_no_value(forklore, here):
    (here / "d.toml").write_text(DOWNED + 'balance.b = { metric = "counters.gold", max = 9 }')
    batches = (
        "simulate d.toml --runs 200",
        "solve d.toml",
        "compare d.toml --change counters.gold.start=1 --runs 200",
        "playtest d.toml --metric luck --runs 400 --engine python",
        "turning-points c.db --metric luck --runs 50",
    )
    down = "--set counters.down.start=1"
    others = (
        f"run d.toml --seed 1 --db c.db {down}",
        "fork c.db other --at 1 --seed 2",
        "check d.toml",
        "sweep d.toml --vary counters.gold.start=0,1 --exact",
        "tune d.toml --vary counters.gold.start=0,1 --runs 100",
    )
    for line in (*others, *batches):
        said = " ".join(forklore(line).out.split())
        assert "'strike' was refused" in said, line
        assert line in others or "that give a metric a value count" in said, line
    forklore("report c.db --out c.html")
    assert "was refused 1 time" in (here / "c.html").read_text()
    assert "'strike' is refused" in forklore("replay c.db").out
    assert forklore("solve d.toml --json").json["metrics"]["luck"]["share"] == 0.5


def test_turning_points_are_found_though_the_campaign_ends_with_no_value(here):
    gold = sim.run(game(DOWNED), seed=3).metrics["counters.gold"]
    never = {"metrics.luck": f"4 / (counters.gold != {gold})"}
    assert sim.run(game(DOWNED, **never), seed=3, db="d.db").metrics["luck"] is None
    found = sim.turning_points("d.db", metric="luck", runs=400)
    assert found.curve[0].share == pytest.approx(0.5, abs=0.1)
    assert found.notes[-1].endswith("has one in 0%.")


def test_a_story_gives_no_reason_that_could_name_a_hidden_card(here):
    hands = """
    characters = { ana = {}, bo = {} }
    decks.omens.cards = ["Sun"]
    schedule = [
      { action = "take-cards", actor = "bo", deck = "omens" },
      { action = "discard-card", actor = "ana", card = "Sun" },
    ]
    """
    assert "Sun" in sim.run(game(hands), seed=1, db="c.db").notes[0]
    assert "'discard-card' is refused." in [line.text for line in sim.replay("c.db")]


SELDOM = """
schedule = '''
counters.tries = TRIES
counters.hits = 1d100000 == 1
'''
counters = { hits = {}, tries = {} }
[metrics]
rate = "counters.hits / counters.tries"
percent = "100 * counters.hits / counters.tries"
hundred = "100"
named = "rate * hundred"
missed = "100 * (1 - rate)"
"""


@pytest.mark.parametrize(("tries", "mean_tries"), [("1d6", 3.5), ("4", 4)])
def test_a_percentage_with_no_hit_allows_for_all_that_could_have_gone_unseen(tries, mean_tries):
    found = sim.simulate(game(SELDOM.replace("TRIES", tries)), runs=300).metrics
    assert found["counters.hits"].max == 0
    # A hit that comes in this share of runs is missed by all 300 one time in 20.
    unseen = 100 * (1 - 0.05 ** (1 / 300)) / mean_tries
    for name in ("percent", "named"):
        assert found[name].pooled.ci[1] > unseen
        assert found[name].pooled.ci == pytest.approx([100 * e for e in found["rate"].pooled.ci])
        assert found[name].ci == pytest.approx([100 * end for end in found["rate"].ci])
    assert found["missed"].pooled.ci[0] < 100 - unseen


@pytest.mark.parametrize(
    "command", ["sweep c.toml --vary counters.gold.start=1,2", "playtest c.toml --runs 200"]
)
def test_tables_show_a_constant_as_a_constant(forklore, here, command):
    (here / "c.toml").write_text(
        "counters = { gold.start = 7, xp = {} }\nschedule = '''\nchoose pace:\n"
        "    option slow by 1:\n        counters.xp += 1d6\n    option fast by 2:\n        pass\n'''"
    )
    constant = forklore(f"{command} --metric counters.gold --html c.html")
    assert constant.out.count("  same in every run") >= 2
    assert "same in every run" in (here / "c.html").read_text()


def test_a_drift_shows_what_became_of_a_rate_that_lost_all_its_tries(forklore, here):
    game = """
    schedule = "repeat {}: counters.tries += 1"
    counters = {{ tries = {{}}, wins.start = 1 }}
    metrics.bare = "counters.wins / counters.tries"
    metrics.guarded = "if(counters.tries > 0, counters.wins / counters.tries, 0)"
    """
    (here / "g.toml").write_text(game.format(2))
    forklore("check g.toml --update --runs 200")
    (here / "g.toml").write_text(game.format(0))
    found = {
        one["metric"]: one
        for one in forklore("check g.toml --runs 200 --json", code=1).json["checks"]
    }
    assert (found["guarded"]["verdict"], found["guarded"]["value"]) == ("fail", 0)
    assert (found["bare"]["before"], found["bare"]["value"]) == (0.5, None)
