"""The `import` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from forklore.cli import destinations, options
from forklore.cli.terminal import output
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
    rolled_openly: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="Who never rolled in secret, where a log does not say: Ana,Bo, or players for all "
            "but the game master.",
        ),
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
    from forklore.cli.importers.import_file import import_file
    from forklore.cli.importers.rows import Options
    from forklore.sim.engine.chance.requests import split
    from forklore.sim.engine.config.assignments import assignments

    destinations.require_unread(db, destinations.inputs(scenario))
    if correction and new_night:
        raise ForkloreError("give --correction or --new-night, not both")
    choices = Options(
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
        rolled_openly=None if rolled_openly is None else split(rolled_openly),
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
