"""Each run's metrics, and what was refused in it, are the interpreter's for that seed."""

import pytest
from hypothesis import Phase, given, settings

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.analysis.batches.starting_point import StartingPoint
from support import random_scenarios
from support.both_engines import assert_same
from support.campaigns import SMALL, scenario

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COMPILED = [
    "adventuring-day",
    "conspiracy",
    "d20-fight",
    "deck-builder",
    "favour-market",
    "heist",
    "long-road",
    "mutation",
    "pushed-pool",
    "starter",
    "tracker",
    "tracker-d12",
    "vow",
    "wild-die",
]
LONG = ("conspiracy", "favour-market")


@pytest.mark.parametrize("name", COMPILED)
def test_a_built_in(name, size):
    runs = size(4 if name in LONG else 12, 1000)
    assert assert_same(StartingPoint.of(scenarios.load(name)), runs) == [(runs, 0)]


def test_generated_scenarios(size):
    @settings(max_examples=size(6, 300), phases=[Phase.generate])
    @given(random_scenarios.scenarios())
    def check(data):
        assert_same(
            StartingPoint.of(sim.Scenario("generated", random_scenarios.rules_from(data))), 8
        )

    check()


def test_futures_that_share_a_step_each_draw_from_the_whole_pile(tmp_path):
    data = {
        "setup": "let luck = 1d6\ncharacters.ana.take_cards(deck = 'pack', cards = 2)",
        "characters": {"ana": {}},
        "decks": {"pack": {"cards": [{"name": f"n{n}", "stats": {"power": n}} for n in (1, 2, 4)]}},
        "metrics": {"held": "sum(c in characters.ana.hand by c.power)"},
    }
    sim.run(sim.Scenario("cards", random_scenarios.rules_from(data)), seed=1, db=tmp_path / "c.db")
    for at in (1, 2):
        assert_same(StartingPoint.of(tmp_path / "c.db", at=at), 60)


def test_the_futures_of_generated_scenarios(size, tmp_path):
    @settings(max_examples=size(3, 100), phases=[Phase.generate])
    @given(random_scenarios.scenarios())
    def check(data):
        game, db = sim.Scenario("generated", random_scenarios.rules_from(data)), tmp_path / "c.db"
        try:
            events = sim.run(game, seed=1, db=db, overwrite=True).events
        except ForkloreError:
            return
        for at in range(1, events, max(1, events // size(4, 12))):
            assert_same(StartingPoint.of(db, at=at), 4)

    check()


@pytest.mark.parametrize(
    "game",
    [lambda: scenario(SMALL), lambda: scenarios.load("d20-fight")],
    ids=["entries", "script"],
)
def test_the_futures_from_any_event(game, size, tmp_path):
    played = []
    events = sim.run(game(), seed=2, db=tmp_path / "c.db").events
    for at in range(1, events, size(events // 12 | 1, 1)):
        played += assert_same(StartingPoint.of(tmp_path / "c.db", at=at), size(9, 12))
    assert sum(runs for runs, _ in played) > 100
    assert not any(given_up for _, given_up in played)


@pytest.mark.parametrize(
    ("schedule", "given_up"),
    [
        ("let n = 1d2\nrepeat 60: n = n * 2", 6),
        ("counters.gold = 10 / (1d1 - 1)", 6),
        ("counters.gold = [1, 2][1d2 + 2]", 6),
        ("let r = 2d6\nreroll d in r if d > 6\ncounters.gold = r + r.natural", 0),
        ("repeat 30: recruit(kind = 'goblin')\ncounters.gold = count(x in everyone)", 6),
        ("while counters.gold < 1200: counters.gold += 1d1", 0),
        ("counters.gold = 4503599627370000 + 1d6", 0),
    ],
)
def test_errors_caps_and_limits(schedule, given_up):
    game = scenario("[counters.gold]\n[characters.goblin]\ncount = 0", {"schedule": schedule})
    assert assert_same(StartingPoint.of(game), 6)[0][1] == given_up
