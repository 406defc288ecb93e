"""A game master's ledger: an action to a row."""

import re

from forklore.cli.importers.rows import Parsed, Place, Row
from forklore.cli.importers.sheets.cells import whole
from forklore.cli.importers.sheets.columns import other_than
from forklore.cli.importers.sheets.typed_text import dice_in, faces_in, words_in
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.spreadsheet import Sheet
from forklore.sim.engine.config.assignments import assignments
from forklore.sim.engine.core.clock import MAX_DAYS

KIND = "ledger"

_COLUMNS = {"day", "action", "arguments", "dice"}


def read(sheet: Sheet) -> Parsed:
    parsed = Parsed(KIND, has_ids=False)
    parsed.unread_columns = other_than(
        {*_COLUMNS, "actor" if "actor" in sheet.headings else "player"}, sheet
    )
    day = None
    for row in sheet.rows:
        cells = row.cells
        actor = cells.get("actor", cells.get("player"))
        if not cells["action"]:
            if cells.get("arguments") or cells.get("dice"):
                raise sheet.error(row, "it has arguments or dice, but no action")
            parsed.skip(row.line, "no action")
            continue
        if written := cells.get("day"):
            day = whole(re.sub(r"(?i)^day\s*", "", written))
            if day is None or not 1 <= day <= MAX_DAYS:
                raise sheet.error(
                    row, f"the day '{written}' is no whole number from 1 to {MAX_DAYS:,}"
                )
        try:
            arguments = assignments(words_in(cells.get("arguments", "")))
        except ForkloreError as error:
            raise sheet.error(row, str(error)) from None
        arguments |= {"actor": actor} if actor else {}
        action, dice = cells["action"].lower().replace(" ", "-"), cells.get("dice", "")
        key = parsed.fingerprint(day, action, sorted(arguments.items()), faces_in(dice))
        parsed.rows.append(
            Row(Place(row.line), key, action, dict(arguments), day=day, dice=dice_in(dice))
        )
    return parsed
