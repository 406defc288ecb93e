"""The few actions that a game does most, by its table's record and then by its own rules."""

from collections import Counter

from forklore.cli.web.explorer.fields import PLUMBING
from forklore.events.storage.history import History
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.actions import house

_MOST = 6
_LATEST = 2000  # events
_STAPLES = ("check", "issue-iou", "mission", "fight", "attack")
"""What a table does all the time, if its game has them, though a schedule seldom says so."""
_NEVER = ("note", "end-day", *PLUMBING)
_ANY_TABLES = ("roll", "mark")


def usual_actions(history: History, now: Cursor) -> list[str]:
    """In the order of their names, so that a button stays where the hand expects it."""
    rules = now.rules
    asked = history.of_type(ActionRequested.event_type, max(1, len(history) - _LATEST))
    recorded = Counter(one.plain["action"] for one in asked)
    has_cards = rules.settings["decks"] or rules.settings["tables"]
    called = Counter(action.name for one in rules.scripts.values() for action in one.actions())
    own = house.settings(now) if house.is_on(now) else {}
    ranked = (
        *(name for name, _ in recorded.most_common()),
        *_STAPLES,
        *["draw"] * bool(has_cards),
        *(action.name for action in rules.top_level.schedule.actions() if action.name in own),
        *sorted(own, key=lambda name: -called[name]),
        *_ANY_TABLES,
    )
    known = (name for name in dict.fromkeys(ranked) if name not in _NEVER)
    owners = rules.names.actions
    return sorted([name for name in known if "." in name or len(owners.get(name, ())) == 1][:_MOST])
