from fractions import Fraction

import pytest

from forklore.sim.engine.chance.answers import ChoiceMade, DiceRolled
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.clock import CapReached
from forklore.sim.engine.kit import Refused
from support.rules import Table, after, only, rules_of

BARE = """
[characters.ana]
[characters.bo]
[counters.n]
[counters.outcome]
"""
ADD = {"action": "change", "counter": "n", "by": 1}
PASS, FAIL = {"action": "test", "that": "true"}, {"action": "test", "that": "false"}
JUDGED = {
    "on_success": [{"action": "change", "counter": "outcome", "to": 1}],
    "on_failure": [{"action": "change", "counter": "outcome", "to": -1}],
}


def odds(counter, action, **arguments):
    worlds = after(Table(BARE).world, action, **arguments)
    return {world.slices["counters"][counter][""]: chance for world, chance in worlds.items()}


def outcome(action, **arguments):
    table = Table(BARE)
    table.do(action, **arguments, **JUDGED)
    return {1: True, -1: False, 0: None}[table["counters.outcome"]]


def option(to, **terms):
    return {"do": [{"action": "change", "counter": "n", "to": to}], **terms}


def test_a_roll_is_logged_with_its_actor_and_purpose():
    events = Table(BARE).do(
        "roll", expression="2d6+1", actor="ana", purpose="luck", answers=["3,4"]
    )
    [rolled] = only(events, DiceRolled)
    assert (rolled.actor, rolled.purpose, rolled.total) == ("ana", "luck", 8)


def test_a_note_names_those_at_hand_and_leaves_other_braces_alone():
    table = Table(BARE)
    table.do("note", text="{actor} hails {target} {loudly}.", actor="ana", target="bo")
    table.do("note", text="{actor} is nobody.")
    assert table.story()[1:] == ["Ana hails Bo {loudly}.", "{actor} is nobody."]


def test_a_mark_takes_only_a_real_date():
    table = Table(BARE)
    table.do("mark", label="night 1", date="2026-03-14")
    assert table.story()[1:] == ["Marked: night 1 (2026-03-14)."]
    with pytest.raises(Refused, match="'2026-02-30' is no date"):
        table.do("mark", label="night 2", date="2026-02-30")


@pytest.mark.parametrize(
    ("entries", "need", "expected"),
    [
        ([FAIL, PASS, ADD], None, True),
        ([PASS, FAIL], None, False),
        ([ADD], None, None),
        ([PASS, PASS, FAIL], 2, True),
        ([FAIL, FAIL, PASS], 2, False),
    ],
)
def test_a_list_succeeds_by_its_last_outcome_or_by_how_many_it_needs(entries, need, expected):
    assert outcome("do", do=entries, need=need) is expected


def test_a_test_may_roll():
    assert odds("outcome", "test", that="2d6 >= 8", **JUDGED)[1] == Fraction(5, 12)


@pytest.mark.parametrize("chance", ["1/4", "0.25", "25%", "(counters.n + 1) / 4"])
def test_a_chance_is_exact_however_it_is_written(chance):
    assert odds("outcome", "chance", odds=chance, **JUDGED)[1] == Fraction(1, 4)


def test_a_percentile_die_in_an_argument_is_no_per_cent():
    gold = odds("n", "do", do=[ADD | {"by": "1 + d%"}])
    assert gold == dict.fromkeys(range(2, 102), Fraction(1, 100))


def test_the_rule_of_thumb_takes_the_best_open_options_by_weight():
    options = {
        "closed": option(1, when="false", prefer=9),
        "poor": option(2, prefer=-1),
        "good": option(3, weight=3),
        "as_good": option(4),
    }
    assert odds("n", "choose", options=options) == {3: Fraction(3, 4), 4: Fraction(1, 4)}


def test_a_person_may_take_any_open_option():
    options = {"x": option(1, when="false"), "y": option(2, prefer=1), "z": option(3, text="Z!")}
    table = Table(BARE)
    events = table.do("choose", options=options, purpose="door", choices={"door": "z"})
    assert only(events, ChoiceMade)[0].options == ("y", "z")
    assert table.story()[1:] == ["Z!", "N rises from 0 to 3."]


def test_a_choice_with_nothing_open_is_refused():
    with pytest.raises(Refused, match="none of the options is open"):
        Table(BARE).do("choose", options={"x": option(1, when="false")})


@pytest.mark.parametrize(
    ("terms", "passes", "expected"),
    [
        ({"times": 3}, 3, None),
        ({"times": 0}, 0, None),
        ({"until": "counters.n == 2"}, 2, True),
        ({"until": "true"}, 0, True),
        ({"until": "counters.n == 2", "times": 2}, 2, True),
        ({"until": "counters.n == 5", "times": 2}, 2, False),
    ],
)
def test_a_loop_stops_at_its_count_or_its_goal(terms, passes, expected):
    assert odds("n", "repeat", do=[ADD], **terms) == {passes: 1}
    assert outcome("repeat", do=[ADD], **terms) is expected


def test_an_endless_loop_is_cut_short_and_reported():
    table = Table(BARE)
    events = table.do("repeat", do=[ADD], until="false", cap=4)
    assert only(events, CapReached) == [CapReached("passes", 4)]
    assert table["counters.n"] == 4


def test_loops_nest_and_the_actor_outlasts_their_steps():
    inner = {"action": "repeat", "times": 2, "do": [{"action": "note", "text": "{actor}"}]}
    table = Table(BARE)
    table.do("repeat", actor="bo", times=2, do=[inner, ADD])
    assert table.story()[1:] == [
        "Bo",
        "Bo",
        "N rises from 0 to 1.",
        "Bo",
        "Bo",
        "N rises from 1 to 2.",
    ]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"action": "repeat", "do": [ADD]}, "a loop needs 'until' or 'times'"),
        ({"action": "choose", "options": {}}, "a choice needs at least one option"),
    ],
)
def test_what_would_always_be_refused_is_found_on_loading(entry, cause):
    with pytest.raises(InvalidScenario, match=f"schedule.1.do.2: {cause}"):
        rules_of(BARE, {"schedule": [{"action": "do", "do": [ADD, entry]}]})
