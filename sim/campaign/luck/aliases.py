"""Which names in a log are one player."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.campaign.stored.steps import arguments_of
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.blocks.basics.players import PlayerNamed, is_alias


class Aliases:
    """What is `given` now comes first; then what was recorded, the latest first; then the player
    whom the source names. Anyone else is a player by themselves.
    """

    def __init__(self, timeline: Timeline, view: View, given: Mapping[str, Iterable[str]]) -> None:
        named = (one.plain for one in timeline.history.of_type(PlayerNamed.event_type))
        recorded = [(alias, one["name"]) for one in named for alias in one["aliases"]]
        self._given = [
            (alias, player)
            for player, aliases in given.items()
            for alias in ([aliases] if isinstance(aliases, str) else aliases)
        ]
        self._claims = [*self._given, *reversed(recorded)]
        self._timeline = timeline
        self._view = view
        self._players: dict[tuple[str, str | None], str] = {}
        self._names: dict[str, None] = {}
        self._spellings: dict[str, str] = {}
        self._used: set[str] = set()

    def player_of(self, actor: str, account: str | None) -> str:
        if (actor, account) not in self._players:
            owner = account or self._accounts.get(self.character(actor))
            names = [name for name in (actor, self._view.name(actor), owner) if name]
            # A player's own name is theirs, without their saying so.
            claims = [*self._claims, *((player, player) for _, player in self._claims)]
            met = [claim for claim in claims if any(is_alias(name, claim[0]) for name in names)]
            self._names |= dict.fromkeys(names)
            self._used.update(alias for alias, _ in met)
            player = met[0][1] if met else self.character(owner or actor)
            if met:
                player = self._spellings.setdefault(player.casefold(), player)
            self._players[actor, account] = player
        return self._players[actor, account]

    def character(self, actor: str) -> str:
        """Someone who rolled by name before they had a sheet is the character of that name."""
        if actor in self._view.slices[CAST]:
            return actor
        return self._characters.get(actor.casefold(), actor)

    @cached_property
    def _characters(self) -> dict[str, str]:
        return _sole((self._view.name(key).casefold(), key) for key in self._view.slices[CAST])

    @cached_property
    def _accounts(self) -> dict[str, str]:
        """Who plays each character, for the rolls that do not say."""
        rolls = arguments_of(imported.ACTION, self._timeline.history)
        return _sole(
            (self.character(one.get("who") or ""), one["player"])
            for one in rolls
            if one.get("player")
        )

    def notes(self) -> Iterator[str]:
        """Notes on unused aliases, once every roll has been seen. One given just now is an error."""
        for alias, player in self._claims:
            if alias not in self._used:
                cause = f"nobody called '{alias}' has rolled{suggest(alias, self._names)}"
                if (alias, player) in self._given:
                    raise ForkloreError(cause)
                yield f"It is said to be {player}'s, but {cause}"


def _sole(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Without the keys that have several values."""
    distinct = set(pairs)
    values = Counter(key for key, _ in distinct)
    return {key: value for key, value in distinct if key and values[key] == 1}
