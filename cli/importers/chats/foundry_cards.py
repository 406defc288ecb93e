"""The rolls that Foundry's game systems and modules write into a message's HTML."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from forklore.cli.importers.formulas import TENS, from_total, number_in, percentile, terms_in
from forklore.cli.importers.rows import Die, Roll
from forklore.scenarios.formats.html_text import text_in

_DROPPED = {"discarded", "rerolled", "ignored"}
_GM_ONLY = "ancestor-or-self::*[@data-visibility='gm' or @data-visibility='owner']"


class Card(NamedTuple):
    """`shown` are the rolls that it draws, and None for one with no total. `inline` has the JSON
    of each `[[1d20]]`, and whether only the game master sees it.
    """

    shown: list[Roll | None]
    inline: list[tuple[str, bool]]


def read(html: str) -> Card:
    if "dice-roll" not in html and "data-roll" not in html:
        return Card([], [])
    page = etree.HTML(f"<div>{html}</div>")
    boxes = [box for box in _named(page, "dice-roll") if not _named(box, "dice-roll")]
    discarded = [box for box in boxes if _is_discarded(box)]
    shown = [_roll(box) for box in boxes if box not in discarded and _has_dice(box)]
    # A reroll shows the roll that it replaced, which belongs with the one that stood.
    lost = [
        die._replace(dropped=True) for roll in map(_roll, discarded) if roll for die in roll.dice
    ]
    if lost and shown and shown[0]:
        shown[0] = shown[0]._replace(dice=[*shown[0].dice, *lost])
    links = (link for link in _named(page, "inline-roll") if link.get("data-roll"))
    return Card(shown, [(unquote(link.get("data-roll", "")), _is_secret(link)) for link in links])


def with_shown(rolls: dict[int, Roll], shown: Iterable[Roll], first: int) -> dict[int, Roll]:
    """A card also draws its message's own rolls, and those count once. Others count from `first`."""
    joined, unmatched = dict(rolls), dict(rolls)
    for nth, roll in enumerate(shown, first):
        same = next((at for at, own in unmatched.items() if _is_same(own, roll)), None)
        if same is not None:
            own = unmatched.pop(same)
            more = _beyond(own.dice, roll.dice) if own.dice else []
            joined[same] = own._replace(dice=[*own.dice, *more], secret=own.secret or roll.secret)
        elif not roll.dice or _beyond([d for one in rolls.values() for d in one.dice], roll.dice):
            joined[nth] = roll  # and not a summary of several
    return joined


def _is_same(own: Roll, shown: Roll) -> bool:
    counted = [die for die in shown.dice if not die.dropped]
    if not (own.dice and counted):
        return own.total == shown.total
    return not _beyond(own.dice, counted) and not _beyond(shown.dice, own.dice)


def _beyond(known: Sequence[Die], dice: Sequence[Die]) -> list[Die]:
    """Those of `dice` that are left when each `known` face has taken one."""
    left = sorted(dice, key=lambda die: die.dropped)
    for face, _, _ in known:
        if same := next((die for die in left if die.face == face), None):
            left.remove(same)
    return left


def _roll(box: Element) -> Roll | None:
    formula = next(map(text_in, _named(box, "dice-formula")), "")
    totals = (one for one in _named(box, "dice-total") if _DROPPED.isdisjoint(_classes(one)))
    total = next((number_in(text_in(one).partition(" ")[0]) for one in totals), None)
    if total is None:
        return None
    dice = [die for face in _named(box, "roll") for die in _die(face)]
    roll = percentile(Roll(total, formula, dice)) if dice else from_total(formula, total)
    return roll._replace(secret=_is_secret(box))


def _die(element: Element) -> Iterator[Die]:
    classes, face = _classes(element), number_in(text_in(element))
    if element.tag == "li" and isinstance(face, int):
        sizes = (int(one[1:]) for one in classes if re.fullmatch(r"d\d{1,7}", one))
        sides = 0 if classes & {"fatedie", "coin"} else next(sizes, 0)
        is_tens = any("decader" in one for one in classes)
        yield Die(face, TENS if is_tens else sides, not _DROPPED.isdisjoint(classes))


def _has_dice(box: Element) -> bool:
    formulas = map(text_in, _named(box, "dice-formula"))
    return any(map(terms_in, formulas)) or any(one.tag == "li" for one in _named(box, "roll"))


def _is_discarded(box: Element) -> bool:
    return any("reroll-discard" in one.get("class", "") for one in (box, *box.iterancestors()))


def _is_secret(element: Element) -> bool:
    is_in_secret = any("secret" in _classes(one) for one in element.iterancestors())
    return is_in_secret or bool(element.xpath(_GM_ONLY))


def _named(element: Element, name: str) -> list[Element]:
    return [one for one in element.iterdescendants(etree.Element) if name in _classes(one)]


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())
