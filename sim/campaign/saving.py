"""A game at a step boundary, as JSON: for snapshots, and for sending to a worker."""

from typing import Any

from forklore.events.codec import from_plain, to_text
from forklore.events.json_text import from_json
from forklore.sim.engine.game import Progress
from forklore.sim.engine.rules import Rules
from forklore.sim.engine.world import World

SNAPSHOT_VERSION = "1"
"""Raise it when a projection changes, so that snapshots from before are passed over."""


def save_state(first: Rules, world: World, progress: Progress) -> str:
    """Of the settings, it keeps only the tables that have changed since `first`."""
    rules = world.rules
    changed = () if rules is first else rules.data.items()
    state = {
        "versions": rules.versions,
        "tables": {key: table for key, table in changed if first.data.get(key) != table},
        "slices": world.slices,
        "progress": progress,
    }
    return to_text(state)


def load_state(first: Rules, text: str) -> tuple[World, Progress]:
    """Raises one of the codec's `MISREAD` if today's rules did not write it."""
    state: dict[str, Any] = from_json(text)
    rules = first.with_tables(state["tables"]) if state["tables"] else first
    if state["versions"] != dict(rules.versions):
        raise ValueError("other rules projected this state")
    kinds = {system.name: system.state_type for system in rules.systems}
    slices = {name: from_plain(state["slices"][name], kinds[name]) for name in rules.start.slices}
    return World(rules, slices), from_plain(state["progress"], Progress)
