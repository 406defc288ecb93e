"""HeckaRPG, in words."""

from forklore.sim.engine.kit import Story
from forklore.sim.systems.blocks.heckadeck import CARDS
from forklore.sim.systems.games.heckarpg import events
from forklore.sim.systems.games.heckarpg.cards import MAIN, strength
from forklore.sim.systems.games.heckarpg.state import heckarpg, hero

_CAUSES = {
    "darkness": "Darkness drains {}",
    "omnihedron": "The Omnihedron heartens {}",
    "taken": "That shakes {}",
    "given": "That heartens {}",
    "rest": "A rest restores {}",
}


@heckarpg.tells(events.DealtIn)
def _dealt_in(event: events.DealtIn, story: Story) -> str:
    return (
        f"{story.name(event.actor)} has the {CARDS[event.body].name} as Body, the "
        f"{CARDS[event.mind].name} as Mind, and {event.determination} Determination."
    )


@heckarpg.tells(events.Checked)
def _checked(event: events.Checked, story: Story) -> str:
    result = "passes" if event.success else "fails"
    matches = "1 match" if event.matches == 1 else f"{event.matches or 'no'} matches"
    revealed = " The Watcher reveals something useful." if event.watcher else ""
    return (
        f"{story.name(event.actor)} {result} a {event.attribute.title()} check: "
        f"{matches}, needing {event.difficulty}.{revealed}"
    )


@heckarpg.tells(events.DeterminationChanged)
def _changed(event: events.DeterminationChanged, story: Story) -> str:
    cause = _CAUSES[event.cause].format(story.name(event.actor))
    if not event.determination:
        return f"{cause}, who falls unconscious."
    return f"{cause}, who now has {event.determination} Determination."


@heckarpg.tells(events.CardAdded)
def _added(event: events.CardAdded, story: Story) -> str:
    matching = strength(hero(story, event.actor).cards(event.attribute))
    return (
        f"{story.name(event.actor)} achieves a goal, and adds the {CARDS[event.card].name} to "
        f"{event.attribute.title()}: {matching} of {len(MAIN.cards)} cards now match."
    )
