"""DGRPG's combat, and what each speciality does."""

from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.scenarios.files import load
from forklore.sim import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.systems.blocks.characters import characters
from forklore.sim.systems.games.dgrpg import events
from forklore.sim.systems.games.dgrpg.fights import attack
from forklore.sim.systems.games.dgrpg.settings import ATTRIBUTES
from forklore.sim.systems.games.dgrpg.state import Dungeon, dgrpg, minion
from support.rules import Table, after, exactly, only, request

AVERAGE = "".join(f"{name} = 10\n" for name in ATTRIBUTES)
CAST = {"ana": "minions", "bo": "minions", "hero": "heroes", "squire": "heroes"}
RULES = "[dgrpg]\n[characters.rat]\ncount = 0\nmax_vigour = 2\nfights_on = 'never'\n" + "".join(
    f'[characters.{who}]\nside = "{side}"\n{AVERAGE}' for who, side in CAST.items()
)
DUEL = {"actor": "ana", "against": "hero"}
BRAWL = {"side": "minions", "against": "heroes"}


def table(rule=None, extra="", **sheets):
    changes = {f"dgrpg.{key}": value for key, value in (rule or {}).items()}
    changes |= {
        f"characters.{who}.{key}": value
        for who, sheet in sheets.items()
        for key, value in sheet.items()
    }
    campaign = Table(RULES + extra, changes)
    campaign.do("generate-minions")
    return campaign


def a(minion_class, *specialities, **more):
    return {"minion_class": minion_class, "specialities": list(specialities), **more}


def grunt(*specialities, **more):
    return a("grunt", *specialities, **more)


def swing(campaign, *answers, **arguments):
    done = campaign.do("attack", answers, **{"actor": "ana", "target": "hero", **arguments})
    return only(done, events.Attacked)[0]


def fight(campaign, *answers, choices=None, **arguments):
    """Play a fight to its end: on these dice first, and then on the seed's."""
    return campaign.do("fight", answers, choices, **(arguments or DUEL))


def blows(happened, by="ana"):
    return [blow for blow in only(happened, events.Attacked) if blow.actor == by]


def order(happened):
    return only(happened, events.InitiativeSettled)[0].order


def test_an_attack_against_icepool():
    campaign = table(
        ana={"brute": 16, "wields": "sword"}, hero={"deft": 13, "wears": "plate", "max_vigour": 20}
    )

    def lost(step):
        attack(step, "ana", "hero")
        return 20 - minion(step, "hero").vigour

    damage = icepool.map(
        lambda hit, die: max(0, die + 2 - 4) if hit + 2 > 15 else 0, icepool.d20, icepool.d8
    )
    assert exactly(campaign.world, lost) == {n: damage.probability(n) for n in damage}


@pytest.mark.parametrize(
    ("rule", "edges", "total"),
    [
        ({}, 0, 13),
        ({"attack_adds": "deft"}, 0, 9),
        ({"attack_adds": "nothing"}, 2, 12),
        ({}, 9, 15),
        ({"attack_adds": "nothing"}, 9, 13),
        ({"most_edges": 1, "edge_bonus": 2}, 9, 15),
    ],
)
def test_what_an_attacker_adds(rule, edges, total):
    campaign = table({"combat": rule}, ana={"brute": 18, "deft": 8})
    assert swing(campaign, 10, edges=edges).total == total


@pytest.mark.parametrize(
    ("rule", "adds"),
    [
        ({}, 5),
        ({"tasks.most_points": 9}, 3 + 3),
        ({"tasks.most_modifiers": 1}, 3),
        ({"modifiers.scheme": "raw"}, 5),
        ({"modifiers.scheme": "flat1", "tasks.most_points": 2}, 7 + 2),
    ],
)
def test_an_attacks_modifiers_are_limited_as_a_tasks_are(rule, adds):
    assert swing(table(rule, ana={"brute": 18}), 10, edges=3).total == 10 + adds


