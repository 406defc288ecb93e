"""Searching for settings that pass the checks."""

from collections.abc import Iterator
from itertools import product
from math import inf
from typing import Any, TypeAlias, Unpack

from attrs import evolve, frozen

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.default_runs import RUNS
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.starting_point import batch_seed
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
    not_played: tuple[str, ...] = ()


def tune(
    scenario: Scenario,
    vary: Vary,
    *,
    tries: int = TRIES,
    **keywords: Unpack[BatchKeywords],
) -> Tuning:
    """Try up to `tries` combinations, for the one deepest inside the bands. Each gets `runs`, or 1,000.

    The search would flatter its own winner, so the best few are confirmed on other seeds.
    """
    options = BatchOptions.of(**keywords)
    most = min(tries, combinations_in(vary))
    if tries < 1:
        raise ForkloreError("--tries must be at least 1")
    runs, seed = options.runs or RUNS, batch_seed(scenario, options.seed)
    search = _Search(scenario, vary, runs, evolve(options.quiet, seed=seed))
    fresh = evolve(options.quiet, seed=(seed + 1) % luck.SEEDS)
    with options.workers:
        for spot in search.spots(tries):
            options.on_progress(len(search.misses), most)
            search.measure(spot)
        reports: list[tuple[dict[str, Any], CheckReport]] = []
        for spot in search.ranked()[:_CONFIRMATIONS]:
            settings = search.settings(spot)
            report = judge_all(
                *_checks(scenario.changed(settings), fresh),
                None,
                runs=runs if runs > BUDGET else None,
                alpha=ALPHA / _CONFIRMATIONS,
                exact=True,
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
        not_played=report.not_played,
    )


def _checks(scenario: Scenario, options: BatchOptions) -> tuple[Variants, list[BandCheck]]:
    variants = Variants(scenario, options)
    bands = band_checks(variants)
    if not bands:
        raise ForkloreError(
            f"{scenario.name} does not say what balanced means; add a [balance.NAME] table"
        )
    return variants, bands


class _Search:
    """A small grid is tried whole. A large one is sampled evenly, and then searched from the best
    spot so far, in steps that halve (a pattern search).
    """

    def __init__(self, scenario: Scenario, vary: Vary, runs: int, options: BatchOptions) -> None:
        self._scenario = scenario
        self._vary = vary
        self._runs = runs
        self._options = options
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
            _, bands = _checks(self._scenario.changed(self.settings(spot)), self._options)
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
