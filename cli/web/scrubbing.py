"""What the timeline shows around one point. It reads only nearby events, at any campaign's length."""

from itertools import islice
from pathlib import Path

from forklore import sim
from forklore.cli import grids
from forklore.sim.engine.answers import ANSWER_TYPES

BEFORE, AFTER = 25, 110
"""How many events either side of the point the timeline tells."""

_SEARCHED, _FOUND = 20_000, 60
_NEARBY = 1000


def around(db: Path, branch: str, moment: sim.Moment) -> list[sim.StoryLine]:
    start = max(1, moment.seq - (AFTER if moment.state["clock"]["ended"] else BEFORE))
    return list(sim.replay(db, branch=branch, first=start, last=moment.seq + AFTER))


def matching(
    db: Path, branch: str, seq: int, actor: str | None, kind: str | None
) -> tuple[list[sim.StoryLine], int]:
    """The next events that pass the filters, and where a further search would start."""
    last = seq + _SEARCHED
    log = sim.log(db, branch=branch, type=kind, actor=actor, first=seq, last=last)
    events = list(islice(log, _FOUND))
    story = sim.replay(db, branch=branch, first=seq, last=events[-1].seq) if events else ()
    told = {line.seq: line for line in story}
    later = events[-1].seq + 1 if len(events) == _FOUND else last + 1
    return [told.get(event.seq) or _bare(event) for event in events], later


def actors(db: Path, branch: str, moment: sim.Moment) -> dict[str, str]:
    """Names by key. Some join later than the point, and an imported sheet's are no characters."""
    names = {
        event.data["actor"]: event.data["actor"]
        for event in nearby(db, branch, moment.seq, "dice.rolled")
    }
    for state in (moment.state, sim.show(db, branch=branch, luck=False).state):
        names |= {key: one["name"] for key, one in state.get("characters", {}).items()}
    return dict(sorted(((key, name) for key, name in names.items() if key), key=lambda one: one[1]))


def nearby(db: Path, branch: str, seq: int, kind: str) -> list[sim.LoggedEvent]:
    start = max(1, seq - _NEARBY)
    return list(sim.log(db, branch=branch, type=kind, first=start, last=seq + _NEARBY))


def _bare(event: sim.LoggedEvent) -> sim.StoryLine:
    answers = {event.seq: "what if?"} if event.type in ANSWER_TYPES else {}
    return sim.StoryLine(
        seq=event.seq,
        day=event.day,
        text=f"{event.type}: {grids.fields(event.data)}",
        answers=answers,
    )
