"""A metric along one setting as a curve, or over two as a heat map."""

from decimal import Decimal

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.web.charts import figures
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.shared.words import chances_of
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.edits import plain_number
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError

_MOST_VALUES = 11
_RUNS = (30, 200, 1000)


def sweep(folder: Folder, draft: Draft, job: Reporter) -> None:
    """A rough picture comes first, and then finer ones."""
    scenario, across, down = draft.scenario(folder), draft["x"], draft["y"]
    if across == down:
        raise ForkloreError("choose one number to vary, or two different ones")
    vary = {draft[axis]: _values(draft, axis) for axis in "xy" if draft[axis]}
    done = 0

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
            raise ForkloreError(f"{found.metric} had no value in any run")
        is_chance = found.metric in chances_of(scenario)
        page = render(
            "workbench/panels/sweep",
            found=found,
            metric=grids.swept(found),
            curve=None if down else figures.swept(found, is_chance)[0],
            across=across,
            down=down,
            vary=vary,
            cells=cells,
            is_chance=is_chance,
        )
        job.send(parts={"sweep": page})
        done += runs


def _values(draft: Draft, axis: str) -> list[int | Decimal]:
    """Evenly spread from the first to the last, and whole if both of those are written so."""
    typed = [plain_number(draft[axis], draft[f"{axis}_{end}"]) for end in ("from", "to")]
    low, high = sorted(map(Decimal, typed))
    spread = [low + (high - low) * n / (_MOST_VALUES - 1) for n in range(_MOST_VALUES)]
    return list(dict.fromkeys(spread if "." in "".join(typed) else map(round, spread)))
