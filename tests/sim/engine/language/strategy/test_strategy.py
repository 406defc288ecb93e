from fractions import Fraction

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.scenarios.includes import Included
from forklore.scenarios.sources import locate
from forklore.sim.engine.chance.answers import ChoiceMade
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.loading.scenario import rules_of as loaded_rules
from forklore.sim.engine.play.game import Game
from forklore.sim.systems import BUILT_IN
from support.rules import only, rules_of

THREE_ROLLS = """
schedule = '''
counters.score = 1d6
repeat 2:
    choose again:
        option keep by 1:
            break
        option reroll_it:
            counters.score = 1d6
'''
counters.score = {}
"""
BET = """
from forklore.sim import Step, System

system = System("bet", "One bet")
system.ASKS"bet.move")

@system.action("bet")
def bet(step: Step) -> bool:
    'Fold or raise.'
    return step.choose("bet.move", None, ["fold", "raise"], "fold") == "raise"
"""
ENTRIES = """
characters.hero = { side = "good" }
characters.rat = { side = "bad", count = 2, stats = { worth = 1 } }
characters.ogre = { side = "bad", stats = { worth = 4 } }
counters.score = {}
[actions.loot]
roll = "1d6"
[[actions.loot.do]]
action = "choose"
purpose = "loot"
options.sure = { prefer = 1, do = [{ action = "change", counter = "score", by = 3 }] }
options.rolled = { do = [{ action = "change", counter = "score", by = 10 }] }
[actions.rob]
do = [{ action = "change", counter = "score", by = "target.worth" }]
[[schedule]]
action = "rob"
actor = "hero"
target = "bad"
prefer_target = "-target.worth"
[[schedule]]
action = "loot"
"""
GUESS = """
schedule = '''
characters.bo.take_cards(deck = "standard")
characters.ana.guess(told = first(c in characters.bo.hand).rank)
'''
characters = { ana = {}, bo = {} }
actions.guess.takes = { told = 0 }
actions.guess.do = '''
let card = first(c in characters.bo.hand)
let high = 0
if card.rank > 6:
    high = 1
let held = count(c in characters.bo.hand)
let guess = choose(n in 1..13)
'''
"""


def score(toml, *plans):
    scenario = sim.Scenario("test", rules_of(toml, {"strategy": list(plans)}))
    return sim.solve(scenario).metrics["counters.score"].mean


def test_the_first_rule_that_fits_decides_and_otherwise_the_rule_of_thumb():
    rules = [{"take": "reroll_it", "when": "counters.score < 3 + passes_left"}]
    assert score(THREE_ROLLS) == Fraction(7, 2)
    assert score(THREE_ROLLS, {"choice": "schedule.again", "rules": rules}) == Fraction(14, 3)
    rules.append({"take": "keep"})
    assert score(THREE_ROLLS, {"choice": "schedule.again", "rules": rules}) == Fraction(14, 3)


@pytest.mark.parametrize(
    ("plan", "mean"),
    [
        ({"choice": "rob.target", "rules": [{"by": "target.worth"}]}, 4 + 3),
        ({"choice": "rob.target", "rules": [{}]}, 2 + 3),
        ({"choice": "rob.target", "who": "good", "rules": [{}]}, 2 + 3),
        ({"choice": "rob.target", "who": "bad", "rules": [{}]}, 1 + 3),
        ({"choice": "rob.target", "who": "hero", "rules": [{"take": "ogre"}]}, 4 + 3),
        ({"choice": "loot", "rules": [{"take": "rolled", "when": "roll.total > 3"}]}, 1 + 6.5),
    ],
)
def test_it_steers_entries(plan, mean):
    assert score(ENTRIES, plan) == mean


def test_it_steers_a_rule_system_by_what_its_chooser_sees():
    rules = [{"take": "stand", "when": "total >= 4"}, {"take": "hit"}]
    small = {"sides": 3, "goal": 7, "ace": 1, "stand_on": 6, "dealer_stands_on": 6}
    knuckles = scenarios.load("knuckles", {f"knuckles.{key}": one for key, one in small.items()})
    steered = knuckles.changed({"strategy": [{"choice": "knuckles.call", "rules": rules}]})
    by_setting = knuckles.changed({"knuckles.stand_on": 4})
    assert (
        sim.solve(steered).metrics == sim.solve(by_setting).metrics != sim.solve(knuckles).metrics
    )


