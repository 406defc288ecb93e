"""A check draws five cards, and passes if enough of them match the attribute's suits."""

from collections.abc import Iterable
from typing import Annotated

from forklore.sim.engine.kit import About, Actor, Outcome, Refused, Step, View, keep_outcome
from forklore.sim.systems.blocks.characters.events import CharacterRecovered
from forklore.sim.systems.blocks.characters.rules import put_out, recover
from forklore.sim.systems.blocks.characters.state import is_standing, member, require_present
from forklore.sim.systems.blocks.decks.rules import draw_cards
from forklore.sim.systems.games.heckarpg import events
from forklore.sim.systems.games.heckarpg.cards import (
    CHARACTERS,
    MAIN,
    MATCHING,
    kinds_for,
    strength,
)
from forklore.sim.systems.games.heckarpg.events import Attribute, Cards, Cause
from forklore.sim.systems.games.heckarpg.settings import MAX_DRAW
from forklore.sim.systems.games.heckarpg.state import Hero, heckarpg, hero, sheets

Using = Annotated[Attribute | None, About("body or mind; by default, their stronger")]
Difficulty = Annotated[int | None, About("the matches needed", 1, MAX_DRAW)]
_ATTRIBUTES: tuple[Attribute, ...] = ("body", "mind")


@heckarpg.action("deal-in", passive=True)
def join(step: Step, actor: Actor) -> None:
    """Get a Body, a Mind and Determination now, and not when they are first needed."""
    deal_in(step, actor)


@heckarpg.action("check")
def check(
    step: Step,
    actor: Actor,
    attribute: Using = None,
    difficulty: Difficulty = None,
    reveals: Annotated[bool, About("the Watcher plays heckarpg.on_watcher")] = True,
) -> Outcome:
    """Draw cards, and pass if enough of them match Body or Mind."""
    rule = heckarpg.settings(step)
    difficulty = difficulty or rule.difficulty
    _make_ready(step, actor, difficulty)
    attribute = attribute or _choose(step, actor, "attribute", stronger=True)
    kinds, gone = kinds_for(hero(step, actor).cards(attribute)), face_down(step)
    pile = {card: kind for card, kind in kinds.items() if card not in gone} if gone else kinds
    hand = step.deal(MAIN, pile, min(rule.draw, len(pile)), "heckarpg.check", actor)
    matches = sum(kind in MATCHING for kind in hand)
    step.emit(events.Checked(actor, attribute, difficulty, matches, "watcher" in hand))

    by = rule.omnihedron_gives * ("omnihedron" in hand) - rule.darkness_costs * ("darkness" in hand)
    if by:
        change_determination(step, actor, by, "omnihedron" if by > 0 else "darkness")
    return _conclude(step, matches >= difficulty, reveals and "watcher" in hand)


@heckarpg.action("take-determination")
def take(step: Step, actor: Actor, target: Actor, attribute: Using = None) -> Outcome:
    """Make a check to cost the target 1 Determination."""
    if not hero(step, target).determination:
        raise Refused(f"{step.name(target)} has no Determination to take")
    return _sway(step, actor, target, attribute, heckarpg.settings(step).take_difficulty, -1)


@heckarpg.action("give-determination")
def give(step: Step, actor: Actor, target: Actor, attribute: Using = None) -> Outcome:
    """Make a check to give the target 1 Determination. It wakes the unconscious."""
    return _sway(step, actor, target, attribute, heckarpg.settings(step).give_difficulty, 1)


def _sway(
    step: Step, actor: str, target: str, attribute: Attribute | None, difficulty: int, by: int
) -> Outcome:
    """The Watcher reveals only once the target's Determination has changed."""
    _make_ready(step, actor, difficulty, target)
    earlier = len(step.events)
    passed = step.finish(
        step.do(check, actor=actor, attribute=attribute, difficulty=difficulty, reveals=False)
    )
    own = (one for one in step.events[earlier:] if isinstance(one, events.Checked))
    watcher = any(one.watcher and one.actor == actor for one in own)
    if passed:
        change_determination(step, target, by, "given" if by > 0 else "taken")
    return _conclude(step, bool(passed), watcher)


@heckarpg.action("rest", passive=True)
def rest(step: Step, actor: Actor) -> None:
    """Restore Determination, and wake if unconscious."""
    deal_in(step, actor)
    lost = heckarpg.settings(step).determination - hero(step, actor).determination
    change_determination(step, actor, max(lost, 0), "rest")


@heckarpg.action("achieve-goal", passive=True)
def achieve_goal(
    step: Step,
    actor: Actor,
    attribute: Annotated[Attribute | None, About("body or mind; by default, their weaker")] = None,
) -> None:
    """Add a character card to Body or Mind, so that more cards match it."""
    deal_in(step, actor, spare=1)
    card = step.draw(CHARACTERS, free_characters(step), "heckarpg.goal", actor)
    attribute = attribute or _choose(step, actor, "improve", stronger=False)
    step.emit(events.CardAdded(actor, attribute, card))


