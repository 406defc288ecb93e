"""`[templates]` and `like`: what is inherited, stored, changed and brought in later."""

from pathlib import Path
from random import Random

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.edits import with_numbers
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.forms.sliders import sliders
from forklore.sim.campaign.read.show import scenario_of
from forklore.sim.engine.config.problems import InvalidScenario, ScenarioWarning
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.systems import BUILT_IN

BESTIARY = """
[templates.creature]
side = "monsters"
stats = { ac = 10, speed = 30 }

[templates.wolf]
like = "creature"
stats.ac = 13

[templates.quick]
like = "creature"
stats.speed = 50

[templates.ghost]
like = "creature"
side = "spirits"
stats = { ac = 11, undead = 1, lore = 7 }
"""
GAME = '''include = ["bestiary.toml"]
days = 2
schedule = """
for x in everyone:
    counters.sum += x.ac + 100 * x.speed + 10000 * x.undead + sides.spirits.size
"""
counters.sum = {}
characters.pack = { like = "wolf", count = 2 }
characters.ana = {}
'''
A_DAY = 2 * (13 + 3000)


@pytest.fixture(autouse=True)
def _files(here):
    Path("bestiary.toml").write_text(BESTIARY)
    Path("game.toml").write_text(GAME)


def total(source, **options):
    return sim.simulate(source, runs=2, seed=1, **options).metrics["counters.sum"].mean


@pytest.mark.parametrize(
    ("settings", "a_day"),
    [
        ({}, A_DAY),
        ({"templates.wolf.stats.ac": 15}, A_DAY + 4),
        ({"templates.creature.stats.ac": 1}, A_DAY),
        ({"templates.wolf.stats.speed": 31}, A_DAY + 200),
        ({"characters.pack.stats.Speed": 40}, A_DAY + 2000),
        ({"characters.pack.like": ["wolf", "quick"]}, 2 * (13 + 5000)),
        ({"characters.ana.like": "ghost"}, A_DAY + 13011 + 3),
    ],
)
@pytest.mark.filterwarnings("ignore:.*nothing reads this stat")
def test_a_change_reaches_all_who_inherit_it(settings, a_day):
    loaded, changed = (
        scenarios.load("game.toml", settings),
        scenarios.load("game.toml").changed(settings),
    )
    assert rules_of(loaded).settings["characters"] == rules_of(changed).settings["characters"]
    assert total(loaded) == total(changed, engine="python") == 2 * a_day


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"templates.wlf.stats.ac": 1}, "did you mean 'wolf'"),
        ({"templates.wolf.stats.sped": 1}, "did you mean 'speed'"),
        ({"characters.pack.stats.sped": 1}, "did you mean 'speed'"),
        ({"characters.pack.like": "gost"}, "did you mean 'ghost'"),
        ({"characters.pack.liek": "wolf"}, "did you mean 'like'"),
        ({"templates.creature.like": "wolf"}, "circle: creature -> wolf -> creature"),
        ({"templates.Wolf_": {}}, "too like 'wolf'"),
        ({"templates.creature.level": -1}, "templates.creature.level: must be"),
    ],
)
def test_a_slip_is_refused(settings, told):
    with pytest.raises(InvalidScenario, match=told):
        scenarios.load("game.toml", settings)


def test_a_change_to_an_unused_template_is_told_of():
    with pytest.warns(ScenarioWarning, match="nobody is like this template"):
        scenarios.load("game.toml", {"templates.ghost.stats.ac": 1})


def test_only_what_is_in_play_is_stored_and_it_reads_back_the_same():
    rules = rules_of(scenarios.load("game.toml"))
    assert list(rules.data["templates"]) == ["creature", "wolf"]
    assert "lore" not in str(rules.data)
    assert Rulebook(rules.data, rules.catalogue).data == rules.data


def test_a_template_that_a_check_names_is_stored():
    Path("game.toml").write_text(GAME + 'variants.haunted.characters.pack.like = "ghost"')
    assert "ghost" in rules_of(scenarios.load("game.toml")).data["templates"]


def test_a_fork_changes_a_template(forklore):
    forklore("run game.toml --db c.db --seed 1")
    forklore("fork c.db hard --at day:2 --set templates.wolf.stats.ac=15")
    assert total("c.db", branch="hard") == 2 * A_DAY + 4
    refused = forklore("fork c.db no --at day:2 --set templates.wolf.side=pets", code=2)
    assert "starting value" in "".join(refused)
    forklore("verify c.db")


@pytest.mark.filterwarnings("ignore:.*nothing reads this stat")
def test_a_fork_brings_a_template_in_and_recruits(forklore):
    forklore("run game.toml --db c.db --seed 1")
    sets = {
        "include": "bestiary.toml",
        "characters.ghosts": '{ like = "ghost", count = 0 }',
        "schedule": '"""recruit(kind = "ghosts")\ncounters.sum += sides.spirits[1].lore"""',
    }
    forklore(
        "fork c.db haunted --at day:2 " + " ".join(f"--set '{k}={v}'" for k, v in sets.items())
    )
    Path("bestiary.toml").unlink()
    assert total("c.db", branch="haunted") == A_DAY + 7
    forklore("verify c.db")


def test_a_table_brings_a_template_in(forklore):
    forklore("start game.toml --db t.db")
    assert "no template 'ghost'" in "".join(
        forklore("record t.db add-character id=boo like=ghost", code=2)
    )
    forklore("record t.db set templates.creature.stats.speed=5")
    told = forklore("record t.db add-character id=boo like=ghost include=bestiary.toml").err
    assert told == "warning: templates.ghost.stats.lore: nothing reads this stat\n"
    Path("bestiary.toml").unlink()
    forklore("verify t.db")
    rules = rules_of(scenario_of(Path("t.db")))
    assert list(rules.data["templates"]) == ["creature", "wolf", "ghost"]
    assert rules.settings["characters"]["boo"].stats == {
        "ac": 11,
        "speed": 5,
        "undead": 1,
        "lore": 7,
    }
    assert b"quick" not in Path("t.db").read_bytes()


