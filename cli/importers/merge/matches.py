"""Which of a file's rows a campaign has already, and which correct one that it has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from forklore.cli.importers.merge.overlap import (
    Item,
    Overlap,
    Pairs,
    equal,
    overlap,
    paired_by,
    values_of,
)
from forklore.cli.importers.merge.stored_rows import Stored, digest_of, nights_in, source_of
from forklore.cli.importers.rows import Night, Parsed, Row
from forklore.cli.importers.sheets import ledger
from forklore.events.errors import ForkloreError, Hinted
from forklore.sim.campaign.words import some
from forklore.sim.systems.blocks.basics import imported

Answer: TypeAlias = Literal["correction", "new"]
"""The user's answer about a file that may be a correction or another night's."""

_READ = ("total", "exact", "faces", "sides", "dropped", "unseen", "expression", "under", "secret")
_SAME_CHAT = {"foundry": "foundry-text", "foundry-text": "foundry"}


def match(
    file: Path, parsed: Parsed, stored: Mapping[str, Stored], answer: Answer | None
) -> dict[str, Stored]:
    """The campaign's row for each of the file's that has one, by the file's key.

    The rows of the source that shares most with the file come first.
    """
    if not parsed.has_ids:
        return _without_ids(file, parsed, stored, answer) if stored else {}
    found = {row.key: stored[row.key] for row in parsed.rows if row.key in stored}
    if twin := _SAME_CHAT.get(parsed.kind):
        new = (row for row in parsed.rows if row.key not in found and row.action == imported.ACTION)
        others = _items(one for one in stored.values() if one.source == twin)
        pairs = paired_by(_items(new), others, ("who", "expression", "total", "date"))
        found |= {row.key: stored[one.key] for row, one in pairs.items()}
    return found


def carried_over(
    old: Parsed,
    parsed: Parsed,
    found: Mapping[str, Stored],
    stored: Mapping[str, Stored],
) -> dict[str, Stored]:
    """Carry matches over to the same file as parsed with other options, by each row's place in it."""
    found = _with_the_rest(old, found, stored)
    at = {place: found[row.key] for place, row in _places(old) if row.key in found}
    carried = {row.key: at[place] for place, row in _places(parsed) if place in at}
    carried = _with_the_rest(parsed, carried, stored)
    _keep_players_names(parsed, carried)
    return carried


def _with_the_rest(
    parsed: Parsed, found: Mapping[str, Stored], stored: Mapping[str, Stored]
) -> dict[str, Stored]:
    """Also match rows that have ids, and notes, which share a source with the rolls round them."""
    taken = {one.key for one in found.values()}
    rest = [row for row in parsed.rows if row.key not in found]
    more = {}
    if parsed.has_ids:
        more = {
            row.key: stored[row.key] for row in rest if row.key in stored and row.key not in taken
        }
    elif parsed.kind != ledger.KIND:
        others = {source_of(key) for key, one in stored.items() if one.source == parsed.kind}
        others.difference_update(map(source_of, taken))
        notes = (
            one
            for key, one in stored.items()
            if not one.source and key not in taken and source_of(key) not in others
        )
        pairs = equal(_items(row for row in rest if row.action != imported.ACTION), _items(notes))
        more = {row.key: stored[one.key] for row, one in pairs.items()}
    return {**found, **more}


def with_own_keys(
    parsed: Parsed, found: Mapping[str, Stored], stored: Mapping[str, Stored], source: str
) -> dict[str, Stored]:
    """An unchanged row takes the key that it has in the campaign, and any other a free one of `source`."""
    counts: Counter[str] = Counter()
    rekeyed = {}
    for at, row in enumerate(parsed.rows):
        digest, old = digest_of(row.key), found.get(row.key)
        if old and digest_of(old.key) == digest:
            key = old.key
        else:
            key = ""
            while not key or key in stored:
                counts[digest] += 1
                key = f"{digest}-{counts[digest]}" + f"@{source}" * bool(source)
        parsed.rows[at] = row._replace(key=key)
        if old:
            rekeyed[key] = old
    return rekeyed


def corrects(row: Row, old: Stored, kind: str) -> bool:
    if row.action != imported.ACTION:
        is_now_secret = row.action == imported.SECRET_NOTE and old.action != row.action
        is_edited = row.key != old.key and row.arguments != old.arguments
        return old.may_be_whisper or is_now_secret or is_edited
    if old.source != kind:
        return kind == "foundry"  # the world has every face, and says what was secret
    if "secret" in row.arguments and "secret" not in old.arguments:
        return True  # an earlier release did not note whether it was
    compared: tuple[str, ...] = (*_READ, "player")
    if kind == imported.SHEET or row.key != old.key:
        compared += ("who", "purpose", *["date"] * ("date" in row.arguments))
    was, now = (
        (imported.kept_of(one.arguments), values_of(one.arguments, compared)) for one in (old, row)
    )
    has_night = row.key != old.key and any(nights_in(row.arguments)) and not any(old.nights())
    return was != now or has_night or is_moved(row, old)


