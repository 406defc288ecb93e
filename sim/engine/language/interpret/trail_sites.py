"""Naming a script's loops, statements and rolls for the trail (`core/trail.py`).

Each goes by what it does, and by how many like it come before it. So an edit elsewhere in the script
does not rename it, and like statements on two branches of one `if` are one and the same.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from forklore.sim.dice.syntax import Chain, Number, walk
from forklore.sim.engine.core.trail import Trail
from forklore.sim.engine.language.interpret.rolls import rolls_in
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import Instruction, Jump, following

_OUTCOME = re.compile(r"(?<=\.outcomes)\.\d+")


class Site(NamedTuple):
    """An instruction within `depth` loops. It may begin a pass of the last, for a `member`."""

    depth: int
    loop: Hashable
    member: str | None
    sets: form.Set | None
    statement: Hashable
    rolls: dict[int, Hashable]

    def before(self, trail: Trail) -> None:
        trail.leave(self.depth + 1)
        if self.loop and not self.member:
            trail.begin(self.depth, self.loop)
        if self.statement:
            trail.begin(self.depth + 1, self.statement)
            trail.sites.update(self.rolls)

    def after(self, trail: Trail, env: dict[str, Any]) -> None:
        match self.sets:
            case form.Set(_, _, form.Item(_, form.Local(_, held), form.Local(_, turn))) if (
                self.member
            ):
                name = trail.names_in(held, env[held])[env[turn] - 1]
                trail.begin(self.depth, (self.loop, "for", name))
            case form.Set(_, form.Local(_, held), value) if type(env.get(held)) is tuple:
                trail.name_members(held, env[held], trail.names_in(form.local_of(value), env[held]))


def script_name(place: str) -> str:
    """An action's outcomes are like the branches of an `if`."""
    return _OUTCOME.sub("", place)


def sites_of(instructions: Sequence[Instruction]) -> list[Site]:
    ends = {one.goes: at for at, one in enumerate(instructions) if 0 <= one.goes <= at}
    earlier: list[Counter[Hashable]] = [Counter() for _ in instructions]
    loops: list[tuple[int, Hashable]] = []
    sites = []
    for at, one in enumerate(instructions):
        statement, seen, member = one.statement, earlier[at], None
        loops = [(end, loop) for end, loop in loops if at <= end]
        if at in ends:
            seen["loop"] += 1
            loops.append((ends[at], ("loop", seen["loop"])))
        elif loops and isinstance(statement, form.Set) and isinstance(statement.value, form.Item):
            is_the_loops = statement.at == instructions[loops[-1][0]].statement.at
            member = statement.local.name if is_the_loops else None
        if name := _statement_name(statement):
            seen[name] += 1
        loop = loops[-1][1] if member or at in ends else None
        sets = statement if isinstance(statement, form.Set) else None
        known_as = name and (name, seen[name])
        sites.append(Site(len(loops), loop, member, sets, known_as, rolls_in(statement)))
        for to in following(at, one):
            if to > at:
                earlier[to] |= seen
    return sites


def _statement_name(statement: form.Statement) -> Hashable:
    """None if nothing in it can ask for an answer."""
    if isinstance(statement, form.Set) and isinstance(statement.value, form.Invoke):
        return "call", statement.value.action.name
    purposes = sorted({name for part in walk(statement) if (name := getattr(part, "purpose", ""))})
    if isinstance(statement, form.Change):
        counter, value = statement.counter, statement.value
        takes = isinstance(value, Chain) and value.first == Number(0)
        return "change", counter.fact.name, counter.written, statement.adds, takes, *purposes
    if isinstance(statement, form.Reroll) or form.has_effects(statement):
        return "test" if isinstance(statement, Jump) else "value", *purposes
    return None
