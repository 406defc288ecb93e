"""Importing a file into a campaign."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forklore.cli.importers import kinds
from forklore.cli.importers.account import Account
from forklore.cli.importers.applying import RowRefused, apply_ledger, apply_record
from forklore.cli.importers.input_file import InputFile
from forklore.cli.importers.reading import Choices, Reading
from forklore.events.errors import ForkloreError
from forklore.events.store import MAIN
from forklore.events.transfer import is_export
from forklore.scenarios.text import lines_in
from forklore.sim.campaign.session import Session, new_session, session
from forklore.sim.campaign.timeline import Timeline
from forklore.sim.campaign.transferring import restore
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.systems.plugins import catalogue


def import_file(
    file: Path,
    db: Path,
    choices: Choices | None = None,
    *,
    scenario: Scenario | None = None,
    branch: str = MAIN,
    overwrite: bool = False,
) -> Account:
    """All or nothing, and nothing twice. `scenario` gives the rules of a campaign that is new."""
    if db.exists() and file.exists() and db.samefile(file):
        raise ForkloreError(f"{db} is the file being imported; name another for the campaign")
    choices = choices or Choices()
    given = InputFile(file, choices.encoding)
    if is_export(given.first_line):
        events = restore(lines_in(given.text), db, overwrite=overwrite, name=str(file))
        return Account(kind="export", imported=events)
    reading = kinds.read(given, choices)
    if not reading.rows:
        skipped = "".join(f"; {len(at):,} skipped: {why}" for why, at in reading.skipped.items())
        raise ForkloreError(" ".join([f"{file} has nothing to import{skipped}.", *reading.notes]))
    apply = apply_ledger if reading.kind == "ledger" else apply_record
    try:
        with _opened(db, branch, scenario, overwrite, file) as (table, timeline):
            done = apply(reading, table, timeline)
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


def _hints(reading: Reading, lacks_rules: bool) -> str:
    hints = " Give a new campaign its rules with --scenario." * lacks_rules
    if reading.kind == "ledger" and reading.unread_columns:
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
