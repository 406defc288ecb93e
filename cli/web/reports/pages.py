"""Each kind of report, as the text of one HTML file."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

from forklore import sim
from forklore.cli.summaries import grids, playtests, words
from forklore.cli.summaries.verdicts import Checked
from forklore.cli.web.charts import figures as charts
from forklore.cli.web.shared import review, stories, world
from forklore.cli.web.shared.html import render
from forklore.scenarios.strategies import strategy_text
from forklore.sim.analysis.batches.starting_point import Source
from forklore.sim.analysis.explanations import over_time
from forklore.sim.campaign.read.secrets import Secrets, in_words
from forklore.sim.campaign.refusals import refused
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.engine.core.clock import ActionSkipped
from forklore.sim.engine.loading.not_played import as_notes, not_played

_STORY_LINES = 5000


def campaign(
    db: Path, branch: str = "main", back: str | None = None, with_secrets: bool = False
) -> str:
    """`back` leads to the explorer, if that is where it is read."""
    with opened(db, branch) as timeline:
        title, secrets = timeline.title, Secrets(timeline, with_secrets)
        seed = None if secrets.hides_seed else timeline.started.seed
        lines, end = over_time.along(timeline), timeline.end()
        last, branches = timeline.history[end.seq], timeline.store.branches()
        story = secrets.story(stories.between(timeline, 1, len(timeline.history)))
        opening, is_cut = list(islice(story, _STORY_LINES)), any(story)
        sessions = (
            review.sessions_of(timeline, None, with_secrets) if end.clock.open_ended else None
        )
        skipped = timeline.history.of_type(ActionSkipped.event_type, 1)
        # A reason may name a hidden card.
        refusals = refused(Counter((one.plain["action"], "the log says why") for one in skipped))
    found = sim.luck(db, branch=branch, with_secrets=with_secrets)
    metrics = secrets.metrics(end)
    return render(
        "reports/campaign",
        title=title,
        seed=seed,
        branch=branch,
        last=last,
        luck=found,
        dice=review.dice_of(found),
        sessions=sessions,
        back=back,
        tiles=world.tiles(end, metrics),
        world=world.layout_of(end, secrets.world(end), metrics),
        left_out=in_words(secrets.left_out),
        figures=charts.over_time(lines),
        branches=grids.pruned(branches),
        story=opening,
        is_cut=is_cut,
        notes=[*refusals, *as_notes(not_played(end))],
    )


def comparison(
    found: sim.Comparison, source: Source, a: str, b: str, assignments: Sequence[str]
) -> str:
    return render(
        "reports/comparison",
        title="A comparison",
        found=found,
        a=a,
        b=b,
        assignments=assignments,
        figures=charts.contrasts(found),
        chances=_chances(source),
    )


def sweep(found: sim.Sweep, loaded: sim.Scenario, assignments: Sequence[str]) -> str:
    is_chance = found.metric in _chances(loaded)
    return render(
        "reports/sweep",
        title=loaded.title,
        found=found,
        assignments=assignments,
        is_chance=is_chance,
        figures=charts.swept(found, is_chance),
    )


def checks(everything: Sequence[Checked]) -> str:
    return render("reports/checks", title="Balance checks", everything=everything)


def playtest(found: sim.Playtest, title: str, assignments: Sequence[str]) -> str:
    ways = {way: (one.ci[0], one.mean, one.ci[1]) for way, one in playtests.ways(found).items()}
    return render(
        "reports/playtest",
        title=f"Playtest: {title}",
        found=found,
        assignments=assignments,
        words=playtests,
        figures=[
            charts.ranges(f"{grids.averaged(found.metric, found)}, by how well they play", ways),
            *_worths(found),
        ],
        strategy=strategy_text(found),
    )


def _worths(found: sim.Playtest) -> list[charts.Figure]:
    rules = ((f"{one.purpose} {one.nth or ''}".strip(), one.worth) for one in found.choices)
    worths = {name: (one.ci[0], one.delta, one.ci[1]) for name, one in rules if one}
    return [charts.ranges("What each rule is worth", worths, zero=True)] if len(worths) > 1 else []


def _chances(source: Source) -> Collection[str]:
    if isinstance(source, sim.Scenario):
        return words.chances_of(source)
    with opened(source, "main") as timeline:
        return words.chances(timeline.end())
