"""Matching a file's rows with those of an earlier import, when rows have no ids.

Two nights have many rolls in common by chance, so an equal row proves nothing. A run of them does.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from math import ceil, log
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from forklore.cli.importers.merge.stored_rows import digest_of
from forklore.cli.importers.rows import Night
from forklore.events.values import thaw

_BY_CHANCE = 1e-4
"""How often two unrelated files may share a run."""

_ROLL, _WHEN = ("who", "purpose", "total", "faces"), ("episode", "date")
_UNCHANGED_FIELDS = (
    ("who", "purpose", "total", *_WHEN),
    ("who", "purpose", "faces", *_WHEN),
    ("who", "total", "faces", *_WHEN),
    ("purpose", "total", "faces", *_WHEN),
    ("who", "purpose", *_WHEN),
)
"""The fields that a correction may leave unchanged, the strongest evidence first."""


class Item:
    """A row of the file or of the campaign. `digest` is equal for rows that were written alike."""

    def __init__(self, key: str, arguments: Mapping[str, Any], nights: Iterable[Night]) -> None:
        self.key, self.arguments, self.nights = key, arguments, frozenset(nights)
        self.digest = digest_of(key)
        is_roll = "total" in arguments and "purpose" in arguments
        self.roll = values_of(arguments, _ROLL) if is_roll else self.digest
        self.total = arguments["total"] if is_roll else self
        self.faces = (tuple(arguments.get("faces", ())) if is_roll else ()) or self
        self.is_roll = is_roll


Pairs: TypeAlias = dict[Item, Item]
"""The campaign's row for each of the file's that has one."""


class Overlap(NamedTuple):
    """`sure` pairs hold in any case, and `possible` ones only if the file is a correction.

    It `is_ambiguous` if that is likely. `missing` are expected rows that have no sure pair.
    """

    sure: Pairs
    possible: Pairs
    is_ambiguous: bool
    missing: list[Item]


def values_of(arguments: Mapping[str, Any], names: Iterable[str]) -> str:
    return repr([thaw(arguments.get(name)) or None for name in names]).casefold()


def overlap(rows: Sequence[Item], stored: Sequence[Item], is_strict: bool) -> Overlap:
    """If it `is_strict`, a pair is sure only within a run, or within a whole named session."""
    nights = {night for row in rows for night in row.nights}
    people = {row.arguments.get("who") for row in rows}
    of_its_nights = [one for one in stored if _may_be_among(one, nights)]
    # Another player's sheet of the same session has the others.
    expected = [h for h in of_its_nights if not h.nights or h.arguments.get("who") in people]
    same = equal(rows, stored)
    gone = len(set(expected).difference(same.values()))
    is_strict = is_strict and bool(gone or not all(one.nights for one in same.values()))
    if not is_strict and not gone and len(same) == len(rows):
        return Overlap(same, {}, False, [])
    runs, redated = _runs(rows, stored)
    sure = runs or (same if not is_strict and _is_same_short_file(rows, stored, same, gone) else {})
    changed: Pairs = {}
    outside = set(stored)
    if sure:
        at = {one: number for number, one in enumerate(stored)}
        span = [at[one] for one in sure.values()]
        outside.difference_update(stored[min(span) : max(span)])
        sure, changed = _around(rows, stored, sure, outside)
    if len(changed) <= len(sure):
        sure, changed = sure | changed, {}
    rest, missing = _unpaired(rows, expected, sure)
    # What has gone from among the sure rows was deleted, and says nothing of the rest.
    ends = [one for one in missing if one in outside]
    alike = len(_paired(rest, ends, attrgetter("roll")))
    is_unplaced = sure and _corrections(rest, ends, in_line=False)
    is_in_line = _is_in_line(*_unpaired(rows, of_its_nights, sure))
    is_ambiguous = (
        changed
        or redated
        or is_unplaced
        or is_in_line
        or 4 * alike >= max(1, min(len(rest), len(ends)))
    )
    possible = equal(*_unpaired(rows, stored, sure | redated)) | redated
    left, lost = _unpaired(
        rows, of_its_nights if is_in_line or not expected else expected, sure | possible
    )
    possible |= _paired(left, lost, attrgetter("roll")) if not is_in_line else {}
    possible |= _corrections(*_unpaired(left, lost, possible), in_line=True)
    return Overlap(sure, possible, bool(is_ambiguous and possible), missing)


def copy_among(sheets: Mapping[str, Sequence[str]]) -> tuple[str, str] | None:
    """Two sheets, of which one is mostly runs of the other's rows, or just the same."""
    length = _run_length(*sheets.values())
    first: dict[int, str] = {}
    for name, rows in sheets.items():
        size = min(length, max(3, len(rows)))
        runs = [hash(tuple(rows[at : at + size])) for at in range(len(rows) - size + 1)]
        for other, count in Counter(first[run] for run in runs if run in first).most_common(1):
            if 2 * count >= min(len(runs), len(sheets[other]) - size + 1):
                return other, name
        first |= dict.fromkeys(runs, name)
    return None


