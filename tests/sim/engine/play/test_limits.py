import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim import InvalidScenario
from forklore.sim.engine.config.assignments import parse_value
from forklore.sim.engine.play.game import Game
from support.rules import rules_of

NOTE = '{ action = "note", text = "x" }'


def repeat(times, do, more=""):
    return f'{{ action = "repeat", times = {times}, do = [{do}]{more} }}'


def fan(levels, key="do", more=""):
    """Each action calls the next ten times."""
    lines = ['schedule = [{ action = "a0" }]', f"actions.a{levels}.do = []"]
    for at in range(levels):
        calls = ", ".join([f'{{ action = "a{at + 1}" }}'] * 10)
        played = f"do = [{calls}]" if key == "do" else f"outcomes = [{{ do = [{calls}]{more} }}]"
        lines.append(f"actions.a{at}.{played}")
    return "\n".join(lines)


def metrics(depth):
    chain = (f'metrics.m{at} = "m{at + 1} + 1"' for at in range(1, depth))
    return "\n".join([*chain, f'metrics.m{depth} = "day"'])


@pytest.mark.parametrize(
    "toml",
    [
        f"schedule = [{repeat(10**6, NOTE)}]",
        f"setup = [{repeat(1000, repeat(1000, NOTE))}]",
        fan(6),
        fan(6, "outcomes"),
    ],
)
def test_a_day_that_must_pass_the_limit_is_refused_unplayed(toml):
    with pytest.raises(InvalidScenario, match=r"(schedule|setup)\.1: .* limit of 1,000,000"):
        rules_of(toml)


@pytest.mark.parametrize(
    "toml",
    [
        f"schedule = [{repeat(10**6 - 1, NOTE)}]",
        f"schedule = [{repeat(10**6, NOTE, ', until = true')}]",
        f"schedule = [{repeat(10**6, NOTE, ', when = false')}]",
        f"until = 'day > 0'\nschedule = [{repeat(10**6, NOTE)}]",
        fan(5),
        fan(6, "outcomes", ", when = false"),
    ],
)
def test_a_day_that_may_keep_within_it_is_accepted(toml):
    assert len(rules_of(toml).top_level.schedule.entries) == 1


def test_a_day_that_passes_the_limit_in_play_is_stopped(monkeypatch):
    monkeypatch.setattr("forklore.sim.engine.play.game.MAX_EVENTS_A_DAY", 100)
    game = Game.new(rules_of(f"schedule = [{repeat(60, NOTE)}]"), 1)
    game.begin("long")
    with pytest.raises(ForkloreError, match="day 1 passed the limit of 100 events"):
        game.play_out()


def test_metrics_read_each_other_up_to_fifty_deep():
    rules = rules_of(metrics(50))
    assert rules.metrics.of(rules.start)["m1"] == 50
    with pytest.raises(InvalidScenario, match="deeper than the limit of 50"):
        rules_of(metrics(51))


@pytest.mark.parametrize("depth", [51, 5000])
def test_what_is_typed_nests_no_deeper_than_a_file(depth):
    with pytest.raises(ForkloreError, match="limit of 50"):
        parse_value("[" * depth + "]" * depth)
    with pytest.raises(InvalidScenario, match="limit of 50"):
        rules_of("", {"a." * depth + "a": 1})


@pytest.mark.filterwarnings("ignore:.*nothing reads this stat")
@pytest.mark.parametrize(
    "again", ["adventure()", [{"action": "repeat", "times": 2, "do": [{"action": "wound"}]}]]
)
def test_long_actions_that_call_each_other_for_ever_are_stopped(again):
    endless = scenarios.load("adventuring-day", {"actions.wound.do": again})
    with pytest.raises(ForkloreError, match="nest deeper than the limit of 50"):
        sim.run(endless, seed=1)
