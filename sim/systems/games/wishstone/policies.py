"""How players choose. The random policy takes any option alike; the sensible one is below.

It collects Talismans, turns the rest of its hand over to find more, and harms someone whenever it
safely can. It ends the game only when that wins it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from forklore.sim.engine import kit
from forklore.sim.engine.kit import FrozenMap, Step
from forklore.sim.systems.blocks.heckadeck import CARDS
from forklore.sim.systems.blocks.turns import in_turn
from forklore.sim.systems.games.wishstone.cards import (
    DARKNESS,
    KINDS,
    Role,
    is_number,
    one_of_each_colour,
    rank,
    role_of,
    totals,
    verdict,
)
from forklore.sim.systems.games.wishstone.events import Cards
from forklore.sim.systems.games.wishstone.settings import Habits, Wishstone
from forklore.sim.systems.games.wishstone.state import Game, Player, sheets, wishstone

Options: TypeAlias = Sequence[str]
BLIND, STOP = "blind", "stop"
_BEST_FIRST = ("hunter", "king", "joker", "jack", "beast", "traveler", "queen", "crone", "watcher")
_HIGHEST_NUMBER = 11


class Rival(NamedTuple):
    """Another player who is still in. Their Will and their hand can only be counted."""

    face_up: Cards
    will: int
    hand: int

    @property
    def role(self) -> Role:
        return role_of(self.face_up)


class PlayerView(NamedTuple):
    """What one player can see, which is all that a policy is given.

    `rivals` go round from the player's left, so the first picks their challenges.
    """

    rule: Wishstone
    habits: Habits
    actor: str
    me: Player
    rivals: FrozenMap[str, Rival]
    holder: str | None
    turn: str | None
    table: Cards


def view_of(rule: Wishstone, habits: Habits, game: Game, actor: str) -> PlayerView:
    others = [one for one in game.still_in if one != actor]
    seated = ((one, game.players[one]) for one in in_turn(list(game.players), actor, others))
    rivals = FrozenMap({one: Rival(p.face_up, len(p.will), len(p.hand)) for one, p in seated})
    me = game.players[actor]
    return PlayerView(rule, habits, actor, me, rivals, game.holder, game.turn, game.table)


_SPECIAL = (*KINDS, "arrow", "talisman", "darkness")

SEEN = {
    "will": "their Will",
    "hand": "how many cards they hold",
    "rivals": "how many rivals are still in",
    "holds_omnihedron": "they hold the Omnihedron",
    "challenge": "the number on the challenge",
    "played": "the numbers played toward it",
    "card_number": "the number on the card",
    **{f"is_{kind}": f"the card is of the kind {kind.title()}" for kind in _SPECIAL},
    "rival_will": "the rival's Will",
    "rival_hand": "how many cards the rival holds",
    "rival_holds_omnihedron": "the rival holds the Omnihedron",
}


def in_numbers(seen: PlayerView, option: str) -> dict[str, int]:
    """What a strategy may weigh. An option may be a card or a rival, and is otherwise all 0."""
    rival = seen.rivals.get(option, Rival((), 0, 0))
    challenge, *played = [CARDS[card].number or 0 for card in seen.table] or [0]
    return {
        "will": len(seen.me.will),
        "hand": len(seen.me.hand),
        "rivals": len(seen.rivals),
        "holds_omnihedron": seen.holder == seen.actor,
        "challenge": challenge,
        "played": sum(played),
        "card_number": (option in CARDS and CARDS[option].number) or 0,
        **{f"is_{kind}": option in CARDS and rank(option) == kind for kind in _SPECIAL},
        "rival_will": rival.will,
        "rival_hand": rival.hand,
        "rival_holds_omnihedron": seen.holder == option,
    }


def choose(step: Step, actor: str, question: str, options: Options) -> str:
    """Put a question to a player."""
    if len(options) == 1:
        return options[0]
    rule, habits, answer = wishstone.settings(step), sheets(step, actor).wishstone, None
    seen = partial(view_of, rule, habits, wishstone.state(step), actor)
    if habits.policy == "sensible" and not (question == "character" and rule.any_character):
        answer = SENSIBLE[question](seen(), options)
    purpose = f"wishstone.{question}"
    return step.choose(purpose, actor, options, answer, sees=lambda one: in_numbers(seen(), one))


def agrees(step: Step, actor: str, question: str) -> bool:
    return choose(step, actor, question, ("yes", "no")) == "yes"


def _best_character(seen: PlayerView, options: Options) -> str:
    return min(options, key=lambda card: _BEST_FIRST.index(rank(card)))


def _worst_character(seen: PlayerView, options: Options) -> str:
    return max(options, key=lambda card: _BEST_FIRST.index(rank(card)))


def _hardest_challenge(seen: PlayerView, options: Options) -> str:
    """An Arrow or a Talisman is a gift, since the player can keep it."""
    hardness = {"arrow": -2, "talisman": -1, DARKNESS: _HIGHEST_NUMBER + 1}
    return max(options, key=lambda card: hardness.get(rank(card), CARDS[card].number or 0))


def _take_the_arrow(seen: PlayerView, options: Options) -> str:
    return "success" if seen.me.role.ability == "watcher" else "failure"


def _toward_the_challenge(seen: PlayerView, options: Options) -> str:
    """Spend spare cards, and good ones only to save a Will."""
    rule, (challenge, *played) = seen.rule, seen.table
    spare = _spare(seen)
    if DARKNESS in spare and _is_safe_to_harm(seen, next(iter(seen.rivals))):
        return DARKNESS
    at_stake = challenge == DARKNESS
    highest = max(_HIGHEST_NUMBER, rule.arrow_low)
    if at_stake and BLIND in options and totals(rule, played)[0] + highest <= rule.darkness_high:
        return BLIND

    def first(cards: Sequence[str], result: bool | None) -> str | None:
        """The first that would meet the challenge (True), or let it go on (None)."""
        role = seen.me.role
        fits = (card for card in cards if verdict(rule, role, challenge, [*played, card]) is result)
        return next(fits, None)

    spare = [card for card in spare if card != DARKNESS]
    return (
        first(spare, True)
        or first(spare, None)
        or (first(seen.me.hand, True) if at_stake else None)
        or (BLIND if BLIND in options else STOP)
    )


def _keep_all_but_numbers(seen: PlayerView, options: Options) -> str:
    return "no" if is_number(seen.table[0]) else "yes"


def _discard_spare_numbers(seen: PlayerView, options: Options) -> str:
    return next((card for card in _spare(seen) if card != DARKNESS), STOP)


def _cheapest(seen: PlayerView, options: Options) -> str:
    spare = _spare(seen)
    return min(options, key=lambda card: (card not in spare, not is_number(card)))


def _largest_hand(seen: PlayerView, options: Options) -> str:
    return max(_rivals_among(seen, options), key=lambda one: seen.rivals[one].hand)


def _next_move(seen: PlayerView, options: Options) -> str:
    can_harm = any(_is_safe_to_harm(seen, rival) for rival in seen.rivals)
    worth_it = {
        "omnihedron": True,
        "darkness": _is_winning(seen),
        "arrow": can_harm,
        "beast": can_harm,
        "crone": True,
    }
    return next((move for move, good in worth_it.items() if good and move in options), STOP)


def _victim(seen: PlayerView, options: Options) -> str:
    """A holder whose win would not be shared comes first."""

    def priority(rival: str) -> tuple[bool, bool, int]:
        threat = rival == seen.holder and not _is_winning(seen)
        risky = seen.turn == seen.actor and not _is_safe_to_harm(seen, rival)
        will = seen.rivals[rival].will
        return risky, not threat, will if seen.habits.attacks == "weakest" else -will

    return min(_rivals_among(seen, options), key=priority)


def _ablest(seen: PlayerView, options: Options) -> str:
    """A King has had its Will already, so a swap takes nothing from it."""

    def strength(rival: str) -> int:
        ability = seen.rivals[rival].role.ability
        return len(_BEST_FIRST) if ability == "king" else _BEST_FIRST.index(ability)

    return min(_rivals_among(seen, options), key=strength)


def _rivals_among(seen: PlayerView, options: Options) -> list[str]:
    """From the player's left, so that ties pick on no particular seat."""
    return [rival for rival in seen.rivals if rival in options]


