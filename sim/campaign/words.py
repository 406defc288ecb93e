"""Purposes and answers as a person would say them. The log keeps them as keys."""

import re
from collections.abc import Mapping, Sequence

from forklore.sim.dice.dice import dice
from forklore.sim.dice.roll import roll_tree
from forklore.sim.dice.syntax import Chain, DiceError
from forklore.sim.engine.chance.answers import (
    FORKLORES,
    ON_A_REROLL,
    Answer,
    CardDrawn,
    CardsDealt,
    ChanceTaken,
    ChoiceMade,
    DiceRolled,
)
from forklore.sim.engine.chance.luck import WITHIN
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.systems.blocks.decks import decks
from forklore.sim.systems.blocks.decks.packs import HECKADECK, STANDARD
from forklore.sim.systems.blocks.decks.rules import stack_named

_MOST_FACES = 20
_MAY_TEST = re.compile(r"[<>=]|\b(and|or|not)\b", re.IGNORECASE)
_NOT = re.compile(r"[\s(]*not\b", re.IGNORECASE)  # the parser makes it "== 0"
_NEEDS = {
    ">=": "{} or more",
    "<=": "{} or less",
    ">": "over {}",
    "<": "under {}",
    "==": "{}",
    "!=": "anything but {}",
}
_KEYS = re.compile(r"[a-z][a-z0-9_.-]*")
_STUTTER = re.compile(r"\b([a-z]+) \1$")  # the action `pick_foe` chooses a `foe`
_RULE = re.compile(r"(?:\w+\.[\w-]+\.)?rules\.([\w-]+)")

# The ends of the purposes that the engine makes from an action's name and one of its arguments.
_ARGUMENTS = {"actor": "who acts", "target": "the target", "by": "how much", "when": "whether"}

# Parts of a script's purposes that say only where in the file it stands.
_STATEMENTS = "if|for|while|repeat|return|say|do|change"
_LOCATION = re.compile(
    r"^(schedule|setup|decks\.[^.]+\.cards)\."
    r"|\.(entries|on_min|on_max|on_success|on_failure)(?=\.)"
    rf"|\.({_STATEMENTS})$"
)


def purpose_in_words(purpose: str, view: View) -> str:
    """The purpose `change.by` is "change (how much)", and `dgrpg.fight_on` is "fight on"."""
    *rules, own = purpose.split(WITHIN)
    if rules and (rule := _RULE.fullmatch(rules[-1])):
        return f"{purpose_in_words(own, view)} (by the rule {rule[1]})"
    if rule := _RULE.match(purpose):
        purpose = purpose[rule.start(1) :]
    if not _KEYS.fullmatch(purpose):
        return purpose  # someone's own words, as in an imported sheet
    first, *rest = _LOCATION.sub("", purpose).split(".")
    if re.fullmatch(rf"(schedule|setup)\.({_STATEMENTS})", purpose):
        return "the day"
    argument = _ARGUMENTS.get(rest[-1]) if rest else None
    is_heading = first == "draw" or first in view.rules.settings
    keys = [first, *rest[:-1]] if argument else rest if rest and is_heading else [first, *rest]
    words = _STUTTER.sub(r"\1", re.sub("[_-]", " ", " ".join(keys)))
    return f"{words} ({argument})" if argument else words


def answer_in_words(answer: Answer, view: View, by_name: bool) -> str:
    """Unless `by_name`, a card or a character goes by the key that a fork takes as an answer."""
    text = str(answer)
    if isinstance(answer, DiceRolled) and as_test(answer):
        return f"{answer.expression}: {'yes' if answer.total else 'no'}"
    if by_name and isinstance(answer, CardDrawn | CardsDealt):
        return ", ".join(card_in_words(str(card), answer.deck, view) for card in answer.raw)
    if not isinstance(answer, ChanceTaken | ChoiceMade):
        return text
    if text in view.slices[CAST]:
        return view.name(text) if by_name else text
    option = option_in_words(text, view) if by_name else text
    return f"{purpose_in_words(answer.purpose, view)}: {option}"


def option_in_words(option: str, view: View) -> str:
    """The name of the character, tracker or other thing that has this key, or else its words."""
    if option in view.slices[CAST]:
        return view.name(option)
    # A random table is often keyed for the thing that it is about, and is seldom itself chosen.
    kinds = sorted(view.rules.settings, key=lambda table: table == "tables")
    names = (name_in(table, option, view) for table in kinds)
    words = re.sub(r"(?<=[a-z])[_-]", " ", option) if _KEYS.fullmatch(option) else option
    return next(filter(None, names), words)


