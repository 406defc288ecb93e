"""Each program has one mistake, and gets one message, which starts at the §."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore import scenarios
from forklore.sim import InvalidScenario
from forklore.sim.engine.core.actions import RuleFailed
from support.scripts import FIGHT, played, rules_with

ACTIONS = {"hit": "target.hp -= args.n"}

SPELLING = [
    ("if 1§\n  pass", "this line needs a ':' at its end"),
    ("if 1§:\npass", "the line after this ':' must be indented"),
    ("pass\nif 1§:  # to do\n", "the line after this ':' must be indented"),
    ("pass\n  §pass", "this line should not be indented"),
    ("if 1:\n    pass\n  §pass", "does not line up with any block"),
    ("if 1: pass\nelse §if 2: pass", "write 'elif'"),
    ("if day §= 1: pass", "write == to compare"),
    ("if 1 < day §< 5: pass", "compare two at a time"),
    ("if day §&& day: pass", "write 'and', 'or' and 'not'"),
    ("if day §in [1]: pass", "a selection goes inside any(...)"),
    ("let a = day §% 2", "for a remainder"),
    ("let a = 45 §% day", "for a remainder"),
    ("let a = day <= 45§%", 'a per cent is for chance(odds = "45%"); here, write 45'),
    ("if day <= 45§% and day: pass", "here, write 45"),
    ("if chance(odds = 45§%): pass", 'goes in quotes: odds = "45%"'),
    ("if day §in 7..9: pass", "write day >= 7 and day <= 9"),
    ("let a = counters.out §in -1..day", "write counters.out >= -1 and counters.out <= day"),
    ("if 1 + day §in 7..9: pass", "a selection goes inside any(...)"),
    ("let r = min(3, day)§d6", "(min(3, day))d6"),
    ("let r = 1 + max(1, min(3, day))§d6kh2", "(max(1, min(3, day)))d6kh2"),
    ("let r = 2d6\nreroll r§\npass", "write 'reroll d in r'"),
    ("let r = 2d6\nif r < 7: reroll r §if r", "write 'reroll d in r'"),
    ("let a = day /§/ 2", "rounds down already"),
    ("let share = 7 / day\nif §share < 0.5: pass", "a local holds a whole number"),
    ("counters.out §*= 2", "write it out"),
    ("option §a: pass", "an option belongs in the block of a 'choose NAME:'"),
    ("pass\nelse§: pass", "it must line up with its 'if'"),
    ("say §hello", "its text goes in quotes"),
    ('let a = §"hello', "is a quote missing?"),
    ("let a = max§(1, 2\npass", "this bracket is never closed"),
    ('pass\nsay "so {  max§(1, 2}"', "this bracket is never closed"),
    ('pass\nsay "so { 1 + §* 2}"', "unexpected '*'"),
    ("return§\npass", "it needs a value"),
    ("let a = 2§d6r1", "write 2d6ro1 to reroll once"),
]
NAMES = [
    ("counters.out = §counters.alram", "did you mean 'counters.alarm'?"),
    ("§alarm += 1", "did you mean 'counters.alarm'?"),
    ("§alarm = 1", "did you mean 'counters.alarm'?"),
    ("let gold = 1\ncounters.out = §glod", "did you mean 'gold'?"),
    ("for x in everyone: §x.hpp -= 1", "did you mean 'x.hp'?"),
    ("for x in §evryone:\n  x.hp -= 1", "did you mean 'everyone'?"),
    ('pass\nsay "Hello, {§characters.anna}."', "did you mean 'characters.ana'?"),
    ("let a = §nothing\nlet b = a + 1\ncounters.out = b", "unknown name 'nothing'"),
    ("if 1:\n  let a = 1\ncounters.out = §a", "'a' ended with its block"),
    ("§total = 1\ntotal += 1\ncounters.out = total", "a new local starts with: let total ="),
    ("§let a += 1\ncounters.out = a", "a new local starts with: let a ="),
    ("let a = 1\n§let a = 2", "to change 'a', leave it out"),
    ("let §target = characters.bo\ntarget.hp = 1", "'target' cannot name a local"),
    ("let §d1 = 1d6\ncounters.out = d1", "'d1' cannot name a local, since it reads as dice"),
    ("for §d6 in 1..3: pass", "since it reads as dice"),
    ("let n = 3\nlet r = §nd6kh2", "write (n)d6kh2"),
    ("§actor.hp -= 1", "there is no actor here"),
    ("if characters.ana.side == §'prty': pass", "did you mean 'party'?"),
    ("let c = draw(deck = 'spells')\nif c.suit == §'harts': pass", "did you mean 'hearts'?"),
]
KINDS = [
    ("counters.out = §everyone", "'everyone' is a list of characters, where a number is needed"),
    ("let a = 1\na = §characters.ana", "is a character, where a number is needed"),
    ("if §characters.ana == 1: pass", "a character is never a number"),
    ("for n in §day: pass", "to count up to it, write 1..N"),
    ("pass\nlet a = [1, §characters.ana]", "is a character, where a number is needed"),
    ("let a = §[]", "a list needs at least one member"),
    ("let a = [[1]]\nlet b = §[a, a]", "a list can hold lists, but those cannot"),
    ("let a = §day * 0.5", "locals and counters hold whole numbers"),
    (
        "§characters.ana.level += 1",
        "cannot be changed; only a local, an argument or one counter can",
    ),
    ("§day", "this value goes unused"),
    ("let r = 1d6\nr += 1\ncounters.out = §r.natural", "only a roll that has not been changed"),
    ("let r = 1d6\nwhile r.natural < 3:\n  §r += 1", "the next pass reads its dice"),
    ("let r = 5d6\nlet a = §r.count(day)", "a written number, such as 6; among the kept dice"),
    ("let r = 5d6\nfor face in 1..6: let a = §r.count(face)", "count(d in r if d == face)"),
    ("let r = 5d6\nfor d in r: let a = §r.count(d)", "count(die in r if die == d)"),
    ("let r = 3\nreroll d in §r", "only a named roll"),
    ("let a = §count(everyone)", "count() takes a selection, as in count(x in everyone)"),
    ("let r = 3d6\nlet a = §max(r)", "max() takes a selection, as in max(x in r)"),
    ("let a = §sum(x in everyone)", "say what sum() is of"),
    ("let a = §frist(x in everyone)", "did you mean 'first'?"),
    ("let a = random(x in everyone by §x.hp)", "leave out its 'by'"),
    ("if §counters.out / counters.alarm < 0.5: pass", "100 * x.hp / x.max_hp"),
    ("let a = first(x in everyone by §x.hp / x.grit)", "100 * x.hp / x.max_hp"),
    ("§break", "'break' belongs in a loop"),
    ("choose way:\n  option a: pass\n  §option a: pass", "there is an option 'a' already"),
    ("if day: return 1\nreturn §everyone", "where a number is needed"),
]
CALLS = [
    ("§hti()", "did you mean 'hit'?"),
    ("§hit", "an action needs its brackets: hit()"),
    ("hit(§m = 1)", "the action 'hit' takes no 'm'"),
    ("hit(n = 1, §n = 2)", "'n' is given twice"),
    ("hit(§day)", "an argument needs its name"),
    ("hit(n = §everyone)", "where a number is needed"),
    ("hit(n = §[day])", "where a number is needed"),
    ("hit(target = §'anna')", "did you mean 'ana'?"),
    ("§put_out()", "needs its actor, as in x.put_out()"),
    ("§recruit()", "the action 'recruit' needs 'kind'"),
    ("draw(deck = §'spels')", "did you mean 'spells'?"),
    ("§end_day()", "is for a person to record"),
    ("if §every(): pass", "say how often, as in every(days = 7)"),
    ("if §every(7): pass", "an argument needs its name, as in days = ..."),
    ("if every(days = 2, §frist = 1): pass", "did you mean 'first'?"),
    ("if §every(days = 0): pass", "'days' must be a whole number, 1 or more"),
    ("if §every(days = 1.5): pass", "'days' must be a whole number, 1 or more"),
    ("if every(days = 2, first = §1d6): pass", "'first' cannot be rolled or chosen here"),
    ("let a = §{ n = 1 }", "only for an action that takes one"),
    ("hit(n = §{ n = 1 })", "only for an action that takes one"),
    ("§mission()", "needs the table [missions]"),
]


def problems_of(script, changes=None, **actions):
    try:
        rules_with(script, changes, **actions)
    except InvalidScenario as error:
        return error.problems
    return []


@pytest.mark.parametrize(("marked", "cause"), [*SPELLING, *NAMES, *KINDS, *CALLS])
def test_one_mistake_gives_one_placed_message(marked, cause):
    [problem] = problems_of(marked.replace("§", ""), **ACTIONS)
    lines = marked.partition("§")[0].split("\n")
    assert cause in problem.cause
    assert (problem.line, problem.column) == (len(lines), len(lines[-1]) + 1)


def test_every_mistake_is_found_before_anything_is_played():
    problems = problems_of("if 0 and a:\n  b()\nelse:\n  c.hp = 1")
    assert [problem.line for problem in problems] == [1, 2, 4]


def test_a_mistake_in_an_action_is_not_blamed_on_its_callers():
    [problem] = problems_of("weakest().hp -= 1", weakest="return first(x in evryone)")
    assert problem.place == "actions.weakest.do"


def test_arguments_that_are_only_listed_are_shown_their_form_and_blamed_once():
    action = {"takes": ["bonus", "n"], "do": "counters.out += args.bonus"}
    [problem] = problems_of("act(bonus = 2)", {"actions.act": action})
    assert problem.place == "actions.act.takes"
    assert "takes = { bonus = 0, n = 0 }" in problem.cause


def test_what_an_action_returns_must_be_known():
    [problem] = problems_of("pass", climb="if day: return characters.ana\nclimb()")
    assert "an action that calls itself, even through others, can return only" in problem.cause
    outcomes = [{"when": "day", "do": "return 1"}, {"do": "return everyone"}]
    [problem] = problems_of("pass", {"actions.act.outcomes": outcomes})
    assert "they return a number and a list of characters" in problem.cause


@pytest.mark.parametrize("value", ["count(n in 1..3 if 1d2)", "choose(n in 1..3)"])
def test_a_metric_can_neither_roll_nor_choose(value):
    [problem] = problems_of("pass", {"metrics.m": value})
    assert "rolled" in problem.cause


def test_a_problem_gives_the_line_and_column_of_the_file(tmp_path):
    (tmp_path / "f.toml").write_text(text := FIGHT.replace("target.ac:", "target.acc:"))
    with pytest.raises(InvalidScenario) as caught:
        scenarios.load(tmp_path / "f.toml")
    [problem] = caught.value.problems
    assert text.splitlines()[problem.line - 1][problem.column - 1 :] == "target.acc:"


def test_looking_for_the_fallen_among_the_standing_is_doubted():
    warnings = rules_with("for x in sides.party if not x.standing: x.recover()").warnings
    assert any("add .all to the list" in warning.cause for warning in warnings)


@pytest.mark.parametrize(
    "script",
    [
        "let a = " + "(" * 2000 + "1" + ")" * 2000,
        "let a = [1]" + "[1]" * 2000,
        "let a = " + "1d(" * 49 + "1" + ")" * 49 + "\nlet a = 1",
        "".join(f"{' ' * depth}if 1:\n" for depth in range(200)),
        "pass\n" * 20_000,
        "a()\n" * 1000,
    ],
    ids=["brackets", "indexes", "dice", "blocks", "length", "mistakes"],
)
def test_a_monstrous_script_gets_a_few_placed_messages(script):
    problems = problems_of(script)
    assert 1 <= len(problems) <= 50
    assert all(problem.line for problem in problems)


def test_a_long_chain_of_actions_is_checked_or_else_refused():
    plain = {f"a{n}": f"a{n + 1}()" for n in range(120)}
    assert not problems_of("a0()", **plain, a120="pass")
    returning = {name: f"return {script}" for name, script in plain.items()}
    problems = problems_of("a0()", **returning, a120="pass")
    assert problems
    assert all("nest too deep" in problem.cause for problem in problems)


SOUND = """
let ana = characters.ana
let r = 2d4kh + ana.grit
reroll d in r if d < 2
ana.take_cards(deck = "spells", cards = r.count(1) + 1)
for x in everyone.all if x != ana by 1d4 - x.hp:
    choose way:
        option a if x.side == "foes" by [1, 2][1]: ana.hit(target = x, n = ana.damage.natural)
        option b:
            ana.play_card(card = random(c in ana.hand), target = first(y in x.allies))
