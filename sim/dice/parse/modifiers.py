"""Reading a die's faces and the modifiers after a die or a group, as in `d6ro1kh3`.

In the text that is read here, `()` stands for each worked-out number.
"""

import re

from forklore.sim.dice.pool_rules import FUDGE, handling, numbered
from forklore.sim.dice.syntax import (
    COUNTS,
    KEEPS,
    MAX_NESTING,
    MAX_SIDES,
    TOP,
    DiceError,
    Faces,
    Group,
    Modifier,
    Node,
    Pool,
)

WORKED_OUT = "()"

_DIE = re.compile(r"d(\d+|%|f|\{.*?\}|\(\))")
_NUMBER = r"(?P<number>-?\d{1,9}(?!\d)|\(\))"
_MODIFIERS = [
    re.compile(rf"(?P<kind>[kd][hl]){_NUMBER}?(?!\d)"),
    re.compile(rf"(?P<kind>ro|rr|cs|df)(?P<test>[<>=]=|[<>=]|){_NUMBER}"),
    re.compile(rf"(?P<kind>min|max){_NUMBER}"),
    # `!>5` is left out, since it takes in the 5 in some tools and not in others.
    re.compile(rf"(?P<kind>!!?)(?:(?P<test>[<>]=|){_NUMBER}|(?![=<>!\d]))"),
]


def read_pool(size: Node, text: str, worked_out: list[Node]) -> Pool:
    die = _DIE.match(text)
    assert die, "the grammar lets nothing else through"
    modifiers = _modifiers(text[die.end() :])
    if die[1] == WORKED_OUT:
        return Pool(size, worked_out[0], modifiers, tuple(worked_out[1:]))
    faces = _faces(die[1])
    handling(faces, tuple(one for one in modifiers if one.number is not None), ())  # it must stop
    return Pool(size, faces, modifiers, tuple(worked_out))


def read_group(members: list[Node], text: str, worked_out: list[Node]) -> Group:
    modifiers = _modifiers(text)
    if any(modifier.kind not in (*KEEPS, *COUNTS) for modifier in modifiers):
        raise DiceError("totals in { } can only be kept, dropped or counted")
    if modifiers and len(members) == 1:
        raise DiceError("{ } chooses among totals, so it needs two or more, as in {1d8, 1d6}kh")
    return Group(tuple(members), modifiers, tuple(worked_out))


def _faces(sides: str) -> Faces:
    if sides == "f":
        return FUDGE
    if sides == "%":
        return numbered(100)
    if sides.startswith("{"):
        faces = sides[1:-1].split(",")
        if not all(re.fullmatch(r"\s*[-+]?\d{1,9}\s*", face) for face in faces):
            raise DiceError("list each of a die's faces as a whole number, as in d{0,0,1,5}")
        return tuple(sorted(map(int, faces)))
    if len(sides) > 9:
        raise DiceError(f"a die has from 1 to {MAX_SIDES:,} sides")
    return numbered(int(sides))


def _modifiers(text: str) -> tuple[Modifier, ...]:
    modifiers: list[Modifier] = []
    while text:
        found = next(filter(None, (pattern.match(text) for pattern in _MODIFIERS)), None)
        if not found:
            raise DiceError(
                f"'{text[:20].replace(WORKED_OUT, '(...)')}' is no modifier; choose from "
                "kh, kl, dh, dl, !, !!, !>=N, ro<=N, rr<=N, minN, maxN, cs>=N, df<=N"
            )
        if len(modifiers) == MAX_NESTING:
            raise DiceError(f"a pool is limited to {MAX_NESTING} modifiers")
        modifiers.append(_modifier(**found.groupdict()))
        text = text[found.end() :]
    _check_counts([modifier.kind for modifier in modifiers])
    return tuple(modifiers)


def _modifier(kind: str, number: str | None, test: str | None = None) -> Modifier:
    if number is None:
        return Modifier(kind, 1) if kind in KEEPS else Modifier(kind, 0, TOP)
    test = test if test and test != "=" else "=="
    return Modifier(kind, None if number == WORKED_OUT else int(number), test)


def _check_counts(kinds: list[str]) -> None:
    if "df" in kinds and "cs" not in kinds:
        raise DiceError("df takes failures from the successes, so it needs cs, as in 6d10cs>=7df=1")
    counts = [kind for kind in kinds if kind in COUNTS]
    if counts and (len(set(counts)) < len(counts) or kinds[-len(counts) :] != counts):
        raise DiceError("cs counts the successes, so it must be the last modifier, but for one df")
