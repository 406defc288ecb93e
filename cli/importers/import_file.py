"""Importing a file into a campaign."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.merge.matches import Answer
from forklore.cli.importers.merge.new_rows import RowRefused, apply_ledger, apply_rolls
from forklore.cli.importers.merge.sources import Reader, recognise
from forklore.cli.importers.merge.stored_rows import stored_in
from forklore.cli.importers.open_rolls import say_who_rolled_openly
from forklore.cli.importers.rows import Options, Parsed
from forklore.cli.importers.sheets import ledger
from forklore.cli.importers.summary import Summary
from forklore.events.errors import ForkloreError
from forklore.events.storage.export import is_export
from forklore.events.storage.store import MAIN
from forklore.scenarios.formats.text import Undecodable, lines_in
from forklore.sim.campaign.play.session import Session, new_session, session
from forklore.sim.campaign.stored.export import restore
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.plugins import catalogue


def import_file(
    file: Path,
    db: Path,
    options: Options | None = None,
    *,
    answer: Answer | None = None,
    rolled_openly: Sequence[str] | None = None,
    scenario: Scenario | None = None,
    branch: str = MAIN,
    overwrite: bool = False,
) -> Summary:
    """All or nothing, and nothing twice. `scenario` gives the rules of a campaign that is new.

    `answer` counts only where the file could be a correction or another night. `rolled_openly`
    names those who never rolled in secret, for a log that does not say.
    """
    if db.exists() and file.exists() and db.samefile(file):
        raise ForkloreError(f"{db} is the file being imported; name another for the campaign")
    options = options or Options()
    given = InputFile(file, options.encoding)
    if export := _export_in(given):
        events = restore(lines_in(export), db, overwrite=overwrite, name=str(file))
        return Summary(kind="export", imported=events)
    try:
        with _opened(db, branch, scenario, overwrite, file) as (table, timeline):
            history = timeline.history if timeline else None
            stored = stored_in(history) if history else {}
            reader = Reader(given, table.game.step)
            parsed, found, remember = recognise(reader, options, answer, stored, history)
            _require_rows(file, parsed)
            if parsed.kind == ledger.KIND:
                done = apply_ledger(parsed, found, stored, table, timeline)
            else:
                done = apply_rolls(parsed, found, stored, table, timeline)
            say_who_rolled_openly(rolled_openly, parsed, found, table, history)
            if remember and not table.game.ended:
                table.do(imported.OPTIONS, remember)
    except RowRefused as error:
        hints = _hints(parsed, lacks_rules=scenario is None and (overwrite or not db.exists()))
        raise ForkloreError(
            f"{file}, {parsed.unit} {error.cause}. Nothing was imported.{hints}", hint=error.hint
        ) from None
    return Summary(
        kind=parsed.kind,
        imported=done["imported"],
        corrected=done["corrected"],
        chat=done["chat"],
        unit=parsed.unit,
        skipped={why: at if at[0].sheet else sorted(at) for why, at in parsed.skipped.items()},
        assumed=dict(+parsed.assumed) if done.total() else {},
        unread_columns=parsed.unread_columns,
        notes=parsed.notes,
    )


def _export_in(file: InputFile) -> str:
    with suppress(Undecodable):  # the campaign may remember its encoding
        return file.text if is_export(file.first_line) else ""
    return ""


def _require_rows(file: Path, parsed: Parsed) -> None:
    if not parsed.rows:
        skipped = "".join(f"; {len(at):,} skipped: {why}" for why, at in parsed.skipped.items())
        raise ForkloreError(" ".join([f"{file} has nothing to import{skipped}.", *parsed.notes]))


def _hints(parsed: Parsed, lacks_rules: bool) -> str:
    hints = " Give a new campaign its rules with --scenario." * lacks_rules
    if parsed.kind == ledger.KIND and parsed.unread_columns:
        hints += (
            f" These columns were not read: {', '.join(parsed.unread_columns)}; "
            "an action's arguments go in one column, 'arguments', as KEY=VALUE."
        )
    return hints


@contextmanager
def _opened(
    db: Path, branch: str, scenario: Scenario | None, overwrite: bool, file: Path
) -> Iterator[tuple[Session, Timeline | None]]:
    """The campaign, and its past unless it is new."""
    if db.exists() and not overwrite:
        with session(db, branch) as opened:
            yield opened
        return
    if branch != MAIN:
        raise ForkloreError(f"{db} is a new campaign, so it has only the branch 'main'")
    title = f"The record of {file.name or file.resolve().name}"
    blank = Scenario("imported", Rulebook({"title": title}, catalogue()))
    with new_session(scenario or blank, db, None if scenario else 0, overwrite) as table:
        yield table, None
