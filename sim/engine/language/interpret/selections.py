"""Interpreting selections and choices."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from operator import itemgetter
from typing import Any, TypeAlias

from forklore.sim.dice.syntax import bounded
from forklore.sim.engine.core.facts import CARD
from forklore.sim.engine.core.step import Sees, Step
from forklore.sim.engine.language.interpret.expressions import Env, Evaluate, evaluator, looks_of
from forklore.sim.engine.language.interpret.rolls import PURPOSE
from forklore.sim.engine.language.typed import form

Scored: TypeAlias = Iterator[tuple[Any, Any]]
"""Each member for which the condition holds, and its score."""
Named: TypeAlias = Iterator[tuple[Any, Any, Hashable]]
"""Also its name on the trail, to which what is rolled for it belongs."""

_PLAIN: dict[str, Callable[[Scored], Any]] = {
    "count": lambda found: sum(1 for _ in found),
    "any": lambda found: next(found, None) is not None,
    "sum": lambda found: bounded(sum(score for _, score in found)),
    "max": lambda found: max((score for _, score in found), default=0),
    "min": lambda found: min((score for _, score in found), default=0),
}
_IN_ORDER: dict[str, Callable[[Scored], Any]] = {
    "first": lambda found: next(found, (None,))[0],
    "list": lambda found: tuple([member for member, _ in found]),
}


@evaluator.register
def _select(node: form.Select) -> Evaluate:
    found, named = _finders(node)
    select = _selector(node, found)
    select_on_trail = _selector(node, lambda step, env: (one[:2] for one in named(step, env)))

    def list_on_trail(step: Step, env: Env) -> tuple[Any, ...]:
        rows = sorted(named(step, env), key=lambda one: one[1] if node.score else 0, reverse=True)
        members = tuple([member for member, _, _ in rows])
        assert step.trail
        step.trail.name_members(node.member.name, members, [name for _, _, name in rows])
        return members

    on_trail = list_on_trail if node.how == "list" else select_on_trail
    return lambda view, env: (on_trail if getattr(view, "trail", None) else select)(view, env)


def _selector(node: form.Select, found: Callable[[Any, Env], Scored]) -> Evaluate:
    if node.how in _PLAIN or (node.how in _IN_ORDER and not node.score):
        settle = (_PLAIN | _IN_ORDER)[node.how]
        return lambda view, env: settle(found(view, env))
    if node.how in _IN_ORDER:
        settle, score = _IN_ORDER[node.how], itemgetter(1)
        return lambda view, env: settle(iter(sorted(found(view, env), key=score, reverse=True)))

    def picked(step: Step, env: Env) -> Any:
        scored = list(found(step, env))
        options = _as_options([member for member, _ in scored], node.member.kind)
        named = [(options[member], score if node.score else 0) for member, score in scored]
        if not named:
            return None
        members = {option: member for member, option in options.items()}
        purpose = node.purpose or env[PURPOSE]
        if node.how == "random":
            return members[_at_random(step, purpose, named)]

        def sees(option: str) -> Env:
            return {**env, node.member.name: members[option]}

        return members[_by_choice(step, purpose, named, node.site, sees)]

    return picked


def _finders(
    node: form.Select,
) -> tuple[Callable[[Any, Env], Scored], Callable[[Step, Env], Named]]:
    """For plain play, and for a trail."""
    source, name = evaluator(node.source), node.member.name
    holds, score = (part and evaluator(part) for part in (node.condition, node.score))
    rolls = any(part and form.has_effects(part) for part in (node.condition, node.score))

    def found(view: Any, env: Env) -> Scored:
        looks = looks_of(view, env)
        for member in source(view, env):
            looks.count += 1
            env[name] = member
            if not holds or holds(view, env):
                yield member, score(view, env) if score else member

    def named(step: Step, env: Env) -> Named:
        trail, looks, members = step.trail, looks_of(step, env), tuple(source(step, env))
        assert trail
        is_a_range = isinstance(node.source, form.Span)
        names = members if is_a_range else trail.names_in(form.local_of(node.source), members)
        for member, known_as in zip(members, names, strict=True):
            looks.count += 1
            env[name] = member
            back = rolls and trail.enter((name, known_as))
            is_found = not holds or holds(step, env)
            value = score(step, env) if score and is_found else member
            if back:
                step.back_to(back)
            if is_found:
                yield member, value, known_as

    return found, named


def _as_options(members: list[Any], kind: str) -> dict[Any, str]:
    """What the log calls each. A card goes without its deck, unless that would confuse two."""
    short = {one: str(one).split("/", 1)[-1] for one in members} if kind == CARD else {}
    if short and len(set(short.values())) == len(short):
        return short
    return {one: str(+one if isinstance(one, bool) else one) for one in members}


def _at_random(step: Step, purpose: str, options: list[tuple[str, Any]]) -> str:
    weights = Counter(name for name, _ in options)
    return step.pick(weights, purpose, step.actor) if len(weights) > 1 else options[0][0]


def _by_choice(
    step: Step, purpose: str, options: list[tuple[str, Any]], site: str, sees: Sees
) -> str:
    best = max(score for _, score in options)
    liked: Mapping[str, int] = {name: 1 for name, score in options if score == best}
    return step.choose(purpose, step.actor, list(dict(options)), liked, sees=sees, site=site)


@evaluator.register
def _choose(node: form.Choose) -> Evaluate:
    names = [option.name for option in node.options]
    options = [
        (one.name, one.condition and evaluator(one.condition), one.score and evaluator(one.score))
        for one in node.options
    ]

    def chosen(step: Step, env: Env) -> int:
        scored = [
            (name, score(step, env) if score else 0)
            for name, is_open, score in options
            if not is_open or is_open(step, env)
        ]
        if not scored:
            return 0
        return names.index(_by_choice(step, node.purpose, scored, node.site, lambda _: env)) + 1

    return chosen
