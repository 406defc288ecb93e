"""Seeded trials on spoilt input. Each may be refused, but none may crash or hang."""

import random
import signal
import traceback
from contextlib import contextmanager

# Of the processor's time, so a busy machine makes no difference. A trial takes about a hundredth of one.
HUNG_AFTER_SECONDS = 60

SLIPS = [
    *(char.encode() for char in "\"',;\t\n\r =.-[]{}()\\#0d9%“ \ufeff²٣ß"),
    *(b"\0", b"\xff", b"nan", b"inf", b"null", b"true", b"e999999999999999999999", b"9" * 5000),
]


class Hung(BaseException):
    """No handler of ordinary errors can swallow it."""


@contextmanager
def _watched():
    def give_up(*_):
        raise Hung

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, HUNG_AFTER_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def fuzz(trials, make, attempt, must_see=(True, False)):
    """`make` takes a `Random`, and `attempt` says whether what it made was accepted."""
    faults, accepted = {}, set()
    for trial in range(trials):
        made = make(random.Random(trial))
        try:
            with _watched():
                accepted.add(attempt(made))
        except (Exception, Hung) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            told = f"trial {trial}: {made!r:.600}\n{traceback.format_exc(-6)[-2500:]}"
            faults.setdefault((type(error), place.filename, place.lineno), told)
    assert not faults, "\n".join(faults.values())
    assert accepted >= set(must_see), "the input is spoilt too much, or too little"


def mangled(clean, chance):
    """Bytes after a slip or two: typed, dropped, doubled, or cut short."""
    for _ in range(chance.choice([1, 1, 2, 3])):
        at, lines = chance.randrange(len(clean) + 1), clean.splitlines(keepends=True) or [b""]
        line = chance.randrange(len(lines))
        match chance.randrange(10):
            case 0:
                clean = clean[:at]
            case 1:
                clean = b"".join(lines[:line] + lines[line + 1 :])
            case 2:
                clean = b"".join([*lines[:line], chance.choice(lines), *lines[line:]])
            case 3:
                clean = clean[:at] + clean[at + chance.randrange(1, 9) :]
            case _:
                clean = clean[:at] + chance.choice(SLIPS) + clean[at + chance.randrange(3) :]
    return clean


def places(data, path=()):
    """Everything in nested data, with the keys and positions that lead to it."""
    if isinstance(data, dict | list | tuple):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield (*path, key), value
            yield from places(value, (*path, key))
