"""Arguments of every kind, on both engines and against icepool."""

import pytest
from icepool import d4, d6

from forklore.sim.engine.config.problems import InvalidScenario
from support.campaigns import scenario
from support.engines import assert_futures_alike, exact_odds
from support.rules import Table, rules_of

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing reads this stat")

GAME = """
days = 1
[characters.ana]
stats = { might = 3, weapon = "1d4 + actor.might" }
[characters.bo]
stats = { might = 1, weapon = 2 }
[counters.out]
[counters.other]
[decks.spells]
cards = [{ name = "Bolt", stats = { power = 5 } }, { name = "Ward", stats = { power = 7 } }]
"""
DICE = {"damage": {"kind": "dice", "default": "1d4 + actor.might"}}


def changes(script, do, takes=DICE, **more):
    others = {f"actions.{key}": {"takes": takes, "do": one} for key, one in more.items()}
    return {"schedule": script, "actions.strike": {"takes": takes, "do": do}, **others}


def odds(die):
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


ONCE = "counters.out += args.damage"
ANA, BO = "characters.ana", "characters.bo"


@pytest.mark.parametrize(
    ("given", "do", "expected"),
    [
        ("damage = 2d4 + 1", ONCE, 2 @ d4 + 1),
        ("", ONCE, d4 + 3),
        ("damage = 5", f"{ONCE} + args.damage.dice", d4 * 0 + 5),
        ("damage = 1d4", f"{ONCE} - args.damage", d4 - d4),
        ("damage = 1d4 + 2", f"{ONCE} + args.damage.dice", 2 @ d4 + 2),
        ("damage = 1d4 + 2", f"args.damage += 1d6\n{ONCE}.dice", d4 + d6),
        ("damage = 1d4 + 2", f"args.damage -= 1d6 - 1d4\n{ONCE}.dice", 2 @ d4 - d6),
        ("damage = 1d4 + 2", f"args.damage += 1d6\n{ONCE}.natural", d4),
        ("damage = 1d4 + 2", f"args.damage = 2 * args.damage\n{ONCE}", 2 * (d4 + 2)),
        ("damage = 1d4 - 2", f"args.damage = max(1, args.damage / 2)\n{ONCE}", d4 * 0 + 1),
        (
            "damage = 1d6 + 1",
            "args.damage -= 1d4\nlet r = args.damage\nreroll d in r if d == 1\ncounters.out += r + r.dice",
            2 * (d6.reroll([1], depth=1) - d4.reroll([1], depth=1)) + 1,
        ),
        ("damage = 3d4kh", f"{ONCE}.count(4)", 3 @ (d4 == 4)),
        (f"damage = {ANA}.weapon + {BO}.weapon", f"{ONCE} + args.damage.dice", 2 @ d4 + 5),
        (f"damage = if({BO}.might > 1, 1, {ANA}.weapon)", f"{ONCE} - args.damage", d4 - d4),
        ("damage = 1d4", "relay(damage = args.damage + 1d6)", 2 @ d4 + 2 @ d6),
    ],
)
def test_dice_are_rolled_at_each_reading(given, do, expected):
    relay = f"{ONCE} + args.damage"
    game = scenario(GAME, changes(f"{ANA}.strike({given})", do, relay=relay))
    assert exact_odds(game) == odds(expected)


def test_the_names_in_dice_are_the_callers():
    table = Table(
        GAME, changes(f"{ANA}.order()", ONCE, order=f"{BO}.strike(damage = 2d6 + actor.might)")
    )
    table.play_days(answers=["1 2"])
    assert table["counters.out"] == 6


def test_added_dice_are_one_roll_in_the_log():
    table = Table(GAME, changes("", f"args.damage += 2d6\n{ONCE}"))
    events = table.do("strike", actor="ana", damage="1d8 + actor.might")
    assert [one.expression for one in events if hasattr(one, "faces")] == ["1d8 + 3 + 2d6"]


