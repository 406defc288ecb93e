"""run, fork and verify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from forklore import sim
from forklore.cli import options, output, verdicts
from forklore.events.errors import ForkloreError

if TYPE_CHECKING:
    from forklore.sim import Run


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
        played = sim.run(start, seed=seed, db=db, overwrite=overwrite)
    if not report(played, json, csv):
        return
    if db:
        output.hint(
            "Read its story", "replay", db, *(["--branch", branch] if branch != "main" else [])
        )
    else:
        again = ("run", source, *options.loading(set), "--seed", played.seed)
        output.hint("To keep it", *again, "--db", "campaign.db")


def fork(
    db: options.Db,
    name: Annotated[str, Argument(metavar="NAME", help="The new branch's name.")],
    at: options.MaybeAt = None,
    set: options.Settings = None,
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
    answers, settings = options.numbered(answer, "137=12"), options.settings(set)
    played = sim.fork(
        db,
        name,
        at=at,
        branch=branch,
        settings=settings,
        answers=answers,
        drop=drop or (),
        seed=seed,
        stop=stop,
    )
    if report(played, json, csv):
        output.hint("See what changed", "diff", db, branch, name)


def verify(db: options.Db, json: options.Json = False) -> None:
    """Check that a campaign is whole and follows the rules."""
    found = sim.verify(db)
    if json:
        output.json(found)
    else:
        output.say(verdicts.styled(found.verdict), f" {found.message}")
    raise Exit(verdicts.EXIT_CODES[found.verdict])


def report(played: "Run", json: bool, csv: bool) -> bool:
    """True if it printed for a person, who may like a hint after it."""
    if json:
        output.json(played)
        return False
    if not csv:
        output.heading(f"Branch {played.branch}: {played.events:,} events, seed {played.seed}")
        output.notes(played.notes)
    output.table(("metric", "value"), played.metrics.items(), csv)
    return not csv
