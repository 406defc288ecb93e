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
    facts,
    overlap,
    paired_by,
)
from forklore.cli.importers.merge.stored_rows import Held, digest_of, nights_in, source_of
from forklore.cli.importers.rows import Night, Reading, Row
from forklore.cli.importers.sheets import ledger, rolls
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.words import some
from forklore.sim.systems.blocks.basics import imported

Answer: TypeAlias = Literal["correction", "new"]
"""What a person says of a file that may be either."""

_READ = ("total", "exact", "faces", "sides", "dropped", "unseen", "expression", "under", "secret")
_SAME_CHAT = {"foundry": "foundry-text", "foundry-text": "foundry"}


def match(
    file: Path, reading: Reading, held: Mapping[str, Held], answer: Answer | None
) -> dict[str, Held]:
    """The campaign's row for each of the file's that has one, by the file's key.

    Those of the source that the file has most of come first.
    """
    if not reading.has_ids:
        return _without_ids(file, reading, held, answer) if held else {}
    found = {row.key: held[row.key] for row in reading.rows if row.key in held}
    if twin := _SAME_CHAT.get(reading.kind):
        new = (
            row for row in reading.rows if row.key not in found and row.action == imported.ACTION
        )
        others = _items(one for one in held.values() if one.source == twin)
        pairs = paired_by(_items(new), others, ("who", "expression", "total", "date"))
        found |= {row.key: held[one.key] for row, one in pairs.items()}
    return found


def carried_over(
    old: Reading, reading: Reading, found: Mapping[str, Held], held: Mapping[str, Held]
) -> dict[str, Held]:
    """What was `found` for one reading of a file, for another. A row is where it was in the file."""
    found = _with_the_rest(old, found, held)
    at = {place: found[row.key] for place, row in _places(old) if row.key in found}
    carried = {row.key: at[place] for place, row in _places(reading) if place in at}
    carried = _with_the_rest(reading, carried, held)
    _keep_players_names(reading, carried)
    return carried


def _with_the_rest(
    reading: Reading, found: Mapping[str, Held], held: Mapping[str, Held]
) -> dict[str, Held]:
    """Rows that have ids, and notes, which are of the same source as the rolls round them."""
    taken = {one.key for one in found.values()}
    rest = [row for row in reading.rows if row.key not in found]
    more = {}
    if reading.has_ids:
        more = {row.key: held[row.key] for row in rest if row.key in held and row.key not in taken}
    elif reading.kind != ledger.KIND:
        others = {source_of(key) for key, one in held.items() if one.source == reading.kind}
        others.difference_update(map(source_of, taken))
        notes = (
            one
            for key, one in held.items()
            if not one.source and key not in taken and source_of(key) not in others
        )
        pairs = equal(_items(row for row in rest if row.action != imported.ACTION), _items(notes))
        more = {row.key: held[one.key] for row, one in pairs.items()}
    return {**found, **more}


def with_own_keys(
    reading: Reading, found: Mapping[str, Held], held: Mapping[str, Held], source: str
) -> dict[str, Held]:
    """An unchanged row takes the key that it has in the campaign, and any other a free one of `source`."""
    counts: Counter[str] = Counter()
    rekeyed = {}
    for at, row in enumerate(reading.rows):
        digest, old = digest_of(row.key), found.get(row.key)
        if old and digest_of(old.key) == digest:
            key = old.key
        else:
            key = ""
            while not key or key in held:
                counts[digest] += 1
                key = f"{digest}-{counts[digest]}" + f"@{source}" * bool(source)
        reading.rows[at] = row._replace(key=key)
        if old:
            rekeyed[key] = old
    return rekeyed


def corrects(row: Row, old: Held, kind: str) -> bool:
    if row.action != imported.ACTION:
        is_marked = row.action == imported.SECRET_NOTE and old.action != row.action
        return is_marked or (row.key != old.key and row.arguments != old.arguments)
    if old.source != kind:
        return kind == "foundry"  # the world has every face, and says what was secret
    compared: tuple[str, ...] = (*_READ, "player")
    if kind == rolls.KIND or row.key != old.key:
        compared += ("who", "purpose", *["date"] * ("date" in row.arguments))
    is_kept_so = imported.kept_of(row.arguments) == imported.kept_of(old.arguments)
    is_same = is_kept_so and facts(row.arguments, compared) == facts(old.arguments, compared)
    has_night = row.key != old.key and any(nights_in(row.arguments)) and not any(old.nights())
    return not is_same or has_night or is_moved(row, old)


