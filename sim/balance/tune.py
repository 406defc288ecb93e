"""Searching for settings that pass the checks."""

from collections.abc import Iterator
from itertools import product
from math import inf
from typing import Any, TypeAlias

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.batch import RUNS, OnProgress, checked_runs
from forklore.sim.analysis.batches.starting_point import batch_seed
from forklore.sim.analysis.batches.workers import Workers
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.balance.check.bands import BandCheck, band_checks
from forklore.sim.balance.check.judge import BUDGET, CheckReport, judge_all
from forklore.sim.balance.check.variants import Variants
from forklore.sim.balance.check.verdicts import CheckResult, Verdict
from forklore.sim.balance.sweep import Vary, combinations_in
from forklore.sim.engine.chance import luck
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.loading.scenario import Scenario

TRIES = 60
_CONFIRMATIONS = 3
_BEST_FIRST = ("pass", "inconclusive", "fail")

Spot: TypeAlias = tuple[int, ...]
"""For each setting, the position of its value among those to try."""


@frozen(kw_only=True)
class Tuning:
    """`best` passed the checks on fresh seeds, and is None if nothing did.

    `closest` is the most promising that was tried, and `checks` are its results.
    """

    verdict: Verdict
    best: dict[str, Any] | None
    closest: dict[str, Any]
    checks: tuple[CheckResult, ...]
    tried: int
    notes: tuple[str, ...] = ()


def tune(
    scenario: Scenario,
    vary: Vary,
    *,
    tries: int = TRIES,
    runs: int = RUNS,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    engine: str = "auto",
    on_progress: OnProgress | None = None,
) -> Tuning:
    """Try up to `tries` combinations, on `runs` runs each, for the one deepest inside the bands.

    The search would flatter its own winner, so the best few are confirmed on other seeds.
    """
    most = min(tries, combinations_in(vary))
    if tries < 1:
        raise ForkloreError("--tries must be at least 1")
    seed = batch_seed(scenario, seed)
    with Workers(workers, cluster, engine) as pool:
        search = _Search(scenario, vary, seed, checked_runs(runs), pool)
        for spot in search.spots(tries):
            if on_progress:
                on_progress(len(search.misses), most)
            search.measure(spot)
        reports: list[tuple[dict[str, Any], CheckReport]] = []
        for spot in search.ranked()[:_CONFIRMATIONS]:
            settings = search.settings(spot)
            report = _confirmed(
                scenario.changed(settings), runs if runs > BUDGET else None, seed, pool
            )
            reports.append((settings, report))
            if report.verdict == "pass":
                break
    settings, report = min(reports, key=lambda one: _BEST_FIRST.index(one[1].verdict))
    return Tuning(
        verdict=report.verdict,
        best=settings if report.verdict == "pass" else None,
        closest=settings,
        checks=report.checks,
        tried=len(search.misses),
        notes=report.notes,
    )


def _confirmed(
    scenario: Scenario, runs: int | None, search_seed: int, pool: Workers
) -> CheckReport:
    variants, bands = _checks(scenario, (search_seed + 1) % luck.SEEDS, pool)
    return judge_all(variants, bands, None, runs=runs, alpha=ALPHA / _CONFIRMATIONS, exact=True)


def _checks(scenario: Scenario, seed: int, pool: Workers) -> tuple[Variants, list[BandCheck]]:
    variants = Variants(scenario, pool, None)
    bands = band_checks(variants, seed)
    if not bands:
        raise ForkloreError(
            f"{scenario.name} does not say what balanced means; add a [balance.NAME] table"
        )
    return variants, bands


class _Search:
    """A small grid is tried whole. A large one is sampled evenly, and then searched from the best
    spot so far, in steps that halve (a pattern search).
    """

    def __init__(self, scenario: Scenario, vary: Vary, seed: int, runs: int, pool: Workers) -> None:
        self._scenario = scenario
        self._vary = vary
        self._seed = seed
        self._runs = runs
        self._pool = pool
        self._sizes = [len(values) for values in vary.values()]
        self._refusal: InvalidScenario | None = None
        self.misses: dict[Spot, tuple[float, float]] = {}

    def settings(self, spot: Spot) -> dict[str, Any]:
        return {key: values[at] for (key, values), at in zip(self._vary.items(), spot, strict=True)}

    def spots(self, tries: int) -> Iterator[Spot]:
        is_small = combinations_in(self._vary) <= tries
        for spot in product(*map(range, self._sizes)) if is_small else self._explore(tries):
            if len(self.misses) == tries:
                return
            if spot not in self.misses:
                yield spot

    def measure(self, spot: Spot) -> None:
        """A spot's miss is how far it lies outside the bands, and then how near their edges."""
        self.misses[spot] = (inf, inf)
        try:
            _, bands = _checks(self._scenario.changed(self.settings(spot)), self._seed, self._pool)
        except InvalidScenario as refusal:
            self._refusal = self._refusal or refusal
            return
        distances = [self._distance(band) for band in bands]
        self.misses[spot] = (sum(max(0.0, distance) for distance in distances), sum(distances))

    def ranked(self) -> list[Spot]:
        valid = [spot for spot, (outside, _) in self.misses.items() if outside < inf]
        if not valid:
            cause = "the checks' metrics had no value with any of these settings"
            raise self._refusal or ForkloreError(cause)
        return sorted(valid, key=self.misses.__getitem__)

    def _distance(self, band: BandCheck) -> float:
        """Negative inside the band; in widths of the band, or of its one edge."""
        if (value := band.value(self._runs)) is None:
            return inf
        low, high = -inf if band.low is None else band.low, inf if band.high is None else band.high
        width = high - low if high - low < inf else abs(min(low, high, key=abs))
        return max(low - value, value - high, -width / 2) / (width or 1)

    def _explore(self, tries: int) -> Iterator[Spot]:
        from scipy.stats import qmc

        for point in qmc.Halton(len(self._sizes), scramble=False).random(max(1, tries // 2)):
            yield tuple(int(part * size) for part, size in zip(point, self._sizes, strict=True))
        reach = 0.25
        while reach * max(self._sizes) >= 0.5:
            best = min(self.misses, key=self.misses.__getitem__)
            for axis, size in enumerate(self._sizes):
                for at in (best[axis] + way * max(1, int(reach * size)) for way in (-1, 1)):
                    yield (*best[:axis], min(max(at, 0), size - 1), *best[axis + 1 :])
            if best == min(self.misses, key=self.misses.__getitem__):
                reach /= 2
