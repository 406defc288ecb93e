"""Settings that replace the built-in systems' own formulas."""

from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from forklore import scenarios, sim
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.clock import SettingsChanged
from forklore.sim.engine.loading.scenario import rules_of as rules_in
from forklore.sim.engine.play.game import Game
from forklore.sim.systems.favours import events as favours
from forklore.sim.systems.games.opposed.events import Attacked
from forklore.sim.systems.mechanics.trackers.events import TrackerMoved
from support.rules import Table, after, only, rules_of

ANA = '[mutation]\n[characters.ana]\npowers = ["pyrokinesis"]\n'
MARKET = "[favours]\n[characters.ana]\n[characters.bo]\nlevel = 3\n"
DUEL = "[opposed]\n[characters.ana]\n[characters.bo]\n"


def log(name, changes, steps=400):
    game = Game.new(rules_in(scenarios.load(name, changes)), 3)
    game.begin(name)
    played = (game.advance().events for _ in range(steps) if not game.ended)
    return [event for events in played for event in events if type(event) is not SettingsChanged]


@pytest.mark.parametrize(
    ("name", "written_out"),
    [
        (
            "favour-market",
            {
                "favours.price": "base * benefit * risk * standing * reputation",
                "favours.market_value": "face * growth * reliability * reputation * survival",
                "favours.due": "claim * (1 + interest)",
            },
        ),
        ("tracker-d12", {"trackers.plan.step": "if(roll == 1 or roll == sides, 2, 1)"}),
        ("opposed-duel", {"opposed.damage": "against + (total - against)", "opposed.tie": 0}),
    ],
)
def test_the_published_formula_written_out_plays_the_same(name, written_out):
    assert log(name, written_out) == log(name, {})


@pytest.mark.parametrize(
    ("growth", "minimums"),
    [
        ("(intensity - minimum) / 2", [6, 7, 8]),
        ("minimum - intensity", [0, 0, 0]),
        ("5 * actor.level", [5, 10, 10]),
        ('if(power == "pyrokinesis", 100, 0)', [12, 12, 12]),
    ],
)
def test_a_minimum_grows_by_its_formula_and_never_falls(growth, minimums):
    table, seen = Table(ANA, {"mutation.minimum_growth": growth}), []
    for raises in (6, 1, 1):
        for _ in range(raises):
            if table["characters.ana.pyrokinesis.intensity"] < 10 + 2 * (not seen):
                table.do("raise-intensity", actor="ana")
        table.play_days()
        seen.append(table["characters.ana.pyrokinesis.minimum"])
    assert seen == minimums


def test_a_formulas_dice_are_its_actors_and_are_solved():
    schedule = "characters.ana.raise_intensity(to = 12)"
    rules = rules_of(ANA, {"mutation.minimum_growth": "1d4", "schedule": schedule, "days": 2})
    solved = sim.solve(sim.Scenario("dice", rules))
    assert solved.metrics["mutation.minimum"].mean == 5


def test_a_plain_growth_is_still_a_number():
    assert Table(ANA, {"mutation.minimum_growth": 3})["mutation.minimum_growth"] == 3
    with pytest.raises(InvalidScenario, match="must be from 0 to 12"):
        rules_of(ANA, {"mutation.minimum_growth": 13})


def test_abilities_follow_intensity():
    table, count = Table(ANA + "[characters.bo]"), "count(x in characters.{}.abilities)"
    table.do("raise-intensity", actor="ana", to=4)
    assert (table[count.format("ana")], table[count.format("bo")]) == (2, 0)
    assert table['characters.ana.abilities[2] == "thrown_fire"']


@pytest.mark.parametrize(
    "own", ["stats = { abilities = 7 }", "[counters.abilities]\nper = 'character'\nstart = 7"]
)
def test_a_scenarios_own_abilities_keep_the_name(own):
    assert Table(ANA + own)["characters.ana.abilities"] == 7


def test_a_price_is_exact_until_it_is_rounded_once():
    table = Table(MARKET, {"favours.price": "benefit / 4 * standing * 16 + target.level / 6"})
    events = table.do("ask-favour", actor="ana", target="bo", benefit=3, pay="new-iou")
    assert only(events, favours.IouIssued)[0].face == 19  # 18.75 + 0.5


def test_policies_weigh_the_scenarios_value_and_due():
    own = {"favours.market_value": "face / 3", "favours.due": "claim + age", "favours.income": 0}
    table = Table(MARKET + "[characters.cy]", own)
    table.do("issue-iou", actor="ana", target="bo", face=15)
    assert only(table.do("sell-iou", actor="bo"), favours.IouPassed)[0].price == 5
    table.play_days(5)
    assert only(table.do("trade-favours", actor="ana"), favours.IouRepaid)[0].amount == 20
    table.do("issue-iou", actor="cy", target="bo", face=31)
    table.play_days(5)
    assert not only(table.do("trade-favours", actor="cy"), favours.IouRepaid)  # 36 due, 35 held


