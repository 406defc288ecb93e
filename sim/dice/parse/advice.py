"""Suggesting our spelling for another tool's dice notation. Every suggestion parses."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.parse.chat_syntax import unwrapped
from forklore.sim.dice.syntax import DiceError

_MAX_LENGTH = 200
_MAX_MENDS = 3
_MAX_OFFERS = 4

_NUMBER = r"(?:-?\d++|\([^()]*\))"
_TEST = r"(?:[<>=]=|[<>=])"
# `(?>(...)*)` stands for `(...)*+`, which Python gets wrong before 3.11.5.
_MODIFIER = (
    rf"[kd][hl](?>{_NUMBER}?)|(?:ro|rr|cs|df){_TEST}?{_NUMBER}|(?:min|max){_NUMBER}"
    rf"|!!?+(?:(?:[<>]=)?{_NUMBER}|(?![<>=]))"
)
DIE = r"(?<![\w.])(?P<size>\d*+)d(?P<sides>\d++|%|f|\{[^{}]*\}|\([^()]*\))"
_POOL = rf"(?P<pool>(?:{DIE}|\}})(?>(?:{_MODIFIER})*))"
_DICE = r"\d*d\d+"
_PATH = r"[^\W\d]\w*(?:\.\w+)+"

Offers: TypeAlias = list[tuple[str, str]]
"""Each is what to put in the place of a match, and why. Both may name its groups, as `{pool}`."""


class Suggestion(NamedTuple):
    text: str
    meaning: str


def _inclusive(found: re.Match[str]) -> str:
    """`>7` as `>=8`."""
    return f"{found['test']}={int(found['n']) + (1 if found['test'] == '>' else -1)}"


def _drops(found: re.Match[str]) -> Offers:
    number = int(found["n"] or 1)
    some_left = not (found["size"] or "").isdecimal() or number < int(found["size"])
    drops = [("{pool}dl{n}", "to drop the lowest"), ("{pool}dh{n}", "to drop the highest")]
    alone = found["size"] == "" and found.string[: found.start()][-1:] != ")"
    nested = [("({pool})d{n}", "to roll that many d{n}")]
    return drops * (some_left and not alone) + nested * (number > 1)


def _times(found: re.Match[str]) -> Offers:
    is_face = (found["sides"] or "").isdecimal() and 0 < int(found["n"]) < int(found["sides"])
    explode = ("{pool}!{n}", "to explode on {n}") if is_face else ("{pool}!", "to explode")
    return [("{pool}*{n}", "to multiply"), explode]


def _rerolls_so_many(found: re.Match[str]) -> Offers:
    """Foundry's `r1=1` rerolls at most one die, so it is a plain reroll only if that is all of them."""
    size = found["size"] if found["size"] is not None else "?"
    is_all = (size or "1").isdecimal() and int(size or 1) <= int(found["most"])
    return [("{pool}ro{n}", "to reroll once")] * is_all


_COMPARE = ("{pool} {test} ", "to compare the total")
_REROLLS = [("{pool}ro{n}", "to reroll once"), ("{pool}rr{n}", "to reroll until clear")]

