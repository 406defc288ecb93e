"""`log`, `show`, `branches` and `diff`: a campaign's events, its world, and its branches."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any

from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN, Branch, Store
from forklore.sim.campaign.luck.luck import luck_so_far
from forklore.sim.campaign.play.session import key_of
from forklore.sim.campaign.results import Change, Difference, LoggedEvent, Moment, measure
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import MissingSystem, Path, Point, Timeline, opened
from forklore.sim.engine.config.paths import leaves
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.facts import as_number
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario

# The fields of an event that hold free text, and so name nobody.
_NOT_PEOPLE = ("purpose", "source", "text", "name", "label", "reason")
_POINT = re.compile(r"\d+$|end$|day:|mark:", re.IGNORECASE)


def log(
    db: Path,
    *,
    branch: str = MAIN,
    type: str | None = None,
    actor: str | None = None,
    first: Point | None = None,
    last: Point | None = None,
) -> Iterator[LoggedEvent]:
    """A branch's events, inherited ones included. `type` may be "favour.issued" or just "favour".

    The events or days that `first` and `last` name are included.
    """
    with opened(db, branch) as timeline:
        found, spellings = False, _spellings(timeline, actor)
        for record in timeline.history.read(*timeline.span(first, last)):
            if type is None or _is_of_type(record.type, type):
                data = record.plain
                if actor is None or involves(data, spellings):
                    found = True
                    seq, step, day, kind = record[:4]
                    yield LoggedEvent(seq=seq, step=step, day=day, type=kind, data=data)
        if not found:
            _explain_nothing(timeline, type, actor)


def _spellings(timeline: Timeline, actor: str | None) -> tuple[str, ...]:
    """A character goes by their key in the log, and an imported roller by their name."""
    if actor is None:
        return ()
    try:
        return actor, key_of(actor, timeline.end())
    except MissingSystem:
        return (actor,)


def involves(data: Mapping[str, Any], spellings: tuple[str, ...]) -> bool:
    values = (*data.items(), *(data.get("arguments") or {}).items())
    return any(value in spellings for key, value in values if key not in _NOT_PEOPLE)


def _is_of_type(kind: str, wanted: str) -> bool:
    return fnmatchcase(kind, wanted) or kind.startswith(f"{wanted}.")


def _explain_nothing(timeline: Timeline, type: str | None, actor: str | None) -> None:
    """An empty list is the right answer to a fair question, and the wrong one to a misspelt one."""
    try:
        end = timeline.end()
    except MissingSystem:
        return
    kinds = [kind.event_type for kind in end.rules.projections]
    if type and not any(_is_of_type(kind, type) for kind in kinds):
        raise ForkloreError(f"there is no type of event '{type}'{suggest(type, kinds)}")
    people = end.slices[CAST]
    if actor is None or key_of(actor, end) in people:
        return
    if not any(involves(record.plain, (actor,)) for record in timeline.history):
        raise ForkloreError(f"there is no actor '{actor}'{suggest(actor, people)}")


def show(db: Path, *, branch: str = MAIN, at: Point = "end", luck: bool | None = None) -> Moment:
    """The world at a point. Luck takes a pass over the whole log, so by default it is given only
    where people's dice are: for a real table's campaign, or one that ends with their action.
    """
    with opened(db, branch) as timeline:
        seq = timeline.resolve(at)
        cursor, history = timeline.cursor(seq), timeline.history
        if luck is None:
            opener = history.opener_of(len(history))
            luck = cursor.clock.open_ended or opener.type == ActionRequested.event_type
        table, by_actor = luck_so_far(timeline, cursor, seq) if luck else (None, None)
        day = history[seq].day
    return Moment(
        seq=seq,
        day=day,
        state=state_of(cursor),
        metrics=measure(cursor),
        luck=by_actor,
        players=table.players if table else None,
    )


def scenario_of(db: Path, branch: str = MAIN, at: Point = "end") -> Scenario:
    """The settings that a campaign has at a point."""
    with opened(db, branch) as timeline:
        return Scenario(timeline.started.name, timeline.cursor(timeline.resolve(at)).rules)


def missing_system(db: Path, branch: str = MAIN) -> str | None:
    """What keeps a campaign from being more than listed and exported, if anything does."""
    with opened(db, branch) as timeline:
        try:
            timeline.require_systems()
        except MissingSystem as missing:
            return str(missing)
    return None


def branches(db: Path) -> list[Branch]:
    """Every branch, oldest first."""
    with Store.open(db) as store:
        return store.branches()


def diff(db: Path, a: Point, b: Point, *, branch: str = MAIN) -> Difference:
    """Where two histories part, and how their worlds, metrics and settings differ at their ends.

    Each is a branch, a point of `branch`, or both, as in "main@day:3".
    """
    with Store.open(db) as store:
        (left, here), (right, there) = (place_of(store, one, branch) for one in (a, b))
        shared = min(left.history.shared_with(right.history), here, there)
        before, after = _everything(left.cursor(here)), _everything(right.cursor(there))
    first = None if shared == here == there else shared + 1
    return Difference(first_difference=first, changes=changes(before, after))


def place_of(store: Store, place: Point, branch: str) -> tuple[Timeline, int]:
    """A branch's name wins over a point that is spelt the same."""
    text, names = str(place), {one.name for one in store.branches()}
    if isinstance(place, str) and text in names:
        name, point = text, "end"
    elif _POINT.match(text):
        name, point = branch, text
    else:
        cuts = ((text[: at.start()], text[at.end() :]) for at in re.finditer("@", text))
        name, point = next(
            (cut for cut in cuts if cut[0] in names), (text.partition("@")[0], "end")
        )
    timeline = Timeline(store, store.history(name))
    return timeline, timeline.resolve(point)


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> tuple[Change, ...]:
    a, b = dict(leaves(before)), dict(leaves(after))
    differing = (path for path in a | b if a.get(path) != b.get(path))
    return tuple(Change(path=path, a=a.get(path), b=b.get(path)) for path in differing)


def _everything(cursor: Cursor) -> dict[str, Any]:
    settings = _plain(cursor.rules.data) | {"seed": cursor.seed}
    return {"settings": settings, "metrics": measure(cursor), **state_of(cursor)}


def state_of(view: View) -> dict[str, Any]:
    slices = {system.name: shown(system, view) for system in Rulebook.of(view).systems}
    return {name: state for name, state in slices.items() if state not in (None, {})}


def shown(system: System[Any, Any], view: View) -> Any:
    return _plain(system.shows.run(view)) if system.name in view.slices else None


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return as_number(value) if isinstance(value, Fraction) else value
