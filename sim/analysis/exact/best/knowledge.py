"""What a chooser has to go on: the table, the locals of the script that asks, and their own deeds."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from forklore.events.values import FrozenMap, replace
from forklore.sim.analysis.exact.best.objective import NoBestPlay
from forklore.sim.engine.chance.requests import ChoiceRequest, Request
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.step import Sees, Step
from forklore.sim.engine.core.watch import chooser_at
from forklore.sim.engine.core.world import CLOCK, World, sees_all
from forklore.sim.engine.language.strategy.sight import secrets_of
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.counts import Count, StandIn

T = TypeVar("T", bound=Hashable)

LOCAL = "$"
PASSES = "passes"
_OF_LOOPS = {f"{LOCAL}{name}" for name in (PASSES, "left", "members", "size", "turn")}


class Question(NamedTuple):
    """`site` is where the scenario asks it, or nothing if a system does."""

    purpose: str
    actor: str | None
    site: str
    options: tuple[str, ...]


class Knowledge(NamedTuple):
    """An information set: choices with the same one must be made alike. Its counts are wound back."""

    question: Question
    slices: tuple[Any, ...]
    at_hand: tuple[tuple[str, Any], ...]
    recalled: tuple[Any, ...]

    def world(self, like: World) -> World:
        return World(like.rules, dict(zip(like.slices, self.slices, strict=True)))


class Observer:
    def __init__(self, rules: Rulebook, counts: Sequence[Count]) -> None:
        self._sites = rules.strategy.sites
        self._counts = counts
        self._secrets_of = cache(partial(secrets_of, rules))
        self._parts: dict[Any, Any] = {}

    def knowledge(
        self, step: Step, request: ChoiceRequest, answered: Iterable[tuple[Request, Any]]
    ) -> Knowledge:
        """`answered` is what has been asked earlier in this step."""
        actor, (site, sees) = request.actor, step.facing
        if not sees_all(step, actor):
            raise NoBestPlay(
                f"{step.name(actor) if actor else 'whoever chooses'} cannot see every card at "
                f"{request.purpose}, and exact best play would peek",
                hint="use `forklore playtest`",
            )
        question = self._shared(Question(request.purpose, actor, site, tuple(request.options)))
        found = ((count.path, paths.at(step, count.path)) for count in self._counts)
        numbers = {at: _wound(one) for at, one in found if type(one) is StandIn}
        slices = dict(paths.having(step, numbers).slices)
        frames = tuple([self._as_seen(frame, actor) for frame in slices[CLOCK].under_way])
        slices[CLOCK] = self._shared(replace(slices[CLOCK], under_way=frames))
        at_hand = self._shared(tuple(self._at_hand(question, sees))) if sees else ()
        # A system keeps what was just rolled to itself, where a script has a name for it.
        recalled = (
            seen
            for asked, seen in answered
            if not site or (asked.actor == actor and (actor or type(asked) is ChoiceRequest))
        )
        return Knowledge(question, tuple(slices.values()), at_hand, tuple(recalled))

    def _as_seen(self, frame: Frame, actor: str | None) -> Frame:
        """What is at hand in a script that someone else is playing may be their secret."""
        place = str(frame.arguments.get("script"))
        is_own = actor and frame.scope.get(chooser_at(place)) == actor
        secrets = self._secrets_of(place) if is_own else ()

        def shown(
            values: FrozenMap[str, Any], is_plain: Callable[[str], bool]
        ) -> FrozenMap[str, Any]:
            return FrozenMap(
                {
                    name: value
                    for name, value in values.items()
                    if (is_own or is_plain(name)) and not _is_among(name, secrets)
                }
            )

        arguments = shown(frame.arguments, lambda name: name[0] != LOCAL or is_of_a_loop(name))
        return replace(frame, arguments=arguments, scope=shown(frame.scope, ROLES.__contains__))

    def _at_hand(self, question: Question, sees: Sees) -> Iterator[tuple[str, Any]]:
        """A system may tell of each option, and only what holds for them all is kept."""
        if not question.site:
            first, *others = map(sees, question.options)
            yield from (one for one in first.items() if all(one in it.items() for it in others))
            return
        site = self._sites[question.site]
        secrets, member = self._secrets_of(site.place), site.member and site.member.name
        in_scope = {variable.name for variable in site.variables.values()}
        for name, value in sees(question.options[0]).items():
            is_shown = (
                name[0] not in (LOCAL, "#") or _is_among(name, in_scope) or is_of_a_loop(name)
            )
            if is_shown and name != member and not _is_among(name, secrets):
                yield name, _wound(value)

    def _shared(self, part: T) -> T:
        """An equal one that is in use already. There may be a million to keep."""
        shared: T = self._parts.setdefault(part, part)
        return shared


def is_of_a_loop(name: str) -> bool:
    return name.partition("#")[0] in _OF_LOOPS


def _is_among(name: str, names: Collection[str]) -> bool:
    """A named roll has a local for each of its readings."""
    return name in names or name.partition(".")[0] in names


def _wound(value: Any) -> Any:
    return value.value - value.count.excess(value.value) if type(value) is StandIn else value
