"""The balance gate."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil, log, log1p
from pathlib import Path as FilePath

from attrs import evolve, frozen

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batch import OnProgress, checked_runs
from forklore.sim.analysis.simulating import ALPHA, cut_short
from forklore.sim.analysis.solving import Solution, TooLarge, solve
from forklore.sim.analysis.tally import Tally
from forklore.sim.analysis.workers import Workers
from forklore.sim.balance.arms import Arm, Arms
from forklore.sim.balance.bands import BandCheck, band_checks
from forklore.sim.balance.baseline import Baseline, game_settings, require_written
from forklore.sim.balance.drift import RATE_TOLERANCE, DriftCheck
from forklore.sim.balance.verdicts import CheckResult, Verdict, looks, overall
from forklore.sim.campaign.inspecting import changes
from forklore.sim.campaign.results import Change
from forklore.sim.campaign.timeline import Path
from forklore.sim.engine.scenario import Scenario, rules_of

BUDGET = 10_000
"""The most runs of each variant, and the runs of a baseline."""

CHEAP = 60_000
"""States that an exact solution may take, which is about a second."""


@frozen(kw_only=True)
class CheckReport:
    """`changes` are the settings that differ from the baseline's: a is before, and b is now."""

    scenario: str
    verdict: Verdict
    checks: tuple[CheckResult, ...]
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()


def check(
    scenario: Scenario,
    *,
    baseline: Path | None = None,
    update: bool = False,
    require_baseline: bool = False,
    runs: int = BUDGET,
    seed: int | None = None,
    exact: bool = True,
    alpha: float = ALPHA,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: OnProgress | None = None,
) -> CheckReport:
    """Judge the scenario's `[balance.*]` tables, and its drift from the `baseline` file if that exists.

    `update` writes the baseline instead of comparing with it. `alpha` is the chance that any
    verdict is wrong. `exact` lets it solve the scenario, where that is cheap.
    """
    path = FilePath(baseline) if baseline else None
    if path is None and (update or require_baseline):
        raise ForkloreError("name the baseline's file")
    if path and require_baseline and not update:
        require_written(path)
    stored = Baseline.read(path) if path and path.exists() and not update else None
    with Workers(workers, cluster) as pool:
        arms = Arms(scenario, pool, on_progress)
        seed = rules_of(scenario).outline.seed or 0 if seed is None else seed
        bands = band_checks(rules_of(scenario).outline.balance, arms, seed)
        if not (bands or stored or update):
            raise ForkloreError(
                f"{scenario.name} has nothing to check: add a [balance.NAME] table, "
                "or write a baseline with --update"
            )
        report = judge_all(arms, bands, stored, checked_runs(runs), alpha, exact)
        if path and update:
            Baseline.of(arms.get(seed), runs).write(path)
            return evolve(report, notes=(*report.notes, f"Wrote {path}, from {runs:,} runs."))
    return report


def judge_all(
    arms: Arms,
    bands: list[BandCheck],
    stored: Baseline | None,
    budget: int,
    alpha: float,
    exact: bool,
) -> CheckReport:
    solution_of = cache(_cheap_solution)
    results = {band.name: found for band in bands if exact and (found := band.exactly(solution_of))}
    notes = [note for arm in arms.all() if results for note in _capped(arm, solution_of(arm))]
    drifts: list[DriftCheck] = []
    if stored:
        arm = arms.get(stored.seed)
        drifts = [
            DriftCheck(metric, stored, arm) for metric in arm.metrics if metric in stored.values
        ]
        if lone := sorted(set(arm.metrics) ^ stored.values.keys()):
            notes.append(f"Not compared, as only one side has them: {', '.join(lone)}.")
    sampled = [band for band in bands if band.name not in results]
    named, others = (
        [drift for drift in drifts if drift.is_named is wanted] for wanted in (True, False)
    )
    # The metrics that no table names share one part between them, so as not to blunt the rest.
    share = alpha / max(1, len(sampled) + len(named) + bool(others))
    results |= _sample(sampled, budget, share)
    if stored:
        results |= _unchanged(drifts, stored.runs, share) or (
            _sample(named, stored.runs, share)
            | _sample(others, stored.runs, share / max(1, len(others)))
        )
    notes += _doubts(sampled, others, results)

    every: list[BandCheck | DriftCheck] = [*bands, *drifts]
    checks = [_with_example(one, results[one.name], drifts) for one in every]
    for arm in arms.all():
        finished = Tally.of(arm.column("finished", arm.runs))
        notes += (_where(arm) + note for note in cut_short(finished))
    return CheckReport(
        scenario=arms.scenario.name,
        verdict=overall(result.verdict for result in checks),
        checks=tuple(checks),
        changes=changes(stored.settings, game_settings(arms.scenario)) if stored else (),
        notes=tuple(notes),
    )


def _sample(
    checks: Sequence[BandCheck | DriftCheck], budget: int, alpha: float
) -> dict[str, CheckResult]:
    """Each check stops at its first verdict. Runs are played only when an open one asks for them."""
    results: dict[str, CheckResult] = {}
    for runs, spent in looks(budget, alpha):
        for one in checks:
            if one.name not in results or results[one.name].verdict == "inconclusive":
                results[one.name] = one.look(runs, spent, is_last=runs == budget)
    return results


def _unchanged(drifts: list[DriftCheck], most: int, alpha: float) -> dict[str, CheckResult]:
    """The usual case. If more than a tolerable share of runs had changed, one of these would have."""
    tolerable = min([RATE_TOLERANCE, *(drift.tolerance for drift in drifts if drift.is_named)])
    runs = min(most, ceil(log(alpha) / log1p(-tolerable))) if tolerable else most
    if not all(drift.is_unchanged(runs) for drift in drifts):
        return {}
    return {drift.name: drift.look(runs, alpha, is_last=True) for drift in drifts}


def _doubts(
    bands: list[BandCheck], unnamed: list[DriftCheck], results: dict[str, CheckResult]
) -> Iterator[str]:
    for band in bands:
        if results[band.name].verdict == "pass" and band.may_hide_a_jackpot(
            results[band.name].runs
        ):
            yield f"{band.name} hardly ever varied, so a very rare, very large value would go unseen."
    for drift in unnamed:
        result = results[drift.name]
        if result.verdict == "pass" and result.ci and max(map(abs, result.ci)) > drift.tolerance:
            yield f"{drift.metric} shows no clear drift, though one is not ruled out; no table names it."


def _with_example(
    one: BandCheck | DriftCheck, result: CheckResult, drifts: list[DriftCheck]
) -> CheckResult:
    if result.verdict != "fail":
        return result
    example = one.example(result)
    if isinstance(one, BandCheck) and len(one.terms) == 1:
        for drift in drifts:
            if drift.metric == one.band.metric:
                result, example = drift.explaining(result, one.band.stat, example)
    return evolve(result, example=example)


def _cheap_solution(arm: Arm) -> Solution | None:
    try:
        return solve(arm.scenario, budget=CHEAP)
    except TooLarge:
        return None


def _capped(arm: Arm, solution: Solution | None) -> Iterator[str]:
    finished = solution.metrics["finished"] if solution else None
    if finished and (chance := finished.distribution.get(0)):
        yield f"{_where(arm)}A cap cuts runs short, with a chance of {float(chance):.3g}."


def _where(arm: Arm) -> str:
    return f"With {', '.join(f'{k}={v}' for k, v in arm.changes.items())}: " if arm.changes else ""