@pytest.mark.parametrize(
    ("rule", "hero", "over"),
    [
        ({}, {"deft": 18}, 18),
        ({}, {"deft": 18, "wears": "mail"}, 16),
        ({}, {"deft": 3, "wears": "plate"}, 12),
        ({"combat.deft_caps.mail": 2, "combat.defence": 10}, {"deft": 18, "wears": "mail"}, 12),
        ({"modifiers.scheme": "raw"}, {"deft": 18}, 18),
        ({"modifiers.scheme": "flat1"}, {"deft": 18}, 22),
        ({}, grunt("discipline"), 17),
    ],
)
def test_what_an_attack_must_exceed(rule, hero, over):
    assert swing(table(rule, hero=hero), 1).over == over


@pytest.mark.parametrize(
    ("rule", "ana", "hero", "damage"),
    [
        ({}, {}, {}, 3),
        ({}, {"brute": 13}, {"wears": "mail"}, 2),
        ({}, {}, {"wears": "plate"}, 0),
        ({"combat.least_damage": 1}, {}, {"wears": "plate"}, 1),
        ({}, {"weapon_enchantment": 2}, {}, 5),
        ({}, {}, {"armour_enchantment": 1}, 2),
        ({"combat.armours.hide": 1}, {}, {"wears": "hide"}, 2),
        ({}, grunt("damage"), {}, 7),
        ({}, {}, grunt("protection"), 2),
    ],
)
def test_damage(rule, ana, hero, damage):
    assert swing(table(rule, ana=ana, hero=hero), 20, 3).damage == damage


def test_a_scenario_adds_weapons_to_the_standard_ones():
    campaign = table({"combat.weapons.maul": "2d12"}, ana={"wields": "maul"})
    assert swing(campaign, 20, 24).damage == 24


def test_initiative_is_rolled_once_with_wily_and_deft():
    campaign = table(ana={"wily": 18, "deft": 16, "max_vigour": 30}, hero={"max_vigour": 30})
    happened = fight(campaign, 10, 14)
    turns = [turn.actor for turn in only(happened, events.TurnBegan)]
    assert order(happened) == ("ana", "hero")
    assert turns[:6] == ["ana", "hero"] * 3


def test_a_tie_goes_to_deft_and_then_to_luck():
    assert order(fight(table(hero={"deft": 12}), 7, 7)) == ("hero", "ana")
    assert order(fight(table(), 7, 7, "hero")) == ("hero", "ana")
    assert order(fight(table(), 7, 7, "ana")) == ("ana", "hero")


def test_a_duel_of_one_round_is_solved_exactly():
    frail = {"max_vigour": 1, "fights_on": "never"}
    campaign = table({"combat.max_rounds": 1, "combat.weapons.club": "d1"}, ana=frail, hero=frail)
    ends = after(campaign.world, "fight", **DUEL).items()
    hit = Fraction(1, 4)
    assert sum(p for world, p in ends if dgrpg.state(world).tally.won) == hit * (2 - hit) / 2
    assert sum(p for world, p in ends if world.clock.capped) == (1 - hit) ** 2


def test_the_ground_and_numbers_give_edges():
    uneven = {"side": "minions", "against": "hero", "edges": 1, "foe_edges": 3}
    happened = fight(table(), 20, 1, 19, 5, 5, **uneven)
    assert (blows(happened)[0].total, blows(happened, "hero")[0].total) == (7, 8)


@pytest.mark.parametrize(("aim", "victim"), [("weakest", "squire"), ("strongest", "hero")])
def test_whom_a_fighter_picks_on(aim, victim):
    campaign = table(ana={"picks_on": aim}, squire={"max_vigour": 2})
    assert blows(fight(campaign, 20, 3, 2, 1, **BRAWL))[0].target == victim


def test_a_random_aim_strikes_either_foe():
    campaign = table(ana={"picks_on": "random", "max_vigour": 99, "wields": "fists"})
    aims = [
        e for e in fight(campaign, actor="ana", against="heroes") if e.event_type == "choice.made"
    ]
    assert {aim.choice for aim in aims if aim.purpose == "dgrpg.target"} == {"hero", "squire"}


