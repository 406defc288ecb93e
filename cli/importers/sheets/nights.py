"""Which night of play each row of a sheet belongs to, by its episode or its date."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from forklore.cli.importers.dates import NUMERIC, parse_time
from forklore.cli.importers.rows import Night, Options, Parsed
from forklore.events.errors import ForkloreError

_PART = re.compile(r"(?i)(part|pt?)\.? ?\d+\)?$")
_NUMBER = re.compile(r"(?<![\d.,])\d{1,6}(?!\d)")
_COUNTERS = re.compile(r"(?i)\b(sessions?|sess|episodes?|ep|e|s|day|night|game|no)\b")
_YEARLESS = re.compile(
    r"(?i)\d\d?/\d\d?|\d\d?[ -](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(?<!\d)\d{{4}}[-/.]\d\d?[-/.]\d\d?|{NUMERIC.pattern}|^20\d\d[01]\d[0-3]\d$"
    rf"|\b\d\d?\w{{0,2}}\.?[ -](?:of )?{_MONTH},?[ -]\d{{2,4}}|\b{_MONTH} \d\d?\w{{0,2}},? \d{{4}}",
    re.IGNORECASE,
)
"""The part of a label such as `Session 2 (5 March 2026)` that is no episode's number."""
_SERIAL = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_LONGEST = 200


class When(NamedTuple):
    """A row's episode and date, as written."""

    episode: str
    date: str


def date_in(label: str, day_first: bool = False) -> date | None:
    """A date among other words, or a spreadsheet's serial number for one."""
    if serial := _SERIAL.fullmatch(label):
        return _SERIAL_ZERO + timedelta(int(serial[1]))
    found = _DATE.search(label)
    time = parse_time(found[0], day_first) if found else None
    return time.date() if time else None


def numbers_in(episode: str) -> tuple[int, ...]:
    """`33.2` and `33 part 2` are episode 33, and `S2E1` is (2, 1). A date is no episode."""
    label = re.sub(r"T?\d\d?:\d\d[-+:.\dZ]*", "", _DATE.sub("", episode[:_LONGEST])).strip(" ()")
    if _YEARLESS.fullmatch(label) or _SERIAL.fullmatch(episode):
        return ()
    before_title = re.split(r": | - (?=\D{2})", label)[0]
    found = _NUMBER.findall(_PART.sub("", before_title)) or _NUMBER.findall(_PART.sub("", label))
    return tuple(map(int, found))


def nights_of(
    file: Path, whens: Sequence[When], options: Options, parsed: Parsed
) -> dict[When, tuple[Night | None, date | None]]:
    """A sheet goes by its episodes' numbers, or else by dates, or else by what it calls its nights."""
    rows = Counter(whens)
    numbers = {when: numbers_in(when.episode) for when in rows}
    is_numbered = any(numbers.values()) and not _are_several_series(numbers)
    dates, are_sure = _dates(file, rows, options, needed=not is_numbered)
    if not are_sure:
        parsed.notes.append(
            "Its dates may have the day or the month first, so they were not kept; "
            "--dates dmy or --dates mdy says which."
        )
    nights: dict[When, Night | None]
    if is_numbered:
        nights = {when: Night("number", order) for when, order in numbers.items() if order}
    elif any(dates.values()) and are_sure:
        nights = {when: Night("date", (day.toordinal(), 0)) for when, day in dates.items() if day}
    else:
        nights = {when: _named(when, dates[when]) for when in rows if any(when)}
        if len(set(nights.values())) > 1 and not any(dates.values()):
            parsed.notes.append("Its sessions have no one numbering, so each is a day, in order.")
    before = next(iter(nights.values()), None)
    for when, count in rows.items():
        if when not in nights and before:
            if before.by == "date" and re.search(r"\d", when.date):
                raise ForkloreError(
                    f"{file}: '{when.date[:_LONGEST]}' cannot be read as a date, as the others are; "
                    "write it as 2026-03-14"
                )
            parsed.assumed[
                "had no episode or date that can be read, and went with the rows beside them"
            ] += count
        before = nights.setdefault(when, before)
    return {when: (nights[when], dates[when] if are_sure else None) for when in rows}


def _named(when: When, day: date | None) -> Night:
    if day:
        return Night("name", (day.toordinal(),), day.isoformat())
    return Night("name", (), (when.episode or when.date).casefold())


def _are_several_series(numbers: dict[When, tuple[int, ...]]) -> bool:
    """Whether one number is used under two titles, as in `Ashes 1` and `Embers 1`."""
    series: dict[tuple[int, ...], set[str]] = {}
    for when, order in numbers.items():
        words = re.split(r"\d", when.episode)[0]
        series.setdefault(order, set()).add(_COUNTERS.sub("", words).strip(" .#").casefold())
    return any(len(names) > 1 for order, names in series.items() if order)


def _dates(
    file: Path, whens: Collection[When], options: Options, needed: bool
) -> tuple[dict[When, date | None], bool]:
    """The dates, and whether they are unambiguous. If `needed`, at least their order must be."""

    def read(day_first: bool) -> dict[When, date | None]:
        return {w: date_in(w.episode, day_first) or date_in(w.date, day_first) for w in whens}

    if options.dates:
        return read(options.dates == "dmy"), True
    by_day, by_month = read(True), read(False)
    only_by_day = any(by_day[when] and not by_month[when] for when in whens)
    only_by_month = any(by_month[when] and not by_day[when] for when in whens)
    if by_day == by_month or only_by_day != only_by_month:
        return by_day if only_by_day else by_month, True
    if not needed:
        return by_month, False
    if not only_by_day:
        dated = [when for when in whens if by_day[when]]
        orders = [sorted(dated, key=lambda when: str(dates[when])) for dates in (by_day, by_month)]
        if orders[0] in (orders[1], dated) or orders[1] == dated:
            return by_month if orders[1] == dated else by_day, False
    ambiguous = next(when for when in whens if by_day[when] != by_month[when])
    written = next(filter(NUMERIC.search, ambiguous))
    raise ForkloreError(
        f"{file}: the date '{written}' may have the day or the month first, and the order of the "
        "sessions depends on it; say which, with --dates dmy or --dates mdy"
    )
