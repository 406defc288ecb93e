from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.chance.answers import CardsDealt
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.systems.games.heckarpg import events, heckarpg
from forklore.sim.systems.games.heckarpg.cards import CHARACTERS, MAIN, MATCHING, kinds_for
from forklore.sim.systems.games.heckarpg.rules import check
from forklore.sim.systems.games.heckarpg.state import Party, hero
from support.rules import Table, exactly, only, rules_of

PAIR = """
[heckarpg]
face_down = false
[characters.ana.heckarpg]
body = "king-hearts"
mind = "hunter-black"
[characters.bo.heckarpg]
body = "jack-clouds"
mind = "queen-acorns"
"""
RULES = rules_of(PAIR)
CARDS_DOWN = {"heckarpg.face_down": True}


def hand(hearts, *others):
    """Five cards for Ana's Body: so many matches, any others, and misses."""
    cards = [*(f"{n}-hearts" for n in range(hearts)), *others]
    return ",".join(cards + [f"{n}-planets" for n in range(5 - len(cards))])


def tries(table, action, cards, **arguments):
    done = table.do(action, [cards], actor="ana", attribute="body", **arguments)
    return only(done, events.Checked)[0]


def determination(table, actor="ana"):
    return table[f"characters.{actor}.heckarpg.determination"]


def chance(world, attribute, difficulty):
    return exactly(world, lambda step: check(step, "ana", attribute, difficulty))[True]


def test_the_decks_have_40_and_120_cards():
    assert (len(CHARACTERS.cards), len(MAIN.cards)) == (40, 120)


def test_the_exact_odds_of_a_one_suited_attribute():
    odds = [float(100 * chance(RULES.start, "body", difficulty)) for difficulty in range(1, 6)]
    assert list(map(round, odds, (1, 1, 2, 2, 2))) == [74.2, 33.1, 8.24, 1.04, 0.05]


@pytest.mark.parametrize(("attribute", "matching"), [("body", 28), ("mind", 31)])
@pytest.mark.parametrize("draw", [5, 7])
def test_the_odds_agree_with_icepool(attribute, matching, draw):
    oracle = icepool.Deck({1: matching, 0: 120 - matching}).deal(draw).sum()
    world = rules_of(PAIR, {"heckarpg.draw": draw}).start
    for difficulty in range(1, 6):
        assert chance(world, attribute, difficulty) == oracle.probability(">=", difficulty)


@pytest.mark.parametrize(
    ("attribute", "matching", "missing"),
    [
        (
            "king-hearts",
            "0-hearts joker-blue talisman-blue-1 arrow-red-1",
            "1-diamonds arrow-blue-1",
        ),
        ("queen-clubs", "talisman-green-2 watcher omnihedron", "crone darkness arrow-red-1"),
        ("jack-hearts", "arrow-blue-1 talisman-red-1", "talisman-blue-1"),
        ("beast-hearts", "arrow-green-1", "talisman-green-1"),
        ("traveler-red", "1-hearts 1-diamonds joker-red", "joker-blue arrow-blue-1"),
        ("hunter-red jack-clubs", "1-hearts 1-clubs joker-blue arrow-blue-1", "1-spades"),
    ],
)
def test_which_cards_match(attribute, matching, missing):
    kinds = kinds_for(tuple(attribute.split()))
    cards = f"{matching} {missing}".split()
    assert [card for card in cards if kinds[card] in MATCHING] == matching.split()


def test_a_check_needs_as_many_matches_as_its_difficulty():
    table = Table(RULES)
    assert [tries(table, "check", hand(n)).success for n in (1, 2)] == [False, True]
    assert not tries(table, "check", hand(2), difficulty=3).success
    assert table["heckarpg.pass_rate"] == Fraction(1, 3)
    assert table.story()[-1] == "Ana fails a Body check: 2 matches, needing 3."
    assert tries(Table(PAIR, {"heckarpg.difficulty": 1}), "check", hand(1)).success


def test_a_check_uses_the_stronger_attribute_by_default():
    assert only(Table(RULES).do("check", actor="ana"), events.Checked)[0].attribute == "mind"


@pytest.mark.parametrize(
    ("cards", "changes", "matches", "left"),
    [
        (["darkness"], {}, 0, 4),
        (["omnihedron"], {}, 1, 6),
        (["darkness", "omnihedron"], {}, 1, 5),
        (["darkness"], {"darkness_costs": 9}, 0, 0),
        (["omnihedron"], {"omnihedron_gives": 3}, 1, 8),
        (["omnihedron"], {"max_determination": 5}, 1, 5),
    ],
)
def test_darkness_and_the_omnihedron_change_determination(cards, changes, matches, left):
    table = Table(PAIR, {f"heckarpg.{key}": value for key, value in changes.items()})
    assert tries(table, "check", hand(0, *cards)).matches == matches
    assert determination(table) == left


def test_the_watcher_matches_and_reveals_something():
    clue = {"heckarpg.on_watcher": [{"action": "change", "counter": "clues", "by": 1}]}
    table = Table(f"{PAIR}\n[counters.clues]", clue)
    assert not tries(table, "check", hand(1)).success
    assert tries(table, "check", hand(1, "watcher")).success
    assert table["counters.clues"] == table["heckarpg.revelations"] == 1


@pytest.mark.parametrize(("verb", "needed", "left"), [("take", 3, 4), ("give", 4, 6)])
def test_determination_is_taken_on_three_and_given_on_four(verb, needed, left):
    table, easier = Table(RULES), Table(PAIR, {f"heckarpg.{verb}_difficulty": needed - 1})
    for each in (table, easier):
        tries(each, f"{verb}-determination", hand(needed - 1), target="bo")
    assert (determination(table, "bo"), determination(easier, "bo")) == (5, left)
    tries(table, f"{verb}-determination", hand(needed), target="bo")
    assert (determination(table), determination(table, "bo")) == (5, left)


