"""The `replay` and `why` commands."""

from collections.abc import Iterable
from typing import Annotated

from typer import Argument

from forklore import sim
from forklore.cli import options
from forklore.cli.terminal import output


def replay(
    db: options.Db,
    first: options.From = None,
    last: options.To = None,
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """Tell a campaign's story, day by day.

    After each sentence come the rolls, draws and choices behind it. Their numbers are the ones
    that `fork --answer` takes.
    """
    tell(sim.replay(db, branch=branch, first=first, last=last), json)


def why(
    db: options.Db,
    path: Annotated[str, Argument(metavar="PATH", help="A value that `show` lists, or a metric.")],
    at: options.At = "end",
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """List the events that made a value what it is."""
    tell(sim.why(db, path, branch=branch, at=at), json)


def tell(lines: Iterable["sim.StoryLine"], json: bool = False) -> None:
    day = round = None
    for line in lines:
        if json:
            output.json(line, one_line=True)
            continue
        if line.day != day:
            if day is not None:
                output.say()
            output.heading(f"Day {line.day}")
            day, round = line.day, None
        if line.round not in (round, None):
            output.say((f"  Round {line.round}", "underline"))
        round = line.round
        if line.is_heading:
            continue
        behind = ", ".join(
            f"#{seq} {answer}{' by Forklore' * (seq in line.by_forklore)}"
            for seq, answer in line.answers.items()
        )
        indent = "  " if round is None else "    "
        output.say(f"{indent}{line.text}", (f"  ({behind})" if behind else "", "dim"))
