"""The Luck and Sessions pages, and saying which aliases are one player."""

from forklore import sim
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import (
    Explorer,
    posted_from,
)
from forklore.cli.web.shared import review
from forklore.cli.web.shared.html import url
from forklore.sim.campaign.stored.timeline import opened


def luck_page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = form.branch
    found = sim.luck(explorer.db, branch=branch)
    dice = review.dice_of(found)
    return explorer.page("luck", branch, found=found, dice=dice, form=form, error=error)


@posted_from(luck_page)
def name_player(explorer: Explorer, form: Form) -> Redirect:
    branch = form.branch
    ticked = (alias for field, alias in form.items() if field.startswith("alias."))
    arguments = {"name": form.get("name", ""), "aliases": list(ticked)}
    sim.record(explorer.db, "player", arguments, branch=branch)
    return Redirect(url("/luck", branch=branch))


def sessions_page(explorer: Explorer, form: Form) -> str:
    branch, until = form.branch, form.get("until", "")
    with opened(explorer.db, branch) as timeline:
        sessions = review.sessions_of(timeline, int(until[:9]) if until.isdecimal() else None)
    return explorer.page("sessions", branch, sessions=sessions)
