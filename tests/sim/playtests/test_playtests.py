import pytest
from attrs import evolve

from forklore import scenarios, sim
from forklore.cli.summaries import playtests
from forklore.events.errors import ForkloreError
from forklore.sim.playtests.search import strategy
from forklore.sim.playtests.verdicts import _is_contradicted
from support.rules import rules_of

# A glimpse of 4 or more makes the gamble worth it. Nothing plays `trap`.
DOORS = """
schedule = '''
let glimpse = 1d6
choose door:
    option sure by 1:
        counters.gold += 3
    option risky:
        counters.gold += glimpse + 1d4 - 3
    option cursed:
        counters.gold -= 1
if glimpse > 6:
    trap()
search()
'''
counters.gold = {}
actions.trap.do = "counters.gold = 0"
actions.search = { roll = "1d6", outcomes = [{ when = "roll.total == 7", name = "jackpot" }, {}] }
"""
GUESS = """
schedule = '''
characters.bo.take_cards(deck = "suits")
characters.ana.guess()
'''
characters = { ana = {}, bo = {} }
decks.suits.cards = [
  { name = "low", stats = { pips = 1 } }, { name = "high", stats = { pips = 2 } },
]
counters.right = {}
actions.guess.do = '''
let answer = first(c in characters.bo.hand).pips
counters.right = choose(n in 1..2 by n == answer) == answer
'''
"""
PRIZE = """
schedule = '''
let prize = 1d2
counters.right = choose(door in 1..2) == prize
'''
counters.right = {}
"""
SPELLS = """
schedule = '''
characters.ana.take_cards(deck = "spells", cards = 4)
characters.ana.cast()
'''
characters.ana = {}
counters.damage = {}
actions.cast.do = "counters.damage = choose(c in actor.hand).power"
decks.spells.cards = [
  { name = "Bolt", copies = 2, stats = { power = 4 } },
  { name = "Spark", copies = 2, stats = { power = 1 } },
]
"""
ROBBERS = """
characters.hero = { side = "good" }
characters.imp = { side = "bad" }
characters.rat = { side = "prey", count = 2, stats = { worth = 1 } }
characters.ogre = { side = "prey", stats = { worth = 4 } }
counters.loot = {}
actions.rob.do = [{ action = "change", counter = "loot", by = "target.worth" }]
schedule = [
  { action = "rob", actor = "hero", target = "prey" },
  { action = "rob", actor = "imp", target = "prey" },
]
"""


def game(toml):
    return sim.Scenario("test", rules_of(toml))


def played(scenario, metric, **options):
    return sim.playtest(
        scenario, metric, **{"runs": 600, "workers": 1, "engine": "python"} | options
    )


def exactly(scenario, found):
    steered = scenario.changed({"strategy": list(found.strategy)})
    return sim.solve(steered).metrics[found.metric].mean


@pytest.fixture(scope="module")
def doors():
    return played(game(DOORS), "counters.gold", runs=4000, engine="compiled")


def test_it_finds_a_threshold_and_says_it(doors):
    assert exactly(game(DOORS), doors) == 3.75
    assert doors.is_better
    assert doors.habit.mean == 3
    assert doors.random.ci[0] < 5 / 3 < doors.random.ci[1]
    assert doors.gain.ci[0] < 0.75 < doors.gain.ci[1]
    [choice] = doors.choices
    assert "when glimpse is" in choice.rule
    assert choice.worth == doors.gain
    verdicts = {one.name: one.verdict for one in choice.options}
    assert verdicts == {"sure": "sometimes", "risky": "sometimes", "cursed": "never"}
    assert "A better strategy may exist" in doors.notes[-1]


def test_it_names_what_never_came_up(doors):
    assert doors.unreached.actions == ("trap",)
    assert doors.unreached.outcomes == ("search: jackpot",)
    assert doors.unreached.lines == ("schedule, line 10: trap()",)


def test_a_long_list_of_what_never_came_up_is_cut_short(doors):
    many = evolve(doors.unreached, actions=tuple("abcdefghijklm"))
    assert playtests.unreached(evolve(doors, unreached=many))[5:] == [
        "the action f",
        "and 7 more actions",
        "an outcome of search: jackpot",
        "schedule, line 10: trap()",
    ]


def test_it_steers_a_rule_system_and_knows_what_is_always_right():
    found = played(scenarios.load("monty-hall", {"monty_hall.switch": False}), "monty_hall.won")
    assert found.strategy == ({"choice": "monty_hall.switch", "rules": [{"take": "yes"}]},)
    assert [one.verdict for one in found.choices[0].options] == ["always", "never"]


def test_only_those_that_it_is_for_play_better_and_lower_can_be_better():
    found = played(game(ROBBERS), "counters.loot", who="good", lower_is_better=True)
    assert exactly(game(ROBBERS), found) == 1 + 2
    assert found.is_better
    assert found.gain.delta < 0


def test_a_rule_of_thumb_that_is_kept_is_put_into_words():
    greedy = game(ROBBERS).changed({"schedule.1.prefer_target": "target.worth"})
    found = played(greedy, "counters.loot", who="hero")
    assert found.strategy == ()
    assert not found.is_better
    assert found.choices[0].rule.startswith("keep the rule of thumb, which is roughly: pick")
    assert found.choices[0].worth.ci[0] < 2 < found.choices[0].worth.ci[1]


def test_it_cannot_guess_a_hidden_card_even_if_the_rule_of_thumb_does():
    found = played(game(GUESS), "counters.right")
    assert exactly(game(GUESS), found) == 0.5
    assert found.habit.mean == 1
    assert "reads what is hidden" in found.notes[0]


