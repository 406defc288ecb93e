"""Only a scenario's shape reaches its module."""

import pytest

from forklore import scenarios
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.compile import compiled, may_recruit
from forklore.sim.engine.loading.scenario import rules_of
from support.campaigns import scenario


def text_of(game):
    return compiled(StartingPoint.of(game).restore()[0], spare=24).text


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("tracker", {"trackers.plan.sides": 12, "trackers.plan.every": 1, "max_days": 9}),
        ("d20-fight", {"characters.goblin.count": 5, "characters.cleric.stats.spells": 0}),
        ("d20-fight", {"characters.spider.stats.damage": "2d12 + 4"}),
        ("adventuring-day", {"actions.camp.takes.safe": 40, "actions.fight.takes.goblins": 2}),
    ],
)
def test_other_numbers_need_no_new_module(name, changes):
    assert text_of(scenarios.load(name, changes)) == text_of(scenarios.load(name))


def test_no_text_of_the_users_is_in_it():
    game = scenario(
        """
        title = "zzz"
        characters.zzzana = { side = "zzzside", stats = { zzzluck = "1d6[zzzlabel]" } }
        counters.zzzgold = {}
        decks.zzzdeck.cards = ["zzzcard) (unreachable"]
        actions.zzzact.do = '''
        let zzzroll = actor.zzzluck
        if draw(deck = "zzzdeck").name == "zzzcard) (unreachable": say "zzz {zzzroll}"
        '''
        schedule = "characters.zzzana.zzzact()"
        metrics.zzzmetric = "counters.zzzgold"
        """
    )
    assert "zzz" not in text_of(game)


@pytest.mark.parametrize(
    ("changes", "recruits"),
    [
        ({"schedule": 'say "They meet, and recruit (nobody)."'}, False),
        ({"schedule": 'if 1d2 == 1: RECRUIT  (kind = "goblin")'}, True),
        ({"schedule": [{"action": "characters.recruit", "kind": "goblin"}]}, True),
        ({"actions": {"call": {"do": 'recruit(kind = "goblin")'}}}, True),
        ({"tables": {"t": {"entries": [{"text": "x", "do": 'recruit(kind = "goblin")'}]}}}, True),
    ],
)
def test_room_is_kept_for_recruits_only_where_an_action_brings_some(changes, recruits):
    assert may_recruit(rules_of(scenario("characters.goblin.count = 0", changes))) is recruits
