"""The `start` and `play` commands."""

from pathlib import Path
from typing import Annotated

from typer import Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.terminal import output


def start(
    scenario: options.ScenarioName,
    db: Annotated[Path, Option(metavar="FILE", help="The new campaign's file.")],
    seed: options.Seed = None,
    set: options.Settings = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Open a campaign for a real table, with nothing played yet."""
    loaded = options.scenario(scenario, set)
    destinations.require_unread(db, destinations.inputs(scenario, set=set))
    started = sim.start(loaded, db, seed=seed, overwrite=overwrite)
    if json:
        output.json(started)
        return
    output.say(f"Started {db}, with seed {started.seed}.")
    output.hint("Play it day by day", "play", db)
    output.hint("Or record what happens", "record", db, "note", "text=We begin.")
    output.hint("All that can be recorded", "scenarios", scenario, *options.again(set=set))


def play(
    db: options.Db,
    auto: Annotated[
        list[str] | None,
        Option(metavar="WHO", help="Leave a character or a side to its policy and the seed."),
    ] = None,
    roll: Annotated[
        bool, Option("--roll", help="Roll and draw for everyone; ask only for choices.")
    ] = False,
    branch: options.Branch = "main",
) -> None:
    """Play at the terminal, with your own dice and choices."""
    from forklore.cli.terminal.prompts import Terminal

    Terminal(db, branch, auto or [], roll).play()
