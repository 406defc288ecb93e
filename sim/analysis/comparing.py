"""As is against changed, on the same luck."""

from collections.abc import Mapping
from typing import Self

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.events.store import MAIN, Store
from forklore.sim.analysis import intervals
from forklore.sim.analysis.batch import Batch, OnProgress, checked_runs
from forklore.sim.analysis.origin import Origin, Source
from forklore.sim.analysis.simulating import ALPHA, RUNS, cut_short, origin_notes
from forklore.sim.analysis.tally import Tally
from forklore.sim.analysis.workers import Workers
from forklore.sim.campaign.timeline import Point, Timeline
from forklore.sim.engine.clock import SeedChanged, SettingsChanged
from forklore.sim.engine.scenario import Scenario


@frozen(kw_only=True)
class Contrast:
    """`delta` is b - a, with its 95% interval in `ci`. `variance_ratio` is how many times more
    runs independent seeds would need, or None where the paired difference never varied.
    """

    a: float
    b: float
    delta: float
    ci: tuple[float, float]
    variance_ratio: float | None

    @classmethod
    def _of(cls, a: Tally, b: Tally, paired: Tally) -> Self:
        _, low, high = intervals.difference(a, b, paired, "mean", ALPHA)
        varies = paired.runs and paired.sd
        ratio = (a.sd**2 + b.sd**2) / paired.sd**2 if varies else None
        return cls(a=a.mean, b=b.mean, delta=b.mean - a.mean, ci=(low, high), variance_ratio=ratio)


@frozen(kw_only=True)
class Comparison:
    runs: int
    seed: int
    metrics: dict[str, Contrast]
    notes: tuple[str, ...] = ()


def compare(
    source: Source,
    other: Source | None = None,
    *,
    change: Mapping[str, object] | None = None,
    branches: tuple[str, str] | None = None,
    settings: Mapping[str, object] | None = None,
    branch: str = MAIN,
    at: Point | None = None,
    runs: int = RUNS,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: OnProgress | None = None,
) -> Comparison:
    """Side a is `source`. Side b is `other`, or `source` again, with `change` applied.

    `settings` apply to both. Two `branches` of a campaign are compared from `at`, which by default
    is their ends or, if one has ended, just after they part.
    """
    if not (other or change or branches):
        raise ForkloreError(
            "there is nothing to compare with; give --change, --branches or a second scenario"
        )
    notes = []
    names, points = (branch, branch), [at or "end"] * 2
    if branches:
        if other or isinstance(source, Scenario):
            raise ForkloreError("--branches compares two branches of one stored campaign")
        names = branches
        with Store.open(source) as store:
            points = (
                [at] * 2 if at else _starts(*(Timeline(store, store.history(n)) for n in names))
            )
        notes.append(
            f"Futures start after event {points[0]} of {names[0]}, and {points[1]} of {names[1]}."
        )
    a = Origin.of(source, settings, names[0], points[0])
    b = Origin.of(other or source, {**(settings or {}), **(change or {})}, names[1], points[1])
    shared = [name for name in a.metrics if name in b.metrics]
    tallies = {name: (Tally(), Tally(), Tally()) for name in shared}
    with Workers(workers, cluster) as pool:
        batch = Batch([a, b], a.seed if seed is None else seed, pool, on_progress)
        for chunk in batch.chunks(0, checked_runs(runs)):
            for name, (left, right, paired) in tallies.items():
                before = chunk.values[0][:, a.metrics.index(name)]
                after = chunk.values[1][:, b.metrics.index(name)]
                left.add(before)
                right.add(after)
                paired.add(after - before)
    metrics = {
        name: Contrast._of(*three)
        for name, three in tallies.items()
        if three[0].runs and three[1].runs
    }
    notes += dict.fromkeys(origin_notes(a) + origin_notes(b))
    for side, finished in zip("ab", tallies["finished"], strict=False):
        notes += (f"In {side}, {note}" for note in cut_short(finished))
    if lone := [name for name in dict.fromkeys(a.metrics + b.metrics) if name not in metrics]:
        notes.append(f"Left out, as one side has no value: {', '.join(lone)}.")
    return Comparison(runs=runs, seed=batch.seed, metrics=metrics, notes=tuple(notes))


def _starts(*sides: Timeline) -> list[Point]:
    """From their ends, finished branches would only repeat what `diff` says."""
    if not any(side.cursor(len(side.history)).clock.ended for side in sides):
        return [len(side.history) for side in sides]
    shared = sides[0].history.shared_with(sides[1].history)
    changes = (SettingsChanged.event_type, SeedChanged.event_type)
    following = [next(side.history.read(shared + 1), None) for side in sides]
    if not any(record and record.type in changes for record in following):
        return [min(shared + 1, len(side.history)) for side in sides]
    points: list[Point] = []
    for side in sides:
        others = (
            record.seq - 1 for record in side.history.read(shared + 1) if record.type not in changes
        )
        points.append(next(others, len(side.history)))
    return points
