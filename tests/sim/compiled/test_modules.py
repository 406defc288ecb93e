"""Only a scenario's shape reaches its module."""

import pytest

from forklore import scenarios
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.compile import compiled
from support.campaigns import scenario


def text_of(game):
    return compiled(StartingPoint.of(game).restore()[0], spare=24).text


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("tracker", {"trackers.plan.sides": 12, "trackers.plan.every": 1, "max_days": 9}),
        ("d20-fight", {"characters.goblin.count": 5, "characters.cleric.stats.spells": 0}),
        ("d20-fight", {"characters.spider.stats.damage": "2d12 + 4"}),
        ("adventuring-day", {"actions.camp.do.1.odds": 0.4, "actions.fight.takes.goblins": 2}),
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
