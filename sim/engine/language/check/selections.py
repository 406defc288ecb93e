"""Checking a selection, such as `count(x in LIST if CONDITION by SCORE)`."""

from typing import get_args

from forklore.sim.dice.syntax import Node
from forklore.sim.engine.core.facts import FOUND, NUMBER, PERSON, ROLL, a, list_of, member_of
from forklore.sim.engine.language.check.context import Context
from forklore.sim.engine.language.check.paths import reading
from forklore.sim.engine.language.parse.tree import Mistake, Selection, start_of
from forklore.sim.engine.language.typed.form import How, Read, Select, kind_of
from forklore.sim.engine.language.warn import expressions

FUNCTIONS: tuple[How, ...] = get_args(How)
PICKS: tuple[How, ...] = ("first", "random", "choose")


def members(context: Context, written: Node) -> Node:
    """A list. A roll stands for its kept dice."""
    source = context.value(written)
    if kind_of(source) == ROLL:
        return reading(context, source, "dice", start_of(written))
    if not member_of(kind_of(source)):
        what, kind = context.written(written) or "this", kind_of(source)
        hint = "; to count up to it, write 1..N" * (kind == NUMBER)
        raise Mistake(f"{what} is {a(kind)}, where a list is needed{hint}", start_of(written))
    return source


def selected(context: Context, how: How, selection: Selection) -> Select:
    source = members(context, selection.source)
    each = member_of(kind_of(source)) or NUMBER
    with context.within(roller=context.roller):
        member = context.declare(selection.name, each).local
        if each == PERSON:
            context.roller = member
        condition = selection.condition and context.truth(selection.condition)
        score = selection.score and scored(context, selection.score)
        one = FOUND if each == NUMBER else each
        kind = {"list": list_of(each), "first": one, "random": one, "choose": one}.get(how, NUMBER)
        select = Select(kind, how, source, member, condition, score, context.purpose)
        if how == "choose":
            select = context.rules.strategy.selection(context, select, selection)
    _check_use(how, each, selection)
    _warn_of_standing_only(context, source, selection)
    return select


def scored(context: Context, score: Node) -> Node:
    if cause := expressions.quotient_as_score(score):
        context.refuse(cause, score)
    return context.number(score)


def _check_use(how: How, each: str, selection: Selection) -> None:
    if selection.score and how in ("count", "any", "random"):
        cause = f"{how}() takes no notice of order, so leave out its 'by'"
        raise Mistake(cause, start_of(selection.score))
    if not selection.score and how in ("sum", "max", "min") and each != NUMBER:
        name = selection.name.path
        raise Mistake(f"say what {how}() is of, as in {how}({name} in ... by {name}.level)")
    if member_of(each) and how in PICKS:
        raise Mistake(f"{how}() cannot pick among lists; pick a number, and use it as an index")


def _warn_of_standing_only(context: Context, source: Node, selection: Selection) -> None:
    if not (selection.condition and isinstance(source, Read)):
        return
    has_more = context.rules.names.fact(source.fact.of, f"{source.fact.name}.all")
    if has_more and expressions.needs_them_down(selection.condition, selection.name.path):
        cause = "this never holds, since the list has only the standing; add .all to the list"
        context.warn(cause, selection.condition)
