"""Each rule of a turn, from a position that is laid out by hand."""

import pytest

from forklore.events.values import FrozenMap
from forklore.sim.engine.chance.requests import ChoiceRequest
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import World
from forklore.sim.engine.kit import replace
from forklore.sim.systems.games.wishstone import events, wishstone
from forklore.sim.systems.games.wishstone.cards import CHARACTERS, MAIN, role_of, verdict
from forklore.sim.systems.games.wishstone.state import Game, Player
from support.rules import only, rules_of

SCENARIO = "[wishstone]\n[characters.ana]\n[characters.bo]\n[characters.cy]"
RULES = rules_of(SCENARIO)
TALISMANS = "talisman-red-1 talisman-black-1 talisman-blue-1 talisman-green-1"
PASSES = {"challenge": "0-planets", "play": "stop"}


def seat(character, hand="", will=2):
    return tuple(character.split()), tuple(sorted(hand.split())), will


class Turn:
    """Ana's turn. Each keyword answers a question or a draw, in order, by its purpose.

    Other questions are declined if they can be, unless the players are left to be `sensible`.
    """

    def __init__(self, ana, bo=None, cy=None, *, rule=None, game=None, sensible=False, **answers):
        seats = {"ana": ana, "bo": bo or seat("jack-clubs"), "cy": cy or seat("jack-clouds")}
        used = [card for face_up, hand, _ in seats.values() for card in (*face_up, *hand)]
        spare = [card for card in reversed(CHARACTERS.cards[:32]) if card not in used]
        players = {}
        for actor, (face_up, hand, will) in seats.items():
            own = will.split() if isinstance(will, str) else [spare.pop(0) for _ in range(will)]
            players[actor] = Player(face_up, tuple(own), hand, "jack")
            used += own
        deck, characters = (tuple(c for c in d.cards if c not in used) for d in (MAIN, CHARACTERS))
        start = Game(FrozenMap(players), deck, characters=characters, turn="cy", under_way=True)
        rules = (
            rules_of(SCENARIO, {f"wishstone.{k}": v for k, v in rule.items()}) if rule else RULES
        )
        world = World(rules, rules.start.slices | {"wishstone": replace(start, **game or {})})

        if "challenge" in answers:
            answers.setdefault("offer", f"{answers['challenge']} 0-acorns")
        self.left = {f"wishstone.{key}": text.split() for key, text in answers.items()}
        self.sensible, self.asked = sensible, {}
        step = Step(world, self)
        self.outcome = wishstone.stages["wishstone.turn"](step, "ana")
        assert not any(self.left.values()), f"the rules never asked for {self.left}"
        self.events, self.game = step.events, wishstone.state(step)
        self.ana, self.bo, self.cy = self.game.players.values()

    def answer(self, step, request):
        choice = isinstance(request, ChoiceRequest)
        if choice:
            self.asked.setdefault(request.purpose.removeprefix("wishstone."), []).append(request)
        if self.left.get(request.purpose):
            return request.given(request.typed(self.left[request.purpose].pop(0)), "person")[1]
        if choice and not self.sensible and request.options[-1] in ("stop", "no"):
            return request.options[-1]
        return request.by_luck(1)[1]

    @property
    def success(self):
        return only(self.events, events.ChallengeEnded)[0].success

    @property
    def harms(self):
        return [(lost.by, lost.actor) for lost in only(self.events, events.WillLost)]

    @property
    def winners(self):
        return only(self.events, events.GameEnded)[0].winners


