"""The dealer answers each request from the seed or a policy, unless a log or a person does."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

from forklore.events.envelope import Event
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.requests import Answered, ChoiceRequest, Request

Asker: TypeAlias = tuple[str | None, str]
"""An actor and a purpose."""


class Asking(Protocol):
    """The step that makes a request."""

    events: list[Event]

    @property
    def day(self) -> int: ...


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
        return luck.request_key(self._streams[key.actor, key.purpose], key.day, key.earlier)

    def answer(self, step: Asking, request: Request) -> Any:
        day, asker = step.day, (request.actor, request.purpose)
        if day != self.day:
            self.day, self.counts = day, {}
        earlier = self.counts.get(asker, 0)
        self.counts[asker] = earlier + 1
        answered = self.outside and self.outside(Key(day, *asker, earlier), request)
        if not answered:
            # A policy that has made up its mind needs no luck, and luck is not free to work out.
            is_settled = type(request) is ChoiceRequest and type(request.policy) is str
            key = 0 if is_settled else luck.request_key(self._streams[asker], day, earlier)
            answered = request.by_luck(key)
        event, seen = answered
        step.events.append(event)
        return seen


class _Streams(dict[Asker, int]):
    """Each asker's luck under one seed, worked out when first needed."""

    def __init__(self, seed: int) -> None:
        self._key = luck.seed_key(seed)

    def __missing__(self, asker: Asker) -> int:
        self[asker] = stream = luck.stream(self._key, *asker)
        return stream
