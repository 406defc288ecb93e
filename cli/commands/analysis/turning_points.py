"""The `turning-points` command."""

from typing import Annotated

from typer import Option

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import turning_points as swings
from forklore.cli.summaries.grids import averaged
from forklore.cli.terminal import output


@options.plays_batches("Futures from each point; by default, a minute's worth.")
def turning_points(
    db: options.Db,
    metric: options.Metric = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="For judging choices.")
    ] = False,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    branch: options.Branch = "main",
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Find the rolls, draws and choices that decided a campaign."""
    with output.progress("Playing futures") as batch["on_progress"]:
        found = sim.turning_points(
            db,
            metric=metric,
            branch=branch,
            settings=options.settings(set),
            lower_is_better=lower_is_better,
            **batch,
        )
    if json:
        output.json(found)
    elif csv:
        write = output.csv_writer(("seq", "day", "kind", "before", "after", "low", "high", "text"))
        for p in found.points:
            write((p.seq, p.day, p.kind, p.before, p.after, *p.ci, p.text))
    else:
        metric = averaged(found.metric, found)
        output.heading(f"What moved {metric}, from {found.runs:,} futures at each point")
        for point in found.points:
            output.say()
            output.say((f"Day {point.day}, event {point.seq}: ", "bold"), point.text)
            output.say(f"  {swings.swing(found, point)}")
        output.say()
        output.notes(swings.summary(found))
