"""Checking what is looked up as the game plays: `row[n]`, `x.stat(name)` and `list.has(member)`."""

from forklore.events.values import replace
from forklore.sim.dice.syntax import Node, Number, chained
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import NUMBER, PERSON, TEXT, member_of
from forklore.sim.engine.language.check import paths, selections
from forklore.sim.engine.language.check.context import Context
from forklore.sim.engine.language.parse.tree import Mistake, start_of
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.warn.expressions import written_number


def has(context: Context, listed: Node, member: Node) -> Node:
    source = selections.members(context, listed)
    each = member_of(form.kind_of(source)) or NUMBER
    if member_of(each):
        raise Mistake("has() cannot look among lists")
    return form.Has(source, context.of_kind(member, each))


def stat(context: Context, written: Node, name: Node) -> Node:
    owner, key = context.of_kind(written, PERSON), context.of_kind(name, TEXT)
    stats, who = context.rules.names.stats, context.written(written).strip("'")
    if isinstance(key, form.Constant):
        if fold(key.value) not in stats:
            raise Mistake(form.no_case(key.value, stats), start_of(name))
        return paths.read(context, stats[fold(key.value)], owner, who)
    if form.has_effects(owner):
        raise Mistake("to look up a stat of someone who is picked here, first name them with 'let'")
    cases = tuple(paths.read(context, fact, owner, who) for fact in stats.values())
    return form.Switch(NUMBER, key, tuple(stats), cases, "")


def cell(context: Context, row: form.Row, listed: Node, index: Node) -> Node:
    keys, what = tuple(range(1, len(row.members) + 1)), context.written(listed) or "this row"
    if (at := written_number(index)) is None:
        return form.Switch(NUMBER, context.number(index), keys, row.members, what)
    if at not in keys:
        raise Mistake(form.no_case(at, keys, what), start_of(listed))
    return row.members[int(at) - 1]


def changed_cell(
    context: Context, at: int, cell: form.Switch, value: Node, adds: bool
) -> form.Block:
    """A change to one of a row, as a branch to a plain change of each."""
    index, amount = (form.Local(NUMBER, context.fresh(name)) for name in ("index", "amount"))

    def among(first: int, last: int) -> form.Block:
        if first == last:
            counter = cell.cases[first - 1]
            assert isinstance(counter, form.Read)
            return (form.Change(at, counter, amount, adds),)
        middle = (first + last) // 2
        lower = chained("<=", index, Number(middle)), among(first, middle)
        return (form.Branch(at, (lower,), among(middle + 1, last)),)

    checked = replace(cell, cases=tuple(map(Number, range(1, len(cell.cases) + 1))))
    return form.Set(at, index, checked), form.Set(at, amount, value), *among(1, len(cell.cases))