@pytest.mark.parametrize(
    ("resolve", "foes", "fights_on"),
    [
        ("never", "hero", False),
        ("cornered", "hero", True),
        ("cornered", "heroes", False),
        ("always", "heroes", True),
    ],
)
def test_who_fights_on_at_0_vigour(resolve, foes, fights_on):
    initiative = [20, 2, 1] if foes == "heroes" else [20, 2]
    happened = fight(
        table(hero={"fights_on": resolve}), *initiative, 20, 6, actor="ana", against=foes
    )
    assert (events.FoughtOn("hero") in happened) == fights_on


def test_each_wound_while_fighting_on_risks_death():
    campaign = table()
    fight(campaign, 20, 1, *(20, 6), 1, *(20, 1, 11), 1, *(20, 1, 10))
    assert not campaign["characters.hero.alive"]
    assert (campaign["dgrpg.won"], campaign["dgrpg.rounds"]) == (True, 3)
    assert "Hero fights on, at the risk of death." in campaign.story()


def test_a_winner_at_0_vigour_collapses_and_still_earns_xp():
    campaign = table({"levels.xp_per_foe": 3}, hero={"fights_on": "never", "level": 2})
    fight(campaign, 1, 20, *(20, 6), *(20, 6), 1, *(20, 6))
    assert (campaign["dgrpg.wins"], campaign["characters.ana.minion_xp"]) == (1, 6)
    assert not campaign["characters.ana.standing"]


def test_in_a_deadly_fight_the_losers_risk_death():
    campaign = table(ana={"fights_on": "never"})
    fight(campaign, 1, 20, 20, 6, 10, **DUEL, deadly=True)
    assert not campaign["characters.ana.alive"]


def test_frenzy_trades_defence_for_fury_once_half_of_vigour_is_gone():
    campaign = table(ana=grunt("frenzy", "protection", fights_on="never"))
    campaign.do("harm", actor="ana", damage=4)
    assert swing(campaign, 10).total == 10
    campaign.do("harm", actor="ana", damage=1)
    blow = swing(campaign, 13, 1)
    assert (blow.total, blow.damage) == (16, 4)
    assert swing(campaign, 1, actor="hero", target="ana").over == 13
    assert events.FoughtOn("ana") in fight(campaign, 1, 1, 20, 20, 6)


@pytest.mark.parametrize(("stub", "total"), [(10, 8), (13, 10)])
def test_intimidation_cows_a_foe_unless_stub_resists(stub, total):
    happened = fight(table(ana=grunt(), hero={"stub": stub}), 11, 1, 20, 10)
    assert blows(happened, "hero")[0].total == total


def test_discipline_cannot_be_cowed():
    happened = fight(table(ana=grunt("frenzy"), hero=grunt("discipline")), 20)
    assert only(happened, events.ConditionGained) == [events.ConditionGained("ana", "cowed")]


@pytest.mark.parametrize(("bos_vigour", "struck"), [(2, "ana"), (50, "bo")])
def test_a_protector_takes_the_blows_of_a_weaker_ally(bos_vigour, struck):
    campaign = table(ana=grunt("protection"), bo={"max_vigour": bos_vigour})
    sides = {"side": "minions", "against": "hero"}
    happened = fight(campaign, 1, 1, 2, 20, choices={"dgrpg.target": "bo"}, **sides)
    assert blows(happened, "hero")[0].target == struck


@pytest.mark.parametrize(("answers", "harms"), [((12, 5), [5]), ((13,), [])])
def test_a_trap_harms_a_foe_who_fails_to_dodge(answers, harms):
    happened = fight(table(ana=a("sneak", "traps")), *answers)
    assert [harm.damage for harm in only(happened, events.Harmed)] == harms


def test_an_ambusher_is_quick_and_deadly_until_their_first_hit():
    campaign = table(ana=a("sneak", "ambush"), hero={"max_vigour": 30})
    first, second, *_ = blows(fight(campaign, 5, 14, *(13, 1, 7), 1, *(16, 1)))
    assert [(first.total, first.damage), (second.total, second.damage)] == [(16, 8), (16, 1)]


