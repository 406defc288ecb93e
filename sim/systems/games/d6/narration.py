"""Checks and conflicts, in words."""

from forklore.sim.engine.kit import Story, counted
from forklore.sim.systems.blocks.fights import victory
from forklore.sim.systems.blocks.narration import names, says
from forklore.sim.systems.games.d6 import events
from forklore.sim.systems.games.d6.conflicts import sides
from forklore.sim.systems.games.d6.state import conflict, d6, health, health_left

GRADES = {
    1: "barely",
    2: "exhausting",
    3: "clumsy",
    4: "good",
    5: "easy",
    6: "unnoticed",
    -1: "a hair short",
    -2: "a fair try",
    -3: "outmatched",
    -4: "one-sided",
    -5: "dominated",
    -6: "mercy called",
}

# By insight, for a lie and then for the truth.
_INSIGHTS = {
    1: ("senses that something is false", "senses that it is true"),
    2: ("can tell which part is false", "can tell that it is true, and how sure the speaker is"),
    3: ("sees exactly what is false, and why", "sees that it is true, and why it was said"),
}

says(d6, events.VoiceIgnored, "{actor} ignores {speaker}.")
says(d6, events.RoundPassed, "Round {round} ends.")
says(d6, events.Conceded, "{actor} gives in.")


def _modifier(story: Story, key: str) -> str:
    modifier = d6.settings(story).modifiers.get(key)
    return (modifier.name if modifier else "") or key.replace("_", " ")


def _round(story: Story, number: int) -> str:
    """The heading, for the first event of a round."""
    return f"Round {number}: " if d6.state(story.before).rounds < number else ""


@d6.tells(events.Checked)
def _checked(event: events.Checked, story: Story) -> str:
    what = event.task.replace("_", " ") if event.task else event.stat
    modifier = f" (with {event.modifier:+})" if event.modifier else ""
    return (
        f"{story.name(event.actor)} {'passes' if event.grade > 0 else 'fails'} a check on {what}, "
        f"{event.total}{modifier} against {event.difficulty}: {GRADES[event.grade]}."
    )


@d6.tells(events.Jumped)
def _jumped(event: events.Jumped, story: Story) -> str:
    name = story.name(event.actor)
    if not event.centimetres:
        return f"{name} jumps with a total of {event.total}, and falls."
    short = "" if event.success else ", which is not enough"
    return f"{name} jumps {event.centimetres / 100:g} m with a total of {event.total}{short}."


@d6.tells(events.LiftTried)
def _lifted(event: events.LiftTried, story: Story) -> str:
    name = story.name(event.actor)
    if event.kilograms <= event.limit:
        return f"{name} lifts {event.kilograms} kg."
    return f"{name} cannot lift {event.kilograms} kg, only {event.limit}."


@d6.tells(events.Listened)
def _listened(event: events.Listened, story: Story) -> str:
    learns = _INSIGHTS[event.insight][bool(event.truthful)] if event.insight else "cannot tell"
    return (
        f"{story.name(event.actor)} weighs {story.name(event.speaker)}'s words, "
        f"{event.total} against {event.against}, and {learns}."
    )


@d6.tells(events.ModifierGranted)
def _granted(event: events.ModifierGranted, story: Story) -> str:
    bonus = d6.settings(story).modifiers[event.modifier].bonus
    uses = f" for {counted(event.uses, 'roll')}" if event.uses else ""
    until = f" until the end of day {event.until}" if event.until else ""
    what = _modifier(story, event.modifier)
    return f"{story.name(event.actor)} has {what}: {bonus:+}{uses}{until}."


@d6.tells(events.ModifierUsed)
def _used(event: events.ModifierUsed, story: Story) -> str:
    left = f"{counted(event.left, 'use')} left" if event.left else "now used up"
    return f"{story.name(event.actor)} rolls with {_modifier(story, event.modifier)}, {left}."


@d6.tells(events.ModifierExpired)
def _expired(event: events.ModifierExpired, story: Story) -> str | None:
    if d6.state(story.before).held[event.actor][event.modifier].uses == 0:
        return None
    return f"{story.name(event.actor)}'s {_modifier(story, event.modifier)} wears off."


@d6.tells(events.ConflictBegan)
def _began(event: events.ConflictBegan, story: Story) -> str:
    what = "A fight" if event.kind == "fight" else "An argument"
    if event.environment:
        place = d6.settings(story).environments[event.environment].name
        what += f" ({place or event.environment.replace('_', ' ')})"
    return f"{what}: {names(story, event.ours)} against {names(story, event.theirs) or 'nobody'}."


@d6.tells(events.Intercepted)
def _intercepted(event: events.Intercepted, story: Story) -> str:
    ally, ward, attacker = map(story.name, (event.actor, event.ward, event.attacker))
    return f"{_round(story, event.round)}{ally} steps between {attacker} and {ward}."


@d6.tells(events.Clashed)
def _clashed(clash: events.Clashed, story: Story) -> str:
    actor, target = story.name(clash.actor), story.name(clash.target)
    high, low = max(clash.total, clash.against), min(clash.total, clash.against)
    winner, loser = (actor, target) if clash.total > clash.against else (target, actor)
    if clash.opposing and high == low:
        told = f"{actor} and {target} tie on {high}"
    elif clash.opposing:
        told = f"{winner} beats {loser}, {high} to {low}"
    elif clash.total > clash.against:
        told = f"{actor} catches {target} off guard, {high} to {low}"
    else:
        told = f"{target} shrugs off {actor}, {high} to {low}"
    if clash.damage:
        told += f"; {loser} is down to {health_left(story, clash.loser)}"
    elif clash.out_of_reach:
        told += ", but cannot get close"
    elif clash.afterimage:
        told += ", but hits only an afterimage"
    return f"{_round(story, clash.round)}{told}."


@d6.tells(events.ConflictEnded)
def _ended(event: events.ConflictEnded, story: Story) -> str:
    kind, rounds = conflict(story.before).kind, d6.state(story).rounds
    ours, theirs = sides(story.before)
    winners = {"won": ours, "lost": theirs, "undecided": []}[event.result]
    if not winners:
        return f"The {kind} ends in a standstill after {counted(rounds, 'round')}."
    return victory(story, winners, kind, rounds)


@d6.tells(events.Healed)
def _healed(event: events.Healed, story: Story) -> str:
    return f"{story.name(event.actor)} is back to {health(story, event.actor)} health."


@d6.tells(events.Hurt)
def _hurt(event: events.Hurt, story: Story) -> str:
    left = health(story, event.actor)
    return f"{story.name(event.actor)} takes {event.by}, and is down to {left}."
