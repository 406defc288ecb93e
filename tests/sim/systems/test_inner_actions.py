"""What a system does within a longer action is an action that a scenario's rules reach."""

from functools import cache

import pytest

from forklore import scenarios
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.clock import ActionSkipped
from forklore.sim.engine.core.story import Story
from forklore.sim.engine.core.world import evolve
from forklore.sim.engine.loading.scenario import rules_of as rules_in
from forklore.sim.engine.play.game import Game
from forklore.sim.systems.blocks.characters.events import CharacterFelled
from forklore.sim.systems.favours.events import IouCalled
from forklore.sim.systems.games.d6.events import Clashed, RoundPassed
from forklore.sim.systems.games.dgrpg.events import Harmed
from forklore.sim.systems.games.opposed.events import Attacked, ManeuverSpent
from support.rules import Table, only, rules_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WITHIN = {
    "opposed-duel": ["opposed.attack", "opposed.move", "put-out"],
    "d6-brawl": ["d6.clash"],
    "dgrpg-fight": ["dgrpg.attack", "dgrpg.task", "open-fight", "cast-spell", "harm", "gain-xp"],
    "favour-market": [
        "call-in",
        "repay-iou",
        "default-on-iou",
        "run-errand",
        "sell-iou",
        "issue-iou",
        "pass-iou",
        "spread-rumour",
    ],
    "conspiracy": ["raise-intensity", "roll-tracker"],
    "runehack": ["runehack.check", "notice"],
    "heckarpg": ["heckarpg.check"],
    "wishstone": ["lose-will", "face-challenge"],
    "roulette": ["pull-trigger"],
    "knuckles": ["throw-knuckle"],
}
PAIRS = [(name, action) for name, actions in WITHIN.items() for action in actions]
UPSETS = [
    ("before", "if actor and actor.standing: actor.kill()"),
    ("before", "if target and target.standing: target.kill()"),
    ("after", "for x in everyone:\n    if x.standing and 1d2 == 1: x.kill()"),
    ("instead", "fail"),
    ("instead", "succeed"),
]


@cache
def built_in(name):
    return rules_in(scenarios.load(name))


def play(rules, seed, until=lambda game: False):
    game = Game.new(rules, seed)
    events = list(game.begin("test").events)
    while not (game.ended or until(game)):
        events += game.advance().events
    return game, events


@pytest.mark.parametrize(("name", "action"), PAIRS)
def test_a_rule_reaches_it(name, action):
    rule = {"before": action, "do": "counters.reached += 1"}
    rules = built_in(name).changed({"counters.reached": {}, "rules.watch": rule})

    def was_reached(game):
        return rules.names.gauges["counters.reached"].read(game.world)

    assert any(was_reached(play(rules, seed, was_reached)[0]) for seed in range(10))


@pytest.mark.calibration
@pytest.mark.parametrize(("trigger", "script"), UPSETS)
@pytest.mark.parametrize(("name", "action"), PAIRS)
def test_the_longer_action_ends_and_is_told_whatever_a_rule_does(name, action, trigger, script):
    no_extras = "not (actor.extra or (target and target.extra))" if "dgrpg" in name else "true"
    rule = {trigger: action, "when": f"{no_extras} and 1d3 > 1", "do": script}
    rules = built_in(name).changed({"rules.upset": rule})
    for seed in range(3):
        world = rules.start
        for event in play(rules, seed)[1]:
            before, world = world, evolve(world, event)
            for system in rules.systems:
                if tell := system.narrators.get(type(event)):
                    tell(event, Story(before, world))
        assert world.clock.ended


DUEL = (
    "[opposed]\ndistance = 1\nmax_rounds = 1\nfirst = 'starter'\n[characters.a]\n[characters.b]\n"
)


def test_an_attack_that_a_rule_replaces_still_costs_its_maneuver():
    table = Table(DUEL + "[rules.feint]\ninstead = 'attack'\ndo = 'fail'")
    events = table.do("fight", side="a", against="b")
    assert not only(events, Attacked)
    assert [one.actor for one in only(events, ManeuverSpent)] == ["a", "a", "b", "b"]


def test_a_rule_can_play_a_fights_attack_in_its_own_way():
    rule = (
        "[rules.sure]\ninstead = 'attack'\ndo = 'actor.attack(target = target, defence = \"none\")'"
    )
    events = Table(DUEL + rule).do("fight", side="a", against="b")
    assert {one.defence for one in only(events, Attacked)} == {"none"}
    assert not only(events, ManeuverSpent)


