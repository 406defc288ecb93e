"""Which entry of a table each card, roll or weight leads to."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.syntax import MAX_NUMBER
from forklore.sim.engine.kit import (
    ForkloreError,
    Gauge,
    Problem,
    Refused,
    Rules,
    View,
    counted,
    dice,
    listed,
)
from forklore.sim.engine.reading import Reader
from forklore.sim.systems.decks import (
    HECKADECK,
    MAX_CARDS,
    STANDARD,
    Pack,
    Stack,
    numbered,
    pile,
    stack_named,
)
from forklore.sim.systems.tables.name_cards import NAME_CARDS
from forklore.sim.systems.tables.settings import NAMES, Entry, Table, tables

REST = "rest"

_ROLLS = re.compile(r"(-?\d{1,15})(?:\s*(?:[-–—]|to)\s*(-?\d{1,15})|\s*(\+))?")


class ByCard(NamedTuple):
    """`at` gives the position of each face's entry."""

    stack: Stack
    at: dict[str, int]


class ByRoll(NamedTuple):
    spans: list[tuple[range, int]]

    def at(self, total: int) -> int:
        """A total beyond either end of the table counts as that end."""
        low, high = min(s.start for s, _ in self.spans), max(s.stop for s, _ in self.spans) - 1
        for span, at in self.spans:
            if min(max(total, low), high) in span:
                return at
        raise Refused(f"the table has no entry for a roll of {total}")


class ByWeight(NamedTuple):
    """The results are the entries' numbers, from 1."""

    weights: dict[str, int]


Layout: TypeAlias = ByCard | ByRoll | ByWeight


class LaidOut(NamedTuple):
    key: str
    table: Table
    rows: tuple[Entry, ...]
    layout: Layout


class BadEntry(ForkloreError):
    """`at` is the entry's position, from 0."""

    def __init__(self, cause: str, at: int) -> None:
        super().__init__(cause)
        self.at = at


@lru_cache(maxsize=256)
def laid_out(rules: Rules, key: str) -> LaidOut:
    table = tables.settings(rules).get(key) or _built_in_names()
    rows = table.entries.rows or (_built_in_names().entries.rows if key == NAMES else ())
    return LaidOut(key, table, rows, _layout(rules, key, table, rows))


@cache
def _built_in_names() -> Table:
    entries = [{"masculine": his, "feminine": hers} for his, hers in NAME_CARDS]
    table: Table = Reader().instance(Table, {"entries": entries}, f"tables.{NAMES}")
    return table


def _layout(rules: Rules, key: str, table: Table, rows: tuple[Entry, ...]) -> Layout:
    if not rows:
        raise ForkloreError("a table needs 'entries', or a 'file' that holds them")
    if table.roll:
        return ByRoll(list(_spans(rows)))
    stack = stack_named(rules, table.deck or key)
    if stack is None and any(row.weight for row in rows) and not any(row.on for row in rows):
        return ByWeight({str(number): row.weight or 1 for number, row in enumerate(rows, 1)})
    stack = stack or Stack(key, _own_pack(rows))
    return ByCard(stack, _deal_out(rows, stack.pack))


def _own_pack(rows: tuple[Entry, ...]) -> Pack:
    """The deck that the entries name cards of, or else one with a card for each entry."""
    if len(rows) > MAX_CARDS:
        raise ForkloreError(f"a deck is limited to {MAX_CARDS:,} cards")
    fitting = {len(pack.faces): pack for pack in (STANDARD, HECKADECK)}.get(len(rows))
    if not any(row.on for row in rows):
        return fitting or numbered(len(rows))
    if all(row.on == str(number) for number, row in enumerate(rows, 1)):
        return numbered(len(rows))
    return fitting or STANDARD


def _deal_out(rows: tuple[Entry, ...], pack: Pack) -> dict[str, int]:
    """A card goes to the first entry that names it. Entries that name none take the others."""
    at: dict[str, int] = {}
    for position, row in enumerate(rows):
        if row.on and not _is_rest(row):
            fresh = [face for face in _faces(row.on, pack, position) if face not in at]
            if not fresh:
                raise BadEntry(f"'{row.on}' has an earlier entry already", position)
            at |= dict.fromkeys(fresh, position)
    free = [face for face in pack.faces if face not in at]
    wanted = sum(row.weight or 1 for row in rows if not row.on)
    rests = [position for position, row in enumerate(rows) if _is_rest(row)]
    if rests[1:]:
        raise BadEntry(f"only one entry can be on the '{REST}'", rests[1])
    if wanted > len(free) or (wanted < len(free) and not rests):
        raise ForkloreError(_miscount(len(at) + wanted, pack, free[wanted:]))
    takers = [p for p, row in enumerate(rows) if not row.on for _ in range(row.weight or 1)]
    return at | dict(zip(free, takers + rests * (len(free) - wanted), strict=True))


