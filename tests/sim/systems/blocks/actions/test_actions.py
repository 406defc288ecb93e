from collections import Counter
from fractions import Fraction

import icepool
import pytest

from forklore import sim
from forklore.scenarios.files import load
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.blocks.actions import OutcomeReached
from support.rules import Table, after, exactly, only, reader, rules_of

THE_SCORE = """
title = "The score"
days = 12
until = "counters.loot >= 8"

[characters.ana]
name = "Ana"
stats = { prowl = 2 }

[counters.loot]
start = 0

[counters.stress]
per = "character"
max = 9

[actions.sneak]
roll = "(actor.prowl)d6kh"
outcomes = [
  { when = "roll.count(6) >= 2", do = [{ action = "change", counter = "loot", by = 3 }] },
  { when = "roll.total >= 4", do = [{ action = "change", counter = "loot", by = 1 }] },
  { do = [{ action = "change", counter = "stress", by = "1d3" }] },
]

[[schedule]]
action = "sneak"
actor = "ana"

[metrics]
rich = "counters.loot >= 8"
"""

HAGGLE = """
[characters.ana]
[counters.coin]
start = 5
[counters.tries]

[actions.haggle]
takes = { price = 2 }
requires = "counters.coin >= args.price"
roll = "1d6 + 1"
outcomes = [
  { name = "a bargain", when = "roll.natural == 6", success = true },
  { name = "a deal", when = "roll.total > 3", success = true, text = "{actor} pays.", do = [
    { action = "change", counter = "coin", by = "-args.price" },
  ] },
  { when = "roll.total == 2", success = false },
]
do = [{ action = "change", counter = "tries", by = "roll.total" }]
"""


def odds_of(name, worlds):
    odds = Counter()
    for world, chance in worlds.items():
        odds[reader(world.rules, name)(world, {})] += chance
    return dict(odds)


def chances(die):
    return {outcome: die.probability(outcome) for outcome in die.outcomes()}


@pytest.mark.parametrize(
    ("answers", "loot", "stress"), [(["6,6"], 3, 0), (["6,1"], 1, 0), (["3,2", 2], 0, 2)]
)
def test_only_the_first_outcome_that_holds_is_played(answers, loot, stress):
    table = Table(THE_SCORE)
    table.play_days(1, answers)
    assert (table["counters.loot"], table["characters.ana.stress"]) == (loot, stress)


def test_the_score_ends_when_the_loot_is_in():
    table = Table(THE_SCORE)
    table.play_days(12, ["6,6"] * 3)
    assert (table.game.ended, table["days"], table["rich"]) == (True, 3, True)


def test_the_score_has_the_odds_of_its_pool():
    worlds = after(Table(THE_SCORE).world, "sneak", actor="ana")
    assert odds_of("counters.loot", worlds) == {
        3: Fraction(1, 36),
        1: Fraction(26, 36),
        0: Fraction(9, 36),
    }


def test_a_rule_sees_no_more_of_a_roll_than_its_expressions_read():
    changes = {"actions.sneak.outcomes.2.when": "0", "characters.ana.stats.prowl": 10}
    world = Table(THE_SCORE, changes).world

    def sneak(step):
        step.scope = {"actor": "ana"}
        step.rules.action("sneak").run(step)
        return tuple(name for name in step.scope if name.startswith("roll."))

    assert exactly(world, sneak) == {("roll.count(6)",): 1}


def test_an_argument_has_a_default_and_may_be_an_expression():
    table = Table(HAGGLE)
    table.do("haggle", answers=[5])
    table.do("haggle", price="counters.coin", answers=[5])
    assert table["counters.coin"] == 0


def test_an_action_is_refused_unless_what_it_requires_holds():
    with pytest.raises(Refused, match=r"'haggle' requires that counters\.coin >= args\.price"):
        Table(HAGGLE).do("haggle", price=6)


@pytest.mark.parametrize(("total", "told"), [(7, ["yes"]), (2, ["no"]), (3, [])])
def test_an_outcome_decides_what_follows_and_the_actions_own_entries_always_do(total, told):
    table = Table(HAGGLE, {"counters.tries.quiet": True})
    follow = {"on_success": "yes", "on_failure": "no"}
    entries = {key: [{"action": "note", "text": text}] for key, text in follow.items()}
    table.do("haggle", answers=[total], **entries)
    assert [line for line in table.story() if line in ("yes", "no")] == told
    assert table["counters.tries"] == total


def test_an_outcome_is_told_by_its_text_or_else_by_its_name():
    table = Table(HAGGLE, {"counters.tries.quiet": True, "counters.coin.quiet": True})
    events = table.do("haggle", actor="ana", answers=[7])
    table.do("haggle", actor="ana", answers=[4])
    assert [reached.outcome for reached in only(events, OutcomeReached)] == ["a bargain"]
    assert table.story()[1:] == ["Ana tries to haggle: a bargain.", "Ana pays."]


