"""A playtest as one self-contained page."""

from collections.abc import Sequence

from forklore.cli.summaries import playtests
from forklore.cli.web.charts import Figure, ranges
from forklore.cli.web.rendering import render
from forklore.scenarios.strategies import strategy_text
from forklore.sim import Playtest


def page(found: Playtest, title: str, assignments: Sequence[str]) -> str:
    ways = {way: (one.ci[0], one.mean, one.ci[1]) for way, one in playtests.ways(found).items()}
    return render(
        "playtest",
        title=f"Playtest: {title}",
        found=found,
        assignments=assignments,
        words=playtests,
        figures=[ranges(f"{found.metric}, by how well they play", ways), *_worths(found)],
        strategy=strategy_text(found),
    )


def _worths(found: Playtest) -> list[Figure]:
    worths = {
        f"{one.purpose} {one.nth or ''}".strip(): (
            one.worth.ci[0],
            one.worth.delta,
            one.worth.ci[1],
        )
        for one in found.choices
        if one.worth
    }
    return [ranges("What each rule is worth", worths, zero=True)] if len(worths) > 1 else []
