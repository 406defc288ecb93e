"""Trackers and missions, on both engines, under any settings, rules and strategies."""

from hypothesis import strategies as st

from support.both_engines import agree, futures_agree, some_of

PAUSING = "repeat 2:\n    counters.prize += 1d6\nif 1d4 == 1: fail"
TRACKER = some_of(
    every=st.integers(1, 4),
    extreme_step=st.integers(1, 3),
    repel=st.booleans(),
    lose_at=st.integers(1, 2),
    win_at=st.integers(7, 8),
    split_again=st.booleans(),
    step=[
        "usual + abs(roll - position) / 4 - (sides < 9)",
        "1d3 - 1 + (trackers.a.rolls > 2)",
        "if(day > 9, 0.5, 1.5) * usual",
    ],
    mission=[PAUSING, [{"action": "chance", "odds": 0.4}]],
    on_win=[PAUSING],
    on_loss=["counters.prize -= 7"],
    on_third=["counters.prize += 100"],
    always={"sides": st.integers(8, 12), "split_chance": [0, "1/2", 1, 1]},
)
MISSIONS = some_of(
    success=[0, "1/3", 1],
    play=[PAUSING, [{"action": "note", "text": "Nobody tries."}]],
    every=st.integers(1, 5),
    automatic=st.booleans(),
    step=["1 + success * (front == 'a')", "1d2 + (position > 5)"],
    always={"policy": ["weakest", "strongest", "random"]},
)
SCHEDULE = """
if 1d8 == 1: push_tracker(tracker = 'a', by = 1d5 - 3)
if 1d8 == 1: counters.prize += mission(front = 'b', against = 'third')
if 1d8 == 1: counters.prize += mission(success = 1d2 - 1)
"""
HEARD = {
    "tracker.moved": "event.by * event.position + event.lower + (event.cause == 'mission')",
    "tracker.split": "event.lower * event.upper + (event.tracker == 'a')",
    "faction.dropped": "event.position + (event.faction == 'players')",
    "tracker.resolved": "(event.winner == 'third') + 2 * (event.cause == 'roll')",
    "mission.began": "event.ready_on + (event.against == 'third')",
    "mission.ended": "event.success + (event.front == 'a')",
}
RULES = some_of(
    **{
        name.replace(".", "_"): [{"on": name, "do": f"counters.heard += {value}"}]
        for name, value in HEARD.items()
    },
    first=[{"before": "mission", "do": "counters.heard += 1d4"}],
    harder=[{"before": "push-tracker", "do": "args.by += 1"}],
    other=[{"instead": "roll-tracker", "when": "1d4 == 1", "do": "counters.heard += 1"}],
    last=[{"after": "mission", "do": "counters.heard += result"}],
)
PLANS = st.lists(
    st.sampled_from(
        [
            {
                "choice": "mission.front",
                "rules": [{"when": "10 * strength > 3", "by": "-strength"}],
            },
            {"choice": "mission.front", "rules": [{"take": "b", "when": "day > 4"}]},
            {"choice": "mission.against", "rules": [{"take": "opposition"}]},
        ]
    ),
    max_size=2,
)
READINGS = ("position", "split", "resolved", "third")
GAMES = some_of(
    always={
        "days": [24],
        "trackers": st.fixed_dictionaries({"a": TRACKER, "b": TRACKER}),
        "counters": [{"prize": {}, "heard": {}}],
        "missions": MISSIONS,
        "schedule": [SCHEDULE],
        "metrics": [
            {name: f"trackers.a.{name}" for name in READINGS}
            | {f"all_{name}": f"trackers.{name}" for name in ("won", "lost", "resolved")}
        ],
    },
    until=["trackers.resolved == 2", "counters.prize > 20"],
    rules=RULES,
    strategy=PLANS,
)


def test_any_settings(size):
    agree(GAMES, examples=size(7, 500), runs=size(6, 10))


def test_futures_from_any_event(size, tmp_path):
    futures_agree(GAMES, tmp_path, examples=size(3, 60), points=8)


def test_no_day_is_skipped_on_which_a_mission_becomes_ready():
    game = {
        "until": "missions.ready and trackers.a.position != 6",
        "trackers": {"a": {"sides": 12, "every": 20}},
        "missions": {"every": 7},
    }
    agree(st.just(game), examples=1, runs=5)
