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
        self._streams = _Streams(seed)

    def luck(self, key: Key) -> int:
        return int(luck.request_key(self._streams[key.actor, key.purpose], key.day, key.earlier))

    def answer(self, step: "Step", request: Request) -> Any:
        day, asker = step.day, (request.actor, request.purpose)
        if day != self.day:
            self.day, self.counts = day, {}
        earlier = self.counts.get(asker, 0)
        self.counts[asker] = earlier + 1
        answered = self.outside and self.outside(Key(day, *asker, earlier), request)
        event, seen = answered or request.by_luck(
            luck.request_key(self._streams[asker], day, earlier)
        )
        step.events.append(event)
        return seen


class _Streams(dict[Asker, int]):
    """Each asker's luck under one seed, worked out when first needed."""

    def __init__(self, seed: int) -> None:
        self._key = luck.seed_key(seed)

    def __missing__(self, asker: Asker) -> int:
        self[asker] = stream = int(luck.stream(self._key, *asker))
        return stream
