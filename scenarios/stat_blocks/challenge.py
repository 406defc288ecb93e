"""What follows from a challenge rating."""

import re
from fractions import Fraction

_XP_BELOW_ONE = {Fraction(0): 10, Fraction(1, 8): 25, Fraction(1, 4): 50, Fraction(1, 2): 100}
_XP = (
    *(200, 450, 700, 1100, 1800, 2300, 2900, 3900, 5000, 5900, 7200, 8400, 10000, 11500, 13000),
    *(15000, 18000, 20000, 22000, 25000, 33000, 41000, 50000, 62000, 75000, 90000, 105000),
    *(120000, 135000, 155000),
)


def rating(challenge: object) -> Fraction | None:
    found = re.match(r"\d{1,2}(/[248]|\.\d{1,3})?(?![\d/])", str(challenge))
    return Fraction(found[0]) if found else None


def proficiency(challenge: object) -> int:
    return 2 + max(0, int(rating(challenge) or 0) - 1) // 4


def experience(challenge: str) -> int:
    """As stated, or else by the rating. With neither it is 0."""
    stated = re.search(r"XP:? (\d(?:[\d,.]| (?=\d{3}\b)){0,8})", challenge)
    if stated := stated or re.search(r"((?<=\()\d[\d,. ]{0,8}|\d[\d,.]{0,8}) ?XP", challenge):
        return int(re.sub(r"\D", "", stated[1]))
    if (cr := rating(challenge)) is None:
        return 0
    return _XP[int(cr) - 1] if 1 <= cr <= len(_XP) else _XP_BELOW_ONE.get(cr, 0)
