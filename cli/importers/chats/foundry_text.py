"""The text that Foundry VTT's "Export Chat Log" saves. It has each term's value, but not its faces."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from forklore.cli.importers.chats import messages
from forklore.cli.importers.chats.messages import Message, Rolled
from forklore.cli.importers.dates import parse_time
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.formulas import (
    TENS,
    from_total,
    keeping,
    number_in,
    percentile,
    sides_in,
    terms_in,
    without_labels,
)
from forklore.cli.importers.rows import Die, Options, Parsed, Roll
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import lines_in

_HEADING = re.compile(r"\[(\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?\s+\d\d?:\d\d[^\]\n]{0,10})\](.*)")
_RULE = re.compile(r"-{20,}")
_WHOLE = re.compile(r"-?\d{1,9}")
_OPERATOR = re.compile(r" [-+*/] ")
_FORMULA = re.compile(r"[-(]*\d+d\w++[^\sA-Z]*(?: [-+*/]+ [-+ ]*[\d.(]\S*)*")
_POOL = re.compile(r"\d+d(\d{1,7}|t)\S* (?:[^\d\s]\S* )*(-?\d{1,9})((?: \d{1,7})+)")


def fits(file: InputFile) -> bool:
    return any(_HEADING.fullmatch(line.strip()) for line in file.start.split("\n", 9)[:9])


def read(file: InputFile, options: Options) -> Parsed:
    parsed = Parsed("foundry-text", "line")
    return messages.add(parsed, _messages(file, parsed, options), options)


def _messages(file: InputFile, parsed: Parsed, options: Options) -> Iterator[Message]:
    for number, stamp, who, body in _blocks(lines_in(file.text)):
        # Foundry writes the month first, whatever the language.
        time = parse_time(stamp, day_first=options.dates == "dmy")
        if time is None:
            raise ForkloreError(
                f"{file.path}, line {number}: '{stamp}' is no date; --dates dmy puts the day first"
            )
        results = [parts for line in body if (parts := _result(line))]
        rolls = []
        for nth, (formula, values, total) in enumerate(results):
            if (value := number_in(total)) is not None:
                rolls.append(Rolled(nth, _roll(formula, values, value)))
            else:
                parsed.skip(number, "a roll whose total is no number")
        rolls = _joined(rolls, [*_in_cards(body, [one.roll for one in rolls], len(results))])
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
        if heading := _HEADING.fullmatch(line):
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


def _joined(own: list[Rolled], drawn: list[Rolled]) -> list[Rolled]:
    """A card that draws its one roll's formula once more is a reroll, with the roll it replaced."""
    if len(own) == len(drawn) == 1 and (roll := own[0].roll).expression == drawn[0].roll.expression:
        lost = (die._replace(dropped=True) for die in drawn[0].roll.dice)
        if roll.dice and roll.kept == "all":
            return [own[0]._replace(roll=roll._replace(dice=[*roll.dice, *lost]))]
    return own + drawn


def _in_cards(body: list[str], own: list[Roll], first: int) -> Iterator[Rolled]:
    """A card gives a line to its formula, one to each pool's sum and faces, and one to its total."""
    formula, drawn = "", [roll.total for roll in own]
    dice: list[Die] = []
    for nth, line in enumerate(map(without_labels, body), first):
        if _FORMULA.fullmatch(line):
            formula, dice = line, []
        elif formula and (pool := _POOL.fullmatch(line)):
            sides = TENS if pool[1] == "t" else int(pool[1])
            faces = [Die(int(face), sides) for face in pool[3].split()]
            dice += keeping(next((term.kept for term in terms_in(line)), None), faces)
        else:
            total = number_in(line) if formula else None
            if total is not None and total in drawn:
                drawn.remove(total)
            elif total is not None:
                roll = Roll(total, formula, dice) if dice else from_total(formula, total)
                yield Rolled(nth, percentile(roll))
            formula = ""


def _roll(formula: str, values: str, total: int | Decimal) -> Roll:
    parts, shown = (_OPERATOR.split(without_labels(text)) for text in (formula, values))
    if parts == ["1dt", "1d10"] and (pair := re.fullmatch(r"(?:(\d)0|0) \+ (10|\d)", values)):
        return percentile(
            Roll(total, formula, [Die(int(pair[1] or 0), TENS), Die(int(pair[2]), 10)])
        )
    if re.search(r"\dd[to]\b", formula):  # with bonus dice, whose faces are summed
        return Roll(total, formula, unseen=[100], under=True)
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
