"""Foundry VTT's chat messages, which are the same JSON in `messages.db` and in LevelDB."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from forklore.cli.importers.chats import foundry_cards, messages
from forklore.cli.importers.chats.messages import Message, Rolled, local_time
from forklore.cli.importers.formulas import TENS, percentile, sides_in, terms_in
from forklore.cli.importers.rows import Die, Options, Parsed, Roll
from forklore.events.json_text import TooDeep, from_json
from forklore.scenarios.formats.html_text import foundry_text
from forklore.sim.dice.syntax import MAX_NESTING, MAX_NUMBER

_NESTED = ("terms", "rolls", "roll", "term", "operands")


def read(
    lines: Iterable[str], parsed: Parsed, options: Options, users: Mapping[str, str]
) -> Parsed:
    """`lines` are a journal: a later one replaces or deletes an earlier one with its `_id`."""
    latest: dict[str, tuple[Message, list[str]]] = {}
    for line, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            data = from_json(text)
            key = str(data["_id"])
        except (ValueError, KeyError, TypeError) as error:
            parsed.skip(line, str(error) if isinstance(error, TooDeep) else "not a message")
            continue
        deletes = data.get("$$deleted") is True
        if key in latest:
            earlier, _ = latest.pop(key)
            parsed.skip(earlier.number, "deleted later" if deletes else "replaced by a later line")
        if not deletes:
            latest[key] = _message(line, data, options)
    for message, faults in latest.values():
        for fault in faults:
            parsed.skip(message.number, fault)
    sound = (
        message for _, (message, faults) in sorted(latest.items()) if message.rolls or not faults
    )
    return messages.add(parsed, sound, options, users)


def _message(line: int, data: dict[str, Any], options: Options) -> tuple[Message, list[str]]:
    """The message, and what is wrong with each of its rolls that cannot be read."""
    rolls: dict[int, Roll] = {}
    faults = []
    given = data.get("rolls") or data.get("roll") or []
    own = [(roll, False) for roll in (given if isinstance(given, list) else [given])]
    card = foundry_cards.read(_text(data.get("content")))
    for nth, (roll, is_secret) in enumerate([*own, *card.inline]):
        try:
            thrown = _roll(from_json(roll) if isinstance(roll, str) else roll)
        except RecursionError:
            faults.append(f"a roll that nests deeper than the limit of {MAX_NESTING}")
        except ValueError:
            faults.append("a roll that is unreadable, or has no total")
        else:
            # A link may be a plain number, or show one of the message's own rolls.
            is_own = any(rolls.get(at) == thrown for at in range(len(own)))
            if nth < len(own) or (thrown.dice and not is_own):
                rolls[nth] = thrown._replace(secret=is_secret)
    if None in card.shown and not own:
        faults.append("a roll in a card that shows no total")
    shown = filter(None, card.shown)
    rolls = foundry_cards.with_shown(rolls, shown, first=len(own) + len(card.inline))
    purpose = foundry_text(_text(data.get("flavor"))) if rolls else ""
    speaker, time = data.get("speaker"), data.get("timestamp")
    message = Message(
        line,
        data["_id"],
        local_time(time if isinstance(time, int | float) else 0),
        _text(speaker.get("alias")) if isinstance(speaker, dict) else "",
        [Rolled(nth, roll, purpose) for nth, roll in rolls.items()],
        foundry_text(_text(data.get("content"))) if options.chat and not given else "",
        account=_text(data.get("author") or data.get("user")),
        is_whisper=bool(data.get("whisper") or data.get("blind")),
    )
    return message, faults


def _roll(roll: Any) -> Roll:
    if not isinstance(roll, dict) or not _is_number(roll.get("total")):
        raise ValueError("no total")
    formula = _text(roll.get("formula"))
    dice = [die for pool in _pools(roll, MAX_NESTING) for die in pool]
    unseen = () if dice else sides_in(terms_in(formula))
    return percentile(Roll(Decimal(str(round(roll["total"], 9))), formula, dice, unseen=unseen))


def _pools(term: Any, room: int) -> Iterator[list[Die]]:
    """The dice of each `NdX`. Brackets, functions and a game system's own terms hold more terms."""
    if not room:
        raise RecursionError
    if isinstance(term, list):
        for inner in term:
            yield from _pools(inner, room - 1)
    elif isinstance(term, dict) and "faces" in term and isinstance(term.get("results"), list):
        yield _dice(term)
    elif isinstance(term, dict):
        pools = [pool for key in _NESTED for pool in _pools(term.get(key), room - 1)]
        # Foundry may put a bracket's value in its place, and move its dice to `dice`.
        if term.get("dice") and (
            not pools or len(pools) < len(terms_in(_text(term.get("formula"))))
        ):
            yield from _pools(term["dice"], room - 1)
        yield from pools


def _dice(term: dict[str, Any]) -> list[Die]:
    # Fate dice and coins do not run from 1, so they are left out of luck.
    is_plain = _is_whole(term["faces"]) and term["faces"] >= 0
    is_plain &= term.get("class") not in ("FateDie", "Coin")
    sides = int(term["faces"]) if is_plain else 0
    if "DecaderDie" in _text(term.get("class")):
        sides = TENS
    return [
        Die(int(result["result"]), sides, result.get("active") is False)
        for result in term["results"]
        if isinstance(result, dict) and _is_whole(result.get("result"))
    ]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MAX_NUMBER


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value == int(value)


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
