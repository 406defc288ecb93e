"""A table's list of rolls, a roll to a row."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from forklore.cli.importers.formulas import terms_in
from forklore.cli.importers.rows import Options, Parsed, Place, Row
from forklore.cli.importers.sheets.cells import NATURAL, Unreadable, is_secret, whole
from forklore.cli.importers.sheets.columns import other_than
from forklore.cli.importers.sheets.nights import When, nights_of
from forklore.cli.importers.sheets.one_roll import require_likely_die, roll_in
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats import spreadsheet
from forklore.scenarios.formats.spreadsheet import Sheet
from forklore.sim.systems.blocks.basics import imported

_AS_HEADED = (
    *("day", "date", "actor", "player", "kind", "total", "natural", "formula", "sides", "modifier"),
    *("advantage", "disadvantage", "vantage", "notes", "secret"),
)
_USUAL_SIDES = {4, 6, 8, 10, 12, 20, 100}
_IN_WORDS = {
    "natural": "the natural roll",
    "sides": "the size of the die",
    "kind": "the kind of roll",
}
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|average|mean", re.IGNORECASE)


def read(file: Path, sheets: Mapping[str, Sheet], options: Options) -> Parsed:
    parsed = Parsed(imported.SHEET, has_ids=False)
    spellings: dict[str, str] = {}
    whens: list[When] = []
    for name, sheet in sheets.items():
        rows = list(sheet.rows)
        columns = _meanings(sheet, rows, parsed)
        used = set(columns.values()) - ({"notes"} if not options.chat else set())
        parsed.unread_columns += [
            h for h in other_than(used, sheet) if h not in parsed.unread_columns
        ]
        if options.die is None:
            require_likely_die(
                file, ({m: row.cells[c] for m, c in columns.items()} for row in rows)
            )
        title = name if _is_an_episode(name, sheet, len(sheets)) else ""
        when = When(title, "")
        for row in rows:
            cells = {meaning: row.cells[column] for meaning, column in columns.items()}
            # An empty cell goes on from the row above, as do cells that were merged.
            episode, date = cells.get("day") or when.episode, cells.get("date", "")
            when = When(episode, date or when.date * (episode == when.episode))
            place = Place(row.line, name)
            key = _fingerprint(parsed, {"day": title} | row.cells)
            made = _rows(place, key, cells, spellings, parsed, options)
            parsed.rows += made
            whens += [when] * len(made)
    _date(file, whens, options, parsed)
    return parsed


def _date(file: Path, whens: Sequence[When], options: Options, parsed: Parsed) -> None:
    """Only the whole file can tell how to read its episodes and dates."""
    nights = nights_of(file, whens, options, parsed)
    for at, (row, when) in enumerate(zip(parsed.rows, whens, strict=True)):
        night, date = nights[when]
        if row.action == imported.ACTION:
            # A date that cannot be kept as one still tells its night from the others.
            about = {
                "episode": when.episode or when.date * (not date),
                "date": date and date.isoformat(),
            }
            row.arguments.update({key: value for key, value in about.items() if value})
        parsed.rows[at] = row._replace(night=night)


def _rows(
    place: Place,
    key: str,
    cells: Mapping[str, str],
    spellings: dict[str, str],
    parsed: Parsed,
    options: Options,
) -> list[Row]:
    """The roll, and the note on it."""
    names = (" ".join(cells.get(column, "").split()) for column in ("actor", "player"))
    actor, player = (spellings.setdefault(name.casefold(), name) for name in names)
    if any(
        _SUMMARY.fullmatch(cell)
        for cell in (actor, player, cells.get("day", ""), cells.get("date", ""))
    ):
        parsed.skip(place, "it sums up other rows")
        return []
    who, rows, secret = actor or player, [], is_secret(cells.get("secret", ""))
    try:
        roll, guesses = roll_in(cells, options)
    except Unreadable as why:
        parsed.skip(place, str(why))
    else:
        parsed.assumed.update(guesses)
        if not who and cells.keys() & {"actor", "player"}:
            parsed.assumed["have no name, and so are nobody's"] += 1
        purpose = cells.get("kind") or "roll"
        arguments = roll.arguments(who=who, player=player, purpose=purpose, source=parsed.kind)
        rows.append(Row(place, key, imported.ACTION, arguments | {"secret": secret}))
    if note := cells.get("notes"):
        text = f"{who}: " * bool(who) + note
        note_key = parsed.fingerprint(cells.get("day"), cells.get("date"), text)
        if secret:
            parsed.whispers.add(note_key)
        if options.chat:
            action = imported.SECRET_NOTE if secret else "note"
            rows.append(Row(place, note_key, action, {"text": text}))
    return rows


def _is_an_episode(name: str, sheet: Sheet, sheets: int) -> bool:
    """Whether a workbook's sheet is named for one."""
    if "date" in sheet.headings:
        return False
    return sheets > 1 or bool(re.search(r"\d", name) and not re.fullmatch(r"[^\W\d]{4,7}1", name))


