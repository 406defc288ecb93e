"""Telling a script's actions as a person would, and never a thing that did not happen."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import rehash, scenario, tamper

MARKET = '''
title = "Market day"
days = 2
schedule = """
let nim = characters.nim
nim.pick_pocket(target = characters.baker)
nim.bribe(target = characters.guard, coins = 2)
nim.juggle()
nim.shop()
while nim.standing and characters.guard.standing:
    nim.stab(target = characters.guard)
    if characters.guard.standing: characters.guard.club(target = nim)
for x in everyone.all: x.mend()
"""
[characters.nim]
stats = { deft = 2, guard = 8 }
[characters.baker]
stats = { wary = 11 }
[characters.guard]
stats = { guard = 9, wary = 9 }
[counters.coins]
per = "character"
start = 9
min = 0
[counters.bread]
[counters.blood]
per = "character"
start = 6
min = 0
max = 6
on_min = "put_out()"
[conditions.shaken]
[actions.pick-pocket]
do = """
if 2d6 + actor.deft < target.wary - 2: fail
let take = 1d4
target.coins -= take
actor.coins += take
"""
[actions.bribe]
takes = { coins = 1 }
says = { success = "{actor} slips {target} {args.coins} coins", failure = "{target} will not be bought!" }
do = """
let charm = 1d12
if charm + args.coins < target.wary: fail
actor.coins -= args.coins
"""
[actions.juggle]
roll = "1d6"
outcomes = [
  { when = "roll.total >= 4", name = "applause", do = "actor.coins += 1" },
  { name = "jeers", do = 'gain_condition(condition = "shaken")' },
]
[actions.shop]
do = """
actor.coins -= 1
counters.bread += 2
"""
[actions.check]
takes = { need = 0 }
do = "return 2d6 + actor.deft >= args.need"
[actions.stab]
do = "if check(need = target.guard): target.blood -= 1d4"
[actions.club]
roll = "2d6"
outcomes = [
  { when = "roll.total >= target.guard", do = "target.blood -= 2" },
  { success = false },
]
[actions.mend]
while_down = true
do = """
actor.blood += 6
if not actor.standing: recover()
"""
'''


@pytest.fixture
def tell(here):
    def tell(action, *dice, toml=MARKET, **arguments):
        sim.start(scenario(toml), "t.db", seed=1, overwrite=True)
        sim.record("t.db", action, {"actor": "nim", **arguments}, dice=dice)
        return " | ".join(line.text for line in sim.replay("t.db", first=2))

    return tell


def with_script(script, more=""):
    return f'{MARKET}\n[actions.try]\ndo = """\n{script}\n"""\n{more}'


@pytest.mark.parametrize(
    ("action", "target", "dice", "told"),
    [
        ("stab", "guard", [4, 4, 3], "Nim hits Guard (10 against 9) for 3, leaving 3."),
        ("stab", "guard", [1, 2], "Nim misses Guard (5 against 9)."),
        ("club", "guard", [6, 3], "Nim hits Guard (9 against 9) for 2, leaving 4."),
        ("club", "guard", [5, 3], "Nim misses Guard (8 against 9)."),
        ("pick-pocket", "baker", [1, 2], "Nim fails to pick pocket Baker (5 against 9)."),
        (
            "pick-pocket",
            "baker",
            [6, 2, 3],
            "Nim manages to pick pocket Baker (10 against 9). Baker loses 3 coins, leaving 6. "
            "Nim gains 3 coins, making 12.",
        ),
        ("shop", None, [], "Shop: Nim loses 1 coin, leaving 8. Bread rises from 0 to 2."),
    ],
)
def test_an_action_is_told_with_no_help(tell, action, target, dice, told):
    assert tell(action, *dice, **({"target": target} if target else {})) == told


@pytest.mark.parametrize(
    ("script", "dice", "told"),
    [
        # The margin is no figure of the table's.
        (
            "let r = 1d20\nlet margin = r + 2 - target.guard\nif margin < 0: fail\ntarget.blood -= 9",
            [7],
            "Nim hits Guard (9 against 9) for their last 6 blood. Guard is out of action.",
        ),
        (
            "let r = 1d20\nif r.natural == 20 or r >= 30: target.blood -= 1",
            [20],
            "Nim hits Guard (a natural 20) for 1, leaving 5.",
        ),
        # A blow that lands and does nothing is no miss.
        (
            "let r = 1d20\nif r < 9: fail\ntarget.blood -= 0",
            [12],
            "Nim manages to try Guard (12 against 9).",
        ),
        # Nor is a roll under a skill, and nor is a healer's slip a hit.
        (
            "let r = 1d20\nif r <= 9: target.blood += 1\nelse: target.blood -= 1",
            [12],
            "Nim rolls 12 against 9 to try Guard, and hurts Guard for 1, leaving 5.",
        ),
        # It fails, but not by this roll.
        (
            "let luck = 1d6\nif luck >= 5: counters.bread += 1\nif counters.bread < 9: fail",
            [6],
            "Nim rolls 6 against 5 for luck. Bread rises from 0 to 1.",
        ),
        ("let luck = 1d6\nif counters.bread and luck >= 5: fail", [6], "Nim rolls 6 for luck."),
        ("let luck = 1d6\nif luck >= 5: pass\nelif luck >= 3: fail", [4], "Nim rolls 4 for luck."),
        ("let save = 1d6\nif save < 5: fail", [4], "Nim fails a save (4 against 5)."),
    ],
)
def test_it_says_no_more_than_the_script_shows(tell, script, dice, told):
    assert tell("try", *dice, toml=with_script(script), target="guard") == told


def test_a_rules_healing_is_not_the_attackers(tell):
    rule = '[rules.knit]\nafter = "club"\ndo = "target.blood += 1"'
    assert tell("club", 6, 6, toml=f"{MARKET}\n{rule}", target="guard") == (
        "Nim hits Guard (12 against 9) for 2, leaving 4. Guard gains 1 blood, making 5 of 6."
    )


def test_a_hidden_cards_figure_is_not_given_away(here):
    script = "let r = 1d20\nif r < first(c in target.hand).worth: fail"
    cards = '[decks.pack]\ncards = [{ name = "Ox", stats = { worth = 13 } }]'
    sim.start(scenario(with_script(script, cards)), "t.db", seed=1)
    sim.record("t.db", "take-cards", {"actor": "guard", "deck": "pack"})
    sim.record("t.db", "try", {"actor": "nim", "target": "guard"}, dice=[4])
    assert [*sim.replay("t.db")][-1].text == "Nim rolls 4 to try Guard."


def test_an_author_words_actions_counters_and_conditions(tell):
    assert tell("bribe", 8, target="guard", coins=2) == (
        "Nim slips Guard 2 coins (10 against 9). Nim loses 2 coins, leaving 7."
    )
    assert tell("bribe", 1, target="guard") == "Guard will not be bought (2 against 9)!"
    own = MARKET.replace(
        "[counters.bread]", '[counters.bread]\nsays.up = "{by} loaves more makes {value}"'
    ).replace("[conditions.shaken]", '[conditions.shaken]\nsays.gained = "{actor} trembles"')
    assert tell("shop", toml=own).endswith(". 2 loaves more makes 2.")
    assert tell("juggle", 1, toml=own).endswith("trembles.")
    with pytest.raises(
        ForkloreError, match=r"cannot fill in \{target\}; it has \{by\} and \{value\}"
    ):
        scenario(own.replace("{by} loaves", "{target}"))


def test_an_actions_words_are_not_said_if_a_rule_keeps_it_from_being_done(tell):
    own = MARKET.replace("[actions.shop]", '[actions.shop]\nsays.success = "{actor} buys bread"')
    assert tell("shop", toml=own).startswith("Nim buys bread. Nim loses 1 coin")
    trap = '[rules.trap]\nbefore = "shop"\ndo = "put_out()"'
    assert tell("shop", toml=f"{own}\n{trap}") == "Nim is out of action."


def test_rounds_are_found_in_a_loop_of_blows(here):
    sim.run(scenario(MARKET), seed=1, db="c.db")
    lines = [*sim.replay("c.db", last="day:1")]
    stabs = [line.round for line in lines if re.match("Nim (hits|misses)", line.text)]
    assert stabs == [*range(1, len(stabs) + 1)]
    answer = [line for line in lines if line.round == 2][-1]
    assert next(sim.replay("c.db", first=answer.events[0])) == answer
    assert all((line.round is None) != bool(re.search("hits|misses", line.text)) for line in lines)


def test_a_pass_that_is_one_sides_turn_is_no_round(here):
    sim.run(scenarios.load("adventuring-day"), seed=2, db="c.db")
    assert {line.round for line in sim.replay("c.db") if " hits " in line.text} == {None}


def test_a_story_that_stops_at_a_roll_does_not_tell_what_came_of_it(tell):
    tell("stab", 4, 4, 3, target="guard")
    assert [line.text for line in sim.replay("t.db", first=2, last=3)] == [
        "Nim makes a check (10 against 9)."
    ]


def test_a_step_that_todays_rules_play_otherwise_keeps_its_plain_lines(tell):
    tell("stab", 4, 4, 3, target="guard")
    tamper(
        "t.db",
        """UPDATE events SET data = replace(data, '"by":-3,"value":3', '"by":-2,"value":4')""",
    )
    rehash("t.db")
    assert [line.text for line in sim.replay("t.db", first=2)] == [
        "Nim rolls 10 (4, 4) for check.",
        "Nim rolls 3 to stab Guard.",
        "Guard loses 2 blood, leaving 4.",
    ]


BLOW = re.compile(
    r"(?:^|! )([\w ]+) (hits|misses) ([\w ]+) \((?:(\d+) against (\d+))?[^)]*\)"
    r"(?: for (?:(\d+), leaving (\d+)|their last (\d*)))?"
)


@settings(max_examples=4, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
@pytest.mark.parametrize(("game", "armour"), [("d20-fight", "ac"), ("market", "guard")])
def test_every_figure_is_the_logs_and_every_roll_is_at_hand(tmp_path_factory, game, armour, seed):
    db = tmp_path_factory.mktemp("told") / "c.db"
    sim.run(scenario(MARKET) if game == "market" else scenarios.load(game), seed=seed, db=db)
    log, lines = {one.seq: one for one in sim.log(db)}, [*sim.replay(db)]
    sheets = {one["name"]: one for one in sim.show(db).state["characters"].values()}
    with opened(db, "main") as timeline:
        name = timeline.end().name
    rolls = [seq for seq, one in log.items() if one.type == "dice.rolled"]
    assert [seq for line in lines for seq in line.answers if seq in rolls] == rolls
    told, hits = [seq for line in lines for seq in line.events], []
    assert told == sorted({*told})
    for line, blow in ((line, BLOW.search(line.text)) for line in lines):
        if blow:
            who, verdict, whom, total, against, by, left, last = blow.groups()
            roll = next(log[seq].data for seq in line.answers if seq in rolls)
            step = [one for one in log.values() if one.seq in line.events]
            losses = [one for one in step if one.data.get("counter") in ("hp", "blood")]
            assert who == name(roll["actor"])
            assert not total or (int(total), int(against)) == (roll["total"], sheets[whom][armour])
            assert [(name(c.data["actor"]), -c.data["by"], c.data["value"]) for c in losses] == (
                [(whom, int(by or last or 1), int(left or 0))] if verdict == "hits" else []
            )
            hits += [one.seq for one in losses]
    wounds = (one for one in log.values() if one.data.get("counter") in ("hp", "blood"))
    assert hits == [one.seq for one in wounds if one.data["by"] < 0] != []
