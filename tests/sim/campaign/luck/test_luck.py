"""Luck's verdicts, and its figures against calculations that share no code with them."""

from itertools import groupby, permutations
from math import sqrt
from random import Random

import icepool
import pytest
from scipy import stats

from forklore import sim
from forklore.events import ForkloreError
from forklore.sim.campaign.luck.distributions import distribution
from forklore.sim.campaign.luck.p_values import Throws, at_least, g_test, runs_test
from forklore.sim.campaign.play.session import new_session
from support.campaigns import scenario

pytestmark = pytest.mark.usefixtures("here")


def keep(*rolls):
    with new_session(scenario("[characters.ana]"), "t.db", 1, overwrite=True) as table:
        for one in rolls:
            table.do("imported-roll", one)


def d20s(faces, who="Ana", kept="all", **more):
    return [
        {"who": who, "total": face, "faces": [face], "sides": [20], "kept": kept, **more}
        for face in faces
    ]


def fair(count, seed=0, pick=lambda a, b: a):
    random = Random(seed)
    return [pick(random.randint(1, 20), random.randint(1, 20)) for _ in range(count)]


def totals_only(count):
    return [{"who": "Ana", "total": 12, "kept": "all", "unseen": [20]}] * count


@pytest.mark.parametrize(("throws", "hits"), [(10, 4), (40, 6), (40, 11), (400, 40), (400, 22)])
def test_the_chance_of_so_many_20s_is_the_binomials(throws, hits):
    found = at_least(hits, [Throws(throws, [0, 1], [0.95, 0.05])])
    assert found == pytest.approx(stats.binom.sf(hits - 1, throws, 0.05), rel=0.05)


@pytest.mark.parametrize("total", [180, 200, 220, 235])
def test_the_chance_of_a_total_with_advantage_is_icepools(total):
    exact = 8 @ icepool.d20.highest(2) + 6 @ icepool.d20
    counts_by_odds = ((8, distribution(range(1, 21), "highest")), (6, distribution(range(1, 21))))
    found = at_least(total, [Throws(n, range(1, 21), one.chances) for n, one in counts_by_odds])
    assert found == pytest.approx(float(exact.probability(">=", total)), rel=0.02)


def test_the_chance_of_so_few_runs_is_that_of_every_shuffle():
    runs = [len(list(groupby(order))) for order in set(permutations("HHHHHLLL"))]
    for count in range(2, 8):
        exact = sum(n <= count for n in runs), sum(n >= count for n in runs)
        assert runs_test(count, 5, 3) == pytest.approx([ways / len(runs) for ways in exact])


def test_uneven_counts_are_judged_as_scipy_judges_them():
    counts = [130, 85, 100, 95, 110, 80]
    g = stats.power_divergence(counts, lambda_="log-likelihood").statistic
    williams = 1 + 7 / (6 * 600)
    assert g_test(counts, [1 / 6] * 6) == pytest.approx(stats.chi2.sf(g / williams, 5))


def test_the_figures_are_those_of_the_faces():
    faces = fair(200)
    keep(*d20s(faces))
    [die] = sim.luck("t.db").dice
    assert (die.sides, die.rolls, die.fair, die.expected) == (20, 200, True, pytest.approx(10.5))
    assert die.mean == sum(faces) / 200
    assert die.z == pytest.approx((die.mean - 10.5) / stats.randint(1, 21).std() * sqrt(200))
    assert (die.highest.seen, die.lowest.seen) == (faces.count(20), faces.count(1))
    assert [(bar.seen, round(bar.expected, 9)) for bar in die.histogram] == [
        (faces.count(face), 10) for face in range(1, 21)
    ]
    signs = "".join("H" if face > 10 else "L" for face in faces)
    assert die.cold.rolls == max(map(len, signs.split("H")))
    assert die.hot.seq == 3 + 2 * signs.index(max(signs.split("L"), key=len))
    random = Random(1)
    longest = [max(map(len, f"{random.getrandbits(200):0200b}".split("0"))) for _ in range(4000)]
    assert die.hot.usual == pytest.approx(sum(longest) / 4000, abs=0.1)


