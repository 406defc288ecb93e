"""The rules of favours, each by example."""

from fractions import Fraction

import icepool
import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.favours import events, favours, stake
from support.rules import Table, after, only, reader, rules_of

TOWN = """
[favours]
survival = 1
income = 0
goods = 0

[characters.ana]
[characters.bo]
[characters.cy]

[characters.fixer]
side = "contacts"
level = 3

[counters.help]
"""
HELP = [{"action": "change", "counter": "help", "by": 1}]
SLOW_ERRAND = [
    {"action": "repeat", "times": 2, "do": HELP},
    {"action": "test", "that": "actor.level > 1"},
]


def town(**changes):
    """`trust__credit=0` is favours.trust.credit, and `ana__level=2` is characters.ana.level."""
    paths = {key.replace("__", "."): value for key, value in changes.items()}
    people = ("ana.", "bo.", "cy.", "fixer.")
    return Table(
        TOWN,
        {
            f"{'characters' if key.startswith(people) else 'favours'}.{key}": paths[key]
            for key in paths
        },
    )


def owing(face=100, together=None, **changes):
    """Ana owes the fixer IOU 1."""
    table = town(**changes)
    signers = {"together": together} if together else {}
    table.do("issue-iou", actor="ana", target="fixer", face=face, reason="a pass", **signers)
    return table


def ious(table):
    return favours.shows.run(table.world)["ious"]


def value(table):
    return ious(table)["1"]["value"]


def goods(table, *who):
    return [table[f"characters.{one}.favour_goods"] for one in who]


def ask(table, answers=(), choices=None, **arguments):
    arguments = {"actor": "ana", "target": "bo", "on_success": HELP} | arguments
    return table.do("ask-favour", answers, choices, **arguments)


def refusal(played):
    [refused] = only(played, events.FavourRefused)
    return refused.cause


def chance_of(table, name, action, **arguments):
    read = reader(table.rules, name)
    return sum(
        odds * read(end, {}) for end, odds in after(table.world, action, **arguments).items()
    )


class TestAsking:
    @pytest.mark.parametrize(
        ("asker", "giver", "benefit", "risk", "changes", "face"),
        [
            ("ana", "bo", 1, 1, {}, 10),
            ("ana", "bo", 5, 5, {}, 250),
            ("ana", "fixer", 2, 3, {}, 94),
            ("fixer", "ana", 2, 3, {}, 38),
            ("ana", "bo", 1, 1, {"bo__level": 2}, 13),
            ("ana", "fixer", 1, 1, {"base": 3, "standing": 2}, 12),
            ("ana", "bo", 1, 1, {"ana__level": 1000}, 1),
            ("ana", "bo", 1, 1, {"bo__level": 1000}, 10**9),
        ],
    )
    def test_face_value(self, asker, giver, benefit, risk, changes, face):
        table = town(**changes)
        ask(table, actor=asker, target=giver, benefit=benefit, risk=risk)
        assert (ious(table)["1"]["face"], table["counters.help"]) == (face, 1)
        assert table[f"characters.{asker}.favour_helped"] == benefit

    def test_a_givers_reputation_scales_the_price(self):
        table = town()
        table.do("spread-rumour", actor="cy", target="bo", direction="down", believed=True)
        assert only(ask(table, benefit=5), events.FavourAsked)[0].price == 40

    def test_barter(self):
        table = town(ana__favour_goods=25)
        ask(table)
        assert (goods(table, "ana", "bo"), table["favours.issued"]) == ([15, 10], 0)

    @pytest.mark.parametrize(("has", "change"), [(0, 0), (4, 4), (50, 20)])
    def test_ious_in_hand_are_taken_at_market_value_with_change(self, has, change):
        table = town(bo__favour_goods=has)
        table.do("issue-iou", actor="cy", target="ana", face=30)
        ask(table)
        assert ious(table)["1"]["holder"] == "bo"
        assert goods(table, "ana", "bo") == [change, has - change]

    @pytest.mark.parametrize(
        ("success", "odds"), [("0.6", Fraction(3, 5)), ("1/3", Fraction(1, 3))]
    )
    def test_a_favour_first_is_an_errand(self, success, odds):
        table = town(errands__success=success, ways=["favour-first"])
        assert chance_of(table, "favours.granted", "ask-favour", actor="ana", target="bo") == odds

    @pytest.mark.parametrize(("level", "granted"), [(1, 0), (2, 1)])
    def test_a_favour_first_can_be_played_out_over_several_steps(self, level, granted):
        table = town(errands__play=SLOW_ERRAND, ana__level=level)
        ask(table, pay="favour-first")
        assert (table["favours.granted"], table["favours.refused"]) == (granted, 1 - granted)
        assert table["counters.help"] == 2 + granted

    def test_a_giver_who_dies_during_the_errand_gives_no_help(self):
        table = town(errands__play=[{"action": "kill", "actor": "target"}])
        assert refusal(ask(table, pay="favour-first")) == "errand"

    def test_one_who_cannot_pay_is_refused(self):
        table = town()
        assert refusal(ask(table, pay="barter")) == "unpaid"
        assert table["counters.help"] == 0

    def test_one_who_looks_doomed_must_pay_on_the_spot(self):
        assert refusal(ask(town(survival="0.49"))) == "doomed"
        assert only(ask(town(survival="0.49", goods=10)), events.FavourGranted)
        assert only(ask(town(survival="0.49", trust__survival="0.4")), events.IouIssued)

    def test_a_person_may_help_where_the_policy_would_not(self):
        played = ask(town(survival=0), choices={"favour.relent": "yes"})
        assert only(played, events.IouIssued)

    @pytest.mark.parametrize(
        ("changes", "cause"),
        [
            ({"trust__credit": 51}, "unreliable"),
            ({"trust__kept_on_default": 39}, "unreliable"),
            ({"trust__shunned": 51, "goods": 99}, "shunned"),
        ],
    )
    def test_a_defaulter_is_refused(self, changes, cause):
        table = owing(**changes)
        table.do("default-on-iou", actor="ana")
        assert refusal(ask(table)) == cause


