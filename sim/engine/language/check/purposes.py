"""What a script's rolls are for: as the luck is keyed, and as the story says it."""

import re

from forklore.sim.engine.language.names import Named

_OWN_ACTIONS = "actions"


class Wording:
    """`action` begins each purpose. It has no position in it, so moving a script moves no luck."""

    def __init__(self, rules: Named, place: str, text: str) -> None:
        table, *parts = place.split(".")
        own = rules.settings[table].get(parts[0]) if table == _OWN_ACTIONS else None
        named = (part for part in parts if not part.isdecimal() and part != "do")
        self.action = parts[0] if own else ".".join([table, *named])
        self._verb = (own.name or _spaced(self.action)) if own else ""
        self._aims = bool(own and re.search(r"\btarget\.|\{target\}", text))
        self._attempt: str | None = None

    def reason(self, stat: str, name: str) -> str:
        """An action's first roll is its attempt. Others are told by what they go into."""
        aims, self._aims = self._aims, False
        if not stat and (aims or name == self._attempt):
            # It may be rolled in several ways: if(prone, 2d20kl, 1d20).
            self._attempt = name or None
            return f"to {self._verb} {{target}}"
        is_telling = len(name) > 1 and name not in ("by", "to")
        what = _spaced(stat or name * is_telling) or self._verb
        return f"for {what}" if what else ""


def _spaced(key: str) -> str:
    return re.sub("[_-]", " ", key)
