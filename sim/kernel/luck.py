"""Keyed luck, exactly as the engine's."""

from forklore.sim.kernel.blocks.links import LINK_KEY, LINK_RULE, OUTER_KEY, owner_now
from forklore.sim.kernel.machine import HAS_RULES, SLOTS, hand_over, inline, shift
from forklore.sim.kernel.values.lists import count_of, heap

DAY = 0x9E3779B97F4A7C15
COUNT = 0xD1B54A32D192ED03
DIE = 0xAEF17502108EF2D9
ATTEMPT = 0xF1357AEA2E62A9C5

askers: list[int]
"""Four numbers for each purpose and character: their names' key, the `today` of their last request,
their stream in that run, and that request's key.
"""
FIRST_LED: int
"""A constant: where in `askers` those begin that rules have led to."""
LED_ASKERS = 2**13
rule_of: list[int]
"""By purpose: the rule that it is written in, or 0."""

link_now: int
seed_key: int
day: int
today: int
"""It counts the days of all runs, so that no asker ever needs clearing."""
day_before_run: int
events: int
"""Today's, roughly: it counts one for each that could make a few."""


@inline
def mix(bits: int) -> int:
    bits = (bits ^ shift(bits, 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ shift(bits, 27)) * 0x94D049BB133111EB
    return bits ^ shift(bits, 31)


@inline
def ask(purpose: int, who: int) -> int:
    """The key of the next request."""
    global events
    events += 1
    at = (purpose * SLOTS + who) * 4
    if HAS_RULES:
        at = asker_within(purpose, who) if link_now else at
    return next_key(at)


def asker_within(purpose: int, who: int) -> int:
    """As `within_rules`."""
    rules_key = heap[link_now + LINK_KEY]
    if rule_of[purpose] == heap[link_now + LINK_RULE]:
        rules_key = heap[link_now + OUTER_KEY]
        who = owner_now() if owner_now() else who
    at = (purpose * SLOTS + who) * 4
    return led_asker(rules_key ^ askers[at]) if rules_key else at


def led_asker(names_key: int) -> int:
    """Those that rules have led to share a hash table, in which earlier runs' count as gone."""
    for tries in range(LED_ASKERS >> 4):
        at = (FIRST_LED + ((names_key + tries) & (LED_ASKERS - 1))) * 4
        if askers[at + 1] <= day_before_run or askers[at] == names_key:
            askers[at] = names_key
            return at
    hand_over()
    return 0


@inline
def next_key(at: int) -> int:
    if askers[at + 1] == today:
        key = askers[at + 3] + COUNT
    else:
        if askers[at + 1] <= day_before_run:
            askers[at + 2] = mix(seed_key ^ askers[at])
        askers[at + 1] = today
        key = askers[at + 2] + day * DAY
    askers[at + 3] = key
    return key


@inline
def below(key: int, sides: int, die: int, attempt: int) -> int:
    return shift(shift(mix(key + die * DIE + attempt * ATTEMPT), 20) * sides, 44)


@inline
def lot(key: int, lots: int) -> int:
    """Which of so many equal shares of the range of luck, from 0. There are fewer than 2^31."""
    bits = mix(key)
    return shift(shift(bits, 32) * lots + shift((bits & 0xFFFFFFFF) * lots + lots - 1, 32), 32)


def chance(yes: int, out_of: int, purpose: int, who: int) -> int:
    if yes <= 0 or yes >= out_of:
        return yes > 0
    return lot(ask(purpose, who), out_of) >= out_of - yes


def at_random(members: int, purpose: int, who: int) -> int:
    """From a list that may have a member several times. Its shares then lie together."""
    if count_of(members, heap[members + 1]) == heap[members]:
        return heap[members + 1]
    left = lot(ask(purpose, who), heap[members])
    at = 0
    while left >= 0:
        at += 1
        if is_first(members, at):
            left -= count_of(members, heap[members + at])
    return heap[members + at]


def is_first(members: int, at: int) -> int:
    earlier = 1
    while heap[members + earlier] != heap[members + at]:
        earlier += 1
    return earlier == at