class TestMarketValue:
    def test_it_is_face_by_growth_reliability_reputation_and_survival(self):
        table = owing(survival="actor.level / 5")
        assert value(table) == 20
        table.do("level-up", actor="ana", by=2)
        assert value(table) == 180
        table.do("spread-rumour", actor="bo", target="ana", direction="up", believed=True)
        assert value(table) == 216
        table.do("issue-iou", actor="ana", target="bo", face=1)
        table.do("default-on-iou", actor="ana", iou=2)
        assert value(table) == table["favours.value"] == 108

    @pytest.mark.parametrize(("survival", "expected"), [("7", 100), ("-1", 0)])
    def test_survival_is_kept_between_0_and_1(self, survival, expected):
        assert value(owing(survival=survival)) == expected

    def test_level_0_counts_as_1(self):
        table = owing(ana__level=0)
        table.do("level-up", actor="ana", by=2)
        assert value(table) == 200

    def test_an_iou_tells_its_own_story(self):
        table = owing(bo__favour_goods=100)
        table.do("sell-iou", actor="fixer", target="bo", price=70)
        table.do("pass-iou", actor="bo", target="cy")
        table.do("put-out", actor="ana")
        assert ious(table)["1"] == {
            "issuer": "ana",
            "reason": "a pass",
            "issued_on": 1,
            "holder": "cy",
            "last_dealt_on": 1,
            "face": 100,
            "value": 100,
            "issuer_now": "Ana, level 1, out of action, with the players",
        }
        assert table.story()[1:4] == [
            "Ana writes Fixer IOU 1, at a face value of 100, for a pass.",
            "Fixer sells Ana's IOU 1 to Bo for 70; it is worth 100.",
            "Bo gives Ana's IOU 1 to Cy; it is worth 100.",
        ]
        assert (goods(table, "fixer", "bo"), table["favours.traded"]) == ([70, 30], 2)

    def test_worth_is_goods_tokens_and_ious_less_debts(self):
        table = owing(goods=7, purse__value=3, purse__tokens=4, ana__favour_tokens=1)
        assert table["characters.fixer.favour_worth"] == 7 + 12 + 100
        assert table["characters.ana.favour_worth"] == 7 + 3 - 100
        assert (
            table["characters.fixer.favour_assets"] == table["characters.ana.favour_debts"] == 100
        )
        assert table["characters.fixer.favour_holds"] == table["characters.ana.favour_owes"] == 1

    @pytest.mark.parametrize(
        ("amount", "faces"), [(15, [20]), (40, [40]), (55, [40, 20]), (71, [])]
    )
    def test_a_stake_covers_an_amount(self, amount, faces):
        table = town()
        for face in (20, 40, 10):
            table.do("issue-iou", actor="bo", target="ana", face=face)
        assert [iou.face for iou in stake(table.world, "ana", amount)] == faces