# The first that matches is mended, and then whatever else is still wrong.
_SPELLINGS: dict[str, Offers | Callable[[re.Match[str]], Offers]] = {
    # AnyDice
    r'^\s*output\s+(?P<rest>.*?)(?:\s+named\s+".*")?\s*$': [("{rest}", "")],
    rf"\[(?P<end>h|l)(?:igh|ow)est (?P<n>\d+) of (?P<dice>{_DICE})\]": [("{dice}k{end}{n}", "")],
    r"\[highest of (?P<a>[^\[\]]+) and (?P<b>[^\[\]]+)\]": [("max({a}, {b})", "")],
    r"\[lowest of (?P<a>[^\[\]]+) and (?P<b>[^\[\]]+)\]": [("min({a}, {b})", "")],
    r"(?<!d)\[explode 1?(?P<die>d\d+)\]": [("{die}!!", "")],
    r"d\[explode 1?(?P<die>d\d+)\]": [("{die}!!", "")],
    rf"\[count (?P<n>\d+) in (?P<dice>{_DICE})\]": [("{dice}cs={n}", "")],
    rf"(?<!\w)1@(?P<dice>{_DICE})": [("{dice}kh", "for the highest die")],
    # Worked-out numbers without their brackets
    rf"(?P<kind>(?:ro|rr|cs|df|!){_TEST})(?P<target>\d*d(?!1\b)\d+|{_PATH})"
    r"(?P<more>(?:\s*[-+]\s*\d+(?![\w.]))+)": [
        ("{kind}({target}{more})", "if all of that is the target"),
        ("{kind}({target}){more}", "if the target is only {target}"),
    ],
    rf"(?P<kind>(?:ro|rr|cs|df|!){_TEST})(?P<target>\d*d(?!1\b)\d+|{_PATH})": [
        ("{kind}({target})", "to work out the target")
    ],
    rf"(?<![\w.])(?P<size>\d+)d(?P<sides>{_PATH})": [("{size}d({sides})", "")],
    rf"(?<![\w.])(?P<size>{_PATH})\s+(?P<die>d\d+)": [("({size}){die}", "")],
    # What the popular tools disagree on
    rf"{_POOL}r(?P<most>\d++)(?P<n>{_TEST}\d++)": _rerolls_so_many,
    rf"{_POOL}r1r2(?!r|\d)": [(to.replace("{n}", "<=2"), why) for to, why in _REROLLS],
    rf"{_POOL}r(?P<test>[<>])(?P<n>\d++)(?!r)": [
        ("{pool}ro{test}{n}", "to reroll once (Foundry's way)"),
        ("{pool}rr{test}={n}", "to reroll until clear and take in the {n} (Roll20's way)"),
    ],
    rf"{_POOL}r(?P<n>{_TEST}?\d++)(?!r)": _REROLLS,
    rf"{_POOL}k(?P<n>\d*+)(?![<>=])": [
        ("{pool}kh{n}", "to keep the highest"),
        ("{pool}kl{n}", "to keep the lowest"),
    ],
    rf"{_POOL}d(?P<n>\d*+)(?![f<>=])": _drops,
    rf"{_POOL}x(?P<n>\d+)": _times,
    rf"{_POOL}[xe](?P<test>[<>])(?P<n>\d+)": lambda found: [
        ("{pool}!" + _inclusive(found), "to explode")
    ],
    rf"{_POOL}(?:x=?|e(?=\d))(?!o)": [("{pool}!", "to explode")],
    rf"{_POOL}(?P<kind>!!?)(?P<test>[<>])(?P<n>\d+)": lambda found: [
        ("{pool}{kind}{test}={n}", "to explode on the {n} too (Roll20's way)"),
        ("{pool}{kind}" + _inclusive(found), "to leave it out"),
    ],
    rf"{_POOL}(?P<kind>!!?)=(?P<n>\d+)": [
        ("{pool}{kind}{n}", "to explode on {n}"),
        ("{pool} {kind}= {n}", "to compare the total"),
    ],
    rf"{_POOL}(?P<test>[<>])(?!=)": [
        ("{pool}cs{test}", "to count successes"),
        ("{pool}cs{test}=", "to count ties too (Roll20's way)"),
        _COMPARE,
    ],
    rf"{_POOL}(?P<test>{_TEST})": [("{pool}cs{test}", "to count successes"), _COMPARE],
    # One tool's own
    rf"{_POOL}f(?P<test>[<>])=?(?=\d)": [("{pool}df{test}=", "to take off failures")],
    rf"{_POOL}f=?(?=\d)": [("{pool}df=", "to take off failures")],
    rf"(?P<pool>{DIE}(?:k[hl]\d*)?)(?:cs{_TEST}?\d+cf{_TEST}?\d+|cf{_TEST}?\d+cs{_TEST}?\d+)": [
        ("{pool}", "to roll without marks for criticals and fumbles")
    ],
    rf"{_POOL}cf(?P<n>{_TEST}?\d+)": [
        ("{pool}cs{n}", "to count those dice (Foundry's way)"),
        ("{pool}", "to roll without Roll20's mark for fumbles"),
    ],
    rf"{_POOL}mi(?=\d)": [("{pool}min", "")],
    rf"{_POOL}ma(?=\d)": [("{pool}max", "")],
    rf"{_POOL}p(?P<end>[hl])": [("{pool}d{end}", "")],
    rf"{_POOL}s[ad]?(?![a-z])": [("{pool}", "to roll without sorting")],
    rf"\{{(?P<dice>{_DICE})\}}(?=[kd])": [("{dice}", "to choose among the dice")],
    r"(?<![\w)])\((?P<totals>[^(),]+(?:,[^(),]+)+)\)(?=[kp])": [("{{{totals}}}", "")],
    # Words and spaces
    r"(?<![\w.])1?d20(?P<rest>[^a-z]*?)\s*adv(?:antage)?\b": [("2d20kh{rest}", "for advantage")],
    r"(?<![\w.])1?d20(?P<rest>[^a-z]*?)\s*dis(?:advantage)?\b": [
        ("2d20kl{rest}", "for disadvantage")
    ],
    rf"{_POOL}\s+(?P<verb>k|d)(?:eep|rop) (?:the )?(?P<end>h|l)(?:igh|ow)est(?: (?P<n>\d+))?": [
        ("{pool}{verb}{end}{n}", "")
    ],
    rf"{_POOL}\s+(?=[kd][hl]\d*\b|(?:ro|rr|cs)[<>=\d]|!(?!=))": [("{pool}", "with no space")],
    r"(?<=\d)\s*d\s+(?=\d)": [("d", "with no space")],
    r"(?<![\w.])(?P<size>\d*)w(?=\d+\b)": [("{size}d", "")],
    r"(?<=[\d)])\s+x\s*(?=[\d(])": [(" * ", "to multiply")],
    r"(?<![\w.])(?P<n>\d+)\s*\(": [("{n}*(", "to multiply")],
    r"(?<=[\d)])(?:\s*#\s*|\s+)(?!(?:and|or|not|d)\b)(?P<words>[^\W\d]+(?: [^\W\d]+)*)\s*$": [
        ("[{words}]", "if that is only a label")
    ],
}


