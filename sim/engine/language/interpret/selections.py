"""Interpreting selections and choices."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import Any, TypeAlias

from forklore.sim.dice.syntax import Node, bounded
from forklore.sim.engine.core.facts import CARD
from forklore.sim.engine.core.step import Sees, Step
from forklore.sim.engine.core.trail import member_name
from forklore.sim.engine.language.interpret.expressions import Env, Evaluate, evaluator, looks_of
from forklore.sim.engine.language.interpret.rolls import PURPOSE
from forklore.sim.engine.language.typed import form

Scored: TypeAlias = Iterator[tuple[Any, Any]]
"""Each member for which the condition holds, and its score."""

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
    found = _finder(node)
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


def _finder(node: form.Select) -> Callable[[Any, Env], Scored]:
    source, name = evaluator(node.source), node.member.name
    holds = node.condition and _for_the_member(node.condition, name)
    score = node.score and _for_the_member(node.score, name)

    def found(view: Any, env: Env) -> Scored:
        looks = looks_of(view, env)
        for member in source(view, env):
            looks.count += 1
            env[name] = member
            if not holds or holds(view, env):
                yield member, score(view, env) if score else member

    return found


def _for_the_member(part: Node, name: str) -> Evaluate:
    """A condition or a score. On the trail, what it rolls belongs to the member."""
    value = evaluator(part)

    def with_trail(step: Step, env: Env) -> Any:
        back = step.trail and step.trail.enter((name, member_name(env[name])))
        found = value(step, env)
        if back:
            step.back_to(back)
        return found

    return with_trail if form.has_effects(part) else value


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
