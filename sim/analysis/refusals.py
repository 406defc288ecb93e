"""How often the rules refused what a scenario called for. No metric would show it."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import SupportsFloat

from forklore.sim.engine.core.story import counted

_REASONS_TOLD = 3


class Refusals(Counter[tuple[str, str]]):
    """By action and reason."""

    def add(self, of_a_run: Mapping[tuple[str, str], int], runs: int = 1) -> None:
        for refusal, times in of_a_run.items():
            self[refusal] += times * runs

    def notes(self, runs: int) -> list[str]:
        among = f"in {counted(runs, 'run')}"
        return _notes(self, ",", lambda times: f"{counted(int(times), 'time')} {among}")


class MeanRefusals(dict[tuple[str, str], float]):
    """The solver's, which are how often in a run on average."""

    def add(self, refusals: Mapping[tuple[str, str], float], weight: SupportsFloat) -> None:
        for refusal, times in refusals.items():
            self[refusal] = self.get(refusal, 0) + times * float(weight)

    def notes(self) -> list[str]:
        return _notes(self, ".3g", lambda times: f"{times:.3g} times a run, on average")


def _notes(
    refusals: Mapping[tuple[str, str], float], style: str, often: Callable[[float], str]
) -> list[str]:
    by_action: dict[str, list[tuple[str, float]]] = {}
    for (action, reason), times in sorted(refusals.items(), key=lambda one: (-one[1], one[0])):
        if times > 0:
            by_action.setdefault(action, []).append((reason, times))
    notes = []
    for action, reasons in by_action.items():
        told = [
            f"{why} ({n:{style}})" if reasons[1:] else why for why, n in reasons[:_REASONS_TOLD]
        ]
        told += ["and other reasons"] * (len(reasons) > _REASONS_TOLD)
        times = sum(times for _, times in reasons)
        notes.append(f"'{action}' was refused {often(times)}: {'; '.join(told)}.")
    return notes
