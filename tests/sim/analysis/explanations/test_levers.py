from fractions import Fraction

import pytest

from forklore import sim
from forklore.cli.terminal.json_results import plain
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.explanations import levers
from forklore.sim.analysis.explanations.levers import what_matters
from forklore.sim.analysis.explanations.moves import likeliest_first, moves_in, readable
from forklore.sim.engine.loading.scenario import rules_of
from support.campaigns import scenario

HUNT = """
schedule = '''
for x in sides.pack:
    if 1d20 + x.aim >= numbers.armour:
        counters.meat += x.bite
'''
[numbers]
armour = { value = 12, max = 12 }
idle = 3
[counters.meat]
[templates.wolf]
side = "pack"
stats = { aim = 2, bite = "1d4 + 1" }
[characters.grey]
like = "wolf"
[characters.black]
like = "wolf"
[metrics]
fed = "counters.meat >= 4"
"""

RULED = """
schedule = "for x in everyone:\\n    x.dig()"
[counters.gold]
[actions.dig]
do = "counters.gold += 1d6"
[rules.tax]
after = "dig"
do = "counters.gold -= 1"
[rules.off]
after = "dig"
enabled = false
do = "counters.gold += 9"
[templates.dwarf.rules.nose]
after = "dig"
do = "counters.gold += 3"
[characters.ana]
like = "dwarf"
[characters.bo.rules.luck]
after = "dig"
do = "counters.gold += 5"
[metrics]
gold = "counters.gold"
"""


def explained(source, runs, *, engine="auto", workers=1, **keywords):
    options = BatchOptions.of(runs=runs, engine=engine, workers=workers)
    with options.workers:
        return what_matters(source, options, **keywords)


def steps(game):
    found = {}
    for move in moves_in(rules_of(game)):
        found.setdefault(move.setting, []).append(move.to)
    return found


def test_a_large_game_has_its_likeliest_changes_tried_and_says_so(monkeypatch):
    monkeypatch.setattr(levers, "_LETTERS_TO_READ", 0)
    monkeypatch.setattr(levers, "_FEWEST_CHANGES", 3)
    options = BatchOptions.of(runs=20, workers=1, engine="python")
    some, every = (
        what_matters(scenario(RULED), options, unreached=["rules.tax"], every_lever=is_asked)
        for is_asked in (False, True)
    )
    assert len(some.levers) + len(some.rules) + len(some.left_out) == 3
    assert "rules.tax" in {one.name for one in every.rules} - {one.name for one in some.rules}
    assert "only 3 were tried" in some.notes[0]
    assert not every.notes


def test_a_count_is_tried_both_ways_before_any_other_number_is():
    rules = rules_of(
        scenario("characters.ana.stats = { ac = 12, speed = 30 }\ncharacters.orc.count = 3")
    )
    order = likeliest_first(rules, list(moves_in(rules)), [], [])
    settings = [move.setting.rpartition(".")[2] for move in order]
    second_ac = [at for at, name in enumerate(settings) if name == "ac"][1]
    assert sorted(move.to for move in order[:second_ac] if move.now == 3) == [2, 4]


def test_each_lever_holds_the_exact_difference_and_runs_go_to_those_that_matter():
    game = scenario(HUNT)
    found = explained(game, 4000)

    def exact(changes):
        return sim.solve(game.changed(changes)).metrics["fed"].mean

    now = exact({})
    for lever in found.levers:
        truth = exact({lever.setting: lever.to}) - now
        assert lever.ci[0] <= truth <= lever.ci[1]
        assert lever.clear == bool(truth)
        assert lever.runs == 4000 or not truth
    assert {lever.runs for lever in found.levers} == {1000, 4000}
    sizes = [abs(lever.delta) for lever in found.levers]
    assert sizes == sorted(sizes, reverse=True)
    assert {"setting", "from", "to", "delta", "ci"} <= plain(found.levers[0]).keys()


def test_the_figures_are_the_same_on_either_engine_and_any_workers():
    game = scenario(HUNT)
    alone = explained(game, 400, engine="python")
    assert alone == explained(game, 400, engine="compiled", workers=2)


def test_what_is_inherited_moves_in_its_template_and_a_number_keeps_its_limits():
    found = steps(scenario(HUNT))
    assert found["templates.wolf.stats.bite"] == ["1d4 + 2", "1d4"]
    assert found["numbers.armour"] == [11]
    assert not any(path.startswith("characters.grey.stats") for path in found)


