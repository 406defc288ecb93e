"""Where the runs of a batch start: a scenario's first day, or a point of a stored campaign."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path as FilePath
from typing import Self, TypeAlias
from weakref import WeakValueDictionary

from attrs import Factory, evolve, frozen

from forklore.events.errors import ForkloreError, Hinted, suggest
from forklore.events.json_text import from_json, to_json
from forklore.events.storage.store import MAIN
from forklore.sim.analysis.batches.logged_inputs import LoggedInputs
from forklore.sim.analysis.statistics.limits import limits_of, yes_or_no
from forklore.sim.analysis.statistics.rates import Average, Rates
from forklore.sim.analysis.statistics.steps import steps_of
from forklore.sim.analysis.statistics.tally import UNLIMITED, Column, Limits, Tally
from forklore.sim.campaign.fork.inputs import Inputs
from forklore.sim.campaign.play.run import has_horizon, require_horizon
from forklore.sim.campaign.stored.snapshots import load_state, save_state
from forklore.sim.campaign.stored.timeline import Path, Point, Timeline, opened
from forklore.sim.campaign.verify.rerun import can_split
from forklore.sim.campaign.words import some
from forklore.sim.compiled.lock import PREPARING
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.chance.luck import checked_seed, run_seed
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.clock import SettingsChanged
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.measures.asked import NOTHING_ASKED, Asked
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.engine.loading.not_played import as_notes, not_played
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.systems.plugins import catalogue, load_rules, rule_files

Source: TypeAlias = Scenario | Path
"""A scenario, or the path of a stored campaign."""

_ALREADY_READ = WeakValueDictionary[tuple[str, tuple[FilePath, ...]], Rulebook]()
"""So that the process which made a starting point need not read its scenario again."""


@frozen(eq=False)
class StartingPoint:
    """Plain data, so that it can be sent to a worker."""

    scenario: str
    state: str
    files: tuple[FilePath, ...]
    metrics: tuple[str, ...]
    seed: int = 0
    logged: LoggedInputs | None = None
    remarks: tuple[str, ...] = ()
    quotients: Mapping[str, int] = Factory(dict)
    """How many terms each has."""
    steps: Mapping[str, float] = Factory(dict)
    """Of each metric that has a rate in it: how far one more hit moves it."""
    asked: Asked = NOTHING_ASKED
    sharing: int = 1
    """So many runs in a row play what is `logged` on the first one's luck, and then go on by their
    own. Only such groups are independent of each other.
    """

    @classmethod
    def of(
        cls,
        source: Source,
        settings: Mapping[str, object] | None = None,
        branch: str = MAIN,
        at: Point = "end",
    ) -> Self:
        if not isinstance(source, Scenario):
            with opened(source, branch) as timeline:
                seq = timeline.resolve(at)
                start = cls.at(timeline, seq, settings)
                left_out = _changes_after(timeline, usable_seq(timeline, seq))
                return evolve(start, remarks=(*start.remarks, *left_out))
        if (branch, at) != (MAIN, "end"):
            raise ForkloreError(
                "a branch and a point belong to a stored campaign, not to a scenario"
            )
        rules = rules_of(source.changed(settings or {}))
        game = Game.new(rules, 0)
        game.begin(source.name)
        return evolve(cls._saved(game, rules), seed=batch_seed(source, None))

    @classmethod
    def at(
        cls,
        timeline: Timeline,
        seq: int,
        settings: Mapping[str, object] | None = None,
        later: Inputs | None = None,
    ) -> Self:
        """All up to event `seq` is as the log has it, and all after it is fresh, but for `later`."""
        first_seq = usable_seq(timeline, seq)
        game = timeline.game(timeline.boundary_before(first_seq))
        # Later changes may give a table's campaign its horizon, or its metrics.
        last = timeline.end() if later and later.steps else game.step
        had_ended, before = game.ended and last is game.step, cls._saved(game, game.rules)
        if settings:
            game.change_settings(settings)
            if had_ended and game.ended:
                raise Refused(
                    "the campaign has ended by then, so no change can apply; pick an earlier point"
                )
        if not has_horizon(last):
            require_horizon(game.step)
        start = cls._saved(game, game.rules)
        logged = LoggedInputs.of(timeline, first_seq, later, settings or {})
        measured = Rulebook.of(last)
        moved = f"The rules have changed since, so futures start between steps, after event {first_seq}."
        return evolve(
            before if logged and logged.is_cut else start,
            logged=logged,
            metrics=tuple(dict.fromkeys([*start.metrics, *measured.metrics.gauges])),
            quotients={**start.quotients, **_terms_of(measured)},
            steps={**start.steps, **steps_of(measured)},
            remarks=(moved,) if first_seq != seq and timeline.other_rules(first_seq) else (),
        )

    @classmethod
    def _saved(cls, game: Game, rules: Rulebook) -> Self:
        state = save_state(rules, game.world, game.progress)
        scenario, files = to_json(rules.data), rule_files()
        known = catalogue()
        if all(name in known and known[name] is rules.catalogue[name] for name in rules.settings):
            _ALREADY_READ.setdefault((scenario, files), rules)
        metrics, quotients = tuple(rules.metrics.gauges), _terms_of(rules)
        return cls(scenario, state, files, metrics, quotients=quotients, steps=steps_of(rules))

    def asking(self, asked: Asked) -> Self:
        """The same runs, with these measured too."""
        return evolve(self, asked=asked)

    @property
    def columns(self) -> tuple[str, ...]:
        """Of a table of runs: the metrics, each quotient's top and bottom, and what is asked."""
        parts = (part for one in self.quotients.items() for part in parts_of(*one))
        return (*self.metrics, *parts, *self.asked.texts)

    def step_of(self, metric: str) -> float:
        return self.steps.get(metric, 1.0)

    def average_of(self, metric: str) -> Average | None:
        """The one that leads, if it has a rate in it."""
        if metric in self.quotients:
            return "pooled"
        return "mean run" if metric in self.steps else None

    @cached_property
    def limits(self) -> Mapping[str, Limits]:
        """Of its metrics. Settings that come later from the log could move any but a yes or no's."""
        if self.logged and (self.logged.change or self.logged.inputs.steps):
            return dict.fromkeys(yes_or_no(self.world), (0, 1))
        return limits_of(self.world)

    def tally(self, metric: str, values: Column | None = None) -> Tally:
        limits = self.limits.get(metric, UNLIMITED)
        tally = Tally(step=self.step_of(metric), limits=limits, is_rate=metric in self.steps)
        if values is not None:
            tally.add(values)
        return tally

    def column_in(self, values: Column, metric: str) -> Column:
        return values[:, self.metrics.index(metric)]

    def parts_in(self, values: Column, quotient: str) -> Column:
        """Its columns of such a table: a top and a bottom for each term."""
        at = self.columns.index(parts_of(quotient)[0])
        return values[:, at : at + 2 * self.quotients[quotient]]

    def restore(self) -> tuple[World, Progress]:
        """The last step boundary. The progress's seed is not that of any run."""
        with PREPARING:
            return _restored(self.scenario, self.state, self.files, self.asked)

    @property
    def world(self) -> World:
        return self.restore()[0]

    @property
    def has_ended(self) -> bool:
        return bool(self.world.clock.ended) and not (self.logged and self.logged.inputs.steps)

    @property
    def notes(self) -> list[str]:
        """What a reader may not expect of the runs from here."""
        return [*self.remarks, *self._who_plays(), *as_notes(not_played(self.world))]

    def _who_plays(self) -> list[str]:
        if self.has_ended:
            return [
                "The campaign has ended by then, so every run is the same; pick an earlier point."
            ]
        if not self.world.clock.open_ended:
            return []
        if not Rulebook.of(self.world).top_level.schedule:
            return ["The scenario has no schedule, so nobody acts: only what falls due is played."]
        return ["From here on, the schedule and the policies play in the people's place."]

    def main_metric(self, name: str | None) -> str:
        """The metric named, or else the one that the scenario seems to be about."""
        if name is not None:
            if name not in self.metrics:
                raise ForkloreError(f"there is no metric '{name}'{suggest(name, self.metrics)}")
            return name
        top_level = Rulebook.of(self.world).top_level
        banded = (band.metric for band in top_level.balance.values() if band.metric)
        wins = (metric for metric in self.metrics if metric.endswith("won"))
        for metric in (*top_level.metrics, *banded, *wins, *self.metrics):
            if metric not in ("days", "finished") and not metric.startswith("sides."):
                return metric
        return "days"

    def game(self, seed: int) -> Game:
        """One run, at the first step boundary after which nothing more comes from the log."""
        game = self.unplayed(seed)
        return self.logged.follow(game).game if self.logged else game

    def run(self, batch_seed: int, number: int) -> Game:
        """As `game`, for a run of a batch."""
        game = self.game(run_seed(batch_seed, number - number % self.sharing))
        if self.sharing > 1:
            game.dealer.reseed(run_seed(batch_seed, number))
        return game

    def unplayed(self, seed: int) -> Game:
        world, progress = self.restore()
        return Game(world, evolve(progress, seed=seed))