def test_nobody_comes_back_into_action_without_determination():
    table = Table(PAIR, {"heckarpg.determination": 1})
    table.do("put-out", actor="bo", days=1)
    tries(table, "take-determination", hand(3), target="bo")
    table.play_days()
    assert not table["characters.bo.standing"]
    table.do("recover", actor="bo")
    assert not table["characters.bo.standing"]
    table.do("rest", actor="bo")
    assert table["characters.bo.standing"]


@pytest.mark.parametrize("cure", ["rest", "give-determination"])
def test_at_zero_they_are_unconscious_until_they_have_some_again(cure):
    table = Table(PAIR, {"heckarpg.determination": 1})
    tries(table, "take-determination", hand(3), target="bo")
    assert (table["characters.bo.standing"], table["heckarpg.knockouts"]) == (False, 1)
    if cure == "rest":
        table.do("rest", actor="bo")
    else:
        tries(table, cure, hand(4), target="bo")
    assert (table["characters.bo.standing"], determination(table, "bo")) == (True, 1)


@pytest.mark.parametrize(("card", "rested"), [("darkness", 5), ("omnihedron", 6)])
def test_rest_restores_determination_and_never_lowers_it(card, rested):
    table = Table(RULES)
    tries(table, "check", hand(0, card))
    table.do("rest", actor="ana")
    assert determination(table) == rested


def test_a_goal_adds_a_card_to_the_weaker_attribute():
    table = Table(RULES)
    table.do("achieve-goal", ["jack-spades"], actor="ana")
    assert table["characters.ana.heckarpg.body_matches"] == 46
    assert table["characters.ana.heckarpg.mind_matches"] == 31
    assert tries(table, "check", hand(1, "3-spades")).success


def test_face_down_cards_are_out_of_the_deck_until_they_are_lost():
    table = Table(PAIR, CARDS_DOWN)
    table.do("deal-in", hand(5).split(","), actor="ana")
    oracle = icepool.Deck({1: 23, 0: 92}).deal(5).sum()
    easy = {"heckarpg.omnihedron_gives": 0}
    table.game.change_settings(easy)
    assert chance(table.world, "body", 2) == oracle.probability(">=", 2)
    tries(table, "check", hand(0, "darkness"))
    assert tries(table, "check", hand(0, "4-hearts")).matches == 1


def test_a_check_can_be_a_mission():
    play = '[{ action = "heckarpg.check", actor = "ana", attribute = "body" }]'
    for hearts, position in ((1, 2), (2, 4)):
        table = Table(f"{PAIR}\n[trackers.plan]\n[missions]\nplay = {play}")
        table.do("mission", [hand(hearts)])
        assert table["trackers.plan.position"] == position


CROWD = rules_of(
    "[heckarpg]\ndetermination = 2\ndraw = 20\n[characters.p]\ncount = 3\n"
    '[characters.ana.heckarpg]\nbody = "king-hearts"'
)
DEEDS = ["check", "take-determination", "give-determination", "rest", "achieve-goal"]


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(DEEDS), st.permutations(["ana", "p_1", "p_2"])), max_size=25
    ),
    st.integers(0, 2**32),
)
def test_no_card_is_ever_made_or_lost(deeds, seed):
    table = Table(CROWD, seed=seed)
    for action, (actor, target, _) in deeds:
        before = heckarpg.state(table.world).heroes.values()
        if determination(table, actor) and determination(table, target):
            done = table.do(action, actor=actor, target=target)
        else:
            done = table.do("rest", actor=actor)
        drawn = {card for deal in only(done, CardsDealt) for card in deal.cards}
        assert not drawn & {card for one in before for card in one.face_down}
        party = heckarpg.state(table.world)
        heroes = party.heroes.values()
        held = [card for one in heroes for card in (*one.body, *one.mind, *one.face_down)]
        assert len(held) == len(set(held))
        assert all(len(one.face_down) == one.determination for one in heroes)
        assert from_plain(to_plain(party), Party) == party


def test_newcomers_are_dealt_in_until_the_cards_run_out_and_the_dead_return_theirs():
    table = Table("[heckarpg]\n[characters.p]\ncount = 20")
    for number in range(1, 21):
        table.do("deal-in", actor=f"p_{number}")
    table.do("kill", actor="p_1")
    table.do("recruit", kind="p")
    table.do("check", actor="p_21")
    assert len(hero(table.world, "p_21").body) == 1
    with pytest.raises(Refused, match="too few of the 40"):
        table.do("achieve-goal", actor="p_21")


@pytest.mark.parametrize(
    ("action", "arguments", "changes", "cause"),
    [
        ("check", {"difficulty": 6}, {}, "draws 5 cards"),
        ("give-determination", {"target": "ana"}, {}, "someone else"),
        ("take-determination", {"target": "bo"}, {"draw": 2}, "cannot need 3"),
    ],
)
def test_what_cannot_be_done_is_refused(action, arguments, changes, cause):
    table = Table(PAIR, {f"heckarpg.{key}": value for key, value in changes.items()})
    with pytest.raises(Refused, match=cause):
        table.do(action, actor="ana", **arguments)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"characters.bo.heckarpg.body": "king-hearts"}, "given out twice"),
        ({"characters.bo.heckarpg.body": "king-heart"}, "king-hearts"),
        ({"characters.bo.count": 2}, "a kind cannot share"),
        ({"heckarpg.determination": 11}, "max_determination"),
        ({"heckarpg.difficulty": 6}, "'draw'"),
    ],
)
def test_impossible_settings_are_refused(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(PAIR, changes)