@pytest.mark.parametrize(("level", "roll", "lackeys"), [(1, 5, 0), (1, 6, 1), (4, 6, 2)])
def test_a_commander_brings_lackeys_who_fight(level, roll, lackeys):
    campaign = table(ana=a("creep", "command", level=level), hero={"max_vigour": 30})
    happened = fight(campaign, roll, 1, 2, *(19, 20)[:lackeys])
    assert len({b.actor for b in only(happened, events.Attacked) if "#" in b.actor}) == lackeys


@pytest.mark.parametrize(("roll", "damage"), [(5, 5), (6, 1)])
def test_a_trader_borrows_armour(roll, damage):
    happened = fight(table(ana=a("creep", "trading")), roll, 1, 20, 20, 5)
    assert blows(happened, "hero")[0].damage == damage


@pytest.mark.parametrize(("speciality", "kept"), [("trading", 15), ("command", 10)])
def test_a_trader_haggles_over_favours_and_ious(speciality, kept):
    campaign = table({"creep.trading_cut": "0.5"}, "[favours]", ana=a("creep", speciality))
    campaign.do("ask-favour", actor="ana", target="bo", pay="barter")
    assert campaign["characters.ana.favour_goods"] == kept
    campaign.do("issue-iou", actor="hero", target="ana", face=10)
    campaign.do("sell-iou", actor="ana", target="squire", price=10)
    assert campaign["characters.squire.favour_goods"] == 20 - kept


@pytest.mark.parametrize(
    ("ana", "answers", "culprit"),
    [({}, [], "ana"), (a("creep"), [8], "ana"), (a("creep"), [9], "bo")],
)
def test_only_a_creep_shifts_blame(ana, answers, culprit):
    lash = [{"action": "harm", "damage": 1}]
    happened = table(ana=ana).do("take-blame", answers, actor="ana", punishment=lash)
    assert [harm.actor for harm in only(happened, events.Harmed)] == [culprit]


def test_the_least_wily_is_the_scapegoat():
    campaign = table(ana=a("creep"), squire={"wily": 3})
    happened = campaign.do("take-blame", [6], actor="ana", among="heroes")
    assert events.BlameShifted("ana", "squire") in happened


def test_a_blast_reaches_two_foes_through_armour_while_spells_last():
    campaign = table(
        {"jinx.spells": 1}, ana=a("jinx", "blasts", max_vigour=50), hero={"wears": "plate"}
    )
    happened = fight(campaign, 20, 2, 1, 11, 3, 11, 4, actor="ana", against="heroes")
    harms = [(harm.actor, harm.damage) for harm in only(happened, events.Harmed)]
    assert harms == [("hero", 3), ("squire", 4)]
    assert blows(happened)


def test_hexes_weaken_a_foe_and_then_bolster_an_ally():
    campaign = table({"combat.outnumbering_edges": 0}, ana=a("jinx", "hexes"))
    first_round, second_round = (11, 1, 20, 5), (12, 1)
    happened = fight(
        campaign, 20, 10, 1, *first_round, *second_round, side="minions", against="hero"
    )
    weakened, bolstered = blows(happened, "hero")[0], blows(happened, "bo")[1]
    assert (weakened.total, weakened.damage) == (16, 1)
    assert (bolstered.total, bolstered.damage) == (16, 5)


def test_a_squad_is_the_actor_and_enough_others():
    happened = fight(table(), actor="squire", side="minions", squad=2, against="hero")
    party = only(happened, events.FightBegan)[0].party
    assert party in (("squire", "ana"), ("squire", "bo"))


def test_extras_are_made_to_order_and_leave_no_trace():
    campaign = table({"generation.extra_score": 4}, ana={"max_vigour": 500})
    before = campaign.world
    happened = fight(campaign, 3, actor="ana", extras=[{"kind": "rat", "count": "d4", "level": 2}])
    rats = [(e.name, e.vigour, e.scores[0]) for e in only(happened, events.ExtraJoined)]
    assert rats == [("Rat 1", 4, 4), ("Rat 2", 4, 4), ("Rat 3", 4, 4)]
    assert campaign["characters.ana.minion_xp"] == 6
    assert characters.state(campaign.world) == characters.state(before)
    assert list(dgrpg.state(campaign.world).minions) == list(CAST)


