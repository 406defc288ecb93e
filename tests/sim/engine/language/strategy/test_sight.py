import io

import pytest

from forklore import sim
from forklore.sim.engine.core.world import seen_by, sees_all
from forklore.sim.engine.language.strategy.sight import peeks
from support.rules import Table, rules_of

HANDS = """
schedule = '''
for x in everyone:
    x.take_cards(deck = "standard", cards = 2)
characters.ana.bet()
'''
characters = { ana = {}, bo = {} }
actions.bet.do = '''
choose bet:
    option fold:
        pass
    option call:
        pass
'''
metrics.theirs = "sum(c in characters.bo.hand by c.rank)"
"""


def dealt(*cards):
    table = Table(HANDS)
    table.play_days(answers=cards)
    return table.world


def test_worlds_look_alike_to_a_player_if_only_a_rivals_cards_differ():
    one, other = dealt("2H", "3H", "AS", "KD"), dealt("2H", "3H", "9C", "4H")
    assert seen_by(one, "ana") == seen_by(other, "ana")
    assert seen_by(one, "bo") != seen_by(other, "bo")
    assert not sees_all(one, "ana")
    assert sees_all(rules_of(HANDS).start, "ana")


@pytest.mark.parametrize(
    ("text", "is_peeking"),
    [
        ("max(c in actor.hand by c.rank)", False),
        ("count(c in target.hand)", False),
        ("count(c in target.hand if c.rank > 9)", True),
        ("theirs + 1", True),
    ],
)
def test_an_expression_may_count_a_rivals_cards_but_not_read_them(text, is_peeking):
    rules = rules_of(HANDS, {"metrics.asked": text})
    assert peeks(rules.formulas["metrics.asked"].form, rules) == is_peeking


def test_show_at_a_prompt_keeps_rivals_hands_hidden(forklore, monkeypatch):
    forklore("start wishstone --db t.db --seed 1")
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 2 + "show\nquit\n"))
    shown = forklore("play t.db --auto bo --auto cy --auto di --roll").out.partition(
        "as Ana sees it"
    )[2]
    players = sim.show("t.db").state["wishstone"]["players"]
    assert players["bo"]["hand"]
    assert all(card in shown for card in players["ana"]["hand"])
    assert not any(card in shown for card in players["bo"]["hand"] + players["bo"]["will"])
