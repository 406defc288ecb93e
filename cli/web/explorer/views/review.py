"""The Luck and Sessions pages, and saying which aliases are one player, and who rolled openly."""

from forklore import sim
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.visit import View, Visit, posted_from
from forklore.cli.web.shared import review
from forklore.sim.campaign.read import unmarked
from forklore.sim.systems.blocks.basics.imported import source_of
from forklore.sim.systems.blocks.basics.players import RolledOpenly

_FOR_SHARING = ("luck", "sessions", "report")


def luck_page(visit: Visit) -> str:
    found = sim.luck(visit.explorer.db, branch=visit.branch)
    has_said = any(visit.timeline.history.of_type(RolledOpenly.event_type))
    return visit.page("luck", found=found, dice=review.dice_of(found), has_said=has_said)


@posted_from(luck_page)
def name_player(visit: Visit) -> Redirect:
    arguments = {"name": visit.form.get("name", ""), "aliases": _ticked(visit.form)}
    sim.record(visit.explorer.db, "player", arguments, branch=visit.branch)
    return visit.redirect("/luck")


def sessions_page(visit: Visit) -> str:
    until = visit.form.get("until", "")
    sessions = review.sessions_of(visit.timeline, int(until[:9]) if until.isdecimal() else None)
    return visit.page("sessions", sessions=sessions)


def for_sharing(view: View, name: str) -> View:
    """Where the page could give a secret roll away, it first asks who rolled in the open."""

    def asking(visit: Visit) -> str | Redirect:
        try:
            return view(visit)
        except unmarked.NobodyHasSaid:
            return visit.redirect("/rolled-openly", then=name)

    return asking


def openly_page(visit: Visit) -> str:
    """Those who were named before are ticked. In a log of which nothing is said, its players are."""
    history, ticked = visit.timeline.history, set[str]()
    rolls = unmarked.unmarked_rolls(history)
    sources = set(map(source_of, rolls))
    for source in sources:
        names = unmarked.rollers(roll for roll in rolls if source_of(roll) == source)
        if (said := unmarked.said_open(history, source)) is None:
            ticked.update(unmarked.players_among(names))
        else:
            ticked.update(name for name in names if unmarked.is_among(name, said))
    return visit.page(
        "rolled_openly",
        names=unmarked.rollers(rolls),
        ticked=_ticked(visit.form) if visit.error else ticked,
        is_old=not sources <= unmarked.UNMARKED.keys(),
        then=_then(visit.form),
    )


@posted_from(openly_page)
def say_openly(visit: Visit) -> Redirect:
    arguments = {"aliases": _ticked(visit.form)}
    sim.record(visit.explorer.db, "rolled-openly", arguments, branch=visit.branch)
    return visit.redirect(f"/{_then(visit.form)}")


def _then(form: Form) -> str:
    return form["then"] if form.get("then") in _FOR_SHARING else "luck"


def _ticked(form: Form) -> list[str]:
    return [alias for field, alias in form.items() if field.startswith("alias.")]
