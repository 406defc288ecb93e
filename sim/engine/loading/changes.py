"""Changing settings in mid-campaign."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from forklore.events.json_text import from_json
from forklore.events.values import FrozenMap, freeze
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.versions import LATEST
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.clock import ActionRequested, SettingsChanged
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook

_ADVICE = "so it can no longer apply; start a new campaign with it instead"


def settings_change(
    rules: Rulebook, changes: Mapping[str, Any], language: int = LATEST, at_table: bool = False
) -> SettingsChanged:
    """The event for a change. One that would touch a starting value is refused."""
    changes = rules.to_log(changes)
    changed = rules.changed(changes, language, at_table)
    before = {path: stored(value) for path, value, _ in rules.each_setting()}
    only_lasting = True
    for path, value, (_, _, about) in changed.each_setting():
        if path not in before or before[path] != stored(value):
            only_lasting = only_lasting and about.lasting
            if about.starting and path in before:
                raise Refused(f"{path} is a starting value, {_ADVICE}")
    # A system need not mark its starting values: any that alters how it starts is one.
    for system in () if only_lasting else changed.systems:
        if _starts_otherwise(system, rules, changed):
            raise Refused(f"{', '.join(changes)} alters how [{system.name}] starts, {_ADVICE}")
    return change_to(rules, changed, changes, language)


@lru_cache(maxsize=8)
def change_again(rules: Rulebook, changes: str, language: int) -> SettingsChanged:
    """For logged changes, as JSON, which every future of a branch makes again."""
    return settings_change(rules, from_json(changes), language, at_table=True)


def _starts_otherwise(system: System[Any, Any], rules: Rulebook, changed: Rulebook) -> bool:
    setup = list(system.setup.run(changed))
    if system not in rules.systems:
        return bool(setup)
    state, other = (one.start.slices.get(system.name) for one in (rules, changed))
    return state != other or setup != list(system.setup.run(rules))


def require_same_shape(view: View, change: SettingsChanged) -> None:
    """A script that has paused can go on only if its new text has the same statements."""
    paused = {str(one.arguments.get("script")) for one in view.clock.under_way}
    for place in sorted(paused & view.rules.scripts.keys()):
        now = view.rules.scripts[place].program
        then = getattr(view.rules.with_tables(change.tables).scripts.get(place), "program", None)
        if (now and now.shape) != (then and then.shape):
            raise Refused(
                f"{place} is in the middle of being played, so only its numbers can change; "
                "change it at the start of a day",
                hint="for example, --at day:2",
            )


def change_to(
    rules: Rulebook, changed: Rulebook, changes: Mapping[str, Any], language: int
) -> SettingsChanged:
    tables = {key: value for key, value in changed.data.items() if rules.data.get(key) != value}
    return SettingsChanged(
        freeze(stored(changes)), FrozenMap(tables), changed.versions_in(language)
    )


def language_of(request: ActionRequested, rules: Rulebook) -> int:
    """The version of the language that a person's action was written in."""
    return request.language or rules.language


def with_table(step: Step, change: Mapping[str, Any]) -> tuple[Rulebook, SettingsChanged]:
    """The rules once a person's action has added a table, and the event for that."""
    rules, language = Rulebook.of(step), language_asked(step)
    change = rules.to_log(change)
    changed = rules.changed(change, language)
    return changed, change_to(rules, changed, change, language)


def language_asked(step: Step) -> int:
    """Of the person's action that opened this step."""
    request = next(one for one in step.events if isinstance(one, ActionRequested))
    return language_of(request, Rulebook.of(step))