def _make_ready(step: Step, actor: str, difficulty: int, *others: str) -> None:
    rule = heckarpg.settings(step)
    if difficulty > rule.draw:
        raise Refused(f"a check draws {rule.draw} cards, so it cannot need {difficulty}")
    if not hero(step, actor).determination:
        raise Refused(f"{step.name(actor)} is unconscious")
    if actor in others:
        raise Refused("Determination is given to, or taken from, someone else")
    deal_in(step, actor, *others)


def _conclude(step: Step, passed: bool, watcher: bool) -> Outcome:
    """What the Watcher reveals does not change the check's own outcome."""
    revealed = heckarpg.settings(step).on_watcher.play(step) if watcher else None
    return step.then(revealed, keep_outcome, outcome=passed)


def _choose(step: Step, actor: str, question: str, stronger: bool) -> Attribute:
    own = hero(step, actor)
    habit = (max if stronger else min)(_ATTRIBUTES, key=lambda one: strength(own.cards(one)))
    chosen = step.choose(f"heckarpg.{question}", actor, _ATTRIBUTES, habit)
    return "body" if chosen == "body" else "mind"


def _with_cards(view: View) -> Iterable[Hero]:
    return heckarpg.state(view).heroes.where(_has_cards).values()


def _has_cards(_: str, one: Hero) -> bool:
    return bool(one.body or one.mind or one.face_down)


def face_down(view: View) -> set[str]:
    return {card for one in _with_cards(view) for card in one.face_down}


def free_characters(view: View) -> list[str]:
    """The character cards that nobody holds, and that no sheet names."""
    taken = {card for one in _with_cards(view) for card in one.body + one.mind}
    taken.update(card for sheet in sheets.all(view.rules).values() for card in sheet.heckarpg.cards)
    return [card for card in CHARACTERS.cards if card not in taken]


def deal_in(step: Step, *actors: str, spare: int = 0) -> None:
    """Give Body, Mind and Determination to those who lack them, leaving `spare` character cards."""
    for actor in actors:
        require_present(step, actor)
    newcomers = [actor for actor in actors if actor not in heckarpg.state(step).heroes]
    if not newcomers and not spare:
        return
    rule, free = heckarpg.settings(step), free_characters(step)
    if spare + sum(2 - len(sheets(step, one).heckarpg.cards) for one in newcomers) > len(free):
        raise Refused(f"too few of the {len(CHARACTERS.cards)} character cards are left")
    if rule.face_down and rule.determination * len(newcomers) > _cards_to_spare(step):
        raise Refused("too few cards are left for Determination; set heckarpg.face_down = false")
    for actor in newcomers:
        sheet, free = sheets(step, actor).heckarpg, free_characters(step)
        body = sheet.body or step.draw(CHARACTERS, free, "heckarpg.body", actor)
        free = [card for card in free if card != body]
        mind = sheet.mind or step.draw(CHARACTERS, free, "heckarpg.mind", actor)
        cards = _lay_face_down(step, actor, rule.determination)
        step.emit(events.DealtIn(actor, body, mind, rule.determination, cards))


def change_determination(step: Step, actor: str, by: int, cause: Cause) -> None:
    """At 0 they are unconscious, and out of action until they have some again."""
    rule, was = heckarpg.settings(step), hero(step, actor)
    room = rule.max_determination - was.determination
    if rule.face_down:
        room = min(room, _cards_to_spare(step))
    by = max(-was.determination, min(by, max(room, 0)))
    if not by:
        return
    now = was.determination + by
    cards = was.face_down[:now] + _lay_face_down(step, actor, by)
    step.emit(events.DeterminationChanged(actor, cause, now, cards))
    one = member(step, actor)
    if not now and is_standing(step, actor):
        step.do(put_out, actor=actor)
    elif not was.determination and one.status == "out" and one.out_until is None:
        step.do(recover, actor=actor)


@heckarpg.reacts_to(CharacterRecovered)
def _still_unconscious(step: Step, recovered: CharacterRecovered) -> None:
    """Whatever else had put them out is over, but only Determination wakes them."""
    if not hero(step, recovered.actor).determination:
        step.do(put_out, actor=recovered.actor)


def _cards_to_spare(view: View) -> int:
    """The deck always keeps enough for a check."""
    return len(MAIN.cards) - len(face_down(view)) - heckarpg.settings(view).draw


def _lay_face_down(step: Step, actor: str, count: int) -> Cards:
    if not heckarpg.settings(step).face_down:
        return ()
    gone = face_down(step)
    pile = (card for card in MAIN.cards if card not in gone)
    return draw_cards(step, count, MAIN, pile, "heckarpg.determination", actor)