OTHERS = {
    "n": {"kind": "number"},
    "type": {"kind": "text", "default": "blunt"},
    "foe": {"kind": "character", "default": ""},
    "spell": {"kind": "card", "default": "bolt"},
}
SUM = """
counters.out += args.n + 10 * (args.type == "fire") + 1000 * args.spell.power
if args.foe: counters.out += 100 * args.foe.might
"""


@pytest.mark.parametrize(
    ("script", "total"),
    [
        ("strike(n = 1)", 5001),
        ('strike(n = 2, type = "fire", foe = "ana", spell = "Ward")', 7312),
        (f'relay(n = 2, type = if(day > 0, "fire", "ice"), foe = {BO})', 5113),
        ("relay(n = 0)", 5001),
        ([{"action": "strike", "n": "1 + 1", "actor": "bo", "foe": "actor", "type": "fire"}], 5112),
    ],
)
def test_the_other_kinds(script, total):
    relay = "args.n += 1\nstrike(n = args.n, type = args.type, foe = args.foe, spell = args.spell)"
    assert exact_odds(scenario(GAME, changes(script, SUM, OTHERS, relay=relay))) == {total: 1}


def test_a_text_that_names_a_counter_compiles():
    takes, script = {"which": {"kind": "text"}}, 'strike(which = if(1d4 > 1, "out", "other"))'
    game = scenario(GAME, changes(script, "change(counter = args.which, by = 1)", takes))
    assert exact_odds(game) == odds((d4 > 1) * 1)


def test_a_pause_keeps_arguments_of_every_kind(tmp_path):
    do = f"repeat 3:\n  args.damage += 1d4 - 1\n  args.n += args.damage\n  args.foe = {BO}\n{SUM}"
    script = f'{ANA}.strike(n = 1, type = "fire")'
    assert_futures_alike(scenario(GAME, changes(script, do, DICE | OTHERS)), tmp_path / "c.db", 2)


@pytest.mark.parametrize(
    ("script", "do", "takes", "cause"),
    [
        ("strike()", "pass", OTHERS, "needs 'n'"),
        ("strike(n = 1, type = 3 + 1)", "pass", OTHERS, "is a number, where text is needed"),
        ('strike(n = 1, spell = "Bolts")', "pass", OTHERS, "no card 'Bolts'; did you mean 'Bolt'"),
        ("", "counters.out += args.damag", DICE, "did you mean 'args.damage'"),
        ("", "args.type += 1", OTHERS, "is text, where a number is needed"),
        ("", "pass", {"x": {"kind": "die"}}, "did you mean 'dice'"),
        ("", "pass", {"x": "blunt"}, 'a table such as . kind = "text"'),
        ("", "pass", {"x": {"kind": "character", "default": "anna"}}, "did you mean 'ana'"),
        ("", [{"action": "do", "do": "args.n = 1"}], OTHERS, "only in the script that ends"),
    ],
)
def test_mistakes(script, do, takes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(GAME, changes(script, do, takes))


def test_a_rule_changes_arguments_of_every_kind():
    do = f'args.damage += 1d6\nargs.type = "fire"\nargs.foe = {BO}\nargs.n = args.spell.power'
    rule = {"rules.smite": {"before": "strike", "do": do}}
    both = f"{SUM}{ONCE} + args.damage.dice"
    game = scenario(GAME, changes(f"{ANA}.strike(n = 0)", both, DICE | OTHERS) | rule)
    assert exact_odds(game) == odds(2 @ (d4 + d6) + 3 + 5115)


def test_yes_is_one_as_an_argument():
    toml = """
    schedule = "add(by = true)"
    counters.total = {}
    actions.add = { takes = { by = 0 }, do = "counters.total += args.by" }
    """
    table = Table(toml)
    table.play_days()
    assert table["counters.total"] == 1


@pytest.mark.parametrize(("does", "warned"), [("say '{args.part}'", 0), ("return args.part", 1)])
def test_a_text_that_is_only_said_is_no_slip(does, warned):
    toml = f"""
    schedule = "use(part = 'claw')\\nuse(part = 'claws')"
    actions.use = {{ takes = {{ part = {{ kind = "text" }} }}, do = "{does}" }}
    """
    assert len(Table(toml).rules.warnings) == warned
