"""Choices as they come up in play, with every option scored on the same fresh luck.

A future is played from the true world, hidden cards and all. That is safe, because only the
chooser's features are kept, and the rules are fitted to those.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

import numpy as np
from attrs import define, evolve, field, frozen
from numpy.typing import NDArray

from forklore.sim.analysis.batches.engines import measure_compiled
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.campaign.stored.snapshots import save_state
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.luck import WITHIN
from forklore.sim.engine.chance.requests import Answered, ChoiceRequest, Request
from forklore.sim.engine.core.facts import CARD
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import World
from forklore.sim.engine.language.strategy.sites import Site
from forklore.sim.engine.language.strategy.strategy import choice_env
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.playtests.goal import Goal
from forklore.sim.playtests.search.features import features_at
from forklore.sim.playtests.search.strategy import Choice
from forklore.sim.systems.blocks.characters.state import side

MOST_OPTIONS = 8

# How often a run departs from the strategy, by the run's number. A strategy that stops early would
# otherwise never meet the positions that show it to be wrong.
STRAYING = (0.0, 0.25, 0.0, 0.8)


class Sample(NamedTuple):
    """For each option: its chance under the strategy, its score, and a row of features."""

    options: tuple[str, ...]
    odds: tuple[float, ...]
    scores: tuple[float, ...]
    features: NDArray[np.float32]


@frozen
class SurveyJob:
    """Of the `runs` of a seed, so many points of each choice are sampled: `quotas`, or `quota`.

    Each option has so many `futures`. If there are several, they are a compiled batch.
    """

    start: StartingPoint
    goal: Goal
    seed: int
    runs: range
    quota: float = 0
    quotas: Mapping[Choice, float] = field(factory=dict)
    futures: int = 1


@define
class Survey:
    """`offered` and `taken` count options in the runs that kept to the strategy, `faithful`."""

    runs: int = 0
    faithful: int = 0
    met: Counter[Choice] = field(factory=Counter)
    offered: Counter[tuple[Choice, str]] = field(factory=Counter)
    taken: Counter[tuple[Choice, str]] = field(factory=Counter)
    samples: dict[Choice, list[Sample]] = field(factory=lambda: defaultdict(list))
    reached: set[str] = field(factory=set)
    choosers: set[str] = field(factory=set)
    unsteered: set[str] = field(factory=set)
    unowned: set[str] = field(factory=set)

    def add(self, other: "Survey") -> None:
        self.runs += other.runs
        self.faithful += other.faithful
        for name in ("met", "offered", "taken", "reached", "choosers", "unsteered", "unowned"):
            getattr(self, name).update(getattr(other, name))
        for choice, samples in other.samples.items():
            self.samples.setdefault(choice, []).extend(samples)


class _Point(NamedTuple):
    """The start of a step, and the choices in it that come before this one.

    `names` has each option's, which the copies of a card share.
    """

    world: World
    progress: Progress
    earlier: tuple[str, ...]
    request: ChoiceRequest
    names: dict[str, str]


def survey(job: SurveyJob) -> Survey:
    """It depends on the job alone, and so not on who carries it out."""
    tracer, random = _Tracer(job), Random(luck.run_seed(job.seed, job.runs.start))
    for run in job.runs:
        tracer.play(luck.run_seed(job.seed, run), STRAYING[run % len(STRAYING)], random)
    found = tracer.survey
    for choice, points in tracer.points.items():
        wanted = int(job.quotas.get(choice, job.quota) + random.random())
        for point in random.sample(points, min(wanted, len(points))):
            if sample := _scored(job, point, random):
                found.samples[choice].append(sample)
    found.samples = dict(found.samples)
    return found


def site_of(step: Step, purpose: str) -> Site | None:
    """Where the choice that is being asked is made."""
    strategy, (key, _) = Rulebook.of(step).strategy, step.facing
    return strategy.sites.get(key) if key else strategy.asked(purpose.rpartition(WITHIN)[2])


class _Tracer:
    def __init__(self, job: SurveyJob) -> None:
        self._job = job
        self.survey = Survey()
        self.points: dict[Choice, list[_Point]] = defaultdict(list)

    def play(self, seed: int, straying: float, random: Random) -> None:
        self._game = game = self._job.start.unplayed(seed)
        self._straying, self._random = straying, random
        self._leanings: dict[Choice, float] = defaultdict(random.random)
        game.step.reached, game.dealer.outside = self.survey.reached, self._answer
        while not game.ended:
            self._start, self._chosen = (game.world, game.progress), list[str]()
            game.advance()
        self.survey.runs += 1
        self.survey.faithful += not straying

    def _answer(self, key: Key, request: Request) -> Answered | None:
        if not isinstance(request, ChoiceRequest):
            return None
        answered = request.by_luck(self._game.dealer.luck(key))
        if choice := self._ours(request):
            options, found = request.options, self.survey
            names = _names(self._game.step, request)
            point = _Point(*self._start, tuple(self._chosen), request, names)
            self.points[choice].append(point)
            found.met[choice] += 1
            if not self._straying:
                found.offered.update((choice, one) for one in dict.fromkeys(names.values()))
                found.taken[choice, names[answered[1]]] += 1
            elif self._random.random() < self._straying:
                # A run leans one way, so that it gets far along that way.
                answered = request.given(
                    options[int(self._leanings[choice] * len(options))], "policy"
                )
        self._chosen.append(answered[1])
        return answered

    def _ours(self, request: ChoiceRequest) -> Choice | None:
        step, goal = self._game.step, self._job.goal
        site = site_of(step, request.purpose)
        is_casting = site and site.member and site.member.name == "actor"
        chooser = request.options[0] if is_casting else request.actor
        if goal.who and chooser not in step.rules.cast.members(step, goal.who):
            if not chooser and goal.covers(request.purpose):
                self.survey.unowned.add(request.purpose)
            return None
        if site is None:
            self.survey.unsteered.add(request.purpose)
            return None
        if not goal.covers(site.purpose):
            return None
        if chooser:
            self.survey.choosers.add(side(step, chooser))
        return Choice(site.purpose, site.nth)


def _names(step: Step, request: ChoiceRequest) -> dict[str, str]:
    site, (_, sees) = site_of(step, request.purpose), step.facing
    if not (site and site.member and site.kind == CARD and sees):
        return {one: one for one in request.options}
    face = site.rules.names.facts[CARD, "name"]
    cards = {one: sees(one)[site.member.name] for one in request.options}
    decks = {str(card).partition("/")[0] for card in cards.values()}
    return {
        one: f"{str(card).partition('/')[0]}/" * (len(decks) > 1) + face.read(step, card)
        for one, card in cards.items()
    }


def _scored(job: SurveyJob, point: _Point, random: Random) -> Sample | None:
    """None if the options are all alike, or the metric lacks a value after one of them."""
    firsts: dict[str, str] = {}
    for option, name in point.names.items():
        firsts.setdefault(name, option)
    odds: dict[str, float] = defaultdict(float)
    for option, chance in point.request.outcomes():
        odds[firsts[point.names[option]]] += float(chance)
    if len(options := _few([*firsts.values()], odds, random)) < 2:
        return None
    replay, seed = _Replay(job.goal, point, options), random.randrange(luck.SEEDS)
    scores = [_score(job, replay.after(option, seed), seed) for option in options]
    if np.isnan(scores).any():
        return None
    total = sum(odds.get(option, 0) for option in options)
    shares = tuple(odds.get(option, 0) / total for option in options)
    assert replay.features is not None
    names = tuple(point.names[option] for option in options)
    return Sample(names, shares, tuple(scores), replay.features)


def _few(options: list[str], odds: Mapping[str, float], random: Random) -> tuple[str, ...]:
    """Of many options: the first, the last, one that the strategy takes, and some others."""
    if len(options) <= MOST_OPTIONS:
        return tuple(options)
    kept = {options[0], options[-1], random.choice([*odds])}
    kept |= set(
        random.sample([one for one in options if one not in kept], MOST_OPTIONS - len(kept))
    )
    return tuple(one for one in options if one in kept)


def _score(job: SurveyJob, game: Game, seed: int) -> float:
    """The mean of the futures from a step boundary."""
    start, goal = job.start, job.goal
    if game.ended or job.futures == 1:
        return goal.of(start, game.play_out())
    state = save_state(Rulebook.of(start.world), game.world, game.progress)
    values, _ = measure_compiled(evolve(start, state=state), seed, 0, job.futures)
    return float(np.mean(goal.column(start, values)))


class _Replay:
    """Plays a point's step again as far as its choice, and on from there with other luck."""

    def __init__(self, goal: Goal, point: _Point, options: tuple[str, ...]) -> None:
        self._goal, self._point, self._options = goal, point, options
        self.features: NDArray[np.float32] | None = None

    def after(self, option: str, seed: int) -> Game:
        game, earlier = Game(self._point.world, self._point.progress), iter(self._point.earlier)

        def answer(_: Key, request: Request) -> Answered | None:
            if not isinstance(request, ChoiceRequest):
                return None
            if (before := next(earlier, None)) is not None:
                return request.given(before, "policy")
            if self.features is None:
                self.features = self._seen(game.step, request)
            game.dealer.outside = None
            game.dealer.reseed(seed)
            return request.given(option, "policy")

        game.dealer.outside = answer
        game.advance()
        return game

    def _seen(self, step: Step, request: ChoiceRequest) -> NDArray[np.float32]:
        site, (key, sees) = site_of(step, request.purpose), step.facing
        known = [
            dict(sees(one)) if key and sees else choice_env(step, request.actor, one, sees)
            for one in self._options
        ]
        return features_at(site, self._goal.hidden).read(step, known)
