"""Changing settings in mid-campaign."""

from collections.abc import Mapping
from typing import Any

from forklore.events.values import FrozenMap, freeze
from forklore.sim.engine.clock import SettingsChanged
from forklore.sim.engine.reading import stored
from forklore.sim.engine.rules import Rules
from forklore.sim.engine.settings import Refused

_ADVICE = "so it can no longer apply; start a new campaign with it instead"


def settings_change(rules: Rules, changes: Mapping[str, Any]) -> SettingsChanged:
    """The event for a change. One that would touch a starting value is refused."""
    changed = rules.changed(changes)
    before = {path: stored(value) for path, value, _ in rules.each_setting()}
    for path, value, about in changed.each_setting():
        if about.starting and path in before and before[path] != stored(value):
            raise Refused(f"{path} is a starting value, {_ADVICE}")
    # A system need not mark its starting values: any that alters its first state is one.
    for name, start in rules.start.slices.items():
        if changed.start.slices.get(name) != start:
            raise Refused(f"{', '.join(changes)} alters how [{name}] starts, {_ADVICE}")
    for system in changed.systems:
        if list(system.setup.run(changed)) != list(
            system.setup.run(rules) if system in rules.systems else ()
        ):
            raise Refused(f"{', '.join(changes)} alters how [{system.name}] is set up, {_ADVICE}")
    return change_to(rules, changed, changes)


def change_to(rules: Rules, changed: Rules, changes: Mapping[str, Any]) -> SettingsChanged:
    tables = {key: value for key, value in changed.data.items() if rules.data.get(key) != value}
    return SettingsChanged(freeze(stored(changes)), FrozenMap(tables), changed.versions)
