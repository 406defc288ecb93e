"""What a game master does by hand: end the day, add a character, change a stat or a setting."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from forklore.sim.engine.config.paths import fold, with_changes
from forklore.sim.engine.core.actions import Paused
from forklore.sim.engine.kit import (
    MAX_DAYS,
    About,
    Actor,
    Formula,
    Outcome,
    Refused,
    Rulebook,
    Step,
    suggest,
)
from forklore.sim.engine.language.scripts import play_script
from forklore.sim.engine.loading.changes import (
    language_asked,
    require_same_shape,
    settings_change,
    with_table,
)
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.play.next_step import end_day, ending
from forklore.sim.systems.blocks.basics.rules import basics
from forklore.sim.systems.blocks.characters.events import CharacterJoined
from forklore.sim.systems.blocks.characters.state import characters, member


@basics.action("end-day", for_people=True)
def end_days(step: Step, days: Annotated[int, About("how many", 1, MAX_DAYS)] = 1) -> Outcome:
    """Play what is due, such as the trackers' rolls, and then the daily reset."""
    if step.clock.under_way:
        raise Refused(
            "a long action is under way", hint="finish it with `forklore play`, or undo it"
        )
    return _end_days(step, days)


def _end_days(step: Step, days: int) -> Outcome:
    for left in range(days, 0, -1):
        outcome: Outcome = None
        schedule, clock = Rulebook.of(step).schedule, step.clock
        for script in schedule.due:
            is_begun = clock.script == script.place
            entry, member = (clock.entry, clock.member) if is_begun else (0, 0)
            if not schedule.has_passed(script, clock):
                outcome = step.then(
                    outcome, play_script, script=script.place, entry=entry, member=member
                )
        if isinstance(outcome, Paused):
            return step.then(outcome, _finish_day, left=left)
        if not _reset(step):
            break
    return None


@basics.stage("end-day")
def _finish_day(step: Step, _: bool | None, left: int) -> Outcome:
    return _end_days(step, left - 1) if _reset(step) else None


def _reset(step: Step) -> bool:
    """False once the campaign is over, whether before the reset or by it."""
    if not ending(step):
        end_day(step)
    return not ending(step)


@basics.action("set", for_people=True)
def set_settings(step: Step, /, **settings: Any) -> None:
    """Change settings from here on, each by its dotted path: set days=60."""
    if not settings:
        raise Refused("name a setting and its value", hint="as in: set days=60")
    change = settings_change(Rulebook.of(step), settings, language_asked(step), at_table=True)
    require_same_shape(step, change)
    step.emit(change)


@basics.action("change-stat", passive=True, for_people=True)
def change_stat(
    step: Step, actor: Actor, stat: str, by: Annotated[int, About("negative to take away")]
) -> None:
    """Raise or lower a number on a character's sheet, from here on."""
    kind, rules = member(step, actor).kind, Rulebook.of(step)
    if kind != actor:
        raise Refused(
            f"every '{kind}' shares one sheet",
            hint=f"`set characters.{kind}...` changes them all, "
            "and a counter with per=character is each one's own",
        )
    table = characters.settings(step)
    own = f"characters.{kind}."
    # A stat that only others list is 0.
    sheet: dict[str, object] = {f"stats.{name}": 0 for one in table.values() for name in one.stats}
    sheet |= {
        path.removeprefix(own): value
        for path, value, field in rules.each_setting()
        if path.startswith(own) and not field.about.starting and type(value) is int
    }
    sheet |= {f"stats.{name}": value for name, value in table[kind].stats.items()}
    paths = {fold(path.removeprefix("stats.")): path for path in sheet}
    if stat in rules.settings["counters"]:
        raise Refused(f"'{stat}' is a counter", hint=f"write: change counter={stat} by={by}")
    if not (path := paths.get(fold(stat))):
        raise Refused(f"nobody has a stat '{stat}'{suggest(stat, paths)}")
    if not isinstance(now := sheet[path], int):
        raise Refused(
            f"{step.name(actor)}'s {stat} is no plain number",
            hint=f"write it anew: set {own}{path}=...",
        )
    set_settings(step, **{own + path: now + by})


@basics.action("guest-roll", for_people=True)
def guest_roll(
    step: Step,
    who: Annotated[str, About("any name")],
    expression: Formula,
    purpose: Annotated[str, About("what the roll is for")] = "roll",
) -> None:
    """Someone who has no sheet rolls dice, for the record."""
    step.roll(expression, purpose, who)


@basics.action("add-character", for_people=True)
def add_character(step: Step, /, **sheet: Any) -> None:
    """Someone new joins, with any keys of a character's table: id=cy name=Cy stats.boldly=2."""
    offered = {INCLUDE: sheet.pop(INCLUDE)} if INCLUDE in sheet else {}
    key, change = new_table(step, "characters", sheet, ("id", "actor", "character"))
    changed, new_rules = with_table(step, offered | change)
    newcomers = {
        actor: one for actor, one in characters.state(changed.start).items() if one.kind == key
    }
    step.emit(new_rules)
    for actor, one in newcomers.items():
        step.emit(CharacterJoined(actor, key, one.name, one.side, one.level))


def new_table(
    step: Step, things: str, given: Mapping[str, Any], id_keys: tuple[str, ...]
) -> tuple[str, dict[str, Any]]:
    named = re.sub(r"\W+", "_", str(given.get("name", ""))).strip("_").lower()
    key = next((str(given[word]) for word in id_keys if word in given), named)
    if not key or "." in key:
        raise Refused("give it a key of letters and digits, as in id=cy")
    if key.casefold() in map(str.casefold, step.rules.data.get(things, ())):
        raise Refused(f"[{things}] has a '{key}' already; give another id")
    table = with_changes({}, {word: value for word, value in given.items() if word not in id_keys})
    return key, {f"{things}.{key}": table}
