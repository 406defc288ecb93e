"""A draft's odds and balance verdicts, sent again as more runs come in."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from forklore.cli.summaries import causes
from forklore.cli.summaries.words import Words
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.outcomes import Outcome, outcome, pooled
from forklore.cli.web.workbench.tasks.pinned import Pin
from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import rates_of
from forklore.sim.analysis.jackpots.far_out import FarOut
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.balance.check.bands import BandCheck, band_checks
from forklore.sim.balance.check.baseline import Baseline
from forklore.sim.balance.check.judge import BUDGET, CheckReport, judge_all
from forklore.sim.balance.check.variants import Variant, Variants
from forklore.sim.balance.check.verdicts import overall
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.loading.not_played import as_notes, not_played
from forklore.sim.engine.loading.scenario import rules_of

_FIRST_RUNS, _GROWTH = 8, 8
_SHORTEST_STAGE, _LONGEST_STAGE = 0.25, 2.0
_SECONDS_UNSEEN = 0.1
"""Rough figures that finer ones follow at once would only flicker."""
_SECONDS_BEFORE_SOLVING = 3
_PATIENCE_SECONDS = 30
_UNSOUND_PIN = "The pinned version has problems, so nothing is compared. Pin this one."


def forecast(folder: Folder, draft: Draft, job: Reporter) -> None:
    """The figures and the verdicts share their runs. At the last, they are those of `check`."""
    scenario, began = draft.scenario(folder), time.monotonic()
    variants = Variants(scenario, BatchOptions.of(workers=1, on_progress=job.stop_if_cancelled))
    now, words = variants.get(), Words(rules_of(scenario).start)
    # A band on the best play needs a search, for which the figures should not wait.
    searches = any(band.play == "best" for band in rules_of(scenario).top_level.balance.values())
    pinned, notes = _pinned(folder, draft, variants, now)
    baseline = folder.file(f"{Path(draft.name).stem}.baseline.json")
    for runs in stages():
        if pinned and not _can_play(pinned, runs):
            pinned, notes = None, [_UNSOUND_PIN]
        outcomes = _outcomes(now, pinned, runs)
        seconds = time.monotonic() - began
        is_last = runs == BUDGET or (seconds > _PATIENCE_SECONDS and not draft["patient"])
        said = [*notes, *now.batch.notes(), *as_notes(not_played(rules_of(scenario)))]
        if pinned:
            said += (f"In the pinned version, {note}" for note in pinned.batch.notes())
        if is_last:
            said += _allow_for_jackpots(outcomes, now, pinned, runs)
        if is_shown := is_last or seconds > _SECONDS_UNSEEN:
            odds = render(
                "workbench/panels/odds",
                outcomes=[one for one in outcomes.values() if one],
                blank=[metric for metric, one in outcomes.items() if not one],
                gauges=rules_of(scenario).metrics.gauges,
                words=words,
                runs=runs,
                is_last=is_last,
                has_more=runs < BUDGET,
                notes=said,
            )
            job.send(parts={"odds": odds}, share=runs / BUDGET)
        if is_shown and not searches:
            # The gate can take seconds more, so verdicts from the runs so far go first.
            # A faulty band is told of at the end, so that it holds up no figures.
            with suppress(InvalidScenario):
                bands, solves = band_checks(variants), seconds > _SECONDS_BEFORE_SOLVING
                report = judge_all(variants, bands, None, runs=runs, alpha=ALPHA, exact=solves)
                so_far = _verdicts(report, bands, words, said, baseline.exists(), is_last=False)
                job.send(parts={"verdicts": so_far})
        if is_last:
            break
    bands, stored = band_checks(variants), Baseline.read(baseline) if baseline.exists() else None
    report = judge_all(variants, bands, stored, runs=None, alpha=ALPHA, exact=True)
    job.send(parts={"verdicts": _verdicts(report, bands, words, said, bool(stored), is_last=True)})


def _verdicts(
    report: CheckReport,
    bands: list[BandCheck],
    words: Words,
    said: list[str],
    has_baseline: bool,
    is_last: bool,
) -> str:
    drifts = [one for one in report.checks if one.kind == "drift"]
    return render(
        "workbench/panels/verdicts",
        checks=[one for one in report.checks if one.kind == "band"],
        drift=has_baseline
        and (overall(one.verdict for one in drifts) if is_last else "inconclusive"),
        drifted=[one for one in drifts if one.verdict != "pass"],
        notes=[note for note in report.notes if note not in said],
        chances={band.name for band in bands if _is_on_a_chance(band)},
        is_last=is_last,
        words=words,
        report=report,
        causes_by_figure=causes.by_figure(report),
    )


def _pinned(
    folder: Folder, draft: Draft, variants: Variants, now: Variant
) -> tuple[Variant | None, list[str]]:
    """The version to compare with, unless it is the same game, and any note about it."""
    if draft.pinned in ("", draft.as_tried()):
        return None, []
    try:
        pin = Pin.of(folder, draft)
    except InvalidScenario:
        return None, [_UNSOUND_PIN]
    games = [
        {**rules_of(one).data, "balance": None, "title": None}
        for one in (pin.scenario, now.scenario)
    ]
    return None if games[0] == games[1] else pin.variant(variants, now.batch.seed), []


def _can_play(pinned: Variant, runs: int) -> bool:
    """Its errors in play are not those of the rules on screen, where they may be mended."""
    try:
        pinned.column(pinned.start.main_metric(None), runs)
    except ForkloreError:
        return False
    return True


def _is_on_a_chance(check: BandCheck) -> bool:
    return check.stat == "mean" and all(name in variant.yes_or_no for variant, name in check.terms)


def stages() -> Iterator[int]:
    """How many runs to have played at each look. The looks grow rarer as the figures settle."""
    runs, more, began = 0, _FIRST_RUNS, time.monotonic()
    while True:
        before = time.monotonic()
        yield (runs := min(BUDGET, runs + more))
        now = time.monotonic()
        stage = min(max(now - began, _SHORTEST_STAGE), _LONGEST_STAGE)
        more = min(runs * _GROWTH, 1 + int(more * stage / max(now - before, 1e-3)))


def _allow_for_jackpots(
    outcomes: dict[str, Outcome | None], now: Variant, pinned: Variant | None, runs: int
) -> list[str]:
    """Widens their intervals as `compare` would, and gives the notes that say why."""
    notes: list[str] = []
    for side, sign in [(now, 1), (pinned, -1)]:
        if not side:
            continue
        tallies = {name: side.start.tally(name, side.column(name, runs)) for name in side.metrics}
        rates = {one: rates_of(one, [side.start], side.parts(one, runs)) for one in side.quotients}
        far_out = FarOut(side.start, side.batch.seed, tallies, rates)
        notes += (
            note if side is now else f"In the pinned version: {note}" for note in far_out.notes
        )
        for name, one in outcomes.items():
            if one and far_out.has(name):
                stat = "pooled" if name in rates and rates[name].tallies() else "mean"
                mean = far_out.around(one.mean, name, stat, runs) if side is now else one.mean
                change = one.change and far_out.around(one.change, name, stat, runs, sign)
                outcomes[name] = one._replace(mean=mean, change=change)
    return notes


def _outcomes(now: Variant, pinned: Variant | None, runs: int) -> dict[str, Outcome | None]:
    """By metric, with the main one first."""

    def of(metric: str) -> Outcome | None:
        before = pinned.column(metric, runs) if pinned and metric in pinned.metrics else None
        column, is_chance = now.column(metric, runs), metric in now.yes_or_no
        starts = [now.start, (pinned or now).start]
        tallies = [partial(start.tally, metric) for start in starts]
        found = outcome(metric, is_chance, column, before, now.batch.seed_of, tallies)
        if not (found and metric in now.quotients):
            return found and found._replace(is_unpooled=metric in now.start.steps)
        former = pinned.parts(metric, runs) if pinned and metric in pinned.quotients else None
        return pooled(found, now.parts(metric, runs), former, partial(rates_of, metric, starts))

    metrics = dict.fromkeys([now.start.main_metric(None), *now.metrics])
    return {metric: of(metric) for metric in metrics}
