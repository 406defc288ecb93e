"""A game at a step boundary, as JSON: for snapshots, and for sending to a worker."""

from collections.abc import Iterable
from typing import Any

from forklore.events.codec import from_plain, to_text
from forklore.events.envelope import Event
from forklore.events.json_text import from_json
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.engine.core.clock import SettingsChanged
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.systems.plugins import fingerprint

SNAPSHOT_EVERY = 1000
_LARGE = 100_000  # characters, which is about what so many events take


class Snapshotter:
    """Picks the steps after which a state is worth keeping."""

    def __init__(self, first: Rulebook) -> None:
        self._first = first
        self._every = SNAPSHOT_EVERY

    def state_after(
        self, game: Game | Cursor, before: int, after: int, events: Iterable[Event | None]
    ) -> str | None:
        """The state to save after the step from `before` to `after`, or None if none is due."""
        # A change of settings is as slow to project as a thousand other events.
        has_new_rules = SettingsChanged in map(type, events)
        if not (has_new_rules or self._is_due(before, after)):
            return None
        state = save_state(self._first, game.world, game.progress)
        # A large world is kept less often, so that snapshots never outgrow the events between them.
        self._every = SNAPSHOT_EVERY << (len(state) // _LARGE).bit_length()
        return state if has_new_rules or self._is_due(before, after) else None

    def _is_due(self, before: int, after: int) -> bool:
        return after // self._every > before // self._every


def save_state(first: Rulebook, world: World, progress: Progress) -> str:
    """Of the settings, it keeps only the tables that have changed since `first`."""
    rules = world.rules
    changed = () if rules is first else rules.data.items()
    state = {
        "code": fingerprint(Rulebook.of(rules).systems),
        "tables": {key: table for key, table in changed if first.data.get(key) != table},
        "slices": world.slices,
        "progress": progress,
    }
    return to_text(state)


def load_state(first: Rulebook, text: str) -> tuple[World, Progress]:
    """Raises one of the codec's `MISREAD` if today's code did not write it."""
    state: dict[str, Any] = from_json(text)
    rules = first.with_tables(state["tables"]) if state["tables"] else first
    if state["code"] != fingerprint(rules.systems):
        raise ValueError("other code projected this state")
    kinds = {system.name: system.state_type for system in rules.systems}
    slices = {name: from_plain(state["slices"][name], kinds[name]) for name in rules.start.slices}
    return World(rules, slices), from_plain(state["progress"], Progress)