def name_in(table: str, key: str, view: View) -> str:
    """The `name` that the scenario gives to `[table.key]`, if it gives one."""
    things = view.rules.settings.get(table)
    return str(getattr(things.get(key), "name", "")) if isinstance(things, Mapping) else ""


def card_in_words(card: str, deck: str, view: View) -> str:
    """A table or a game may draw from a usual pack that no `[decks]` table declares."""
    declared = stack_named(view, deck) if decks.is_on(view) else None
    packs = (declared.pack,) if declared else (STANDARD, HECKADECK)
    return next((pack.cards[card].spoken for pack in packs if card in pack.cards), card)


def roller(who: str, view: View) -> str:
    return view.name(who) if who else "(the world)"


def some(things: Sequence[object]) -> str:
    return ", ".join(map(str, things[:8])) + ", ..." * (len(things) > 8)


def as_stored(answer: Answer) -> str:
    """A roll with both its faces and its total, since a person gave only one of them."""
    if not isinstance(answer, DiceRolled):
        return str(answer)
    tested = as_test(answer)
    result = f"so {'yes' if answer.total else 'no'}" if tested else f"total {answer.total}"
    faces = f"face{'s' * (len(answer.faces) > 1)} {some(answer.faces)}"
    if answer.total_only:
        return f"{answer.expression}: {result} ({faces} made up to fit, and left out of luck)"
    return f"{answer.expression or 'a roll'}: {faces}, {result}" if answer.faces else str(answer)


def whose_answer(answer: Answer, view: View, event: str) -> str:
    """Such as "Ana's roll for damage (1d8: face 5, total 5; event 12)"."""
    whose = f"{view.name(answer.actor)}'s" if answer.actor else "the"
    purpose = purpose_in_words(answer.purpose, view)
    if isinstance(answer, DiceRolled):
        why = answer.reason or ("" if purpose == "roll" else f"for {purpose}")
        return f"{whose} {f'roll {why}'.strip()} ({as_stored(answer)}; {event})"
    if isinstance(answer, CardDrawn | CardsDealt):
        # Forklore may have dealt them to a hidden hand.
        cards = "" if answer.source in FORKLORES else f"{answer_in_words(answer, view, True)}; "
        return f"{whose} draw for {purpose} ({cards}{event})"
    kind = "choice" if isinstance(answer, ChoiceMade) else "chance"
    return f"{whose} {kind} for {purpose} ({option_in_words(str(answer), view)}; {event})"


def as_test(roll: DiceRolled) -> str | None:
    """What came up, if the roll's total is only a yes or a no: "17, needing 15 or more"."""
    if roll.total not in (0, 1) or not roll.faces or not _MAY_TEST.search(roll.expression):
        return None
    try:
        rolled = dice(roll.expression)
        if rolled.showing(roll.faces).total != roll.total:
            return None
    except DiceError:  # another tool's formula
        return None
    match rolled.tree:
        case Chain(first, ((sign, second),)) if sign in _NEEDS and not _NOT.match(roll.expression):
            faces = iter(roll.faces)
            left, right = (
                roll_tree(side, lambda *_: next(faces)).total for side in (first, second)
            )
            return f"{left}, needing {_NEEDS[sign].format(right)}"
        case Chain(_, (*_, (sign, _))) if sign in (*_NEEDS, "and", "or"):
            return some(roll.faces)
    return None


def roll_in_words(roll: DiceRolled, view: View) -> str:
    """A script's roll has its reason, and shows a pool's faces. Any other has only its purpose."""
    who = f"{view.name(roll.actor)} rolls" if roll.actor else "Rolled"
    purpose = purpose_in_words(roll.purpose, view)
    if tested := as_test(roll):
        why = roll.reason or ("" if purpose in ("roll", "test") else f"for {purpose}")
        outcome = "success" if roll.total else "failure"
        return f"{' '.join(filter(None, (who, tested, why)))}: {outcome}."
    if roll.reason is None:
        return f"{who} {roll.total}{'' if purpose == 'roll' else f' for {purpose}'}."
    if roll.reason == ON_A_REROLL and 0 < len(roll.faces) <= _MOST_FACES:
        # The new dice's sum would pass for the whole roll's.
        who = f"{view.name(roll.actor)} rerolls" if roll.actor else "Rerolled"
        return f"{who} {roll.expression}: {', '.join(map(str, roll.faces))}."
    faces = f"({', '.join(map(str, roll.faces))})" if 1 < len(roll.faces) <= _MOST_FACES else ""
    return f"{' '.join(filter(None, (who, str(roll.total), faces, roll.reason)))}."
