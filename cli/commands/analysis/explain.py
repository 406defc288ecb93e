"""The `explain` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.terminal import output

_ROWS = 10


@options.plays_batches("How many campaigns to play, and the most for any one lever.")
def explain(
    source: options.Source,
    *,
    batch: options.Batch,
    metric: options.Metric = None,
    every_lever: Annotated[
        bool, Option("--every-lever", help="Try every number and rule, however large the game.")
    ] = False,
    no_levers: Annotated[
        bool, Option("--no-levers", help="Try no number or rule, which saves most of the time.")
    ] = False,
    set: options.Settings = None,
    at: options.At = "end",
    branch: options.Branch = "main",
    json: options.Json = False,
    html: options.Html = None,
) -> None:
    """Say why a game turns out as it does: who does what, and which numbers matter."""
    start, settings = options.source(source, set)
    if html:
        destinations.require_derived(html, inputs=destinations.inputs(source, set=set))
    with output.progress("Playing") as batch["on_progress"]:
        found = sim.explain(
            start,
            metric=metric,
            levers=not no_levers,
            every_lever=every_lever,
            settings=settings,
            branch=branch,
            at=at,
            over_time=bool(html),
            **batch,
        )
    title = source if isinstance(start, Path) else start.title
    if json:
        output.json(found)
    else:
        _print(found, title)
    if html:
        from forklore.cli.web.reports.explanations import page

        output.page(html, page(found, title, set or (), None if isinstance(start, Path) else start))


def _print(found: "sim.Explanation", title: str) -> None:
    from forklore.cli.summaries.explanations.sections import sections
    from forklore.cli.summaries.explanations.sentences import opening
    from forklore.cli.summaries.words import Words

    words = Words(found.world)
    output.heading(f"{title}: {found.runs:,} run{'s' * (found.runs > 1)}, seed {found.seed}")
    for sentence in opening(found, words):
        output.say(sentence)
    for heading, grid, lines, depths in sections(found, words, _ROWS).values():
        output.say()
        output.heading(heading)
        if grid and grid.rows:
            nested = zip(depths or [0] * len(grid.rows), grid.rows, strict=True)
            output.table(grid.headers, [(f"{'  ' * at}{row[0]}", *row[1:]) for at, row in nested])
        for line in lines:
            output.say(line)
    if found.notes:
        output.say()
        output.notes(found.notes)
