"""How often the rules refused what a scenario called for. No metric would show it."""

from collections import Counter
from collections.abc import Mapping
from typing import SupportsFloat

from forklore.sim.campaign.refusals import refused, times
from forklore.sim.engine.core.story import counted


class Refusals(Counter[tuple[str, str]]):
    """By action and reason."""

    def add(self, of_a_run: Mapping[tuple[str, str], int], runs: int = 1) -> None:
        for refusal, count in of_a_run.items():
            self[refusal] += count * runs

    def notes(self, runs: int) -> list[str]:
        return refused(self, lambda count: f"{times(count)} in {counted(runs, 'run')}")


class MeanRefusals(dict[tuple[str, str], float]):
    """The solver's, which are how often in a run on average."""

    def add(self, refusals: Mapping[tuple[str, str], float], weight: SupportsFloat) -> None:
        for refusal, count in refusals.items():
            self[refusal] = self.get(refusal, 0) + count * float(weight)

    def notes(self) -> list[str]:
        return refused(self, lambda count: f"{count:.3g} times a run, on average", ".3g")
