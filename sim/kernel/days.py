"""Steps, days and runs. `until_holds`, `play_day`, `reset_day` and `measure` are the scenario's."""

from collections.abc import Callable

from forklore.sim.kernel.blocks.cards import IN_PLAY, holder
from forklore.sim.kernel.blocks.links import STACK
from forklore.sim.kernel.luck import COUNT, DAY, ask, askers, led_asker, mix, next_key
from forklore.sim.kernel.machine import (
    HAS_KERNELS,
    HAS_RULES,
    SLOTS,
    STATE,
    hand_over,
    inline,
    play,
    remainder,
    restore,
)
from forklore.sim.kernel.refusals import NOTE, NOTES, notes
from forklore.sim.kernel.values.lists import heap
from forklore.sim.kernel.values.records import restore_records

FAILURE, SUCCESS, NEITHER = 0, 1, 2
FINISHED, CUT_SHORT = 1, 2
GO_ON, ENTRIES, FOLLOW, KEEP, SPEND = 0, 1, 2, 3, 4

# Each is far enough within the interpreter's own limit that it could not have been passed.
DEEPEST = 45
BUSIEST = 190_000
MOST_LOOKS = 10_000_000
# About a second of work, and a tenth: between them, Ctrl-C is never kept waiting for long.
LONGEST_RUN = 200_000_000
LONGEST_CALL = 20_000_000

DAY_NOW, BEGUN, CAPPED, OPEN_ENDED, EVENTS, LAST_DAY, ENDING = 0, 1, 2, 3, 4, 5, 6
SETTING_UP, SCRIPT, PLACE, FRAMES, COUNTS, TOP, LED_COUNTS = 7, 8, 9, 10, 11, 12, 13
run_start: list[int]
"""Where runs start, by the names above."""
seeds: list[int]
progress: list[int]
"""The run that is being played."""
refusals: list[int]
"""By reason and character: how often in this run, and then how often in those that are over."""

until_holds: Callable[[], int]
play_day: Callable[[int], int]
reset_day: Callable[[int], int]
measure: Callable[[int], int]
settle: Callable[[int], None]

day: int
today: int
day_before_run: int
seed_key: int
events: int
top: int
link_now: int
stack_top: int
first_heard: int
pauses_settled: int

begun: int
capped: int
ended: int
events_at_step: int
work: int
looks: int
total_work: int
cannot_pause: int
setting_up: int
frame: int
"""The list that a unit finds its place and its locals in, if it is going on from a stored pause."""
passed: int
returned: int
was_refused: int
refusal: int
noted: int
measuring: int


@inline
def spend(entries: int, depth: int) -> None:
    global work
    work += entries
    if work + events > BUSIEST or depth > DEEPEST:
        hand_over()


@inline
def look_at(members: int) -> None:
    global looks
    looks += members
    if looks > MOST_LOOKS:
        hand_over()


@inline
def falls_on(first: int, every: int) -> int:
    return day >= first and (every == 1 or not remainder(day - first, every))


@inline
def next_fall(first: int, every: int) -> int:
    if day < first:
        return first
    return day + 1 if every == 1 else day + every - remainder(day - first, every)


def refuse(reason: int, who: int) -> int:
    global events, was_refused
    events += 1
    was_refused = 1
    refusals[(reason * SLOTS + who) * 2] += 1
    return NEITHER


@inline
def end_step() -> None:
    global begun, ended, events_at_step
    spend(1, 0)
    if HAS_RULES:  # noqa: SIM102
        if first_heard:
            settle_at_pause()
    if not cannot_pause:
        begun = 1
        events_at_step = events
        if not setting_up and until_holds():
            ended = FINISHED


def settle_at_pause() -> None:
    """The interpreter plays the rules that wait as it unwinds, and what it resumes settles anew."""
    global pauses_settled
    if cannot_pause:  # it unwinds only part of the way
        hand_over()
    pauses_settled += 1
    settle(DEEPEST >> 1)


