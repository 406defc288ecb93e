"""Fantasy Grounds' `chatlog.html`, which has a line for each message, and totals but no faces."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from forklore.cli.importers.chats import messages
from forklore.cli.importers.chats.messages import UNDATED, Message, Rolled
from forklore.cli.importers.dates import parse_time
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.formulas import from_total, number_in, terms_in
from forklore.cli.importers.rows import Die, Options, Parsed, Roll
from forklore.scenarios.formats.html_text import html_text
from forklore.scenarios.formats.text import lines_in

_STARTED = re.compile(r"<b>(?:Session|Chat\slog)\sstarted\sat\s([^<]{1,80})</b>")
_BREAK = re.compile(r"<br\s*/?>")
_RESULT = re.compile(r"\[([^\[\]]*)= ?(-?[\d.]{1,12})\]")
_SPEAKER = re.compile(r"([^:\[\]]{0,100})(?:\[[^:\[\]]{0,40}\])?:(?: |$)")
_WHISPER = re.compile(r"\[w\]|<w>|[^:\[]{0,100}->(?:[^:\[]{0,100}:| ?\[)|.{0,200}?\] -> ?\[")
"""Also what came of a roll, as in `Attack [17] -> [at Wolf] [HIT]`, which may be the GM's alone."""
_SECRET = re.compile(r"\[(?:TOWER|GM)\]")
_PERCENTILE = re.compile(r"^1?d100\+1?d10\b")  # a d100 is shown as its two dice
_COLOURED = re.compile(r"(?<![a-z])[bgpr](?=\d)")  # g20 is a green d20
_DROPPED = re.compile(r"\[DROPPED (\d{1,6})\]")
_DETAIL = re.compile(r"\[[^\[\]]*\]")
_KIND = re.compile(r"\[(?!ADV\]|DIS\]|DROPPED)([A-Z][A-Z ]{1,40})[^\[\]]*\]")


def fits(file: InputFile) -> object:
    return file.is_page and (_STARTED.search(file.text) or "</font> [" in file.text)


def read(file: InputFile, options: Options) -> Parsed:
    parsed = Parsed("fantasy-grounds", "line", has_ids=False)
    return messages.add(parsed, _messages(lines_in(file.text), parsed, options), options)


def _messages(lines: Iterable[str], parsed: Parsed, options: Options) -> Iterator[Message]:
    time = UNDATED
    parts = ((at, part) for at, line in enumerate(lines, 1) for part in _BREAK.split(line))
    for number, html in parts:
        if started := _STARTED.search(html):
            stamp = " ".join(started[1].split()).replace(" / ", " ")
            began = parse_time(stamp, day_first="." in stamp or options.dates == "dmy")
            if began is None:
                parsed.skip(number, "a session's date is unreadable, so it joins the one before")
            time = began or time
            continue
        # A result stands outside the font, where nobody can type one.
        inside, _, outside = html.rpartition("</font>")
        said, result = html_text(inside), _RESULT.fullmatch(html_text(outside))
        if not (said or result) or ("copyright" in said.lower() and not result):
            continue
        speaker = _SPEAKER.match(said)
        who, text = (speaker[1].strip(), said[speaker.end() :]) if speaker else ("", said)
        key = time.isoformat(), said, result and result[0]
        if not result:
            yield Message(number, key, time, "", text=said, is_whisper=bool(_WHISPER.match(said)))
        elif not terms_in(formula := _COLOURED.sub("d", result[1].strip())):
            parsed.skip(number, "a number with no dice")
        elif (total := number_in(result[2])) is None:
            parsed.skip(number, "a roll whose total is no number")
        else:
            roll = _roll(formula, total, text)._replace(secret=bool(_SECRET.search(said)))
            yield Message(number, key, time, who, [Rolled(0, roll, _purpose(text))])


def _roll(formula: str, total: int | Decimal, text: str) -> Roll:
    dropped = _DROPPED.search(text)
    # Some versions list the dropped die in the formula, though it is not in the total.
    counted = re.sub(r"^(1?d20)\+1?d20\b", r"\1", formula) if dropped else formula
    roll = from_total(_PERCENTILE.sub("d100", counted), total)._replace(expression=formula)
    if not roll.dice:
        return roll
    if dropped:
        other = Die(int(dropped[1]), roll.dice[0].sides, dropped=True)
        return roll._replace(dice=[*roll.dice, other])
    if ("[ADV]" in text) != ("[DIS]" in text):
        return roll._replace(kept="highest" if "[ADV]" in text else "lowest")
    return roll


def _purpose(text: str) -> str:
    """`[ATTACK (M)] Club [EFFECTS +1]` is `Attack: Club`."""
    kind = _KIND.match(text.strip())
    name = " ".join(_DETAIL.sub(" ", text).split()).strip(" =")
    return ": ".join(filter(None, [kind and kind[1].strip().capitalize(), name]))
