"""What went wrong in a batch's runs: actions that were refused, and runs that were cut short."""

from collections import Counter
from collections.abc import Mapping
from typing import SupportsFloat

from attrs import Factory, define

from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.campaign.refusals import refused, times
from forklore.sim.engine.core.story import counted


class Refusals(Counter[tuple[str, str]]):
    """By action and reason."""

    def add(self, of_a_run: Mapping[tuple[str, str], int], runs: int = 1) -> None:
        for refusal, count in of_a_run.items():
            self[refusal] += count * runs


@define
class Incidents:
    """In so many `runs`. No mean would show them."""

    runs: int = 0
    cut_short: int = 0
    refusals: Refusals = Factory(Refusals)

    def add(self, finished: Column, refusals: Refusals) -> None:
        self.runs += len(finished)
        self.cut_short += int((finished == 0).sum())
        self.refusals.add(refusals)

    def notes(self) -> list[str]:
        cut = f"{self.cut_short:,} of {self.runs:,} runs were cut short by a cap"
        notes = [f"{cut}, and count as they stood."] if self.cut_short else []
        in_all = counted(self.runs, "run")
        return notes + refused(self.refusals, lambda count: f"{times(count)} in {in_all}")


class MeanRefusals(dict[tuple[str, str], float]):
    """The solver's, which are how often in a run on average."""

    def add(self, refusals: Mapping[tuple[str, str], float], weight: SupportsFloat) -> None:
        for refusal, count in refusals.items():
            self[refusal] = self.get(refusal, 0) + count * float(weight)

    def notes(self) -> list[str]:
        return refused(self, _on_average, ".3g")


def _on_average(count: float) -> str:
    often = f"{count:.3g}"
    return f"{'once' if often == '1' else f'{often} times'} a run, on average"
