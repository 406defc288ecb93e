"""The built-ins that are written as scripts give the odds that icepool or a closed form does."""

import re
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import icepool
import pytest
from icepool import d6, d8, d10, d20

from forklore import scenarios, sim
from forklore.sim.engine.loading.scenario import rules_of
from support.rules import Table, exactly, reader

# With a game cut down to one of its rules, some stats go unread.
pytestmark = pytest.mark.filterwarnings("ignore:.*nothing reads this stat")

DUEL = {
    "characters.fighter.count": 1,
    "characters.cleric.count": 0,
    "characters.goblin.count": 0,
    "characters.fighter.stats.max_hp": 5,
}


def solved(name, metric, changes=None):
    return sim.solve(scenarios.load(name, changes)).metrics[metric]


def value_of(name, call, changes=None):
    """The distribution of what one call of an action returns."""
    once = {"schedule": f"counters.got = {call}", "counters.got": {}, "days": 1}
    return solved(name, "counters.got", once | (changes or {})).distribution


def odds(die):
    return {outcome: Fraction(ways, die.denominator()) for outcome, ways in die.items()}


def table_of(name, changes=None):
    return Table(rules_of(scenarios.load(name, changes)))


def test_the_night_job():
    def night(loot, alarm):
        if loot >= 6 or alarm == 4:
            return loot, alarm
        clean = icepool.d3.map(lambda more: (loot + more, alarm))
        return (2 @ d6 + 1).map(lambda r: clean if r >= 10 else (loot + (r >= 7), alarm + 1))

    loot = icepool.Die([(0, 0)]).map(night, repeat=8).marginals[0]
    assert solved("starter", "won").mean == loot.probability(">=", 6)


def blow(attack_die, aim, ac, die, bonus):
    def damage(natural):
        if natural == 20:
            return 2 @ die + bonus
        return die + bonus if natural > 1 and natural + aim >= ac else 0

    return attack_die.map(damage)


def test_a_fighters_blow():
    changes = {
        "schedule": "characters.fighter_1.attack(target = characters.spider)",
        "characters.spider.stats.max_hp": 30,
        "metrics.lost": "30 - characters.spider.hp",
    }
    assert solved("d20-fight", "lost", changes).distribution == odds(blow(d20, 5, 13, d8, 3))


def test_a_duel_with_the_spider():
    def turn(fighter, spider, poison, is_fighters):
        if not (fighter and spider):
            return fighter, spider, poison, is_fighters
        if is_fighters:
            hit = blow(d20.lowest(2) if poison else d20, 5, 13, d8, 3)
            return hit.map(lambda lost: (fighter, max(spider - lost, 0), max(poison - 1, 0), False))

        def bitten(lost, save):
            return max(fighter - lost, 0), spider, 2 if lost and save < 12 else poison, True

        return icepool.map(bitten, blow(d20, 5, 16, d6, 1), d20)

    won = icepool.Die([(5, 3, 0, False)]).map(turn, repeat="inf").marginals[1].probability(0)
    spider_first = """
    while count(x in everyone) == 2:
        for x in everyone if x.standing by x.dex:
            x.turn()
    """
    changes = DUEL | {"schedule": spider_first, "characters.spider.stats.max_hp": 3}
    assert solved("d20-fight", "won", changes).mean == pytest.approx(won, abs=1e-8)


@pytest.mark.parametrize(
    "kept", ["fighter goblin", "cleric spider", "cleric goblin spider", "fighter", "spider"]
)
def test_any_creature_can_be_deleted_from_the_ambush(kept, here):
    text = (files("forklore.scenarios") / "built_in/d20-fight.toml").read_text()
    for kind in {"fighter", "cleric", "goblin", "spider"} - set(kept.split()):
        text, deleted = re.subn(rf"\[characters\.{kind}\]\n(.+\n)+", "", text)
        assert deleted == 1
    Path("fewer.toml").write_text(text)
    metrics = sim.run(scenarios.load("fewer.toml"), seed=1).metrics
    assert (metrics["rounds"] > 0) == (" " in kept)


def test_a_creature_that_is_added_to_the_ambush_brings_its_rule():
    bite = {
        "characters.pet": {"like": "spider", "side": "party", "stats": {"venom": 16}},
        "schedule": "characters.pet.attack(target = characters.spider)",
        "metrics.sick": "characters.spider.poisoned",
    }
    assert solved("d20-fight", "sick", bite).distribution[1] == Fraction(13, 20) * Fraction(15, 20)


def test_an_attack_is_told_as_one_with_poison_and_without(here):
    script = 'let f = characters.fighter_1\nf.gain_condition(condition = "poisoned", lasts = 2)\n'
    script += "repeat 3: f.turn()"
    tough = {"schedule": script, "characters.spider.stats.max_hp": 99}
    sim.run(scenarios.load("d20-fight", DUEL | tough), seed=1, db="c.db")
    told = r"Fighter 1 (hits|misses) Spider \(\d+ against 13\)"
    attacks = [[*line.answers.values()] for line in sim.replay("c.db") if re.match(told, line.text)]
    assert [rolls[0].split()[0] for rolls in attacks] == ["2d20kl", "2d20kl", "1d20"]


