"""A metric along one setting as a curve, or over two as a heat map."""

from decimal import Decimal
from itertools import product
from typing import TypeAlias

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.summaries.words import Words
from forklore.cli.web.charts import figures
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.edits import plain_number
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError, cause_of
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.loading.scenario import Scenario, rules_of

_Grid: TypeAlias = dict[str, list[int | Decimal]]

_MOST_VALUES = 11
_RUNS = (30, 200, 1000)


def sweep(folder: Folder, draft: Draft, job: Reporter) -> None:
    """A rough picture comes first, and then finer ones."""
    scenario, across, down = draft.scenario(folder), draft["x"], draft["y"]
    if across == down:
        raise ForkloreError("choose one number to vary, or two different ones")
    vary = {draft[axis]: _values(draft, axis) for axis in "xy" if draft[axis]}
    words, done = Words(rules_of(scenario).start), 0
    vary, left_out = _playable(scenario, vary, words)
    names = {place: words.path(place) for place in vary}

    def on_progress(points: int, total: int) -> None:
        job.progress(done * total + runs * points, sum(_RUNS) * total)

    for runs in _RUNS:
        found = sim.sweep(
            scenario, vary, metric=draft["metric"], runs=runs, on_progress=on_progress
        )
        cells = {
            (point.settings[across], point.settings.get(down)): figure.leading
            for point in found.points
            if (figure := point.metrics.get(found.metric))
        }
        if not cells:
            raise ForkloreError(f"“{words.metric_name(found.metric)}” had no value in any run")
        is_chance = found.metric in words.chances
        metric = grids.swept(found).replace(found.metric, words.metric_name(found.metric), 1)
        page = render(
            "workbench/panels/sweep",
            found=found,
            metric=metric,
            names=names,
            left_out=left_out,
            curve=None if down else figures.swept(found, is_chance)[0],
            across=across,
            down=down,
            vary=vary,
            cells=cells,
            is_chance=is_chance,
        )
        job.send(parts={"sweep": page})
        done += runs


def _playable(scenario: Scenario, vary: _Grid, words: Words) -> tuple[_Grid, list[str]]:
    """Without the values that the rules refuse throughout, and with a note on those.

    A range is only offered by its ends, and what a number may be often depends on another.
    """
    kept: _Grid = {}
    notes = []
    for place, values in vary.items():
        refusals = {one: _refusal(scenario, vary | {place: [one]}) for one in values}
        kept[place] = [one for one in values if not refusals[one]]
        if refused := [one for one in values if refusals[one]]:
            some = listed([str(one) for one in refused])
            notes.append(f"{words.path(place)} cannot be {some}: {refusals[refused[0]]}.")
        if not kept[place]:
            raise ForkloreError(notes[-1])
    return kept, notes


def _refusal(scenario: Scenario, vary: _Grid) -> str:
    """Why the first combination is no game, unless any of them is one."""
    causes = []
    for values in product(*vary.values()):
        try:
            scenario.changed(dict(zip(vary, values, strict=True)))
        except InvalidScenario as error:
            causes.append(cause_of(error.problems[0].cause))
        else:
            return ""
    return causes[0]


def _values(draft: Draft, axis: str) -> list[int | Decimal]:
    """Evenly spread from the first to the last, and whole if both of those are written so."""
    typed = [plain_number(draft[axis], draft[f"{axis}_{end}"]) for end in ("from", "to")]
    low, high = sorted(map(Decimal, typed))
    spread = [low + (high - low) * n / (_MOST_VALUES - 1) for n in range(_MOST_VALUES)]
    return list(dict.fromkeys(spread if "." in "".join(typed) else map(round, spread)))
