"""The three kinds of loop, as the typed form's one. Each pass ends its step."""

from collections.abc import Callable
from typing import TypeAlias

from forklore.sim.dice.syntax import Node, Number, chained, walk
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import NUMBER
from forklore.sim.engine.language.parse.tree import conjuncts
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.form import Block, Branch, Break, Local, Loop, Pause, Set

Fresh: TypeAlias = Callable[[str], str]
"""Gives a name that no other local has."""


def while_loop(at: int, condition: Node, body: Block, fresh: Fresh, language: int) -> Block:
    most, stop = (
        (form.FORMER_CAP, form.Capped) if language == FIRST else (form.MAX_PASSES, form.Endless)
    )
    passes = Local(NUMBER, fresh("passes"))
    checks = (
        (_is(condition, "==", 0), (Break(at),)),
        (_is(passes, "==", most), (stop(at), Break(at))),
    )
    count = Set(at, passes, _is(passes, "+", 1))
    return Set(at, passes, Number(0)), Loop(at, (Branch(at, checks), *body, count, Pause(at)))


def is_stuck(condition: Node, body: Block) -> bool:
    """Whether no pass can alter what a `while` tests, or leave it in another way."""
    tested, played = list(walk(condition)), walk(*body)
    locals_read = {one.name.partition(".")[0] for one in tested if isinstance(one, Local)}
    reads_world = any(isinstance(one, form.Read) for one in tested)

    def may_end_it(node: Node) -> bool:
        match node:
            case Set(_, Local(_, name)) | form.SetRoll(_, name) | form.Reroll(_, name):
                return name in locals_read
            case form.SetAtHand(_, name):
                return any(isinstance(one, form.AtHand) and one.name == name for one in tested)
            case form.Change() | form.Invoke():
                return reads_world
        return isinstance(node, Break | form.End)

    is_off = condition == Number(0)
    return not (is_off or form.has_effects(condition) or any(map(may_end_it, played)))


def repeat_loop(at: int, times: Node, body: Block, left: Local) -> Block:
    check = Branch(at, ((_is(left, "<=", 0), (Break(at),)),))
    count = Set(at, left, _is(left, "-", 1))
    return Set(at, left, times), Loop(at, (check, *body, count, Pause(at)))


def for_loop(at: int, select: form.Select, body: Block, fresh: Fresh) -> Block:
    members, size, turn = (
        Local(kind, fresh(name))
        for kind, name in ((select.kind, "members"), (NUMBER, "size"), (NUMBER, "turn"))
    )
    member = select.member
    counted = form.Select(NUMBER, "count", members, member, None, None, None)
    played: Block = (*body, Pause(at))
    # Dice in the condition have had their say: rolled again, a chance of 1/2 would be 1/4.
    again = [one for one in conjuncts(select.condition or Number(1)) if not form.has_effects(one)]
    if select.condition and again:
        played = (Branch(at, ((chained("and", *again), played),)),)
    each_pass = (
        Branch(at, ((chained("==", turn, size), (Break(at),)),)),
        Set(at, turn, _is(turn, "+", 1)),
        Set(at, member, form.Item(member.kind, members, turn)),
        *played,
    )
    start = Set(at, members, select), Set(at, size, counted), Set(at, turn, Number(0))
    return *start, Loop(at, each_pass)


def _is(left: Node, sign: str, number: int) -> Node:
    return chained(sign, left, Number(number))
