"""import and export."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal, TextIO

from typer import Argument, Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.commands.looking import say_what_is_missing
from forklore.cli.terminal import output
from forklore.events.atomic_write import is_stream, whole_file
from forklore.events.errors import ForkloreError


def import_(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="An export, a spreadsheet, a chat log or a Foundry world."),
    ],
    db: Annotated[Path, Option(metavar="FILE", help="The campaign to add to, or to make.")],
    map: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=HEADING", help="Name a column: who, kind, total, natural, day..."),
    ] = None,
    die: Annotated[
        int | None,
        Option(
            metavar="SIDES", min=2, max=10**6, help="The die, where a sheet names none; else d20."
        ),
    ] = None,
    straight: Annotated[
        bool | None,
        Option(
            "--straight/--no-straight", help="A sheet's rolls had no advantage unless it says so."
        ),
    ] = None,
    dates: Annotated[
        Literal["dmy", "mdy"] | None,
        Option(help="Whether 5/3/2026 has the day or the month first."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The text's encoding, such as windows-1251.")
    ] = None,
    with_chat: Annotated[
        bool | None, Option("--with-chat/--no-chat", help="Keep chat and notes too.")
    ] = None,
    with_whispers: Annotated[
        bool | None,
        Option("--with-whispers/--no-whispers", help="Keep chat, and what was whispered too."),
    ] = None,
    correction: Annotated[
        bool, Option("--correction", help="It is an earlier file, corrected or added to.")
    ] = False,
    new_night: Annotated[
        bool, Option("--new-night", help="It is another night's, however like an earlier file.")
    ] = False,
    scenario: Annotated[
        str | None, Option(metavar="NAME", help="The rules, if the campaign is new.")
    ] = None,
    branch: options.Branch = "main",
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Bring in an export, a spreadsheet, or the chat of Foundry, Roll20, Fantasy Grounds or Avrae.

    It is all or nothing, and rows that the campaign has already are not added again. A file that
    comes again is read with the options that it had, unless others are given.
    """
    from forklore.cli.importers.importing import import_file
    from forklore.cli.importers.reading import Choices
    from forklore.sim.engine.config.assignments import assignments

    destinations.require_unread(db, destinations.inputs(scenario))
    if correction and new_night:
        raise ForkloreError("give --correction or --new-night, not both")
    choices = Choices(
        columns=assignments(map or ()),
        die=die,
        straight=straight,
        dates=dates,
        chat=with_whispers or with_chat,
        whispers=with_whispers,
        encoding=encoding,
    )
    rules = options.scenario(scenario) if scenario else None
    account = import_file(
        file,
        db,
        choices,
        answer="new" if new_night else "correction" if correction else None,
        scenario=rules,
        branch=branch,
        overwrite=overwrite,
    )
    if json:
        output.json(account.plain())
        return
    output.say(account.headline(db))
    if account.kind != "export":
        if not (account.skipped or account.unread_columns):
            output.say("Nothing was skipped.")
        output.notes(account.remarks())
        output.hint("See it", "replay" if account.kind == "ledger" or account.chat else "show", db)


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
    write = output.csv_writer(("seq", "step", "day", "type", *own, "data"), stream)
    with opened(db, branch) as timeline:
        secrets = Secrets(timeline, with_secrets)
        for record in secrets.records():
            data = record.plain
            write((*record[:4], *map(data.get, own), to_json(data)))
    output.notes(filter(None, [in_words(secrets.left_out)]), sys.stderr)
