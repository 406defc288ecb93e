"""What the explorer's views share: the campaign's file, work under way, and what it has found."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import NamedTuple, TypeAlias

from forklore import sim
from forklore.cli import options
from forklore.cli.web.shared.html import render, url
from forklore.cli.web.shared.jobs import Jobs, Work
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import opened

Form: TypeAlias = Mapping[str, str]

BEFORE, AFTER = 25, 110
"""How many events either side of a point are told, so that a page costs the same at any length."""

_DAYS_AHEAD = 30
_LONGEST_CARRIED = 1000  # characters


class Redirect(NamedTuple):
    to: str


class Tip(NamedTuple):
    """A branch as it stands. What is kept under it is never shown once the branch has moved on."""

    branch: str
    events: int
    hash: bytes


class Explorer:
    """`home` is the address of the workbench, if it was opened from one."""

    def __init__(self, db: Path, home: str | None = None) -> None:
        self.db = db
        self.home = home
        self.jobs = Jobs()
        self.turning_points: dict[Tip, sim.TurningPoints] = {}
        self.comparisons: dict[tuple[Tip, Tip], sim.Comparison] = {}
        self.notes: dict[Tip, Sequence[str]] = {}
        self.entries: dict[bytes, int] = {}
        """By the hash of its last event, where each entry made here began."""
        self.answered: dict[object, Redirect] = {}
        """The answers to forms that have been sent, which each waits its `turn` to look in."""
        self.turn = Lock()

    def page(self, template: str, branch: str, /, **content: object) -> str:
        with opened(self.db, branch) as timeline:
            shared = {
                "title": timeline.title,
                "campaign": f"{self.db.name} {timeline.history[1].hash.hex()}",
                "home": self.home,
                "branch": branch,
                "branches": timeline.store.branches(),
                "head": timeline.history.head.hash.hex(),
                "once": token_hex(8),
                "error": None,
                "notes": (),
            }
        return render(f"explorer/{template}", **shared | content)

    def failure(self, form: Form) -> str | None:
        """Why the work that a form started came back to it, while that is still known."""
        with suppress(ForkloreError):
            return self.jobs[form.get("failed", "")].error
        return None

    def start(self, doing: str, work: Work, *, then: str, back: str) -> Redirect:
        return Redirect(url("/job", n=self.jobs.start(doing, work, then, back)))

    def tip(self, branch: str) -> Tip:
        with opened(self.db, branch) as timeline:
            return Tip(branch, len(timeline.history), timeline.history.head.hash)

    def end(self, branch: str) -> Cursor:
        with opened(self.db, branch) as timeline:
            return timeline.end()


def suggested_end(*ends: Cursor) -> int | None:
    """Futures need a last day. None if these branches all have an end of their own."""
    return None if all(map(has_horizon, ends)) else max(end.day for end in ends) + _DAYS_AHEAD


def branch_in(form: Form, field: str = "branch") -> str:
    return form.get(field) or MAIN


def answer_in(form: Form) -> str:
    """A button that was pressed, or what was typed, or a card from each of several lists."""
    cards = (text for field, text in form.items() if field.startswith("card."))
    return form.get("pressed") or form.get("answer", "").strip() or ",".join(cards)


def horizon_in(form: Form) -> dict[str, object]:
    return options.settings([f"days={form['days']}"] if form.get("days") else [])


def returning(path: str, form: Form, **query: object) -> str:
    """The way back to one of our forms carries what was typed into it."""
    typed = {key: text for key, text in form.items() if key != "once"} if "once" in form else {}
    return url(path, **in_an_address(typed) | query)


def in_an_address(typed: Form) -> dict[str, object]:
    """Browsers and servers refuse a very long one. The browser has its own copy of what was typed."""
    return {key: text for key, text in typed.items() if len(text) <= _LONGEST_CARRIED}
