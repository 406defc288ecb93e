from fractions import Fraction

import pytest

from forklore.events import ForkloreError
from forklore.sim.engine.chance.answers import ChoiceMade
from forklore.sim.engine.core.clock import ActionSkipped
from support.rules import Table, only
from support.scripts import odds_of, played, rules_with


@pytest.mark.parametrize(
    ("script", "out"),
    [
        ("let a = 2\na += 5\na -= 1\ncounters.out = a", 6),
        ("if 1:\n  let a = 1\nlet a = 2\ncounters.out = a", 2),
        ("counters.alarm += 9\ncounters.alarm -= 1\ncounters.out = counters.alarm", 3),
        ("if 0: counters.out = 1\nelif 2: counters.out = 2\nelif 3: counters.out = 3", 2),
        ("if 0:\n\tpass\nelse:\n\tif 1:\n\t\tcounters.out = 4  # tabs", 4),
        ("\r\n    # all indented\r\n    counters.out = 1\r\n\r\n    counters.out += 1\r\n", 2),
        ("for n in 1..4 if n != 2 by n: counters.out = counters.out * 10 + n", 431),
        ("while counters.out < 7: counters.out += 3", 9),
        ("repeat 2 + 1: counters.out += 2\nrepeat -1: counters.out = 0", 6),
        ("let n = 2\nrepeat n:\n  n += 1\n  counters.out += 1", 2),
        ("repeat 3:\n  repeat 3:\n    counters.out += 1\n    break\n  counters.out += 10", 33),
        ("repeat 3:\n  counters.out += 1\n  succeed\ncounters.out = 9", 1),
        ("let d = 3\nlet dex = 4\nlet inner = 5\ncounters.out = d + dex + inner", 12),
        ("counters.out = max(\n  1,  # one\n  2,\n  3)", 3),
        ("choose way:\n  option a if 0: counters.out = 1\ncounters.out += 5", 5),
        ("choose way:\n  option a by 1: counters.out = 1\n  option b by 2: counters.out = 2", 2),
        ("choose way:\n  option a if 0 by 1 + floor(1 / 0): pass\n  option b: counters.out = 2", 2),
    ],
)
def test_statements_do_as_they_say(script, out):
    assert played(script)["counters.out"] == out


@pytest.mark.parametrize(
    ("arguments", "days"),
    [
        ("days = 4", [4, 8, 12]),
        ("days = 5, first = 2", [2, 7, 12]),
        ("days = 2, first = 9", [9, 11]),
        ("days = characters.ana.grit", [6, 12]),
    ],
)
def test_every_holds_on_a_series_of_days(arguments, days):
    table = Table(rules_with(f"let day = 0\ncounters.out = every({arguments})"))
    held = []
    for day in range(1, 13):
        table.play_days()
        held += [day] * table["counters.out"]
    assert held == days


def test_a_scenarios_own_every_wins():
    assert played("counters.out = every(n = 3)", every="return args.n")["counters.out"] == 3


def test_a_for_settles_its_members_first_and_tests_each_again_in_turn():
    table = played("""
for x in everyone if x.standing:
    say "{x}"
    if x == characters.ana:
        characters.bo.put_out()
        recruit(kind = "goblin")
""")
    said = [line for line in table.story() if not line.endswith(".")]
    assert said == ["Ana", "Goblin 1", "Goblin 2"]


def test_the_dice_in_the_condition_of_a_for_are_rolled_once():
    assert odds_of("for n in [1] if 1d2 == 1: counters.out += 1")[1] == Fraction(1, 2)


def test_options_that_tie_are_equally_likely_and_a_person_may_take_any_that_is_open():
    script = """
choose way:
    option a by 1: counters.out = 1
    option b by 1: counters.out = 2
    option c: counters.out = 3
"""
    assert odds_of(script) == {1: Fraction(1, 2), 2: Fraction(1, 2)}
    table = played(script, choices={"schedule.way": "c"})
    assert table["counters.out"] == 3
    assert len(only(table.events, ChoiceMade)) == 1


