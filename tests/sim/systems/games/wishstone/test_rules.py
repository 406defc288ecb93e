"""Whole games of the Wishstone."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.clock import CapReached
from forklore.sim.engine.core.world import Projection
from forklore.sim.systems.blocks.heckadeck import CARDS
from forklore.sim.systems.games.wishstone import events, policies, wishstone
from forklore.sim.systems.games.wishstone.cards import CHARACTERS, KINDS, MAIN, of_rank, rank
from forklore.sim.systems.games.wishstone.state import Game
from support.rules import Table, only, rules_of


def scenario(players=4, **rule):
    lines = ["[wishstone]", *(f"{key} = {value}" for key, value in rule.items())]
    return "\n".join([*lines, *(f"[characters.p{seat}]" for seat in range(1, players + 1))])


def habits(key, *values):
    return {f"characters.p{n}.wishstone.{key}": one for n, one in enumerate(values, 1) if one}


def played(rules, changes=None, seed=1, **arguments):
    table = Table(rules, changes, seed)
    table.do("wishstone", **arguments)
    return table


def positions(table):
    """Each event, and the game just after it."""
    world = Projection(table.rules, table.rules.start.slices)
    for event in table.events:
        world.apply(event)
        yield event, wishstone.state(world)


def dealt(table):
    return next(game for event, game in positions(table) if isinstance(event, events.TurnBegan))


@st.composite
def games(draw):
    kinds = draw(st.permutations([*KINDS, None, None]))[: draw(st.integers(2, 8))]
    styles = [draw(st.sampled_from(["sensible", "random"])) for _ in kinds]
    rule = {"hand": draw(st.sampled_from([7, 2, 12])), "will": draw(st.integers(1, 4))}
    rule |= {"colours": draw(st.integers(1, 4)), "king_will": draw(st.sampled_from([2, 10]))}
    changes = habits("plays", *kinds) | habits("policy", *styles)
    return scenario(len(kinds), max_turns=25, **rule), changes, draw(st.integers(0, 2**32))


def test_the_decks_have_46_and_113_cards():
    assert (len(CHARACTERS.cards), len(MAIN.cards)) == (46, 113)


@settings(max_examples=15)
@given(games())
def test_no_card_is_ever_made_or_lost(game):
    every_card = sorted(card for card in CARDS if card != "omnihedron")
    seen = [now for _, now in positions(played(*game)) if now.players]
    assert (seen[0].under_way, seen[-1].under_way) == (True, False)
    for now in seen:
        held = [card for one in now.players.values() for card in one.face_up + one.will + one.hand]
        assert sorted([*held, *now.deck, *now.discards, *now.table, *now.characters]) == every_card
        assert now.holder in (None, *now.still_in)


@settings(max_examples=15)
@given(games())
def test_every_game_ends_or_reports_its_cap(game):
    table = played(*game)
    [ended], state = only(table.events, events.GameEnded), wishstone.state(table.world)
    assert state.turns <= 25
    assert (ended.ending == "cap") == bool(only(table.events, CapReached))
    assert set(ended.winners) <= set(state.still_in)
    assert table.story()[-1].startswith(f"After {state.turns} turn")
    assert from_plain(to_plain(state), Game) == state


def cards_in(value):
    if isinstance(value, str):
        return {value} & CARDS.keys()
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()
    return set().union(*map(cards_in, parts))


@settings(max_examples=10)
@given(games())
def test_no_policy_sees_a_hidden_card(game):
    rules, changes, seed = game
    favourites = {key: value for key, value in changes.items() if key.endswith(".plays")}
    table, asked = Table(rules, favourites, seed), set()

    def watched(question, policy):
        def answer(sight, options):
            asked.add(question)
            now = wishstone.state(table.game.step)
            others = [one for actor, one in now.players.items() if actor != sight.actor]
            hidden = {card for one in others for card in (*one.hand, *one.will)}
            hidden.update(now.deck, now.characters)
            assert not cards_in(sight) & hidden
            # A challenge and a Joker's card are picked with them in view; "darkness" is also a move.
            assert question in ("challenge", "joker", "move") or not set(options) & hidden
            return policy(sight, options)

        return answer

    with pytest.MonkeyPatch.context() as patch:
        for question, policy in list(policies.SENSIBLE.items()):
            patch.setitem(policies.SENSIBLE, question, watched(question, policy))
        table.do("wishstone")
    assert "challenge" in asked


def test_the_sensible_policy_beats_the_random_one():
    """Were they equal, 38 wins or more in 50 would come up less than once in 6,000 tries."""
    pair = ("sensible", "random")
    seatings = [rules_of(scenario(2), habits("policy", *order)) for order in (pair, pair[::-1])]
    tables = [played(seatings[seed % 2], seed=seed) for seed in range(50)]
    assert sum(table["wishstone.won.sensible"] for table in tables) >= 38


@pytest.mark.parametrize(("attacks", "victim"), [("strongest", "p3"), ("weakest", "p2")])
def test_the_sensible_policy_attacks_the_strongest_or_the_weakest(attacks, victim):
    changes = habits("plays", "beast", "watcher", "king") | habits("attacks", attacks)
    table = played(scenario(3, beast_cards=1, king_will=10, max_turns=12), changes)
    asked = [e for e in table.events if getattr(e, "purpose", "") == "wishstone.harm"]
    assert next(choice.choice for choice in asked if choice.actor == "p1") == victim


@pytest.mark.parametrize(
    ("rule", "wills"), [({}, [2, 4, 2]), ({"will": 3, "king_will": 1}, [3, 4, 3])]
)
def test_each_player_gets_a_character_will_and_a_hand(rule, wills):
    table = played(scenario(3, max_turns=1, **rule), habits("plays", "jack", "king", "watcher"))
    players = dealt(table).players.values()
    assert [rank(one.face_up[0]) for one in players] == ["jack", "king", "watcher"]
    assert [len(one.will) for one in players] == wills
    assert [len(one.hand) for one in players] == [9, 7, 0]


@pytest.mark.parametrize(("any_character", "best"), [("false", True), ("true", False)])
def test_sensible_players_pick_their_best_character_unless_told_not_to(any_character, best):
    rules = rules_of(scenario(2, max_turns=1, any_character=any_character))
    picks = set()
    for seed in range(10):
        table = Table(rules, seed=seed)
        done = table.do("wishstone", ["hunter-red", "crone", "watcher"])
        picks.add(only(done, events.CharacterPlayed)[0].card)
    assert (picks == {"hunter-red"}) == best


def test_the_youngest_with_a_talisman_starts_or_else_the_youngest():
    rules = rules_of(scenario(3, max_turns=1, hand=4, jack_hand=4))
    starters = set()
    for seed in range(20):
        game = dealt(played(rules, seed=seed))
        showing = [actor for actor, one in game.players.items() if of_rank(one.hand, "talisman")]
        assert game.turn == [*showing, "p1"][0]
        starters.add((game.turn, bool(showing)))
    assert {("p1", False), ("p2", True)} <= starters


def test_a_step_is_at_most_one_turn():
    table = Table(f'days = 1\n{scenario()}\n[[schedule]]\naction = "wishstone"')
    turns = []
    while not table.game.ended:
        turns.append(len(only(table.game.advance().events, events.TurnBegan)))
    assert max(turns) == 1
    assert sum(turns) == table["wishstone.turns"]


def test_a_game_at_its_cap_has_no_winner_and_is_reported():
    table = played(scenario(max_turns=1))
    assert (table["wishstone.ended.cap"], table["wishstone.won.sensible"]) == (1, 0)
    assert table.world.clock.capped


def test_win_rates_go_by_seat_and_character_and_skip_what_did_not_play():
    table = Table(scenario(2), habits("plays", "king", "watcher"))
    for _ in range(3):
        table.do("wishstone")
    wins = sum("p1" in ended.winners for ended in only(table.events, events.GameEnded))
    metrics = table.rules.measure(table.world)
    assert table["characters.p1.wishstone.wins"] == wins > 0
    assert metrics["wishstone.won.seat_1"] == metrics["wishstone.won.king"] == Fraction(wins, 3)
    assert metrics["wishstone.won.seat_3"] is metrics["wishstone.won.crone"] is None


def test_the_first_of_the_group_sit_down_and_the_actor_always_does():
    table = played(scenario(5, seats=3, max_turns=1), actor="p5")
    assert only(table.events, events.GameBegan)[0].players == ("p1", "p2", "p5")


def test_a_game_can_be_a_mission():
    mission = '[trackers.plan]\n[missions]\nplay = [{ action = "wishstone", actor = "p2" }]'
    table = Table(f"{scenario(2)}\n{mission}")
    table.do("mission")
    assert table["trackers.plan.position"] == (4 if table["wishstone.won.seat_2"] else 2)


@pytest.mark.parametrize(
    ("players", "changes", "cause"),
    [(1, {}, "at least 2 players"), (2, habits("plays", "crone", "crone"), "the deck has 1")],
)
def test_a_game_that_cannot_be_dealt_is_refused(players, changes, cause):
    with pytest.raises(Refused, match=cause):
        played(scenario(players), changes)


@pytest.mark.parametrize("rule", [{"seats": 9}, {"darkness_low": 26}, {"arrow_low": 12}])
def test_impossible_settings_are_refused(rule):
    with pytest.raises(InvalidScenario, match=next(iter(rule))):
        rules_of(scenario(**rule))
