"""Roll20's chat archive, as a browser saves the page. It is read a message at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

from lxml import etree
from lxml.etree import _Element as Element

from forklore.cli.importers.chats import messages
from forklore.cli.importers.chats.messages import UNDATED, Message, Rolled, local_time
from forklore.cli.importers.dates import parse_time
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.formulas import Term, keeping, number_in, sides_in, terms_in
from forklore.cli.importers.rows import Die, Options, Parsed, Roll
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.html_text import html_text, text_in
from forklore.scenarios.formats.text import lines_in

_Parts = dict[str, list[Element]]
"""A message's elements, by each of their classes."""

_MESSAGE = re.compile(r"""<div[^<>]{0,300}class=["']message[ "'](?!.{0,98}<%)""")
_WHOLE = re.compile(r"-?\d{1,9}")
_FACE = re.compile(r"""<span class=["']?basicdiceroll([^<>]*)>([^<>]*)</span>""")
_PRIVATE = re.compile("private|whisper|gmroll|secret")
_FATE = {"+": "1", "-": "-1"}
_TITLES = ("sheet-label", "sheet-rollname", "sheet-header", "sheet-title", "caption")
_ID_DIGITS = f"-{digits}{ascii_uppercase}_{ascii_lowercase}"
_BLOCK = 1 << 16


def fits(file: InputFile) -> object:
    return file.is_page and _MESSAGE.search(file.text)


def read(file: InputFile, options: Options) -> Parsed:
    parsed = Parsed("roll20", "message", has_ids="data-messageid" in file.text)
    found = list(_messages(_elements(file.path, lines_in(file.text)), parsed, options))
    # Only a /roll names its account. A sheet's rolls go to the one account that uses their alias.
    accounts = defaultdict(set)
    for message in found:
        if message.account:
            accounts[message.who].add(message.account)
    sole = {who: min(used) for who, used in accounts.items() if len(used) == 1}
    owned = (one._replace(account=one.account or sole.get(one.who, "")) for one in found)
    return messages.add(parsed, owned, options)


def _elements(file: Path, lines: Iterable[str]) -> Iterator[Element]:
    parser = etree.HTMLPullParser(tag="div", huge_tree=True)

    def finished() -> Iterator[Element]:
        for _, element in parser.read_events():
            if isinstance(element, Element) and "message" in _classes(element):
                yield element
                element.clear(keep_tail=True)

    for line in lines:
        for at in range(0, len(line), _BLOCK):
            parser.feed(line[at : at + _BLOCK])
            yield from finished()
    parser.close()
    yield from finished()
    for error in parser.feed_error_log.filter_from_fatals():
        raise ForkloreError(f"{file}, line {error.line}, cannot be read as a page: {error.message}")


def _messages(elements: Iterable[Element], parsed: Parsed, options: Options) -> Iterator[Message]:
    who, time = "", UNDATED
    is_private = False
    for number, element in enumerate(elements, 1):
        parts: _Parts = defaultdict(list)
        for inner in element.iter(etree.Element):
            for name in _classes(inner) or [str(inner.tag)]:
                parts[name].append(inner)
        kinds, key = _classes(element), element.get("data-messageid", "")
        # Only the first message of a run says who and when.
        if parts["by"]:
            who = text_in(parts["by"][0]).removesuffix(":")
            is_private = who.startswith(("(To ", "(From "))
            who = re.sub(r"^\(From (.*)\)$", r"\1", who)
        stamp = text_in(parts["tstamp"][0]) if parts["tstamp"] else ""
        time = parse_time(stamp) or (_time_in(key) if stamp or time == UNDATED else None) or time
        rolls = _rolls(parts, number, parsed)
        for label in (*parts["by"], *parts["tstamp"]):
            label.clear(keep_tail=True)
        text = text_in(element) if not key or (options.chat and not rolls) else ""
        is_narration = not {"emote", "desc", "system"}.isdisjoint(kinds) and not parts["by"]
        yield Message(
            number,
            key or (time.isoformat(), who, text),
            time,
            "" if is_narration else who,
            rolls,
            "" if rolls else text,
            account=element.get("data-playerid", ""),
            is_whisper=is_private or any(map(_PRIVATE.search, kinds)),
        )