def test_pushing_a_pool_keeps_its_ones():
    script = """
let pool = 3d6
if pool.count(6) == 0:
    reroll d in pool if d != 1
counters.out = pool.count(6) > 0
"""
    # A die gives no six if it is a 1, or if it is 2 to 5 and then no six.
    assert odds_of(script)[0] == (Fraction(1, 6) + Fraction(4, 6) * Fraction(5, 6)) ** 3


def test_every_reading_follows_a_reroll_even_after_a_pause():
    script = """
let r = (3d6  # the pool
         + 2)
repeat 1: pass
reroll d in r if d < 3
say "{r}, {r.natural}, {r.count(6)}, {r.count(1)}: {list(d in r)}"
"""
    assert "17, 15, 2, 0: 6, 6 and 3" in played(script, answers=["1,6,2", "3,6"]).story()


@pytest.mark.parametrize(
    ("do", "value"),
    [
        ("pass", 1),
        ("succeed\nfail", 1),
        ("fail", 0),
        ("return args.n + 1", 8),
        ("repeat 3:\n  pass\nreturn args.n", 7),
        ("if args.n < 2: return 1\nreturn args.n * act(n = args.n - 1)", 5040),
        ([{"action": "test", "that": "args.n == 7"}], 1),
        ([{"action": "note", "text": "Neither."}], 0),
    ],
)
def test_an_action_as_a_value_is_what_it_returned_or_whether_it_succeeded(do, value):
    assert played("counters.out = act(n = 7)", act=do)["counters.out"] == value


def test_an_action_can_return_a_character_or_a_list():
    table = played(
        "counters.out = weakest().grit + sum(n in odd())",
        weakest="return first(x in everyone by -x.hp)",
        odd="return [10, 30]",
    )
    assert table["counters.out"] == 42


def test_an_outcome_that_returns_nothing_does_not_pass_on_what_its_entries_drew():
    outcomes = [
        {"when": "roll.total == 1", "do": "return 5"},
        {"do": [{"action": "draw", "deck": "spells"}]},
    ]
    changes = {"actions.act": {"roll": "1d2", "outcomes": outcomes}}
    assert odds_of("counters.out = act()", changes) == {0: Fraction(1, 2), 5: Fraction(1, 2)}


def test_the_actor_and_the_target_are_inherited_and_then_put_back():
    table = played(
        "characters.ana.outer(target = characters.bo)",
        outer='repeat 1: inner()\ntarget.inner(target = actor)\nsay "{actor} > {target}"',
        inner='repeat 1: pass\nsay "{actor} > {target}"',
    )
    assert table.story()[1:4] == ["Ana > Bo", "Bo > Ana", "Ana > Bo"]


@pytest.mark.parametrize("slowly", ["", "repeat 2: pass\n"])
@pytest.mark.parametrize(
    ("value", "out"),
    [
        ("counters.alarm * 100 + bump() * 10 + counters.alarm", 11),
        ("(0 and bump()) + (1 or bump()) + 10 * counters.alarm", 1),
        ("if(0, bump(), 5) + counters.alarm", 5),
        ("sum(n in 1..3 by bump())", 6),
        ("floor(1 / 2 + bump() / 4)", 0),
        ("ceil(if(1, bump() / 4, 0))", 1),
    ],
)
def test_parts_are_worked_out_from_left_to_right_even_if_an_action_pauses(value, out, slowly):
    bump = f"{slowly}counters.alarm += 1\nreturn counters.alarm"
    assert played(f"counters.out = {value}", bump=bump)["counters.out"] == out


def test_someone_who_is_out_of_action_is_passed_over_and_the_log_says_so():
    script = "characters.bo.put_out()\ncounters.out = 5 + characters.bo.act()"
    table = played(script, act="succeed")
    assert table["counters.out"] == 5
    assert [(one.action, one.actor) for one in only(table.events, ActionSkipped)] == [("act", "bo")]


