"""Stat blocks as plain text, from a book or a site, in the wording of 2014 or of 2024."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import compress, count, pairwise
from typing import NamedTuple

from forklore.scenarios.stat_blocks.block import (
    ABILITIES,
    ABILITY_NAMES,
    DAMAGE_TYPES,
    SIZES,
    Damaged,
    Found,
    Passage,
    Section,
    StatBlock,
    modifier,
    number,
    saves_in,
    score_for,
    section_named,
    tidy,
)

END = "\0"
"""As a line's text: markup shows that a block goes no further."""

_KIND = re.compile(rf"({'|'.join(SIZES)}) [\w ,()/%'-]{{3,110}}", re.I)
_LABELS = {
    "ac": "armou?r class|ac",
    "hp": "hit points|hp",
    "initiative": "initiative",
    "saves": "saving throws|saves",
    "vulnerable": "(?:damage )?vulnerabilit(?:y|ies)|vulnerable(?: to)?",
    "resists": "(?:damage )?resistances?|resistant(?: to)?",
    "immune": "(?:damage |condition )?immunit(?:y|ies)|immune(?: to)?",
    "senses": "senses",
    "challenge": "challenge(?: rating)?|cr",
    "other": "speed|skills|languages|gear|proficiency bonus",
}
_LABEL = re.compile(
    r"\b(?:" + "|".join(f"(?P<{key}>{words})" for key, words in _LABELS.items()) + r")\b:?", re.I
)
_OPENING = re.compile(rf"({_LABELS['ac']}):?( ?\d.*)?", re.I)
# A book's small capitals come out with a space after the first letter.
_ABILITY = re.compile(
    r"\b(" + "|".join(f"{a[0]} ?{a[1:3]}(?:{a[3:]})?" for a in ABILITY_NAMES) + r")(?![a-z])", re.I
)
_OF_DAMAGE = re.compile(rf"\b(damage|{'|'.join(DAMAGE_TYPES)})\b", re.I)
_MAY_NAME_DAMAGE = ("kind", "vulnerable", "resists", "immune")
_AFTER = re.compile(
    r"(description|regional effects)$|(habitat|environment|monster tags|treasure):", re.I
)
_PAGE_EDGE = re.compile(
    r"\d{1,3}|[-_=* ]+|(\d+ )?System Reference Document [\d. ]+|Not for resale\..*"
    r"|.{0,40}this document for personal use only.*"
)
_WORD = r"[^\W\d_a-z][\w'/-]*,?"
_LINK = "of|the|and|or|in|to|with|from|a|an|on|for|by|at|as|into|&"
_SENTENCE = "The|It|Its|If|An?|Each|On|While|This|They|Half|Hit|Failure|Success"
_NAMED = re.compile(
    rf"({_WORD}(?: (?:{_WORD}|{_LINK}|\+\d)){{0,6}}"
    rf"|(?!(?:{_SENTENCE}) ){_WORD}(?: [a-z]+){{1,2}}(?=\. \w| \())"
    r"( ?\([^()]{1,80}\))?(?:[.!?](?= |$)|:(?= (?:Melee|Ranged)))"
)
_SPELL_LIST = re.compile(r"(at will\)?|/day( each)?|slots?\)):[^.]*$", re.I)
_ROLL = re.compile(r" ?((Melee|Ranged) [\w ]*Attack( Roll)?|\w+ Saving Throw):")


class Line(NamedTuple):
    """`is_named` says that markup shows a passage to begin here."""

    number: int
    text: str
    is_named: bool = False


def blocks(text: str) -> Iterator[Found]:
    # One publisher's PDF has these three characters for each space.
    text = text.replace("\t\n \xa0", " ").replace("\xad\n", "-\n")
    numbered = enumerate(text.split("\n"), 1)
    return blocks_in(Line(at, part) for at, line in numbered for part in tidy(line).split("\n"))


def blocks_in(given: Iterable[Line]) -> Iterator[Found]:
    lines = [line for line in given if line.text]
    for start, end in pairwise([*_starts(lines), len(lines)]):
        own = lines[start:end]
        if len(own) > 1 and [own[-1].text] == [line.text for line in lines[end : end + 1]]:
            own.pop()  # the next one's name is printed twice
        yield Found(_name(own[0].text.strip(END)), own[0].number, partial(_read, own))


