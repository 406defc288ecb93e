"""A refusal that a system's kernel raises: the number of its words, and the values in them."""

from forklore.sim.kernel.machine import hand_over

TRIED = -1
"""In place of a refusal: an action that was only being tried has got as far as doing something."""
NOTE, NOTES = 6, 2**16

notes: list[int]
"""How much of it the runs that are over have filled. Then each refusal's action, words and values."""
noted: int
refusal: int
events: int


def raise_refusal(words: int, first: int, second: int, third: int, fourth: int) -> None:
    global refusal
    refusal = notes[noted + 2] = words
    notes[noted + 3] = first
    notes[noted + 4] = second
    notes[noted + 5] = third
    notes[noted + 6] = fourth


def end_trial() -> None:
    global refusal
    refusal = TRIED


def note_refusal(action: int) -> None:
    global refusal, noted, events
    notes[noted + 1] = action
    refusal = 0
    events += 1
    noted += NOTE
    if noted >= NOTE * (NOTES - 1):
        hand_over()
