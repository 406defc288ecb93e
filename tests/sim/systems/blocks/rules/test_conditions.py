"""Each sentence of the manual's "Conditions", by example, on both engines and against exact odds."""

import re
from fractions import Fraction

import pytest

from forklore import sim
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.exact.slices import Slice
from forklore.sim.analysis.jackpots.ranges import Ranges
from forklore.sim.engine.config.problems import InvalidScenario
from support.campaigns import scenario
from support.engines import assert_futures_alike, exact_odds
from support.rules import rules_of
from support.triggers import condition, digit, rule, toml

CAST = "let ana = characters.ana\nlet bo = characters.bo\nlet rat = characters.rat_1\n"
STATS = {
    "characters.ana.stats": {"ac": 10, "guard": "actor.ac * 2", "blow": "1d2", "tags": ["a", "b"]}
}
SWINGS = '{ after = "swing" }'


def game(script, tables, changes=None):
    """In its script, `x +c(...)` gains the condition c, and `x -c(...)` loses it."""
    text = toml(CAST + script, tables)
    for sign, verb in ((r"\+", "gain"), ("-", "lose")):
        text = re.sub(rf" {sign}([a-z]\w*)\(", rf'.{verb}_condition(condition = "\1", ', text)
    return scenario(text.replace(", )", ")"), STATS | (changes or {}))