def test_a_riposte_is_a_strike_and_takes_a_maneuver():
    rule = "[characters.a.rules.riposte]\nafter = 'attack'\nrole = 'target'\n"
    table = Table(
        DUEL + rule + "do = 'owner.attack(target = actor)'",
        {"characters.b.fighter.policy": "all-out"},
    )
    events = table.do("fight", choices={"opposed.defence": "none"}, side="a", against="b")
    attacks = [(one.actor, one.strike) for one in only(events, Attacked)]
    assert attacks == [("a", False), ("a", False), ("b", False), ("a", True), ("b", False)]
    assert "has none" in only(events, ActionSkipped)[0].reason


def test_a_rule_changes_a_clash_and_a_round_without_one_still_counts():
    fight = "[d6]\nmax_rounds = 3\n[characters.a]\n[characters.b]\n[rules.own]\n"
    boosted = Table(fight + "before = 'clash'\ndo = 'args.total += 10'")
    [clash] = only(boosted.do("fight", [1, 6], side="a", against="b"), Clashed)
    assert (clash.total - clash.against, clash.damage) == (5, 5)
    idle = Table(fight + "instead = 'clash'\ndo = 'fail'").do("fight", side="a", against="b")
    assert [one.round for one in only(idle, RoundPassed)] == [1, 2, 3]


def test_a_call_that_a_rule_prevents_holds_up_no_other():
    rule = "[rules.spare]\ninstead = 'call-in'\nwhen = 'target == characters.a'\ndo = 'fail'"
    table = Table(
        f"[favours]\npolicy = 'investor'\n[characters.a]\n[characters.b]\n[characters.c]\n{rule}",
        {"favours.investors.collect_level": 1},
    )
    for debtor in "ab":
        table.do("issue-iou", actor=debtor, target="c", face=5)
    table.play_days()
    assert [one.debtor for one in only(table.do("trade-favours", actor="c"), IouCalled)] == ["b"]


def test_rules_reach_the_extras_of_a_fight():
    game = """
    [dgrpg]
    [mutation]
    [characters.ana]
    [characters.rat]
    count = 0
    [rules.spite]
    before = "attack"
    when = "count(x in actor.abilities) == 0 and target.extra"
    do = "target.harm(damage = 1, cause = 'spite')"
    """
    events = Table(game).do("fight", actor="ana", extras=[{"kind": "rat", "count": 2}])
    assert {one.actor for one in only(events, Harmed)} & {"rat#1", "rat#2"}


OWN_ATTACK = """
schedule = 'fight(side = "a", against = "b")'
[characters.a]
[characters.b]
[actions.attack]
do = 'target.put_out()'
"""


@pytest.mark.parametrize("blow", ["opposed.attack", "d6.clash", "dgrpg.attack"])
def test_a_scenarios_own_attack_is_never_ignored_in_silence(blow):
    game = f"{OWN_ATTACK}[{blow.partition('.')[0]}]"
    with pytest.raises(InvalidScenario, match=f'actions.attack: .*instead = "{blow}"'):
        rules_of(game)
    elsewhere = {"setup": "characters.a.attack(target = characters.b)"}
    assert [one.place for one in rules_of(game, elsewhere).warnings] == ["actions.attack"]
    rule = {"instead": blow, "do": "actor.attack(target = target)"}
    rules = rules_of(game, {"rules.own": rule})
    assert not rules.warnings
    assert only(play(rules, 1)[1], CharacterFelled)


@pytest.mark.parametrize(("system", "blow"), [("opposed", "attack"), ("d6", "clash")])
def test_a_rule_can_win_a_fight_by_hurting(system, blow):
    rule = f"[rules.fire]\nafter = '{blow}'\ndo = 'characters.b.hurt(by = 99)'"
    table = Table(f"[{system}]\n[characters.a]\n[characters.b]\n{rule}")
    events = table.do("fight", side="a", against="b")
    assert [one.actor for one in only(events, CharacterFelled)] == ["b"]
    assert table.world.slices[system].result == "won"
    assert any("is down to 0" in line for line in table.story())


def test_a_rule_can_spare_every_turn_of_roulette():
    table = Table("[roulette]\n[rules.charm]\nafter = 'pull-trigger'\ndo = 'result = 1'")
    events = table.do("roulette")
    assert [one.shot for one in events if hasattr(one, "shot")] == [False] * 6
    assert table["roulette.survived"] == 1


@pytest.mark.parametrize(
    "rule", ["before = '{}'\ndo = 'args.face = 7'", "instead = '{}'\ndo = 'return 7'"]
)
def test_a_rule_can_load_the_players_knuckles(rule):
    table = Table(
        "[knuckles]\n[rules.loaded]\nwhen = 'not args.dealer'\n" + rule.format("throw-knuckle")
    )
    assert [one.total for one in table.do("knuckles") if one.event_type.endswith("stood")] == [21]
