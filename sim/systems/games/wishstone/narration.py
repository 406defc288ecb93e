"""The Wishstone, in words. The story is told as the table sees it, so hands stay hidden."""

from forklore.sim.engine.kit import Story, counted, listed
from forklore.sim.systems.blocks.heckadeck import CARDS
from forklore.sim.systems.blocks.narration import names, says
from forklore.sim.systems.games.wishstone import events
from forklore.sim.systems.games.wishstone.cards import DARKNESS, of_rank, rank, target
from forklore.sim.systems.games.wishstone.state import wishstone
from forklore.sim.systems.games.wishstone.turns import player

_PAYMENTS = {
    "arrow": "{who} looses {cards}.",
    "omnihedron": "{who} lays down {cards}.",
    "darkness": "{who} lets Darkness fall.",
    "beast": "{who}, as a Beast, spends {cards} to attack.",
    "hunter": "{who}, as a Hunter, spends {cards} to strike back.",
    "crone": "{who}, as the Crone, spends {cards} to force a swap.",
    "watcher": "{who} discards their hand, since the Watcher holds no cards.",
}

says(wishstone, events.DeckRefilled, "The discards are shuffled into a new deck.")


def _named(*cards: str) -> str:
    return listed(["Darkness" if card == DARKNESS else f"the {CARDS[card].name}" for card in cards])


@wishstone.tells(events.GameBegan)
def _began(event: events.GameBegan, story: Story) -> str:
    return f"{names(story, event.players)} sit down to the Wishstone."


@wishstone.tells(events.WillDrawn)
def _will_drawn(event: events.WillDrawn, story: Story) -> str | None:
    me = player(story, event.actor)
    return f"As a King, {story.name(event.actor)} has {len(me.will)} Will." if me.face_up else None


@wishstone.tells(events.CharacterPlayed)
def _character_played(event: events.CharacterPlayed, story: Story) -> str:
    was = player(story.before, event.actor).face_up
    verb = f"swaps {_named(was[0])} for" if was else "plays"
    return f"{story.name(event.actor)} {verb} {_named(event.card)}."


@wishstone.tells(events.AbilityBorrowed)
def _borrowed(event: events.AbilityBorrowed, story: Story) -> str:
    return f"The Joker takes on the ability of {_named(event.card)}."


@wishstone.tells(events.TurnBegan)
def _turn_began(event: events.TurnBegan, story: Story) -> str | None:
    if wishstone.state(story).turns > 1:
        return None
    if of_rank(player(story, event.actor).hand, "talisman"):
        return f"{story.name(event.actor)} shows a Talisman, and starts."
    return f"Nobody has a Talisman, so {story.name(event.actor)} starts."


@wishstone.tells(events.ChallengeSet)
def _challenge_set(event: events.ChallengeSet, story: Story) -> str:
    rule = wishstone.settings(story)
    need = {
        "arrow": "no test",
        "talisman": f"any {counted(rule.talisman_cards, 'card')}",
        DARKNESS: f"a total of {rule.darkness_low} to {rule.darkness_high}",
    }.get(rank(event.card), f"{target(rule, event.card)} or more")
    return (
        f"Turn {wishstone.state(story).turns}: {story.name(event.chooser)} challenges "
        f"{story.name(event.actor)} with {_named(event.card)} ({need})."
    )


@wishstone.tells(events.CardPlayed)
def _card_played(event: events.CardPlayed, story: Story) -> str:
    verb = {"hand": "discards", "deck": "turns up", "will": "gives up a Will,"}[event.source]
    return f"{story.name(event.actor)} {verb} {_named(event.card)}."


@wishstone.tells(events.ChallengeEnded)
def _challenge_ended(event: events.ChallengeEnded, story: Story) -> str:
    if rank(event.card) == "arrow":
        result = "chooses success" if event.success else "chooses failure"
    else:
        result = "succeeds" if event.success else "fails"
    kept = f", and keeps {_named(event.card)}" if event.kept else ""
    return f"{story.name(event.actor)} {result}{kept}."


@wishstone.tells(events.CardsDiscarded)
def _discarded(event: events.CardsDiscarded, story: Story) -> str | None:
    sentence = _PAYMENTS.get(event.reason)
    return sentence and sentence.format(who=story.name(event.actor), cards=_named(*event.cards))


@wishstone.tells(events.CardsTraded)
def _traded(event: events.CardsTraded, story: Story) -> str:
    cards = counted(len(event.given), "card")
    return (
        f"{story.name(event.actor)}, as a Traveler, trades {cards} with {story.name(event.target)}."
    )


@wishstone.tells(events.OmnihedronTaken)
def _taken(event: events.OmnihedronTaken, story: Story) -> str:
    holder = wishstone.state(story.before).holder
    source = f" from {story.name(holder)}" if holder else ""
    return f"{story.name(event.actor)} takes the Omnihedron{source}."


@wishstone.tells(events.WillLost)
def _will_lost(event: events.WillLost, story: Story) -> str:
    by = story.name(event.by) if event.by else "Darkness"
    left = len(player(story, event.actor).will) or "no"
    return f"{by} harms {story.name(event.actor)}, who has {left} Will left."


@wishstone.tells(events.PlayerEliminated)
def _eliminated(event: events.PlayerEliminated, story: Story) -> str:
    held = wishstone.state(story.before).holder == event.actor
    return f"{story.name(event.actor)} is out{', and returns the Omnihedron' * held}."


@wishstone.tells(events.GameEnded)
def _ended(event: events.GameEnded, story: Story) -> str:
    game = wishstone.state(story)
    after = f"After {counted(game.turns, 'turn')}"
    if event.ending == "survivor":
        return f"{after}, {story.name(event.winners[0])} wins as the last survivor."
    if not event.winners or game.holder is None:
        return f"{after}, nobody wins."
    allies = names(story, (one for one in event.winners if one != game.holder))
    shared = f", and shares the win by suit with {allies}" if allies else ""
    return f"{after}, {story.name(game.holder)} wins with the Omnihedron{shared}."