CASES = {
    "stats are added once, wherever they are read": (
        'ana +c(source = bo)\nana +c()\nana +d()\nlet which = if(1d1, "ac", "guard")\n'
        "counters.out = ana.ac * 10000 + ana.guard * 100 + ana.stat(which) + bo.ac + bo.luck",
        condition("c", stats="{ ac = -4 }")
        + condition("d", stats="{ ac = 1, guard = 1, luck = 9 }"),
        {71507: 1},
    ),
    "dice are added to, and a reroll keeps that": (
        "ana +c()\nbo +c()\nlet r = ana.blow\nreroll d in r if d == 1\n"
        "counters.out = r * 100 + r.dice * 10 + bo.blow",
        condition("c", stats="{ blow = 3 }"),
        {413: Fraction(1, 4), 523: Fraction(3, 4)},
    ),
    "lists are joined": (
        'ana +c()\nbo +c()\nlet wet = if(1d1, "z", "a")\n'
        'counters.out = ana.tags.has(wet) * 1000 + rat.tags.has(wet) * 100 + ana.new.has("z")'
        ' + 10 * (ana.tags == ["a", "b", "z"] and bo.tags == ["z", "a"])',
        condition("c", stats='{ tags = ["z", "a"], new = ["z"] }'),
        {1011: 1},
    ),
    "the longer time and the higher value stay": (
        "ana +c(lasts = 3, value = 1)\nana +c(lasts = 2, value = 5)\nana +c(lasts = 1)\n"
        "counters.out = ana.c * 100 + ana.c.left * 10 + ana.c.value + bo.c.left + bo.c",
        condition("c"),
        {135: 1},
    ),
    "from outside the longest is read, and a source's part can be lost alone": (
        f"ana +c(lasts = 2, source = bo, value = 9)\nana +c(source = rat, value = 4)\n"
        f"{digit('ana.c.value + (ana.c.source == rat)')}\nana -c(source = rat)\n"
        f"{digit('ana.c.value')}\nlet lost = ana -c()\nlet again = ana -c()\n"
        f"{digit('lost + 2 * again + 4 * ana.c')}",
        condition("c"),
        {591: 1},
    ),
    "rules play for each holding, after their owner's own": (
        "ana +c(source = rat, value = 3)\nana +c(source = bo, value = 2)\nana.swing()",
        condition(
            "c",
            rule("a", digit("value"), before="swing"),
            rule(
                "b",
                digit('owner.c.value + (actor.c.source == source) + (source.kind == "bo")'),
                after="swing",
            ),
        )
        + rule("own", digit(1), "ana", before="swing"),
        {12344: 1},
    ),
    "a holding that is lost before its turn does not play": (
        "ana +c()\nbo +c()\nrat +c()\nrat.put_out()\nana.swing()",
        condition("c", rule("a", f"{digit(1)}\ncharacters.bo -c()", after="swing", role="anyone")),
        {1: 1},
    ),
    "it counts down after the rules of the same kind": (
        "ana +c(lasts = 2)\nana +d(lasts = 2)\nbo.swing()\nrepeat 3: ana.swing()",
        condition("c", rule("a", digit("owner.c.left"), after="swing"), counts=SWINGS)
        + condition(
            "d",
            rule("a", digit(5), before="swing"),
            rule("b", digit(6), after="swing"),
            counts='{ before = "swing" }',
        ),
        {52651: 1},
    ),
    "an action that is under way does not count, nor one that is refused": (
        f"bo.hurt(target = ana)\nbo.hurt(target = ana, amount = -1)\n{digit('ana.c')}\n"
        f"bo.hurt(target = rat)\n{digit('ana.c + 2 * rat.c')}",
        condition("c", counts='{ after = "hurt", of = "source" }')
        + rule("a", "target +c(lasts = 1, source = actor)", before="hurt"),
        {12: 1},
    ),
    "an action that is cut short does not count": (
        f"ana +c(lasts = 1)\nana.swing()\n{digit('ana.c')}\nana.recover()\nana.swing()\n{digit('ana.c')}",
        condition("c", counts=SWINGS)
        + rule("a", "actor.put_out()", before="swing", when="not counters.out"),
        {10: 1},
    ),
    "it ends with its source only if it counts their actions": (
        "ana +c(source = bo)\nana +d(source = bo)\nbo.put_out()\nrat +c(source = bo)\nbo +c()\n"
        "rat +c(lasts = 1)\ncounters.out += ana.c * 1000 + ana.d * 100 + rat.c * 10 + bo.c",
        condition("c", counts='{ after = "swing", of = "source" }') + condition("d", counts=SWINGS),
        {101: 1},
    ),
    "rules hear of it, and a text may name it": (
        'ana.gain_condition(condition = if(1d2 == 1, "c", "d"), lasts = 1, value = 7)\nana.swing()',
        condition("c", counts=SWINGS)
        + condition("d")
        + rule("a", digit("event.value"), on="condition.gained")
        + rule("b", digit('1 + (event.condition == "c")'), on="condition.lost"),
        {72: Fraction(1, 2), 71: Fraction(1, 2)},
    ),
    "a rule can make someone immune": (
        "ana +c()\nbo +c()\ncounters.out = ana.c * 10 + bo.c",
        condition("c")
        + rule("a", "fail", "ana", instead="gain-condition", when='args.condition == "c"'),
        {1: 1},
    ),
    "there may be many": (
        "ana +c70(lasts = 1)\nana +c2()\ncounters.out = ana.ac\nana.swing()\ncounters.out += ana.ac",
        "".join(condition(f"c{n}", stats=f"{{ ac = {n} }}", counts=SWINGS) for n in range(71)),
        {94: 1},
    ),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", CASES)
def test_by_example(case):
    script, tables, odds = CASES[case]
    assert exact_odds(game(script, tables)) == odds


def test_days_are_counted_after_the_rules_on_the_reset():
    burn = rule("a", digit("day"), on="day.reset", role="anyone")
    late = rule("b", "characters.bo +c(lasts = 1)", on="day.reset", when="day == 4")
    days = game("if day == 1: ana +c(lasts = 2)", condition("c", burn) + late, {"days": 7})
    assert exact_odds(days) == {125: 1}


def test_worlds_merge_whatever_the_order_of_gaining():
    ways = ["ana +c()", "bo +d(source = ana)", "bo +d()"]
    rules = condition("c") + condition("d")
    one, other = (
        StartingPoint.of(game("\n".join(way), rules)).game(1).play_out().slices["conditions"]
        for way in (ways, ways[::-1])
    )
    assert (one, hash(one)) == (other, hash(other))


PAUSING = (
    "ana +c(lasts = 2, source = bo, value = 2)\nana +c(lasts = 1, source = rat, value = 1)\n"
    "ana +d(lasts = 1)\nrepeat 2: ana.swing()",
    condition(
        "c",
        rule("a", f"repeat 1: {digit('value + (source == characters.bo)')}", before="swing"),
        rule("b", f"repeat 1: {digit('value')}", after="swing"),
        counts=SWINGS,
    )
    + condition("d", name='"on fire"', counts='{ before = "swing" }'),
)


def test_futures_from_every_pause(tmp_path):
    assert_futures_alike(game(*PAUSING), tmp_path / "c.db")


def test_the_story_and_a_fork_within_a_holdings_rule(tmp_path):
    db = tmp_path / "c.db"
    assert sim.run(game(*PAUSING), seed=1, db=db).metrics["counters.out"] == 312132
    told = (one for line in sim.replay(db) for one in line.text.replace(". ", ".|").split("|"))
    assert [one for one in told if " is " in one] == [
        "Ana is c, until the end of their 2nd swing from now, and is still c, until the end of their "
        "next swing.",
        "Ana is on fire, until the start of their next swing.",
        "Ana is no longer on fire.",
        "Ana is no longer c.",
    ]
    change = {"conditions.c.rules.b.enabled": False}
    assert sim.fork(db, "other", at=9, settings=change).metrics["counters.out"] == 313
    assert sim.verify(db).verdict == "pass"


def test_a_fork_gives_a_campaign_its_first_condition(tmp_path):
    db = tmp_path / "c.db"
    sim.run(game("repeat 2: ana.swing()\ncounters.out = ana.ac", ""), seed=1, db=db)
    change = {
        "conditions.c": {"stats": {"ac": 3}},
        "rules.a": {"after": "swing", "do": 'gain_condition(condition = "c")'},
    }
    assert sim.fork(db, "other", at=1, settings=change).metrics["counters.out"] == 13
    assert sim.verify(db).verdict == "pass"


@pytest.mark.parametrize(
    ("script", "tables"),
    [
        ("if 1d1000 == 1: ana +c(value = 1000)\ncounters.out += ana.c.value\nana -c()", ""),
        ("if 1d1000 == 1: ana +c(lasts = 1000)\ncounters.out += ana.c.left\nana -c()", ""),
        ("if 1d1000 == 1: ana +c()\ncounters.out += ana.c * 1000\nana -c()", ""),
        ("if 1d1000 == 1: ana +d()\ncounters.out += ana.guard", "stats = { ac = 500 }"),
        ("if 1d1000 == 1: ana +d()\ncounters.out += ana.blow", "stats = { blow = 1000 }"),
        (
            "if 1d1000 == 1: ana +d(value = 1000)\nana.swing()",
            '[conditions.d.rules.a]\nafter = "swing"\ndo = "counters.out += value"',
        ),
    ],
)
def test_a_check_sees_a_jackpot_in_a_condition(script, tables):
    start = StartingPoint.of(game(script, condition("c") + condition("d") + tables))
    assert max(one.size for one in Ranges(start, 0).jackpots("counters.out")) >= 900


def test_a_slice_keeps_what_a_condition_is_given_and_reads():
    script = "counters.other += 1d6\nana.hp -= 1d2\nana +c(value = ana.hp)\nana.swing()"
    pays = condition("c", rule("a", "counters.out = value", after="swing"))
    assert Slice(game(script, pays), "counters.out").counters == {"out", "hp"}


@pytest.mark.parametrize(
    ("script", "tables", "words"),
    [
        ('characters.bo.gain_condition(condition = "pron")', "", "no condition 'pron'.*'prone'"),
        ("counters.out = characters.bo.pron", "", "did you mean 'characters.bo.prone'"),
        ("pass", 'counts = { after = "swign" }', "counts.after: there is no action.*'swing'"),
        ("pass", 'counts = { of = "source" }', "either 'before' or 'after'"),
        ("pass", "[conditions.hp]", "conditions.hp: characters already have a 'hp'"),
        ("pass", "[conditions.side]", "already have a 'side'"),
        ("pass", "stats = { prone = 1 }", "already have a 'prone'"),
        (
            "pass",
            'stats = { a = 1 }\n[conditions.b]\nstats = { a = ["x"] }',
            "stats.a: elsewhere",
        ),
        ("pass", rule("a", "counters.out = value", after="swing"), "unknown name 'value'"),
    ],
)
def test_mistakes(script, tables, words):
    with pytest.raises(InvalidScenario, match=words):
        rules_of(toml(script, condition("prone") + tables))


def test_why_knows_a_condition_by_the_name_that_scripts_read(tmp_path):
    db = tmp_path / "c.db"
    sim.start(scenario(toml("pass", condition("dazed"))), db)
    sim.record(db, "gain-condition", {"actor": "bo", "condition": "dazed", "value": 13})
    sim.record(db, "lose-condition", {"actor": "bo", "condition": "dazed"})
    told = [line.text for line in sim.why(db, "characters.bo.dazed")]
    assert told == ["Bo is dazed.", "Bo is no longer dazed."]
    assert next(sim.why(db, "characters.bo.dazed.value")).text.endswith("= 13]")
