"""Jackpots too rare for the runs. Each adds at least 10 to a mean of 3.5, which must stay below 5."""

import pytest

from forklore import sim
from forklore.sim.analysis.exact.slices import Slice
from support.campaigns import scenario

RARE = "1d1000 == 7 and 1d1000 == 77"
PRIZE = 10_000_000
GAME = """
schedule = '''
counters.gold += 1d6
{script}
'''
{tables}
[counters.gold]
[counters.flag]
[counters.xp]
[counters.hp]
[balance.it]
metric = "{metric}"
max = 5
"""
NOISE = "repeat 20:\n    counters.xp += 1d20\n    counters.hp += 1d20"
PLAIN = f"if {RARE}:\n    counters.gold += {PRIZE}"


@pytest.fixture
def small_budgets(monkeypatch):
    """The whole game is beyond the usual ones too, but it takes seconds to find that out."""
    for budget in ("_CHEAP", "_CHEAPER_THAN_RUNS"):
        monkeypatch.setattr(f"forklore.sim.balance.check.variants.{budget}", 2000)


def game(script, tables="", metric="counters.gold", **settings):
    return scenario(GAME.format(script=script, tables=tables, metric=metric), settings)


def judged(it, **options):
    return sim.check(it, workers=1, **{"runs": 1000, "exact": False, **options}).checks[0]


@pytest.mark.parametrize(
    ("script", "tables", "line"),
    [
        (PLAIN, "", f"schedule, line 3 (counters.gold += {PRIZE})"),
        (f"counters.gold += if({RARE}, {PRIZE}, 0)", "", "schedule, line 2"),
        (f"counters.gold += (1d1000000 == 1) * {PRIZE}", "", "schedule, line 2"),
        (f"let x = 0\nif {RARE}:\n    x = {PRIZE}\ncounters.gold += x", "", "schedule, line 4"),
        (f"if {RARE}:\n    counters.gold = counters.gold * {PRIZE}", "", "schedule, line 3"),
        (f"if {RARE}:\n    repeat 10000:\n        counters.gold += 1000", "", "schedule, line 4"),
        (f"if {RARE}:\n    for x in 1..10000:\n        counters.gold += x", "", "schedule, line 4"),
        (f"if {RARE}:\n    change(counter = 'gold', by = {PRIZE})", "", "schedule, line 3"),
        (f"counters.gold += max(0, 1d6! - 48) * {PRIZE} * 10", "", "schedule, line 2"),
        (
            "let pot = 1\nwhile 1d20 == 1:\n    pot = pot * 25\nif pot > 100000:\n    counters.gold += pot",
            "",
            "schedule, line 4",
        ),
        (
            f"if {RARE}:\n    pay(sum = {PRIZE})",
            "[actions.pay]\ntakes = { sum = 1 }\ndo = 'counters.gold += args.sum'",
            "schedule, line 3",
        ),
        (
            "counters.gold += dig()",
            f"[actions.dig]\ndo = '''\nif {RARE}:\n    return {PRIZE}\nreturn 0'''",
            "actions.dig.do, line 2",
        ),
        (
            "draw(table = 'loot')",
            "[tables.loot]\nentries = [{ weight = 999999 }, "
            f"{{ weight = 1, do = 'counters.gold += {PRIZE}' }}]",
            "tables.loot.entries.2.do, line 1",
        ),
        (
            "dig()",
            f"[[actions.dig.do]]\naction = 'chance'\nodds = 0.000001\n"
            f"on_success = [{{ action = 'change', counter = 'gold', by = {PRIZE} }}]",
            "actions.dig.do.1.on_success.1",
        ),
        (
            f"let card = draw(deck = 'loot')\nif {RARE}:\n    counters.gold += card.worth",
            "[decks.loot]\ncards = [{ name = 'Rag', copies = 50 }, "
            f"{{ name = 'Crown', stats = {{ worth = {PRIZE}00 }} }}]",
            "schedule, line 4",
        ),
        (
            f"let card = draw(deck = 'loot')\nif {RARE}:\n    play_card(card = card)",
            "[decks.loot]\ncards = [{ name = 'Rag' }, "
            f"{{ name = 'Crown', do = 'counters.gold += {PRIZE}00' }}]",
            "decks.loot.cards.2.do, line 1",
        ),
        (
            f"if {RARE}:\n    counters.gold += characters.dragon.hoard",
            f"[characters.dragon]\nstats = {{ hoard = '1d4 * {PRIZE}' }}",
            "characters.dragon.stats.hoard",
        ),
        (
            f"if {RARE}:\n    counters.luck += 1",
            f"[counters.luck]\nmax = 1\non_max = 'counters.gold += {PRIZE}'",
            "counters.luck.on_max, line 1",
        ),
        (
            "counters.xp += 1d1000",
            f"[rules.windfall]\non = 'dice.rolled'\nwhen = '{RARE}'\n"
            "do = 'counters.gold += event.total * event.total * event.total * 100'",
            "rules.windfall.do, line 1",
        ),
    ],
)
def test_a_jackpot_that_no_run_met_is_named(script, tables, line):
    result = judged(game(script, tables))
    assert result.verdict == "inconclusive"
    assert f"at {line}" in result.reasons[0]


