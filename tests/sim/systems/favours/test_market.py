"""The five policies, and what must hold of the market whatever anyone does."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.events.json_text import from_json, to_json
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.blocks.characters.state import is_alive
from forklore.sim.systems.favours import events, favours, held_by, owed_by, values, worth
from forklore.sim.systems.favours.state import Ledger, goods, tokens
from support.rules import Table, only, rules_of

POLICIES = ("honest", "deadbeat", "investor", "quick-trader", "rumour-monger")
EVERYONE = (*POLICIES, "novice")
MARKET = "[favours]\nsurvival = 1\nincome = 0\ngoods = 200\n[characters.novice]\n" + "".join(
    f'[characters.{policy}]\nfavour_policy = "{policy}"\n' for policy in POLICIES
)
NO_BUYERS = {"favours.market.open_to": ["novice"], "favours.errands.chance": 0}


def holding(holder, changes=None, issuer="novice"):
    table = Table(MARKET, changes)
    table.do("issue-iou", actor=issuer, target=holder, face=100)
    return table


def first_day_of(kind, table, actor):
    """The day on which daily business first brings such an event."""
    while table.world.day < 60:
        if only(table.do("trade-favours", actor=actor), kind):
            return table.world.day
        table.play_days()
    return None


def sale(table, seller, answers=()):
    table.play_days()
    passed = only(table.do("trade-favours", answers, actor=seller), events.IouPassed)
    return (passed[0].holder, passed[0].price) if passed else None


@pytest.mark.parametrize(
    ("asker", "giver", "way"),
    [
        ("honest", "novice", "barter"),
        ("deadbeat", "novice", "new-iou"),
        ("investor", "novice", "barter"),
        ("quick-trader", "novice", "ious"),
        ("rumour-monger", "novice", "ious"),
        ("honest", "investor", "new-iou"),
    ],
)
def test_each_has_a_favourite_way_to_pay(asker, giver, way):
    played = holding(asker).do("ask-favour", actor=asker, target=giver)
    assert only(played, events.FavourGranted)[0].way == way


def test_the_default_policy_is_for_those_with_none_of_their_own():
    table = Table(MARKET, {"favours.policy": "deadbeat"})
    played = [table.do("ask-favour", actor=one, target="deadbeat") for one in ("novice", "honest")]
    assert [only(one, events.FavourGranted)[0].way for one in played] == ["new-iou", "barter"]


def test_a_deadbeat_keeps_what_he_owes_and_is_refused_help_later():
    table = Table(MARKET, {"favours.goods": 0, "favours.errands.success": 1})
    for asker in ("honest", "deadbeat") * 4:
        if only(table.do("ask-favour", actor=asker, target="novice"), events.IouIssued):
            table.do("call-in", actor="novice")
    assert (table["characters.honest.favour_helped"], table["favours.deadbeat.helped"]) == (4, 2)
    assert (table["favours.repaid"], table["favours.defaulted"]) == (4, 2)
    assert table.story()[-1] == (
        "Novice gives no help: Deadbeat is only 25% reliable, and cannot pay on the spot."
    )


@pytest.mark.parametrize(
    ("debtor", "holder", "changes", "day"),
    [
        ("honest", "novice", {}, 6),
        ("honest", "novice", {"favours.market.grace": 1}, 2),
        ("honest", "novice", {"favours.goods": 119}, None),
        ("honest", "investor", {"favours.investors.patience": 9}, 10),
        ("quick-trader", "novice", {}, None),
    ],
)
def test_only_the_honest_repay_unasked(debtor, holder, changes, day):
    assert first_day_of(events.IouRepaid, holding(holder, changes, debtor), debtor) == day


@pytest.mark.parametrize(
    ("holder", "changes", "day"),
    [
        ("honest", {}, 11),
        ("quick-trader", {"favours.market.patience": 3}, 4),
        ("deadbeat", {}, 2),
        ("deadbeat", {"favours.market.calls": 0}, None),
        ("investor", {}, 41),
        ("investor", {"favours.investors.collect_level": 1}, 2),
        ("investor", {"favours.survival": "0.7", "favours.investors.promise": "0.8"}, 2),
    ],
)
def test_each_calls_in_in_their_own_time(holder, changes, day):
    assert first_day_of(events.IouCalled, holding(holder, NO_BUYERS | changes), holder) == day


def test_an_investor_waits_for_level_5_and_collects_fivefold():
    table = holding("investor", NO_BUYERS | {"characters.novice.favour_goods": 600})
    assert not only(table.do("repay-iou", actor="novice"), events.IouRepaid)
    for _ in range(4):
        assert not only(table.do("trade-favours", actor="investor"), events.IouCalled)
        table.do("level-up", actor="novice")
        table.play_days()
    table.do("trade-favours", actor="investor")
    assert table["characters.investor.favour_goods"] == 200 + 600


def test_calls_go_on_after_a_long_errand_and_none_is_made_twice_in_a_day():
    errand = [{"action": "repeat", "times": 1, "until": 0, "do": [{"action": "note", "text": "."}]}]
    table = holding("deadbeat", NO_BUYERS | {"favours.goods": 0, "favours.errands.play": errand})
    table.do("issue-iou", actor="honest", target="deadbeat", face=5)
    table.play_days()
    calls = only(table.do("trade-favours", actor="deadbeat"), events.IouCalled)
    assert [call.iou for call in calls] == [1, 2]


@pytest.mark.parametrize(
    ("changes", "sold"),
    [
        ({}, ("investor", 110)),
        ({"favours.investors.premium": 30}, ("investor", 130)),
        ({"characters.investor.favour_goods": 109}, ("honest", 100)),
        ({"characters.novice.level": 5}, ("honest", 100)),
        ({"favours.market.open_to": ["rumour-monger"]}, ("rumour-monger", 80)),
        (
            {"favours.market.open_to": ["rumour-monger"], "favours.market.discount": 45},
            ("rumour-monger", 55),
        ),
        ({"favours.market.open_to": ["deadbeat", "novice"]}, None),
        ({"favours.market.reach": 2}, ("honest", 100)),
    ],
)
def test_a_quick_trader_sells_to_the_best_bidder(changes, sold):
    assert sale(holding("quick-trader", changes), "quick-trader") == sold


def test_a_quick_trader_buys_cheap_and_sells_only_at_a_profit():
    table = holding("deadbeat", {"favours.market.open_to": ["quick-trader", "rumour-monger"]})
    table.do("sell-iou", actor="deadbeat", choices={"favour.buyer": "quick-trader"})
    assert sale(table, "quick-trader") is None
    table.do("level-up", actor="novice")
    assert sale(table, "quick-trader") == ("rumour-monger", 160)
    assert table["characters.quick_trader.favour_goods"] == 200 - 80 + 160


def test_the_honest_sell_only_when_short_and_investors_never():
    for holder, face, sells in [
        ("honest", 10, False),
        ("honest", 500, True),
        ("investor", 500, False),
    ]:
        table = holding(holder)
        table.do("issue-iou", actor=holder, target="deadbeat", face=face)
        assert bool(sale(table, holder)) == sells


def test_the_honest_do_not_buy_a_known_defaulters_iou():
    table = holding(
        "quick-trader", {"favours.market.open_to": ["honest"], "favours.trust.credit": 60}
    )
    table.do("issue-iou", actor="novice", target="deadbeat", face=1)
    table.do("default-on-iou", actor="novice", iou=2)
    assert sale(table, "quick-trader") is None


def test_a_rumour_monger_talks_a_debtor_up_before_selling():
    assert sale(holding("rumour-monger"), "rumour-monger", ["yes"]) == ("investor", 132)


def test_a_rumour_monger_talks_a_helper_down_before_asking():
    played = Table(MARKET).do("ask-favour", ["yes"], actor="rumour-monger", target="honest", risk=5)
    assert only(played, events.IouIssued)[0].face == 40


def test_policies_are_measured_apart_only_where_they_are_mixed():
    assert "favours.investor.worth" in rules_of(MARKET).metrics.gauges
    assert "favours.honest.worth" not in rules_of("[favours]\n[characters.a]").metrics.gauges
    table = Table(MARKET)
    table.do("kill", actor="novice")
    assert table["favours.honest.alive"] * 2 == table["favours.investor.alive"] == 1


def test_a_days_appraisals_grow_no_faster_than_the_market(monkeypatch):
    def appraisals(size):
        table = Table(
            f'[favours]\npolicy = "quick-trader"\n[characters.imp]\ncount = {size}\n'
            '[[schedule]]\naction = "trade-favours"\ngroup = "imp"\nfirst = 2'
        )
        for imp in range(1, size + 1):
            table.do("issue-iou", actor=f"imp_{imp}", target=f"imp_{imp % size + 1}", face=10)
        made = []
        monkeypatch.setattr(values, "survival", lambda view, actor: made.append(actor) or 1)
        table.play_days(2)
        return len(made)

    assert 0 < appraisals(40) <= 4 * appraisals(10)


LIVELY = rules_of(MARKET, {"favours.survival": "if(actor.standing, 0.9, 0.4)", "favours.income": 9})
TRANSFERS = ("pass-iou", "sell-iou")
someone = st.sampled_from(EVERYONE)
deeds = st.one_of(
    st.tuples(st.sampled_from([*TRANSFERS, "search-purse"]), someone, someone, st.just({})),
    st.tuples(
        st.just("ask-favour"),
        someone,
        someone,
        st.fixed_dictionaries({"risk": st.integers(1, 5)}, optional={"together": someone}),
    ),
    st.tuples(
        st.sampled_from(["sell-iou", "call-in", "repay-iou", "default-on-iou", "trade-favours"]),
        someone,
        st.none(),
        st.just({}),
    ),
    st.tuples(st.sampled_from(["level-up", "kill", "wait"]), someone, st.none(), st.just({})),
)


@settings(max_examples=25)
@given(st.lists(deeds, min_size=15, max_size=30), st.integers(0, 99))
def test_every_iou_has_one_holder_or_is_closed_and_transfers_create_no_value(deeds, seed):
    table = Table(LIVELY, seed=seed)
    for issuer, holder in zip(EVERYONE, reversed(EVERYONE), strict=True):
        table.do("issue-iou", actor=issuer, target=holder, face=37)
    for action, actor, target, arguments in deeds:
        before = table.world
        with suppress(Refused):
            if action == "wait":
                table.play_days(3)
            else:
                table.do(action, actor=actor, **arguments, **({"target": target} if target else {}))
        world = table.world
        if action in TRANSFERS:
            assert sum(worth(world, one) - worth(before, one) for one in EVERYONE) == 0
        assert_balanced(world)
    ledger = favours.state(table.world)
    assert from_plain(from_json(to_json(to_plain(ledger))), Ledger) == ledger
    assert all(line.endswith(".") for line in table.story())


def assert_balanced(world):
    ious, totals = favours.state(world).ious, favours.state(world).totals
    hands = sorted((iou.number, one) for one in EVERYONE for iou in held_by(world, one))
    debts = {(iou.number, one) for one in EVERYONE for iou in owed_by(world, one)}
    assert hands == [(iou.number, iou.holder) for iou in ious.values()]
    assert debts == {(iou.number, one) for iou in ious.values() for one in iou.signers}
    assert all(is_alive(world, one) for _, one in [*hands, *debts])
    closed = totals.repaid + totals.defaulted + totals.voided + totals.returned
    assert totals.issued == len(ious) + closed
    assert all(goods(world, one) >= 0 for one in EVERYONE)
    assert sum(tokens(world, one) for one in EVERYONE) == 5 * len(EVERYONE)


MIXED = """
[favours]
policy = "mixed"