def _starts(lines: list[Line]) -> Iterator[int]:
    """A name stands over the size and type, or over the armour class if those are missing."""
    last = -9
    for at, line in enumerate(lines):
        is_kind = _KIND.fullmatch(line.text) and not _LABEL.search(line.text)
        if is_kind and not any(_KIND.fullmatch(one.text) for one in lines[at + 1 : at + 2]):
            below = [one.text for one in lines[at + 1 : at + 3]]
            is_start = any(_LABEL.match(text) or _ABILITY.match(text) for text in below)
        else:
            is_start = bool(_OPENING.fullmatch(line.text)) and at - last > 4
            is_start &= any(_LABEL.match(one.text) for one in lines[at + 1 : at + 4])
        if is_start:
            last = at
            yield max(0, at - 1)


def _name(text: str) -> str:
    return text.title().replace("'S", "'s") if text.isupper() else text


def _read(lines: list[Line]) -> StatBlock:
    name, *lines = lines
    is_kind = "," in name.text and _KIND.fullmatch(name.text)
    if name.text[-1] in f"{END}." or _OPENING.fullmatch(name.text) or is_kind:
        raise Damaged("it has no name, which belongs on the line above its size and type")
    lines = _own(lines)
    body = next((at for at, line in enumerate(lines) if _ends_head(line)), len(lines))
    head = _Head(lines[:body])
    scores, saves, doubts = head.abilities()
    listed = re.findall(r"([A-Za-z]+):? ?([+-] ?\d+)", head.text("saves"))
    return StatBlock(
        name=_name(name.text),
        kind=head.text("kind"),
        ac=head.number("ac", "armour class"),
        ac_note=head.text("ac"),
        hp=head.number("hp", "hit point total"),
        hit_dice=head.text("hp").partition("(")[2],
        scores=scores,
        saves=saves | saves_in(listed),
        initiative=head.number("initiative", "initiative") if head.text("initiative") else None,
        vulnerable=head.text("vulnerable"),
        resists=head.text("resists"),
        immune=head.text("immune"),
        senses=head.text("senses"),
        challenge=head.text("challenge"),
        passages=_passages([*head.strays, *lines[body:]]),
        doubts=doubts,
    )


def _own(lines: list[Line]) -> list[Line]:
    """Up to what ends a block. Nothing does before its actions, or just before another section."""
    acts = (_ROLL.search(one.text) or section_named(one.text) is Section.ACTIONS for one in lines)
    first, own = next(compress(count(), acts), 0), []
    for at, (line, below) in enumerate(pairwise([*lines, Line(0, "")])):
        goes_on = line.text == END and (below.text == END or section_named(below.text))
        if line.text != END and not _AFTER.match(line.text):
            own.append(line)
        elif at >= first and not goes_on:
            break
    return own


def _ends_head(line: Line) -> bool:
    named = _NAMED.match(line.text)
    is_label = named and (_LABEL.fullmatch(named[1]) or _ABILITY.fullmatch(named[1]))
    return bool(section_named(line.text) or (named and not is_label and line.text[named.end() :]))


