"""The `run` and `fork` commands."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forklore import scenarios, sim
from forklore.cli import destinations, options
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError


def run(
    source: options.Source,
    db: Annotated[
        Path | None, Option(metavar="FILE", help="Store the campaign in this file.")
    ] = None,
    seed: options.Seed = None,
    set: options.Settings = None,
    branch: options.Branch = "main",
    overwrite: options.Overwrite = False,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Play a campaign, or go on with a stored one."""
    start, settings = options.source(source, set)
    if isinstance(start, Path):
        if db:
            raise ForkloreError(
                f"{source} is a stored campaign and goes on in its own file; leave out --db"
            )
        db, played = start, sim.resume(start, branch=branch, settings=settings, seed=seed)
    elif branch != "main":
        raise ForkloreError("a new campaign starts on the branch 'main'; leave out --branch")
    else:
        destinations.require_unread(db, destinations.inputs(source, set=set))
        played = sim.run(start, seed=seed, db=db, overwrite=overwrite)
    _print_run(played, json, csv)
    if json or csv:
        return
    if db:
        output.hint("Read its story", "replay", db, *options.again(branch=branch))
    else:
        again = ("run", source, *options.again(set=set), "--seed", played.seed)
        output.hint("To keep it", *again, "--db", "campaign.db")


def fork(
    db: options.Db,
    name: Annotated[str, Argument(metavar="NAME", help="The new branch's name.")],
    at: options.MaybeAt = None,
    set: options.Settings = None,
    with_: Annotated[
        str | None,
        Option(
            "--with",
            metavar="FILE",
            help="Make the changes that this file makes to the campaign's scenario.",
        ),
    ] = None,
    answer: Annotated[
        list[str] | None,
        Option(
            metavar="SEQ=VALUE", help="Another answer: a total, faces (3,4), a card or a choice."
        ),
    ] = None,
    drop: Annotated[
        list[int] | None, Option(metavar="SEQ", help="Leave out a person's action.")
    ] = None,
    seed: options.Seed = None,
    stop: Annotated[
        bool, Option("--stop", help="Only finish the step there; do not play on.")
    ] = False,
    branch: Annotated[str, Option(metavar="NAME", help="The branch to fork from.")] = "main",
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Ask "what if?": branch off at a point and play on."""
    played = sim.fork(
        db,
        name,
        at=at,
        branch=branch,
        settings=(scenarios.changes_in(with_, db) if with_ else {}) | options.settings(set),
        answers=options.answers(answer),
        drop=drop or (),
        seed=seed,
        stop=stop,
    )
    _print_run(played, json, csv)
    if not (json or csv):
        output.hint("See what changed", "diff", db, branch, name)


def _print_run(played: "sim.Run", json: bool, csv: bool) -> None:
    if json:
        output.json(played)
        return
    if not csv:
        output.heading(f"Branch {played.branch}: {played.events:,} events, seed {played.seed}")
    output.notes(played.notes, sys.stderr if csv else None)
    output.table(("metric", "value"), played.metrics.items(), csv)
