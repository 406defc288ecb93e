"""The dice that another tool's formula names. Each has its own dialect, so none is evaluated."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from forklore.cli.importers.rows import Die, Roll
from forklore.sim.systems.blocks.basics.imported import Kept

_LABEL = re.compile(r"\[[^\[\]]*\]")
_DICE = re.compile(r"(?<![a-z\d])(\d{0,4})d(\d{1,7}|%|f)([a-z\d!<>=]*)", re.IGNORECASE)
_HIGHLIGHTS = re.compile(r"c[sf][<>]\d+")  # Roll20's, which colour a roll and leave it as it is
_BEST = re.compile(r"kh?1?|dl?1?|adv")
_WORST = re.compile(r"kl1?|dh1?|dis")
_NUMBER = r"(?:\d{1,9}(?:\.\d{1,18})?|\.\d{1,18})"
_BONUSES = re.compile(rf"(?:[-+]{{1,2}}{_NUMBER}){{0,50}}")

TENS = -10
"""The sides of Call of Cthulhu's tens die, until `percentile` has joined it to its units die."""


class Term(NamedTuple):
    """`2d20kh` is 2 dice, 20 sides and the rules `kh`. Fate dice have 0 sides."""

    dice: int
    sides: int
    rules: str = ""

    @property
    def kept(self) -> Kept | None:
        """Which face its value is. None if it is no single face: a sum, say, or a reroll."""
        if self.dice == 1 and not self.rules:
            return "all"
        if self.dice != 2 and self.rules not in ("adv", "dis"):
            return None
        if _BEST.fullmatch(self.rules):
            return "highest"
        return "lowest" if _WORST.fullmatch(self.rules) else None


def without_labels(formula: str) -> str:
    return _LABEL.sub("", formula)


def terms_in(formula: str) -> list[Term]:
    terms = (
        Term(int(dice or 1), _sides(sides), _HIGHLIGHTS.sub("", rules))
        for dice, sides, rules in _DICE.findall(without_labels(formula).lower())
    )
    return [term for term in terms if term.dice]


def _sides(written: str) -> int:
    return int(written) if written.isdecimal() else 100 * (written == "%")


def sides_in(terms: Sequence[Term]) -> list[int]:
    """Each die's sides. It is capped, so that a short formula cannot make a huge list."""
    return [term.sides for term in terms[:100] for _ in range(min(term.dice, 100))]


def number_in(text: str) -> int | Decimal | None:
    """A total may have a fraction, as initiative does to break ties."""
    if not re.fullmatch(f"-?{_NUMBER}", text):
        return None
    number = Decimal(text)
    return number if number % 1 else int(number)


def sum_of(bonuses: str) -> int | None:
    """The sum of whole numbers such as `+5-1`. None for anything else."""
    return None if "." in bonuses or (bonus := _bonus(bonuses)) is None else int(bonus)


def _bonus(bonuses: str) -> Decimal | None:
    if not _BONUSES.fullmatch(bonuses):
        return None
    signed = re.findall(r"([-+]+)([\d.]+)", bonuses)
    return Decimal(sum(Decimal(number) * (-1) ** signs.count("-") for signs, number in signed))


def from_total(formula: str, total: int | Decimal) -> Roll:
    """A roll known only by its total, which gives the face of `1d20+5`, but not those of `2d6`."""
    terms = terms_in(formula)
    if len(terms) == 1 and (kept := terms[0].kept):
        rest = _DICE.sub("0", "".join(without_labels(formula).split()))
        bonus = _bonus(rest if rest.startswith(("+", "-")) else f"+{rest}")
        minuses = re.search(r"([-+\s]*)\d{0,4}d", without_labels(formula), re.IGNORECASE)
        if bonus is not None and minuses:
            face = round(total - bonus, 6) * (-1) ** minuses[1].count("-")
            if not face % 1 and 1 <= face <= terms[0].sides:
                return Roll(total, formula, [Die(int(face), terms[0].sides)], kept)
    return Roll(total, formula, unseen=sides_in(terms))


def percentile(roll: Roll) -> Roll:
    """A tens die and a units die are one d100, on which a 10 is a 0, and two of them are 100.

    A bonus or a penalty die is a further tens die. It is kept as a d10, on which 00 is the 1.
    """
    tens = [die for die in roll.dice if die.sides == TENS]
    units = [die for die in roll.dice if die.sides == 10]
    if not tens:
        return roll
    others = [die for die in roll.dice if die.sides != TENS]
    digits = [Die(die.face % 10 + 1, 10, dropped=True) for die in tens]
    if len(units) != 1:
        return roll._replace(dice=[*digits, *others], under=True)
    others.remove(units[0])
    face = tens[0].face % 10 * 10 + units[0].face % 10 or 100
    # Foundry's own sum counts a units die's 0 as 10.
    is_plain = re.fullmatch(r"1?dt\+1?d10", "".join(without_labels(roll.expression).split()))
    total = face if is_plain else roll.total
    die = Die(face, 100, dropped=len(tens) > 1 and face != total)
    return roll._replace(total=total, dice=[die, *digits[1:], *others], under=True)


def keeping(kept: Kept | None, dice: Sequence[Die]) -> Sequence[Die]:
    """With all but the highest or the lowest marked as dropped, unless the source has marked any."""
    if kept not in ("highest", "lowest") or not dice or any(die.dropped for die in dice):
        return dice
    best = dice.index(max(dice) if kept == "highest" else min(dice))
    return [die._replace(dropped=at != best) for at, die in enumerate(dice)]
