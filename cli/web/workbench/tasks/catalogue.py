"""The workbench's tasks by name, and the short ones: dice, a story, a playtest and a report."""

import re
from collections import deque
from collections.abc import Callable
from itertools import accumulate, islice
from pathlib import Path
from typing import TypeAlias

from forklore import scenarios, sim
from forklore.cli.summaries import playtests
from forklore.cli.summaries.words import Words
from forklore.cli.terminal.histograms import bars
from forklore.cli.web.reports import explanations, pages
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.workbench.drafts import Draft, parsed
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.odds import forecast
from forklore.cli.web.workbench.tasks.outcomes import Bar
from forklore.cli.web.workbench.tasks.sweep import sweep
from forklore.cli.web.workbench.tasks.why import alike, why
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.strategies import strategy_text
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.engine.loading.scenario import rules_of

Task: TypeAlias = Callable[[Folder, Draft, Reporter], None]

_MOST_TOTALS = 120
_QUICK_LOOK = 3000
_OPENING, _ENDING = 400, 100


def dice(_: Folder, draft: Draft, job: Reporter) -> None:
    found = sim.odds(draft["dice"])
    if found.distribution.keys() <= {0, 1} and re.search("[<=>]", draft["dice"]):
        job.send(parts={"dice": render("workbench/panels/dice", found=found, rows=None)})
        return
    chances: dict[float, float] = {total: float(one) for total, one in found.distribution.items()}
    few = {str(total): chance for total, chance in chances.items()}
    shares = few if len(few) <= _MOST_TOTALS else bars(chances)
    at_least = reversed(list(accumulate(reversed(shares.values()))))
    rows = [(Bar(*one), more) for one, more in zip(shares.items(), at_least, strict=True)]
    job.send(parts={"dice": render("workbench/panels/dice", found=found, rows=rows)})


def story(folder: Folder, draft: Draft, job: Reporter) -> None:
    """A long one keeps its opening and its ending."""
    scenario = draft.scenario(folder)
    with folder.scratch() as scratch:
        run = sim.run(scenario, seed=draft.seed, db=scratch / "story.db")
        with opened(scratch / "story.db", MAIN) as timeline:
            lines = stories.between(timeline, 1, run.events)
            opening = list(islice(lines, _OPENING))
            ending = deque(enumerate(lines, 1), _ENDING)
    page = render(
        "workbench/panels/story",
        run=run,
        metric=draft["metric"],
        words=Words(rules_of(scenario).start),
        opening=opening,
        ending=[line for _, line in ending],
        skipped=ending[0][0] - 1 if ending else 0,
    )
    job.send(parts={"story": page})


def playtest(folder: Folder, draft: Draft, job: Reporter) -> None:
    """A strategy that the text has already is the designer's to replace."""
    scenario, text = draft.scenario(folder), draft.as_tried()
    found = sim.playtest(
        scenario,
        draft["metric"],
        lower_is_better=draft["aim"] == "lowest",
        who=draft["who"] or None,
        hidden=draft["hide"].replace(",", " ").split(),
        runs=_QUICK_LOOK if draft["quick"] else None,
        on_progress=job.progress,
    )
    strategy = "" if "strategy" in parsed(text) else strategy_text(found)
    page = render(
        "workbench/panels/playtest",
        found=found,
        words=playtests,
        names=Words(rules_of(scenario).start),
        adopted=strategy and f"{text.rstrip()}\n\n{strategy}",
        file=f"{Path(draft.name).stem}-playtest.html",
        page=pages.playtest(found, scenario.title, ()),
    )
    job.send(parts={"playtest": page})


def report(folder: Folder, draft: Draft, job: Reporter) -> None:
    """It tells how to play its examples again, which needs the file."""
    path = folder.scenario(draft.name)
    if not path.exists() or read_text(path) != draft.as_tried():
        raise ForkloreError("a report is of the saved game; keep any numbers, and save first")
    folder.file(scenarios.baseline_of(path).name)
    page = explanations.report(draft.scenario(folder), (), runs=1000, on_progress=job.progress)
    job.send(download={"name": f"{path.stem}.html", "text": page})


TASKS: dict[str, Task] = {
    task.__name__: task for task in (dice, forecast, why, alike, story, sweep, playtest, report)
}
