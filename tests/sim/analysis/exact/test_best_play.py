"""Exact best play: known optima, what a chooser may go by, and games that have no best play."""

from fractions import Fraction
from pathlib import Path

import pytest

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError
from support.campaigns import scenario

GAMES = Path(__file__).parents[3] / "support/games"
PAIR = "characters = { a = {}, b = {} }\n"


def game(name):
    return scenarios.load(GAMES / f"{name}.toml")


def script(text, more=""):
    return scenario(f'schedule = """\n{text}\n"""\ncounters.x = {{}}\n{more}')


def best(loaded, metric="counters.x", **aim):
    found = sim.solve(loaded, best=metric, **aim)
    return found.metrics[metric].mean, found


def lines(found):
    return [(line.take, line.when) for advice in found.policy for line in advice.lines]


def test_a_die_that_may_be_rolled_three_times():
    mean, found = best(game("three-rolls"), "counters.score")
    assert mean == Fraction(14, 3)
    assert found.metrics["counters.score"].distribution[1] == Fraction(2, 3 * 2 * 6)
    assert found.policy[0].complete
    assert best(game("three-rolls"), "counters.score", lower_is_better=True)[0] == Fraction(7, 3)


def test_one_turn_of_pig_holds_at_twenty_though_the_pot_has_no_end():
    mean, found = best(game("pig-turn"), "counters.score")
    assert mean == Fraction(492303203, 60466176)
    assert lines(found) == [("hold", "pot is 20 or more"), ("roll", "otherwise")]


def test_monty_hall_switches_whatever_its_habit(forklore):
    line = "solve monty-hall --set monty_hall.switch=false --best monty_hall.won --json"
    found = forklore(line).json
    assert found["metrics"]["monty_hall.won"]["exact_mean"] == "2/3"
    assert found["policy"][0]["lines"] == [{"take": "yes", "when": "always", "share": 1}]


NIM = """
while 1:
    for p in everyone:
        p.take()
        if counters.pile == 0:
            counters.x = p == characters.a
            succeed
"""
TAKE = 'actions.take.do = "counters.pile -= choose(n in 1..3 if n <= counters.pile by -n)"\n'


@pytest.mark.parametrize("pile", [7, 8])
def test_a_rival_plays_its_best_too_and_others_keep_their_habits(pile):
    nim = script(NIM, f"{PAIR}{TAKE}counters.pile.start = {pile}")
    assert best(nim, who="a", against="b")[0] == best(nim, against="b")[0] == (pile % 4 > 0)
    assert best(nim, who="b", against="a", lower_is_better=True)[0] == (pile % 4 > 0)
    won, found = best(nim, who="a")
    assert won == 1
    assert any("keep their rules of thumb: take." in note for note in found.notes)


def test_a_choice_of_nobody_is_not_the_teams_to_make():
    mean, found = best(script("counters.x = choose(n in 1..3 by -n)", PAIR), who="a")
    assert mean == 1
    assert "No choice comes up for best play to make." in found.notes


def test_best_play_aims_for_a_threshold_on_a_number_that_only_rises():
    text = """
choose deed:
    option save:
        counters.y += 1
    option spend by 1:
        counters.x += 1"""
    more = 'days = 30\ncounters.y = {}\nmetrics.worth = "counters.x + if(counters.y >= 25, 100, 0)"'
    assert best(script(text, more), "worth")[0] == 105


def test_a_prize_that_lies_far_off_is_found():
    text = """
if choose(n in 0..1) == 0:
    counters.x = 1
elif 1d2 == 1:
    repeat 600:
        pass
    counters.x = 50"""
    assert best(script(text))[0] == 25


GUESS = 'actions.guess.do = "return choose(n in 1..3)"\n'
CARDS = 'decks.d.cards = [{ name = "A", stats.n = 1 }, { name = "B", stats.n = 2 }]\n'


@pytest.mark.parametrize("pause", ["", "repeat 1:\n    pass\n"])
@pytest.mark.parametrize("secret", ["1d3", "characters.b.guess()"])
def test_a_local_of_another_script_is_not_peeked_at(secret, pause):
    text = f"let secret = {secret}\n{pause}counters.x = characters.a.guess() == secret"
    with pytest.raises(ForkloreError, match=r"is not shown.*playtest"):
        best(script(text, PAIR + GUESS), who="a")


def test_a_hidden_local_that_does_not_matter_is_no_obstacle():
    text = "let bonus = 1d3\ncounters.x = characters.a.guess() + bonus"
    assert best(script(text, PAIR + GUESS))[0] == 5