def _terms_of(rules: Rulebook) -> dict[str, int]:
    return {name: len(terms) for name, terms in rules.metrics.quotients.items()}


def rates_of(quotient: str, starts: Sequence[StartingPoint], *sides: Column) -> Rates:
    """Fit for the runs of any of these."""
    ends = [end for start in starts for end in start.limits.get(quotient, UNLIMITED)]
    step = max(start.step_of(quotient) for start in starts)
    return Rates(*sides, step=step, limits=(min(ends), max(ends)))


def usable_seq(timeline: Timeline, seq: int) -> int:
    """The point itself, or the end of its step if futures cannot start inside that."""
    is_fit = timeline.boundary_before(seq) and can_split(timeline, seq)
    return seq if is_fit else timeline.history.step_around(seq)[-1]


def batch_seed(scenario: Scenario, seed: int | None) -> int:
    """The seed given, or the scenario's, or 0."""
    return (rules_of(scenario).top_level.seed or 0) if seed is None else checked_seed(seed)


def _changes_after(timeline: Timeline, seq: int) -> list[str]:
    history = timeline.history
    answers = (one for kind in ANSWER_TYPES for one in history.of_type(kind, seq + 1))
    overrides = [one.seq for one in answers if one.plain["source"] == "override"]
    changes = [one.seq for one in history.of_type(SettingsChanged.event_type, seq + 1)]
    if not (overrides or changes):
        return []
    return [
        Hinted(
            f"Later settings and overrides of {history.branch} are left out: event "
            f"{some(sorted(overrides + changes))}.",
            "`compare --branches` takes them.",
        )
    ]


@lru_cache(maxsize=64)
def _restored(
    scenario: str, state: str, files: tuple[FilePath, ...], asked: Asked
) -> tuple[World, Progress]:
    rules = _rules(scenario, files).asking(asked)
    try:
        return load_state(rules, state)
    except ValueError:
        raise ForkloreError(
            "a worker has other rule code; give each the same Forklore and --rules files, "
            "and restart it"
        ) from None


@lru_cache(maxsize=64)
def _rules(scenario: str, files: tuple[FilePath, ...]) -> Rulebook:
    if rules := _ALREADY_READ.get((scenario, files)):
        return rules
    for file in files:
        load_rules(file)
    return Rulebook(from_json(scenario), catalogue())
