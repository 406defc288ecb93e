"""Powers and checks, in words."""

from forklore.sim.engine.kit import Story, View
from forklore.sim.systems.blocks.characters.state import is_alive
from forklore.sim.systems.blocks.narration import says
from forklore.sim.systems.mechanics.mutation import events
from forklore.sim.systems.mechanics.mutation.rules import bend
from forklore.sim.systems.mechanics.mutation.state import minimum, mutants, mutation

says(mutation, events.AfterimageStruck, "The blow passes through {actor}'s afterimage.")


def _words(key: str) -> str:
    return key.replace("_", " ")


def title(story: View, power: str) -> str:
    return mutation.settings(story).powers[power].name or _words(power).capitalize()


@mutation.tells(events.IntensityRaised)
def _raised(event: events.IntensityRaised, story: Story) -> str:
    power = title(story, event.power)
    return f"{story.name(event.actor)} raises {power} to Intensity {event.intensity}."


@mutation.tells(events.IntensitySettled)
def _settled(event: events.IntensitySettled, story: Story) -> str | None:
    if not is_alive(story, event.actor):
        return None
    whose = f"{story.name(event.actor)}'s {title(story, event.power)}"
    if event.minimum == minimum(story.before, event.actor, event.power):
        return f"{whose} falls back to {event.minimum}."
    return f"{whose} will never again fall below {event.minimum}."


@mutation.tells(events.Checked)
def _checked(event: events.Checked, story: Story) -> str:
    name, stat = story.name(event.actor), _words(event.stat).capitalize()
    using = f", using {_words(event.ability)}" if event.ability else ""
    numbers = f"{event.die}{event.bonus:+} against {event.difficulty}{_bent(event, story)}"
    if event.task:
        verb = "manages" if event.success else "fails"
        return f"{name} {verb} to {event.task}{using} ({stat} {numbers})."
    return f"{name} {'passes' if event.success else 'fails'} a {stat} check{using} ({numbers})."


def _bent(event: events.Checked, story: Story) -> str:
    effect, level = bend(story, event.actor, event.stat)
    powers = mutation.settings(story).powers
    for key in mutants(story, event.actor).powers:
        if level and powers[key].effect_on(event.stat):
            return f", {effect} by {title(story, key)} {level}"
    return ""


@mutation.tells(events.AbilityLacked)
def _lacked(event: events.AbilityLacked, story: Story) -> str:
    task = event.task or "try"
    return f"{story.name(event.actor)} cannot {task} without {_words(event.ability)}."
