"""Each character's cards and Determination, and how the checks have gone."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from forklore.sim.engine.kit import (
    HIDDEN,
    Frozen,
    Options,
    Problem,
    Register,
    Rules,
    System,
    View,
    replace,
)
from forklore.sim.systems.blocks.characters.events import CharacterDied
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.games.heckarpg import events
from forklore.sim.systems.games.heckarpg.events import Attribute, Cards
from forklore.sim.systems.games.heckarpg.settings import HeckaRpg, Sheet


class Hero(Frozen):
    body: Cards
    mind: Cards
    determination: int
    face_down: Cards = ()

    def cards(self, attribute: Attribute) -> Cards:
        return self.body if attribute == "body" else self.mind


class Party(Frozen):
    """Any card that no hero holds is in its deck."""

    heroes: Register[str, Hero] = Register.of()
    checks: int = 0
    passed: int = 0
    revelations: int = 0
    knockouts: int = 0


heckarpg = System("heckarpg", "Checks made with Heckadeck cards", settings=HeckaRpg, state=Party)
sheets = heckarpg.sheet(Sheet)
heckarpg.asks_among(Options(get_args(Attribute)), "heckarpg.improve", "heckarpg.attribute")


def hero(view: View, actor: str) -> Hero:
    """Someone who has not been dealt in yet has what their sheet promises."""
    if dealt := heckarpg.state(view).heroes.get(actor):
        return dealt
    sheet = sheets(view, actor).heckarpg
    body, mind = ((card,) if card else () for card in (sheet.body, sheet.mind))
    return Hero(body, mind, heckarpg.settings(view).determination)


@heckarpg.hides
def _as_seen(view: View, viewer: str | None) -> Party:
    """Nobody looks at Determination's cards, not even their own."""
    party = heckarpg.state(view)
    for actor, one in party.heroes.items():
        if one.face_down:
            party = _with(party, actor, replace(one, face_down=(HIDDEN,) * len(one.face_down)))
    return party


@heckarpg.checks
def _each_card_once(rules: Rules) -> Iterator[Problem]:
    named = {key: sheet.heckarpg.cards for key, sheet in sheets.all(rules).items()}
    copies = Counter(card for cards in named.values() for card in cards)
    for key, cards in named.items():
        place = f"characters.{key}.heckarpg"
        if cards and characters.settings(rules)[key].count is not None:
            yield Problem(place, "a kind cannot share one card; leave its cards to be dealt")
        for card in cards:
            if copies[card] > 1:
                yield Problem(place, f"'{card}' is given out twice, and the deck has one")


def _with(party: Party, actor: str, one: Hero) -> Party:
    return replace(party, heroes=party.heroes.set(actor, one))


@heckarpg.on(events.DealtIn)
def _dealt_in(party: Party, event: events.DealtIn) -> Party:
    one = Hero((event.body,), (event.mind,), event.determination, event.face_down)
    return _with(party, event.actor, one)


@heckarpg.on(events.Checked)
def _checked(party: Party, event: events.Checked) -> Party:
    passed, revelations = party.passed + event.success, party.revelations + event.watcher
    return replace(party, checks=party.checks + 1, passed=passed, revelations=revelations)


@heckarpg.on(events.DeterminationChanged)
def _changed(party: Party, event: events.DeterminationChanged) -> Party:
    hero = replace(
        party.heroes[event.actor], determination=event.determination, face_down=event.face_down
    )
    party = _with(party, event.actor, hero)
    return replace(party, knockouts=party.knockouts + (not event.determination))


@heckarpg.on(events.CardAdded)
def _added(party: Party, event: events.CardAdded) -> Party:
    one = party.heroes[event.actor]
    cards = tuple(sorted((*one.cards(event.attribute), event.card)))
    one = replace(one, body=cards) if event.attribute == "body" else replace(one, mind=cards)
    return _with(party, event.actor, one)


@heckarpg.on(CharacterDied)
def _cards_returned(party: Party, event: CharacterDied) -> Party:
    return _with(party, event.actor, Hero((), (), 0)) if event.actor in party.heroes else party