def _is_winning(seen: PlayerView) -> bool:
    if seen.holder is None:
        return False
    return seen.holder == seen.actor or seen.me.role.matches(seen.rivals[seen.holder].face_up[0])


def _is_safe_to_harm(seen: PlayerView, rival: str) -> bool:
    """A Hunter who survives the blow may answer it."""
    other = seen.rivals[rival]
    return other.role.ability != "hunter" or other.will == 1 or len(seen.me.will) > 1


def _spare(seen: PlayerView) -> list[str]:
    """The cards in hand that the player has no plan for."""
    rule, hand, role = seen.rule, seen.me.hand, seen.me.role
    keep = one_of_each_colour(hand)
    if seen.holder or len(keep) >= rule.colours - 1:
        keep.append(DARKNESS)
    price = {"beast": rule.beast_cards, "hunter": 2 * rule.hunter_cards}.get(role.ability)
    if price:
        keep += [card for card in hand if is_number(card) and role.matches(card)][:price]
    return [card for card in hand if card not in keep and rank(card) != "arrow"]


SENSIBLE: dict[str, Callable[[PlayerView, Options], str]] = {
    "character": _best_character,
    "joker": _best_character,
    "lose_will": _worst_character,
    "challenge": _hardest_challenge,
    "result": _take_the_arrow,
    "play": _toward_the_challenge,
    "keep": _keep_all_but_numbers,
    "discard": _discard_spare_numbers,
    "pay": _cheapest,
    "trade": _largest_hand,
    "move": _next_move,
    "harm": _victim,
    "swap": _ablest,
    "strike_back": lambda seen, options: "yes",
}
"""The sensible answer to each question that the rules ask."""

_AMONG = {
    "character joker lose_will challenge pay": kit.Options([*CARDS]),
    "result": kit.Options(("success", "failure")),
    "play": kit.Options([BLIND, STOP, *CARDS]),
    "discard": kit.Options([STOP, *CARDS]),
    "trade": kit.Options([STOP], people=True),
    "move": kit.Options(("arrow", "darkness", "omnihedron", "beast", "crone", STOP)),
    "harm swap": kit.PEOPLE,
    "keep strike_back": kit.YES_OR_NO,
}
for _questions, _options in _AMONG.items():
    wishstone.asks_among(_options, *(f"wishstone.{one}" for one in _questions.split()), **SEEN)
