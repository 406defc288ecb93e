"""Numbers and marks, as people write them in a sheet of rolls."""

import re
from decimal import Decimal
from typing import NamedTuple

from forklore.cli.importers.formulas import sum_of
from forklore.sim.systems.blocks.basics.imported import Kept

NATURAL = re.compile(r"nat(?:ural)?\.?\s*(\d{1,3})!*(?:\s*[=(]\s*(\d{1,9})\)?)?", re.IGNORECASE)

_NUMBER = re.compile(r"([-+]?\d{1,9})(?:[.,]0+)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[, '’]\d{3}){1,2}(?:\.00?)?")
_POINTED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_MARK = re.compile(r"\(?\b(?:with |w/ ?)?(?:(adv(?:antage)?)|dis(?:adv(?:antage)?)?)\b\.?\)?", re.I)
_REMARK = re.compile(r"\([^()\d]*\)|[!*]+$")
_YES = {"yes", "y", "true", "1", "x", "✓", "✔"}
_NO = {
    "",
    "no",
    "n",
    "false",
    "0",
    "-",
    "–",
    "none",
    "normal",
    "straight",
    "flat",
    "n/a",
    "neither",
}
_LONGEST = 200


class Unreadable(Exception):
    """Why a row is skipped."""


class Total(NamedTuple):
    """`guess` says what had to be assumed. `Nat20=27` has a `natural` too."""

    value: int | Decimal | None
    natural: int | None = None
    guess: str = ""


def whole(text: str) -> int | None:
    found = _NUMBER.fullmatch(_signed(text))
    return int(found[1]) if found else None


def total_in(cell: str) -> Total:
    """Words alone, such as `Unknown`, are no total. Digits that cannot be read are refused."""
    text = _bare(cell)
    if worded := NATURAL.fullmatch(text):
        return Total(whole(worded[2] or ""), int(worded[1]))
    if _GROUPED.fullmatch(text):
        digits = re.sub(r"[^-\d]", "", text.partition(".")[0])
        return Total(int(digits), guess="had a total such as 1,000, read as thousands")
    if _POINTED.fullmatch(text):
        raise Unreadable("a total such as 1.000 may be one or a thousand; write it with no point")
    if bracketed := re.fullmatch(r"\((\d{1,9})(?:[.,]0+)?\)", text):
        return Total(-int(bracketed[1]), guess="had a total in brackets, read as a negative number")
    if (value := whole(text.rpartition("=")[2].strip())) is not None:
        return Total(value)
    if re.fullmatch(r"-?\d{1,9}\.\d\d?", text):  # as initiative has, to break ties
        return Total(Decimal(text))
    terms = re.sub(r" ?([-+]) ?", r"\1", text.removeprefix("="))
    if "+" in terms and (value := sum_of(f"+{terms}")) is not None:
        return Total(value)
    if re.fullmatch(r"\d+-\d+", terms):
        raise Unreadable("a total such as 14-2 may be a sum or a range; write its value")
    if re.search(r"\d", text):
        raise Unreadable("its total is no whole number")
    return Total(None)


def naturals_in(cell: str) -> list[int] | None:
    """One face, or several as in `14, 3` and `14/3`. None for digits that are neither."""
    text = _bare(cell)
    if worded := NATURAL.fullmatch(text):
        return [int(worded[1])]
    if (face := whole(text)) is not None:
        return [100 if text == "00" else face]
    if re.fullmatch(r"[(\[]?\d{1,7}(?:(?:[\s,;/&|+()]|and)+\d{1,7})*[)\]]?", text):
        return [int(face) for face in re.findall(r"\d+", text)]
    return None if re.search(r"\d", text) else []


def kept_in(text: str) -> Kept | None:
    """Which face was kept, going by `17 (adv)` or `Stealth with disadvantage`."""
    mark = _MARK.search(text)
    return None if mark is None else "highest" if mark[1] else "lowest"


def kept_by_tick(cell: str, yes: Kept) -> Kept:
    """Which face was kept, going by a column for advantage in which a tick means `yes`."""
    word = cell.casefold()
    if word in _NO:
        return "all"
    letters: dict[str, Kept] = {"a": "highest", "d": "lowest"}
    return yes if word in _YES else kept_in(word) or letters.get(word, "unknown")


def is_secret(cell: str) -> bool:
    """In a column for secrets, anything but a plain no counts as yes."""
    return cell.casefold() not in {*_NO, "public", "open", "visible", "all", "everyone"}


def _bare(cell: str) -> str:
    if len(cell) > _LONGEST:
        raise Unreadable("a cell that should be a number is far too long")
    return _signed(_REMARK.sub("", _MARK.sub("", cell.strip("*"))).strip())


def _signed(text: str) -> str:
    return text.replace("−", "-").lstrip("'")
