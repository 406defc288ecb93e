"""The party's chance in the fight under way, when the game master asks for it."""

from itertools import islice
from time import process_time

from forklore.cli.web.explorer.forms import Form, Redirect, Stale
from forklore.cli.web.explorer.state import Tip
from forklore.cli.web.explorer.views import ask
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import Reporter
from forklore.sim.analysis.statistics.intervals import share
from forklore.sim.campaign.play.fight import fight_in, futures
from forklore.sim.campaign.stored.timeline import opened

_FEWEST, _MOST = 100, 1000  # futures
_SECONDS = 2


@posted_from(ask.page)
def find_chance(visit: Visit) -> Redirect:
    db, branch, task = visit.explorer.db, visit.branch, visit.form.get("task", "")

    def work(job: Reporter) -> None:
        with opened(db, branch) as timeline:
            tip, table = Tip.of(timeline), ask.WebTable(timeline, Form(task=task))
            version, asked = table.live.unfinished.version, table.play()
        if not (asked and fight_in(asked.world, asked.half_step.places)):
            raise Stale("That fight is over.")
        began, outcomes = process_time(), []
        for is_won in islice(futures(asked.half_step, asked.world), _MOST):
            outcomes.append(is_won)
            job.progress(min(len(outcomes), _FEWEST), _FEWEST)
            if len(outcomes) >= _FEWEST and process_time() - began > _SECONDS:
                break
        job.send(chances={(tip, asked.id, version): _in_words(sum(outcomes), len(outcomes))})

    back = url("/ask", branch=branch, task=task)
    return visit.explorer.start("Playing the fight out", work, then=f"{back}#fight", back=back)


def _in_words(won: int, played: int) -> str:
    low, high = share(won, played, 0.05).ci
    return (
        f"The party wins {won:,} of {played:,} fights from here, so its chance is {low:.0%} to "
        f"{high:.0%}, if everyone plays as Forklore would."
    )
