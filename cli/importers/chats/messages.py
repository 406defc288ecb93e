"""Turning any chat's messages into rows, split into nights of play."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from forklore.cli.importers.rows import Night, Options, Parsed, Place, Roll, Row
from forklore.sim.campaign.read.unmarked import UNMARKED
from forklore.sim.systems.blocks.basics import imported

UNDATED = datetime(1970, 1, 1)

_SILENCE = timedelta(hours=8)
"""A longer one ends a game night."""


class Rolled(NamedTuple):
    """The `nth` roll of its message. `who` is given if it was not the speaker who rolled."""

    nth: int
    roll: Roll
    purpose: str = ""
    who: str = ""


class Message(NamedTuple):
    """`id` is the same in every copy of the log. `account` is that of the person behind `who`.

    `text` is what was said, if it is worth a note. A whisper's rolls and text are secret.
    """

    number: int
    id: object
    time: datetime
    who: str
    rolls: Sequence[Rolled] = ()
    text: str = ""
    account: str = ""
    is_whisper: bool = False
    may_be_whisper: bool = False


def local_time(milliseconds: float) -> datetime:
    """By this machine's clock, which is likely the table's."""
    try:
        return datetime.fromtimestamp(milliseconds / 1000)
    except (OverflowError, OSError, ValueError):
        return UNDATED


def add(
    parsed: Parsed, messages: Iterable[Message], options: Options, names: Mapping[str, str] = {}
) -> Parsed:
    """`names` gives the person who has each account, where the log says."""
    wanted: list[Message] = []
    notes: list[str | None] = []
    for message in sorted(messages, key=lambda message: message.time):
        note = _note_on(message, parsed, options)
        if note or message.rolls:
            wanted.append(message)
            notes.append(note)
    nights = _nights([one.time for one in wanted if one.rolls] or [one.time for one in wanted])
    starts = [start - UNDATED - _SILENCE for start in nights]
    players = _players(wanted, names, parsed)
    in_order = list(nights.items())
    for message, note in zip(wanted, notes, strict=True):
        start, night = in_order[max(0, bisect_right(starts, message.time - UNDATED) - 1)]
        place, player = Place(message.number), players.get(message.account)
        speaker = message.who or names.get(message.account, "")
        for nth, roll, purpose, who in message.rolls:
            arguments = roll._replace(secret=roll.secret or message.is_whisper).arguments(
                who=who or speaker,
                player=player,
                purpose=purpose or "roll",
                date=start.date().isoformat() if start.year > UNDATED.year else None,
                source=parsed.kind,
            )
            if parsed.kind not in UNMARKED:
                arguments.setdefault("secret", False)
            key = parsed.fingerprint(message.id, nth)
            parsed.rows.append(Row(place, key, imported.ACTION, arguments, night))
            if roll.total % 1:
                parsed.assumed["had a fraction in their total, which is shown without it"] += 1
        if note:
            said: dict[str, object] = {"text": f"{speaker}: " * bool(speaker) + message.text}
            action = imported.SECRET_NOTE if note in parsed.whispers else "note"
            parsed.rows.append(Row(place, note, action, said, night))
    return parsed


def _note_on(message: Message, parsed: Parsed, options: Options) -> str | None:
    """The fingerprint of its text, if that is to be kept."""
    key = parsed.fingerprint(message.id, "chat")
    if is_private := message.is_whisper or message.may_be_whisper:
        parsed.whispers.add(key)
    if not (options.chat and message.text):
        why = "a message with no roll"
    elif is_private and not options.whispers:
        why = "it is, or may be, a whisper; --with-whispers keeps those"
    else:
        return key
    if not message.rolls:
        parsed.skip(message.number, why)
    return None


def _nights(times: Sequence[datetime]) -> dict[datetime, Night]:
    """The nights, by their start. Only rolls count, so that importing chat too moves no roll's day."""
    nights = {}
    on_date: Counter[int] = Counter()
    for at, time in enumerate(times):
        if not at or time - times[at - 1] > _SILENCE:
            nights[time] = Night("date", (time.toordinal(), on_date[time.toordinal()]))
            on_date[time.toordinal()] += 1
    return nights


def _players(
    messages: Iterable[Message], names: Mapping[str, str], parsed: Parsed
) -> dict[str, str]:
    """An account that the log does not name is called after the alias that it rolls with most.

    An alias that rolled only in secret must not name the account's open rolls.
    """
    aliases: dict[str, Counter[str]] = defaultdict(Counter)
    for message in messages:
        if message.account and message.rolls:
            aliases[message.account][message.who] += not message.is_whisper
    players = {}
    taken: Counter[str] = Counter()
    for account, used in aliases.items():
        usual = next((alias for alias, _ in (+used or used).most_common(2) if alias), account)
        name = names.get(account) or (usual if len(used) == 1 else f"{usual}'s player")
        taken[name] += 1
        players[account] = name if taken[name] == 1 else f"{name} ({taken[name]})"
        if account not in names and (all(used.values()) or not used.total()):
            parsed.unnamed.add(players[account])
    return players
