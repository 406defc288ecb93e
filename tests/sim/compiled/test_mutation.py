"""Mutation, on both engines, under any settings, policies, rules and strategies."""

from hypothesis import strategies as st

from support.both_engines import agree, futures_agree, some_of

POLICIES = ["never", "poor-odds", "poor-odds", "always"]
MUTATION = some_of(
    poor_odds=[0, "1/3", "7/12", 1],
    good_odds=[0, "2/3", 1],
    difficulty=st.integers(4, 13),
    ties_pass=st.booleans(),
    ability_bonus=st.integers(-2, 5),
    afterimage=[0, "1/3", 1],
    start=st.integers(0, 5),
    max_intensity=st.integers(7, 12),
    minimum_growth=[
        0,
        1,
        "1d3 - 2",
        "(intensity - minimum) / 3 + (power == 'frost') * actor.level",
    ],
    always={
        "rule": ["table", "reroll", "mirrored"],
        "policy": POLICIES,
        "raise_by": st.integers(1, 5),
        "powers": [
            {
                "frost": {
                    "helps": "quietly",
                    "hinders": "forcefully",
                    "abilities": {"flight": 5, "afterimage": 3, "chill": 0},
                }
            }
        ],
    },
)
CHARACTERS = st.fixed_dictionaries(
    {
        "zed": some_of(
            power_policy=POLICIES,
            always={"powers": [["pyrokinesis", "frost"], ["frost", "teleportation"]]},
        ),
        "ana": some_of(
            power_policy=POLICIES,
            always={
                "powers": [["pyrokinesis"], ["omniglot"]],
                "stats": [{"boldly": 2, "quietly": "actor.level - 3"}],
            },
        ),
        "kid": some_of(powers=[["frost"]], always={"count": [1]}),
    }
)
SCHEDULE = """
for one in everyone:
    counters.passed += one.check(stat = 'Boldly', modifier = 1d5 - 3)
    if 1d2 == 1: counters.passed += one.check(stat = 'quietly', requires = 'flight')
    if 1d2 == 1: counters.passed += one.check(stat = 'carefully', rewards = 'flight', purpose = 'x')
    if 1d3 == 1: counters.passed += one.check(stat = 'forcefully', difficulty = 1d16)
    if 1d3 == 1: counters.passed += one.check(stat = 'cleverly', requires = 'fluency', rewards = 'chill')
    if 1d8 == 1: one.raise_intensity()
    if 1d8 == 1: one.raise_intensity(power = 'Frost', to = 1d12)
    counters.able += one.evade_hit() + 10 * one.abilities.has('flight') + count(x in one.abilities)
    counters.felt += one.frost.intensity + 100 * one.frost.minimum
if day == 2: recruit(kind = 'kid')
"""
HEARD = {
    "intensity.raised": "event.intensity * (1 + (event.power == 'frost'))",
    "intensity.settled": "counters.heard / 2 + event.minimum + actor.boldly",
    "mutation.checked": "event.die * event.bonus + event.difficulty + event.success"
    " + (event.ability == 'flight') + (event.stat == 'boldly')",
    "ability.lacked": "1 + (event.ability == 'flight')",
    "afterimage.struck": "1",
}
RULES = some_of(
    **{
        name.replace(".", "_"): [{"on": name, "do": f"counters.heard += {value}"}]
        for name, value in HEARD.items()
    },
    cost=[{"before": "raise-intensity", "do": "counters.heard += args.to + 1d4"}],
    balk=[{"instead": "raise-intensity", "when": "1d3 == 1", "do": "counters.heard += 1"}],
    luck=[{"before": "check", "do": "args.modifier += 1"}],
    flip=[{"after": "check", "when": "1d6 == 1", "do": "result = 1 - result"}],
)
PLANS = [
    [{"choice": "mutation.intensity", **plan}]
    for plan in (
        {"rules": [{"when": "odds > odds_now + 20", "by": "-number"}]},
        {"who": "zed", "rules": [{"take": "6"}, {"when": "number < intensity + 5"}]},
    )
]
GAMES = some_of(
    always={
        "days": [4],
        "mutation": MUTATION,
        "characters": CHARACTERS,
        "counters": [{name: {} for name in ("passed", "able", "felt", "heard")}],
        "schedule": [SCHEDULE],
    },
    until=["counters.passed > 12"],
    rules=RULES,
    strategy=PLANS,
)


def test_any_settings(size):
    agree(GAMES, examples=size(7, 500), runs=size(3, 5))


def test_futures_from_any_event(size, tmp_path):
    futures_agree(GAMES, tmp_path, examples=size(2, 60), points=6)