@pytest.mark.parametrize(
    ("game", "choice", "take", "message"),
    [
        ("knuckles", "knuckles.call", "stnad", "did you mean 'stand'"),
        ("monty-hall", "monty_hall.switch", "switch", "choose from yes, no"),
        ("conspiracy", "mutation.intensity", "high", "are numbers"),
        ("dgrpg-fight", "dgrpg.buy.brtue", "9", "did you mean 'dgrpg.buy.brute'"),
        ("d20-fight", "turn.target", "spidre", "did you mean 'spider'"),
        ("d20-fight", "turn.target", "goblin", "is no one character"),
    ],
)
def test_an_option_that_can_never_come_up_is_refused(game, choice, take, message):
    plan = {"choice": choice, "rules": [{"take": take}]}
    with pytest.raises(sim.InvalidScenario, match=message):
        scenarios.load(game, {"strategy": [plan]})


def bet(here, asks, take):
    (here / "bet.py").write_text(BET.replace("ASKS", asks))
    sim.load_rules("bet.py")
    plan = {"choice": "bet.move", "rules": [{"take": take}]}
    text = 'schedule = "counters.raised = bet()"\ncounters.raised = {}\nbet = {}'
    (here / "bet.toml").write_text(text)
    return sim.solve(scenarios.load("bet.toml", {"strategy": [plan]})).metrics["counters.raised"]


@pytest.mark.parametrize("asks", ["asks(", "asks_among(['fold', 'raise', 'all in'], "])
def test_a_misspelt_option_of_ones_own_system_is_refused(asks, here):
    with pytest.raises(ForkloreError, match="did you mean 'raise'"):
        bet(here, asks, "riase")


@pytest.mark.parametrize(("take", "raised"), [("raise", 1), ("all in", 0)])
def test_an_option_of_ones_own_system_need_not_be_on_offer(take, raised, here):
    assert bet(here, "asks(", take).mean == raised


def has_a_system_that_asks(name):
    tables = Included(path := locate(name), path.read_text("utf-8")).data
    return any(BUILT_IN[system].questions for system in BUILT_IN if system in tables)


def test_every_choice_of_a_built_in_system_has_its_options():
    assert all(BUILT_IN[one].options.keys() == BUILT_IN[one].questions.keys() for one in BUILT_IN)


@pytest.mark.parametrize("name", [*filter(has_a_system_that_asks, scenarios.built_ins())])
def test_the_built_in_systems_list_every_option_that_they_offer(name):
    rules = loaded_rules(scenarios.load(name))
    game = Game.new(rules, 1)
    game.begin(name)
    while not game.ended and game.steps < 300:
        for made in only(game.advance().events, ChoiceMade):
            if site := rules.strategy.asked(made.purpose):
                assert not any(site.among.lack(one, rules) for one in made.options), made


def test_a_campaign_with_a_strategy_verifies(here):
    plan = {"choice": "monty_hall.switch", "rules": [{"take": "no"}]}
    sim.run(scenarios.load("monty-hall").changed({"strategy": [plan]}), db="t.db", seed=1)
    assert [e.data["choice"] for e in sim.log("t.db", type="choice.made")] == ["no"]
    assert sim.verify("t.db").verdict == "pass"


@pytest.mark.parametrize(
    "when",
    ["n == card.rank", "high", "n == args.told", "any(c in characters.bo.hand if c.rank == n)"],
)
def test_it_cannot_read_a_hidden_card(when):
    rules_of(GUESS, {"strategy": [{"choice": "guess.guess", "rules": [{"when": "n == held"}]}]})
    with pytest.raises(InvalidScenario, match="what the chooser cannot see"):
        rules_of(GUESS, {"strategy": [{"choice": "guess.guess", "rules": [{"when": when}]}]})


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"choice": "schedule.agan", "rules": []}, "did you mean 'schedule.again'"),
        ({"choice": "schedule.again", "nth": 2, "rules": []}, "from 1 to 1, not 2"),
        ({"choice": "schedule.again", "rules": [{"take": "kep"}]}, "did you mean 'keep'"),
        ({"choice": "schedule.again", "rules": [{"when": "1d6 > 3"}]}, "nothing can be rolled"),
        ({"choice": "schedule.again", "rules": [{"by": "scor"}]}, r"rules\.1\.by: unknown name"),
    ],
)
def test_a_mistaken_strategy_is_refused(plan, message):
    with pytest.raises(InvalidScenario, match=message):
        rules_of(THREE_ROLLS, {"strategy": [plan]})