def test_a_tie_is_not_settled_by_peeking():
    text = """
let secret = 1d2
counters.x = characters.a.guess() == secret
if counters.x == 0:
    repeat 2:
        pass"""
    _, found = best(script(text, PAIR + GUESS), "finished")
    assert found.metrics["counters.x"].mean <= Fraction(1, 2)


def test_a_scripts_own_rolls_are_open_and_it_says_so():
    mean, found = best(script("let prize = 1d3\ncounters.x = choose(n in 1..3) == prize"))
    assert mean == 1
    assert any("goes by prize" in note for note in found.notes)


def test_ones_own_hand_is_seen_and_anothers_is_refused():
    text = 'characters.b.take_cards(deck = "d")\ncounters.x = characters.{}.guess() == characters.b.hand[1].n'
    mean, found = best(script(text.format("b"), PAIR + GUESS + CARDS))
    assert mean == 1
    assert "in hand" in lines(found)[0][1]
    with pytest.raises(ForkloreError, match=r"cannot see every card.*playtest"):
        best(script(text.format("a"), PAIR + GUESS + CARDS))


def test_a_local_that_was_read_from_anothers_hand_stays_secret():
    spy = """actions.spy.do = '''
target.take_cards(deck = "d", cards = 2)
let secret = target.hand[1].n + 1d2
for c in target.hand:
    target.discard_card(card = c)
counters.x = choose(n in 1..3) == secret
'''"""
    with pytest.raises(ForkloreError, match="is not shown"):
        best(script("characters.a.spy(target = characters.b)", PAIR + CARDS + spy))


LOOP = """
while 1:
    choose deed:
        option rest:
            {}
        option leave:
            break
"""


def test_a_loop_that_gains_for_ever_is_named():
    with pytest.raises(ForkloreError, match=r"never end.*rest at schedule\.deed"):
        best(script(LOOP.format("counters.x += 1")))


def test_a_loop_that_gains_for_ever_is_named_though_its_gains_can_be_spent():
    spend = "        option spend if counters.x:\n            counters.x -= 1"
    with pytest.raises(ForkloreError, match=r"never end.*rest at schedule\.deed"):
        best(script(LOOP.format("counters.x += 1") + spend))


def test_a_loop_that_gains_nothing_is_left_and_noted():
    _, found = best(script(LOOP.format("pass")))
    assert lines(found) == [("leave", "always")]
    assert any("could stall for ever" in note for note in found.notes)


def test_a_standoff_has_no_best_play():
    text = """
while 1:
    for p in everyone:
        if p.guess() == 1:
            counters.x = p == characters.b
            succeed"""
    with pytest.raises(ForkloreError, match="never end"):
        best(script(text, PAIR + GUESS), who="a", against="b")


def test_a_loop_with_no_way_out_meets_its_cap():
    mean, found = best(script("counters.x += choose(n in 1..2)", 'until = "0"\nmax_days = 1000'))
    assert mean == 2000
    assert found.metrics["finished"].mean == 0


def test_a_rate_is_played_for_its_mean_run_though_its_bottom_is_only_counted():
    """After a miss, two more tries at 1 in 2 make a rate of 1/3; after a hit, they only lower it."""
    rules = """
counters.tries += 1
counters.x += 1d2 == 1
repeat 2 * choose(more in 0..1):
    counters.tries += 1
    counters.x += 1d2 == 1
"""
    rate = 'counters.tries = {}\nmetrics.rate = "counters.x / counters.tries"'
    mean, found = best(script(rules, rate), "rate")
    assert mean == (1 + Fraction(1, 3)) / 2
    assert found.metrics["rate"].pooled.mean == 0.5
    assert any("best for the mean run's rate" in note for note in found.notes)


def test_an_option_on_which_the_rules_fail_is_not_passed_over():
    with pytest.raises(ForkloreError, match="line 1"):
        best(script("counters.x = [5][choose(n in 1..2 by -n)]"))


@pytest.mark.parametrize(
    ("aim", "cause"),
    [
        ({"best": "ratio"}, "no value for ratio"),
        ({"best": "counter.x"}, "did you mean 'counters.x'"),
        ({"best": "days", "who": "c"}, "no character, kind or side 'c'"),
        ({"best": "days", "who": "players", "against": "a"}, "belongs to both"),
        ({"against": "a"}, "need --best"),
        ({"best": "days", "budget": 5}, "playtest"),
    ],
)
def test_an_aim_that_cannot_be_met_is_refused(aim, cause):
    more = f'{PAIR}{GUESS}metrics.ratio = "1 / counters.x"'
    with pytest.raises(ForkloreError, match=cause):
        sim.solve(script("counters.x = characters.a.guess() - 1", more), **aim)