def test_a_scenarios_action_wins_over_a_built_in_one():
    table = Table('[actions.draw]\ndo = [{ action = "note", text = "Swords out." }]')
    table.do("draw")
    assert table.story()[1:] == ["Swords out."]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"actions.haggle.outcomes.1.when": None}, "it has no 'when', so it must come last"),
        ({"actions.haggle.takes.actor": 1}, "every entry has this key"),
        ({"actions.haggle.roll": None}, "unknown name 'roll.natural'"),
        ({"actions.haggle.requires": "args.cost"}, "unknown name 'args.cost'"),
    ],
)
def test_mistakes_are_named(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(HAGGLE, changes)


class TestHeist:
    @pytest.mark.parametrize(("skill", "bonus"), [(0, 0), (0, 1), (2, 0), (2, 1)])
    def test_a_pool_fills_the_vault_clock_as_icepool_says(self, skill, bonus):
        table = Table(load("heist", {"characters.vex.stats.skill": skill})._rules)

        def ticks(faces):
            counted = faces if skill + bonus else [min(faces)]
            return 4 if counted.count(6) >= 2 else 2 if max(counted) >= 4 else 0

        pool = icepool.d6.pool(skill + bonus or 2).expand().map(ticks, star=False)
        worlds = after(table.world, "crack", actor="vex", bonus=bonus)
        assert odds_of("counters.vault", worlds) == chances(pool)

    @pytest.mark.parametrize(("alarm", "stress", "left_with"), [(1, 0, 0), (2, 0, 2), (2, 3, 3)])
    def test_a_thief_pushes_once_the_alarm_is_up_if_they_can(self, alarm, stress, left_with):
        starts = {"counters.alarm.start": alarm, "counters.stress.start": stress}
        table = Table(load("heist", starts)._rules)
        table.do("move", actor="vex", answers=[6])
        assert table["characters.vex.stress"] == left_with

    def test_a_miss_brings_trouble(self):
        table = Table(load("heist")._rules)
        table.do("crack", actor="bruno", answers=["6,3", 3])
        assert "Bruno gets nowhere." in table.story()
        assert table["counters.alarm"] == 3


class TestAdventuringDay:
    def table(self, changes=None):
        return Table(
            load("adventuring-day", {"characters.goblin.count": 1} | (changes or {}))._rules
        )

    @pytest.mark.parametrize("armour", [2, 15, 40])
    def test_an_attack_wounds_as_icepool_says(self, armour):
        stats = {"characters.goblin.stats.armour": armour, "characters.goblin.stats.max_hp": 12}

        def damage(d20):
            if d20 == 20:
                return 2 @ icepool.d6 + 3
            return icepool.d6 + 3 if d20 > 1 and d20 + 5 >= armour else 0

        left = (12 - icepool.d20.map(damage)).clip(0)
        worlds = after(self.table(stats).world, "attack", actor="archer_1", target="goblin_1")
        assert odds_of("characters.goblin_1.hp", worlds) == chances(left)
        assert odds_of("sides.monsters.standing", worlds)[0] == left.probability(0)

    def test_a_hit_die_is_spent_once_and_only_by_the_hurt(self):
        table = self.table()
        table.do("rest", actor="fighter_1")
        table.do("change", counter="hp", actor="fighter_1", to=1)
        table.do("rest", actor="fighter_1", answers=[5])
        table.do("rest", actor="fighter_1")
        assert (table["characters.fighter_1.hp"], table["characters.fighter_1.hit_dice"]) == (6, 0)

    def test_the_fallen_come_round_after_a_win(self):
        table = self.table({"characters.goblin.count": 0, "tables.finds.entries": ["Rags."]})
        table.do("wound", actor="fighter_1", target="archer_1", answers=[10])
        assert table["sides.party.standing"] == 3
        table.do("fight", goblins=0)
        assert (table["sides.party.standing"], table["characters.archer_1.hp"]) == (4, 1)


DEATH_SAVES = """
schedule = '''
characters.ana.put_out()
characters.bo.kill()
for x in everyone.all:
    x.death_save()
death_save()
'''
[characters.ana]
[characters.bo]
[counters.fails]
[actions.death-save]
while_down = true
do = "counters.fails += 1d20 < 10"
"""


def test_the_downed_can_do_an_action_that_allows_it_but_the_dead_cannot(tmp_path):
    (tmp_path / "saves.toml").write_text(DEATH_SAVES)
    game = load(tmp_path / "saves.toml")
    solved = sim.solve(game)
    assert solved.metrics["counters.fails"].mean == pytest.approx(2 * 0.45)  # Ana's, and nobody's
    assert solved.notes == ("'death-save' was refused once a run, on average: Bo is dead.",)
    one, other = (sim.simulate(game, runs=50, engine=name) for name in ("python", "compiled"))
    assert (one.metrics, one.notes) == (other.metrics, other.notes)
