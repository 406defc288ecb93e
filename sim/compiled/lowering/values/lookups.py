"""Lowering what is looked up as the game plays: `row[n]`, `x.stat(name)` and `list.has(member)`."""

from collections.abc import Callable, Collection, Sequence

from attrs import frozen

from forklore.sim.compiled.lowering.program import Exact, NotCompiled, Program, Reading
from forklore.sim.compiled.lowering.values.expressions import Scope, lowered, owner_of
from forklore.sim.dice.syntax import Node
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import TEXT
from forklore.sim.engine.language.typed import form


@frozen
class Column:
    """Reads a fact that has a place for each owner, from `at` on in an array."""

    array: str
    at: int

    def __call__(self, owner: str) -> str:
        return f"{self.array}[{self.at} + {owner}]"


@frozen(eq=False)
class TextLists:
    """Reads a fact that is a list of some `texts`. `lists` gives each owner's, from number 1 on."""

    program: Program
    texts: Collection[str]
    lists: Callable[[], Sequence[Sequence[str]]]

    def __call__(self, owner: str) -> str:
        program, width = self.program, len(self.texts) + 1
        table = self._table("members", lambda one: [len(one), *map(program.texts.__getitem__, one)])
        row, at = program.let(f"{owner} * {width}"), program.fresh()
        members = program.let(f"new_list({table}[{row}])")
        program.line(
            f"for {at} in range({table}[{row}]): push({members}, {table}[{row} + {at} + 1])"
        )
        return members

    def has(self, owner: str, text: str) -> str:
        table = self._table("has", lambda one: [0, *(text in one for text in self.texts)])
        which = self.program.by_text({one: at for at, one in enumerate(self.texts, 1)}, text)
        return f"{table}[{owner} * {len(self.texts) + 1} + {which}]"

    def _table(self, name: str, row_for: Callable[[Sequence[str]], list[int]]) -> str:
        def values() -> list[int]:
            rows = map(row_for, [(), *self.lists()])
            return [n for row in rows for n in (*row, *[0] * (len(self.texts) + 1 - len(row)))]

        return self.program.table((self, name), values)


def _reading(node: Node, scope: Scope) -> Reading | None:
    if not isinstance(node, form.Read):
        return None
    return scope.program.facts.get((node.fact.of, fold(node.fact.name)))


@lowered.register
def _has(node: form.Has, scope: Scope) -> str:
    program, reading = scope.program, _reading(node.source, scope)
    if isinstance(node.source, form.Read) and isinstance(reading, TextLists):
        return reading.has(owner_of(node.source, scope), program.let(scope.value(node.member)))
    mark = program.let("top")
    members, member = (program.let(scope.value(part)) for part in node.children())
    if isinstance(member, Exact):
        raise NotCompiled("it looks for a fraction in a list")
    found = program.let(f"count_of({members}, {member}) != 0")
    program.line(f"top = {mark}")
    return found


@lowered.register
def _switch(node: form.Switch, scope: Scope) -> str:
    """A case that is a column is read by its place. Any other is below 0, and has code of its own."""
    program, array, owned = scope.program, "", None
    codes, others = dict[str | int, int](), list[Node]()
    for key, case in zip(node.keys, node.cases, strict=True):
        reading = _reading(case, scope)
        if (
            isinstance(case, form.Read)
            and isinstance(reading, Column)
            and array in ("", reading.array)
        ):
            codes[key], array, owned = reading.at + 1, reading.array, case
        else:
            others.append(case)
            codes[key] = -len(others)
    if form.kind_of(node.key) == TEXT:
        named = {str(key): code for key, code in codes.items()}
        code = program.let(program.by_text(named, scope.value(node.key), fold))
    else:
        index, first = program.let(scope.whole(node.key, "floor")), program.data(codes.values())
        code = program.let(
            f"numbers[{first - 1} + {index}] if {index} > 0 and {index} <= {len(codes)} else 0"
        )
    program.line(f"if not {code}: hand_over()")
    value = program.let("0")
    if owned:
        with program.block(f"if {code} > 0"):
            program.line(f"{value} = {array}[{code} - 1 + {owner_of(owned, scope)}]")
    if others:
        with program.block(f"if {code} < 0"):
            for at in program.cases(code, -1, -len(others)):
                program.line(f"{value} = {scope.whole(others[-at - 1])}")
    return value
