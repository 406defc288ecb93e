"""The Luck and Sessions pages, and saying which aliases are one player, and who rolled openly."""

from forklore import sim
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer, View, posted_from
from forklore.cli.web.shared import review
from forklore.cli.web.shared.html import url
from forklore.sim.campaign.read import unmarked
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.systems.blocks.basics.imported import source_of
from forklore.sim.systems.blocks.basics.players import RolledOpenly

_FOR_SHARING = ("luck", "sessions", "report")


def luck_page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = form.branch
    found = sim.luck(explorer.db, branch=branch)
    dice = review.dice_of(found)
    with opened(explorer.db, branch) as timeline:
        has_said = any(timeline.history.of_type(RolledOpenly.event_type))
    return explorer.page(
        "luck", branch, found=found, dice=dice, has_said=has_said, form=form, error=error
    )


@posted_from(luck_page)
def name_player(explorer: Explorer, form: Form) -> Redirect:
    branch = form.branch
    arguments = {"name": form.get("name", ""), "aliases": _ticked(form)}
    sim.record(explorer.db, "player", arguments, branch=branch)
    return Redirect(url("/luck", branch=branch))


def sessions_page(explorer: Explorer, form: Form) -> str:
    branch, until = form.branch, form.get("until", "")
    with opened(explorer.db, branch) as timeline:
        sessions = review.sessions_of(timeline, int(until[:9]) if until.isdecimal() else None)
    return explorer.page("sessions", branch, sessions=sessions)


def for_sharing(view: View, name: str) -> View:
    """Where the page could give a secret roll away, it first asks who rolled in the open."""

    def asking(explorer: Explorer, form: Form) -> str | Redirect:
        try:
            return view(explorer, form)
        except unmarked.NobodyHasSaid:
            return Redirect(url("/rolled-openly", branch=form.branch, then=name))

    return asking


def openly_page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    """Those who were named before are ticked. In a log of which nothing is said, its players are."""
    ticked: set[str] = set()
    with opened(explorer.db, form.branch) as timeline:
        rolls = unmarked.unmarked_rolls(timeline.history)
        sources = set(map(source_of, rolls))
        for source in sources:
            names = unmarked.rollers(roll for roll in rolls if source_of(roll) == source)
            if (said := unmarked.said_open(timeline.history, source)) is None:
                ticked.update(unmarked.players_among(names))
            else:
                ticked.update(name for name in names if unmarked.is_among(name, said))
    return explorer.page(
        "rolled_openly",
        form.branch,
        names=unmarked.rollers(rolls),
        ticked=_ticked(form) if error else ticked,
        is_old=not sources <= unmarked.UNMARKED.keys(),
        then=_then(form),
        error=error,
    )


@posted_from(openly_page)
def say_openly(explorer: Explorer, form: Form) -> Redirect:
    sim.record(explorer.db, "rolled-openly", {"aliases": _ticked(form)}, branch=form.branch)
    return Redirect(url(f"/{_then(form)}", branch=form.branch))


def _then(form: Form) -> str:
    return form["then"] if form.get("then") in _FOR_SHARING else "luck"


def _ticked(form: Form) -> list[str]:
    return [alias for field, alias in form.items() if field.startswith("alias.")]
