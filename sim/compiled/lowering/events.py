"""Lowering an event. Only one that a rule watches is more than counted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from forklore.events.envelope import Event
from forklore.sim.compiled.lowering.program import Program


class Words(str):
    """A text itself, and not code."""


Value: TypeAlias = str | int | Callable[[], str]
"""Code, `Words`, a number, or what writes code that is needed only if the event is watched."""


def declare(program: Program, kind: type[Event], *fields: str) -> None:
    """A block will `emit` each event of this kind, with these fields. A rule on any other kind, or
    one that reads another field, leaves its game to the interpreter.
    """
    program.events[kind] = fields


def emit(program: Program, kind: type[Event], /, **fields: Value) -> None:
    """Once the world has changed as the event says."""
    assert fields.keys() == set(program.events[kind]), kind
    program.line("events += 1")
    heeding = [*filter(None, [program.hearers.get(kind)]), *program.reactions.get(kind, ())]
    codes = {name: _code(program, value) for name, value in fields.items() if heeding}
    for heed in heeding:
        heed(codes)


def _code(program: Program, value: Value) -> str:
    if isinstance(value, Words):
        return program.number(program.texts[str(value)])
    if isinstance(value, int):
        return program.number(value)
    return value() if callable(value) else value


@contextmanager
def settling(program: Program, depth: str) -> Iterator[None]:
    """As `Step.and_settle`, of what is written within."""
    earlier = program.let("pauses_settled if first_heard else -1") if program.hearers else ""
    yield
    if earlier:
        program.line(f"if first_heard and {earlier} != pauses_settled: settle({depth})")