@pytest.mark.parametrize(("roll", "by"), [(12, 3), (1, -2), (7, 0), (6, 0)])
def test_a_trackers_step_is_toward_the_roll(roll, by):
    table = Table("[trackers.plan]\nsides = 12\nstep = 'abs(roll - position) / 2'")
    assert only(table.do("roll-tracker", [roll], tracker="plan"), TrackerMoved)[0].by == by


@pytest.mark.parametrize(("success", "by"), [(True, 1), (False, -3)])
def test_a_missions_step(success, by):
    table = Table("[trackers.plan]\nsides = 12\n[missions]\nstep = 'if(success, 1, position / 2)'")
    assert only(table.do("mission", success=success), TrackerMoved)[0].by == by


@pytest.mark.parametrize(
    ("tie", "winner"),
    [("nobody", 0), ("attacker", 1), ('if(defence == "counter", defender, nobody)', -1)],
)
def test_ties_and_damage_against_every_pair_of_dice(tie, winner):
    rules = rules_of(
        DUEL, {"opposed.tie": tie, "opposed.damage": "total - against + 1 + countered"}
    )
    worlds = after(Table(rules).world, "attack", actor="ana", target="bo", defence="counter")
    wounds = {
        who: sum(p * world.slices["opposed"].wounds.get(who, 0) for world, p in worlds.items())
        for who in ("ana", "bo")
    }
    pairs = list(product(range(1, 9), repeat=2))
    assert wounds == {
        "bo": Fraction(sum(a - b + 1 for a, b in pairs if a + winner / 2 > b), 64),
        "ana": Fraction(sum(b - a + 2 for a, b in pairs if a + winner / 2 < b), 64),
    }


def test_whoever_counters_deals_the_damage_and_rolls_for_it():
    table = Table(DUEL + "level = 5", {"opposed.damage": "1d6 + actor.level"})
    events = table.do("attack", [2, 8, 9], actor="ana", target="bo", defence="counter")
    assert only(events, Attacked)[0].damage == 9
    assert [(one.actor, one.purpose) for one in events if hasattr(one, "purpose")][-1] == (
        "bo",
        "opposed.damage",
    )


@pytest.mark.parametrize(
    ("name", "setting", "kind"),
    [
        ("d6-duel", "d6.damage", "d6.clashed"),
        ("dgrpg-fight", "dgrpg.combat.damage", "dgrpg.attacked"),
    ],
)
def test_other_fights_deal_their_formulas_damage(name, setting, kind):
    events = log(name, {setting: "margin > 0"}, steps=40)
    assert {one.damage or 0 for one in events if one.event_type == kind} | {0} == {0, 1}
    assert any(one.damage for one in events if one.event_type == kind)


@pytest.mark.parametrize(
    ("game", "setting", "formula", "message"),
    [
        (ANA, "mutation.minimum_growth", "intensty / 2", "did you mean 'intensity'"),
        (ANA, "mutation.minimum_growth", "peak", "own are actor, power, intensity, minimum"),
        (ANA, "mutation.minimum_growth", "target.level", "there is no target here"),
        (ANA, "mutation.minimum_growth", 'power == "pyro"', "'power' is never 'pyro'"),
        (ANA, "mutation.minimum_growth", 'actor.abilities.has("fligt")', "did you mean 'flight'"),
        (DUEL, "opposed.tie", 'defence == "countr"', "did you mean 'counter'"),
        (DUEL, "opposed.damage", "defence", "is text, where a number is needed"),
        (MARKET, "favours.price", "usual + 1d6", "dice cannot be rolled here"),
        (MARKET, "favours.market_value", "issuer.favour_worth", "is worked out from this"),
        (MARKET, "favours.income", "usual", "unknown name 'usual'"),
    ],
)
def test_slips(game, setting, formula, message):
    with pytest.raises(InvalidScenario, match=message) as caught:
        rules_of(game, {setting: formula})
    assert setting in str(caught.value)


def test_each_formulas_names_are_described_and_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/reference/formulas.md").read_text("utf-8")
    tables = "[mutation]\n[favours]\n[opposed]\n[d6]\n[dgrpg]\n[missions]\n[trackers.NAME]"
    described = scenarios.describe(sim.Scenario("all", rules_of(tables)))
    formulas = {one.name: one for one in described.settings if one.reads}
    assert formulas["mutation.minimum_growth"].kind == "whole number"
    for name, setting in formulas.items():
        [row] = [line for line in manual.splitlines() if line.startswith(f"| `{name}`")]
        assert [one for one in setting.reads if f"`{one}`" not in row] == []


def test_a_fork_takes_another_answer_for_a_formulas_die(tmp_path):
    own = {"mutation.minimum_growth": "1d4", "schedule": "characters.ana.raise_intensity(to = 12)"}
    db = tmp_path / "c.db"
    sim.run(sim.Scenario("dice", rules_of(ANA, own | {"days": 2})), seed=1, db=db)
    first, second = (one for one in sim.log(db) if one.type == "dice.rolled")
    other = first.data["total"] % 4 + 1
    forked = sim.fork(db, "other", answers={first.seq: other})
    assert forked.metrics["mutation.minimum"] == other + second.data["total"]
    assert sim.verify(db).verdict == "pass"
