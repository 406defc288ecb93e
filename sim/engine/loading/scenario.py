"""The public `Scenario`: a checked rulebook and its name."""

from collections.abc import Mapping
from typing import Self

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.loading.rulebook import Rulebook


class Scenario:
    """Get one from `forklore.scenarios.load`. `name` is the built-in's name or the file's path."""

    def __init__(self, name: str, rules: Rulebook) -> None:
        self.name = name
        self._rules = rules

    @property
    def title(self) -> str:
        return self._rules.top_level.title or self.name

    def changed(self, settings: Mapping[str, object]) -> Self:
        """A copy with some settings replaced, by their dotted paths."""
        try:
            if not settings:
                return self
            return type(self)(self.name, self._rules.changed(settings, unstored=True))
        except InvalidScenario as error:
            raise InvalidScenario(error.problems, self.name) from None

    def __repr__(self) -> str:
        return f"<Scenario {self.name}>"


def rules_of(scenario: Scenario) -> Rulebook:
    """The engine's side of a scenario, which is no part of the public API."""
    if not isinstance(scenario, Scenario):
        raise TypeError(f"expected a scenario from forklore.scenarios.load(), not {scenario!r}")
    return scenario._rules


def variant_of(scenario: Scenario, name: str, settings: Mapping[str, object]) -> Scenario:
    """With the settings of `[variants.NAME]`, and then these."""
    variants = rules_of(scenario).top_level.variants
    if name not in variants:
        raise ForkloreError(f"{scenario.name} has no [variants.{name}]{suggest(name, variants)}")
    try:
        return scenario.changed({**variants[name].data, **settings})
    except InvalidScenario as error:
        placed = [Problem(f"variants.{name}", str(problem)) for problem in error.problems]
        raise InvalidScenario(placed, error.source) from None