def test_a_name_can_be_hidden_from_it():
    found = played(game(PRIZE), "counters.right", hidden=["prize"])
    assert exactly(game(PRIZE), found) == 0.5
    assert not found.is_better
    assert found.goes_by == ()


def test_a_hidden_name_is_hidden_from_the_rule_of_thumb_too():
    peeking = game(PRIZE.replace("1..2)", "1..2 by door == prize)"))
    found = played(peeking, "counters.right", hidden=["prize"])
    assert (found.habit.mean, exactly(peeking, found)) == (1, 0.5)


def test_it_says_first_which_rolls_it_goes_by(forklore, here):
    (here / "p.toml").write_text(PRIZE)
    said = forklore("playtest p.toml --metric counters.right --runs 600 --engine python").out
    assert said.splitlines()[1].startswith("The strategy goes by prize,")
    assert said.index("--hide prize") < said.index("best found")
    solved = forklore("solve p.toml --best counters.right").out
    assert solved.splitlines()[1].startswith("Best play goes by prize.")


def test_choosers_on_several_sides_must_be_told_whom_it_is_for():
    robbers = game(ROBBERS)
    band = {"metric": "counters.loot", "play": "best", "max": 9, "search_runs": 100}
    for best_play in (
        lambda: played(robbers, "counters.loot"),
        lambda: sim.solve(robbers, best="counters.loot"),
        lambda: sim.check(robbers.changed({"balance": {"greed": band}})),
    ):
        with pytest.raises(ForkloreError, match=r"several sides, bad and good; .* --for"):
            best_play()
    together = sim.solve(robbers, best="counters.loot", who="everyone")
    assert together.metrics["counters.loot"].mean == 4 + 4
    greed = robbers.changed({"balance": {"greed": band | {"who": "everyone"}}})
    assert sim.check(greed).verdict == "pass"


def test_copies_of_a_card_are_one_option():
    [choice] = played(game(SPELLS), "counters.damage").choices
    found = {one.name: (one.share, one.verdict) for one in choice.options}
    assert found == {"Bolt": (1, "always"), "Spark": (0, "never")}


def test_a_seed_gives_one_result_on_any_number_of_workers():
    alone, shared = (played(game(DOORS), "counters.gold", workers=n) for n in (1, 2))
    assert alone == shared


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"who": "god"}, "did you mean 'good'"),
        ({"who": "prey"}, "no choice came up for 'prey'"),
        ({"choices": ["rob.targt"]}, "did you mean 'rob.target'"),
        ({"hidden": ["secret"], "who": "good"}, "no chooser sees 'secret'"),
    ],
)
def test_it_refuses_what_it_cannot_do(options, message):
    with pytest.raises(ForkloreError, match=message):
        played(game(ROBBERS), "counters.loot", runs=100, **options)


def test_the_scenario_that_it_writes_keeps_comments_and_settings_and_plays_the_strategy(
    forklore, here
):
    (here / "r.toml").write_text(f"# Mine.\ntitle = '<b>Robbers'{ROBBERS}")
    line = (
        "playtest r.toml --metric counters.loot --runs 600 --engine python --json --out best.toml"
    )
    found = forklore(
        line, "--for", "everyone", "--html", "p.html", "--set", "characters.ogre.stats.worth=5"
    ).json
    assert found["best"]["mean"] == 10
    assert (here / "best.toml").read_text().startswith("# Mine.")
    assert forklore("simulate best.toml --json").json["metrics"]["counters.loot"]["min"] == 10
    page = (here / "p.html").read_text()
    assert "&lt;b&gt;Robbers" in page
    assert "[[strategy]]" in page
    assert "--overwrite" in forklore(line, code=2).err


def test_a_scenario_that_is_written_elsewhere_finds_its_files_by_relative_paths(forklore, here):
    (game := here / "game").mkdir()
    (game / "best").mkdir()
    (game / "doors.toml").write_text(DOORS)
    (game / "omens.csv").write_text("text\nSun\nMoon\n")
    (game / "d.toml").write_text('include = ["doors.toml"]\ntables.omens.file = "omens.csv"')
    line = "playtest game/d.toml --metric counters.gold --runs 100 --engine python"
    forklore(line, "--out", "game/best/d.toml")
    text = (game.rename(here / "moved") / "best/d.toml").read_text()
    assert 'include = ["../doors.toml"]' in text
    assert 'file = "../omens.csv"' in text
    assert not scenarios.validate(here / "moved/best/d.toml")


def test_a_written_strategy_that_does_not_fit_a_variant_is_said_not_to(forklore, here):
    old = "# Never.\n[[strategy]]\nchoice = 'schedule.door'\nrules = [{ take = 'cursed' }]\n"
    (here / "d.toml").write_text(f"{DOORS}variants.idle.schedule = 'pass'\n{old}")
    said = forklore("playtest d.toml --metric counters.gold --runs 600 --out best.toml")
    assert "variants.idle: strategy.1: there is no choice" in said.err
    assert "# Never." not in (here / "best.toml").read_text()


def test_no_verdict_on_an_option_goes_against_a_learnt_rule():
    rarely = (strategy.Test(strategy.Feature("day", "the day"), True, 99),)
    learnt = (strategy.Line("rest", rarely), strategy.Line("search"), strategy.Line("flee"))
    assert _is_contradicted("never", "rest", learnt)
    assert _is_contradicted("always", "search", learnt)
    assert not _is_contradicted("never", "fight", learnt)
    assert not _is_contradicted("always", "search", learnt[1:])
