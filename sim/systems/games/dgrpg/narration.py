"""Minions' tasks, wounds and fights, in words."""

from forklore.sim.engine.kit import Story, counted, listed
from forklore.sim.systems.blocks.narration import says
from forklore.sim.systems.games.dgrpg import events
from forklore.sim.systems.games.dgrpg.settings import ATTRIBUTES
from forklore.sim.systems.games.dgrpg.state import dgrpg, minion, name, sheet
from forklore.sim.systems.games.dgrpg.vigour import is_frenzied

_RESULTS = {"success": "succeeds", "cost": "succeeds at a cost", "failure": "fails"}
_CONDITIONS = {
    "cowed": "is cowed",
    "hidden": "lies in ambush",
    "armoured": "straps on borrowed armour",
    "bolstered": "is bolstered",
    "weakened": "is weakened",
    "out": "goes down",
    "dead": "dies",
}
_VERDICTS = {"won": "is won", "lost": "is lost", "drawn": "is broken off"}

says(dgrpg, events.BlameShifted, "{target} takes the blame.")
says(dgrpg, events.Haggled, "{actor} haggles {goods} out of {target}.")
says(dgrpg, events.Healed, "{actor} now has {vigour} Vigour.")


def _names(story: Story, fighters: tuple[str, ...]) -> str:
    return listed([name(story, who) for who in fighters])


def _vigour_left(story: Story, who: str) -> str:
    snaps = is_frenzied(story, who) and not is_frenzied(story.before, who)
    frenzy = f" {name(story, who)} flies into a frenzy." if snaps else ""
    return f"{minion(story, who).vigour} Vigour left.{frenzy}"


@dgrpg.tells(events.MinionGenerated)
def _generated(event: events.MinionGenerated, story: Story) -> str:
    calling = sheet(story, event.actor).minion_class
    what = f" is a {calling.capitalize()} ({', '.join(event.specialities)})" if calling else ""
    scores = (f"{one.upper()} {score}" for one, score in zip(ATTRIBUTES, event.scores, strict=True))
    return f"{story.name(event.actor)}{what}: {', '.join(scores)}; Vigour {event.vigour}."


@dgrpg.tells(events.TaskTried)
def _tried(event: events.TaskTried, story: Story) -> str:
    what = f"to {event.to}" if event.to else "a task"
    numbers = f"{event.attribute.upper()} {event.total} against {event.over}"
    return f"{name(story, event.actor)} tries {what}, and {_RESULTS[event.result]} ({numbers})."


@dgrpg.tells(events.SpellCast)
def _cast(event: events.SpellCast, story: Story) -> str | None:
    # The task that follows a blast or a weakening tells of it.
    does = {"bolster": "chants a hex", "utility": "mutters a handy spell"}.get(event.spell)
    return does and f"{name(story, event.actor)} {does}."


@dgrpg.tells(events.Harmed)
def _harmed(event: events.Harmed, story: Story) -> str:
    cause = f" from {event.cause}" if event.cause else ""
    left = _vigour_left(story, event.actor)
    return f"{name(story, event.actor)} takes {event.damage} damage{cause}: {left}"


@dgrpg.tells(events.InitiativeSettled)
def _ordered(event: events.InitiativeSettled, story: Story) -> str:
    return f"Initiative: {', '.join(name(story, who) for who in event.order)}."


@dgrpg.tells(events.FightBegan)
def _began(event: events.FightBegan, story: Story) -> str:
    party, quarter = _names(story, event.party), ", with no quarter" * event.deadly
    if not event.foes:  # they are all extras, who are about to burst in
        return f"{party} face{'s' * (len(event.party) == 1)} a fight{quarter}."
    return f"A fight{quarter}: {party} against {_names(story, event.foes)}."


@dgrpg.tells(events.ExtraJoined)
def _joined(event: events.ExtraJoined, story: Story) -> str:
    does = "bursts in" if event.kind else "is shoved to the front"
    return f"{event.name} {does} (level {event.level}, Vigour {event.vigour})."


@dgrpg.tells(events.TurnBegan)
def _turn(event: events.TurnBegan, story: Story) -> str | None:
    before = dgrpg.state(story.before).fight
    is_new = before and (before.round != event.round or not before.turn)
    return f"Round {event.round}." if is_new else None


@dgrpg.tells(events.Attacked)
def _attacked(event: events.Attacked, story: Story) -> str:
    who, whom = name(story, event.actor), name(story, event.target)
    if event.shielding:
        whom += f", who shields {name(story, event.shielding)}"
    numbers = f"({event.total} against {event.over})"
    if event.damage:
        verb = "ambushes" if "hidden" in minion(story.before, event.actor).conditions else "hits"
        left = _vigour_left(story, event.target)
        return f"{who} {verb} {whom} {numbers} for {event.damage}: {left}"
    if event.afterimage:
        return f"{who} swings at {whom} {numbers}, and hits only an afterimage."
    if event.damage is None:
        return f"{who} misses {whom} {numbers}."
    return f"{who} hits {whom} {numbers}, and does no harm."


@dgrpg.tells(events.ConditionGained)
def _affected(event: events.ConditionGained, story: Story) -> str:
    return f"{name(story, event.actor)} {_CONDITIONS[event.condition]}."


@dgrpg.tells(events.FoughtOn)
def _fought_on(event: events.FoughtOn, story: Story) -> str:
    return f"{name(story, event.actor)} fights on, at the risk of death."


@dgrpg.tells(events.FightEnded)
def _ended(event: events.FightEnded, story: Story) -> str:
    seconds = counted(event.rounds * dgrpg.settings(story).combat.round_seconds, "second")
    return f"The fight {_VERDICTS[event.verdict]} in {counted(event.rounds, 'round')} ({seconds})."
