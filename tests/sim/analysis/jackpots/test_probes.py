"""Jackpots that only a user's Python holds. Each adds at least 10 to a mean of 3.5."""

import pytest

from forklore import scenarios, sim

RULES = """\
from fractions import Fraction
from forklore.sim import System
from forklore.sim.engine.chance.requests import Deck
from forklore.sim.systems.blocks.counters import change

mine = System("mine", "A jackpot")
DECK = Deck("few", tuple("abcd"))

@mine.action("dig")
def dig(step):
    roll = lambda dice, purpose="luck": step.roll(dice, purpose)
    {body}

@mine.stage("deeper")
def deeper(step, depth):
    if step.roll("d20", "deeper") == 13:
        return step.later(deeper, depth=depth + 1) if depth < 4 else win(step)

def win(step, prize=10**12):
    change(step, "gold", by=prize)
"""
GAME = """
schedule = '''
counters.gold += 1d6
{call}
'''
balance.it = {{ metric = "counters.gold", max = 5 }}
[counters.gold]
[mine]
"""
RARE = "step.chance(Fraction(1, 10**6), 'luck')"
TWO_IN_A_ROW = "if roll('d1000', 'a') == 7 and roll('d1000', 'b') == 77: win(step)"
JACKPOTS = {
    "odds": f"if {RARE}: win(step)",
    "one large die": "if roll('d1000000') == 777_777: win(step)",
    "a sum of dice": "if roll('10d6') == 60: win(step)",
    "a table of prizes": f"if {RARE}: win(step, {{43: 10**12}}.get(roll('d100'), 0))",
    "three of one purpose": "if all(roll(die) == 1 for die in ('d100', 'd100', 'd10')): win(step)",
    "two that are always rolled": "if [roll('d200'), roll('d200')] == [7, 199]: win(step)",
    "two chances": "if all([step.chance(Fraction(1, 1000), one) for one in 'ab']): win(step)",
    "the order of a pile": "pile, cards = {*DECK.cards}, []\n"
    "    while pile: cards += [step.draw(DECK, pile, 'luck')]; pile.remove(cards[-1])\n"
    "    if cards[0] == 'c' and roll('d100000') == 9: win(step)",
    "a roll in each of five steps": "return step.later(deeper, depth=0)",
    "a pot that grows": "pot = 1\n    while roll('d6') == 6: pot *= 20\n    win(step, pot // 10**6)",
}


def game(here, body, call="dig()"):
    (here / "mine.py").write_text(RULES.format(body=body))
    sim.load_rules("mine.py")
    (here / "mine.toml").write_text(GAME.format(call=call))
    return scenarios.load("mine.toml")


def judged(it):
    return sim.check(it, workers=1, runs=300, exact=False).checks[0]


@pytest.mark.parametrize("name", JACKPOTS)
def test_it_is_found_and_named(name, here):
    result = judged(game(here, JACKPOTS[name]))
    assert result.verdict == "inconclusive"
    assert "(mine.py, line " in result.reasons[0]


def test_the_answers_that_lead_to_it_are_told(here):
    [cause] = judged(game(here, TWO_IN_A_ROW)).reasons
    assert cause.endswith(
        "when 'a' (mine.py, line 11) gives 7 and 'b' (mine.py, line 11) gives 77."
    )


def test_so_is_one_that_a_script_rolls_for(here):
    it = game(here, "win(step)", call="if 1d200 == 7 and 1d200 == 77:\n    dig()")
    assert judged(it).verdict == "inconclusive"


@pytest.mark.parametrize(
    "body",
    [
        "step.read('d6', 'unread', None, ())",
        # The large die's answer must not be given to the d2 that takes its place.
        "first = roll('d100', 'a')\n    second = roll('d1000000' if first % 50 else 'd2')\n"
        "    if second == 999_999 and first == 50 or first % 50 == 0: win(step, second - 1)",
        f"if {RARE}: win(step, 20)",
        f"if {RARE}: win(step, -10**9)",
        f"if {RARE}: 1 / 0",
    ],
)
def test_what_could_not_carry_it_out_is_no_bar(body, here):
    assert judged(game(here, body)).verdict == "pass"
