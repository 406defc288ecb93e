"""Helpers for testing rules: given this scenario, when this is done with these dice, then ..."""

import tomllib
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from forklore.events.values import freeze
from forklore.sim.engine.chance.requests import ChoiceRequest
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.paths import with_changes
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.story import Story
from forklore.sim.engine.core.world import evolve
from forklore.sim.engine.language.formulas import Ratio
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.every_way import every_way
from forklore.sim.engine.play.game import Game
from forklore.sim.engine.play.next_step import play_request, play_step
from forklore.sim.systems import BUILT_IN


def rules_of(toml, changes=None, catalogue=BUILT_IN):
    data = tomllib.loads(toml, parse_float=Decimal)
    return Rulebook(with_changes(data, changes or {}), catalogue)


def reader(rules, expression):
    binder = Binder(rules.languages)
    formula = binder.read(Ratio, expression, "test")
    binder.finish(rules)
    del rules.formulas["test"]
    assert not binder.problems
    return formula.of


def request(action, **arguments):
    return ActionRequested(action, freeze(stored(arguments)))


class Table:
    """A campaign in memory, driven as a person at a table would drive it.

    `answers` are typed in for the rolls, draws and chances, in order; `choices` maps a purpose to
    the option taken. The seed and the policies answer the rest.
    """

    def __init__(self, rules, changes=None, seed=1):
        self.rules = rules_of(rules, changes) if isinstance(rules, str) else rules
        self.game = Game.new(self.rules, seed)
        self.events = list(self.game.begin("test", open_ended=True).events)

    @property
    def world(self):
        return self.game.world

    def do(self, action, /, answers=(), choices=None, **arguments):
        """Do an action to its end, and return its events."""

        def steps():
            yield self.game.take(request(action, **arguments))
            while self.world.clock.under_way and not self.game.ended:
                yield self.game.advance()

        return self._play(steps(), answers, choices or {})

    def play_days(self, days=1, answers=(), choices=None):
        """Play the schedule to the end of so many days, and return the events."""

        def steps():
            last = self.world.day + days
            while self.world.day < last and not self.game.ended:
                yield self.game.advance()

        return self._play(steps(), answers, choices or {})

    def __getitem__(self, name):
        """A gauge, a metric or a character's trait, by its dotted name."""
        return reader(self.world.rules, name)(self.world, {})

    def story(self):
        world, lines = self.rules.start, []
        for event in self.events:
            before, world = world, evolve(world, event)
            tellers = [
                s.narrators[type(event)] for s in world.rules.systems if type(event) in s.narrators
            ]
            lines += filter(None, (tell(event, Story(before, world)) for tell in tellers))
        return lines

    def _play(self, steps, answers, choices):
        left = list(answers)

        def person(key, asked):
            if isinstance(asked, ChoiceRequest):
                text = choices.get(asked.purpose)
            else:
                text = str(left.pop(0)) if left else None
            return None if text is None else asked.given(asked.typed(text), "person")

        self.game.dealer.outside = person
        events = [event for played in steps for event in played.events]
        assert not left, f"the rules never asked for {left}"
        self.events += events
        return events


def only(events, kind):
    return [event for event in events if isinstance(event, kind)]


def exactly(world, rule):
    """The exact distribution of what `rule(step)` returns, within one step."""
    odds = defaultdict(Fraction)
    for _, result, chance in every_way(world, rule):
        odds[result] += chance
    return dict(odds)


def after(world, action, /, **arguments):
    """Every world that an action can end in, with its exact chance. It must be finite."""
    ended, rule = (
        defaultdict(Fraction),
        lambda step: play_request(step, request(action, **arguments)),
    )
    going = {world: Fraction(1)}
    while going:
        before, going = going, defaultdict(Fraction)
        for start, weight in before.items():
            for step, _, chance in every_way(start, rule):
                over = not step.clock.under_way or step.clock.ended
                (ended if over else going)[step.world] += weight * chance
        rule = play_step
    return dict(ended)


def mean(odds):
    return sum(value * chance for value, chance in odds.items())
