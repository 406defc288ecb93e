"""Why a game turns out as it does: its profile, and the numbers and rules that matter."""

from collections.abc import Callable, Mapping
from typing import Unpack

from attrs import asdict, evolve, field, frozen

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.sim.analysis.batches.default_runs import typical_length, usual_runs
from forklore.sim.analysis.batches.engines import why_not_compiled
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions, OnProgress
from forklore.sim.analysis.batches.starting_point import Source, StartingPoint
from forklore.sim.analysis.explanations.levers import Lever, RuleOff, what_matters
from forklore.sim.analysis.explanations.over_time import OverTime, across
from forklore.sim.analysis.explanations.profile.profile import Profile, profile
from forklore.sim.analysis.explanations.profile.signs import Split
from forklore.sim.analysis.simulate import Simulation, simulated
from forklore.sim.analysis.statistics.rates import Average, if_quotient
from forklore.sim.analysis.statistics.tally import left_out
from forklore.sim.campaign.stored.timeline import Point
from forklore.sim.engine.core.world import World

_MOST_RUNS, _FEWER_RUNS, _EVENTS = 20_000, (1000, 500, 200, 100), 1_000_000
_STEPS = 100
_SIMULATING, _PROFILING, _SAMPLING = 10, 25, 40
"""How far along the work is said to be when each part is done."""


@frozen(kw_only=True)
class Explanation(Profile):
    """The `metric`'s mean and interval are None if no run gives it a value. For a rate, they and
    the levers and rules are of its `average`.

    The runs that end high are those `above` that value. `left_out` has why each change that is no
    lever was not played. `simulation` has every metric of the same runs, which start in `world`.
    """

    metric: str
    mean: float | None
    ci: tuple[float, float] | None
    average: Average | None = if_quotient()
    seed: int
    levers: tuple[Lever, ...]
    rules: tuple[RuleOff, ...]
    left_out: dict[str, str]
    above: float | None
    not_played: tuple[str, ...]
    world: World = field(repr=False, metadata={"json": False})
    simulation: Simulation = field(repr=False, metadata={"json": False})
    over_time: OverTime | None = field(repr=False, metadata={"json": False})


def explain(
    source: Source,
    *,
    metric: str | None = None,
    settings: Mapping[str, object] | None = None,
    branch: str = MAIN,
    at: Point = "end",
    levers: bool = True,
    every_lever: bool = False,
    sparing: bool = False,
    over_time: bool = False,
    on_profile: Callable[[Explanation], object] | None = None,
    **keywords: Unpack[BatchKeywords],
) -> Explanation:
    """Profile a scenario, or a stored campaign's futures, and find what moves one metric.

    `runs` is also the most for any one lever or rule. If it is `sparing`, they get no more than
    they would by default. With `over_time`, it follows the metrics from day to day too.
    A large game has only its likeliest numbers and rules tried, unless `every_lever` is given.
    `on_profile` is given all but the levers and rules, which take longest, as soon as it is known.
    Without `levers`, that is the whole answer.
    """
    if every_lever and not levers:
        raise ForkloreError("--every-lever and --no-levers cannot go together")
    options = BatchOptions.of(**keywords)
    start = StartingPoint.of(source, settings, branch, at)
    with options.workers:
        first = evolve(_part(options, 0, _SIMULATING), runs=options.runs or _runs(start, options))
        found = simulated(start, first, metric=metric)
        metric = found.main_metric
        summary = found.metrics[metric]
        leading = summary and (summary.pooled or summary)
        split = Split.most_even(metric, summary.counts) if summary else None
        counted = profile(start, found.runs, _part(options, _SIMULATING, _PROFILING), split)
        same_runs = evolve(_part(options, _PROFILING, _SAMPLING), runs=found.runs)
        course = across(start, same_runs) if over_time else None
        # What other metrics lack has no bearing on this one.
        shares = {name: one.share if one else 0 for name, one in found.metrics.items()}
        own = [note for note in found.notes if note not in left_out(shares)]
        own += left_out({metric: shares[metric]})
        notes = (*own, *counted.notes, *(course.notes if course else ()))
        so_far = Explanation(
            **asdict(evolve(counted, notes=tuple(dict.fromkeys(notes))), recurse=False),
            metric=metric,
            mean=leading.mean if leading else None,
            ci=leading.ci if leading else None,
            average=start.average_of(metric),
            seed=found.seed,
            levers=(),
            rules=(),
            left_out={},
            above=split.above if split else None,
            not_played=found.not_played,
            world=start.game(0).world if start.logged else start.world,
            simulation=found,
            over_time=course,
        )
        if on_profile:
            on_profile(so_far)
        if not levers:
            return so_far
        rest = _part(options, _SAMPLING if over_time else _PROFILING, _STEPS)
        matters = what_matters(
            source,
            rest,
            metric=metric,
            settings=settings,
            branch=branch,
            at=at,
            sparing=sparing,
            every_lever=every_lever,
            unreached=counted.never,
        )
    return evolve(
        so_far,
        levers=matters.levers,
        rules=matters.rules,
        left_out=matters.left_out,
        notes=tuple(dict.fromkeys((*notes, *matters.notes))),
    )


def _runs(start: StartingPoint, options: BatchOptions) -> int:
    """Fewer than usual where they are very many or long, since each is played twice or more."""
    if options.engine != "python" and not why_not_compiled(start.world):
        return min(usual_runs([start], options.engine), _MOST_RUNS)
    length = typical_length(start, 2)
    return next((runs for runs in _FEWER_RUNS if runs * length <= _EVENTS), _FEWER_RUNS[-1])


def _part(options: BatchOptions, first: int, last: int) -> BatchOptions:
    tell: OnProgress = options.on_progress
    return evolve(
        options,
        on_progress=lambda done, of: tell(first + (last - first) * done // (of or 1), _STEPS),
    )
