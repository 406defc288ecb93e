"""Exporting a batch to SQLite, with a row for each run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database
from sqlite_utils.db import SQLITE_MAX_VARS

from forklore.cli.exporters.database import new_tables
from forklore.events.errors import ForkloreError

_OWN_COLUMNS: dict[str, type] = {"run": int, "seed": int}
_MOST_METRICS = SQLITE_MAX_VARS - len(_OWN_COLUMNS)
_ROWS_AT_ONCE = 1000


class Runs:
    """Get one from `runs_table`. The first run's metrics give it its columns."""

    def __init__(self, db: Database) -> None:
        self._table = db.table("runs")
        self._columns: dict[str, type] = {}
        self._waiting: list[tuple[float | str | None, ...]] = []
        self._count = 0

    def add(self, seed: int, metrics: Mapping[str, float | str | None]) -> None:
        if not self._count:
            self.create(metrics)
        self._count += 1
        # As floats, since a whole number may be too large for SQLite's.
        values = (float(one) if isinstance(one, int) else one for one in metrics.values())
        self._waiting.append((self._count, seed, *values))
        if len(self._waiting) == _ROWS_AT_ONCE:
            self.flush()

    def describe(self, **batch: object) -> None:
        """What was played, so that the file can be understood without its command."""
        self._table.db.table("batch").insert(batch)

    def create(self, metrics: Mapping[str, object]) -> None:
        """`add` does this, so it is only for a batch in which no run counted."""
        self._columns = _columns(metrics)
        self._table.create(self._columns, pk="run", not_null=["seed"]).create_index(["seed"])

    def flush(self) -> None:
        self._table.insert_all([list(self._columns), *self._waiting])
        self._waiting.clear()


@contextmanager
def runs_table(path: Path) -> Iterator[Runs]:
    with new_tables(path) as db:
        runs = Runs(db)
        yield runs
        runs.flush()


def _columns(metrics: Mapping[str, object]) -> dict[str, type]:
    if len(metrics) > _MOST_METRICS:
        raise ForkloreError(
            f"--sqlite has room for {_MOST_METRICS} metrics, and there are {len(metrics):,}; "
            "--csv takes them all"
        )
    names = (f"metrics.{name}" if name.lower() in _OWN_COLUMNS else name for name in metrics)
    return _OWN_COLUMNS | {
        name: str if isinstance(value, str) else float
        for name, value in zip(names, metrics.values(), strict=True)
    }
