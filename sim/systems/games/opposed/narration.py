"""Opposed-roll combat, in words."""

from forklore.sim.engine.kit import Story, counted
from forklore.sim.systems.blocks.fights import still_up, victory
from forklore.sim.systems.blocks.narration import names, says
from forklore.sim.systems.games.opposed import events
from forklore.sim.systems.games.opposed.state import hit_points, opposed, stance

says(opposed, events.ManeuverSpent, "That costs {actor} a maneuver.")


@opposed.tells(events.FightBegan)
def _began(event: events.FightBegan, story: Story) -> str:
    if not event.theirs:
        return f"A fight: {names(story, event.ours)} against nobody."
    return (
        f"A fight: {names(story, event.ours)} on space {event.our_space} against "
        f"{names(story, event.theirs)} on space {event.their_space}. "
        f"{story.name(event.order[0])} goes first."
    )


@opposed.tells(events.TurnBegan)
def _turn_began(event: events.TurnBegan, story: Story) -> str | None:
    return f"Round {event.round}." if opposed.state(story.before).rounds < event.round else None


@opposed.tells(events.Moved)
def _moved(event: events.Moved, story: Story) -> str:
    start = stance(story.before, event.actor).space
    return f"{story.name(event.actor)} moves from space {start} to {event.space}."


@opposed.tells(events.Attacked)
def _attacked(event: events.Attacked, story: Story) -> str:
    actor, target = story.name(event.actor), story.name(event.target)
    opening = (
        f"{actor} strikes at {target} in passing" if event.strike else f"{actor} attacks {target}"
    )
    met = (
        "undefended" if event.defence == "none" else f"against a {event.defence} of {event.against}"
    )
    blow = "the counter" if event.result == "countered" else "the blow"
    if event.afterimage:
        outcome = "the blow passes through an afterimage"
    elif event.result == "missed":
        outcome = "a miss"
    elif event.damage:
        reduced = f" past {event.reduction} of protection" if event.reduction else ""
        victim, left = story.name(event.victim), hit_points(story, event.victim)
        outcome = f"{victim} takes {event.damage}{reduced}, and is down to {left}"
    else:
        outcome = f"{blow} glances off {story.name(event.victim)}"
    return f"{opening}, {event.total} {met}: {outcome}."


@opposed.tells(events.FightEnded)
def _ended(event: events.FightEnded, story: Story) -> str:
    rounds = opposed.state(story).rounds
    left = still_up(story, opposed.state(story.before).field)
    if event.result == "undecided" or not left:
        return f"The fight is a stalemate after {counted(rounds, 'round')}."
    return victory(story, left, "fight", rounds)


@opposed.tells(events.Healed)
def _healed(event: events.Healed, story: Story) -> str:
    left = counted(hit_points(story, event.actor), "hit point")
    return f"{story.name(event.actor)} is back to {left}."


@opposed.tells(events.Hurt)
def _hurt(event: events.Hurt, story: Story) -> str:
    left = hit_points(story, event.actor)
    return f"{story.name(event.actor)} takes {event.by}, and is down to {left}."
