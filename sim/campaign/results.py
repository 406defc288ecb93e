"""What the verbs on a campaign return. The commands' JSON has the same names."""

from typing import Any, Literal, Self, TypeAlias

from attrs import frozen

from forklore.events.values import replace
from forklore.sim.campaign.luck.results import PlayerLuck, Verdict
from forklore.sim.campaign.refusals import refused
from forklore.sim.engine.core.facts import as_number
from forklore.sim.engine.core.world import CLOCK, View
from forklore.sim.engine.play.game import Game

MetricValues: TypeAlias = dict[str, int | float | None]


def measure(view: View) -> MetricValues:
    """Between two days, `day` is the one that was played, as it is at the end."""
    clock = view.clock
    if clock.day > 1 and not (clock.begun or clock.ended):
        view = View(
            view.rules, {**view.slices, CLOCK: replace(clock, day=clock.day - 1, begun=True)}
        )
    return {name: as_number(value) for name, value in view.rules.measure(view).items()}


@frozen(kw_only=True)
class Run:
    """A branch after playing. `events` counts inherited ones too. `notes` are for a person."""

    branch: str
    seed: int
    events: int
    metrics: MetricValues
    notes: tuple[str, ...] = ()

    @classmethod
    def _of(cls, game: Game, branch: str, events: int, notes: list[str]) -> Self:
        seed, metrics = game.dealer.seed, measure(game.step)
        notes = [*notes, *refused(game.step.refusals)]
        return cls(branch=branch, seed=seed, events=events, metrics=metrics, notes=tuple(notes))


@frozen(kw_only=True)
class LoggedEvent:
    seq: int
    step: int
    day: int
    type: str
    data: dict[str, Any]


@frozen(kw_only=True)
class StoryLine:
    """An action or an event in a sentence or a few, which tell of these `events` and end with `seq`.
    `answers` are the rolls, draws and choices behind it, by their events' numbers.

    In a real table's campaign, those `by_forklore` are the ones that nobody at the table gave.
    It may be in a `round` of a fight. Its `headline` is what a summary should keep of it, if anything.
    """

    seq: int
    day: int
    text: str
    answers: dict[int, str]
    by_forklore: tuple[int, ...] = ()
    events: tuple[int, ...] = ()
    round: int | None = None
    headline: str = ""

    @property
    def is_heading(self) -> bool:
        """Whether it says no more than which round begins."""
        return self.text == f"Round {self.round}." and not self.answers


@frozen(kw_only=True)
class Luck:
    """One actor's dice against fair ones. `z` is how many standard deviations above them, if that
    can be told. The `verdict` is on their `player`, as `luck` gives it.
    """

    rolls: int
    dice: int
    mean: float | None
    expected: float | None
    z: float | None
    player: str = ""
    verdict: Verdict | None = None


@frozen(kw_only=True)
class Moment:
    """The world just after event `seq`. `luck` is by actor, with rolls that nobody made under "",
    and `players` has it by player.
    """

    seq: int
    day: int
    state: dict[str, Any]
    metrics: MetricValues
    luck: dict[str, Luck] | None = None
    players: tuple[PlayerLuck, ...] | None = None


@frozen(kw_only=True)
class Change:
    path: str
    a: Any
    b: Any


@frozen(kw_only=True)
class Difference:
    """`first_difference` is the first event that the branches do not share, if there is one."""

    first_difference: int | None
    changes: tuple[Change, ...]


@frozen(kw_only=True)
class Verification:
    """It is inconclusive when the chain is whole, but the rules could not be run again."""

    verdict: Literal["pass", "fail", "inconclusive"]
    events: int
    message: str
    seq: int | None = None