def _meanings(sheet: Sheet, rows: Sequence[spreadsheet.Row], parsed: Parsed) -> dict[str, str]:
    """The column for each meaning. What `Die`, `Dice` and `Roll` mean depends on what is in them."""
    columns = {column: column for column in _AS_HEADED if column in sheet.headings}
    if "action" in sheet.headings:
        columns.setdefault("kind", "action")
    if any(column.startswith("other modifier") for column in sheet.headings):
        if "total" not in columns:
            raise ForkloreError(f"{sheet.path} has several columns of modifiers; add one of totals")
        del columns["modifier"]  # it is only a part of what was added
    for column in (one for one in ("die", "dice", "roll") if one in sheet.headings):
        cells = [cell for row in rows if (cell := row.cells[column])]
        meaning = _meaning(column, cells, {*columns, *sheet.headings})
        if cells and meaning and meaning not in columns:
            columns[meaning] = column
            is_plain = meaning in ("formula", "total") or any(map(terms_in, cells))
            note = f"The column '{sheet.headings[column]}' was read as {_IN_WORDS.get(meaning)}."
            if not is_plain and note not in parsed.notes:
                parsed.notes.append(note)
    return columns


def _meaning(column: str, cells: Sequence[str], beside: set[str]) -> str | None:
    if 2 * sum(bool(terms_in(cell)) for cell in cells) > len(cells):
        is_a_size = all(re.fullmatch(r"1?d(\d+|%)", cell, re.IGNORECASE) for cell in cells)
        return "sides" if column != "roll" and is_a_size else "formula"
    if column == "dice":  # a lone number may be how many there were
        return "natural" if any(re.search(r"\d\D+\d", cell) for cell in cells) else None
    if column == "roll":
        if "total" in beside and cells[3:] and all(c == str(n) for n, c in enumerate(cells, 1)):
            return None  # it numbers the rows
        if "total" in beside and not any(re.search(r"\d", cell) for cell in cells):
            return "kind"
        is_natural = beside & {"total", "modifier", "sides"} and "natural" not in beside
        return "natural" if is_natural else "total"
    are_sizes = {whole(cell) for cell in cells} <= _USUAL_SIDES
    is_a_size = "natural" in beside or (are_sizes and ("roll" in beside or len(cells) > 4))
    return "sides" if column == "die" and is_a_size else "natural"


def _fingerprint(parsed: Parsed, cells: Mapping[str, str]) -> str:
    """From the row's episode, date, actor, kind and plain numbers. Stored keys depend on each step."""
    total = cells.get("total", cells.get("roll", ""))
    natural = cells.get("natural", cells.get("die", ""))
    if worded := NATURAL.fullmatch(total):
        total, natural = worded[2] or "", worded[1] if whole(natural) is None else natural
    elif worded := NATURAL.fullmatch(natural):
        natural = worded[1]
    # Whatever order or padding a locale gives a date.
    date = sorted(int(part) % 100 for part in re.findall(r"\d{1,9}", cells.get("date", ""))[:3])
    who = " ".join(cells.get("actor", cells.get("player", "")).split()).casefold()
    kind = cells.get("kind", cells.get("action")) or "roll"
    episode = cells["day"].replace(",", ".")
    return parsed.fingerprint(episode, date, who, kind, whole(total), whole(natural))