def advice(text: str, parse: Callable[[str], object]) -> str | None:
    """For a text that `parse` refuses."""
    if re.fullmatch(r"\s*\d*c\d+\s*", text, re.IGNORECASE):
        return "these are cards, not dice; a campaign's `draw` action takes them, as cards=2c52"
    offers = [f"{one.text} {one.meaning}".strip() for one in suggestions(text, parse)]
    if not offers and matches(rf"{_POOL}r\d++{_TEST}\d", text):
        return "no modifier rerolls only some of the dice that match; ro rerolls each of them once"
    if len(offers) > 1:
        return f"it can be read in several ways; write {', or '.join(offers)}"
    return f"write {offers[0]}" if offers else None


def suggestions(text: str, parse: Callable[[str], object]) -> list[Suggestion]:
    if len(text) > _MAX_LENGTH:
        return []
    return list(_mended(unwrapped(text).strip(), parse, _MAX_MENDS))[:_MAX_OFFERS]


def matches(pattern: str, text: str) -> list[re.Match[str]]:
    """Those that do not start within a label."""
    labels = [found.span() for found in re.finditer(r"(?<!\[)\[[^\[\]]*\]", text)]
    return [
        found
        for found in re.finditer(pattern, text, re.IGNORECASE)
        if not any(start < found.start() < end for start, end in labels)
    ]


def _mended(text: str, parse: Callable[[str], object], mends: int) -> Iterator[Suggestion]:
    for new, meaning in _respelt(text) if mends else ():
        with suppress(DiceError):
            parse(new)
            yield Suggestion(new, meaning)
            continue
        for further in _mended(new, parse, mends - 1):
            meanings = dict.fromkeys([meaning, *re.split(" and (?=to )", further.meaning)])
            yield Suggestion(further.text, " and ".join(filter(None, meanings)))


def _respelt(text: str) -> Iterator[Suggestion]:
    """Each reading of the first foreign spelling, put wherever the very same words stand."""
    for pattern, offers in _SPELLINGS.items():
        if found := matches(pattern, text):
            first = found[0]
            groups = first.groupdict("")
            for spelling, meaning in offers(first) if callable(offers) else offers:
                new = text
                for same in reversed([one for one in found if one[0] == first[0]]):
                    new = new[: same.start()] + spelling.format(**groups) + new[same.end() :]
                yield Suggestion(new, meaning.format(**groups))
            return