@pytest.mark.parametrize(
    ("written", "moved"),
    [
        ("20", [21, 19]),
        ("120", [130, 110]),
        ("0.5", [0.55, 0.45]),
        ("0.004", [0.006, 0.002]),
        ("0.98", [0.99, 0.97]),
        ("1.25", [1.35, 1.15]),
        ('"2d6"', ["2d6 + 1", "2d6 - 1"]),
        ('"1d8 - 1"', ["1d8", "1d8 - 2"]),
        ('"1d6 * 10"', ["(1d6 * 10) + 1", "(1d6 * 10) - 1"]),
    ],
)
def test_a_step_suits_its_number(written, moved):
    game = scenario(f"[numbers]\nx = {written}")
    assert steps(game)["numbers.x"] == moved
    up = rules_of(game.changed({"numbers.x": moved[0]}))
    assert up.dice or up.numbers()["numbers.x"] == Fraction(str(moved[0]))


def test_each_rule_in_play_is_turned_off():
    found = explained(scenario(RULED), 50)
    assert [(rule.name, rule.delta, rule.clear) for rule in found.rules] == [
        ("characters.bo.rules.luck", -5, True),
        ("templates.dwarf.rules.nose", -3, True),
        ("rules.tax", 2, True),
    ]


def test_a_campaigns_futures_move_only_what_can_still_change(here):
    game = scenario(f"days = 3\n{HUNT}".replace(">= 4", ">= 12"))
    sim.run(game, seed=1, db="hunt.db")
    found = explained("hunt.db", 300, at="day:2")
    moved = {lever.setting for lever in found.levers}
    assert {"numbers.armour", "templates.wolf.stats.aim"} <= moved
    assert not {"counters.meat.start", "characters.grey.level"} & moved
    top = found.levers[0]
    compared = sim.compare("hunt.db", change={top.setting: top.to}, at="day:2", runs=top.runs)
    assert top.delta == pytest.approx(compared.metrics["fed"].delta) != 0


def test_a_step_that_breaks_the_game_is_left_out_and_said():
    game = scenario(
        'until = "counters.x >= 3"\nmax_days = 50\nschedule = "counters.x += numbers.pace"\n'
        "[numbers]\npace = 1\n[counters.x]\nmin = 0"
    )
    found = explained(game, 20, metric="days")
    assert found.left_out.keys() == {"numbers.pace=0", "counters.x.start=-1"}
    assert "cap" in found.left_out["numbers.pace=0"]


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("characters.fighter.stats.max_hp", "fighter's max hp"),
        ("numbers.crit_on", "crit on"),
        ("templates.wolf.rules.pack_tactics", "wolf's pack tactics"),
        ("mutation.raise_by", "mutation: raise by"),
        ("days", "days"),
    ],
)
def test_a_setting_has_a_readable_name(path, words):
    assert readable(path) == words


def test_a_game_too_slow_for_its_levers_says_so():
    idle = "".join(f"n{n} = 1\n" for n in range(200))
    game = f'days = 200\nschedule = "counters.x += 1d6"\n[counters.x]\n[numbers]\n{idle}'
    found = explained(scenario(game), None, engine="python")
    assert not found.levers
    assert "too slow to try its numbers" in found.notes[0]


def test_a_tables_weights_are_levers():
    game = scenario(
        "schedule = \"draw(table = 'loot')\"\n[counters.gold]\n[tables.loot]\nentries = ["
        '{ weight = 1, do = "counters.gold += 1" }, { weight = 2, text = "Dust." }]'
    )
    found = explained(game, 2000, metric="counters.gold").levers
    [lever] = (one for one in found if (one.setting, one.to) == ("tables.loot.entries.1.weight", 2))
    assert lever.clear
    assert lever.ci[0] <= 2 / 4 - 1 / 3 <= lever.ci[1]


def test_what_a_template_expects_of_its_heirs_is_no_lever():
    game = scenario(
        "schedule = 'counters.x += characters.ana.might'\ncounters.x = {}\n"
        "templates.hero = { stats.might = 2, expects.might.max = 5 }\ncharacters.ana.like = 'hero'"
    )
    found = sim.explain(game, metric="counters.x", runs=100, workers=1)
    assert [one.setting for one in found.levers if "might" in one.setting] == 2 * [
        "templates.hero.stats.might"
    ]
