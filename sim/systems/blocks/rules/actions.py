"""The rules around an action: those before it, one instead of it, and those after it.

Meanwhile the step's scope has the action's roles, its `args` and its `result`, so a frame keeps them.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, TypeAlias

from forklore.sim.dice.syntax import MAX_NESTING
from forklore.sim.engine.config.kinds import unwrap
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import ROLES, Paused
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.facts import NUMBER, member_of
from forklore.sim.engine.core.watch import PLAYING, is_owner
from forklore.sim.engine.kit import Event, ForkloreError, Outcome, Refused, Step
from forklore.sim.engine.language.interpret.calls import as_argument, as_written
from forklore.sim.systems.blocks.rules.conditions.rules import begin_count, end_count, timed_by
from forklore.sim.systems.blocks.rules.names import ARGS, RESULT
from forklore.sim.systems.blocks.rules.order import Turn, play, set_off, watchers_of
from forklore.sim.systems.blocks.rules.settings import triggers
from forklore.sim.systems.blocks.rules.subjects import Watched, action_named, as_read

REPLACING = "#instead"
"""In the scope of an `instead` rule: the call that plays the action's own body."""

Body: TypeAlias = Callable[[Step], Outcome]
Left: TypeAlias = Sequence[Sequence[Any]]
"""The turns that are still to come."""


def around(watched: Watched, step: Step, given: dict[str, Any], roles: Scope | None) -> Outcome:
    """A system that does its own action gives the `roles`, and then no rule ends the step."""
    outer, action = step.scope, watched.action
    if roles is None and outer.get(REPLACING) == _call(watched, outer):
        return step.and_settle(_in_scope, {**outer, REPLACING: None}, partial(action.run, **given))
    args = {
        ARGS + fold(name): as_read(kind, given.get(name, action.parameters[name].default))
        for name, kind in watched.args.items()
    }
    step.scope = {**outer, **(roles or {}), **args}
    try:
        before = _set_off(step, "before", watched)
        timed = timed_by(step, ("before", watched.name), step.actor)
        timed += timed_by(step, ("after", watched.name), step.actor)
        if before or timed or _set_off(step, "instead", watched):
            _try(step, outer, partial(action.run, **given))
        begin_count(step, timed)
        must_stand = bool(before or timed) and not action.passive and _can_act(step, watched)
        body = partial(_body, watched, outer, given, args)
        return _before(step, watched, before, must_stand, body, can_pause=roles is None)
    finally:
        step.scope = outer


def _before(
    step: Step, watched: Watched, left: Left, must_stand: bool, body: Body, can_pause: bool
) -> Outcome:
    """A built-in action's arguments may be scripts, which no frame could keep until it begins."""
    for at, link in enumerate(left, 1):
        was_played, outcome = _play(step, link, can_pause and watched.is_scenarios)
        if isinstance(outcome, Paused):
            rest = _to_store(left[at:])
            return step.then(
                outcome, _go_on_before, action=watched.name, left=rest, must_stand=must_stand
            )
        if was_played:
            _take_changes(step, watched)
    has_counted = step.and_settle(end_count, ("before", watched.name))
    if must_stand and not _can_act(step, watched):
        end_count(step, ("after", watched.name), by=0)
        step.returned = None
        return None
    try:
        outcome = _instead_or(step, watched, body, can_pause)
    except Refused as refusal:
        has_counted |= end_count(step, ("after", watched.name), by=0)
        if not (left or has_counted):
            raise
        step.give_up(watched.action, refusal)  # what the rules did stands, whoever asked
        step.returned = None
        return None
    if ("after", watched.name) not in watchers_of(step.rules):
        return outcome
    return step.then(outcome, _acted, action=watched.name, can_pause=can_pause)


@triggers.stage("before")
def _go_on_before(step: Step, _: bool | None, action: str, left: Left, must_stand: bool) -> Outcome:
    watched = action_named(step.rules, action)
    _take_changes(step, watched)
    body = partial(_body, watched, step.scope, {}, {})
    try:
        return _before(step, watched, left, must_stand, body, can_pause=True)
    except Refused as refusal:
        step.give_up(watched.action, refusal)
        return None


def _instead_or(step: Step, watched: Watched, body: Body, can_pause: bool) -> Outcome:
    for link in _set_off(step, "instead", watched):
        was_played, outcome = _play(step, link, can_pause, _call(watched, step.scope))
        if was_played:
            return outcome
    step.returned = None
    return step.and_settle(body)


def _body(
    watched: Watched, scope: Scope, given: Mapping[str, Any], args: Scope, step: Step
) -> Outcome:
    """With the arguments as the rules have left them, where they are no longer these `args`."""
    now = {name: ARGS + fold(name) for name in watched.args}
    changed = {
        name: _fitted(step, watched, name, step.scope[key])
        for name, key in now.items()
        if key in step.scope and (key not in args or step.scope[key] != args[key])
    }
    return _in_scope(step, scope, partial(watched.action.run, **{**given, **changed}))