@pytest.mark.parametrize(
    "worth", [f"counters.flag * {PRIZE}", f"if(counters.flag > 0, {PRIZE}, 0)"]
)
def test_so_is_one_that_only_the_metric_pays(worth):
    tables = f"[metrics]\nworth = 'counters.gold + {worth}'"
    result = judged(game(f"if {RARE}:\n    counters.flag = 1", tables, "worth"))
    assert (result.verdict, len(result.reasons)) == ("inconclusive", 1)


def test_so_is_a_small_sum_that_is_then_paid_every_day():
    """It is paid on 50 days, on average, in 1 game in 10,000."""
    script = f"if {RARE}:\n    counters.flag = 1\nif counters.flag:\n    counters.xp += 100"
    result = judged(game(script, metric="counters.xp", days=100, **{"balance.it.max": 0.45}))
    assert "+10,000, at schedule, line 5" in result.reasons[0]


@pytest.mark.parametrize(
    ("script", "settings"),
    [
        (f"if {RARE}:\n    counters.gold += 100", {}),
        (f"if {RARE}:\n    counters.xp += {PRIZE}", {}),
        (f"if {RARE}:\n    counters.gold -= {PRIZE}", {}),
        (PLAIN, {"counters.gold.max": 50}),
        (PLAIN, {"balance.it.stat": "p50"}),
        ("while 1d6 > 1:\n    let x = 1\n    x = x * 2\n    counters.gold += x / 100", {}),
    ],
)
def test_an_outcome_that_could_not_carry_it_out_is_no_bar(script, settings):
    assert judged(game(script, **settings)).verdict == "pass"


def test_an_ordinary_daily_roll_hardly_widens_the_interval():
    script = "for x in sides.party:\n    if counters.gold > 0:\n        counters.xp += 1d6!"
    party = "[characters.hero]\nside = 'party'\ncount = 3"
    low, high = judged(game(script, party, "counters.xp", days=30)).ci
    assert low < 30 * 3 * 4.2 < high < low + 7


def test_no_fail_that_a_jackpot_could_overturn_nor_a_pass_on_the_tables_word():
    low = game(PLAIN, **{"balance.it.min": 4.5, "balance.it.max": 50})
    assert judged(low).verdict == "inconclusive"
    assert judged(game(PLAIN, **{"balance.it.stop_early": True})).verdict == "inconclusive"


