"""Answers from a seed and the policies, unless a log or a person has another."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from forklore.sim.engine import luck
from forklore.sim.engine.requests import Answered, Request

if TYPE_CHECKING:
    from forklore.sim.engine.step import Step

Asker: TypeAlias = tuple[str | None, str]
"""An actor and a purpose."""


class Key(NamedTuple):
    """Which request this is, in terms that mean the same on every branch."""

    day: int
    actor: str | None
    purpose: str
    earlier: int


Outside: TypeAlias = Callable[[Key, Request], Answered | None]
"""Answers that do not come from the seed. None leaves a request to it."""


class Dealer:
    """`counts` says how many requests each asker has made on `day`, whoever answered them."""

    def __init__(self, seed: int, day: int = 1, counts: Mapping[Asker, int] | None = None) -> None:
        self.day = day
        self.counts = dict(counts or {})
        self.outside: Outside | None = None
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        self.seed = seed
        self._key = luck.seed_key(seed)
        self._streams: dict[Asker, int] = {}

    def count(self, day: int, asker: Asker) -> int:
        """Note a request, and say how many came before it."""
        if day != self.day:
            self.day, self.counts = day, {}
        earlier = self.counts.get(asker, 0)
        self.counts[asker] = earlier + 1
        return earlier

    def luck(self, key: Key) -> int:
        stream = luck.stream(self._key, key.actor, key.purpose)
        return int(luck.request_key(stream, key.day, key.earlier))

    def answer(self, step: "Step", request: Request) -> Any:
        day, asker = step.day, (request.actor, request.purpose)
        earlier = self.count(day, asker)
        answered = self.outside(Key(day, *asker, earlier), request) if self.outside else None
        if answered is None:
            stream = self._streams.get(asker)
            if stream is None:
                stream = self._streams[asker] = luck.stream(self._key, *asker)
            answered = request.by_luck(luck.request_key(stream, day, earlier))
        step.events.append(answered[0])
        return answered[1]
