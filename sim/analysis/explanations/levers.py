"""Which numbers and rules matter: each number moved a step, and each rule turned off."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve, field, frozen

from forklore.events.errors import ForkloreError, Hinted
from forklore.events.storage.store import MAIN
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import Source, StartingPoint
from forklore.sim.analysis.explanations.effects import (
    Effect,
    Figure,
    Variant,
    affordable_runs,
    effects_of,
)
from forklore.sim.analysis.explanations.moves import (
    Written,
    likeliest_first,
    moves_in,
    readable,
    rules_in,
)
from forklore.sim.campaign.stored.timeline import Path, Point, opened
from forklore.sim.engine.config.problems import ScenarioWarning
from forklore.sim.engine.loading.inheritance.inherited_changes import with_inherited
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario

_FEW_RUNS, _FEWEST_RUNS = 500, 100
_MOST_NAMED = 3
_FEWEST_CHANGES, _LETTERS_TO_READ = 40, 7_000_000
"""Each variant reads and lowers the whole scenario again. So many letters take about a minute."""


@frozen(kw_only=True)
class Measured:
    """What a change adds to the metric, over so many `runs`. `label` is its name in words.

    Unless it is `clear`, it cannot be told from zero. All the intervals of one answer hold together.
    """

    label: str
    delta: float
    ci: tuple[float, float]
    clear: bool
    runs: int


@frozen(kw_only=True)
class Lever(Measured):
    """`added` is the 1 or -1 that the step adds to a formula. It is 0 for a plain number."""

    setting: str
    from_: Written
    to: Written
    added: int = field(default=0, metadata={"json": False})


@frozen(kw_only=True)
class RuleOff(Measured):
    name: str


@frozen(kw_only=True)
class WhatMatters:
    """Both lists have the largest first. `left_out` has why each other change was not played."""

    metric: str
    levers: tuple[Lever, ...] = ()
    rules: tuple[RuleOff, ...] = ()
    left_out: dict[str, str] = field(factory=dict)
    notes: tuple[str, ...] = ()


def what_matters(
    source: Source,
    options: BatchOptions,
    *,
    metric: str | None = None,
    settings: Mapping[str, object] | None = None,
    branch: str = MAIN,
    at: Point = "end",
    sparing: bool = False,
    every_lever: bool = False,
    unreached: Sequence[str] = (),
) -> WhatMatters:
    """`options.runs` is the most for any one change. If it is `sparing`, so is the default, and
    too few to show anything are not played. Call it inside `with options.workers`.

    Without `every_lever`, a large game has only so many changes tried, and those to what is
    `unreached` come last.
    """
    base = StartingPoint.of(source, settings, branch, at)
    metric = base.main_metric(metric)
    figure = Figure(metric, "pooled" if metric in base.quotients else "mean")
    rules = Rulebook.of(base.game(0).world if base.logged else base.world)
    moves, names = list(moves_in(rules)), rules_in(rules)
    ups = {one.setting: one.to for one in reversed(moves)}
    skipped: list[str] = []
    most = max(_FEWEST_CHANGES, _LETTERS_TO_READ // len(base.scenario))
    if (every := len(moves) + len(names)) > most and not every_lever:
        kept = set(likeliest_first(rules, moves, names, unreached)[:most])
        moves, names = [one for one in moves if one in kept], [one for one in names if one in kept]
        some = f"Of the {every:,} changes to this game's numbers and rules, only {most} were tried."
        skipped.append(Hinted(some, "Give --every-lever to try them all."))
    changes: list[tuple[str, object]] = [(move.setting, move.to) for move in moves]
    changes += [(f"{name}.enabled", False) for name in names]
    if sparing and options.runs and options.runs < _FEWEST_RUNS:
        few = f"Numbers and rules are tried only with {_FEWEST_RUNS} runs or more."
        return WhatMatters(metric=figure.metric, notes=(few,) * bool(changes))
    runs = (not sparing and options.runs) or affordable_runs(base, len(changes), options.engine)
    if not runs:
        skipped.clear()
        changes, runs = changes[len(moves) :], affordable_runs(base, len(names), options.engine)
        what = "its numbers" if runs or not names else "its numbers and rules"
        skipped.append(Hinted(f"This game is too slow to try {what} unasked.", "Give --runs."))
    if not (runs and changes):
        return WhatMatters(metric=figure.metric, notes=tuple(skipped))
    runs = min(runs, options.runs or runs)
    if isinstance(source, Scenario):
        variants: dict[Any, Variant] = {one: partial(_changed, base, *one) for one in changes}
    else:
        variants = dict(_futures(source, branch, at, settings or {}, changes))
    each, notes = effects_of([*variants.values()], base, [figure], runs, options)
    effects = dict(zip(variants, each, strict=True))
    found = {change: one for change, one in effects.items() if one.deltas}
    levers = [
        Lever(
            setting=path,
            from_=now,
            to=to,
            added=isinstance(to, str) * (1 if to == ups[path] else -1),
            **_told(path, found[path, to]),
        )
        for path, now, to in moves
        if (path, to) in found
    ]
    turned_off = [
        RuleOff(name=name, **_told(name, found[change]))
        for name in names
        if (change := (f"{name}.enabled", False)) in found
    ]
    notes += _cut_short([_spelled(*change) for change, one in found.items() if one.cut_short])
    if variants and runs < _FEW_RUNS and runs != options.runs:
        few = f"Each change had at most {runs} runs, which show only large effects."
        notes.append(Hinted(few, "Give more --runs."))
    return WhatMatters(
        metric=figure.metric,
        levers=tuple(sorted(levers, key=lambda one: -abs(one.delta))),
        rules=tuple(sorted(turned_off, key=lambda one: -abs(one.delta))),
        left_out={
            _spelled(*change): one.fault or f"{figure.metric} has no value"
            for change, one in effects.items()
            if not one.deltas
        },
        notes=(*skipped, *notes),
    )


def _told(path: str, effect: Effect) -> dict[str, Any]:
    [delta] = effect.deltas.values()
    figures = {"delta": delta.value, "ci": delta.ci, "clear": delta.excludes_zero}
    return {"label": readable(path), "runs": effect.runs, **figures}


def _cut_short(changes: list[str]) -> list[str]:
    more = f" and {len(changes) - _MOST_NAMED} more" * (len(changes) > _MOST_NAMED)
    named = ", ".join(changes[:_MOST_NAMED])
    return [f"With {named}{more}, a cap cut runs short, which count as they stood."] * bool(changes)


def _spelled(path: str, value: object) -> str:
    return f"{path}={'false' if value is False else value}"


def _changed(base: StartingPoint, path: str, value: object) -> StartingPoint:
    """The path is the scenario's own, so no time goes on looking for a slip in it."""
    rules = Rulebook.of(base.world)
    changed = Rulebook(with_inherited(rules.data, {path: value}, rules.in_full), rules.catalogue)
    return evolve(StartingPoint.of(Scenario("", changed)), files=base.files)


def _futures(
    campaign: Path,
    branch: str,
    at: Point,
    settings: Mapping[str, object],
    changes: list[tuple[str, object]],
) -> Iterator[tuple[tuple[str, object], StartingPoint]]:
    """For each change that a fork could still make there."""
    with opened(campaign, branch) as timeline, warnings.catch_warnings():
        warnings.simplefilter("ignore", ScenarioWarning)
        seq = timeline.resolve(at)
        for path, value in changes:
            try:
                start = StartingPoint.at(timeline, seq, {**settings, path: value})
            except ForkloreError:
                continue
            yield (path, value), start
