"""Expressions that could be rolled, but would not give what their writer meant."""

import re
from collections.abc import Iterator
from math import inf

from forklore.sim.dice.arithmetic import exactly
from forklore.sim.dice.parse.advice import DIE, matches
from forklore.sim.dice.parse.chat_syntax import unwrapped
from forklore.sim.dice.pool_rules import Rule, die_name
from forklore.sim.dice.syntax import (
    KEEPS,
    TOP,
    Chain,
    Faces,
    Group,
    Modifier,
    Name,
    Node,
    Number,
    Pool,
    walk,
)

_STUCK = r"[a-z\d!<>=]*?"


def mistakes(text: str, tree: Node) -> list[str]:
    """Why it should be refused, if it should. Each says what to write."""
    text = unwrapped(text).strip()
    modified = (node for node in walk(tree) if isinstance(node, Pool | Group))
    idle = [cause for node in modified for cause in _idle_modifiers(node)]
    return [*idle, *_marks_for_criticals(text, True), *rounded_too_soon(text, tree)]


def notes(text: str) -> list[str]:
    """Where it means just what it says, but Roll20 would read it otherwise."""
    text = unwrapped(text).strip()
    return list(dict.fromkeys([*_strict_rerolls(text), *_marks_for_criticals(text, False)]))


def rounded_too_soon(text: str, tree: Node) -> Iterator[str]:
    if _loses_a_fraction(tree):
        yield (
            "each division rounds down before it is multiplied, so 1/2 would be 0; "
            f"write floor({text}) to round only at the end, or put floor() round the division"
        )


def _loses_a_fraction(node: Node) -> bool:
    """A pool needs whole numbers, so what is within it rounds by design."""
    if isinstance(node, Pool):
        return False
    is_lost = _multiplies_a_quotient(node) and node != exactly(node)
    return is_lost or any(map(_loses_a_fraction, node.children()))


def _idle_modifiers(node: Pool | Group) -> Iterator[str]:
    size = node.size if isinstance(node, Pool) else Number(len(node.members))
    most = size.value if isinstance(size, Number) else inf
    faces = node.faces if isinstance(node, Pool) and not isinstance(node.faces, Node) else None
    for one in node.modifiers:
        if one.kind in KEEPS and (one.number or 0) > most > 0:
            yield f"{_spelt(one)} can never apply in full, since there are only {most} to choose from"
        elif one.kind not in KEEPS and faces and not _can_apply(one, faces):
            hint = "; a die explodes on the face that it shows, not on its total" * (
                "!" in one.kind
            )
            yield f"{_spelt(one)} can never apply to a {die_name(faces)}{hint}"
        most = inf if one.kind == "!" else most
        faces = None if one.kind in ("!!", "min", "max") else faces  # it may count as another


def _can_apply(modifier: Modifier, faces: Faces) -> bool:
    kind, number, test = modifier
    if number is None or test == TOP:
        return True
    if kind in ("min", "max"):
        return number >= faces[0] if kind == "min" else number <= faces[-1]
    candidates = (faces[0], faces[-1], *[number] * (number in faces))
    return any(map(Rule(kind, number, test).matches, candidates))


def _spelt(modifier: Modifier) -> str:
    return f"'{modifier.kind}{modifier.test.replace('==', '')}{modifier.number}'"


def _strict_rerolls(text: str) -> Iterator[str]:
    for pool in matches(rf"{DIE}[a-z\d!<>=]+", text):
        for found in re.finditer(r"(ro|rr)([<>])(\d+)", pool[0], re.IGNORECASE):
            kind, test, face = found.groups()
            side, last = ("under", int(face) - 1) if test == "<" else ("over", int(face) + 1)
            yield (
                f"{found[0]} was read as {side} {face}, which is {kind}{test}={last}; "
                f"Roll20 rerolls the {face} too: for that, write {kind}{test}={face}"
            )


def _marks_for_criticals(text: str, with_bonus: bool) -> Iterator[str]:
    """A count of successes on one d20 may be Roll20's mark. On one die with a bonus, it surely is."""
    for found in matches(rf"(?P<pool>{DIE}{_STUCK})(?P<mark>cs(?:>=?|=?=?)\d+)(?!\d|df)", text):
        rest = text[found.end() :]
        size = "many" if text[: found.start()].endswith(")") else found["size"]
        one_die = size in ("", "1") or re.search(r"(?i)k[hl]1?$", found["pool"])
        has_bonus = bool(re.match(r"\s*[-+]\s*\d+\b", rest))
        if one_die and has_bonus == with_bonus and (has_bonus or found["sides"] == "20"):
            yield (
                f"{found['mark']} counts successes, so {found[0]} is 0 or 1; "
                f"in Roll20 it only marks criticals: for that, write "
                f"{text[: found.end('pool')]}{rest}"
            )
            return  # one is enough, as it repeats the whole text


def _multiplies_a_quotient(node: Node) -> bool:
    """A name over a number is left alone: half a level, rounded down, is what rulebooks mean."""
    if not isinstance(node, Chain):
        return False
    signs = [sign for sign, _ in node.rest]
    if "*" not in signs:
        return False
    last = len(signs) - 1 - signs[::-1].index("*")
    factors = [Chain(node.first, node.rest[:last]), node.rest[last][1]]
    return any(map(_is_rounded, factors))


def _is_rounded(node: Node) -> bool:
    match node:
        case Chain(Number(top), (("/", Number(bottom)),)):
            return bool(bottom and top % bottom)
        case Chain(_, (("/", bottom), *_)) if _has_a_name(bottom):
            return True
        case Chain(_, rest) if any(sign == "/" for sign, _ in rest):
            return not _has_a_name(node)
        case Chain():
            return any(map(_is_rounded, node.children()))
    return False


def _has_a_name(node: Node) -> bool:
    return any(isinstance(part, Name) for part in walk(node))
