"""Which entry of a table each card, roll or weight leads to."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.parse.d66 import digit_dice
from forklore.sim.dice.syntax import MAX_NUMBER
from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import (
    ForkloreError,
    Formula,
    Gauge,
    Refused,
    Rules,
    View,
    counted,
    listed,
)
from forklore.sim.systems.blocks.decks.packs import HECKADECK, MAX_CARDS, STANDARD, Pack, numbered
from forklore.sim.systems.blocks.decks.rules import Stack, pile, stack_named
from forklore.sim.systems.blocks.tables.name_cards import NAME_CARDS
from forklore.sim.systems.blocks.tables.settings import NAMES, Entry, Table, tables

REST = "rest"

_ROLLS = re.compile(r"(-?\d{1,15})(?:\s*(?:[-–—]|to)\s*(-?\d{1,15})|\s*(\+))?")
_DIGIT_DIE = re.compile(r"1?d(666?)", re.IGNORECASE)


class ByCard(NamedTuple):
    """`at` gives the position of each face's entry."""

    stack: Stack
    at: dict[str, int]


class Span(NamedTuple):
    """The totals from `low` to `high` lead to the entry at this position."""

    low: int
    high: int
    at: int


class ByRoll(NamedTuple):
    """`spans` are in order, and do not overlap."""

    roll: Formula | str
    spans: list[Span]
    rest: int | None

    def find(self, total: int) -> int | None:
        before = bisect_right(self.spans, total, key=lambda span: span.low)
        found = before and total <= self.spans[before - 1].high
        return self.spans[before - 1].at if found else self.rest

    def at(self, total: int) -> int:
        """With no entry for the rest, a total beyond either end of the table counts as that end."""
        at = self.find(total)
        if at is None:
            at = self.find(min(max(total, self.spans[0].low), self.spans[-1].high))
        if at is None:
            raise Refused(f"the table has no entry for a roll of {total}")
        return at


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


@kept_with_rules
def laid_out(rules: Rules, key: str) -> LaidOut:
    table = tables.settings(rules).get(key) or _built_in_names()
    rows = table.entries.rows or (_built_in_names().entries.rows if key == NAMES else ())
    return LaidOut(key, table, rows, _layout(rules, key, table, rows))


@cache
def _built_in_names() -> Table:
    entries = [{"masculine": his, "feminine": hers} for his, hers in NAME_CARDS]
    table: Table = structure(Table, {"entries": entries})
    return table


def _layout(rules: Rules, key: str, table: Table, rows: tuple[Entry, ...]) -> Layout:
    if not rows:
        raise ForkloreError("a table needs 'entries', or a 'file' that holds them")
    if table.roll:
        die = _DIGIT_DIE.fullmatch(table.roll.text)
        if die and (by_digits := _by_digits(len(die[1]), rows)):
            return by_digits
        layout = _share_rolls(table.roll, rows)
        # Rows such as 1 or 27 show that it is one die, which is how its plain text is rolled.
        is_one_die = die and not _ends(layout) <= {*_digit_totals(len(die[1])), MAX_NUMBER}
        return layout._replace(roll=table.roll.text) if is_one_die else layout
    stack = stack_named(rules, table.deck or key)
    if stack is None and rows[0].on.startswith("11"):
        with suppress(BadEntry):  # then they are cards
            if by_digits := _by_digits(2, rows) or _by_digits(3, rows):
                return by_digits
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
    rest = _rest(rows)
    if wanted > len(free) or (wanted < len(free) and rest is None):
        raise ForkloreError(_miscount(len(at) + wanted, pack, free[wanted:]))
    takers = [p for p, row in enumerate(rows) if not row.on for _ in range(row.weight or 1)]
    at |= zip(free, takers, strict=False)
    return at if rest is None else at | dict.fromkeys(free[wanted:], rest)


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


def _by_digits(places: int, rows: tuple[Entry, ...]) -> ByRoll | None:
    """Rows from 11 to 66, or just 36 rows, are read with a d6 for each digit."""
    totals = _digit_totals(places)
    if len(rows) == len(totals) and not any(row.on or row.weight for row in rows):
        return ByRoll(digit_dice(places), [Span(n, n, at) for at, n in enumerate(totals)], None)
    layout = _share_rolls(digit_dice(places), rows)
    ends = _ends(layout)
    fits = ends <= {*totals, MAX_NUMBER} and totals[0] in ends and max(ends) >= totals[-1]
    return layout if fits and layout.rest is None else None


def _share_rolls(roll: Formula | str, rows: tuple[Entry, ...]) -> ByRoll:
    """An entry that names no rolls follows on from the one before it, or starts at 1."""
    spans: list[Span] = []
    for position, row in enumerate(rows):
        if not row.on:
            last = spans[-1].high if spans else 0
            spans.append(Span(last + 1, last + (row.weight or 1), position))
        elif not _is_rest(row):
            spans += (_span(rolls.strip(), position) for rolls in row.on.split(","))
    spans.sort()
    for one, other in pairwise(spans):
        if other.low <= one.high:
            raise BadEntry(f"'{other.low}' has an earlier entry already", max(one.at, other.at))
    return ByRoll(roll, spans, _rest(rows))


def _span(rolls: str, position: int) -> Span:
    if found := _ROLLS.fullmatch(rolls):
        # Percentile tables write 100 as 00.
        low, high = (100 if end == "00" else int(end) for end in (found[1], found[2] or found[1]))
        if low <= high:
            return Span(low, MAX_NUMBER if found[3] else high, position)
    raise BadEntry(f"'{rolls}' is no roll; write 7, 2-4 or 10+", position)


def _rest(rows: tuple[Entry, ...]) -> int | None:
    rests = [position for position, row in enumerate(rows) if _is_rest(row)]
    if rests[1:]:
        raise BadEntry(f"only one entry can be on the '{REST}'", rests[1])
    return rests[0] if rests else None


def _is_rest(row: Entry) -> bool:
    return row.on.casefold() == REST


@tables.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for key, table in tables.settings(rules).items():
        if not table.roll:
            yield Gauge(f"tables.{key}.left", partial(_left, key), "cards or entries to draw")


def _left(key: str, view: View) -> int:
    laid = laid_out(view.rules, key)
    return len(pile(view, laid.layout.stack) if isinstance(laid.layout, ByCard) else laid.rows)


def _digit_totals(places: int) -> list[int]:
    return [int("".join(digits)) for digits in product("123456", repeat=places)]


def _ends(layout: ByRoll) -> set[int]:
    return {end for span in layout.spans for end in (span.low, span.high)}
