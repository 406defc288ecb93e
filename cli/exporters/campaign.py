"""A campaign's tables. docs/how-to/sql.md explains them."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from forklore.cli.exporters import projections
from forklore.cli.exporters.database import new_tables
from forklore.events.storage.store import Store
from forklore.sim.campaign.read.secrets import Secrets, in_words
from forklore.sim.campaign.stored.timeline import Timeline


class Table(NamedTuple):
    """A table, named after its `rows` function. `branch` is put first in its columns, key and indexes."""

    rows: Callable[[Secrets], Iterator[projections.Row]]
    columns: dict[str, type]
    key: tuple[str, ...] = ("seq",)
    indexes: tuple[str, ...] = ("actor", "purpose")
    # The table whose row, of the same branch and `seq`, each of its own rows comes from.
    parent: str | None = "events"


_EVENT: dict[str, type] = {"seq": int, "day": int, "actor": str}
_ANSWER = _EVENT | {"purpose": str}
_IOU = {
    "first_holder": str,
    "holder": str,
    "reason": str,
    "face": int,
    "joint": bool,
    "signers": str,
}
_FATE = {"trades": int, "fate": str, "closed_day": int, "repaid": int}

TABLES = (
    Table(
        projections.events,
        {"seq": int, "step": int, "day": int, "type": str, "data": str},
        indexes=("type", "day"),
        parent=None,
    ),
    Table(projections.characters, {"actor": str, "name": str}, ("actor",), (), parent=None),
    Table(projections.rolls, _ANSWER | {"total": int, "expression": str, "source": str}),
    Table(
        projections.dice,
        _ANSWER | {"position": int, "sides": int, "face": int, "expected": float, "kept": bool},
        key=("seq", "position"),
        indexes=("actor", "sides"),
        parent="rolls",
    ),
    Table(projections.chances, _ANSWER | {"result": str, "chance": float, "source": str}),
    Table(
        projections.draws,
        _ANSWER | {"position": int, "deck": str, "card": str, "source": str},
        key=("seq", "position"),
        indexes=("actor", "card"),
    ),
    Table(projections.choices, _ANSWER | {"choice": str, "options": str, "source": str}),
    Table(projections.favours, {"iou": int} | _EVENT | _IOU | _FATE, ("iou",), ("actor", "holder")),
    Table(
        projections.intensity_changes,
        _EVENT | {"power": str, "how": str, "intensity": int},
        indexes=("actor",),
    ),
    Table(
        projections.metrics,
        {"metric": str, "day": int, "seq": int, "value": float},
        key=("metric", "day"),
        indexes=("day",),
    ),
)


def write_tables(
    campaign: Path,
    path: Path,
    on_progress: Callable[[int, int], None] | None = None,
    with_secrets: bool = False,
) -> tuple[dict[str, int], str]:
    """Every branch whole, inherited events included.

    Returns how many rows each table has, and what was left out as secret, in words.
    """
    with Store.open(campaign) as store, new_tables(path) as db:
        with store.file.reading():
            branches = store.branches()
            timelines = [Timeline(store, store.history(branch.name)) for branch in branches]
        for timeline in timelines:
            timeline.require_systems()
        seen = [Secrets(timeline, with_secrets) for timeline in timelines]
        columns = {"name": str, "parent": str, "forked_at": int, "events": int}
        db.create_table(
            "branches",
            columns,
            pk="name",
            foreign_keys=[("parent", "branches", "name")],
        ).insert_all({key: getattr(one, key) for key in columns} for one in branches)
        for done, table in enumerate(TABLES):
            if on_progress:
                on_progress(done, len(TABLES))
            _fill(db, table, seen)
        # Branches share most of their secrets, so each kind is counted where there are most.
        left_out = reduce(or_, (secrets.left_out for secrets in seen))
        return {table.name: table.count for table in db.tables}, in_words(left_out)


def _fill(db: Database, table: Table, seen: Sequence[Secrets]) -> None:
    columns, event = {"branch": str} | table.columns, ("branch", "seq")
    parents = [(event, table.parent, event)] if table.parent else []
    made = db.create_table(
        table.rows.__name__,
        columns,
        pk=("branch", *table.key),
        not_null=("branch", *table.key),
        foreign_keys=[("branch", "branches", "name"), *parents],
    )
    rows = (
        [secrets.timeline.history.branch, *map(row.__getitem__, table.columns)]
        for secrets in seen
        for row in table.rows(secrets)
    )
    made.insert_all(chain([list(columns)], rows))
    for column in table.indexes:
        made.create_index(["branch", column])
