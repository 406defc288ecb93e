"""Runehack, in words."""

from forklore.sim.engine.kit import Story, counted, listed
from forklore.sim.systems.blocks.characters.events import LevelGained
from forklore.sim.systems.blocks.narration import says
from forklore.sim.systems.games.runehack import events, sheets
from forklore.sim.systems.games.runehack.state import runehack

_ACTIVITIES = {
    "sleep": "sleeps",
    "work": "goes to work",
    "mission": "goes on a mission",
    "research": "does some research",
    "social": "pays a social call",
}

says(runehack, events.Rerolled, "{actor} gets only {total}, and spends a hunch to reroll.")
says(runehack, events.BodyLost, "{actor}'s body is wrecked, but its pilot is safe far away.")


def _words(key: str) -> str:
    return key.replace("_", " ")


@runehack.tells(events.Checked)
def _checked(event: events.Checked, story: Story) -> str:
    by_height = event.style == "height"
    how = [] if by_height else [event.style.capitalize()]
    how += [f"with {event.edge}"] if event.edge else []
    why = "" if event.purpose == "check" else f" to {_words(event.purpose)}"
    return (
        f"{story.name(event.actor)} {'passes' if event.passed else 'fails'} "
        f"{event.attribute.capitalize()}{why}{' (' + ', '.join(how) + ')' if how else ''}: "
        f"{event.total} against {'Height ' * by_height}{event.against}."
    )


@runehack.tells(events.Sensed)
def _sensed(event: events.Sensed, story: Story) -> str:
    whom = story.name(event.target) if event.target else "someone"
    return f"{story.name(event.actor)} senses {whom} through the ground."


@runehack.tells(events.Guessed)
def _guessed(event: events.Guessed, story: Story) -> str:
    answer = "yes" if event.true else "no"
    return f'{story.name(event.actor)} has a hunch: "{event.guess}". The answer is {answer}.'


@runehack.tells(events.ActivitySpent)
def _activity(event: events.ActivitySpent, story: Story) -> str:
    return f"{story.name(event.actor)} {_ACTIVITIES[event.kind]}."


@runehack.tells(events.DietBegan)
def _diet_began(event: events.DietBegan, story: Story) -> str:
    return f"{story.name(event.actor)} eats only {_words(event.diet)} until day {event.until}."


@runehack.tells(events.DietTookHold)
def _diet_took_hold(event: events.DietTookHold, story: Story) -> str:
    return f"{story.name(event.actor)} takes on the trait of the {_words(event.diet)}."


@runehack.tells(LevelGained)
def _fitted(event: LevelGained, story: Story) -> str | None:
    had = sheets.components(story.before, event.actor)
    new = [_words(key) for key in sheets.components(story, event.actor) if key not in had]
    return f"{story.name(event.actor)} is fitted with the {listed(new)}." if new else None


@runehack.tells(events.PillarRaised)
def _pillar_raised(event: events.PillarRaised, story: Story) -> str:
    actor, name = event.actor, event.attribute
    also = f", and {name.capitalize()} to {sheets.score(story, actor, name)}" if name else ""
    rank = sheets.rank(story, actor, event.pillar)
    return f"{story.name(actor)} raises {event.pillar} to {rank}{also}."


@runehack.tells(events.RunBegan)
def _run_began(event: events.RunBegan, story: Story) -> str:
    course = runehack.settings(story).freerunning.courses[event.course]
    return f"{story.name(event.actor)} sets off across {course.name or _words(event.course)}."


@runehack.tells(events.AreaReached)
def _area_reached(event: events.AreaReached, story: Story) -> str:
    area = runehack.settings(story).freerunning.courses[event.course].areas[event.area]
    verb = "struggles through to" if event.slowly else "reaches"
    where = area.name or f"the {_words(event.area)}"
    chores = f", with {counted(area.acts, 'act')} to spend there" if area.acts else ""
    return f"Turn {event.turn}: {story.name(event.actor)} {verb} {where}{chores}."


@runehack.tells(events.Ambushed)
def _ambushed(event: events.Ambushed, story: Story) -> str:
    return f"{story.name(event.actor)} is ambushed, and loses {counted(event.acts, 'act')}."


@runehack.tells(events.RunEnded)
def _run_ended(event: events.RunEnded, story: Story) -> str:
    name, turns = story.name(event.actor), counted(event.turns, "turn")
    return {
        "arrived": f"{name} makes it in {turns}.",
        "late": f"{name} is out of time after {turns}.",
        "blocked": f"{name} finds no way through.",
        "stopped": f"{name}'s run is cut short.",
    }[event.ending]


@runehack.tells(events.HackBegan)
def _hack_began(event: events.HackBegan, story: Story) -> str:
    return f"{story.name(event.actor)} starts to hack through {counted(event.layers, 'layer')}."


@runehack.tells(events.HackEnded)
def _hack_ended(event: events.HackEnded, story: Story) -> str:
    name, left = story.name(event.actor), counted(event.layers_left, "layer")
    return {
        "in": f"{name} is in.",
        "late": f"{name} is out of time, with {left} to go.",
        "locked out": f"{name} is locked out, with {left} to go.",
        "stopped": f"{name}'s hack is cut short.",
    }[event.ending]
