"""The party's chance in the fight under way, when the game master asks for it."""

from itertools import islice
from time import process_time

from forklore.cli.web.explorer.forms import Form, Redirect, Stale
from forklore.cli.web.explorer.state import Explorer, Tip, posted_from
from forklore.cli.web.explorer.views import ask
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import Reporter
from forklore.sim.analysis.statistics.intervals import share
from forklore.sim.campaign.play.fight import fight_in, futures
from forklore.sim.campaign.stored.timeline import opened

_FEWEST, _MOST = 100, 1000  # futures
_SECONDS = 2


@posted_from(ask.page)
def find_chance(explorer: Explorer, form: Form) -> Redirect:
    db, branch, task = explorer.db, form.branch, form.get("task", "")

    def work(job: Reporter) -> None:
        tip = Tip.of(db, branch)
        with opened(db, branch) as timeline:
            table = ask.WebTable(timeline, Form(task=task))
            version, asked = table.live.unfinished.version, table.play()
        if not (asked and table.moment and fight_in(table.moment[1], table.moment[0].places)):
            raise Stale("That fight is over.")
        began, outcomes = process_time(), []
        for is_won in islice(futures(*table.moment), _MOST):
            outcomes.append(is_won)
            job.progress(min(len(outcomes), _FEWEST), _FEWEST)
            if len(outcomes) >= _FEWEST and process_time() - began > _SECONDS:
                break
        job.send(chances={(tip, asked.id, version): _in_words(sum(outcomes), len(outcomes))})

    back = url("/ask", branch=branch, task=task)
    return explorer.start("Playing the fight out", work, then=f"{back}#fight", back=back)


def _in_words(won: int, played: int) -> str:
    low, high = share(won, played, 0.05).ci
    return (
        f"The party wins {won:,} of {played:,} fights from here, so its chance is {low:.0%} to "
        f"{high:.0%}, if everyone plays as Forklore would."
    )