@pytest.mark.parametrize(
    ("faces", "reason"),
    [
        ([1, 20] * 20, "too often"),
        (Random(0).choices([1, 20, *[5, 6, 15, 16] * 5], k=100), "far more than others"),
        ([n for low in range(1, 11) for n in (low, 21 - low)] * 3, "take turns"),
        (sorted(fair(60)), "as if sorted"),
        (fair(100, pick=max), "too high"),
        ([n for n in fair(300) if n != 1], "1 too seldom"),
    ],
)
def test_a_crooked_die_fails_and_is_told_why(faces, reason):
    keep(*d20s(faces))
    [die] = sim.luck("t.db").dice
    assert die.fair is False
    assert reason in die.reason


@pytest.mark.parametrize(
    ("kept", "verdict", "is_fair", "expected"),
    [("highest", "as expected", True, 13.825), ("unknown", None, None, 10.5)],
)
def test_forty_fair_rolls_with_advantage_are_not_lucky(forklore, kept, verdict, is_fair, expected):
    keep(*d20s(fair(40, pick=max), kept=kept))
    found = forklore("luck t.db --json").json
    assert (found["players"][0]["verdict"], found["dice"][0]["fair"]) == (verdict, is_fair)
    shown = sim.show("t.db").luck["Ana"]
    assert (shown.verdict, shown.z) == (verdict, pytest.approx(found["players"][0]["z"]))
    assert shown.expected == pytest.approx(expected)
    assert (verdict or "no verdict: advantage unknown for 40") in forklore("show t.db").out


def test_unknown_advantage_is_no_excuse_for_alternating_1_and_20():
    keep(*d20s([1, 20] * 20, kept="unknown"))
    assert sim.luck("t.db").dice[0].fair is False


@pytest.mark.parametrize("kept", ["all", "unknown"])
def test_a_record_of_only_the_20s_gets_no_verdict(kept):
    keep(*d20s([20] * 15, kept=kept), *totals_only(100))
    found = sim.luck("t.db")
    assert (found.dice[0].fair, found.players[0].verdict, found.players[0].z) == (None, None, None)
    assert "100 natural rolls missing" in found.dice[0].reason


def test_a_few_missing_faces_are_given_the_benefit_of_the_doubt():
    faces = fair(300)
    keep(*d20s([n for n in faces if n != 1]), *totals_only(min(faces.count(1), 14)))
    [die] = sim.luck("t.db").dice
    assert (die.fair, die.reason) == (None, "it depends on the natural rolls that are missing")


def test_what_is_lucky_alone_is_to_be_expected_at_a_large_table():
    hot = d20s([face + 3 * (face < 18) for face in Random(0).sample([*range(1, 21)] * 2, 40)])
    keep(*hot)
    assert sim.luck("t.db").players[0].verdict == "lucky"
    keep(*hot, *(one for n in range(8) for one in d20s(fair(20, n), f"P{n}")))
    best = sim.luck("t.db").players[0]
    assert (best.name, best.verdict) == ("Ana", "as expected")


def test_dropped_dice_count_and_faces_that_nobody_threw_do_not():
    sim.start(scenario("[characters.ana]"), "t.db")
    for expression, dice in (("2d20kh", [3, 20]), ("2d6", ["total:12"]), ("1d8", [2])):
        sim.record("t.db", "roll", {"actor": "ana", "expression": expression}, dice=dice)
    sim.fork("t.db", "if", answers={7: 8})
    found = sim.luck("t.db", branch="if")
    assert [(one.die, one.rolls, one.mean, one.missing) for one in found.dice] == [
        ("d20", 2, 11.5, 0),
        ("d6", 0, None, 2),
    ]
    assert "a fork chose" in found.notes[-1]


def test_aliases_are_one_player(forklore):
    keep(
        *d20s([1], "Vex", player="laura"),
        *d20s([2], "Trinket", player="laura"),
        *d20s([3], "Orc [1]"),
        *d20s([4], "Orc, the second"),
        *d20s([5], "ana"),
    )

    def players(options=""):
        found = forklore(f"luck t.db --json {options}").json["players"]
        return {one["name"]: one["rolls"] for one in found}

    assert players() == {"laura": 2, "Orc [1]": 1, "Orc, the second": 1, "Ana": 1}
    assert len(players("--by-character")) == 5
    assert players("--player 'Matt=orc [1], Ana' --who ana") == {"Matt": 2}
    forklore("record t.db player name=Matt 'aliases=orc*, Trinket, Grog'")
    forklore("record t.db player name=Laura aliases=Ana")
    assert players() == {"Laura": 2, "Matt": 3}
    assert sim.show("t.db").luck["Trinket"].player == "Matt"
    assert "nobody called 'Grog'" in forklore("luck t.db").out
    assert sim.verify("t.db").verdict == "pass"
    with pytest.raises(ForkloreError, match="did you mean 'Vex'"):
        sim.luck("t.db", players={"Sam": ["Vexx"]})