VERDICTS = [
    ("king-hearts", "9-clubs", "9-spades", True),
    ("king-hearts", "9-clubs", "11-spades", True),
    ("king-hearts", "9-clubs", "8-hearts", None),
    ("king-hearts", "9-clubs", "8-diamonds", False),
    ("king-hearts", "9-clubs", "8-hearts 1-clubs", True),
    ("king-hearts", "2-clubs", "5-spades", False),
    ("king-hearts", "2-clubs", "6-spades", True),
    ("king-hearts", "11-clubs", "arrow-blue-1", True),
    ("king-hearts", "11-clubs", "talisman-blue-1", True),
    ("king-hearts", "11-clubs", "darkness", None),
    ("king-hearts", "talisman-red-1", "0-clubs 0-spades", None),
    ("king-hearts", "talisman-red-1", "0-clubs 0-spades 0-clouds", True),
    ("king-hearts", "darkness", "10-clubs 9-spades", None),
    ("king-hearts", "darkness", "10-clubs 10-spades", True),
    ("king-hearts", "darkness", "10-clubs 9-spades 6-clubs", True),
    ("king-hearts", "darkness", "10-clubs 9-spades 7-clubs", False),
    ("king-hearts", "darkness", "10-clubs 9-spades arrow-red-1", True),
    ("king-hearts", "darkness", "10-clubs arrow-red-1", True),
    ("hunter-red", "9-clubs", "4-hearts 4-diamonds", None),
    ("queen-hearts", "9-clubs", "4-clubs 1-hearts", None),
    ("queen-hearts", "9-clubs", "4-clubs 4-spades", False),
    ("joker-blue queen-hearts", "9-clubs", "1-clouds 1-daggers 1-hearts", None),
    ("joker-blue queen-hearts", "9-clubs", "1-hearts 2-hearts", False),
    ("crone", "9-clubs", "1-hearts", False),
    ("crone", "darkness", "arrow-red-1", True),
    ("crone", "9-clubs", "darkness", True),
    ("watcher", "11-clubs", "5-hearts 5-clubs", None),
    ("watcher", "11-clubs", "10-hearts 3-clubs", True),
    ("watcher", "11-clubs", "10-hearts 4-clubs", False),
    ("watcher", "11-clubs", "10-hearts arrow-red-1", True),
    ("watcher", "talisman-red-1", "10-hearts 4-clubs", False),
]


def judged(character, challenge, played, rules=RULES):
    role = role_of(tuple(character.split()))
    return verdict(wishstone.settings(rules), role, challenge, played.split())


@pytest.mark.parametrize(("character", "challenge", "played", "result"), VERDICTS)
def test_discards_meet_a_challenge_fail_it_or_go_on(character, challenge, played, result):
    assert judged(character, challenge, played) is result


@pytest.mark.parametrize(
    ("key", "value", "example", "result"),
    [
        ("least_target", 5, ("king-hearts", "2-clubs", "5-spades"), True),
        ("arrow_high", 10, ("king-hearts", "11-clubs", "arrow-blue-1"), False),
        ("arrow_high", 10, ("king-hearts", "11-clubs", "arrow-red-1"), None),
        ("arrow_low", 4, ("watcher", "11-clubs", "10-hearts arrow-red-1"), False),
        ("talisman_cards", 2, ("king-hearts", "talisman-red-1", "0-clubs 0-spades"), True),
        ("darkness_low", 19, ("king-hearts", "darkness", "10-clubs 9-spades"), True),
        ("darkness_high", 26, ("king-hearts", "darkness", "10-clubs 9-spades 7-clubs"), True),
        ("queen_slips", 2, ("queen-hearts", "9-clubs", "4-clubs 4-spades"), None),
        ("watcher_limit", 14, ("watcher", "11-clubs", "10-hearts 4-clubs"), True),
    ],
)
def test_the_numbers_of_a_challenge_are_settings(key, value, example, result):
    assert judged(*example, rules_of(SCENARIO, {f"wishstone.{key}": value})) is result


def test_the_player_on_the_left_picks_one_card_and_discards_the_rest():
    offer = "3-clubs 9-clubs 4-clubs"
    turn = Turn(seat("king-hearts"), rule={"offered": 3}, offer=offer, challenge="9-clubs")
    assert only(turn.events, events.ChallengeSet) == [
        events.ChallengeSet("ana", "bo", "9-clubs", ("3-clubs", "4-clubs"))
    ]
    assert turn.game.discards == ("3-clubs", "4-clubs", "9-clubs")