class TestSettling:
    @pytest.mark.parametrize(("interest", "paid"), [(20, 240), (0, 200)])
    def test_repayment_grows_with_level_and_bears_interest(self, interest, paid):
        table = owing(ana__favour_goods=300, interest=interest)
        table.do("level-up", actor="ana")
        table.do("repay-iou", actor="ana")
        assert goods(table, "ana", "fixer") == [300 - paid, paid]
        assert (ious(table), table["favours.repaid"]) == ({}, 1)

    @pytest.mark.parametrize(("restored", "reliability"), [(5, 55), (80, 100)])
    def test_a_default_cuts_reliability_and_repaying_restores_it(self, restored, reliability):
        table = owing(goods=12, trust__restored=restored)
        table.do("default-on-iou", actor="ana")
        assert (table["characters.ana.favour_reliability"], table["favours.defaulted"]) == (50, 1)
        table.do("issue-iou", actor="ana", target="bo", face=10)
        table.do("repay-iou", actor="ana")
        assert table["characters.ana.favour_reliability"] == reliability

    @pytest.mark.parametrize(
        ("changes", "odds"),
        [
            ({"goods": 120}, Fraction(9, 10)),
            ({"goods": 120, "errands__chance": 0}, 1),
            ({"goods": 119, "errands__chance": 0}, Fraction(3, 5)),
        ],
    )
    def test_a_call_may_send_the_debtor_on_an_errand(self, changes, odds):
        assert chance_of(owing(**changes), "favours.repaid", "call-in", actor="fixer") == odds

    def test_an_errand_pays_the_holder_and_costs_the_debtor_no_goods(self):
        table = owing(goods=120)
        table.do("call-in", ["yes"], actor="fixer", errand=True, on_success=HELP)
        assert goods(table, "ana", "fixer") == [120, 240]
        assert table["favours.called"] == table["counters.help"] == 1

    @pytest.mark.parametrize(("days", "standing"), [(0, True), (1, False)])
    def test_a_failed_errand_leaves_the_debt_and_costs_time(self, days, standing):
        table = owing(errands__days_out=days)
        table.do("call-in", ["no"], actor="fixer", on_success=HELP)
        assert (table["favours.open"], table["counters.help"]) == (1, 0)
        assert table["characters.ana.standing"] == standing

    def test_a_failed_errand_can_be_a_default(self):
        table = owing(errands__failure_defaults=True, errands__play=SLOW_ERRAND)
        table.do("call-in", actor="fixer")
        assert (table["favours.open"], table["favours.defaulted"]) == (0, 1)

    def test_an_errand_that_kills_the_debtor_repays_nothing(self):
        table = owing(errands__play=[{"action": "kill"}])
        table.do("call-in", actor="fixer")
        assert (table["favours.voided"], table["favours.repaid"]) == (1, 0)

    def test_a_call_on_a_target_picks_their_iou(self):
        table = owing(goods=500)
        table.do("issue-iou", actor="bo", target="fixer", face=10)
        table.do("call-in", actor="fixer", target="bo", errand=False)
        assert list(ious(table)) == ["1"]

    def test_an_iou_that_comes_home_is_torn_up(self):
        table = owing()
        table.do("pass-iou", actor="fixer", target="ana")
        assert (ious(table), table["favours.returned"]) == ({}, 1)

    @pytest.mark.parametrize("end", ["kill", "retire"])
    def test_it_is_void_when_its_issuer_is_gone(self, end):
        table = owing()
        table.do(end, actor="ana")
        assert (ious(table), table["favours.voided"]) == ({}, 1)
        assert table.story()[-1] == "Ana's IOU 1, which Fixer held, is void."

    @pytest.mark.parametrize(
        ("holder", "estate", "heirs"),
        [("bo", "inherited", ["cy"]), ("bo", "void", []), ("fixer", "inherited", [])],
    )
    def test_what_the_dead_held_goes_to_an_ally(self, holder, estate, heirs):
        table = town(estate=estate)
        table.do("issue-iou", actor="ana", target=holder, face=10)
        table.do("kill", actor=holder, choices={"favour.heir": "cy"})
        assert [iou["holder"] for iou in ious(table).values()] == heirs
        assert table["favours.traded"] == 0