repeat floor(r / 4):
    if not any(n in 1..2 if n > day) or chance(odds = 1 / 3): break
    say "{ana} has {if(r, ana.hand, ana.hand)}"
return max(r, sum(d in r))
"""
WORDS = re.findall(r"\n *|\w+|\S", SOUND)
SPACED = re.findall(r"\n *| ?\w+| ?\S", SOUND)
ODDITIES = ["0.5", "'a'", "[", "]", "..", "{", "}", "\t", "#", "actor", "d", "else", "=", "é", "\0"]
EDITS = st.tuples(
    st.integers(0, len(SPACED)), st.integers(0, 2), st.sampled_from(["", *WORDS, *ODDITIES])
)


def edited(edits):
    words = list(SPACED)
    for at, cut, word in edits:
        words[at : at + cut] = [" " * words[min(at, len(words)) - 1].startswith(" ") + word]
    return "".join(words)


def test_any_text_is_played_or_gets_a_placed_message(size):
    assert not problems_of(SOUND, **ACTIONS)

    @settings(max_examples=size(25, 5000))
    @given(st.lists(EDITS, min_size=1, max_size=2).map(edited) | st.text(min_size=1))
    def check(script):
        if problems := problems_of(script, **ACTIONS):
            assert all(1 <= one.line <= script.count("\n") + 1 for one in problems)
        else:
            with suppress(RuleFailed):
                played(script, **ACTIONS)

    check()