def _faces(on: str, pack: Pack, position: int) -> list[str]:
    try:
        return [on] if on in pack.cards and pack.cards[on].face == on else _named(on, pack)
    except ForkloreError as error:
        raise BadEntry(str(error), position) from None


def _named(on: str, pack: Pack) -> list[str]:
    return [face for words in on.split(",") if words.strip() for face in pack.named(words.strip())]


def _miscount(covered: int, pack: Pack, lacking: list[str]) -> str:
    cause = f"its entries cover {counted(covered, 'card')}, and its deck needs {len(pack.faces):,}"
    if not lacking:
        return cause
    some = listed(lacking if len(lacking) < 7 else [*lacking[:5], f"{len(lacking) - 5:,} more"])
    return f'{cause}; add {some}, or an entry with on = "{REST}"'


def _spans(rows: tuple[Entry, ...]) -> Iterator[tuple[range, int]]:
    """An entry that names no rolls follows on from the one before it, or starts at 1."""
    following = 1
    for position, row in enumerate(rows):
        if _is_rest(row):
            continue
        spans = [_span(rolls.strip(), position) for rolls in row.on.split(",") if rolls.strip()]
        for span in spans or [range(following, following + (row.weight or 1))]:
            yield span, position
            following = span.stop
    everything = range(-MAX_NUMBER, MAX_NUMBER + 1)
    yield from ((everything, position) for position, row in enumerate(rows) if _is_rest(row))


def _span(rolls: str, position: int) -> range:
    if found := _ROLLS.fullmatch(rolls):
        # Percentile tables write 100 as 00.
        low, high = (100 if end == "00" else int(end) for end in (found[1], found[2] or found[1]))
        if low <= high:
            return range(low, (MAX_NUMBER if found[3] else high) + 1)
    raise BadEntry(f"'{rolls}' is no roll; write 7, 2-4 or 10+", position)


def _is_rest(row: Entry) -> bool:
    return row.on.casefold() == REST


@tables.checks
def _check(rules: Rules) -> Iterator[Problem]:
    for key, table in tables.settings(rules).items():
        place = f"tables.{key}"
        # What could not be read has been reported already.
        unread = table.entries.data and not table.entries.rows
        if unread or (table.deck and not stack_named(rules, table.deck)):
            continue
        try:
            yield from _gaps(laid_out(rules, key), place)
        except BadEntry as error:
            yield Problem(f"{place}.entries.{error.at + 1}.on", str(error))
        except ForkloreError as error:
            yield Problem(place, str(error))


def _gaps(laid: LaidOut, place: str) -> Iterator[Problem]:
    names = [row.is_name for row in laid.rows]
    if any(names) and not all(names):
        cause = "this is a table of names, so each entry needs 'masculine' or 'feminine'"
        yield Problem(f"{place}.entries.{names.index(False) + 1}", cause)
    if any(names) and not (isinstance(laid.layout, ByCard) and laid.layout.stack.pack.ids[1:]):
        yield Problem(place, "names are made from two cards, so this table needs a deck of them")
    roll = laid.table.roll
    if isinstance(laid.layout, ByRoll) and roll and not roll.names:
        for total in _totals(roll.text):
            if not any(total in span for span, _ in laid.layout.spans):
                yield Problem(place, f"{roll.text} can roll {total}, which has no entry")
                break


def _totals(expression: str) -> list[int]:
    try:
        return sorted(total for (total,) in dice(expression).odds(("total",)))
    except ForkloreError:
        return []  # too many to list


@tables.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for key, table in tables.settings(rules).items():
        if not table.roll:
            yield Gauge(f"tables.{key}.left", partial(_left, key), "cards or entries to draw")


def _left(key: str, view: View) -> int:
    laid = laid_out(view.rules, key)
    return len(pile(view, laid.layout.stack) if isinstance(laid.layout, ByCard) else laid.rows)