class TestGroups:
    def test_its_value_is_steadier(self):
        table = owing(1000, together="players", survival="0.5")
        assert value(table) == 875
        table.do("spread-rumour", actor="fixer", target="ana", direction="down", believed=True)
        assert value(table) == 817

    @pytest.mark.parametrize(("growth", "expected"), [("0.5", 200), (0, 100), (1, 300)])
    def test_it_grows_less(self, growth, expected):
        table = owing(together="players", groups__growth=growth)
        for one in ("ana", "bo", "cy"):
            table.do("level-up", actor=one, by=2)
        assert value(table) == expected

    def test_it_outlives_a_member_but_not_all(self):
        table = owing(together="players", groups__size=2, survival="0.5")
        assert (ious(table)["1"]["issuer"], value(table)) == ("ana and bo", 75)
        table.do("kill", actor="ana")
        assert (ious(table)["1"]["issuer"], value(table)) == ("bo", 50)
        table.do("kill", actor="bo")
        assert ious(table) == {}

    def test_the_richest_answers_and_all_bear_a_default(self):
        table = owing(together="bo", bo__favour_goods=1, bo__favour_policy="deadbeat")
        table.do("call-in", actor="fixer")
        assert table.story()[-1] == (
            "Bo defaults on IOU 1, and Fixer is out 120. Ana's reliability is now 50% and Bo's 50%."
        )

    def test_a_group_can_ask_and_the_giver_does_not_sign(self):
        table = town()
        ask(table, together="players")
        assert ious(table)["1"]["issuer"] == "ana and cy"

    def test_a_signer_who_holds_it_does_not_repay_it(self):
        table = owing(together="bo", goods=500, market__grace=0)
        table.do("pass-iou", actor="fixer", target="bo")
        assert not only(table.do("trade-favours", actor="bo"), events.IouRepaid)
        table.do("kill", actor="ana")
        assert table["favours.returned"] == 1


class TestRumours:
    @pytest.mark.parametrize(
        ("changes", "who", "mean"),
        [
            ({}, "bo", 112),
            ({}, "ana", 96),
            ({"rumours__believed": 1, "rumours__strength": 30}, "bo", 130),
            ({"rumours__believed": 1, "rumours__highest": 105}, "bo", 105),
            ({"rumours__believed": 0, "rumours__backlash": 70}, "ana", 50),
            ({"rumours__believed": 0, "rumours__lowest": 99}, "ana", 99),
        ],
    )
    def test_one_is_believed_or_backfires(self, changes, who, mean):
        name, rumour = f"characters.{who}.favour_reputation", {"target": "bo", "direction": "up"}
        assert chance_of(town(**changes), name, "spread-rumour", actor="ana", **rumour) == mean

    @pytest.mark.parametrize(
        ("direction", "days"), [("up", [112, 104, 100]), ("down", [88, 96, 100])]
    )
    def test_it_fades_and_leaves_no_trace(self, direction, days):
        table = town(rumours__fade=8)
        table.do("spread-rumour", actor="ana", target="bo", direction=direction, believed=True)
        for reputation in days:
            table.play_days()
            assert table["characters.bo.favour_reputation"] == reputation
        assert favours.state(table.world) == favours.state(table.rules.start)
        assert "Rumours fade: Bo's reputation is 100%." in table.story()


class TestMeans:
    def test_income_goes_to_those_in_the_market_who_are_on_their_feet(self):
        table = town(income="3 * actor.level", bo__level=2, market__open_to=["players"])
        table.do("put-out", actor="cy")
        table.play_days(2)
        assert goods(table, "ana", "bo", "cy", "fixer") == [6, 12, 0, 0]

    def test_goods_and_tokens_never_go_below_0(self):
        table = town(goods=3)
        table.do("gain-means", actor="ana", goods=-9, tokens=2)
        assert table.story()[-1] == "Ana's goods: -3, now 0; tokens: +2, now 7."

    def test_a_recruit_starts_like_anyone(self):
        table = Table("[favours]\n[characters.imp]\ncount = 0\nfavour_goods = 9")
        table.do("recruit", kind="imp")
        assert table["favours.honest.worth"] == 9 + 5 * 2

    def test_a_petty_favour_takes_a_token(self):
        table = town(purse__tokens=1)
        for _ in range(2):
            table.do("petty-favour", actor="ana", target="bo", on_success=HELP)
        assert (table["counters.help"], table["characters.bo.favour_tokens"]) == (1, 2)

    @pytest.mark.parametrize(
        ("changes", "odds"),
        [
            ({}, (icepool.d20 + 5 > 20).probability(True)),
            ({"purse__tokens": 12}, (icepool.d20 + 12 > 20).probability(True)),
            (
                {"purse__search": "2d6 + target.level", "purse__difficulty": 9},
                (2 @ icepool.d6 > 6).probability(True),
            ),
            ({"purse__search": 99, "purse__tokens": 0}, 0),
        ],
    )
    def test_a_search_may_find_an_issuers_token(self, changes, odds):
        search = {"actor": "ana", "target": "fixer", "on_success": HELP}
        assert chance_of(town(**changes), "counters.help", "search-purse", **search) == odds

    def test_a_token_that_is_found_is_spent(self):
        table = town()
        table.do("search-purse", [21], actor="ana", target="bo")
        assert table["characters.ana.favour_tokens"] == 4


