"""How many runs to play when nobody says. Effort is counted in events and calls, and never in
seconds, so that a command gives the same figures on any machine.
"""

from collections.abc import Iterable

from forklore.sim.analysis.batches.engines import disagreement, share_interpreted, why_not_compiled
from forklore.sim.analysis.batches.starting_point import StartingPoint

RUNS = 1000
SPEED_UP = 400
"""Compiled events that take as long as one of the interpreter's."""

# In compiled events, of which some twenty million are played in a second.
_BUDGET, _SETTING_UP, _MEASURING, _CALL = 12_000_000, 500_000, 10, 2
_ROUND_RUNS = (100_000, 50_000, 20_000, 10_000, 5000, 2000)
_SAMPLES, _PROBES = 3, 100


def usual_runs(starts: Iterable[StartingPoint], engine: str) -> int:
    """For each of these: 1,000, or as many more as all can play compiled in under a second."""
    left, each = _BUDGET, 0.0
    for start in starts:
        if (cost := compiled_cost(start, engine)) is None:
            return RUNS
        left, each = left - _SETTING_UP, each + cost
        if left < each * _ROUND_RUNS[-1]:
            return RUNS
    return next(runs for runs in _ROUND_RUNS if runs * each <= left)


def compiled_cost(start: StartingPoint, engine: str) -> float | None:
    """Of a typical run, in compiled events. None if the interpreter would play it."""
    if engine == "python" or why_not_compiled(start.world):
        return None
    if disagreement(start, start.seed, 0, 1):
        return None
    slowing = 1 + SPEED_UP * share_interpreted(start, _PROBES)
    events, calls = _typical_run(start, _SAMPLES)
    # Rules that call much and record little cost by their calls.
    return (max(events, _CALL * calls) + _MEASURING) * slowing


def typical_length(start: StartingPoint, samples: int) -> int:
    """In events."""
    return _typical_run(start, samples)[0]


def _typical_run(start: StartingPoint, samples: int) -> tuple[int, int]:
    """Its events, and the scripts and entries that it plays."""
    events = calls = 0
    for game in map(start.game, range(samples)):
        while not game.ended:
            events += len(game.advance().events)
            calls += game.step.spent
    return max(1, events // samples), calls // samples
