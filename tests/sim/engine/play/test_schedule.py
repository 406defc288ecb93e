from fractions import Fraction

import pytest

from forklore.events import Event, ForkloreError, event
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.core.clock import ActionSkipped
from forklore.sim.engine.core.world import evolve
from forklore.sim.engine.play.game import Game
from forklore.sim.systems.blocks.basics.rules import NoteMade
from support.rules import Table, after, only, rules_of

CREW = """
[characters.ana]
stats = { wit = 1 }
[characters.bo]
stats = { wit = 3 }
[counters.score]
"""


def notes(schedule, days=1):
    table = Table(f"schedule = [{schedule}]\n{CREW}")
    return [note.text for note in only(table.play_days(days), NoteMade)]


def ending(toml):
    game = Game.new(rules_of(toml), 1)
    game.begin("test")
    metrics = game.rules.measure(game.play_out())
    return metrics["days"], metrics["finished"]


def test_one_rule_runs_on_a_seed_on_a_person_and_on_every_answer():
    rules = rules_of("[trackers.plan]")

    def position(world):
        return world.slices["trackers"]["plan"].position

    seeded, told = Table(rules), Table(rules)
    [rolled] = only(seeded.do("roll-tracker", tracker="plan"), DiceRolled)
    [typed] = only(told.do("roll-tracker", tracker="plan", answers=[rolled.total]), DiceRolled)
    every = after(Table(rules).world, "roll-tracker", tracker="plan")

    assert (rolled.source, typed.source) == ("seed", "person")
    assert told.world == seeded.world
    assert seeded.world in every
    assert {position(world): p for world, p in every.items()} == {
        2: Fraction(1, 3),
        3: Fraction(1, 6),
        4: Fraction(1, 2),
    }


def test_entries_are_played_in_order_on_their_days():
    schedule = """
      { action = "note", text = "daily" },
      { action = "note", text = "third", every = 3 },
      { action = "note", text = "odd", every = 2, first = 1 },
      { action = "note", text = "late", when = "day > 2" },
    """
    assert " ".join(notes(schedule, 3)) == "daily odd daily daily third odd late"


def test_a_group_takes_turns_and_the_fallen_sit_out():
    each = '{ action = "note", text = "{actor}", group = "players" }'
    assert notes(each) == ["Ana", "Bo"]
    acting = '{ action = "do", group = "players", do = [{ action = "note", text = "{actor}" }] }'
    assert notes(f'{{ action = "put-out", actor = "ana" }}, {acting}') == ["Bo"]


def test_an_actor_is_chosen_from_a_side_by_preference_or_by_condition():
    roles = 'actor = "players", target = "players"'
    entry = '{{ action = "note", text = "{{actor}} to {{target}}", ' + roles + ", {} }}"
    assert notes(entry.format('prefer = "actor.wit"')) == ["Bo to Ana"]
    assert notes(entry.format('when = "actor.wit < 2"')) == ["Ana to Bo"]


@pytest.mark.parametrize(("goal", "told"), [(2, "won"), (9, "lost")])
def test_follow_ups_wait_for_a_long_action(goal, told):
    loop = f"""{{ action = "repeat", until = "counters.score == {goal}", times = 3, \
        do = [{{ action = "change", counter = "score", by = 1 }}], \
        on_success = [{{ action = "note", text = "won" }}], \
        on_failure = [{{ action = "note", text = "lost" }}] }}"""
    assert notes(f'{loop}, {{ action = "note", text = "next" }}') == [told, "next"]


def test_what_a_rule_forbids_is_logged_and_passed_over():
    table = Table(f'schedule = [{{ action = "recover", actor = "ana" }}]\n{CREW}')
    assert only(table.play_days(), ActionSkipped) == [
        ActionSkipped("recover", "ana", "Ana is not out of action")
    ]


@pytest.mark.parametrize(
    ("toml", "days", "finished"),
    [
        ('title = "One day"', 1, True),
        ("days = 7", 7, True),
        ('days = 7\nuntil = "days == 3"', 3, True),
        ('until = "1 == 2"\nmax_days = 5', 5, False),
        ('schedule = [{ action = "repeat", until = "1 == 2", cap = 3, do = [] }]', 1, False),
    ],
)
def test_how_a_campaign_ends(toml, days, finished):
    assert ending(toml) == (days, finished)


def test_division_rounds_down_except_in_metrics():
    table = Table(
        CREW + '[metrics]\nhalf = "counters.score / 2"\nnone = "1 / (counters.score + 3)"'
    )
    table.do("change", counter="score", by="-5 / 2")
    metrics = table.rules.measure(table.world)
    assert (metrics["counters.score"], metrics["half"], metrics["none"]) == (
        -3,
        Fraction(-3, 2),
        None,
    )


def test_actions_that_call_each_other_for_ever_are_stopped():
    with pytest.raises(ForkloreError, match="limit of 50"):
        Table('[actions.echo]\ndo = [{ action = "echo" }]').do("echo")


def test_an_unknown_event_changes_no_world():
    @event("test.strayed")
    class Strayed(Event):
        pass

    with pytest.raises(ForkloreError, match=r"test\.strayed"):
        evolve(Table(CREW).world, Strayed())