def _fitted(step: Step, watched: Watched, name: str, value: Any) -> Any:
    field = watched.action.parameters[name]
    if watched.is_scenarios:
        return value
    if value is None:
        raise Refused(f"there is no {name}")
    if watched.args[name] == NUMBER:
        return bool(value) if unwrap(field.kind)[0] is bool else as_argument(name, field, value)
    as_written(step, name, field, value, step.rules.languages.at(name))
    return value


@triggers.stage("acted")
def _acted(step: Step, success: bool | None, action: str, can_pause: bool) -> Outcome:
    watched, returned = action_named(step.rules, action), step.returned
    result = _result(step, watched, success, returned)
    step.scope = {**step.scope, RESULT: result}
    can_pause = can_pause and not member_of(watched.result(step.rules) or "")
    return _after(step, watched, _set_off(step, "after", watched), success, returned, can_pause)


def _after(
    step: Step, watched: Watched, left: Left, success: bool | None, returned: Any, can_pause: bool
) -> Outcome:
    for at, link in enumerate(left, 1):
        was_played, outcome = _play(step, link, can_pause)
        if isinstance(outcome, Paused):
            kept = {"left": _to_store(left[at:]), "was": success, "returned": returned}
            return step.then(outcome, _go_on_after, action=watched.name, **kept)
        if was_played:
            step.scope = {**step.scope, RESULT: step.ended_in[RESULT]}
    step.and_settle(end_count, ("after", watched.name))
    result = step.scope[RESULT]
    if result != _result(step, watched, success, returned):
        success, returned = bool(result), result if watched.result(step.rules) else returned
    step.returned = returned
    return success


@triggers.stage("after")
def _go_on_after(
    step: Step, _: bool | None, action: str, left: Left, was: bool | None, returned: Any
) -> Outcome:
    step.scope = {**step.scope, RESULT: step.ended_in[RESULT]}
    return _after(step, action_named(step.rules, action), left, was, returned, can_pause=True)


def _result(step: Step, watched: Watched, success: bool | None, returned: Any) -> Any:
    """What its caller would get."""
    kind = watched.result(step.rules)
    if kind and (returned is not None or kind != NUMBER):
        return as_read(kind, returned)
    return int(success is True)


def _play(
    step: Step, link: Sequence[Any], can_pause: bool, replacing: str | None = None
) -> tuple[bool, Outcome]:
    """A rule has at hand what the action has, and nothing of the caller's but the rules playing."""
    at_hand = {
        name: value
        for name, value in step.scope.items()
        if name in (*ROLES, RESULT, PLAYING) or name.startswith(ARGS)
    }
    at_hand |= {REPLACING: replacing} if replacing else {}
    return play(step, Turn(*link), at_hand, can_pause)


def _to_store(left: Left) -> Left:
    return tuple(tuple(turn) if Turn(*turn).source else tuple(turn[:2]) for turn in left)


def _take_changes(step: Step, watched: Watched) -> None:
    names = (ARGS + fold(name) for name in watched.args)
    changes = {name: step.ended_in[name] for name in names if name in step.ended_in}
    step.scope = {**step.scope, **changes}


def _set_off(step: Step, trigger: str, watched: Watched) -> list[Turn]:
    return set_off(step, (trigger, watched.name), step.actor, step.scope.get("target"))


def _call(watched: Watched, scope: Scope) -> str:
    return f"{watched.name} {scope.get('actor') or ''} {scope.get('target') or ''}"


def _can_act(step: Step, watched: Watched) -> bool:
    actor = step.actor
    return not actor or not watched.action.unable(step, actor) or is_owner(step.scope, actor)


def _in_scope(step: Step, scope: Scope, body: Body) -> Outcome:
    outer, step.scope = step.scope, scope
    try:
        return body(step)
    finally:
        step.scope = outer


class _Begun(Exception):
    pass


class _Trial(Step):
    """It stops where an action first does anything, by when it has had its chance to refuse."""

    def emit(self, event: Event) -> NoReturn:
        raise _Begun

    def ask(self, request: object) -> NoReturn:
        raise _Begun

    def runaway(self) -> NoReturn:
        raise _Begun


def _try(step: Step, scope: Scope, body: Body) -> None:
    """Raise the action's refusal now, so that it sets no rule off."""
    trial = _Trial(step, step.answers)
    trial.scope, trial.depth = scope, MAX_NESTING  # so a script stops it, too
    with suppress(_Begun):
        try:
            body(trial)
        except Refused:
            raise
        except ForkloreError:
            pass  # the rules may yet mend its arguments, and if not, it fails in earnest