def go_on(frames: int) -> None:
    """Play what was under way where the runs start: the top frame, and then those that wait."""
    global frame, link_now
    outcome = NEITHER
    at_hand = 0
    for at in range(heap[frames]):
        one = heap[frames + at + 1]
        how = heap[one + 1]
        unit = heap[one + 2]
        frame = heap[one + 6] if how <= ENTRIES else 0
        if how == FOLLOW:
            unit = 0 if outcome == NEITHER else unit if outcome else heap[one + 6]
        if frame:
            heap[frame + 1] = outcome
        result = NEITHER
        at_hand = at_hand if heap[one + 5] < 0 else heap[one + 5]
        link_now = heap[one + 8]
        if unit and how <= FOLLOW:
            result = play(unit, heap[one + 3], heap[one + 4], heap[frames] - at, at_hand)
        if ended:
            return
        outcome = outcome_of(how, heap[one + 2], heap[one + 7], outcome, result)
        if HAS_RULES:  # noqa: SIM102
            if first_heard:
                settle(heap[frames] - at)
    link_now = 0
    end_step()


def outcome_of(how: int, given: int, need: int, before: int, result: int) -> int:
    if how == SPEND:
        if holder[given] == IN_PLAY:
            holder[given] = 0
        return before != FAILURE
    if how == ENTRIES and need >= 0:
        return passed >= need
    return given if how == KEEP else before if how == FOLLOW else result


def begin_run(seed: int) -> None:
    global seed_key, day_before_run, today, day, begun, capped, ended, events, events_at_step, top
    global cannot_pause, frame, work, looks, setting_up, measuring, refusal, noted
    restore(STATE)
    if HAS_KERNELS:
        restore_records()
        refusal = 0
        noted = notes[0]
    seed_key = mix(seed + DAY)
    day_before_run = today
    today += 1
    day = run_start[DAY_NOW]
    begun = run_start[BEGUN]
    capped = run_start[CAPPED]
    top = run_start[TOP]
    for place in range(top >> 1):
        heap[place] = heap[place + (top >> 1)]
    setting_up = run_start[SETTING_UP]
    measuring = 0
    ended = cannot_pause = frame = work = looks = 0
    if HAS_RULES:
        begin_rules(run_start[LED_COUNTS])
    counts = run_start[COUNTS]
    for at in range(heap[counts] >> 1):
        asker = heap[counts + 2 * at + 1]
        ask(0, asker)
        askers[asker * 4 + 3] += (heap[counts + 2 * at + 2] - 1) * COUNT
    events = events_at_step = run_start[EVENTS]


def begin_rules(counts: int) -> None:
    global link_now, first_heard, stack_top
    link_now = first_heard = 0
    stack_top = STACK
    for at in range(heap[counts] >> 1):
        asker = led_asker(heap[counts + 2 * at + 1])
        next_key(asker)
        askers[asker + 3] += (heap[counts + 2 * at + 2] - 1) * COUNT


def play_run() -> None:
    global frame, day, today, begun, ended, events, events_at_step, work, looks, total_work, top
    work_before = total_work
    if run_start[FRAMES]:
        go_on(run_start[FRAMES])
    frame = run_start[PLACE]
    script = run_start[SCRIPT]
    while not ended:
        play_day(script)
        total_work += work + events + looks + 1
        if total_work - work_before > LONGEST_RUN:
            hand_over()
        if not ended:
            day = min(reset_day(day), run_start[LAST_DAY] + 1)
            today += 1
            begun = events = events_at_step = work = looks = script = frame = 0
            top = run_start[TOP]
            ended = (
                FINISHED if until_holds() else run_start[ENDING] if day > run_start[LAST_DAY] else 0
            )


def play_runs(first: int, last: int, reasons: int) -> int:
    """Returns the first run that it has not played."""
    global total_work, was_refused
    total_work = 0
    run = first
    while run < last and total_work < LONGEST_CALL:
        progress[0] = run
        if was_refused:  # in a run that was handed over
            settle_refusals(reasons, 0)
        begin_run(seeds[run])
        play_run()
        measure(run)
        if was_refused:
            settle_refusals(reasons, 1)
        if HAS_KERNELS:
            notes[0] = noted
            if 2 * noted > NOTE * NOTES:
                return run + 1
        run += 1
    return run


def settle_refusals(reasons: int, counts: int) -> None:
    global was_refused
    was_refused = 0
    for at in range(reasons * SLOTS):
        refusals[2 * at + 1] += refusals[2 * at] * counts
        refusals[2 * at] = 0
