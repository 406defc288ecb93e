"""Imported rolls and notes whose log does not say whether they were secret, and what the table has said."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.events.storage.history import History
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.words import some
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.blocks.basics.players import RolledOpenly, is_alias

UNMARKED = {"foundry-text": "Foundry's text log", "fantasy-grounds": "Fantasy Grounds' log"}
"""The kinds of log that have secret rolls, and do not say which they are."""

PLAYERS = "players"
"""Among those who rolled openly, it stands for every name so far that is no game master's."""

OPEN = "@"
"""An imported note has it in its row if it is known to be no whisper."""

_GAME_MASTER = re.compile(r"(?i)\b(gm|dm|(game|dungeon) ?master|keeper|referee|narrator)\b")
_TOWER = re.compile(r"(Tower|Gm)(:|$)")


class NobodyHasSaid(ForkloreError):
    """Something for sharing would hold rolls that may or may not have been secret."""

    def __init__(self, history: History, source: str) -> None:
        rolls = (one for one in unmarked_rolls(history) if imported.source_of(one) == source)
        players = players_among(rollers(rolls))
        branch = ["--branch", history.branch] * (history.branch != MAIN)
        command = ["forklore", "record", str(history.file.path), "rolled-openly", *branch]
        say = f'who never rolled in secret: `{shlex.join(command)} aliases="Ana, Bo"`'
        if source in UNMARKED:
            cause = f"{UNMARKED[source]} does not say which rolls were secret"
            hint = f"Say {say}" + f", or `aliases={PLAYERS}` for {some(players)}" * bool(players)
        else:
            cause = "an earlier release imported a file without noting which rolls were secret"
            hint = f"Import that file again, or if it is gone, say {say}"
        super().__init__(
            f"{cause}, so this could give one away.",
            hint=f"{hint}. For your own eyes, add --with-secrets.",
        )


def mark_of(roll: Mapping[str, Any]) -> bool | None:
    """Whether the imported roll with these arguments was secret. None if its log does not say."""
    if "secret" in roll:
        return bool(roll["secret"])
    source = imported.source_of(roll)
    if source == "fantasy-grounds" and _TOWER.match(roll.get("purpose", "")):
        return True  # release 1.1 kept the dice tower's mark only as a purpose
    return None


def unmarked_rolls(history: History) -> list[dict[str, Any]]:
    """The arguments of each."""
    requests = (one.plain for one in history.of_type(ActionRequested.event_type))
    rolls = (
        one["arguments"] for one in requests if one["action"] == imported.ACTION and one["row"]
    )
    return [roll for roll in rolls if mark_of(roll) is None]


def may_be_whisper(action: str, row: str | None) -> bool:
    """Whether it is a note that an earlier release imported, since those kept a whisper as any other."""
    return action == "note" and row is not None and OPEN not in row


def rollers(rolls: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(roll["who"] for roll in rolls if roll.get("who")))


def players_among(names: Iterable[str]) -> list[str]:
    """A name with a * is left out, since as an alias it would stand for other names too."""
    return [name for name in names if not (_GAME_MASTER.search(name) or "*" in name)]


def is_among(name: str, aliases: Iterable[str]) -> bool:
    return any(is_alias(name, alias) for alias in aliases)


def statement(aliases: Iterable[str], rolls: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    """The arguments of `rolled-openly`, for these unmarked rolls.

    Names and logs are spelt out, so that it vouches for no monster or other log that comes later.
    """
    names: list[str] = []
    for alias in aliases:
        if alias.casefold() != PLAYERS:
            names.append(alias)
        elif players := players_among(rollers(rolls)):
            names += players
        else:
            raise ForkloreError("no player has a roll that may have been secret")
    sources = sorted(set(map(imported.source_of, rolls)))
    return {"aliases": list(dict.fromkeys(names))} | ({"sources": sources} if sources else {})


def said_open(history: History, source: str) -> list[str] | None:
    """The aliases that were last said to have rolled openly in this kind of log, if any were."""
    for said in reversed(list(history.of_type(RolledOpenly.event_type))):
        sources = history.opener_of(said.seq).plain.get("arguments", {}).get("sources")
        if not sources or source in sources:
            return list(said.plain["aliases"])
    return None