def test_a_stat_that_only_a_condition_gives_is_no_setting_of_anyone(here):
    Path("marked.toml").write_text("""
        characters.ana.stats = { might = 0 }
        conditions.dazed.stats = { might = -1, hindered = 1 }
        metrics.left = "characters.ana.might + characters.ana.hindered"
    """)
    names = [one.name for one in scenarios.describe(scenarios.load("marked.toml")).settings]
    assert [name for name in names if "ana.stats." in name] == ["characters.ana.stats.might"]


def test_a_slider_moves_an_included_templates_number(here):
    described = scenarios.describe(scenarios.load("game.toml"))
    places = {one.place: one.value for one in sliders(drafts.parsed(GAME), described)}
    assert places["templates.wolf.stats.ac"] == places["characters.pack.stats.ac"] == "13"
    text = with_numbers(GAME, {"templates.wolf.stats.ac": "15"})
    assert total(drafts.read(Folder(here), "game.toml", text)[0]) == 2 * (A_DAY + 4)


OWN = '''schedule = """
for x in everyone:
    x.turn()
"""
counters.sum = {}
actions.turn.do = "counters.sum += 1"

[templates.wolf.actions.turn]
do = "counters.sum += 10"

[templates.wolf.rules.howl]
after = "turn"
do = "counters.sum += 100"

[templates.alpha]
like = "wolf"
rules.howl.priority = 1

[characters]
a = { like = "wolf" }
b = { like = "wolf" }
c = { like = "alpha" }
'''


def test_an_inherited_table_is_read_once_where_it_was_last_written():
    Path("game.toml").write_text(OWN)
    rules = rules_of(scenarios.load("game.toml"))
    assert {place for place in rules.scripts if place.startswith(("templates", "characters"))} == {
        "templates.wolf.actions.turn.do",
        "templates.wolf.rules.howl.do",
        "templates.alpha.rules.howl.do",
    }


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 330),
        ({"templates.wolf.rules.howl.enabled": False}, 30),
        ({"characters.a.rules.howl.enabled": False}, 230),
        ({"templates.alpha.rules.howl": False, "characters.b.actions.turn": False}, 221),
        ({"templates.alpha.actions.turn.do": "counters.sum += 20"}, 340),
    ],
)
def test_inherited_actions_and_rules_can_be_changed_for_all_or_for_one(settings, expected):
    Path("game.toml").write_text(OWN)
    assert total(scenarios.load("game.toml", settings)) == expected
    assert total(scenarios.load("game.toml").changed(settings), engine="python") == expected


def test_a_mistake_in_an_inherited_script_is_told_once_on_its_line():
    Path("game.toml").write_text(OWN.replace('counters.sum += 10"', 'counters.sun += 10"'))
    [problem] = scenarios.validate("game.toml")
    assert problem.startswith("game.toml: templates.wolf.actions.turn.do: ")
    assert problem.endswith("(line 9, column 7)")


def test_a_baseline_is_unmoved_by_a_template_that_only_a_band_names(forklore):
    band = 'balance.b = { metric = "counters.sum", min = 0, change = { "characters.ana.like" = "ghost" } }'
    Path("game.toml").write_text(GAME + band)
    forklore("check game.toml --update --runs 100")
    assert "differ" not in "".join(forklore("check game.toml --runs 100"))


def test_templates_are_offered_to_a_scenario_too():
    Path("more.csv").write_text("name,like,ac\nRat,creature,1")
    offered = {"include": scenarios.templates("more.csv")}
    rats = {"characters.pack.like": "rat"}
    assert total(scenarios.load("game.toml", {"include": "more.csv"} | rats)) == 4 * 3001
    assert total(scenarios.load("game.toml").changed(offered).changed(rats)) == 4 * 3001
    with pytest.raises(InvalidScenario, match="no file is read here"):
        scenarios.load("game.toml").changed({"include": "more.csv"})


@pytest.mark.parametrize("seed", range(8))
def test_random_heirs_play_as_if_all_were_written_out(seed):
    random, tables = Random(seed), {}
    for key in ("t0", "t1", "t2", "t3", "a", "b"):
        earlier = [one for one in tables if one.startswith("t")]
        stats = {name: random.choice([1, 2, "1d2"]) for name in "pq" if random.random() < 0.5}
        like = random.sample(earlier, min(len(earlier), 2))
        tables[key] = {"like": like, "stats": stats if earlier else {"p": 3, "q": 4}}

    def written_out(key, seen):
        for parent in (one for one in tables[key]["like"] if one not in seen):
            yield from written_out(parent, seen)
        seen.add(key)
        yield from tables[key]["stats"].items()

    def game(**more):
        script = "for x in everyone:\n  counters.sum += x.p * numbers.n + x.q"
        data = {"schedule": script, "numbers": {"n": "1d2"}, "counters": {"sum": {}}, **more}
        return Scenario("game", Rulebook(data, BUILT_IN))

    heirs = game(characters={key: tables[key] for key in "ab"}, templates=tables)
    flat = game(characters={key: {"stats": dict(written_out(key, set()))} for key in "ab"})
    assert total(heirs, engine="compiled") == total(heirs, engine="python") == total(flat)
    assert sim.solve(heirs).metrics == sim.solve(flat).metrics