def test_entries_and_scripts_call_each_other():
    schedule = [{"action": "act", "on_success": "counters.out += 10", "on_failure": "fail"}]
    inner = [{"action": "repeat", "times": 2, "do": "repeat 2: counters.out += 1"}]
    assert played(schedule, act="return inner() + 1", inner=inner)["counters.out"] == 14


def test_a_scenarios_own_names_win_but_a_keyword_wins_over_an_action():
    changes = {
        "characters.ana.stats.side": 7,
        "metrics.everyone": "20",
        "actions.do.do": "return 300",
    }
    script = "counters.out = characters.ana.side + everyone + do() + count()\nrepeat (1): pass"
    assert played(script, changes, count="return 4000", repeat="fail")["counters.out"] == 4327


def test_the_chance_in_a_script_has_exact_odds():
    assert odds_of("counters.out = chance(odds = characters.ana.level / 7)")[1] == Fraction(3, 7)


def test_say_tells_each_kind_of_value():
    script = """
let gold = 3
let nobody = first(x in everyone if 0)
say "{characters.ana} finds {gold + 1}, with {sides.foes} and {nobody}, for the {characters.bo.side}."
say 'It is {draw(deck = "standard")}: {1 < 2}.'
"""
    story = played(script, answers=["QH"]).story()
    assert story[1] == "Ana finds 4, with Goblin 1 and Goblin 2 and nobody, for the party."
    assert "It is the queen of hearts: 1." in story


def test_the_owner_plays_on_min_and_on_max_when_a_change_brings_it_there():
    changes = {
        "counters.hp.on_min": 'repeat 2: pass\nsay "{actor} falls"',
        "counters.hp.on_max": [{"action": "note", "text": "{actor} is whole"}],
        "counters.alarm.on_max": "counters.out += 1\ncounters.alarm = 0",
    }
    script = """
repeat 2: characters.bo.hp -= 9
say "then"
characters.bo.hp += 1
repeat 2: characters.ana.change(counter = "hp", of = characters.bo, by = 9)
repeat 5: counters.alarm += 2
"""
    table = played(script, changes)
    said = [line for line in table.story() if not line.endswith(".")]
    assert said == ["Bo falls", "then", "Bo is whole"]
    assert (table["counters.out"], table["counters.alarm"]) == (2, 2)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("pass\ncounters.out = [1, 2][3]", r"schedule, line 2: there is no \[3\] in a list of 2"),
        ("counters.out = [1, 2][0]", r"there is no \[0\]"),
        ("let x = first(y in everyone if 0)\nx.hp = 1", "line 2: 'x' is no character at all"),
        ("counters.out = first(n in 1..0)", "a selection found no number"),
        ("counters.out = 1 / counters.out", "divides by zero"),
        ("let n = 2\nrepeat 99: n = n * n", "line 2: a number grew past the limit"),
        ("let a = 1..1000000", "a list is limited to 100,000 members"),
        ("let a = 1..60000\nlet b = [a, a]", "a list is limited to 100,000 members"),
        ("let a = count(n in 1..999 if (1..99999)[1])", "can look at only 10,000,000 members"),
        ("again()", "actions.again.do, line 1: actions nest deeper than the limit of 50"),
        ("slowly()", "actions nest deeper than the limit of 50"),
        ("tangled()", "together nest too deep"),
    ],
)
def test_what_cannot_be_played_names_its_line(script, cause):
    actions = {
        "again": "again()",
        "slowly": "repeat 1: pass\nslowly()\npass",
        "tangled": f"return {'count(n in [1] if ' * 15}tangled(){')' * 15}",
    }
    with pytest.raises(ForkloreError, match=cause):
        played(script, **actions)


def test_a_selection_that_knows_early_is_not_charged_for_the_rest_of_its_list():
    script = "let a = 1..5000\ncounters.out = count(n in a if any(m in a))"
    assert played(script)["counters.out"] == 5000
