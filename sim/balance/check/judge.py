"""Bringing a scenario's checks to verdicts: exactly where that is cheap, and else by runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from math import floor, log, log10
from typing import TypeAlias

from attrs import evolve, field, frozen

from forklore.sim.analysis.explanations.effects import Figure
from forklore.sim.analysis.explanations.profile.moved import MovedFlow
from forklore.sim.analysis.same_luck import notes_on
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.analysis.statistics.tally import Tally, left_out
from forklore.sim.balance.check.bands import BandCheck
from forklore.sim.balance.check.baseline import Baseline, game_settings, users_code
from forklore.sim.balance.check.causes import Cause, LeftOver, blame
from forklore.sim.balance.check.drift import DriftCheck, Drifts
from forklore.sim.balance.check.variants import Variant, Variants
from forklore.sim.balance.check.verdicts import CheckResult, Verdict, looks, overall
from forklore.sim.campaign.read.show import changes
from forklore.sim.campaign.refusals import never_done, suspects
from forklore.sim.campaign.results import Change
from forklore.sim.engine.loading.not_played import as_notes, not_played, other_notes
from forklore.sim.engine.loading.scenario import Scenario, rules_of

BUDGET = 10_000
"""The runs of a baseline, and the most of each variant that the interpreter plays unasked."""

_Check: TypeAlias = BandCheck | DriftCheck
_Results: TypeAlias = dict[_Check, CheckResult]
_Looks: TypeAlias = Iterable[tuple[int, float]]


@frozen(kw_only=True)
class CheckReport:
    """`changes` are the settings that differ from the baseline's: a is before, and b is now.

    After a failure, `causes` has what each change did, the largest first, and `not_put_back` why
    any other could not be tried. `code_changed` then says whether the baseline's own settings
    play otherwise than they did, and `flows` has those that moved most.
    """

    scenario: str
    verdict: Verdict
    checks: tuple[CheckResult, ...]
    changes: tuple[Change, ...] = ()
    causes: tuple[Cause, ...] = ()
    left_over: tuple[LeftOver, ...] = ()
    not_put_back: dict[str, str] = field(factory=dict)
    code_changed: bool | None = None
    flows: tuple[MovedFlow, ...] = ()
    notes: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()


def judge_all(
    variants: Variants,
    bands: list[BandCheck],
    baseline: Baseline | None,
    *,
    runs: int | None,
    alpha: float,
    exact: bool,
) -> CheckReport:
    """`runs` is the most to play of each variant, or None for as many as its engine affords.
    `alpha` is the chance of any wrong verdict.
    """
    drifts = Drifts(baseline, variants) if baseline else None
    compared = drifts.checks if drifts else []
    results = _decided(bands, drifts, runs, alpha, exact)
    for one, faults in _never_done(bands, drifts, runs or BUDGET):
        verdict: Verdict = "fail" if results[one].verdict == "fail" else "inconclusive"
        results[one] = evolve(results[one], verdict=verdict, reasons=faults + results[one].reasons)

    every: list[_Check] = [*bands, *compared]
    checks = tuple(_with_example(one, results[one], compared) for one in every)
    changed = _changes(baseline, variants.scenario) if baseline else ()
    notes = list(_notes(variants, bands, results))
    if drifts:
        baseline = drifts.baseline
        if lone := sorted(set(drifts.now.metrics) ^ baseline.values.keys()):
            notes.append(f"Not compared, as only one side has them: {', '.join(lone)}.")
        is_changed = changed or baseline.code != users_code(variants.scenario)
        if is_changed and not all(results[drift].exact for drift in compared):
            notes.append(_too_rare("The baseline", baseline.runs))
    scenarios = (variants.scenario, *(one.scenario for one in variants.all()))
    unplayed = not_played(*map(rules_of, scenarios))
    report = CheckReport(
        scenario=variants.scenario.name,
        verdict=overall(result.verdict for result in checks),
        checks=checks,
        changes=changed,
        notes=(*notes, *as_notes(unplayed)),
        not_played=unplayed,
    )
    return _with_causes(report, {one: results[one] for one in every}, drifts)


def _decided(
    bands: list[BandCheck], drifts: Drifts | None, runs: int | None, alpha: float, exact: bool
) -> _Results:
    """A quick solution, then runs, then a longer solution, and last all the runs that are afforded."""
    compared = drifts.checks if drifts else []
    results = _solved(bands, tries_hard=False) if exact else {}
    sampled = [band for band in bands if band not in results]
    unnamed = sum(not drift.is_named for drift in compared)
    # The drifts that no table names share one part, so as not to blunt the rest.
    share = alpha / max(1, len(sampled) + len(compared) - unnamed + bool(unnamed))
    shares: dict[_Check, float] = dict.fromkeys(sampled, share)
    if drifts and (unchanged := drifts.unchanged(share)):
        results |= zip(compared, unchanged, strict=True)
    else:
        results |= _solved(compared, tries_hard=False) if exact else {}
        open_ = (one for one in compared if one not in results)
        shares |= {one: share if one.is_named else share / unnamed for one in open_}

    going_on = {one for one in shares if runs is None and _is_compiled(one)}
    for one, part in shares.items():
        part /= 1 + (one in going_on)
        if isinstance(one, BandCheck):
            results[one] = _sampled(one, _first_looks(one, runs or BUDGET, part, one in going_on))
        elif drifts:
            results[one] = one.look(drifts.baseline.runs, part)
    if exact:
        results |= _solved((one for one in shares if _is_open(results[one])), tries_hard=True)
    for one, part in shares.items():
        if one in going_on and _is_open(results[one]) and not results[one].exact:
            most = _afforded(one.variants)
            later = [size for size in (most // 4, most) if size > results[one].runs]
            if later:
                results[one] = _sampled(one, ((size, part / 2 / len(later)) for size in later))
    return results


def _never_done(
    bands: list[BandCheck], drifts: Drifts | None, runs: int
) -> Iterator[tuple[_Check, tuple[str, ...]]]:
    """The checks of games that call for an action which is always refused. One drift tells for all."""
    checks_of = defaultdict[tuple[Variant, ...], list[_Check]](list)
    for band in bands:
        checks_of[*band.variants].append(band)
    if drifts:
        checks_of.setdefault((drifts.now,), [*drifts.checks[:1]])
    for sides, checks in checks_of.items():
        refusals = {refusal: count for one in sides for refusal, count in one.refusals.items()}
        refused, done = suspects(refusals), set[str]()
        for one in sides:  # one may well rule out an action that another has
            done |= one.done_among(refused - done, runs)
        if faults := never_done(refusals, done):
            yield from ((one, tuple(faults)) for one in checks)


def _with_causes(report: CheckReport, results: _Results, drifts: Drifts | None) -> CheckReport:
    failed = {one: result for one, result in results.items() if result.verdict == "fail"}
    if not (drifts and failed):
        return report
    figures = dict.fromkeys(filter(None, map(_figure, failed, failed.values())))
    has_drifted = any(isinstance(one, DriftCheck) for one in failed)
    return evolve(report, **blame(drifts, [*figures], has_drifted)._asdict())


def _figure(one: _Check, result: CheckResult) -> Figure | None:
    """What it judges, if that is a figure of the game as it stands."""
    if isinstance(one, DriftCheck):
        return Figure(one.metric, one.stat)
    [(variant, metric), *others] = one.terms
    stat = one.stat if result.measures == one.measures else "mean"
    return None if others or variant.changes else Figure(metric, stat)


def _solved(checks: Iterable[_Check], tries_hard: bool) -> _Results:
    found = {one: one.exactly(partial(Variant.solution, tries_hard=tries_hard)) for one in checks}
    return {one: result for one, result in found.items() if result}


def _is_compiled(one: _Check) -> bool:
    return bool(one.variants) and all(variant.batch.may_compile for variant in one.variants)


def _afforded(variants: Iterable[Variant]) -> int:
    """A round number of runs of each."""
    most = max(1.0, 1 / sum(variant.cost for variant in variants))
    unit: int = 10 ** floor(log10(most))
    return int(most // unit) * unit


def _first_looks(band: BandCheck, runs: int, alpha: float, goes_on: bool) -> _Looks:
    """A figure that a jackpot could move is looked at once, after as many runs as are quick."""
    *early, (_, last) = looks(runs, alpha)
    if band.waits_for_jackpots:
        yield max(runs, _afforded(band.variants) // 20 if goes_on else 0), alpha
        return
    yield from ((size, spent) for size, spent in early if not band.may_hide_a_jackpot(size))
    yield runs, last


def _sampled(one: _Check, schedule: _Looks) -> CheckResult:
    """It stops at its first verdict. Runs are played only when a check asks for them."""
    for runs, alpha in schedule:
        if (result := one.look(runs, alpha)).verdict != "inconclusive":
            break
    return result


def _is_open(result: CheckResult) -> bool:
    """More runs do nothing for those that were cut short, or have no value."""
    is_hopeless = result.value is None or (bool(result.reasons) and result.more_runs is None)
    return result.verdict == "inconclusive" and not is_hopeless


def _notes(variants: Variants, bands: list[BandCheck], results: _Results) -> Iterator[str]:
    terms = dict.fromkeys((*term, results[band].exact) for band in bands for term in band.terms)
    solutions = (
        (variant, variant.solution(metric, False))
        for variant, metric, is_exact in terms
        if is_exact
    )
    yield from dict.fromkeys(
        note
        for variant, one in solutions
        if one
        for note in notes_on(variant.changes, other_notes(one.notes))
    )
    for variant in variants.all():
        played = (metric for one, metric, is_exact in terms if one is variant and not is_exact)
        shares = {metric: Tally.of(variant.column(metric, variant.runs)).share for metric in played}
        yield from notes_on(variant.changes, [*variant.batch.notes(), *left_out(shares)])
    yield from variants.notes
    passed = [band for band in bands if results[band].runs and results[band].verdict == "pass"]
    if blind := [band for band in passed if band.may_hide_a_jackpot(results[band].runs)]:
        fewest = min(results[band].runs for band in blind)
        yield _too_rare(", ".join(band.name for band in blind), fewest)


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
