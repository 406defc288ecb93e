"""The `bestiary` command."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forklore import scenarios
from forklore.cli import options
from forklore.cli.terminal import output


def bestiary(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Text, Markdown, HTML, YAML or JSON.")
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE.toml", help="The templates to write. Without it, they are only listed."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Make templates from fifth-edition stat blocks."""
    found = scenarios.bestiary(*files, out=out, overwrite=overwrite)
    doubts = (f"{one.name}: {warning}" for one in found.monsters for warning in one.warnings)
    if json:
        output.json(found)
    else:
        _print(found, out)
    for warning in (*found.notes, *doubts, *found.problems):
        output.say(("warning: ", "bold yellow"), warning, stream=sys.stderr)


def _print(found: "scenarios.Bestiary", out: Path | None) -> None:
    for monster in found.monsters:
        output.say((monster.id, "bold"), ": played whole" if monster.whole else ": played without")
        output.notes(f"  {one}" for one in monster.unmodelled)
    read, whole = len(found.monsters), sum(monster.whole for monster in found.monsters)
    damaged = f" {len(found.problems):,} could not be read." * bool(found.problems)
    output.say(f"Read {read:,} stat block{'s' * (read > 1)}; {whole:,} played whole.{damaged}")
    if out:
        output.say(f'Wrote {out}. A scenario can use it with include = ["5e", "{out.as_posix()}"].')
    else:
        output.say("Nothing was written; name a file with --out.")
