"""Reading one pool of dice, such as `4d6ro1kh3`, and refusing the ones that make no sense."""

import re
from typing import Any, NoReturn

from forklore.sim.dice.syntax import (
    MAX_DICE,
    MAX_NESTING,
    MAX_SIDES,
    DiceError,
    Modifier,
    Node,
    Number,
    Pool,
)

_DIE = re.compile(r"d(\d+|%|f)")
_MODIFIER = re.compile(
    r"(?P<keep>[kd][hl])(?P<count>\d{0,9})(?!\d)"
    r"|(?P<kind>ro|rr|cs)(?P<test>[<>=]=|[<>=]|)(?P<face>-?\d{1,9})(?!\d)"
    r"|!(?![=<>!\d])"
)

# Each means one thing in one popular tool, and another in the next.
_AMBIGUOUS = {
    r"r([<>=]*\d+)": "write {die}ro{0} to reroll once, or {die}rr{0} to reroll until clear",
    r"k(\d*)": "write {die}kh{0} to keep the highest, or {die}kl{0} to keep the lowest",
    r"d(\d*)": "write {die}dl{0} to drop the lowest, or {die}dh{0} to drop the highest",
    r"x(\d+)": "write {die}*{0} to multiply, or {die}! to explode",
    r"([<>]=?|==?)(.*)": "write {die}cs{0}{1} to count successes, or {die} {0} {1} to compare",
    r"(!=)(.*)": "write {die} != {1} to compare the total",
    r"!(.+)": "dice explode on the top face alone: write {die}!, and a space before a comparison",
}


def read_pool(size: Node, text: str) -> Pool:
    text = text.lower()
    die = _DIE.match(text)
    assert die, "the grammar lets nothing else through"
    faces = _faces(die[1])
    modifiers: list[Modifier] = []
    position = die.end()
    while position < len(text):
        found = _MODIFIER.match(text, position)
        if not found:
            count = str(size.value) if isinstance(size, Number) else "(...)"
            _refuse(count + text[:position], text[position:])
        if modifiers and modifiers[-1].kind == "cs":
            raise DiceError("cs counts the successes, so it must be the last modifier")
        if len(modifiers) == MAX_NESTING:
            raise DiceError(f"a pool is limited to {MAX_NESTING} modifiers")
        modifiers.append(_modifier(found.groupdict(), faces))
        position = found.end()
    return Pool(size, faces, tuple(modifiers))


def _faces(sides: str) -> range:
    if sides == "f":
        return range(-1, 2)
    if sides == "%":
        return range(1, 101)
    if len(sides) > 9 or not 1 <= int(sides) <= MAX_SIDES:
        raise DiceError(f"a die has from 1 to {MAX_SIDES:,} sides")
    return range(1, int(sides) + 1)


def _modifier(parts: dict[str, Any], faces: range) -> Modifier:
    if parts["keep"]:
        return Modifier(parts["keep"], int(parts["count"] or 1))
    if parts["kind"]:
        test = "==" if parts["test"] in ("", "=") else parts["test"]
        modifier = Modifier(parts["kind"], int(parts["face"]), test)
    else:
        modifier = Modifier("!", faces[-1])
    if modifier.kind in ("!", "rr"):
        if modifier.matches(faces[0]) and modifier.matches(faces[-1]):
            raise DiceError("every face is rolled again, so it could never stop")
        margin = len(faces) // MAX_DICE
        if modifier.matches(faces[margin]) and modifier.matches(faces[-1 - margin]):
            raise DiceError(f"it would roll more than the limit of {MAX_DICE:,} dice to stop")
    return modifier


def _refuse(die: str, rest: str) -> NoReturn:
    for pattern, advice in _AMBIGUOUS.items():
        if found := re.match(pattern, rest):
            raise DiceError(f"tools disagree on this; {advice.format(*found.groups(), die=die)}")
    raise DiceError(
        f"'{rest[:20]}' is no modifier; choose from kh, kl, dh, dl, !, ro<=N, rr<=N, cs>=N"
    )