def test_a_success_from_hand_and_deck_lets_the_player_discard_freely():
    ana = seat("king-hearts", "4-hearts 1-clubs 2-clubs")
    turn = Turn(
        ana, challenge="9-clubs", play="4-hearts blind", blind="5-spades", discard="1-clubs"
    )
    assert turn.success
    assert {"4-hearts", "5-spades", "1-clubs", "9-clubs"} <= set(turn.game.discards)
    assert "keep" not in turn.asked


def test_a_failure_lets_the_player_keep_the_card_and_discard_nothing():
    turn = Turn(
        seat("king-hearts", "1-clubs 2-clubs"), challenge="9-clubs", play="1-clubs", keep="yes"
    )
    assert not turn.success
    assert "9-clubs" in turn.ana.hand
    assert "discard" not in turn.asked


@pytest.mark.parametrize(("result", "offered"), [("success", "discard"), ("failure", "keep")])
def test_an_arrow_is_no_test(result, offered):
    turn = Turn(seat("king-hearts", "1-clubs"), challenge="arrow-red-1", result=result)
    assert set(turn.asked) == {"challenge", "result", offered}


def test_a_talisman_is_kept_only_on_success_and_failure_harms_whom_the_chooser_names():
    ana = seat("king-hearts", "1-clubs 2-clubs 3-clubs")
    won = Turn(ana, challenge="talisman-red-1", play="1-clubs 2-clubs 3-clubs", keep="yes")
    assert "talisman-red-1" in won.ana.hand
    lost = Turn(ana, challenge="talisman-red-1", harm="cy")
    assert "keep" not in lost.asked
    assert (lost.asked["harm"][0].actor, lost.harms) == ("bo", [("ana", "cy")])


def test_failing_darkness_costs_a_will_which_returns_to_the_character_deck():
    ana = seat("hunter-red", "1-hearts", will="crone watcher")
    turn = Turn(ana, challenge="darkness", lose_will="crone")
    assert (turn.harms, turn.ana.will) == ([(None, "ana")], ("watcher",))
    assert "crone" in turn.game.characters
    assert "strike_back" not in turn.asked


def test_darkness_in_a_challenge_harms_the_chooser_and_ends_nothing():
    turn = Turn(
        seat("king-hearts", "darkness 9-spades"), challenge="9-clubs", play="darkness 9-spades"
    )
    assert (turn.harms, turn.success, turn.game.under_way) == ([("ana", "bo")], True, True)


def test_one_arrow_a_turn_harms_anyone():
    turn = Turn(seat("king-hearts", "arrow-red-1 arrow-red-2"), **PASSES, move="arrow", harm="cy")
    assert turn.harms == [("ana", "cy")]
    assert len(turn.asked["move"]) == 1


def test_a_player_with_no_will_is_out_and_gives_everything_back():
    ana, bo = seat("king-hearts", "arrow-red-1"), seat("jack-clubs", "5-clubs", will=1)
    turn = Turn(ana, bo, game={"holder": "bo"}, **PASSES, move="arrow", harm="bo")
    assert (turn.game.still_in, turn.game.holder) == (["ana", "cy"], None)
    assert "5-clubs" in turn.game.discards
    assert "jack-clubs" in turn.game.characters
    assert turn.game.left_of("ana") == "cy"


def test_the_last_survivor_wins():
    ana, bo = seat("king-hearts", "arrow-red-1"), seat("jack-clubs", will=1)
    turn = Turn(ana, bo, seat("", will=0), **PASSES, move="arrow")
    assert (turn.winners, turn.outcome) == (("ana",), True)


def test_four_colours_take_the_omnihedron_even_from_a_holder():
    turn = Turn(seat("king-hearts", TALISMANS), game={"holder": "bo"}, **PASSES, move="omnihedron")
    assert turn.game.holder == "ana"
    assert set(TALISMANS.split()) <= set(turn.game.discards)
    three = seat("king-hearts", TALISMANS.replace("green-1", "red-2"))
    assert "move" not in Turn(three, **PASSES).asked
    assert Turn(three, rule={"colours": 3}, **PASSES, move="omnihedron").game.holder == "ana"


