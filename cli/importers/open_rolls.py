"""Saying who rolled in the open, as a log that marks no secrets is imported."""

from collections.abc import Mapping, Sequence

from forklore.cli.importers.merge.stored_rows import Stored
from forklore.cli.importers.rows import Parsed
from forklore.events.errors import ForkloreError, Hinted
from forklore.events.storage.history import History
from forklore.sim.campaign.play.session import Session
from forklore.sim.campaign.read import unmarked
from forklore.sim.campaign.words import some
from forklore.sim.systems.blocks.basics import imported


def say_who_rolled_openly(
    aliases: Sequence[str] | None,
    parsed: Parsed,
    found: Mapping[str, Stored],
    table: Session,
    history: History | None,
) -> None:
    """Record the `aliases`, if any are given, and note whose rolls will be shared."""
    if parsed.kind not in unmarked.UNMARKED:
        if aliases is not None:
            raise ForkloreError(
                "this kind of file says itself which rolls were secret",
                hint="leave out --rolled-openly",
            )
        return
    earlier = unmarked.unmarked_rolls(history) if history else []
    new = (row for row in parsed.rows if row.action == imported.ACTION and row.key not in found)
    rolls = [
        roll
        for roll in (*earlier, *(row.arguments for row in new))
        if imported.source_of(roll) == parsed.kind and unmarked.mark_of(roll) is None
    ]
    if not rolls:
        return
    said = unmarked.said_open(history, parsed.kind) if history else None
    if aliases is not None and (statement := unmarked.statement(aliases, rolls))["aliases"] != said:
        table.do("rolled-openly", statement)
        said = statement["aliases"]
    parsed.notes.append(_note(unmarked.rollers(rolls), said))


def _note(names: Sequence[str], said: Sequence[str] | None) -> str:
    if said is None:
        return Hinted(
            "This kind of log does not say which rolls were secret, so its luck, recaps and "
            "reports wait until you say who rolled in the open.",
            f"Import it again with --rolled-openly {unmarked.PLAYERS}, for "
            f"{some(unmarked.players_among(names)) or 'them all'}; or name them: --rolled-openly Ana,Bo.",
        )
    shared = [name for name in names if unmarked.is_among(name, said)]
    note = f"Rolled in the open, as you have said: {', '.join(shared) or 'nobody'}."
    if others := [name for name in names if name not in shared]:
        note += f" Left out of what is shared: {some(others)}."
    return note
