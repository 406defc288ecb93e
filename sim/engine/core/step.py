"""A step: through it a rule reads the world, asks for rolls and choices, and emits events."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, TypeVar

from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError
from forklore.events.values import FrozenMap
from forklore.sim.dice.dice import Dice, Reading, dice
from forklore.sim.dice.syntax import MAX_NESTING, DiceError
from forklore.sim.engine.chance.requests import (
    MANY_OPTIONS,
    TOTAL,
    ChanceRequest,
    ChoiceRequest,
    DealRequest,
    Deck,
    DrawRequest,
    EvenOdds,
    Lottery,
    Request,
    RollRequest,
    even_lottery,
    lottery,
)
from forklore.sim.engine.core.actions import ROLES, Action, Outcome, Paused, Refused
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY, ActionSkipped, CapReached, Frame, Scope
from forklore.sim.engine.core.trail import Spot, Trail
from forklore.sim.engine.core.watch import circle_in
from forklore.sim.engine.core.world import Projection, View

T = TypeVar("T")

_YES_OR_NO = ("yes", "no")
_TOO_DEEP = f"actions nest deeper than the limit of {MAX_NESTING}"

Sees: TypeAlias = Callable[[str], Mapping[str, Any]]
"""What a chooser knows of an option, by the names that a strategy reads."""


class Answers(Protocol):
    """Where chance and choices come from. It is all that differs between playing and solving."""

    def answer(self, step: "Step", request: Request) -> Any: ...


class Rollable(Protocol):
    """A scenario's formula, whose dice may depend on the world."""

    def dice(self, view: View, scope: Scope, purpose: str) -> Dice: ...

    def placed(self, error: ForkloreError) -> ForkloreError: ...


class Looks:
    """How many members of lists have been looked at."""

    count = 0


