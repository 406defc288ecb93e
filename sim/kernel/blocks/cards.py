"""Decks and hands. Cards are numbered from 1, a deck at a time."""

from forklore.sim.kernel.luck import ask, below
from forklore.sim.kernel.machine import hand_over, inline
from forklore.sim.kernel.values.lists import heap, new_list, push

IN_PLAY = -1

first_card: list[int]
"""By deck, and one more for the end of the last."""
in_hand_order: list[int]
"""How many cards can be held, and then each."""

is_out: list[int]
holder: list[int]
cards_left: list[int]


def reshuffle(deck: int) -> None:
    for card in range(first_card[deck], first_card[deck + 1]):
        if is_out[card] and not holder[card]:
            is_out[card] = 0
            cards_left[deck] += 1


def not_held(deck: int) -> int:
    count = 0
    for card in range(first_card[deck], first_card[deck + 1]):
        count += not holder[card]
    return count


def take(deck: int, count: int, purpose: int, who: int) -> int:
    """If the deck runs out, those that were drawn meanwhile miss the reshuffle."""
    if count > cards_left[deck] and count > not_held(deck):
        hand_over()
    size = first_card[deck + 1] - first_card[deck]
    drawn = new_list(count)
    for _ in range(count):
        if not cards_left[deck]:
            give(drawn, IN_PLAY)
            reshuffle(deck)
            give(drawn, 0)
        key = ask(purpose, who)
        attempt = 0
        card = first_card[deck] + below(key, size, 0, 0)
        while is_out[card]:
            attempt += 1
            card = first_card[deck] + below(key, size, 0, attempt)
        is_out[card] = 1
        cards_left[deck] -= 1
        push(drawn, card)
    return drawn


def give(cards: int, who: int) -> None:
    for at in range(heap[cards]):
        holder[heap[cards + at + 1]] = who


def hand(who: int) -> int:
    cards = new_list(in_hand_order[0])
    for at in range(in_hand_order[0]):
        if holder[in_hand_order[at + 1]] == who:
            push(cards, in_hand_order[at + 1])
    return cards


@inline
def can_move(card: int, who: int) -> int:
    return is_out[card] and (holder[card] <= 0 or holder[card] == who)