def test_a_compiled_game_plays_on_until_it_meets_one():
    result = judged(game(f"if 1d100000 == 1:\n    counters.gold += {PRIZE}"), runs=None)
    assert (result.verdict, result.runs > 100_000) == ("fail", True)
    assert result.ci[0] < 103.5 < result.ci[1]


def test_only_what_the_metric_depends_on_is_solved(small_budgets):
    result = judged(game(f"{PLAIN}\n{NOISE}"), exact=True)
    assert (result.verdict, result.exact, result.value) == ("fail", True, 13.5)


def test_solve_does_the_same_for_one_metric():
    found = sim.solve(game(f"{PLAIN}\n{NOISE}"), metric="counters.gold", budget=5000)
    assert (found.metrics["counters.gold"].mean, "counters.xp" in found.metrics) == (13.5, False)


@pytest.mark.parametrize(("exact", "verdict"), [(True, "fail"), (False, "inconclusive")])
def test_a_jackpot_that_grows_after_a_baseline(exact, verdict, here, small_budgets):
    then, now = (game(f"if {RARE}:\n    counters.gold += {n}\n{NOISE}") for n in (10, PRIZE))
    sim.check(then, baseline="b.json", update=True, runs=1000, exact=False)
    report = sim.check(now, baseline="b.json", runs=1000, exact=exact)
    assert {one.name: one.verdict for one in report.checks}["drift of counters.gold"] == verdict


@pytest.mark.parametrize(
    ("script", "tables", "settings"),
    [
        ("counters.xp += 1d4\nif counters.xp > 2:\n    counters.gold += 1d4", "", {}),
        ("let x = 1d4\nrepeat x:\n    counters.xp += 1\ncounters.gold += counters.xp", "", {}),
        (
            "let r = 2d4\nreroll d in r if d < 3\ncounters.gold += r.count(4)\ncounters.xp += r",
            "",
            {},
        ),
        (
            "repeat 3:\n    if 1d2 == 1:\n        fail\n    counters.xp += 1\ncounters.gold += 9",
            "",
            {},
        ),
        ("for x in 1..3:\n    if 1d2 == 1:\n        break\n    counters.gold += x", "", {}),
        ("if 1d60 + 2 >= 50:\n    counters.gold += 4", "", {}),
        ("counters.xp += pay()", "[actions.pay]\ndo = '''counters.gold += 1d4\nreturn 1'''", {}),
        ("counters.luck += 1d2", "[counters.luck]\nmax = 2\non_max = 'counters.gold += 5'", {}),
        ("counters.xp += 1d4\ncounters.gold += 1", "", {"counters.gold.max": "counters.xp"}),
        (
            "repeat 1d2 - 1:\n    counters.xp += 1\ncounters.gold = 0",
            "",
            {"until": "counters.gold > 4", "days": 2},
        ),
        (
            "pay()\ncounters.gold += counters.xp",
            "[actions.pay]\ndo = [{ action = 'change', counter = 'xp', by = '1d4' }, "
            "{ action = 'change', counter = 'flag', to = '1d4' }]",
            {},
        ),
    ],
)
def test_a_slice_has_the_whole_games_distribution(script, tables, settings):
    whole = game(f"counters.hp += 1d2\n{script}", tables, **settings)
    part, full = sim.solve(Slice(whole, "counters.gold").scenario()), sim.solve(whole)
    assert part.metrics["counters.gold"] == full.metrics["counters.gold"]
    assert "counters.hp" not in part.metrics
    assert part.states < full.states


@pytest.mark.parametrize("stat", ["pooled", "mean"])
def test_a_jackpot_in_a_rate_is_told_as_the_change_in_its_top(stat):
    script = f"counters.xp += 10\nif {RARE}:\n    counters.gold += {PRIZE}"
    rate = '[metrics]\nrate = "counters.gold / counters.xp"'
    [cause] = judged(game(script, rate, "rate", **{"balance.it.stat": stat})).reasons
    assert "may move the top of rate by +10,000,000, at schedule, line 4" in cause
