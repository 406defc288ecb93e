"""What `--given` and `--by` found, as sentences and tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.summaries.grids import Grid
from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.sim.analysis import simulate
    from forklore.sim.analysis.exact import solve

_Metrics: TypeAlias = "Mapping[str, simulate.Summary | solve.Distribution | None]"

_MEANS = 3
"""So many metrics fit beside a group. JSON has them all."""


def met_in_runs(given: str, met: "simulate.Share") -> str:
    share = f"{output.percent(met.share)}, 95% interval {grids.interval(met.ci, True)}"
    return f"Given {given}: {met.runs:,} of them ({share}), such as seed {met.seed}."


def met_in_endings(given: str, met: "solve.Share") -> str:
    return f"Given {given}, which has a chance of {output.percent(met.share)}:"


def of_runs(by: str, groups: Sequence["simulate.Group"], main: str) -> Grid:
    """The first metric has its interval."""
    names, headers = _telling(by, [one.metrics for one in groups], main)
    rows = []
    for group in groups:
        first, *others = (_mean(group.metrics, name) for name in names)
        lead = group.metrics[names[0]]
        bounds = output.interval((grids.pooled(lead) or lead).ci) if lead else ""
        share = output.percent(group.share), f"{group.runs:,}"
        rows.append((_value(group.value), *share, first, bounds, *others, str(group.seed)))
    figures = _headed(names[0], headers[0]), "95% interval", *headers[1:]
    return Grid((by, "share", "runs", *figures, "a seed"), rows)


def of_endings(by: str, groups: Sequence["solve.Group"], main: str | None) -> Grid:
    names, headers = _telling(by, [one.metrics for one in groups], main)
    rows = [
        (_value(one.value), output.percent(one.share), *(_mean(one.metrics, n, 6) for n in names))
        for one in groups
    ]
    return Grid((by, "chance", *map(_headed, names, headers)), rows)


def distributions(found: "sim.Solution") -> Grid:
    """A row for each value of each metric, in each group if there are any."""
    headers = ("metric", "value", "chance")
    if found.groups is None:
        return Grid(headers, list(_chances(found.metrics)))
    rows = [(one.value, one.share, *row) for one in found.groups for row in _chances(one.metrics)]
    return Grid(("group", "share", *headers), rows)


def _chances(
    metrics: Mapping[str, "solve.Distribution | None"],
) -> Iterator[tuple[str, float, float]]:
    for name, one in metrics.items():
        for value, chance in one.distribution.items() if one else ():
            yield name, value, float(chance)


def _telling(by: str, groups: Sequence[_Metrics], main: str | None) -> tuple[list[str], list[str]]:
    """A few that differ between the groups, with the main one first, and their headers.

    `by` itself tells nothing.
    """
    names = sorted((one for one in groups[0] if one != by.strip()), key=lambda one: one != main)
    differing = [name for name in names if len({_mean(one, name, 6) for one in groups}) > 1]
    shown = differing[:_MEANS] or names[:1]
    return shown, [grids.leading_name(name, (one[name] for one in groups)) for name in shown]


def _headed(name: str, header: str) -> str:
    return f"mean {name}" if header == name else header


def _mean(metrics: _Metrics, name: str, digits: int = 4) -> str:
    return output.number(float((one.pooled or one).mean), digits) if (one := metrics[name]) else ""


def _value(value: float | str | None) -> str:
    return "(no value)" if value is None else output.cell_text(value)
