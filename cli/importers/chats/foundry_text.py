"""The text that Foundry VTT's "Export Chat Log" saves. It has each term's value, but not its faces."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from forklore.cli.importers.chats import messages
from forklore.cli.importers.chats.messages import Message, Rolled
from forklore.cli.importers.dates import moment
from forklore.cli.importers.formulas import from_total, sides_in, terms_in, without_labels
from forklore.cli.importers.reading import Choices, Die, Reading, Roll
from forklore.events.errors import ForkloreError

HEADING = re.compile(r"\[(\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?\s+\d\d?:\d\d[^\]\n]{0,10})\](.*)")

_RULE = re.compile(r"-{20,}")
_WHOLE = re.compile(r"-?\d{1,9}")
_OPERATOR = re.compile(r" [-+*/] ")


def read(file: Path, lines: Iterable[str], choices: Choices) -> Reading:
    reading = Reading("foundry-text", "line")
    return messages.add(reading, _messages(file, lines, reading, choices), choices)


def _messages(
    file: Path, lines: Iterable[str], reading: Reading, choices: Choices
) -> Iterator[Message]:
    for number, stamp, who, body in _blocks(lines):
        # Foundry writes the month first, whatever the language.
        time = moment(stamp, day_first=choices.dates == "dmy")
        if time is None:
            raise ForkloreError(
                f"{file}, line {number}: '{stamp}' is no date; --dates dmy puts the day first"
            )
        results = [parts for line in body if (parts := _result(line))]
        rolls = []
        for nth, (formula, values, total) in enumerate(results):
            if _WHOLE.fullmatch(total):
                rolls.append(Rolled(nth, _roll(formula, values, int(total))))
            else:
                reading.skip(number, "a roll whose total is no whole number")
        text = " ".join(body)
        if rolls or not results:
            # The export does not mark whispers, so any message may be one.
            key = time.isoformat(), who, results or text
            yield Message(
                number, key, time, who, rolls, "" if results else text, may_be_whisper=True
            )


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, str, str, list[str]]]:
    """Each message's line, time, speaker and lines of text."""
    block: tuple[int, str, str, list[str]] | None = None
    for number, written in enumerate(lines, 1):
        line = " ".join(written.split())
        if heading := HEADING.fullmatch(line):
            if block:
                yield block
            block = number, heading[1], heading[2].strip(), []
        elif block and line and not _RULE.fullmatch(line):
            block[3].append(line)
    if block:
        yield block


def _result(line: str) -> list[str] | None:
    """`1d20 + 3 = 14 + 3 = 17` in its three parts."""
    parts = line.rsplit(" = ", 2)
    return parts if len(parts) == 3 and terms_in(parts[0]) and parts[2][-1].isdecimal() else None


def _roll(formula: str, values: str, total: int) -> Roll:
    parts, shown = (_OPERATOR.split(without_labels(text)) for text in (formula, values))
    if len(parts) != len(shown) or re.search(r"[({]", without_labels(formula)):
        return from_total(formula, total)
    faces, unseen = [], []
    for part, value in zip(parts, shown, strict=True):
        for term in terms_in(part):
            if term.kept and _WHOLE.fullmatch(value) and 1 <= int(value) <= term.sides:
                faces.append((term.kept, Die(int(value), term.sides)))
            else:
                unseen += sides_in([term])
    for at, (kept, die) in enumerate(faces):
        if kept != "all":  # which can be said only of a roll's one face
            others = [other.sides for _, other in faces[:at] + faces[at + 1 :]]
            return Roll(total, formula, [die], kept, unseen + others)
    return Roll(total, formula, [die for _, die in faces], unseen=unseen)
