"""Results laid out as tables, for the terminal and for pages alike."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import isclose
from typing import TYPE_CHECKING, Any, NamedTuple

from forklore import sim
from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.events import Branch
    from forklore.sim.analysis.compare import Contrast, Sides
    from forklore.sim.analysis.exact.solve import Distribution
    from forklore.sim.analysis.simulate import Summary
    from forklore.sim.analysis.statistics.rates import Pooled
    from forklore.sim.balance.sweep import Figure, SweepPoint

_NAMED = 4
POOLED, MEAN_RUN = "(pooled)", "(mean run)"
CONSTANT = "same in every run"


class Grid(NamedTuple):
    """A list of values has two columns, and "" for its second header."""

    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


def of_state(path: str, state: Any) -> Iterator[Grid]:
    """Like things become the rows of one table, and anything else a list of values."""
    state = state if isinstance(state, dict) else {"value": state}
    nested = {key: value for key, value in state.items() if isinstance(value, dict)}
    flat = [(key, value) for key, value in state.items() if key not in nested and value is not None]
    if flat:
        yield Grid((path, ""), flat)
    things = {} if flat else _things(nested)
    if things:
        # A column that is blank or 0 for everyone says nothing.
        columns = list(dict.fromkeys(key for row in things.values() for key in row))
        telling = [key for key in columns if any(row.get(key) for row in things.values())]
        columns = telling or columns
        yield Grid((path, *columns), [(key, *map(row.get, columns)) for key, row in things.items()])
    else:
        for key, value in nested.items():
            yield from of_state(f"{path}.{key}", value)


def _things(nested: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    deeper = [isinstance(value, dict) for thing in nested.values() for value in thing.values()]
    if not any(deeper):
        return nested
    if not all(deeper):
        return {}
    return _things(
        {f"{key}.{part}": value for key, thing in nested.items() for part, value in thing.items()}
    )


def mean(value: float, is_chance: bool) -> str:
    return output.percent(value) if is_chance else output.number(value)


def interval(ends: Sequence[float], is_chance: bool) -> str:
    return " to ".join(mean(end, is_chance) for end in ends)


def bounds(ends: Sequence[float], is_chance: bool, is_constant: bool) -> str:
    """For an amount that never varied, the interval is only a guess at how far it might."""
    return CONSTANT if is_constant and not is_chance else interval(ends, is_chance)


def pooled(one: "Summary | Distribution | Figure") -> "Pooled | None":
    """A quotient's pooled rate, where that is not simply its mean."""
    if one.pooled and (_is_wider(one.pooled, one) or not isclose(one.pooled.mean, one.mean)):
        return one.pooled
    return None


def _is_wider(rate: "Pooled | Sides", mean_run: object) -> bool:
    """As it is for a jackpot that would swamp the other runs' tops and bottoms."""
    low, high = getattr(mean_run, "ci", rate.ci)
    return rate.ci[1] - rate.ci[0] > 2 * (high - low)


def leading_name(name: str, figures: Iterable["Summary | Distribution | Figure | None"]) -> str:
    """That of a metric's leading figures. A rate's says which average they are."""
    known = [one for one in figures if one]
    if any(map(pooled, known)):
        return f"{name} {POOLED}"
    return f"{name} {MEAN_RUN}" if any(one.unpooled for one in known) else name


def mean_name(name: str, one: "Summary | Distribution") -> str:
    return f"{name} {MEAN_RUN}" if pooled(one) or one.unpooled else name


def averaged(name: str, found: "sim.Playtest | sim.Explanation | sim.TurningPoints") -> str:
    return f"{name} ({found.average})" if found.average else name


def of_simulation(found: "sim.Simulation", chances: Collection[str] = ()) -> Grid:
    """The means of those that are known to be `chances` are percentages."""
    rows: list[Sequence[object]] = []
    for name, s in found.metrics.items():
        if s and (rate := pooled(s)):
            figure = output.number(rate.mean), output.interval(rate.ci)
            rows.append((f"{name} {POOLED}", *figure, *[""] * 6))
        if s:
            is_constant = s.min == s.max and s.runs > 1
            figure = mean(s.mean, name in chances), bounds(s.ci, name in chances, is_constant)
            rows.append((mean_name(name, s), *figure, s.sd, s.min, s.p5, s.p50, s.p95, s.max))
    return Grid(("metric", "mean", "95% interval", "sd", "min", "p5", "p50", "p95", "max"), rows)


def unseen(runs: int) -> str:
    odds = f"about one run in {max(runs // 3, 1):,}"
    return f"What was the same in every run could still differ in {odds}, or fewer."


def contrasts(metrics: Mapping[str, "Contrast"]) -> Iterator[tuple[str, str, "Sides"]]:
    """Each row's metric, label and figures. A quotient's pooled rates come first."""
    for name, one in metrics.items():
        rates = one.pooled
        is_alike = rates and isclose(rates.a, one.a) and isclose(rates.b, one.b)
        if rates and (_is_wider(rates, one) or not is_alike):
            yield name, f"{name} {POOLED}", rates
            yield name, f"{name} {MEAN_RUN}", one
        else:
            yield name, f"{name} {MEAN_RUN}" if one.unpooled else name, one