@pytest.mark.parametrize(
    ("character", "holder", "winners"),
    [
        ("king-hearts", None, ()),
        ("king-hearts", "ana", ("ana", "bo", "cy")),
        ("king-clubs", "ana", ("ana", "cy")),
        ("king-clubs", "bo", ("bo", "cy")),
        ("crone", "ana", ("ana",)),
        ("crone", "cy", ("bo", "cy")),
        ("joker-blue king-hearts", "ana", ("ana", "cy")),
    ],
)
def test_darkness_ends_the_game_for_the_holder_and_all_who_share_a_suit(character, holder, winners):
    seats = seat(character, "darkness"), seat("hunter-red"), seat("watcher")
    turn = Turn(*seats, game={"holder": holder}, **PASSES, move="darkness")
    assert (turn.winners, turn.outcome) == (winners, "ana" in winners)


def test_moves_can_be_limited():
    ana = seat("king-hearts", f"{TALISMANS} darkness")
    assert Turn(ana, **PASSES, move="omnihedron darkness").winners == ("ana",)
    assert len(Turn(ana, rule={"moves": 1}, **PASSES, move="omnihedron").asked["move"]) == 1


@pytest.mark.parametrize(
    ("character", "rule", "size"),
    [
        ("king-hearts", None, 7),
        ("king-hearts", {"hand": 5}, 5),
        ("jack-hearts", None, 9),
        ("jack-hearts", {"jack_hand": 10}, 10),
        ("joker-red jack-spades", None, 9),
        ("watcher", None, 0),
    ],
)
def test_a_turn_ends_by_drawing_up(character, rule, size):
    assert len(Turn(seat(character), rule=rule, **PASSES).ana.hand) == size


def test_the_watcher_cannot_keep_a_card():
    assert "keep" not in Turn(seat("watcher"), **PASSES).asked


def test_an_empty_deck_is_refilled_from_the_discards():
    piles = {"deck": ("1-clubs",), "discards": ("2-clubs", "3-clubs")}
    turn = Turn(seat("watcher"), game=piles, offer="1-clubs 3-clubs", challenge="3-clubs")
    assert (turn.game.deck, turn.game.discards) == (("2-clubs",), ("1-clubs", "3-clubs"))


def test_with_every_card_in_a_hand_there_is_no_challenge():
    turn = Turn(seat("king-hearts"), game={"deck": ()})
    assert turn.events == [events.TurnBegan("ana")]


def test_a_beast_pays_two_of_its_suit_to_harm_once():
    ana = seat("beast-hearts", "1-hearts 2-hearts 3-hearts 4-hearts")
    turn = Turn(ana, **PASSES, move="beast", pay="2-hearts 4-hearts", harm="cy")
    assert (turn.harms, len(turn.asked["move"])) == ([("ana", "cy")], 1)
    assert {"2-hearts", "4-hearts"} <= set(turn.game.discards)
    poor = seat("beast-hearts", "1-hearts 2-diamonds")
    assert "move" not in Turn(poor, **PASSES).asked
    assert Turn(poor, rule={"beast_cards": 1}, **PASSES, move="beast").harms


@pytest.mark.parametrize(
    ("hand", "will", "price", "strikes"),
    [
        ("1-clubs 2-spades", 2, 1, True),
        ("1-hearts", 2, 1, False),
        ("1-clubs", 1, 1, False),
        ("1-clubs", 2, 2, False),
    ],
)
def test_a_hunter_who_can_pay_harms_back_once(hand, will, price, strikes):
    seats = seat("king-hearts", "arrow-red-1"), seat("hunter-black", hand, will)
    rule = {"hunter_cards": price}
    turn = Turn(*seats, rule=rule, sensible=True, **PASSES, move="arrow", harm="bo")
    assert turn.harms == [("ana", "bo"), ("bo", "ana")][: 1 + strikes]


def test_a_player_put_out_in_their_own_challenge_plays_no_further():
    seats = seat("king-hearts", "darkness 9-clubs", will=1), seat("hunter-black", "1-clubs")
    turn = Turn(*seats, challenge="8-clubs", play="darkness", strike_back="yes")
    assert (turn.game.still_in, turn.ana.hand, turn.game.table) == (["bo", "cy"], (), ())


