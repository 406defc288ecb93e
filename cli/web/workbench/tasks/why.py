"""Why a game turns out as it does, and what the runs of one bar have in common."""

import time
from collections.abc import Iterator
from math import inf, nextafter
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from forklore import sim
from forklore.cli.summaries.explanations import sections
from forklore.cli.summaries.explanations.sentences import opening, step_of
from forklore.cli.summaries.explanations.streams import streams_of
from forklore.cli.summaries.words import Words, capital, plain
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.workbench.drafts import Draft, parsed
from forklore.cli.web.workbench.edits import written
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.odds import stages
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.explanations.levers import Measured
from forklore.sim.analysis.explanations.moves import readable
from forklore.sim.analysis.explanations.profile.profile import profile
from forklore.sim.analysis.explanations.profile.signs import FEWEST_RUNS, Split
from forklore.sim.balance.check.judge import BUDGET
from forklore.sim.balance.check.variants import Variants
from forklore.sim.engine.config.paths import value_at, with_changes
from forklore.sim.engine.loading.rulebook import Rulebook

_STREAMS, _PARTS, _LEVERS, _ROWS, _SIGNS = 4, 5, 10, 18, 8
_STORIES = 200
_ENOUGH_RUNS, _BRISK_SECONDS, _PATIENCE_SECONDS = 200, 1, 15


class Offer(NamedTuple):
    """A change that a click tries. `value` is as the file would have it at `place`."""

    name: str
    move: str
    effect: Measured
    place: str
    value: str


def why(folder: Folder, draft: Draft, job: Reporter) -> None:
    """The flows are known long before the levers and rules, so they are shown first."""

    def show_profile(found: sim.Explanation) -> None:
        waiting = render("workbench/panels/levers", found=None)
        job.send(parts={"why": _profile(found), "levers": waiting})

    found = sim.explain(
        draft.scenario(folder),
        metric=draft["metric"] or None,
        on_profile=show_profile,
        on_progress=job.progress,
    )
    data, words = parsed(draft.as_tried()), Words(found.world)
    rules = [
        Offer(capital(one.label), "turned off", one, f"{one.name}.enabled", "false")
        for one in found.rules
        if one.clear
    ]
    page = render(
        "workbench/panels/levers",
        found=found,
        words=words,
        levers=list(_levers(found, data)),
        rules=rules[:_LEVERS],
        sections=sections.sections(found, words, _LEVERS),
    )
    job.send(parts={"why": _profile(found), "levers": page})


def _profile(found: sim.Explanation) -> str:
    words = Words(found.world)
    flows = [
        (
            sections.stream_name(stream, words),
            stream,
            [(_in_words(name), *rest) for name, *rest in sections.parts_of(stream, words)[:_PARTS]],
        )
        for stream in streams_of(found)[:_STREAMS]
    ]
    return render(
        "workbench/panels/why",
        found=found,
        sentences=opening(evolve(found, never=()), words),
        flows=flows,
        sections=sections.sections(found, words, _ROWS),
        never=[readable(name) for name in found.never],
    )


def _in_words(calls: str) -> str:
    return capital(plain(calls.removeprefix("…/")).replace("/", " › "))


def _levers(found: sim.Explanation, data: dict[str, Any]) -> Iterator[Offer]:
    whole = Rulebook.of(found.world).in_full
    for steps in list(sections.clear_levers(found).values())[:_LEVERS]:
        for one in filter(lambda one: one.clear, steps):
            place, value = _whole_list(one.setting, one.to, data, whole)
            yield Offer(capital(one.label), step_of(one), one, place, written(value))


def _whole_list(place: str, value: object, data: dict[str, Any], whole: Any) -> tuple[str, object]:
    """To change one item of a list that it does not write, a file needs a copy of all of it."""
    keys = place.split(".")
    for holder in (".".join(keys[:at]) for at in range(1, len(keys))):
        if isinstance(value_at(whole, holder), list | tuple) and value_at(data, place) is None:
            return holder, value_at(with_changes(whole, {place: value}), holder)
    return place, value


def alike(folder: Folder, draft: Draft, job: Reporter) -> None:
    """Of the runs whose metric ends from `low` to `high`: more seeds, and then what marks them out."""
    options = BatchOptions.of(workers=1, on_progress=job.stop_if_cancelled)
    game, began = Variants(draft.scenario(folder), options).get(), time.monotonic()
    split = Split(draft["metric"], nextafter(float(draft["low"]), -inf), float(draft["high"]))
    for runs in stages():
        others, these = map(np.flatnonzero, split.sides(game.column(split.metric, runs)))
        job.send(seeds=[str(game.batch.seed_of(int(run))) for run in these[:_STORIES]])
        fewer = min(len(these), len(others))
        patience = _BRISK_SECONDS if fewer >= _ENOUGH_RUNS else _PATIENCE_SECONDS
        if runs == BUDGET or time.monotonic() - began > patience:
            break
    with options.workers:
        signs = profile(game.start, runs, options, split).signs if fewer >= FEWEST_RUNS else ()
    page = render(
        "workbench/panels/alike",
        these=len(these),
        others=len(others),
        is_few=fewer < FEWEST_RUNS,
        rows=sections.sign_rows(signs, Words(game.start.world), _SIGNS),
    )
    job.send(parts={"alike": page})
