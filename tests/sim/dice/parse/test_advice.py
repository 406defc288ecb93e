"""Other tools' spellings: what is offered in their place, and what is noted."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore import sim
from forklore.sim.dice.parse.advice import suggestions
from forklore.sim.dice.parse.mistakes import mistakes, notes
from forklore.sim.dice.parse.parser import parse
from forklore.sim.dice.syntax import DiceError

# Each suggestion, with words from its reason and the mean that those words call for.
ADVICE = {
    "2d6r1": [("2d6ro1", "once", 47 / 6), ("2d6rr1", "until clear", 8)],
    "2d6r<2": [("2d6ro<2", "once", 47 / 6), ("2d6rr<=2", "take in the 2", 9)],
    "1d6r1r2": [("1d6ro<=2", "once", 25 / 6), ("1d6rr<=2", "until clear", 4.5)],
    "2d20k1": [("2d20kh1", "highest", 13.825), ("2d20kl1", "lowest", 7.175)],
    "2d20d1": [("2d20dl1", "drop the lowest", 13.825), ("2d20dh1", "drop the highest", 7.175)],
    "1d4d6": [("(1d4)d6", "that many d6", 8.75)],
    "1d4x10": [("1d4*10", "multiply", 25), ("1d4!", "explode", 10 / 3)],
    "1d10x>8": [("1d10!>=9", "explode", 5.5 / 0.8)],
    "1d6!>4": [("1d6!>=4", "on the 4 too", 7), ("1d6!>=5", "leave it out", 5.25)],
    "1d6!=3": [("1d6!3", "explode on 3", 4.2), ("1d6 != 3", "compare", 5 / 6)],
    "2d10>7": [("2d10cs>7", "count", 0.6), ("2d10cs>=7", "ties", 0.8), ("2d10 > 7", "total", 0.79)],
    "10d10>=8f1": [("10d10cs>=8df=1", "failures", 2)],
    "10d10>=8f<2": [("10d10cs>=8df<=2", "failures", 1)],
    "2d10cs<1d6+2": [("2d10cs<(1d6+2)", "all", 0.9), ("2d10cs<(1d6)+2", "only 1d6", 2.5)],
    "1d20cs>19cf<2+5": [("1d20+5", "without marks", 15.5)],
    "10d20cf<=2": [("10d20cs<=2", "count those", 1), ("10d20", "without", 105)],
    "3d4mi3": [("3d4min3", "", 9.75)],
    "1d6e6": [("1d6!6", "explode", 4.2)],
    "2d20ph1": [("2d20dh1", "", 7.175)],
    "(1d20,1d20)kh1": [("{1d20,1d20}kh1", "", 13.825)],
    "{2d20}kh1": [("2d20kh1", "among the dice", 13.825)],
    "!r 1d20+5 adv": [("2d20kh+5", "advantage", 18.825)],
    "2d20 drop lowest": [("2d20dl", "", 13.825)],
    "output [lowest 1 of 2d20]": [("2d20kl1", "", 7.175)],
    "2d[explode d6]": [("2d6!!", "", 8.4)],
    "[count 6 in 3d6]": [("3d6cs=6", "", 0.5)],
    "2d6[4d6k3]+3 fire": [("2d6[4d6k3]+3[fire]", "label", 10)],
    "2d6r1r3": [],
    "5d6!p": [],
}


@pytest.mark.parametrize("typed", ADVICE)
def test_each_suggestion_means_what_it_says(typed):
    with pytest.raises(DiceError) as refusal:
        sim.roll(typed)
    offered = suggestions(typed, parse)
    for (text, reason), (expected, words, mean) in zip(offered, ADVICE[typed], strict=True):
        assert (text, float(sim.odds(text).mean)) == (expected, pytest.approx(mean))
        assert words in reason
        assert f"{text} {reason}".strip() in str(refusal.value)


STUCK = [*"rkdxfe!<>=s126", "kh", "cs", "cf", "ro", ">=", "d6", "+2", " "]


@given(
    st.sampled_from(["d6", "4d6", "(2)dF", "{d4,d6}"]), st.lists(st.sampled_from(STUCK), max_size=5)
)
def test_every_suggestion_parses(die, stuck):
    typed = die + "".join(stuck)
    try:
        parse(typed)
    except DiceError as refusal:
        for offer in re.split(", or ", str(refusal).partition("write ")[2]):
            if offer:
                parse(re.split(" (?:to|if|for|with) ", offer)[0])


@pytest.mark.parametrize(
    ("typed", "mean", "other", "its_mean"),
    [
        ("2d6ro<2", 47 / 6, "ro<=2", 25 / 3),
        ("/r 2d20kh1cs>=19", 0.19, "2d20kh1", 13.825),
    ],
)
def test_what_other_tools_read_otherwise_keeps_its_meaning_with_a_note(
    typed, mean, other, its_mean
):
    odds = sim.odds(typed)
    [note] = odds.notes
    assert note.endswith(f"write {other}")
    assert float(odds.mean) == pytest.approx(mean)
    whole = f"2d6{other}" if other.startswith("ro") else other
    assert (float(sim.odds(whole).mean), notes(whole)) == (pytest.approx(its_mean), [])


@pytest.mark.parametrize(
    "typed", ["5d10cs>7", "1d20cs<=12", "8d6/2", "(4/2)*d6", "d6[d66]", "d660", "actor.level/2*d6"]
)
def test_what_is_plain_gets_no_note(typed):
    assert [*notes(typed), *mistakes(typed, parse(typed))] == []


@pytest.mark.parametrize("command", ["roll", "odds"])
def test_notes_go_to_stderr(forklore, command):
    printed = forklore(f"{command} 2d6ro<2 --json")
    assert printed.json["expression"] == "2d6ro<2"
    assert printed.err.startswith("Note: ro<2 was read as under 2")


@pytest.mark.parametrize(
    ("typed", "other", "its_mean"),
    [
        ("1d20cs>19+5", "1d20+5", 15.5),
        ("(1/2)*8d6", "floor((1/2)*8d6)", 13.75),
        ("1d6/4*2", "floor(1d6/4*2)", 1.5),
        ("1d20r1=1", "1d20ro=1", 10.975),
    ],
)
def test_what_would_give_a_wrong_figure_is_refused_with_the_right_spelling(typed, other, its_mean):
    with pytest.raises(DiceError, match=rf"write {re.escape(other)}( to|$)"):
        sim.odds(typed)
    assert float(sim.odds(other).mean) == pytest.approx(its_mean)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("{1d8x,1d6x}kh", "write {1d8!,1d6!}kh to explode"), ("2d20r1=1kh", "each of them once")],
)
def test_advice_says_each_thing_once_and_offers_nothing_that_means_otherwise(typed, advice):
    with pytest.raises(DiceError, match=f"{re.escape(advice)}$"):
        sim.odds(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "4d6!!>=7",
        "d6!7",
        "d6ro<1",
        "d6rr0",
        "4d6cs>6",
        "6d10cs>7df=0",
        "d6max7",
        "d6min0",
        "2d6kh3",
        "d{1,3}ro2",
    ],
)
def test_a_modifier_that_can_never_apply_is_refused(typed):
    with pytest.raises(DiceError, match="can never apply"):
        sim.roll(typed)


@pytest.mark.parametrize("typed", ["4d6!!cs>=7", "2d6!kh3", "d6min7cs7", "3d6kh3", "d6!>=6"])
def test_one_that_applies_only_after_another_is_not(typed):
    assert sim.odds(typed).mean > 0


def test_d66_is_a_d6_for_each_digit():
    totals = [10 * tens + units for tens in range(1, 7) for units in range(1, 7)]
    assert sim.odds("d66").distribution == dict.fromkeys(totals, Fraction(1, 36))
    assert [sim.odds(one).mean for one in ("2d66 - 1", "d666", "d(66)")] == [76, 388.5, 33.5]
    rolled = sim.roll("1d66", seed=1)
    assert rolled.total == 10 * rolled.faces[0] + rolled.faces[1]
    with pytest.raises(DiceError, match="takes no modifier"):
        sim.odds("2d66kh")