def ambush(extras):
    script = f"let n = 2\ncharacters.ana.fight(extras = [{extras}])"
    return table(extra=f"[actions.ambush]\ndo = '''{script}'''", ana={"max_vigour": 500})


def test_a_script_gives_extras_as_tables():
    campaign = ambush('{ kind = "rat", count = d4, level = day + 1 }, { kind = "rat" }')
    joined = only(campaign.do("ambush", [3]), events.ExtraJoined)
    assert [one.vigour for one in joined] == [4, 4, 4, 2]


@pytest.mark.parametrize(
    ("extras", "cause"),
    [
        ('{ kind = "rat", cuont = 2 }', "did you mean 'count'"),
        ('{ kind = "rat", count = n }', "cannot read a local"),
        ('{ kind = "bat" }', "did you mean 'rat'"),
        ("{ count = 2 }", "kind"),
    ],
)
def test_a_mistake_in_a_scripts_extras_is_named(extras, cause):
    with pytest.raises(InvalidScenario, match=cause):
        ambush(extras)


def test_a_recruited_foe_fights_and_the_fight_resolves_a_mission():
    recruit = '{ action = "recruit", kind = "rat" }'
    attack_it = '{ action = "fight", actor = "ana", against = "rat" }'
    campaign = table(extra=f"[trackers.plan]\n[missions]\nplay = [{recruit}, {attack_it}]")
    campaign.do("mission", [*[10] * 6, 20, 1, 20, 6])
    assert campaign["trackers.plan.position"] == 4


def test_a_fight_needs_two_sides_and_the_floor():
    for arguments in ({"actor": "ana"}, {"against": "hero"}, {"side": "ana", "against": "ana"}):
        with pytest.raises(Refused, match="a fight needs"):
            fight(table(), **arguments)
    with pytest.raises(Refused, match="limited to 100"):
        fight(Table(RULES, {"characters.rat.count": 101}), actor="ana", against="rat")
    campaign = table()
    campaign.game.take(request("fight", **DUEL))
    with pytest.raises(Refused, match="under way already"):
        fight(campaign)


def test_the_story_of_a_fight():
    campaign = table({"combat.round_seconds": 6}, hero={"fights_on": "never"})
    fight(campaign, 1, 20, 15, 16, 6)
    assert campaign.story()[5:] == [
        "A fight: Ana against Hero.",
        "Initiative: Hero, Ana.",
        "Round 1.",
        "Hero misses Ana (15 against 15).",
        "Ana hits Hero (16 against 15) for 6: 0 Vigour left.",
        "Hero is out of action until day 3.",
        "The fight is won in 1 round (6 seconds).",
    ]


def test_the_story_does_not_set_the_party_against_itself_when_the_foes_are_extras():
    campaign = table()
    fight(campaign, side="minions", extras=[{"kind": "rat"}], deadly=True)
    assert campaign.story()[5:7] == [
        "Ana and Bo face a fight, with no quarter.",
        "Rat 1 bursts in (level 1, Vigour 2).",
    ]


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.sampled_from(["default", "flat1", "flat2", "dice", "raw"]))
def test_every_fight_ends_or_reports_its_cap_and_can_be_stored_at_each_turn(seed, scheme):
    open_choice = {
        f"characters.{who}.specialities": [] for who in ("grunt", "sneak", "creep", "jinx")
    }
    rules = load("dgrpg-fight", {"dgrpg.modifiers.scheme": scheme, **open_choice})._rules
    game = Table(rules, seed=seed).game
    while game.world.day == 1:
        game.advance()
        dungeon = dgrpg.state(game.world)
        assert from_plain(to_plain(dungeon), Dungeon) == dungeon
        assert all(one.vigour >= 0 for one in dungeon.minions.values())
    assert (dungeon.fight, dungeon.tally.fights) == (None, 1)
    assert not any(one.extra or one.conditions for one in dungeon.minions.values())
