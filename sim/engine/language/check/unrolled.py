"""Checking dice that are handed on, to be rolled later."""

from forklore.events.values import replace
from forklore.sim.dice.syntax import If, Name, Node, chained
from forklore.sim.dice.templates import Template
from forklore.sim.engine.core.facts import DICE
from forklore.sim.engine.language.typed import form

_LEFT, _RIGHT = Name("", 0, 1), Name("", 4, 5)
NUMBER_ALONE = Template("a", _LEFT)
JOINED = {sign: Template(f"a {sign} b", chained(sign, _LEFT, _RIGHT)) for sign in "+-"}


def held(node: Node) -> Node:
    """A checked number, with what it would roll for its total left unrolled."""
    match node:
        case form.DiceRoll(_, template, holes, _, "total"):
            return form.Unrolled(DICE, template, tuple(map(held, holes)))
        case form.StatRoll(_, stat, _, "total"):
            return stat if isinstance(stat, form.AtHand) else form.UnrolledStat(DICE, stat)
        case If(condition, then, otherwise):
            ways = [held(then), held(otherwise)]
            return If(condition, *map(as_dice, ways)) if DICE in map(form.kind_of, ways) else node
        case form.Switch(cases=cases) if DICE in map(form.kind_of, ways := [*map(held, cases)]):
            return replace(node, kind=DICE, cases=tuple(map(as_dice, ways)))
    return node


def as_dice(value: Node) -> Node:
    """Dice, or a number that is to stand for them."""
    return value if form.kind_of(value) == DICE else form.Unrolled(DICE, NUMBER_ALONE, (value,))


def joined(dice: Node, sign: str, value: Node) -> Node:
    return form.Unrolled(DICE, JOINED[sign], (dice, value))
