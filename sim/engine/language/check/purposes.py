"""Naming a script's rolls: the purpose that keys their luck, and the reason in the story."""

import re

from forklore.sim.engine.core.actions import home_of
from forklore.sim.engine.core.story import spaced
from forklore.sim.engine.language.names import NamedRules


class Purposes:
    """`action` begins each purpose. It has no position in it, so moving a script moves no luck."""

    def __init__(self, rules: NamedRules, place: str, text: str) -> None:
        table, *parts = place.split(".")
        home, action = home_of(place), rules.names.action_at(place)
        own = home and action and action.tables.get(home.table)
        named = (part for part in parts if not part.isdecimal() and part != "do")
        self.action = home.key if home and own else ".".join([table, *named])
        self._verb = (own.name or spaced(self.action)) if own else ""
        self._has_target = bool(own and re.search(r"\btarget\.|\{target\}", text))
        self._attempt: str | None = None

    def reason(self, stat: str, name: str) -> str:
        """An action's first roll is its attempt. Others are named for what they are assigned to."""
        has_target, self._has_target = self._has_target, False
        if not stat and (has_target or name == self._attempt):
            # It may be rolled in several ways: if(prone, 2d20kl, 1d20).
            self._attempt = name or None
            return f"to {self._verb} {{target}}"
        is_descriptive = len(name) > 1 and name not in ("by", "to")
        what = spaced(stat or name * is_descriptive) or self._verb
        return f"for {what}" if what else ""
