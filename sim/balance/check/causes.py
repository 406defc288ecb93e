"""Why a check failed: each change since the baseline is put back alone, on the same luck."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from attrs import frozen

from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.effects import Effect, Figure, effects_of, runs_in_all
from forklore.sim.analysis.explanations.profile.moved import MovedFlow, moved_flows
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.balance.check.baseline import game_settings
from forklore.sim.balance.check.drift import Drifts
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.config.versions import Languages
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of

_BASELINES_AFFORDED = 6
"""The interpreter plays at most so many times a baseline's runs, for all the changes together."""

_FEWEST_RUNS = 100
_RUNS_THAT_SHOW_THE_CODE, _RUNS_THAT_SHOW_THE_FLOWS = 150, 300

_Keys: TypeAlias = tuple[str, ...]


@frozen(kw_only=True)
class Cause:
    """`delta` is today's `stat` of the metric, less that with the `change` put back.

    It is put back `together_with` other changes, if the scenario is unsound without that.
    """

    change: str
    metric: str
    stat: str
    delta: float
    ci: tuple[float, float]
    together_with: tuple[str, ...] = ()


@frozen(kw_only=True)
class LeftOver:
    """What all the changes do together, beyond the sum of their causes."""

    metric: str
    stat: str
    delta: float
    ci: tuple[float, float]


class Blame(NamedTuple):
    """As a `CheckReport` has them."""

    causes: tuple[Cause, ...]
    left_over: tuple[LeftOver, ...]
    not_put_back: dict[str, str]
    code_changed: bool
    flows: tuple[MovedFlow, ...] = ()


def blame(drifts: Drifts, figures: Sequence[Figure], has_drifted: bool) -> Blame:
    """For the figures that failed. All the intervals hold together."""
    now, then, baseline = drifts.now, drifts.then, drifts.baseline
    is_sound = then is not now
    today = game_settings(now.scenario)
    before = game_settings(then.scenario) if is_sound else baseline.settings
    changed = list(_differences(before, today))
    code_changed = is_sound and not _repeats(drifts, thoroughly=has_drifted and not changed)
    if not (changed and figures):
        return Blame((), (), {}, code_changed)

    def put_back(some: Sequence[_Keys]) -> StartingPoint:
        data = reduce(lambda data, keys: _with_former(data, before, keys), some, today)
        former = {".".join(keys): _at(before, keys) for keys in some}
        languages = rules_of(now.scenario).languages.after(former, baseline.language)
        return _start(now.scenario, data, languages)

    removed = [keys for keys in changed if _at(today, keys) is None]
    starts, unsound = _sound_groups(changed, removed, put_back)
    variants = [*starts.values(), *[then.start] * (is_sound and len(starts) > 1)]
    runs = _runs(baseline.runs, len(variants), now.batch.may_compile)
    each, _ = effects_of(variants, now.start, figures, runs, now.batch.options)
    flow_runs = runs if now.batch.may_compile else min(runs, _RUNS_THAT_SHOW_THE_FLOWS)
    effects = dict(zip(starts, each, strict=False))
    faults = {keys: one.fault for group, one in effects.items() for keys in group if one.fault}
    return Blame(
        causes=tuple(sorted(_causes(effects), key=lambda one: -abs(one.delta))),
        left_over=tuple(_left_over(each[-1], each[:-1]) if len(each) > len(starts) else ()),
        not_put_back={".".join(keys): why for keys, why in (unsound | faults).items()},
        code_changed=code_changed,
        flows=moved_flows(then.start, now.start, flow_runs, now.batch.options) if is_sound else (),
    )


def _sound_groups(
    changed: list[_Keys], removed: list[_Keys], put_back: Callable[[Sequence[_Keys]], StartingPoint]
) -> tuple[dict[tuple[_Keys, ...], StartingPoint], dict[_Keys, str]]:
    """Each change alone, if it can be. The rest go together, with what they need, or are unsound."""
    starts: dict[tuple[_Keys, ...], StartingPoint] = {}
    unsound: dict[_Keys, str] = {}
    for keys in changed:
        try:
            starts[keys,] = put_back([keys])
        except InvalidScenario as error:
            unsound[keys] = error.problems[0].cause
    alone = [[keys] for keys in changed if keys not in unsound]
    for needed in (
        ([], *alone, [keys for keys in removed if keys not in unsound]) if unsound else ()
    ):
        with suppress(InvalidScenario):
            group = {(*needed, *unsound): put_back([*needed, *unsound])}
            return {some: one for some, one in starts.items() if some[0] not in needed} | group, {}
    return starts, unsound


def _repeats(drifts: Drifts, thoroughly: bool) -> bool:
    """Whether the baseline's own settings still play as they did."""
    baseline, then = drifts.baseline, drifts.then
    sizes = [min(baseline.runs, _RUNS_THAT_SHOW_THE_CODE)]
    sizes += [baseline.runs] * (thoroughly or then.batch.may_compile)
    return all(baseline.is_repeated_by(then, size) for size in sizes)


def _runs(runs: int, variants: int, is_compiled: bool) -> int:
    if is_compiled or not variants:
        return runs
    afforded = runs * _BASELINES_AFFORDED * runs // runs_in_all(variants, runs)
    return min(runs, max(afforded, _FEWEST_RUNS))


def _causes(effects: Mapping[tuple[_Keys, ...], Effect]) -> Iterator[Cause]:
    for group, effect in effects.items():
        first, *rest = map(".".join, group)
        for (metric, stat), undone in effect.deltas.items():
            done = Estimate.certain(0.0).minus(undone)
            yield Cause(
                change=first,
                metric=metric,
                stat=stat,
                delta=done.value,
                ci=done.ci,
                together_with=tuple(rest),
            )


def _left_over(whole: Effect, parts: Sequence[Effect]) -> Iterator[LeftOver]:
    for figure, undone in whole.deltas.items():
        each = (part.deltas[figure] for part in parts if figure in part.deltas)
        left = Estimate.certain(0.0).minus(reduce(Estimate.minus, each, undone))
        yield LeftOver(metric=figure.metric, stat=figure.stat, delta=left.value, ci=left.ci)


def _differences(before: Any, today: Any, keys: _Keys = ()) -> Iterator[_Keys]:
    """A table that only one side has is one change."""
    if isinstance(before, dict) and isinstance(today, dict):
        for key in before | today:
            yield from _differences(before.get(key), today.get(key), (*keys, key))
    elif before != today:
        yield keys


def _at(data: Any, keys: _Keys) -> Any:
    return reduce(lambda table, key: table.get(key), keys, data)


def _with_former(today: dict[str, Any], before: dict[str, Any], keys: _Keys) -> dict[str, Any]:
    """What was removed goes back to its place, since characters act in their order."""
    key, *inner = keys
    if inner:
        return today | {key: _with_former(today[key], before[key], (*inner,))}
    if key not in before:
        return {name: value for name, value in today.items() if name != key}
    if key in today:
        return today | {key: before[key]}
    earlier, items = [*before][: [*before].index(key)], [*today.items()]
    at = max((at for at, name in enumerate(today, 1) if name in earlier), default=0)
    return dict([*items[:at], (key, before[key]), *items[at:]])


def _start(like: Scenario, data: dict[str, Any], languages: Languages) -> StartingPoint:
    rules = Rulebook(data | languages.as_tables, rules_of(like).catalogue)
    return StartingPoint.of(Scenario(like.name, rules))