[characters.dealer]
count = 5

[characters.banker]
side = "bank"
favour_policy = "investor"
favour_goods = 1000
"""


def drawn(table):
    return dict(favours.state(table.world).policies)


def test_the_mixed_policy_shares_all_five_out_among_those_with_none_of_their_own():
    table = Table(MIXED)
    table.play_days()
    assert sorted(drawn(table).values()) == sorted(POLICIES)
    assert any(line.endswith(" is a deadbeat.") for line in table.story())


def test_a_newcomer_takes_up_the_policy_that_has_died_out():
    table = Table(MIXED)
    table.play_days()
    table.do("kill", actor="dealer_3")
    table.do("recruit", kind="dealer")
    assert drawn(table)["dealer_6"] == drawn(table)["dealer_3"]


def test_a_drawn_policy_is_followed():
    table = Table(MIXED)
    table.play_days()
    for dealer in drawn(table):
        table.do("issue-iou", actor=dealer, target="banker", face=1)
        table.do("call-in", actor="banker", target=dealer, errand=False)
    defaults = only(table.events, events.IouDefaulted)
    assert [drawn(table)[default.actor] for default in defaults] == ["deadbeat"]


@pytest.mark.parametrize(("changes", "mean"), [({}, 522), ({"favours.measured": "dealer"}, 32)])
def test_a_policys_metrics_can_be_about_one_group(changes, mean):
    table = Table(MIXED, changes)
    table.play_days()
    assert table["favours.investor.worth"] == mean