def test_rolls_kept_by_hand_go_to_the_player_whom_an_import_named():
    keep(
        *d20s([20, 3], "Vex", player="Sam"),
        *d20s([1], "Orc", player="Jo"),
        *d20s([2], "Orc", player="Al"),
    )
    for who in ("Vex", "Orc"):
        sim.record("t.db", "guest-roll", {"who": who, "expression": "d20"}, dice=[11])
    sim.record("t.db", "add-character", {"name": "Vex"})
    sim.record("t.db", "roll", {"actor": "vex", "expression": "d20"}, dice=[12])
    rolls = {one.name: (one.rolls, one.aliases) for one in sim.luck("t.db").players}
    assert rolls == {"Sam": (4, ("Vex",)), **dict.fromkeys(["Jo", "Al", "Orc"], (1, ("Orc",)))}
    alone = sim.luck("t.db", by_character=True).players
    assert [(one.name, one.rolls) for one in alone] == [("Vex", 4), ("Orc", 3)]


def z_by_hand(*dice):
    """Each die is its sides, its face, and 1 or -1."""
    fair_dice = ((stats.randint(1, sides + 1), face, way) for sides, face, way in dice)
    return sum(way * (f - die.mean()) / die.std() for die, f, way in fair_dice) / sqrt(len(dice))


@pytest.mark.parametrize(
    ("expression", "dice"),
    [
        ("1d20-1d4", [(20, 9, 1), (4, 4, -1)]),
        ("1d20-(1d4-1d6)", [(20, 9, 1), (4, 4, -1), (6, 5, 1)]),
        ("1d20+1d4*-2", [(20, 9, 1), (4, 4, -1)]),
        ("1d6!-1d6", [(6, 6, 1), (6, 2, 1), (6, 5, -1)]),
        ("1d6ro1-1d6ro1", [(6, 1, 1), (6, 4, 1), (6, 1, -1), (6, 5, -1)]),
        ("2d20kh-1d4", [(20, 3, 1), (20, 18, 1), (4, 1, -1)]),
        ("1d100 <= 45", [(100, 7, -1)]),
        ("45>=1d100", [(100, 7, -1)]),
        ("1d20 >= 1d12", [(20, 15, 1), (12, 11, -1)]),
        ("2d10cs<=3", [(10, 1, -1), (10, 2, -1)]),
        ("1d20ro<3", [(20, 2, 1), (20, 9, 1)]),
    ],
)
def test_a_die_recorded_by_hand_is_lucky_whichever_way_helps(forklore, expression, dice):
    keep()
    faces = ",".join(str(face) for _, face, _ in dice)
    forklore(f"record t.db roll actor=ana --dice {faces}", f"expression={expression}")
    assert sim.luck("t.db").players[0].z == pytest.approx(z_by_hand(*dice))
    assert sim.show("t.db").luck["ana"].z == pytest.approx(z_by_hand(*dice))


def test_a_table_that_rolls_under_has_its_luck_and_its_best_rolls_turned_over():
    damage = {"who": "Bo", "total": 8, "faces": [8], "sides": [8], "kept": "all"}
    test = d20s([2], "Cy", expression="1d20<=12")
    keep(*d20s([1, 2, 3, 4, 5] * 4), *d20s([19], "Di"), damage, *test)
    assert sim.luck("t.db").players[-1].verdict == "unlucky"
    sim.record("t.db", "low-is-lucky", {"dice": "D20"})
    players = {one.name: one for one in sim.luck("t.db").players}
    assert players["Ana"].verdict == "lucky"
    assert [players[name].z > 0 for name in ("Bo", "Cy", "Di")] == [True, True, False]
    [recap] = sim.recap("t.db")
    assert (recap.best[0].faces, recap.worst[0].faces) == ((1,), (19,))
    with pytest.raises(ForkloreError, match="'percentile' is no die"):
        sim.record("t.db", "low-is-lucky", {"dice": "percentile"})


def test_a_sorted_sheet_is_no_fault_of_its_die_and_has_no_runs():
    keep(*d20s(sorted([*range(1, 21)] * 3), source="rolls"))
    [die] = sim.luck("t.db").dice
    assert (die.fair, die.hot, die.cold) == (True, None, None)
