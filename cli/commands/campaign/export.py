"""The `export` command."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, TextIO

from typer import Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.commands.campaign.log import say_what_is_missing
from forklore.cli.terminal import output
from forklore.events.atomic_write import is_stream, whole_file
from forklore.events.errors import ForkloreError


def export(
    db: options.Db,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write; by default, stdout.")
    ] = None,
    csv: Annotated[bool, Option("--csv", help="One branch's events, for a spreadsheet.")] = False,
    branch: Annotated[str | None, Option(metavar="NAME", help="The branch, with --csv.")] = None,
    sqlite: Annotated[
        Path | None, Option(metavar="FILE", help="Write rolls, draws and the like as SQL tables.")
    ] = None,
    with_secrets: options.WithSecrets = False,
) -> None:
    """Write a whole campaign as JSON Lines or as SQL tables, or a branch as CSV.

    JSON Lines keep everything. Tables and CSV are for sharing, and leave secrets out.
    """
    if sqlite:
        if out or csv or branch:
            raise ForkloreError(
                "--sqlite takes every branch, and goes without --out, --csv or --branch"
            )
        _write_tables(db, sqlite, with_secrets)
        return
    destinations.require_derived(out, inputs=lambda: [db])
    if branch and not csv:
        raise ForkloreError("an export holds every branch; --branch goes with --csv")
    say_what_is_missing(db, branch or "main")
    # Without a BOM, Excel takes UTF-8 for Windows-1252.
    encoding = "utf-8-sig" if csv else "utf-8"
    with whole_file(out, encoding) if out else nullcontext(sys.stdout) as stream:
        if csv:
            _write_csv(db, branch or "main", stream, with_secrets)
        else:
            stream.writelines(sim.export(db))
    if out and not is_stream(out):
        output.say(f"Wrote {out}.")


def _write_tables(db: Path, path: Path, with_secrets: bool) -> None:
    from forklore.cli.exporters.campaign import write_tables

    destinations.require_harmless(path, lambda: [db])
    with output.progress("Writing tables") as on_progress:
        counts, left_out = write_tables(db, path, on_progress, with_secrets)
    output.table(("table", "rows"), ((name, f"{count:,}") for name, count in counts.items()))
    output.say(f"Wrote {path}. Each branch is there whole, so pick one: WHERE branch = 'main'.")
    output.notes(filter(None, [left_out]))


def _write_csv(db: Path, branch: str, stream: TextIO, with_secrets: bool) -> None:
    from forklore.events.json_text import to_json
    from forklore.sim.campaign.read.secrets import Secrets, in_words
    from forklore.sim.campaign.stored.timeline import opened

    own = ("actor", "purpose", "expression", "total", "faces", "source", "text")
    with opened(db, branch) as timeline:
        secrets = Secrets(timeline, with_secrets)
        secrets.require_said()
        write = output.csv_writer(("seq", "step", "day", "type", *own, "data"), stream)
        for record in secrets.records():
            data = record.plain
            write((*record[:4], *map(data.get, own), to_json(data)))
    output.notes(filter(None, [in_words(secrets.left_out)]), sys.stderr)