def is_moved(row: Row, old: Held) -> bool:
    """To another night."""
    if not row.night or (row.key == old.key and row.night.by != "date"):
        return False
    was, now = ({n for n in nights_in(one.arguments) if n.by == row.night.by} for one in (old, row))
    return bool(was and now) and was != now


def _without_ids(
    file: Path, reading: Reading, held: Mapping[str, Held], answer: Answer | None
) -> dict[str, Held]:
    """The file is set beside each source of its kind. Where that leaves a doubt, a person must answer."""
    rows, sources = _comparable(reading, held)
    pairs: Pairs = {}
    met: list[tuple[list[Item], Overlap]] = []
    for own in sources:
        met.append((own, found := overlap(rows, own, is_wary=answer == "new" or bool(pairs))))
        pairs |= found.sure
        rows = [row for row in rows if row not in pairs]
    for own, found in met:
        possible = {row: one for row, one in found.possible.items() if row not in pairs}
        # Beside a source that it is sure of, a file has a few of any other's rolls by chance.
        same = sum(row.roll == one.roll for row, one in possible.items())
        counts = found.sure or not pairs or 2 * same > len(found.missing)
        if found.is_in_doubt and possible and counts and answer is None:
            raise _question(file, reading, same, [held[one.key] for one in found.missing or own])
        if answer == "correction" and ((found.is_in_doubt and counts) or not pairs):
            pairs |= possible
    taken = set(pairs.values())
    left = [
        held[one.key].seq + 1
        for own, found in met
        for one in found.missing
        if one.is_roll and one not in taken and (one.nights or not taken.isdisjoint(own))
    ]
    if left:
        reading.remarks_on_matching.append(
            f"The campaign keeps {len(left):,} more from the same sessions, which this file does not "
            f"have: event {some(left)}. `forklore amend` corrects one, and `fork --drop` leaves one out."
        )
    return {row.key: held[one.key] for row, one in pairs.items()}


def _comparable(reading: Reading, held: Mapping[str, Held]) -> tuple[list[Item], list[list[Item]]]:
    """The file's rolls or actions, and those of each source: the likeliest first, and then the latest."""
    sources: dict[str, list[Item]] = defaultdict(list)
    if reading.kind == ledger.KIND:
        has_days = any(row.day for row in reading.rows)
        rows = [Item(row.key, {}, _day(row.day)) for row in reading.rows]
        with_rolls = {source_of(key) for key, one in held.items() if one.source} - {""}
        for key, one in held.items():
            if not one.source and source_of(key) not in with_rolls:
                sources[source_of(key)].append(Item(key, {}, _day(one.day * has_days)))
    else:
        rows = _items(row for row in reading.rows if row.action == imported.ACTION)
        for item in _items(one for one in held.values() if one.source == reading.kind):
            sources[source_of(item.key)].append(item)
    digests = Counter(row.digest for row in rows)

    def likeness(own: Sequence[Item]) -> tuple[int, int, int]:
        shared = (Counter(one.digest for one in own) & digests).total()
        return shared, -len(own) * bool(shared), int(source_of(own[0].key) or 0)

    return rows, sorted(sources.values(), key=likeness, reverse=True)


def _question(file: Path, reading: Reading, same: int, old: Sequence[Held]) -> ForkloreError:
    what = "actions" if reading.kind == ledger.KIND else "rolls"
    share = f"{same:,} of its {what} are the same as" if same else f"its {what} are much like"
    return ForkloreError(
        f"{file}: {share} some that were imported before, from event {old[0].seq} on. Is it that file "
        "again, corrected or added to, or is it another night's? Answer with --correction or with "
        "--new-night. Nothing was imported."
    )


def _day(day: int | None) -> list[Night]:
    return [Night("number", (day,))] if day else []


def _items(rows: Iterable[Row | Held]) -> list[Item]:
    return [Item(row.key, row.arguments, nights_in(row.arguments)) for row in rows]


def _places(reading: Reading) -> Iterator[tuple[object, Row]]:
    counts: Counter[object] = Counter()
    for row in reading.rows:
        counts[place := (row.place, row.action == imported.ACTION)] += 1
        yield (place, counts[place]), row


def _keep_players_names(reading: Reading, found: Mapping[str, Held]) -> None:
    """A name that was made from a player's usual alias must not change as the log grows."""
    names = {
        row.arguments["player"]: name
        for row in reading.rows
        if row.arguments.get("player") in reading.unnamed
        and row.key in found
        and (name := found[row.key].arguments.get("player"))
    }
    for row in reading.rows:
        if row.arguments.get("player") in names:
            row.arguments["player"] = names[row.arguments["player"]]