def _run_length(*columns: Sequence[Hashable]) -> int:
    """The shortest run of equal rows that is unlikely by chance. A sorted sheet needs a longer one."""
    values = [value for column in columns for value in column]
    count = max(2, len(values))
    chance = max(
        sum(times * times for times in Counter(values).values()) / count**2,
        sum(a == b for a, b in pairwise(values)) / (count - 1),
    )
    return ceil(log(_BY_CHANCE * 4 / count**2, chance)) if 0 < chance < 1 else count


def _may_be_among(one: Item, nights: Collection[Night]) -> bool:
    """Whether a row may be of one of these nights. Only the same means, such as dates, can say no."""
    means = {night.by for night in one.nights}
    return any(night in nights for night in one.nights) or not any(n.by in means for n in nights)


def _is_same_short_file(
    rows: Sequence[Item], stored: Sequence[Item], same: Pairs, gone: int
) -> bool:
    """For a file too short to have runs: whether it only grew, or is mostly the same named sessions."""
    at = {one: number for number, one in enumerate(stored)}
    in_order = all(a < b for a, b in pairwise(at[same[row]] for row in rows if row in same))
    if not gone and in_order and all(row in same for row in rows[: len(same)]):
        return True
    nights = {night for row in same for night in row.nights}
    added = sum(row not in same and not nights.isdisjoint(row.nights) for row in rows)
    is_named = all(one.nights for one in same.values())
    return is_named and max(gone, added) <= len(same) and (in_order or not gone)


def _is_in_line(rows: Sequence[Item], stored: Sequence[Item]) -> bool:
    """Whether both have as many rows, with the same totals or the same faces in order."""
    return len(rows) == len(stored) > 1 and any(
        [*map(attrgetter(column), rows)] == [*map(attrgetter(column), stored)]
        for column in ("total", "faces")
    )


def _runs(rows: Sequence[Item], stored: Sequence[Item]) -> tuple[Pairs, Pairs]:
    """Pairs within shared runs: those on the same night, and those that the file puts on another."""
    pairs = _shared(rows, stored, attrgetter("digest"))
    for column in ("total", "faces"):
        left, lost = _unpaired(rows, stored, pairs)
        more = _shared(left, lost, attrgetter(column))
        if 2 * len(more) >= min(len(left), len(lost)):
            pairs |= more
    redated = {
        row: one
        for row, one in pairs.items()
        if row.digest != one.digest and not _may_be_among(one, row.nights)
    }
    return {row: one for row, one in pairs.items() if row not in redated}, redated


def _shared(
    rows: Sequence[Item], stored: Sequence[Item], value: Callable[[Item], Hashable]
) -> Pairs:
    new, old = [*map(value, rows)], [*map(value, stored)]
    length = _run_length(new, old)
    starts: dict[int, deque[int]] = defaultdict(deque)
    for at in range(len(old) - length + 1):
        starts[hash(tuple(old[at : at + length]))].append(at)
    pairs: Pairs = {}
    taken: set[int] = set()
    at = 0
    while starts and at <= len(new) - length:
        queue = starts.get(hash(tuple(new[at : at + length])))
        to = queue.popleft() if queue else None
        if to is None or new[at : at + length] != old[to : to + length]:
            at += 1
            continue
        while at < len(new) and to < len(old) and new[at] == old[to] and to not in taken:
            pairs[rows[at]] = stored[to]
            taken.add(to)
            at, to = at + 1, to + 1
    return pairs


