"""Finding a sheet's columns by their headings."""

import re
from collections.abc import Callable, Collection, Mapping

from forklore.events.errors import ForkloreError, suggest
from forklore.scenarios.formats.spreadsheet import Row, Sheet, plain

# The headings of each column, likeliest first. A sheet may have several, such as Player and Character.
_HEADINGS = {
    "day": ["days?", "episodes?|ep\\.?", "(episode|session) (number|no\\.?)|sessions?"],
    "actor": [
        "actors?",
        "characters?( name)?",
        "who",
        "pc|roller|speaker|alias",
        "name",
    ],
    "action": ["actions?"],
    "arguments": ["arguments?|args?"],
    "dice": ["dice|faces"],
    "kind": ["(type|kind) of roll|roll (type|kind)", "kind|type|purpose", "skill|check|category"],
    "total": ["total( value| roll| result)?|roll total", "result|final( value)?|value"],
    "roll": ["roll"],
    "natural": [
        "natural( value| roll| result)?|nat\\.?( value| roll)?",
        "raw( roll)?|die roll|d20",
    ],
    "die": ["die"],
    "sides": ["sides", "(die|dice) (size|type)"],
    "modifier": ["mod(ifier)?s?\\.?", "bonus"],
    "advantage": ["adv(antage)?\\.?\\??"],
    "vantage": ["(adv(antage)?\\.? ?(/|or) ?dis\\w*\\.?|(roll )?(vantage|mode))\\??"],
    "disadvantage": ["dis(adv(antage)?)?\\.?\\??"],
    "formula": ["formula|expression"],
    "player": ["players?( name)?"],
    "date": ["dates?"],
    "notes": ["notes?", "comments?"],
    "secret": ["(secret|hidden|blind|private|whisper(ed)?|[gd]m only)( roll)?\\??", "visibility"],
}
_ALIASES = {
    "who": "actor",
    "character": "actor",
    "episode": "day",
    "type": "kind",
    "purpose": "kind",
}


class NoColumn(ForkloreError):
    pass


def named(read: Callable[[Mapping[str, str]], Sheet], mapped: Mapping[str, str]) -> Sheet:
    """The sheet that `read` gives, with its columns under their own names.

    `mapped` names the heading of any column that would not be found by itself.
    """
    given = {
        _ALIASES.get(column.lower(), column.lower()): plain(heading)
        for column, heading in mapped.items()
    }
    for column in given.keys() - _HEADINGS.keys():
        raise ForkloreError(
            f"--map has no column '{column}'{suggest(column, [*_HEADINGS, *_ALIASES])}"
        )
    likely = {
        f"{column} {rank}": pattern
        for column, patterns in _HEADINGS.items()
        for rank, pattern in enumerate(patterns)
    }
    own = {f"{column} given": re.escape(heading) for column, heading in given.items()}
    sheet = read(own | likely)
    for column, heading in given.items():
        if f"{column} given" not in sheet.headings:
            raise NoColumn(
                f"{sheet.path} has no column '{heading}'{suggest(heading, sheet.headings.values())}"
            )
    chosen: dict[str, str] = {}
    for key in (key for key in own | likely if key in sheet.headings):
        chosen.setdefault(key.split()[0], key)
    others = {
        f"other {key}": heading
        for key, heading in sheet.headings.items()
        if key not in chosen.values()
    }
    headings = {column: sheet.headings[key] for column, key in chosen.items()}
    return Sheet(sheet.path, headings | others, (_only(chosen, row) for row in sheet.rows))


def _only(chosen: Mapping[str, str], row: Row) -> Row:
    """The chosen columns, under their own names. Databases write an empty cell as null."""
    cells = ((column, row.cells[key]) for column, key in chosen.items())
    return row._replace(cells={at: "" if text.lower() == "null" else text for at, text in cells})


def has_rolls(sheet: Sheet) -> bool:
    numbers = {"total", "roll", "natural", "die"}
    return bool(numbers & sheet.headings.keys()) and "arguments" not in sheet.headings


def other_than(columns: Collection[str], sheet: Sheet) -> list[str]:
    return [heading for column, heading in sheet.headings.items() if column not in columns]