class Step(Projection):
    """One step of a campaign, as a rule sees it.

    A `purpose` keys the luck of a request. It is a permanent name, such as "attack", with no
    setting, expression or serial number in it.
    """

    __slots__ = (
        "answers",
        "depth",
        "ended_in",
        "events",
        "facing",
        "looks",
        "reached",
        "refusals",
        "returned",
        "scope",
        "spent",
        "trail",
        "waiting",
        "witness",
    )

    def __init__(self, world: View, answers: Answers) -> None:
        super().__init__(world.rules, world.slices)
        self.answers = answers
        self.events: list[Event] = []
        self.scope: Scope = {}
        self.depth = 0
        self.spent = 0
        self.looks = Looks()
        self.returned: Any = None
        # For the scenario's rules: those that events have set off, and the last script's scope.
        self.waiting: list[Callable[[Step], None]] = []
        self.ended_in: Scope = self.scope
        self.refusals: dict[tuple[str, str], int] = {}
        # For playtests: the last choice's site and what is seen there, and the places played.
        self.facing: tuple[str, Sees | None] = ("", None)
        self.reached: set[str] | None = None
        # For forks and amendments, which put people's answers back where they were given.
        self.trail: Trail | None = None
        # For stories: it is given each program, instruction's number and locals, and how to play it.
        self.witness: Callable[[Any, int, Any, Callable[[], Any]], Any] | None = None

    @property
    def actor(self) -> str | None:
        """The character who is acting, if the action has one."""
        actor = self.scope.get("actor")
        return actor if isinstance(actor, str) else None

    def emit(self, event: Event) -> None:
        """Record that something happened. The world changes at once, and other systems react."""
        self.events.append(event)
        self.apply(event)
        if type(event) in self.rules.reactions:
            for react in self.rules.reactions[type(event)]:
                react(self, event)

    def ask(self, request: Request) -> Any:
        """Put a request of any kind. Rules use the plainer methods below."""
        if ask := self.rules.watch.ask:
            return ask(self, request, self.answers)
        return self.answers.answer(self, request)

    def do(self, action: Callable[..., Outcome], /, **arguments: Any) -> Outcome:
        """Do one of a system's own actions, by its function, so that the scenario's rules reach it.

        They see its `actor` and its `target`. It pauses only if the action itself does, and gives
        None if a rule has kept it from being done. A refusal is noted, and the caller goes on.
        """
        watch = self.rules.watch
        try:
            if around := watch.actions.get(action):
                roles = {role: arguments.get(role) for role in ROLES}
                outcome: Outcome = around(self, arguments, roles)
                return outcome
            if watch.events:
                return self.and_settle(action, **arguments)
            return action(self, **arguments)
        except Refused as refusal:
            known = (one for system in self.rules.systems for one in system.actions)
            self.give_up(next(one for one in known if one.run is action), refusal)
            return None

    def perform(self, action: Callable[..., Outcome], arguments: dict[str, Any]) -> Outcome:
        """As `do`, for a script, an entry or a person, whose roles are in scope."""
        watch = self.rules.watch
        if action in watch.actions:
            outcome: Outcome = watch.actions[action](self, arguments, None)
            return outcome
        return self.and_settle(action, **arguments) if watch.events else action(self, **arguments)

    def and_settle(self, play: Callable[..., T], /, *given: Any, **arguments: Any) -> T:
        """Call `play(step, ...)`, and then the rules on its events, unless earlier ones still wait."""
        is_first = not self.waiting
        result = play(self, *given, **arguments)
        if is_first and self.waiting:
            self.settle()
        return result

    def wait(self, play: Callable[["Step"], None]) -> None:
        """Keep the rules that an event has set off, for `settle`."""
        self.waiting.append(play)

    def within(self, link: str, who: str | None, play: Callable[["Step"], T]) -> T:
        """Play a rule or the daily reset, which a profile counts apart from its caller."""
        return play(self)

    def took(self, option: str) -> None:
        """Tell a profile which of the scenario's options is taken, by its dotted path."""

    def settle(self) -> None:
        """Play the rules that events have set off."""
        waiting, self.waiting, returned = self.waiting, [], self.returned
        for play in waiting:
            play(self)
        self.returned = returned

    def roll(self, expression: str | Rollable, purpose: str, actor: str | None = None) -> int:
        """Roll dice, and see their total."""
        return self.read(expression, purpose, actor, TOTAL)[0]

    def read(
        self,
        expression: str | Rollable,
        purpose: str,
        actor: str | None,
        readings: tuple[Reading, ...],
    ) -> tuple[int, ...]:
        """Roll dice, and see "total", "natural", or for a face such as 6, how many show it."""
        ready = (
            dice(expression)
            if isinstance(expression, str)
            else expression.dice(self, self.scope, purpose)
        )
        try:
            seen: tuple[int, ...] = self.ask(RollRequest(actor, purpose, ready, readings))
        except DiceError as error:
            raise (error if isinstance(expression, str) else expression.placed(error)) from None
        return seen

    def chance(self, odds: int | Fraction, purpose: str, actor: str | None = None) -> bool:
        """Whether something with these odds happens. What is certain takes no luck."""
        yes, every = odds.as_integer_ratio()
        if not 0 < yes < every:
            return yes >= every
        return self.pick({"no": every - yes, "yes": yes}, purpose, actor) == "yes"

    def pick(
        self, weights: Mapping[str, int | Fraction], purpose: str, actor: str | None = None
    ) -> str:
        """One result at random, by weight. High luck gives the later ones."""
        request = ChanceRequest(actor, purpose, lottery(tuple(weights.items())))
        result: str = self.ask(request)
        return result

    def draw(
        self, deck: Deck, pile: Collection[str], purpose: str, actor: str | None = None
    ) -> str:
        """One card from a pile. To take it out of the pile, the rule emits an event of its own."""
        assert pile, "a rule must refill an empty pile before it draws"
        # A request may be answered again later, when the rule has taken cards out of its pile.
        pile = pile if isinstance(pile, Hashable) else tuple(pile)
        card: str = self.ask(DrawRequest(actor, purpose, deck, pile))
        return card

    def deal(
        self,
        deck: Deck,
        kinds: Mapping[str, str],
        size: int,
        purpose: str,
        actor: str | None = None,
    ) -> tuple[str, ...]:
        """Deal a hand, and see only its cards' kinds, sorted. `kinds` has each card of the pile."""
        assert size <= len(kinds), "a rule must not deal more cards than the pile has"
        hand: tuple[str, ...] = self.ask(DealRequest(actor, purpose, deck, {**kinds}, size))
        return hand

    def choose(
        self,
        purpose: str,
        actor: str | None,
        options: Sequence[str],
        policy: str | Mapping[str, int | Fraction] | None = None,
        *,
        sees: Sees | None = None,
        site: str = "",
    ) -> str:
        """Someone's choice. `policy` is the option that they would take if left to it, or weights
        for the options, or None for any of them alike. A single option is no choice.

        The scenario's strategy overrules the policy. A choice that has a `site` is written in the
        scenario, and its policy is the strategy's already.
        """
        assert options, f"there is nothing to choose from for {purpose}"
        if len(options) == 1:
            return options[0]
        self.facing, strategy = (site, sees), self.rules.strategy
        if not site and purpose in strategy.of_systems:
            policy = strategy.favourites(self, purpose, actor, options, sees) or policy
        habit: str | Lottery | EvenOdds
        if policy is None:
            habit = (
                EvenOdds(options) if len(options) > MANY_OPTIONS else even_lottery(tuple(options))
            )
        else:
            habit = policy if isinstance(policy, str) else lottery(tuple(policy.items()))
        choice: str = self.ask(ChoiceRequest(actor, purpose, options, habit))
        return choice

    def decide(self, purpose: str, actor: str | None, policy: bool | None = None) -> bool:
        """A choice of yes or no."""
        habit = None if policy is None else _YES_OR_NO[not policy]
        return self.choose(purpose, actor, _YES_OR_NO, habit) == "yes"

    def turn(self, who: str | None, name: int | str | None = None) -> None:
        """Say whose turn of a long action begins, and in which round if it has rounds.

        Dice then stay with their turn when a correction adds or removes other turns.
        """
        if self.trail:
            self.trail.begin(1, ("turn", name), who)

    def part(self, name: int | str) -> None:
        """Say which part of a turn or an action begins, where several parts roll the same dice."""
        if self.trail:
            self.trail.begin(2, ("part", name))

    def then(
        self, outcome: Outcome, stage: Callable[..., Outcome], /, **arguments: object
    ) -> Outcome:
        """Call `stage(step, success, **arguments)` once the outcome is known: now, or later."""
        if isinstance(outcome, Paused):
            return Paused((*outcome.frames, self._frame(stage, arguments, waits=True)))
        return stage(self, outcome, **arguments)

    def later(self, stage: Callable[..., Outcome], /, **arguments: object) -> Paused:
        """Return this to end the step, and have the next one call `stage(step, **arguments)`."""
        return Paused((self._frame(stage, arguments, waits=False),))

    def carry_on(self, frames: Sequence[Frame]) -> Outcome:
        """Play the top frame, and hand its outcome down to those that wait for it."""
        return self.hand_down(self._call(frames[0]), frames[1:])

    def hand_down(self, outcome: Outcome, frames: Sequence[Frame]) -> Outcome:
        """Give an outcome to the frames that wait for it. The others stay under way."""
        rest = [*frames]
        while rest and rest[0].waits and not isinstance(outcome, Paused):
            outcome = self._call(rest.pop(0), outcome)
        left = (*outcome.frames, *rest) if isinstance(outcome, Paused) else tuple(rest)
        if len(left) > 4 * MAX_NESTING:
            raise ForkloreError(_TOO_DEEP + circle_in(left[0].scope))
        return Paused(left) if left else outcome

    def finish(self, outcome: Outcome) -> Outcome:
        """Play a long action to its end within this step, where there is no way to pause."""
        while isinstance(outcome, Paused):
            self.spent += 1
            self.depth += 1
            if self.depth > MAX_NESTING or self.spent > MAX_EVENTS_A_DAY:
                raise ForkloreError(self.runaway())
            outcome = self.carry_on(outcome.frames)
            self.depth -= 1
        return outcome

    def back_to(self, spot: Spot) -> None:
        """Come out of what was entered on the trail."""
        assert self.trail
        self.trail.here = spot

    def skip(self, action: str, refusal: Refused) -> None:
        """A rule forbade what the scenario called for. Batches report `refusals`."""
        key = action, str(refusal)
        self.refusals[key] = self.refusals.get(key, 0) + 1
        self.emit(ActionSkipped(action, self.actor, key[1]))

    def give_up(self, action: Action, refusal: Refused) -> None:
        """As `skip`, from within the call that is refused."""
        self.skip(action.name, refusal)

    def runaway(self) -> str:
        """Which of its limits a step has passed."""
        if self.depth > MAX_NESTING:
            return _TOO_DEEP + circle_in(self.scope)
        return f"a day is limited to {MAX_EVENTS_A_DAY:,} events{circle_in(self.scope)}"

    def cap_reached(self, what: str, cap: int) -> None:
        """Report that a loop was cut short. The run then counts as not finished."""
        self.emit(CapReached(what, cap))

    def _call(self, frame: Frame, *outcome: Outcome) -> Outcome:
        if frame.stage not in self.rules.stages:
            raise Refused(
                f"the campaign is in the middle of '{frame.stage}', which these rules lack"
            )
        outer, self.scope = self.scope, frame.scope
        back = self.trail and self.trail.resume(frame)
        is_first = not self.waiting
        result: Outcome = self.rules.stages[frame.stage](self, *outcome, **frame.arguments)
        if is_first and self.waiting:
            self.settle()
        self.ended_in, self.scope = self.scope, outer
        if back:
            self.back_to(back)
        return result

    def _frame(
        self, stage: Callable[..., Outcome], arguments: Mapping[str, object], waits: bool
    ) -> Frame:
        name = self.rules.stage_names[stage]
        frame = Frame(name, FrozenMap(arguments), FrozenMap(self.scope), waits)
        if self.trail:
            self.trail.pause(frame)
        return frame
