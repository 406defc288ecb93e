"""Stats that are formulas or lists, and stats that are looked up by name."""

from fractions import Fraction

import pytest

from forklore.events import ForkloreError
from forklore.sim.engine.config.problems import InvalidScenario
from support.campaigns import scenario
from support.engines import exact_odds
from support.rules import Table, rules_of

GAME = """
days = 1
[numbers]
base = 4
[characters.ana]
level = 3
[characters.ana.stats]
might = 2
max_hp = "numbers.base + actor.die * actor.level"
die = "4 + actor.might"
blow = "1d2 + actor.max_hp"
resists = ["fire", "cold", "fire"]
[characters.bo]
stats = { might = 1, max_hp = 9, blow = "actor.level + 1" }
[counters.out]
[counters.hp]
per = "character"
start = "actor.max_hp"
max = "actor.max_hp"
[decks.spells]
cards = [{ name = "Bolt", stats = { tags = ["fire", "ranged"] } }, "Ward"]
[actions.look]
takes = { name = { kind = "text" } }
do = "return actor.stat(args.name)"
[actions.hurt]
takes = { type = { kind = "text", default = "blunt" } }
requires = "not actor.resists.has(args.type)"
do = "actor.hp -= 1"
[actions.twice]
takes = { dice = { kind = "dice" } }
do = "return args.dice - args.dice"
"""
HALF, QUARTER = Fraction(1, 2), Fraction(1, 4)


def day(script):
    return {"schedule": f"let ana = characters.ana\nlet bo = characters.bo\n{script}"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("counters.out = ana.max_hp + 100 * bo.max_hp", {922: 1}),
        ("ana.level_up()\nana.hp += 99\ncounters.out = ana.hp", {28: 1}),
        ("counters.out = ana.blow + 100 * bo.blow", {223: HALF, 224: HALF}),
        ('counters.out = ana.stat("might") + 10 * bo.look(name = "Might")', {12: 1}),
        ('counters.out = ana.look(name = if(1d2 > 1, "max_hp", "might"))', {22: HALF, 2: HALF}),
        ('counters.out = ana.look(name = "blow") + bo.look(name = "die")', {23: HALF, 24: HALF}),
        (
            'let n = "blow"\ncounters.out = twice(dice = ana.stat(n))',
            {-1: QUARTER, 0: HALF, 1: QUARTER},
        ),
        (
            'ana.hurt(type = "Fire")\nana.hurt()\nbo.hurt(type = "cold")\ncounters.out = counters.hp',
            {29: 1},
        ),
        ("counters.out = count(t in ana.resists) + 10 * count(t in bo.resists)", {2: 1}),
        ('counters.out = (ana.resists[2] == "cold") + [2, 3].has(1d2)', {1: HALF, 2: HALF}),
        ("counters.out = everyone.has(bo) + ana.enemies.has(bo)", {1: 1}),
        (
            'ana.take_cards(deck = "spells")\n'
            "let tags = ana.hand[1].tags\n"
            'counters.out = ana.hand[1].tags.has("ranged") + count(t in tags if ana.resists.has(t))',
            {0: HALF, 2: HALF},
        ),
    ],
)
def test_both_engines_and_the_solver(script, expected):
    assert exact_odds(scenario(GAME, day(script))) == expected


def test_a_name_that_is_no_stat_stops_the_run():
    with pytest.raises(ForkloreError, match=r"no stat 'mihgt' .* did you mean 'might'"):
        Table(GAME).do("look", actor="ana", name="mihgt")


@pytest.mark.parametrize(
    ("stats", "cause"),
    [
        ({"might": "actor.max_hp"}, "depend on each other: "),
        ({"might": "actor.hp"}, "can read only numbers, and their own level and stats, not 'hp'"),
        ({"might": "characters.bo.might"}, "can read only numbers"),
        ({"might": "actor.blow"}, "cannot read another that is written as dice"),
        ({"might": "fire"}, r'write the list \["fire"\]'),
        ({"might": ["a"]}, "others have this stat as a list"),
        ({"resists": ["a", 1]}, "a list of texts"),
        ({"hp": ["a"]}, "characters already have a 'hp'"),
    ],
)
def test_mistakes(stats, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(GAME, {f"characters.ana.stats.{name}": one for name, one in stats.items()})


@pytest.mark.parametrize(
    ("script", "slips"),
    [
        ('ana.hurt(type = "fier")', ["the text 'fier' occurs only here; did you mean 'fire'?"]),
        (
            'if ana.resists.has("cld"): pass',
            ["the text 'cld' occurs only here; did you mean 'cold'?"],
        ),
        ('ana.hurt(type = "fier")\nbo.hurt(type = "fier")', []),
        ('ana.hurt(type = "acid")', []),
    ],
)
def test_a_text_that_is_likely_a_slip(script, slips):
    found = [one for one in rules_of(GAME, day(script)).warnings if "the text" in one.cause]
    assert [(one.cause, one.line) for one in found] == [(cause, 3) for cause in slips]
