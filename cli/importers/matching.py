"""Which of a file's rows a campaign has already, and which correct one that it has."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from forklore.cli.importers.held import Held
from forklore.cli.importers.reading import Reading, Row
from forklore.cli.importers.sheets import rolls
from forklore.events.values import thaw
from forklore.sim.campaign.wording import some
from forklore.sim.systems.blocks.basics import imported

_DICE = ("total", "faces", "sides", "dropped")
_NUMBERS = ("total", "faces")
_WHEN = ("episode", "date")
_LIKENESSES = (
    ("who", "purpose", *_NUMBERS, *_WHEN),
    ("who", "purpose", "total", *_WHEN),
    ("who", "purpose", "faces", *_WHEN),
    ("who", *_NUMBERS, *_WHEN),
    ("purpose", *_NUMBERS, *_WHEN),
    ("who", "purpose", *_NUMBERS),
    ("who", "purpose", *_WHEN),
)
"""What a corrected row may still share with its old self, the most telling first."""

_SAME_CHAT = {"foundry": "foundry-text", "foundry-text": "foundry"}


def match(reading: Reading, held: Mapping[str, Held]) -> dict[str, Held]:
    """The campaign's row for each of the file's that has one, by the file's fingerprint."""
    found = {row.key: held[row.key] for row in reading.rows if row.key in held}
    new = [row for row in reading.rows if row.key not in found and row.action == imported.ACTION]
    if twin := _SAME_CHAT.get(reading.kind):
        others = [one for one in held.values() if one.source == twin]
        found |= _paired(new, others, [("who", "expression", "total", "date")])
    elif reading.kind == rolls.KIND and held:
        found |= _old_selves(
            reading, new, [h for h in held.values() if h.source == rolls.KIND], found
        )
    _keep_players_names(reading, found)
    return found


def corrects(row: Row, old: Held, kind: str) -> bool:
    """The first release stored less of a sheet's row, so there only a change to the row counts."""
    if row.action == imported.SECRET_NOTE:
        return old.action != row.action
    if (old.source, kind) == ("foundry-text", "foundry"):
        return True  # the world has every face, and says what was secret
    if old.source == kind and row.arguments.get("secret") != old.arguments.get("secret"):
        return True
    if old.source != kind or (
        kind == rolls.KIND and "source" not in old.arguments and row.key == old.key
    ):
        return False
    compared: tuple[str, ...] = (*_DICE, "kept", "unseen", "expression", "under")
    if kind == rolls.KIND:
        compared += ("who", "player", "purpose")
    has_moved = kind == rolls.KIND and is_moved(row, old)
    return has_moved or _facts(row.arguments, compared) != _facts(old.arguments, compared)


def was_misread(row: Row, old: Held) -> bool:
    is_early = old.source is not None and "source" not in old.arguments
    return is_early and _facts(row.arguments, _DICE) != _facts(old.arguments, _DICE)


def is_moved(row: Row, old: Held) -> bool:
    """To another night."""
    was = [night for night in old.nights() if row.night and night.by == row.night.by]
    return row.key != old.key and bool(was) and row.night not in was


def _old_selves(
    reading: Reading, new: Sequence[Row], held: Sequence[Held], found: Mapping[str, Held]
) -> dict[str, Held]:
    """A row has no id. It is a correction if the sheet came in before, and has since lost one like it."""
    gone = _gone(reading, held, found)
    pairs = _paired(new, gone, _LIKENESSES[:1])  # the same, though saved another way
    if _came_in_before(held, {**found, **pairs}, len(gone) - len(pairs)):
        pairs = _paired(new, gone, _LIKENESSES)
    paired = {one.seq for one in pairs.values()}
    if left := [one.seq + 1 for one in gone if one.seq not in paired]:
        reading.notes.append(
            f"The campaign keeps {len(left):,} more from the same sessions, which this file does not "
            f"have: event {some(left)}. `forklore amend` corrects one, and `fork --drop` leaves one out."
        )
    return pairs


def _gone(reading: Reading, held: Sequence[Held], found: Mapping[str, Held]) -> list[Held]:
    """The rolls that the file would be expected to have. Another player's sheet has the others."""
    nights = {row.night for row in reading.rows}
    people = {row.arguments.get("who") for row in reading.rows}
    is_here = [True, *(one.key in found for one in held), True]
    gone = []
    for one, before, after in zip(held, is_here, is_here[2:], strict=False):
        is_among = bool(found) and before and after
        is_theirs = one.arguments.get("who") in people
        is_of_its_nights = not nights.isdisjoint(set(one.nights()) or {None})
        if one.key not in found and is_among + is_theirs + is_of_its_nights >= 2:
            gone.append(one)
    return gone


def _came_in_before(held: Sequence[Held], found: Mapping[str, Held], gone: int) -> bool:
    """Another night's sheet shares some rows by chance, but not most, and not in the same order."""
    places = {one.seq: at for at, one in enumerate(held)}
    steps = [
        b - a for a, b in pairwise(places[one.seq] for one in found.values() if one.seq in places)
    ]
    has_nights = all(any(one.nights()) for one in found.values())
    in_order = has_nights or 4 * sum(step > 0 for step in steps) >= 3 * len(steps)
    return len(found) >= gone and in_order


def _paired(
    rows: Sequence[Row], held: Sequence[Held], likenesses: Iterable[Sequence[str]]
) -> dict[str, Held]:
    pairs: dict[str, Held] = {}
    for likeness in likenesses:
        taken = {one.seq for one in pairs.values()}
        alike: dict[str, deque[Held]] = defaultdict(deque)
        for one in held:
            if one.seq not in taken:
                alike[_facts(one.arguments, likeness)].append(one)
        for row in rows:
            if row.key not in pairs and (queue := alike.get(_facts(row.arguments, likeness))):
                pairs[row.key] = queue.popleft()
    return pairs


def _facts(arguments: Mapping[str, Any], names: Iterable[str]) -> str:
    return repr([thaw(arguments.get(name)) or None for name in names]).casefold()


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
