"""The typed form as a numbered list of instructions, so that a paused script is just a number.

An action inside an expression gets an instruction of its own, since a step may end within it.
"""

from collections.abc import Iterator

from attrs import define, field

from forklore.events.values import replace
from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import Chain, If, Node, Number, chained, walk
from forklore.sim.engine.core.facts import NUMBER, ROLL
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.form import Block, Local, Statement, kind_of


class Jump(Statement):
    """Goes to its instruction's `goes`, `unless` something holds."""

    unless: Node | None = None


@define
class Instruction:
    """`live` has the locals that may still be read after it."""

    statement: Statement
    goes: int = -1
    live: frozenset[Local] = field(factory=frozenset)


def is_temporary(local: Local) -> bool:
    """It holds a part of an expression, so unlike a script's own it may hold a fraction."""
    return local.name[1:].isdecimal()


def flattened(block: Block) -> list[Instruction]:
    flat = _Flattener()
    flat.block((*block, form.End(0, True)))
    _find_live(flat.instructions)
    return flat.instructions


def readings_of(name: str, live: frozenset[form.Local]) -> dict[str, Reading]:
    """Of a named roll, what will be read, by the local that holds each."""
    parts = {one.name: one.name.partition(".") for one in live}
    return {
        local: int(what) if what.isdecimal() else what or "total"
        for local, (roll, _, what) in sorted(parts.items())
        if roll == name and what != "text"
    }


class _Flattener:
    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self._breaks: list[Instruction] = []
        self._temporaries = 0

    def block(self, block: Block) -> None:
        for statement in block:
            self._statement(statement)

    def _add(self, statement: Statement) -> Instruction:
        self.instructions.append(Instruction(statement))
        return self.instructions[-1]

    def _point_here(self, *jumps: Instruction) -> None:
        for jump in jumps:
            jump.goes = len(self.instructions)

    def _statement(self, statement: Statement) -> None:
        at = statement.at
        match statement:
            case form.Branch(_, arms, otherwise):
                ends = []
                for condition, body in arms:
                    skip = self._add(Jump(at, self._lifted(condition, at)))
                    self.block(body)
                    ends.append(self._add(Jump(at)))
                    self._point_here(skip)
                self.block(otherwise)
                self._point_here(*ends)
            case form.Loop(_, body):
                outer, self._breaks, top = self._breaks, [], len(self.instructions)
                self.block(body)
                self._add(Jump(at)).goes = top
                self._point_here(*self._breaks)
                self._breaks = outer
            case form.Break():
                self._breaks.append(self._add(Jump(at)))
            case form.SetRoll(_, name, If(condition, then, otherwise)):
                either = [(form.SetRoll(at, name, one),) for one in (then, otherwise)]
                self._statement(form.Branch(at, ((condition, either[0]),), either[1]))
            case form.Do(_, value):
                self._lifted(value, at)
            case form.Set(_, local, value):
                self._add(form.Set(at, local, self._lifted(value, at)))
            case form.Change(_, counter, value, _) if form.calls_action(statement):
                owner = counter.owner and self._in_temporary(self._lifted(counter.owner, at), at)
                counter = replace(counter, owner=owner)
                self._add(replace(statement, counter=counter, value=self._lifted(value, at)))
            case form.SetRoll() | form.SetAtHand() | form.End() | form.Say():
                self._add(statement.with_children(self._in_order(statement.children(), at)))
            case _:
                self._add(statement)

    def _lifted(self, node: Node, at: int) -> Node:
        """The node, with each action that it surely does put into an instruction before it."""
        if not form.calls_action(node) or isinstance(node, form.Choose):
            return node
        match node:
            case form.Select():
                return replace(node, source=self._lifted(node.source, at))
            case Chain(_, (("and" | "or" as word, _), *_)):
                holds = self._temporary(NUMBER)
                for number, one in enumerate(node.children()):
                    test = (form.Set(at, holds, form.Truth(one)),)
                    is_open = chained("!=" if word == "and" else "==", holds, Number(0))
                    self.block((form.Branch(at, ((is_open, test),)),) if number else test)
                return holds
            case If(condition, then, otherwise):
                value = self._temporary(kind_of(node))
                either = [(form.Set(at, value, one),) for one in (then, otherwise)]
                self._statement(form.Branch(at, ((condition, either[0]),), either[1]))
                return value
        node = node.with_children(self._in_order(node.children(), at))
        return self._in_temporary(node, at) if isinstance(node, form.Invoke) else node

    def _in_order(self, parts: list[Node], at: int) -> list[Node]:
        """What stands before an action is worked out before it, too."""
        last = max((n for n, part in enumerate(parts) if form.calls_action(part)), default=0)
        before = [self._in_temporary(self._lifted(part, at), at) for part in parts[:last]]
        return before + [self._lifted(part, at) for part in parts[last:]]

    def _in_temporary(self, node: Node, at: int) -> Node:
        if isinstance(node, Number | Local | form.Constant):
            return node
        local = self._temporary(kind_of(node))
        self._add(form.Set(at, local, node))
        return local

    def _temporary(self, kind: str) -> Local:
        self._temporaries += 1
        return Local(NUMBER if kind == ROLL else kind, f"${self._temporaries}")


def _find_live(instructions: list[Instruction]) -> None:
    reads = [frozenset(_reads(one.statement)) for one in instructions]
    needed = [frozenset[Local]()] * len(instructions)
    has_grown = True
    while has_grown:
        has_grown = False
        for number, one in reversed(list(enumerate(instructions))):
            one.live = frozenset().union(*(needed[to] for to in following(number, one)))
            kept = one.live - _written(one.statement, one.live)
            before, needed[number] = needed[number], reads[number] | kept
            has_grown |= needed[number] != before


def following(number: int, instruction: Instruction) -> list[int]:
    """The instructions that can be played straight after this one."""
    match instruction.statement:
        case form.End():
            return []
        case Jump(_, unless):
            return [instruction.goes, *[number + 1] * (unless is not None)]
    return [number + 1]


def _reads(statement: Statement) -> Iterator[Local]:
    parts = list(walk(statement.value if isinstance(statement, form.Set) else statement))
    own = {part.member.name for part in parts if isinstance(part, form.Select)}
    if isinstance(statement, form.Reroll):
        own.add(statement.die.name)
        yield from (Local(ROLL, f"{statement.name}.{what}") for what in ("kept", "text"))
    yield from (part for part in parts if isinstance(part, Local) and part.name not in own)


def _written(statement: Statement, among: frozenset[Local]) -> set[Local]:
    match statement:
        case form.Set(_, written):
            return {one for one in among if one.name == written.name}
        case form.SetRoll(_, name):
            return {one for one in among if one.name.partition(".")[0] == name}
        case form.Reroll(_, name):
            anew = (name, f"{name}.natural", f"{name}.dice", f"{name}.sum")
            return {one for one in among if one.name in anew}
    return set()
