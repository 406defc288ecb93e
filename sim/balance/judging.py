"""Bringing a scenario's checks to verdicts: exactly where that is cheap, and else by runs."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil, log, log1p
from typing import TypeAlias

from attrs import evolve, frozen

from forklore.sim.analysis.solving import Solution, TooLarge, solve
from forklore.sim.analysis.tally import Tally, cut_short
from forklore.sim.balance.arms import Arm, Arms, notes_on
from forklore.sim.balance.bands import BandCheck
from forklore.sim.balance.baseline import Baseline, game_settings
from forklore.sim.balance.drift import RATE_TOLERANCE, DriftCheck
from forklore.sim.balance.verdicts import CheckResult, Verdict, looks, overall
from forklore.sim.campaign.inspecting import changes
from forklore.sim.campaign.results import Change

_CHEAP = 60_000
"""States that an exact solution may take, which is about a second."""

_Check: TypeAlias = BandCheck | DriftCheck
_Results: TypeAlias = dict[str, CheckResult]


@frozen(kw_only=True)
class CheckReport:
    """`changes` are the settings that differ from the baseline's: a is before, and b is now."""

    scenario: str
    verdict: Verdict
    checks: tuple[CheckResult, ...]
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()


def judge_all(
    arms: Arms,
    bands: list[BandCheck],
    baseline: Baseline | None,
    *,
    runs: int,
    alpha: float,
    exact: bool,
) -> CheckReport:
    """`runs` is the most to play of each variant, and `alpha` the chance of any wrong verdict."""
    results, notes = _solve(arms, bands) if exact else ({}, [])
    drifts: list[DriftCheck] = []
    if baseline:
        arm = arms.get(baseline.seed)
        drifts = [DriftCheck(one, baseline, arm) for one in arm.metrics if one in baseline.values]
        if lone := sorted(set(arm.metrics) ^ baseline.values.keys()):
            notes.append(f"Not compared, as only one side has them: {', '.join(lone)}.")
    sampled = [band for band in bands if band.name not in results]
    named = [drift for drift in drifts if drift.is_named]
    unnamed = [drift for drift in drifts if not drift.is_named]

    # The metrics that no table names share one part between them, so as not to blunt the rest.
    share = alpha / max(1, len(sampled) + len(named) + bool(unnamed))
    results |= _sample(sampled, runs, share)
    if baseline:
        results |= _unchanged(drifts, baseline.runs, share) or (
            _sample(named, baseline.runs, share)
            | _sample(unnamed, baseline.runs, share / max(1, len(unnamed)))
        )
    notes += _doubts(sampled, unnamed, results)

    every: list[_Check] = [*bands, *drifts]
    checks = tuple(_with_example(one, results[one.name], drifts) for one in every)
    for arm in arms.all():
        notes += notes_on(arm.changes, cut_short(Tally.of(arm.column("finished", arm.runs))))
    return CheckReport(
        scenario=arms.scenario.name,
        verdict=overall(result.verdict for result in checks),
        checks=checks,
        changes=changes(baseline.settings, game_settings(arms.scenario)) if baseline else (),
        notes=tuple(notes),
    )


def _solve(arms: Arms, bands: list[BandCheck]) -> tuple[_Results, list[str]]:
    """The results of the bands that are cheap to solve, and their solutions' notes."""
    solution_of = cache(_cheap_solution)
    results = {band.name: found for band in bands if (found := band.exactly(solution_of))}
    notes = []
    for arm in arms.all() if results else ():
        if solution := solution_of(arm):
            notes += notes_on(arm.changes, solution.notes)
    return results, notes


def _cheap_solution(arm: Arm) -> Solution | None:
    try:
        return solve(arm.scenario, budget=_CHEAP)
    except TooLarge:
        return None


def _sample(checks: Sequence[_Check], most: int, alpha: float) -> _Results:
    """Each check stops at its first verdict. Runs are played only when an open one asks for them."""
    results: _Results = {}
    for runs, spent in looks(most, alpha):
        for one in checks:
            if one.name not in results or results[one.name].verdict == "inconclusive":
                results[one.name] = one.look(runs, spent, is_last=runs == most)
    return results


def _unchanged(drifts: list[DriftCheck], most: int, alpha: float) -> _Results:
    """The usual case. If more than a tolerable share of runs had changed, one of these would have."""
    tolerable = min([RATE_TOLERANCE, *(drift.tolerance for drift in drifts if drift.is_named)])
    runs = min(most, ceil(log(alpha) / log1p(-tolerable))) if tolerable else most
    if not all(drift.is_unchanged(runs) for drift in drifts):
        return {}
    return {drift.name: drift.look(runs, alpha, is_last=True) for drift in drifts}


def _doubts(bands: list[BandCheck], unnamed: list[DriftCheck], results: _Results) -> Iterator[str]:
    for band in bands:
        result = results[band.name]
        if result.verdict == "pass" and band.may_hide_a_jackpot(result.runs):
            yield f"{band.name} hardly ever varied, so a very rare, very large value would go unseen."
    for drift in unnamed:
        result = results[drift.name]
        if result.verdict == "pass" and result.ci and max(map(abs, result.ci)) > drift.tolerance:
            yield f"{drift.metric} shows no clear drift, though one is not ruled out; no table names it."


def _with_example(one: _Check, result: CheckResult, drifts: list[DriftCheck]) -> CheckResult:
    if result.verdict != "fail":
        return result
    example = one.example(result)
    if isinstance(one, BandCheck) and len(one.terms) == 1:
        for drift in drifts:
            if drift.metric == one.band.metric:
                result, example = drift.explaining(result, one.band.stat, example)
    return evolve(result, example=example)
