"""Bringing a scenario's checks to verdicts: exactly where that is cheap, and else by runs."""

from collections.abc import Iterator
from functools import partial
from math import log
from typing import TypeAlias

from attrs import evolve, frozen

from forklore.sim.analysis.intervals import ALPHA
from forklore.sim.analysis.tally import Tally, cut_short
from forklore.sim.balance.arms import Arms, Solver, notes_on
from forklore.sim.balance.bands import BandCheck
from forklore.sim.balance.baseline import Baseline, game_settings
from forklore.sim.balance.drift import DriftCheck, judge_drifts
from forklore.sim.balance.verdicts import CheckResult, Verdict, looks, overall
from forklore.sim.campaign.inspecting import changes
from forklore.sim.campaign.results import Change
from forklore.sim.engine.loading.scenario import Scenario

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
    judged = partial(_judged, arms, bands, baseline, runs, alpha)
    if not exact:
        return judged(lambda arm: None)
    report = judged(lambda arm: arm.solution(tries_hard=False))
    if any(result.verdict == "inconclusive" for result in report.checks):
        return judged(lambda arm: arm.solution(tries_hard=True))
    return report


def _judged(
    arms: Arms,
    bands: list[BandCheck],
    baseline: Baseline | None,
    runs: int,
    alpha: float,
    solver: Solver,
) -> CheckReport:
    results, notes = _solve(bands, solver)
    drifts: list[DriftCheck] = []
    if baseline:
        arm = arms.get(baseline.seed)
        drifts = [DriftCheck(one, baseline, arm) for one in arm.metrics if one in baseline.values]
        if lone := sorted(set(arm.metrics) ^ baseline.values.keys()):
            notes.append(f"Not compared, as only one side has them: {', '.join(lone)}.")
    sampled = [band for band in bands if band.name not in results]
    unnamed = [drift for drift in drifts if not drift.is_named]

    share = alpha / max(1, len(sampled) + len(drifts) - len(unnamed) + bool(unnamed))
    results |= _sample(sampled, runs, share)
    if baseline:
        results |= {one.name: one for one in judge_drifts(drifts, baseline, arms, share, solver)}

    every: list[_Check] = [*bands, *drifts]
    checks = tuple(_with_example(one, results[one.name], drifts) for one in every)
    for arm in arms.all():
        capped = cut_short(Tally.of(arm.column("finished", arm.runs)))
        notes += notes_on(arm.changes, [*capped, *arm.batch.notes()])
    notes += arms.notes
    notes += _doubts(sampled, unnamed, results)
    changed = _changes(baseline, arms.scenario) if baseline else ()
    if baseline and changed and not all(results[drift.name].exact for drift in drifts):
        notes.append(_too_rare("The baseline", baseline.runs))
    return CheckReport(
        scenario=arms.scenario.name,
        verdict=overall(result.verdict for result in checks),
        checks=checks,
        changes=changed,
        notes=tuple(notes),
    )


def _solve(bands: list[BandCheck], solver: Solver) -> tuple[_Results, list[str]]:
    """The results of the bands that are cheap to solve, and their solutions' notes."""
    results = {band.name: found for band in bands if (found := band.exactly(solver))}
    solved = dict.fromkeys(arm for band in bands if band.name in results for arm, _ in band.terms)
    notes = (notes_on(arm.changes, one.notes) for arm in solved if (one := solver(arm)))
    return results, [note for some in notes for note in some]


def _sample(bands: list[BandCheck], most: int, alpha: float) -> _Results:
    """Each band stops at its first verdict. Runs are played only when an open one asks for them."""
    results: _Results = {}
    for runs, spent in looks(most, alpha):
        for band in bands:
            if band.name not in results or results[band.name].verdict == "inconclusive":
                results[band.name] = band.look(runs, spent, is_last=runs == most)
    return results


def _doubts(bands: list[BandCheck], unnamed: list[DriftCheck], results: _Results) -> Iterator[str]:
    if blind := [band.name for band in bands if band.may_hide_a_jackpot(results[band.name].runs)]:
        yield _too_rare(", ".join(blind), results[blind[0]].runs)
    for drift in unnamed:
        result = results[drift.name]
        if result.verdict == "pass" and result.ci and max(map(abs, result.ci)) > drift.tolerance:
            yield f"{drift.metric} shows no clear drift, though one is not ruled out; no table names it."


def _too_rare(what: str, runs: int) -> str:
    odds = f"1 in {max(1, runs / -log(ALPHA)):,.0f}"
    return f"{what}: {runs:,} runs may not show an outcome rarer than {odds}, however large it is."


def _changes(baseline: Baseline, scenario: Scenario) -> tuple[Change, ...]:
    """A setting that is newer than the baseline had its default then."""
    former = baseline.scenario(scenario)
    return changes(game_settings(former) if former else baseline.settings, game_settings(scenario))


def _with_example(one: _Check, result: CheckResult, drifts: list[DriftCheck]) -> CheckResult:
    if result.verdict != "fail":
        return result
    example = one.example(result)
    if isinstance(one, BandCheck) and len(one.terms) == 1:
        for drift in drifts:
            if drift.metric == one.band.metric:
                stat = one.stat if result.measures == one.measures else "mean"
                result, example = drift.explaining(result, stat, example)
    return evolve(result, example=example)
