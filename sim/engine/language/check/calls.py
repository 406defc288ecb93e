"""Checking a script's call of an action or of `every()`, and its arguments."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, TypeAlias

import attrs

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.dice.arithmetic import exactly
from forklore.sim.dice.syntax import Chain, Name, Node, Number, chained, walk
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.kinds import (
    REQUIRED,
    Expression,
    Field,
    choices_of,
    fields_of,
    is_subtype,
    unwrap,
)
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.versions import Languages
from forklore.sim.engine.core.actions import A_CARD, CHARACTER, GROUP, ROLES, Action, taken
from forklore.sim.engine.core.facts import CARD, DICE, NUMBER, PERSON, TEXT
from forklore.sim.engine.language.check.expressions import Checker, owner_of
from forklore.sim.engine.language.check.unrolled import as_dice
from forklore.sim.engine.language.parse import tree
from forklore.sim.engine.language.parse.tree import At, Mistake, bare, start_of
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.warn.expressions import written_number

Into: TypeAlias = Callable[[str], Any]
"""Opens a scope in which rolls take their purpose from the argument of this name."""

_VARIES: Any = object()


def invoked(checker: Checker, call: tree.Applied, into: Into) -> form.Invoke:
    action, doer = _action(checker, call)
    given = by_name(f"the action '{action.name}'", (*action.parameters, *ROLES), call.arguments)
    if doer is not None and given.setdefault("actor", doer) is not doer:
        raise Mistake("the actor is given twice", start_of(given["actor"]))
    roles, computed, fixed = [], [], {}
    for name, node in given.items():
        with into(name):
            if name in ROLES:
                roles.append((name, _person(checker, node)))
            elif (data := _as_data(checker, node, action.parameters[name])) is not _VARIES:
                fixed[name] = data
            else:
                computed.append((name, _computed(checker, node, action.parameters[name])))
    for role in ROLES:
        is_needed = role in action.parameters and action.parameters[role].default is REQUIRED
        if is_needed and role not in {*checker.given, *given}:
            how = f"x.{call.path.path}()" if role == "actor" else "target = x"
            raise Mistake(f"the action '{action.name}' needs its {role}, as in {how}")
    place = f"{checker.place}.{checker.fresh(action.name)[1:]}"
    binder = Binder(Languages.all(checker.language))
    arguments = checker.rules.arguments(action, fixed, place, binder, dict(computed))
    binder.finish(checker.rules)
    for problem in binder.problems:
        name = problem.place.removeprefix(f"{place}.").partition(".")[0]
        raise Mistake(problem.cause, start_of(given[name]) if name in given else None)
    kind = action.returns(checker.rules, given) if action.returns else None
    return form.Invoke(
        kind or NUMBER, action, arguments, tuple(roles), tuple(computed), bool(kind), checker.place
    )


def _action(checker: Checker, call: tree.Applied) -> tuple[Action, Node | None]:
    """`ana.check()`, `mutation.check()` or `ana.mutation.check()`."""
    rules, (*before, last) = checker.rules, call.path.path.split(".")
    spellings = rules.names.action_spellings
    name = spellings.get(fold(last), last.replace("_", "-"))
    homes = [*dict(rules.names.actions.get(name, ())), *rules.names.built_in(name)]
    systems = {fold(system): system for system in homes}
    is_local = len(before) == 1 and fold(before[0]) in checker.variables
    if before and fold(before[-1]) in systems and not is_local:
        name = f"{systems[fold(before.pop())]}.{name}"
        call = tree.Applied(call.owner, Name(".".join([*before, last]), call.path.start, 0), ())
    try:
        action = rules.action(name)
    except ForkloreError as error:
        if str(error).startswith("there is no action"):
            raise Mistake(f"there is no action '{last}'{suggest(last, spellings)}") from None
        raise Mistake(str(error)) from None
    if action.for_people:
        raise Mistake(f"'{action.name}' is for a person to record, and cannot be in a script")
    return action, owner_of(call) if before or call.owner else None


def by_name(taker: str, names: Iterable[str], arguments: tuple[Node, ...]) -> dict[str, Node]:
    known = {fold(name): name for name in names}
    given: dict[str, Node] = {}
    for node in arguments:
        argument = bare(node)
        if not isinstance(argument, tree.Argument):
            cause = f"an argument needs its name, as in {next(iter(known))} = ..."
            raise Mistake(cause, start_of(node))
        word = argument.name.path
        if fold(word) not in known:
            cause = f"{taker} takes no '{word}'{suggest(word, known)}"
            raise Mistake(cause, argument.name.start)
        if known[fold(word)] in given:
            raise Mistake(f"'{word}' is given twice", argument.name.start)
        given[known[fold(word)]] = argument.value
    return given


def _person(checker: Checker, node: Node) -> Node:
    quoted = bare(node)
    if not isinstance(quoted, tree.Quoted):
        return checker.of_kind(node, PERSON)
    characters = checker.rules.names.characters
    if fold(quoted.text) not in characters:
        cause = f"there is no character '{quoted.text}'{suggest(quoted.text, characters)}"
        raise Mistake(cause, start_of(node))
    return form.Constant(PERSON, characters[fold(quoted.text)])


def _as_data(checker: Checker, node: Node, field: Field) -> Any:
    """An argument as an entry would give it, unless it must be worked out."""
    kind, _ = unwrap(field.kind)
    if (own := taken(field)) and own.kind in (DICE, TEXT):
        return _VARIES  # the names in dice are the caller's, and a text may be misspelt
    match bare(node):
        case Number(bool(yes)) if kind is int:
            return int(yes)
        case Number(number):
            return number
        case tree.Quoted(text):
            checker.rules.names.read.add(fold(text))
            return text
        case tree.Listed(members):
            each = [_as_data(checker, one, Field(_item_of(kind))) for one in members]
            return _VARIES if any(one is _VARIES for one in each) else each
        case tree.Table(arguments) if attrs.has(kind):
            fields = fields_of(kind)
            given = by_name("this table", fields, arguments)
            table = {name: _as_data(checker, one, fields[name]) for name, one in given.items()}
            return _VARIES if any(one is _VARIES for one in table.values()) else table
        case Name(path) if kind is bool and fold(path) in ("true", "false"):
            return fold(path) == "true"
    if isinstance(node, At | Name) and is_subtype(kind, Expression):
        names = (one.path.partition(".")[0] for one in walk(node) if isinstance(one, Name))
        if not any(fold(name) in checker.variables for name in names):
            return checker.text[node.start : node.end]
    return _VARIES


def _item_of(kind: Any) -> Any:
    return next(iter(getattr(kind, "__args__", ())), None)


def _computed(checker: Checker, node: Node, field: Field) -> Node:
    kind, marks = unwrap(field.kind)
    if own := taken(field):
        return (
            as_dice(checker.unrolled(node)) if own.kind == DICE else checker.of_kind(node, own.kind)
        )
    if CHARACTER in marks or GROUP in marks:
        # A side may be given as text: `against = foe.side`.
        value = checker.value(node)
        return value if form.kind_of(value) == TEXT else checker.fitted(value, PERSON, node)
    if A_CARD in marks:
        return checker.of_kind(node, CARD)
    if kind is str or choices_of(kind):
        return checker.of_kind(node, TEXT)
    if kind is bool:
        return checker.truth(node)
    if is_subtype(kind, tuple):
        return checker.value(node)
    return checker.number(exactly(node) if kind is Fraction else node)


def every(checker: Checker, call: tree.Applied) -> Node:
    """`every(days = 6, first = 2)`, as arithmetic on `day`, which every engine knows already."""
    given = by_name("every()", ("days", "first"), call.arguments)
    if "days" not in given:
        raise Mistake("say how often, as in every(days = 7)")
    numbers = {name: _days(checker, name, node) for name, node in given.items()}
    period, first = numbers["days"], numbers.get("first", numbers["days"])
    day = checker.rules.names.fact(None, "day")
    assert day
    since = chained("-", form.Read(day.kind, day), first)
    has_begun = chained(">=", since, Number(0))
    is_due = chained("==", since, Chain(since, (("/", period), ("*", period))))
    return chained("and", has_begun, is_due)


def _days(checker: Checker, name: str, node: Node) -> Node:
    value, written = checker.number(node), written_number(node)
    if form.has_effects(value):
        cause = f"'{name}' cannot be rolled or chosen here; keep it in a counter"
        raise Mistake(cause, start_of(node))
    if written is not None and (written < 1 or written != int(written)):
        raise Mistake(f"'{name}' must be a whole number, 1 or more", start_of(node))
    return value