def _around(
    rows: Sequence[Item], stored: Sequence[Item], known: Pairs, outside: Collection[Item]
) -> tuple[Pairs, Pairs]:
    """The rows that are equal, with the `known` ones, and those that were changed where they stood.

    Rows that are `outside` the known ones may be another file's, so they pair only beside them.
    """
    same = known | _in_gaps(rows, stored, known, lambda left, lost, _: equal(left, lost))
    left, lost = _unpaired(rows, stored, same)
    same |= equal(left, [one for one in lost if one not in outside])
    changed = _in_gaps(rows, stored, same, _corrections)
    left, lost = _unpaired(rows, stored, same | changed)
    return same, changed | _corrections(left, [one for one in lost if one not in outside], False)


def _in_gaps(
    rows: Sequence[Item],
    stored: Sequence[Item],
    known: Pairs,
    pair: Callable[[list[Item], list[Item], bool], Pairs],
) -> Pairs:
    """Pair up the rows that follow the same known pair, and then those that precede one.

    `pair` is told whether they lie between the same two.
    """
    pairs: Pairs = {}
    for step in (1, -1):
        left, lost = _unpaired(rows[::step], stored[::step], pairs)
        old = _after(lost, {one: one for one in known.values()})
        for start, (gap, end) in _after(left, known).items():
            old_gap, old_end = old.get(start, ([], None))
            pairs |= pair(gap[::step], old_gap[::step], bool(start and end and end is old_end))
    return pairs


def _after(
    items: Sequence[Item], pairs: Pairs
) -> dict[Item | None, tuple[list[Item], Item | None]]:
    """By the pair that they follow: the unpaired items, and the pair that follows them."""
    gaps: dict[Item | None, tuple[list[Item], Item | None]] = {}
    start, gap = None, []
    for item in items:
        if item not in pairs:
            gap.append(item)
            continue
        if gap:
            gaps[start] = gap, pairs[item]
        start, gap = pairs[item], []
    return gaps | ({start: (gap, None)} if gap else {})


def _corrections(rows: Sequence[Item], stored: Sequence[Item], in_line: bool) -> Pairs:
    """Pair changed rolls by position if they are `in_line` and as many, or else by unchanged fields."""
    rows, stored = ([one for one in side if one.is_roll] for side in (rows, stored))
    if in_line and len(rows) == len(stored):
        return dict(zip(rows, stored, strict=True))
    pairs: Pairs = {}
    for names in _UNCHANGED_FIELDS:
        pairs |= paired_by(*_unpaired(rows, stored, pairs), names)
    return pairs


def equal(rows: Sequence[Item], stored: Sequence[Item]) -> Pairs:
    """Pair equal rows. A digest is not enough: it confuses 5 March with 3 May, and depends on format."""
    pairs = _paired(rows, stored, lambda one: (one.digest, one.arguments.get("date")))
    rows, stored = _unpaired(rows, stored, pairs)
    pairs |= _paired(rows, stored, lambda one: (one.roll, one.nights) if one.is_roll else one)
    for row, one in _paired(*_unpaired(rows, stored, pairs), attrgetter("digest")).items():
        if not (row.arguments.get("date") and one.arguments.get("date")):
            pairs[row] = one
    return pairs


def paired_by(rows: Sequence[Item], stored: Sequence[Item], names: Sequence[str]) -> Pairs:
    return _paired(rows, stored, lambda one: values_of(one.arguments, names))


def _paired(
    rows: Sequence[Item], stored: Sequence[Item], value: Callable[[Item], Hashable]
) -> Pairs:
    if not (rows and stored):
        return {}
    alike: dict[Hashable, deque[Item]] = defaultdict(deque)
    for one in stored:
        alike[value(one)].append(one)
    return {row: queue.popleft() for row in rows if (queue := alike.get(value(row)))}


def _unpaired(
    rows: Sequence[Item], stored: Sequence[Item], pairs: Pairs
) -> tuple[list[Item], list[Item]]:
    taken = set(pairs.values())
    return [row for row in rows if row not in pairs], [one for one in stored if one not in taken]