def _classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def _time_in(key: str) -> datetime | None:
    """The last day's messages show no date, but an id begins with the time in base 64."""
    if not re.fullmatch(r"-[-\w]{19}", key, re.ASCII):
        return None
    return local_time(sum(_ID_DIGITS.index(digit) << 6 * at for at, digit in enumerate(key[7::-1])))


def _rolls(parts: _Parts, number: int, parsed: Parsed) -> list[Rolled]:
    found: list[tuple[Element, Roll | None]]
    if parts["rolled"]:
        found = [(parts["rolled"][0], _typed(parts))]
    else:
        found = [(element, _inline(element)) for element in parts["inlinerollresult"]]
    rolls = {}
    for element, roll in found:
        if roll and (total := number_in(text_in(element))) is not None:
            rolls[element] = roll._replace(total=total)
        elif roll:
            parsed.skip(number, "a roll whose total is no number")
    _join_advantage(rolls, parts)
    title = next((text_in(parts[name][0]) for name in _TITLES if parts[name]), "")
    purpose = re.sub(r" ?\([-+]?\d+\)$", "", title)
    # Stored fingerprints count only the rolls with whole totals, so the others are numbered last.
    places = {one: at for at, one in enumerate(sorted(rolls, key=_is_not_whole))}
    return [Rolled(places[element], roll, purpose) for element, roll in rolls.items()]


def _is_not_whole(element: Element) -> bool:
    return not _WHOLE.fullmatch(text_in(element))


def _join_advantage(rolls: dict[Element, Roll], parts: _Parts) -> None:
    """A sheet shows two rolls side by side. If it greys one out, they are one roll."""
    greyed = {inner for grey in parts["sheet-grey"] for inner in grey.iter()}
    pair = [inner for box in parts["sheet-adv"] for inner in box.iter() if inner in rolls]
    if len(pair) == 2 and len(greyed.intersection(pair)) == 1:
        used, unused = sorted(pair, key=greyed.__contains__)
        dropped = [die._replace(dropped=True) for die in rolls.pop(unused).dice]
        rolls[used] = rolls[used]._replace(dice=[*rolls[used].dice, *dropped])


def _typed(parts: _Parts) -> Roll:
    """A /roll, whose dice have their size in a class."""
    formula = text_in(parts["formula"][0]).removeprefix("rolling ") if parts["formula"] else ""
    terms = terms_in(formula)
    summed = {term.sides for term in terms if _is_summed(term)}
    dice = []
    for element in parts["diceroll"]:
        size = re.search(r"\bd(\d{1,7})\b", element.get("class", ""))
        sides = int(size[1]) if size and int(size[1]) not in summed else 0
        for face in (inner for inner in element.iter("div") if "didroll" in _classes(inner)):
            dice += _die(text_in(face), sides, element.get("class", ""))
    return Roll(0, formula, dice, unseen=() if dice else sides_in(terms))


def _inline(element: Element) -> Roll | None:
    """Its tooltip is `Rolling 1d20+3 = (14)+3`, with a span for each face. None if it has no dice."""
    tooltip = element.get("title") or element.get("original-title") or ""
    written, _, shown = tooltip.partition("Rolling ")[2].partition(" = ")
    formula = html_text(written.replace("<", "&lt;"))
    terms = terms_in(formula)
    pools = [faces for part in re.split(r"[()]", shown) if (faces := _FACE.findall(part))]
    if not pools:
        # Beyond20 sends a total that was rolled elsewhere, with its formula as a label.
        terms = terms or terms_in(formula.replace("[", " "))
        return Roll(0, formula, unseen=sides_in(terms)) if terms else None
    if len(pools) != len(terms):
        sizes = {0 if _is_summed(term) else term.sides for term in terms}
        terms = [Term(0, sizes.pop() if len(sizes) == 1 else 0)] * len(pools)
    dice: list[Die] = []
    for term, faces in zip(terms, pools, strict=True):
        sides = 0 if _is_summed(term) else term.sides
        dice += keeping(term.kept, [die for kind, face in faces for die in _die(face, sides, kind)])
    return Roll(0, formula, dice)


def _is_summed(term: Term) -> bool:
    """Compounding and penetrating dice show a value that is no face."""
    return "!!" in term.rules or "!p" in term.rules


def _die(face: str, sides: int, classes: str) -> list[Die]:
    face = _FATE.get(face, face)
    return [Die(int(face), sides, "dropped" in classes)] if _WHOLE.fullmatch(face) else []