class _Head:
    """The labelled values above the prose. `strays` are lines that belong to no label."""

    def __init__(self, lines: list[Line]) -> None:
        self._values = {"kind": ""}
        self._lines: dict[str, int] = {}
        self.strays: list[Line] = []
        key = "kind"
        for line in lines:
            is_prose = "challenge" in self._values and len(line.text) > 30
            is_defence = key not in _MAY_NAME_DAMAGE and _OF_DAMAGE.search(line.text)
            if (is_prose or is_defence) and not _LABEL.match(line.text):
                self.strays.append(line)
                continue
            marks = [
                (one.start(), one.end(), one.lastgroup or "") for one in _LABEL.finditer(line.text)
            ]
            first = _ABILITY.search(line.text)
            if first and "scores" not in self._values and key != "saves" and first[0][0] in "Ss":
                marks = sorted([*marks, (first.start(), first.start(), "scores")])
            at = 0
            for start, end, label in marks:
                self._values[key] += line.text[at:start]
                key, at = label, end
                self._values[key] = self._values[key] + "; " if key in self._values else ""
                self._lines.setdefault(key, line.number)
            self._values[key] += line.text[at:] + "\n"

    def text(self, key: str) -> str:
        return _unwrapped(self._values.get(key, "").strip(": \n").split("\n"))

    def number(self, key: str, what: str) -> int:
        return number(self.text(key), what, self._lines.get(key, 0))

    def abilities(self) -> tuple[list[int], dict[str, int], tuple[str, ...]]:
        """A score, perhaps its modifier, and since 2024 its save: side by side, or a line of each."""
        text, line = " ".join(self._values.get("scores", "").split()), self._lines.get("scores", 0)
        order = [name.replace(" ", "")[:3].lower() for name in _ABILITY.findall(text)]
        written = re.findall(r"(?:[+-] ?)?\d{1,3}", text)
        figures = [int(one.replace(" ", "")) for one in written]
        each, over = divmod(len(figures), len(ABILITIES))
        is_smudged = re.search(r"\d[A-Za-z]\b|\b[A-Za-z]\d", text)
        if sorted(order) != sorted(ABILITIES) or over or each not in (1, 2, 3) or is_smudged:
            raise Damaged("its six ability scores cannot be made out", line)
        table = [figures[at * each : (at + 1) * each] for at in range(len(order))]
        if all(one[0] in "+-0" for one in written):  # some books print only modifiers
            table = [[score_for(row[0]), *row] for row in table]
        columns = [figures[at :: len(order)] for at in range(len(order))]
        layouts = (dict(zip(order, one, strict=True)) for one in (table, columns))
        rows = min(layouts, key=lambda one: len(_doubts(one)))
        saves = {name: row[2] for name, row in rows.items() if row[2:]}
        return [rows[name][0] for name in ABILITIES], saves, _doubts(rows)


def _doubts(rows: dict[str, list[int]]) -> tuple[str, ...]:
    return tuple(
        f"{name.title()} {row[0]} gives {modifier(row[0]):+}, not {row[1]:+}. The score is played."
        for name, row in rows.items()
        if row[1:] and modifier(row[0]) != row[1]
    )


def _passages(lines: list[Line]) -> Iterator[Passage]:
    lines = [line for line in lines if not _PAGE_EDGE.fullmatch(line.text)]
    while len(lines) > 1 and _is_title(lines[-1].text) and _is_closed(lines[-2].text):
        lines.pop()  # it heads the next block
    section, name = Section.TRAITS, ""
    held: list[str] = []
    for line, below in pairwise([*_brackets_closed(lines), Line(0, "")]):
        both = _unwrapped([line.text, below.text])
        named = _NAMED.match(line.text)
        if line.is_named:
            named = named or re.match(r"[^.:]{1,80}[.:]", line.text)
        is_free = not held or held[-1][-1] in '.:!)"' or _SPELL_LIST.search(" ".join(held[-4:]))
        if heading := section_named(line.text):
            yield Passage(section, name, _unwrapped(held))
            section, name, held = heading, "", []
        elif named and (is_free or line.is_named or _ROLL.match(both, named.end())):
            yield Passage(section, name, _unwrapped(held))
            name, held = named[0], [line.text[named.end() :].strip() or " "]
        else:
            held.append(line.text)
    yield Passage(section, name, _unwrapped(held))


def _brackets_closed(lines: list[Line]) -> list[Line]:
    """A name's limits, in brackets, may run on to the next line."""
    closed: list[Line] = []
    for line in lines:
        if closed and re.fullmatch(r"[^().]{1,60}\([^()]{0,60}", closed[-1].text):
            closed[-1] = closed[-1]._replace(text=_unwrapped([closed[-1].text, line.text]))
        else:
            closed.append(line)
    return closed


def _is_closed(text: str) -> bool:
    return text[-1] in ".!)" or _is_title(text)


def _is_title(text: str) -> bool:
    return bool(re.fullmatch(rf"{_WORD}( ({_WORD}|{_LINK}|\(\w+\))){{0,5}}", text))


def _unwrapped(lines: list[str]) -> str:
    """A word that was broken at the end of a line is joined again."""
    text = re.sub(r"(?<=[a-z])(?<!\bfoot)(?<!\bnon) ?-\n(?=[a-z])", "", "\n".join(lines))
    return re.sub(r"(?<=\w-)\n", "", text).replace("\n", " ")
