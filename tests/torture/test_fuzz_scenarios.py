"""A spoilt scenario is refused by name. One that loads can be played, stored, verified and told."""

from decimal import Decimal
from functools import cache

from hypothesis import strategies as st

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.scenarios.sources import locate
from forklore.sim.engine.loading.scenario import rules_of
from torture.fuzzing import fuzz, mangled, places

JUNK = [
    *(None, True, False, "", "x", "1/0", "d6", "-d6", "0d6", "actor", "actor.x", "players"),
    *([], [1], [""], [[]], [{}], {}, {"x": 1}, {"x": {}}),
    *(10**30, Decimal("1e99"), Decimal("0.5")),
]
NUMBERS = [-1000, -1, 0, 1, 2, 3, 7, 100, 1000, 2**53 - 1]

TABLE_FILES = [
    "card,text,success\nhearts,Rain,yes\n2S-5S,Sun,no\nrest,Fog,\n",
    'd6;text;do\n1-3;Rain;{ action = "note", text = "Wet" }\n4+;Sun;\n',
    "weight,text\n3,Rain\n1.0,Sun\n",
    "masculine\tfeminine\nAl-b-ert\tA-d-ela\nLe--o\tMa-r-ia\n",
]


def plays(scenario, settings):
    try:
        loaded = scenarios.load(scenario, {**settings, "max_days": 2})
        sim.run(loaded, seed=1, db="c.db", overwrite=True)
    except ForkloreError:
        return False
    assert sim.verify("c.db").verdict == "pass"
    assert list(sim.replay("c.db"))
    sim.show("c.db")
    return True


@cache
def settings_of(name):
    """Every setting by its dotted path, defaults and the items of lists included."""
    return {
        ".".join(str(key + 1) if isinstance(key, int) else key for key in path): value
        for path, value in places(rules_of(scenarios.load(name)).data)
    }


@st.composite
def wrong_settings(draw):
    name = draw(st.sampled_from(list(scenarios.built_ins())))
    settings = settings_of(name)
    path = draw(st.sampled_from(list(settings)))
    # Another value of the same type is the likeliest to get past the loader.
    alike = [value for value in settings.values() if type(value) is type(settings[path])]
    likely = NUMBERS if type(settings[path]) is int else alike
    return name, {path: draw(st.sampled_from(likely) | st.sampled_from(JUNK))}


def test_a_built_in_with_a_wrong_setting(here, size):
    fuzz(size(40, 5000), wrong_settings(), lambda made: plays(*made))


def test_a_built_in_with_slips_in_its_text(here, size):
    def attempt(text):
        (here / "s.toml").write_bytes(text)
        return plays("s.toml", {})

    texts = [locate(name).read_bytes() for name in scenarios.built_ins()]
    texts = [b"".join(line for line in text.splitlines(True) if line[:1] != b"#") for text in texts]
    fuzz(size(30, 3000), mangled(st.sampled_from(texts)), attempt)


def test_a_table_file_with_slips(here, size):
    def attempt(text):
        (here / "t.csv").write_bytes(text)
        return plays("s.toml", {})

    (here / "s.toml").write_text('tables.t.file = "t.csv"\n[[schedule]]\naction = "draw"')
    fuzz(size(30, 3000), mangled(st.sampled_from(TABLE_FILES).map(str.encode)), attempt)
