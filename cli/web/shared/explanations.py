"""An explanation as the macros of `templates/explanation.html` take it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.summaries.explanations.sections import sections
from forklore.cli.summaries.explanations.sentences import opening
from forklore.cli.summaries.words import Words
from forklore.cli.terminal import output
from forklore.cli.web.charts import explanations as charts
from forklore.cli.web.charts.figures import Figure
from forklore.sim.analysis.simulate import Summary
from forklore.sim.engine.loading.rulebook import Rulebook

_ROWS, _CHARTS, _TILES = 18, 6, 8


class Shown:
    """Charts are drawn only when a page asks for them."""

    def __init__(self, found: sim.Explanation) -> None:
        self.found = found
        self.words = Words(found.world)
        self.sentences = opening(found, self.words)
        self.sections = sections(found, self.words, _ROWS)
        self._own = dict.fromkeys([found.metric, *Rulebook.of(found.world).top_level.metrics])

    @property
    def tiles(self) -> list[tuple[str, str]]:
        """The scenario's own metrics."""
        words, own = self.words, ((name, one) for name, one in self._metrics() if name in self._own)
        tiles = (
            (
                grids.leading_name(words.metric_name(name), [one]),
                words.amount(name, (one.pooled or one).mean),
            )
            for name, one in own
        )
        return list(islice(tiles, _TILES))

    @cached_property
    def distributions(self) -> list[Figure]:
        """A yes or no needs no chart, and nor does a constant."""
        words = self.words
        varied = (one for one in self._metrics() if one[1].min < one[1].max)
        amounts = (one for one in varied if one[0] not in words.chances)
        return [
            charts.distribution(words.metric_name(n), one) for n, one in islice(amounts, _CHARTS)
        ]

    @cached_property
    def effects(self) -> list[Figure]:
        return charts.effects(self.found, self.words)

    @cached_property
    def flows(self) -> list[Figure]:
        return charts.flows(self.found, self.words, _CHARTS)

    @cached_property
    def bands(self) -> list[Figure]:
        course = self.found.over_time
        return charts.bands(course, self.words, 2 * _CHARTS) if course else []

    @property
    def every_metric(self) -> grids.Grid:
        words, rows = self.words, list[tuple[object, ...]]()
        for name, one in self._metrics():
            label, is_spread = (
                words.metric_name(name),
                one.min < one.max and name not in words.chances,
            )
            if rate := grids.pooled(one):
                pooled = grids.mean(rate.mean, False), grids.interval(rate.ci, False)
                rows.append((f"{label} {grids.POOLED}", *pooled, *[""] * 5))
            label += f" (in {output.percent(one.share)} of runs)" * (one.share < 1)
            spread = (one.min, one.p5, one.p50, one.p95, one.max) if is_spread else [""] * 5
            rows.append((grids.mean_name(label, one), *words.summary(name, one), *spread))
        return grids.Grid(
            ("metric", "mean", "95% interval", "min", "p5", "p50", "p95", "max"), rows
        )

    def _metrics(self) -> Iterator[tuple[str, Summary]]:
        """The scenario's own first. A counter that is not charted is a sum over friends and foes."""
        metrics, rules = self.found.simulation.metrics, Rulebook.of(self.found.world)
        uncharted = {one.name for one in rules.names.gauges.values() if not one.charted}
        for name in self._own | metrics:
            is_mixed = name.startswith("counters.") and name in uncharted and name not in self._own
            if (summary := metrics[name]) and not is_mixed:
                yield name, summary
