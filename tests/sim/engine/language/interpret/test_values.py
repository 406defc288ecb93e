from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from forklore.sim.engine.chance.answers import DiceRolled
from support.rules import only
from support.scripts import odds_of, played

BO_IS_OUT = "characters.bo.put_out()\nlet ana = characters.ana\nlet bo = characters.bo\n"


def chances(values):
    tally = Counter(values)
    return {value: Fraction(count, tally.total()) for value, count in tally.items()}


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("7 / 2", "3"),
        ("-7 / 2", "-4"),
        ("ceil(7 / 2)", "4"),
        ("0 and 1 / 0", "0"),
        ("2 or 1 / 0", "1"),
        ("[ana.level, ana.hp, ana.standing, bo.standing]", "3, 6, 1 and 0"),
        ("[ana.side == 'party', ana.kind == 'goblin', ana == bo, ana != bo]", "1, 0, 0 and 1"),
        ("everyone", "Ana, Goblin 1 and Goblin 2"),
        ("everyone.all", "Ana, Bo, Goblin 1 and Goblin 2"),
        ("sides.party", "Ana"),
        ("sides.party.all", "Ana and Bo"),
        ("characters.goblin", "Goblin 1 and Goblin 2"),
        ("ana.allies", "Ana"),
        ("ana.allies.all", "Ana and Bo"),
        ("characters.goblin[2].enemies", "Ana"),
        ("characters.goblin_1.enemies.all", "Ana and Bo"),
        ("1..ana.level", "1, 2 and 3"),
        ("3..1", "nothing"),
        ("[300, 900, 2700][ana.level - 1]", "900"),
        ("[[1, 2], [3, 4]][2][1]", "3"),
        ("list(x in everyone.all by -x.grit)", "Goblin 1, Goblin 2, Bo and Ana"),
        ("list(n in [2, 0, 1] if n by floor(4 / n))", "1 and 2"),
        ("[count(x in everyone if x.grit < 6), any(x in everyone if x.grit > 6)]", "2 and 0"),
        ("[sum(n in 1..4), max(n in [-3, -2]), min(n in 2..4)]", "10, -2 and 2"),
        ("[sum(x in everyone by x.hp), max(x in everyone by x.hp)]", "10 and 6"),
        ("[sum(n in 1..0), max(n in 1..0), min(n in 1..0)]", "0, 0 and 0"),
        ("first(x in everyone by -x.hp)", "Goblin 1"),
        ("choose(x in everyone by x.hp)", "Ana"),
        ("[not first(x in sides.party if 0), not random(n in 1..0)]", "1 and 1"),
        ("[bo.damage, bo.damage.natural]", "2 and 0"),
    ],
)
def test_values_are_as_written(value, said):
    assert played(f'{BO_IS_OUT}say "{{{value}}}"').story()[2] == said


def test_a_named_roll_is_its_total_and_as_a_list_its_kept_dice_from_the_highest():
    script = 'let r = 4d6kh3[fire] + 2\nsay "{r} {r.natural} {r.count(1)} {r[1]} {list(d in r)}"'
    assert "15 13 1 6 6, 4 and 3" in played(script, answers=["3,1,6,4"]).story()


def test_a_changed_roll_is_a_plain_number():
    assert odds_of("let r = 1d2\nr += 10\ncounters.out = r") == chances([11, 12])


def test_a_stat_written_as_dice_is_rolled_anew_each_time_and_reads_its_owner():
    script = "counters.out = characters.ana.damage - characters.ana.damage"
    assert odds_of(script) == chances(a - b for a, b in product(range(4), repeat=2))
    assert odds_of("counters.out = characters.goblin_1.damage") == chances([2, 3, 3, 4])


def test_a_score_is_rolled_once_by_each_member_for_whom_the_condition_holds():
    table = played("let order = list(x in everyone if x.grit < 6 by 1d20)\nlet r = 1d6")
    rolls = [(roll.actor, roll.purpose) for roll in only(table.events, DiceRolled)]
    assert rolls == [
        *[(who, "schedule.order") for who in ("bo", "goblin_1", "goblin_2")],
        (None, "schedule.r"),
    ]


