"""Importing a file into a campaign."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.merge.matches import Answer
from forklore.cli.importers.merge.new_rows import RowRefused, apply_ledger, apply_record
from forklore.cli.importers.merge.sources import Reader, recognise
from forklore.cli.importers.merge.stored_rows import held_in
from forklore.cli.importers.rows import Choices, Reading
from forklore.cli.importers.sheets import ledger
from forklore.cli.importers.summary import Account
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
    choices: Choices | None = None,
    *,
    answer: Answer | None = None,
    scenario: Scenario | None = None,
    branch: str = MAIN,
    overwrite: bool = False,
) -> Account:
    """All or nothing, and nothing twice. `scenario` gives the rules of a campaign that is new.

    `answer` counts only where the file could be a correction or another night.
    """
    if db.exists() and file.exists() and db.samefile(file):
        raise ForkloreError(f"{db} is the file being imported; name another for the campaign")
    choices, reader = choices or Choices(), Reader(file)
    if export := _export_in(reader.file(choices.encoding)):
        events = restore(lines_in(export), db, overwrite=overwrite, name=str(file))
        return Account(kind="export", imported=events)
    try:
        with _opened(db, branch, scenario, overwrite, file) as (table, timeline):
            history = timeline.history if timeline else None
            held = held_in(history) if history else {}
            reading, found, remember = recognise(
                reader, choices, answer, table.game.step, held, history
            )
            _require_rows(file, reading)
            if reading.kind == ledger.KIND:
                done = apply_ledger(reading, found, held, table)
            else:
                done = apply_record(reading, found, held, table, timeline)
            if remember and not table.game.ended:
                table.do(imported.OPTIONS, remember)
    except RowRefused as error:
        hints = _hints(reading, lacks_rules=scenario is None and (overwrite or not db.exists()))
        raise ForkloreError(
            f"{file}, {reading.unit} {error}. Nothing was imported.{hints}"
        ) from None
    return Account(
        kind=reading.kind,
        imported=done["imported"],
        corrected=done["corrected"],
        chat=done["chat"],
        unit=reading.unit,
        skipped={why: at if at[0].sheet else sorted(at) for why, at in reading.skipped.items()},
        assumed=dict(+reading.assumed) if done.total() else {},
        unread_columns=reading.unread_columns,
        notes=reading.notes,
    )


def _export_in(file: InputFile) -> str:
    with suppress(Undecodable):  # the campaign may remember its encoding
        return file.text if is_export(file.first_line) else ""
    return ""


def _require_rows(file: Path, reading: Reading) -> None:
    if not reading.rows:
        skipped = "".join(f"; {len(at):,} skipped: {why}" for why, at in reading.skipped.items())
        raise ForkloreError(" ".join([f"{file} has nothing to import{skipped}.", *reading.notes]))


def _hints(reading: Reading, lacks_rules: bool) -> str:
    hints = " Give a new campaign its rules with --scenario." * lacks_rules
    if reading.kind == ledger.KIND and reading.unread_columns:
        hints += (
            f" These columns were not read: {', '.join(reading.unread_columns)}; "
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