class TestProtection:
    @pytest.mark.parametrize(
        ("face", "changes", "odds"),
        [
            (50, {}, Fraction(1, 2)),
            (49, {}, 0),
            (49, {"protection__stake": 49, "protection__chance": 1}, 1),
            (50, {"fixer__favour_policy": "quick-trader"}, 0),
            (50, {"fixer__favour_policy": "deadbeat"}, 0),
        ],
    )
    def test_a_creditor_with_much_at_stake_may_step_in(self, face, changes, odds):
        danger = {"actor": "ana", "on_failure": [{"action": "kill"}]}
        table = owing(face, **changes)
        assert chance_of(table, "characters.ana.alive", "seek-protection", **danger) == odds

    def test_the_greatest_creditor_comes_first_and_bears_the_cost(self):
        table = owing(60, protection__chance=1, protection__play=[{"action": "put-out"}])
        for _ in range(2):
            table.do("issue-iou", actor="ana", target="bo", face=40)
        played = [table.do("seek-protection", actor="ana") for _ in range(3)]
        protectors = [one.actor for day in played for one in only(day, events.ProtectionGiven)]
        assert protectors == ["bo", "fixer"]


class TestMistakes:
    @pytest.mark.parametrize(
        ("action", "arguments", "cause"),
        [
            ("ask-favour", {"actor": "ana", "target": "ana"}, "takes two"),
            ("ask-favour", {"actor": "ana", "target": "cy"}, "Cy is dead"),
            ("ask-favour", {"actor": "bo", "target": "fixer", "pay": "ious"}, "favours.ways"),
            ("pass-iou", {"actor": "bo", "target": "ana"}, "Bo holds no IOU$"),
            ("pass-iou", {"actor": "bo", "target": "ana", "iou": 1}, "Bo holds no IOU 1"),
            ("pass-iou", {"actor": "fixer", "target": "bo", "iou": 2}, "IOU 2 is closed"),
            ("pass-iou", {"actor": "fixer", "target": "bo", "iou": 3}, "no IOU 3 yet"),
            ("sell-iou", {"actor": "fixer", "target": "bo"}, "price is 100, and Bo has 0"),
            ("sell-iou", {"actor": "fixer", "price": 3}, "needs a target"),
            ("repay-iou", {"actor": "ana"}, "takes 120 to repay"),
            ("default-on-iou", {"actor": "bo"}, "Bo owes no IOU"),
            ("call-in", {"actor": "fixer", "target": "bo"}, "no IOU of Bo's"),
        ],
    )
    def test_a_refusal_names_its_cause(self, action, arguments, cause):
        table = owing(ways=["new-iou"])
        table.do("issue-iou", actor="cy", target="fixer", face=1)
        table.do("kill", actor="cy")
        with pytest.raises(Refused, match=cause):
            table.do(action, **arguments)

    def test_a_debtor_who_is_down_cannot_be_called_on(self):
        table = owing()
        table.do("put-out", actor="ana")
        with pytest.raises(Refused, match="on their feet"):
            table.do("call-in", actor="fixer")

    @pytest.mark.parametrize(
        ("changes", "cause"),
        [
            ({"favours.ways": []}, "at least one way"),
            ({"favours.income": "target.level"}, "no target here"),
            ({"favours.survival": "actor.favour_worth / 9"}, "worked out from this"),
            ({"favours.survival": "rich", "metrics.rich": "favours.value"}, "worked out from this"),
        ],
    )
    def test_a_bad_scenario_is_explained(self, changes, cause):
        with pytest.raises(InvalidScenario, match=cause):
            rules_of(TOWN, changes)
