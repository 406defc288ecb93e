"""What a check can say, and when it looks."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import ceil, inf, isfinite
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from forklore.sim.analysis.statistics.intervals import Estimate

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive"]

_FIRST_LOOK = 150

Edge: TypeAlias = float | Fraction | None


@frozen(kw_only=True)
class Example:
    """A campaign that shows a failure. `day` is when it first departs from the baseline."""

    seed: int
    settings: dict[str, Any]
    day: int | None = None


@frozen(kw_only=True)
class CheckResult:
    """One band, or one metric's drift from its baseline.

    For a drift, `value` is the metric's mean now and `before` the baseline's; `ci`, `min` and `max`
    are about the difference. `more_runs` is roughly what an inconclusive check still needs.
    For a gap, `sides` has the figure of each variant or metric, highest first. `reasons` say what,
    beside the luck of the runs, leaves it inconclusive. A gap among metrics has no `metric`.
    """

    name: str
    kind: Literal["band", "drift"]
    verdict: Verdict
    metric: str | None = None
    measures: str
    value: float | None
    ci: tuple[float, float] | None
    min: float | None
    max: float | None
    runs: int
    exact: bool = False
    before: float | None = None
    more_runs: int | None = None
    example: Example | None = None
    sides: dict[str, float] = field(factory=dict)
    reasons: tuple[str, ...] = ()


def looks(budget: int, alpha: float) -> Iterator[tuple[int, float]]:
    """The runs after which to look, and the error rate to spend on each look.

    The runs double. The last look gets half of `alpha`, since it decides the close cases, and the
    others share the rest; by Bonferroni's inequality, the whole stays within `alpha`.
    """
    early = [runs for runs in (_FIRST_LOOK << n for n in range(40)) if runs * 1.3 <= budget]
    yield from ((runs, alpha / 2 / len(early)) for runs in early)
    yield budget, alpha / 2 if early else alpha


def judge(estimate: Estimate, low: Edge, high: Edge) -> Verdict:
    """Fractions are held against the edges as they were written, with nothing rounded."""
    ends = -inf if low is None else low, inf if high is None else high
    least, most = map(float, ends) if isinstance(estimate.value, float) else ends
    if least <= estimate.low and estimate.high <= most:
        return "pass"
    return "fail" if estimate.high < least or estimate.low > most else "inconclusive"


def more_runs(estimate: Estimate, edges: Iterable[Edge], runs: int) -> int | None:
    """How many more would decide it if the estimate stayed put. None if it lies on an edge."""
    edge = min((float(e) for e in edges if e is not None), key=lambda e: abs(e - estimate.value))
    value, low, high = estimate
    if edge == value:
        return None
    reach = high - value if edge > value else value - low
    if not isfinite(reach):
        return max(runs, _FIRST_LOOK)
    return max(runs // 10, ceil(runs * (reach / (edge - value)) ** 2) - runs, 1)


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return "fail" if "fail" in found else "inconclusive" if "inconclusive" in found else "pass"