def test_a_traveler_trades_after_a_success():
    ana = seat("traveler-red", "9-clubs 1-clubs 2-clubs")
    bo = seat("jack-clubs", "darkness arrow-red-1 5-clubs")
    wins = {"challenge": "8-clubs", "play": "9-clubs", "trade": "bo"}
    turn = Turn(ana, bo, **wins, take="darkness arrow-red-1")
    assert turn.bo.hand == ("1-clubs", "2-clubs", "5-clubs")
    assert {"darkness", "arrow-red-1"} <= set(turn.ana.hand)
    single = Turn(ana, bo, rule={"traveler_cards": 1}, **wins, pay="2-clubs", take="darkness")
    assert single.bo.hand == ("2-clubs", "5-clubs", "arrow-red-1")
    assert "trade" not in Turn(ana, bo, **PASSES).asked


def test_the_crone_succeeds_with_a_will_but_not_her_last():
    turn = Turn(seat("crone", will="watcher joker-red"), challenge="darkness", play="watcher")
    assert (turn.success, turn.ana.will) == (True, ("joker-red",))
    assert "watcher" in turn.game.characters
    last = Turn(seat("crone", will="watcher"), **PASSES)
    assert list(last.asked["play"][0].options) == ["blind", "stop"]


def swapped(bo, **answers):
    crone = seat("crone", "1-clubs 2-clubs 3-clubs 4-clubs 5-clubs")
    return Turn(crone, bo, **PASSES, move="crone", swap="bo", **answers)


def test_the_crone_pays_five_numbers_to_force_a_swap():
    turn = swapped(
        seat("joker-red jack-clubs", "9-clubs", "watcher hunter-red"), character="watcher"
    )
    assert turn.asked["character"][0].actor == "bo"
    assert (turn.bo.face_up, turn.bo.will, turn.bo.hand) == (
        ("watcher",),
        ("hunter-red", "joker-red"),
        (),
    )
    assert "jack-clubs" in turn.game.characters
    four = seat("crone", "1-clubs 2-clubs 3-clubs 4-clubs talisman-red-1")
    assert "move" not in Turn(four, **PASSES).asked
    assert "move" in Turn(four, rule={"crone_cards": 4}, **PASSES).asked


def test_a_joker_selects_any_character_in_the_deck_but_a_joker():
    turn = swapped(seat("jack-clubs", will="joker-red"), joker="queen-hearts")
    [asked] = turn.asked["joker"]
    left = {card for card in turn.game.characters if not card.startswith("joker")}
    assert (asked.actor, set(asked.options)) == ("bo", {*left, "queen-hearts"})
    assert asked.policy.startswith("hunter")


def test_a_joker_that_borrows_from_a_king_gains_its_will():
    bo = swapped(seat("jack-clubs", will="joker-red"), joker="king-hearts").bo
    assert (bo.role, len(bo.will)) == (("king", {"hearts", "diamonds"}), 3)


def test_the_sensible_player_takes_the_omnihedron_and_wins_at_once():
    turn = Turn(
        seat("king-hearts", f"{TALISMANS} darkness 9-clubs"), sensible=True, challenge="8-clubs"
    )
    assert turn.winners == ("ana",)


def test_the_sensible_player_does_not_end_a_game_that_they_would_lose():
    ana = seat("king-hearts", "darkness arrow-red-1 9-clubs")
    seats = ana, seat("jack-clubs", will=4), seat("jack-clouds")
    turn = Turn(*seats, game={"holder": "cy"}, sensible=True, challenge="8-clubs")
    assert (turn.game.under_way, turn.harms) == (True, [("ana", "cy")])


def test_the_sensible_player_leaves_a_hunter_alone_when_on_their_last_will():
    seats = seat("king-hearts", "arrow-red-1", will=1), seat("hunter-black", will=3)
    assert Turn(*seats, sensible=True, **PASSES).harms == [("ana", "cy")]