@pytest.mark.parametrize(
    ("value", "results"),
    [
        ("random(n in [1, 1, 4])", [1, 1, 4]),
        ("choose(n in 1..4 by n > 2)", [3, 4]),
        ("first(n in 1..4 by n > 2)", [3]),
        ("random(x in everyone).grit", [6, 4, 2, 2]),
    ],
)
def test_ties_are_settled_at_random_except_by_first(value, results):
    assert odds_of(f"counters.out = {value}") == chances(results)


def test_one_score_against_two_dice():
    beaten = """
let score = min(10, 1d6 + 1)
let challenge = 2d10
return count(d in challenge if d < score)
"""
    odds = odds_of("counters.out = move()", move=beaten)
    throws = product(range(2, 8), range(1, 11), range(1, 11))
    assert odds == chances((a < score) + (b < score) for score, a, b in throws)
    assert odds[2] == Fraction(91, 600)


def test_selections_stand_in_metrics_until_and_when():
    changes = {
        "metrics.hurt": "sum(x in everyone by x.grit - x.hp) / count(x in everyone)",
        "until": "any(x in sides.party if x.hp < 4)",
    }
    when = "not any(x in actor.allies if x.hp > actor.hp)"
    entry = {"action": "change", "counter": "hp", "by": -3, "actor": "party", "when": when}
    table = played([entry], changes)
    assert (table["hurt"], table.world.clock.ended) == (Fraction(3, 4), "until")


def test_an_entry_can_roll_dice_and_compare_characters_at_once():
    by = "1d2 + 10 * (actor.side == target.side)"
    entry = {"action": "change", "counter": "out", "by": by, "actor": "ana", "target": "bo"}
    assert odds_of([entry]) == chances([11, 12])


def test_an_entry_can_still_take_the_highest_of_one_number():
    assert odds_of([{"action": "change", "counter": "out", "by": "max(3)"}]) == {3: 1}


def test_a_card_has_a_rank_a_suit_and_a_name():
    script = """
let c = draw(deck = "standard")
counters.out = (c.suit == "hearts") * c.rank + 100 * (c.name == "the ace of spades")
"""
    assert odds_of(script) == chances([*range(1, 14), 100, *[0] * 38])


HOLDING = 'let ana = characters.ana\nana.take_cards(deck = "spells", cards = 2)\n'


def test_a_card_is_played_on_the_target_and_discarded():
    script = f"""{HOLDING}
ana.play_card(card = first(c in ana.hand by c.power), target = characters.bo)
say "{{ana.hand}}"
"""
    table = played(script, answers=["Fizzle", "Bolt-1"])
    assert table["characters.bo.hp"] == 1
    assert {"Ana takes 2 cards.", "Ana plays Bolt.", "Fizzle"} <= set(table.story())


def test_cards_are_given_and_discarded_only_by_whoever_holds_them():
    script = f"""{HOLDING}
let gift = ana.hand[1]
ana.give_card(card = gift, target = characters.bo)
counters.out = ana.discard_card(card = gift) + 10 * ana.discard_card(card = ana.hand[1])
say "{{ana.hand}}; {{characters.bo.hand}}"
"""
    table = played(script, answers=["Fizzle", "Bolt-1"])
    assert table["counters.out"] == 10
    assert "nothing; Bolt" in table.story()


@pytest.mark.parametrize("shuffle", ['reshuffle(deck = "spells")', 'draw(deck = "spells")'])
def test_a_reshuffle_leaves_held_cards_where_they_are(shuffle):
    script = f"""{HOLDING}
let last = draw(deck = "spells")
{shuffle}
let again = draw(deck = "spells")
counters.out = 10 * (again == last) + count(c in ana.hand)
"""
    assert odds_of(script) == {12: 1}


def test_taking_more_cards_than_nobody_holds_takes_the_rest_and_fails():
    script = f"""{HOLDING}
let all = characters.bo.take_cards(deck = "spells", cards = 2)
counters.out = 10 * all + count(c in characters.bo.hand)
"""
    assert odds_of(script) == {1: 1}