def is_clear(change: "Sides") -> bool:
    """Whether its interval rules out that nothing changed."""
    return not change.ci[0] <= 0 <= change.ci[1]


def contrast(change: "Sides", is_chance: bool) -> tuple[str, str, str, str]:
    """Each side's mean, the change, and its interval. A chance changes by percentage points."""
    a, b = mean(change.a, is_chance), mean(change.b, is_chance)
    if change.variance_ratio is None and not change.delta:
        return a, b, "none", CONSTANT
    scale, unit = (100, " points") if is_chance else (1, "")
    delta = f"{'+' * (change.delta > 0)}{output.number(scale * change.delta, 3)}{unit}"
    return a, b, delta, output.interval([scale * end for end in change.ci], 3)


def in_order(found: "sim.Sweep") -> list["SweepPoint"]:
    """Best first, but for the values of one setting, whose trend shows in their own order."""
    ranked = [point for point in found.points if point.rank]
    is_trend = len(found.effects) == 1 and "variant" not in found.effects
    return ranked if is_trend else sorted(ranked, key=lambda point: point.rank or 0)


def swept(found: "sim.Sweep") -> str:
    """The name of the figure that it ranks by."""
    return leading_name(found.metric, (point.metrics[found.metric] for point in in_order(found)))


def swept_bounds(one: "Figure", is_chance: bool) -> str:
    return bounds(one.leading.ci, is_chance, one.is_constant and not pooled(one))


def of_sweep(found: "sim.Sweep", is_chance: bool = False) -> Grid:
    has_both = (ranked_by := swept(found)).endswith(POOLED)
    rows = [
        (
            *point.settings.values(),
            output.percent(figure.mean) if is_chance else figure.mean,
            swept_bounds(point.metrics[found.metric], is_chance) if found.runs else "",
            *[point.metrics[found.metric].mean] * has_both,
            point.rank,
            ", ".join(map(str, point.close_to)),
        )
        for point in in_order(found)
        for figure in [point.metrics[found.metric].leading]
    ]
    spread, close = ("95% interval", "not clearly behind") if found.runs else ("", "level with")
    figures = ranked_by, spread, *[MEAN_RUN] * has_both
    return Grid((*found.points[0].settings, *figures, "rank", close), rows)


def winner(found: "sim.Sweep") -> str:
    def named(point: "SweepPoint") -> str:
        told = ((key, output.cell_text(value)) for key, value in point.settings.items())
        return " ".join(value if key == "variant" else f"{key}={value}" for key, value in told)

    if not (ranked := sorted(in_order(found), key=lambda point: point.rank or 0)):
        return f"{found.metric} had no value at any point."
    best = f"The {'lowest' if found.lower_is_better else 'highest'} {swept(found)}: {named(ranked[0])}."
    close = [named(point) for point in ranked if 1 in point.close_to]
    if not close:
        return f"{best} It is clearly ahead of the rest." if ranked[1:] else best
    some = "; ".join(close[:_NAMED]) + f"; and {len(close) - _NAMED} more" * (len(close) > _NAMED)
    return f"{best} {'Not clearly apart from' if found.runs else 'Level with'} it: {some}."


def of_effects(found: "sim.Sweep") -> Grid:
    return Grid(("what matters most", f"moves {found.metric} by"), list(found.effects.items()))


def tree(branches: Sequence["Branch"]) -> Iterator[tuple[int, "Branch"]]:
    """Each branch after its parent, with its depth."""
    children: dict[str | None, list[Branch]] = {}
    for branch in reversed(branches):
        children.setdefault(branch.parent, []).append(branch)
    waiting = [(0, branch) for branch in children.pop(None, [])]
    while waiting:
        depth, branch = waiting.pop()
        yield depth, branch
        waiting += [(depth + 1, child) for child in children.pop(branch.name, [])]


def pruned(
    branches: Sequence["Branch"], chosen: str = "", old_lines: bool = True
) -> list[tuple[int, "Branch"]]:
    """The tree, less what is put away. Such a branch stays where another hangs under it.

    `old_lines` are those that undoing and correcting leave behind.
    """
    rows, needed = [], {chosen}
    for depth, one in reversed(list(tree(branches))):
        if one.name in needed or not (one.put_away or (".was-" in one.name and not old_lines)):
            rows.append((depth, one))
            needed.add(one.parent or "")
    return rows[::-1]


def fields(data: Mapping[str, Any]) -> str:
    """An event's data in one line, less what is empty or bulky."""
    bulky = ("scenario", "tables", "versions")
    return output.cell_text(
        {k: v for k, v in data.items() if k not in bulky and v not in (None, [], {}, "")}
    )