def is_moved(row: Row, old: Stored) -> bool:
    """Whether the file now puts the row on another night."""
    if not row.night or (row.key == old.key and row.night.by != "date"):
        return False
    was, now = ({n for n in nights_in(one.arguments) if n.by == row.night.by} for one in (old, row))
    return bool(was and now) and was != now


def _without_ids(
    file: Path, parsed: Parsed, stored: Mapping[str, Stored], answer: Answer | None
) -> dict[str, Stored]:
    """Compare the file with each earlier source of its kind. If that is ambiguous, ask the user."""
    rows, sources = _comparable(parsed, stored)
    pairs: Pairs = {}
    met: list[tuple[list[Item], Overlap]] = []
    for own in sources:
        met.append((own, found := overlap(rows, own, is_strict=answer == "new" or bool(pairs))))
        pairs |= found.sure
        rows = [row for row in rows if row not in pairs]
    for own, found in met:
        possible = {row: one for row, one in found.possible.items() if row not in pairs}
        # A file that surely matches one source shares a few rolls with any other by chance.
        same = sum(row.roll == one.roll for row, one in possible.items())
        counts = found.sure or not pairs or 2 * same > len(found.missing)
        if found.is_ambiguous and possible and counts and answer is None:
            raise _question(file, parsed, same, [stored[one.key] for one in found.missing or own])
        if answer == "correction" and ((found.is_ambiguous and counts) or not pairs):
            pairs |= possible
    taken = set(pairs.values())
    left = [
        stored[one.key].seq + 1
        for own, found in met
        for one in found.missing
        if one.is_roll and one not in taken and (one.nights or not taken.isdisjoint(own))
    ]
    if left:
        parsed.matching_notes.append(
            Hinted(
                f"The campaign keeps {len(left):,} more from the same sessions, which this file "
                f"does not have: event {some(left)}.",
                "`forklore amend` corrects one, and `fork --drop` leaves one out.",
            )
        )
    return {row.key: stored[one.key] for row, one in pairs.items()}


def _comparable(
    parsed: Parsed, stored: Mapping[str, Stored]
) -> tuple[list[Item], list[list[Item]]]:
    """The file's rolls or actions, and those of each source: the likeliest first, and then the latest."""
    sources: dict[str, list[Item]] = defaultdict(list)
    if parsed.kind == ledger.KIND:
        has_days = any(row.day for row in parsed.rows)
        rows = [Item(row.key, {}, _day(row.day)) for row in parsed.rows]
        with_rolls = {source_of(key) for key, one in stored.items() if one.source} - {""}
        for key, one in stored.items():
            if not one.source and source_of(key) not in with_rolls:
                sources[source_of(key)].append(Item(key, {}, _day(one.day * has_days)))
    else:
        rows = _items(row for row in parsed.rows if row.action == imported.ACTION)
        for item in _items(one for one in stored.values() if one.source == parsed.kind):
            sources[source_of(item.key)].append(item)
    digests = Counter(row.digest for row in rows)

    def likeness(own: Sequence[Item]) -> tuple[int, int, int]:
        shared = (Counter(one.digest for one in own) & digests).total()
        return shared, -len(own) * bool(shared), int(source_of(own[0].key) or 0)

    return rows, sorted(sources.values(), key=likeness, reverse=True)


def _question(file: Path, parsed: Parsed, same: int, old: Sequence[Stored]) -> ForkloreError:
    what = "actions" if parsed.kind == ledger.KIND else "rolls"
    share = f"{same:,} of its {what} are the same as" if same else f"its {what} are much like"
    return ForkloreError(
        f"{file}: {share} some that were imported before, from event {old[0].seq} on. Is it that file "
        "again, corrected or added to, or is it another night's? Answer with --correction or with "
        "--new-night. Nothing was imported."
    )


def _day(day: int | None) -> list[Night]:
    return [Night("number", (day,))] if day else []


def _items(rows: Iterable[Row | Stored]) -> list[Item]:
    return [Item(row.key, row.arguments, nights_in(row.arguments)) for row in rows]


def _places(parsed: Parsed) -> Iterator[tuple[object, Row]]:
    counts: Counter[object] = Counter()
    for row in parsed.rows:
        counts[place := (row.place, row.action == imported.ACTION)] += 1
        yield (place, counts[place]), row


def _keep_players_names(parsed: Parsed, found: Mapping[str, Stored]) -> None:
    """A name that was made from a player's usual alias must not change as the log grows."""
    names = {
        row.arguments["player"]: name
        for row in parsed.rows
        if row.arguments.get("player") in parsed.unnamed
        and row.key in found
        and (name := found[row.key].arguments.get("player"))
    }
    for row in parsed.rows:
        if row.arguments.get("player") in names:
            row.arguments["player"] = names[row.arguments["player"]]
