"""In the dungeon campaign, the systems bear on one another."""

from collections import Counter
from functools import cache

import pytest

from forklore.scenarios.files import load
from forklore.sim.engine.core.world import evolve
from forklore.sim.systems.blocks.characters import characters
from forklore.sim.systems.blocks.characters.events import CharacterDied, LevelGained
from forklore.sim.systems.favours import favours, market_value, owed_by, worth
from forklore.sim.systems.favours.events import IouVoided
from forklore.sim.systems.favours.values import claim
from forklore.sim.systems.games.dgrpg.state import dgrpg
from support.rules import Table, only

SEEDS = range(4)


@cache
def rules(policy="mixed"):
    return load("dungeon", {"favours.policy": policy})._rules


@cache
def played(seed, policy="mixed"):
    campaign = Table(rules(policy), seed=seed)
    campaign.play_days(100)
    return campaign


def moments(kind):
    """Each event of a kind in some campaigns, with the worlds before and after it."""
    for seed in SEEDS:
        world = rules().start
        for event in played(seed).events:
            before, world = world, evolve(world, event)
            if isinstance(event, kind):
                yield before, event, world


@pytest.fixture
def indebted():
    """A campaign in which the Cook holds one IOU, from a Grunt at level 1."""
    campaign = Table(rules())
    campaign.do("hire")
    campaign.do("issue-iou", actor="grunt_1", target="cook", face=50)
    return campaign


def test_a_promotion_enriches_the_creditor(indebted):
    before = indebted["characters.cook.favour_assets"]
    indebted.do("gain-xp", actor="grunt_1", xp=4)
    assert indebted["characters.cook.favour_assets"] >= 2 * before > 0


def test_wounds_cheapen_an_iou_and_death_voids_it(indebted):
    before = indebted["favours.value"]
    indebted.do("harm", actor="grunt_1", damage=6)
    assert 0 < indebted["favours.value"] < before
    indebted.do("harm", [1], actor="grunt_1", damage=99, deadly=True)
    assert (indebted["favours.value"], indebted["favours.voided"]) == (0, 1)


def test_promotions_in_play_raise_the_value_of_ious():
    rises = [
        [value(after, iou) - value(before, iou) for value in (claim, market_value)]
        for before, promotion, after in moments(LevelGained)
        for iou in owed_by(before, promotion.actor)
    ]
    claims, values = zip(*rises, strict=True)
    assert min(claims) > 0
    assert min(values) >= 0 < max(values)  # that of a nearly worthless IOU can round to no rise


def test_deaths_in_play_void_ious_at_their_holders_expense():
    owed = sum(len(owed_by(before, death.actor)) for before, death, _ in moments(CharacterDied))
    losses = []
    for before, voided, after in moments(IouVoided):
        holder = favours.state(before).ious[voided.iou].holder
        losses.append(worth(before, holder) - worth(after, holder))
    assert len(losses) == owed > 0
    assert min(losses) > 0


def test_every_system_takes_part():
    happened = Counter(event.event_type for seed in SEEDS for event in played(seed).events)
    wanted = (
        *("table.read", "name.made", "dgrpg.tried", "dgrpg.fight_ended", "level.gained"),
        *("character.died", "knuckles.ended", "shells.played", "roulette.ended"),
        *("favour.issued", "favour.passed", "favour.called", "mission.ended", "tracker.resolved"),
    )
    assert [kind for kind in wanted if not happened[kind]] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_all_five_policies_compete_among_the_minions(seed):
    drawn = favours.state(played(seed).world).policies
    assert len(set(drawn.values())) == 5
    assert len(drawn) == played(seed)["sides.minions.size"]


def test_deadbeats_default_and_are_then_refused_help():
    honest, deadbeat = played(0, "honest"), played(0, "deadbeat")
    assert honest["favours.defaulted"] == honest["favours.refused"] == 0
    assert min(deadbeat["favours.defaulted"], deadbeat["favours.refused"]) > 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_hundred_days_stay_small(seed):
    campaign = played(seed)
    assert (campaign["days"], campaign["finished"]) == (100, True)
    assert len(campaign.events) < 5000
    # Only the replacements of the dead join the first ten: no adventurer does.
    roster = characters.state(campaign.world)
    assert len(roster) <= 10 + len(only(campaign.events, CharacterDied))
    assert list(dgrpg.state(campaign.world).minions) == list(roster)