def hits(score):
    return 2 @ (d10 < score)


def test_a_move_at_plus_one():
    assert value_of("vow", "characters.hero.move()", {"counters.momentum.start": 0}) == {
        0: Fraction(271, 600),
        1: Fraction(238, 600),
        2: Fraction(91, 600),
    }


def test_a_short_vow():
    def press_on(progress, momentum, health):
        if progress >= 4 or not health:
            return progress, momentum, health

        def move(score, one, other):
            hit, burnt = ((one < n) + (other < n) for n in (score, momentum))
            hit, left = (burnt, 2) if burnt and not hit else (hit, momentum)
            return progress + 2 * bool(hit), min(8, left + (1, 0, 2)[hit]), health - (not hit)

        return icepool.map(move, d6 + 1, d10, d10)

    ended = icepool.Die([(0, 2, 2)]).map(press_on, repeat=3)
    kept = ended.map(lambda progress, _, health: hits(progress) > 0 if health else False)
    short = {"characters.hero.stats.ready_at": 4, "counters.health.start": 2}
    assert solved("vow", "won", short).mean == kept.probability(True)


def test_a_pushed_roll():
    once = {"days": 1, "characters.scout.stats.might": 3, "metrics.lost": "3 - counters.strength"}
    found = sim.solve(scenarios.load("pushed-pool", once)).metrics
    # A die that does not succeed is a 1, or else is from 2 to 5 and then no 6.
    fails = Fraction(1, 6) + Fraction(4, 6) * Fraction(5, 6)
    assert found["counters.crossed"].mean == 1 - fails**4
    is_a_one = icepool.d(5).map(lambda face: 1 if face == 1 else (d6 == 1).if_else(1, 0))
    pushed = (4 @ is_a_one).clip(0, 3)
    assert found["lost"].distribution == odds((4 @ (d6 == 6) > 0).if_else(0, pushed))


def test_a_trait_die_and_a_wild_die():
    found = value_of("wild-die", "characters.sapper.trait_roll(sides = 8)")
    best = icepool.highest(d8.explode(depth=20), d6.explode(depth=20))
    assert found[-1] == pytest.approx(1 / 48)
    for raises, chance in odds(best.map(lambda n: -1 if n == 1 else n // 4)).items():
        assert found.get(raises, 0) == pytest.approx(chance, abs=1e-9)


@pytest.mark.parametrize(("coins", "name", "gives"), [(3, "Silver mine", 2), (4, "Gold mine", 3)])
def test_a_card_that_is_bought_is_dealt_after_the_reshuffle(coins, name, gives):
    table = table_of("deck-builder", {"schedule": "pass"})
    table.play_days()
    table.do("buy", actor="mayor", coins=coins)
    table.do("discard-card", actor="mayor", card=name)
    table.do("reshuffle", deck="town")
    rules = table.world.rules
    worth = reader(rules, "sum(card in characters.mayor.hand by card.coins)")

    def deal(step):
        rules.action("take-cards").run(step, actor="mayor", deck="town", cards=3)
        return worth(step, {})

    deck = icepool.Deck([1] * 6 + [0] * 2 + [gives])
    assert exactly(table.world, deal) == odds(deck.deal(3).sum())


def test_eight_days_on_the_road_with_food_for_six():
    changes = {
        "schedule": "repeat 8: characters.ranger.travel()",
        "days": 1,
        "counters.supplies.start": 6,
    }
    day = (2 @ d6 + 2).map(lambda way: 6 if way >= 10 else 4 if way >= 7 else 2)
    leagues = 6 @ day + 2 @ (day // 2)
    assert solved("long-road", "counters.leagues", changes).distribution == odds(leagues)


@pytest.mark.parametrize(("xp", "level"), [(199, 1), (200, 2), (999, 3), (1000, 4), (9000, 5)])
def test_the_xp_table(xp, level):
    table = table_of("long-road")
    table.do("gain-xp", xp=xp)
    assert [table[f"characters.{who}.level"] for who in ("ranger", "knight")] == [level] * 2


def test_a_party_with_no_gold_buys_food_with_an_iou():
    table = table_of("long-road")
    table.do("resupply", actor="ranger")
    assert (table["counters.supplies"], table["characters.ranger.favour_owes"]) == (12, 1)


def test_a_mission_is_played_by_its_script():
    changes = {"schedule": "mission()", "days": 1, "metrics.at": "trackers.usurper.position"}
    success = (d20 + 2 + 1).probability(">=", 12)
    assert solved("long-road", "at", changes).distribution == {3: 1 - success, 5: success}
