"""A sheet of nothing but faces: a bare list of throws, or a column for each die."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from forklore.cli.importers.rows import USUAL_DIE, Options
from forklore.cli.importers.sheets.cells import whole
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.spreadsheet import Line, Row, Sheet, plain

_SIZE = re.compile(r"\bd(\d{1,6})\b", re.IGNORECASE)
_COUNTER = re.compile(r"|no\.?|n|number|(throw|roll|trial|try)( no\.?| number)?")
_NO_DIE = re.compile(r"counts?|frequency|times|tally|sum|days?|episodes?|sessions?|dates?")


def sheet_of(path: Path, lines: Iterable[Line], options: Options) -> Sheet | None:
    """Recast as an ordinary sheet, with one throw to a row. None if it holds more than faces."""
    if options.columns:
        return None
    every = list(lines)
    top = list(takewhile(lambda line: all(whole(cell) is None for cell in line.cells), every))
    worded = [line.cells for line in top if re.search(r"[^\W\d]", "".join(line.cells))]
    headings = worded[-1] if worded else []
    body = [line for line in every[len(top) :] if line.cells != headings]
    numbers = [whole(cell) is not None for line in body for cell in line.cells if cell]
    if 4 * sum(numbers) < 3 * len(numbers):
        return None
    if not body or any(_NO_DIE.fullmatch(plain(heading)) for heading in headings):
        return None
    dice = _dice(headings, body)
    rows = []
    for number, cells in body:
        for at, name in dice.items():
            if at >= len(cells) or not cells[at]:
                continue
            named = _SIZE.search(name)
            sides = int(named[1]) if named else options.die
            if sides is None and (len(dice) > 1 or name):
                raise ForkloreError(
                    f"{path} has no column of totals. If each column holds the faces of a die, give "
                    "its sides, as in --die 6; or else name one, as in --map total=Result"
                )
            most = sides or USUAL_DIE
            if not 1 <= (100 if cells[at] == "00" else whole(cells[at]) or 0) <= most:
                raise ForkloreError(
                    f"{path}, row {number}: a d{most} cannot show {cells[at]}; give the die's sides "
                    "with --die, or put a header such as 'Total' above the numbers"
                )
            throw = {"actor": name or f"d{most}", "natural": cells[at], "advantage": ""}
            rows.append(Row(number, throw | {"sides": str(sides or "")}))
    columns = ("actor", "natural", "advantage", "sides")
    return Sheet(path, dict(zip(columns, columns, strict=True)), iter(rows))


def _dice(headings: Sequence[str], body: Sequence[Line]) -> dict[int, str]:
    """The name of the die in each column, but for one that numbers the throws."""
    used = sorted({at for line in body for at, cell in enumerate(line.cells) if cell})
    names = {at: "".join(headings[at : at + 1]) for at in used}
    first = used[0]
    counts = all(line.cells[first : first + 1] == [str(n)] for n, line in enumerate(body, 1))
    if (
        used[1:]
        and counts
        and (len(body) > 4 or (headings and _COUNTER.fullmatch(plain(names[first]))))
    ):
        del names[first]
    # A title has fewer cells than the rows below it.
    return names if all(names.values()) else dict.fromkeys(names, "")
