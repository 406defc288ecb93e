"""The `shelf` table: which branches are put away or renamed. A branch's latest row counts."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from forklore.events.storage.file import CampaignFile
from forklore.events.storage.schema import BRANCH_STATUSES


class Status(NamedTuple):
    put_away: bool = False
    renamed_to: str | None = None


class BranchStatuses:
    def __init__(self, file: CampaignFile) -> None:
        self._file = file

    def rows(self) -> list[Any]:
        sql = "SELECT * FROM shelf ORDER BY id"
        return self._file.query(sql) if self._file.has("shelf") else []

    def latest(self) -> dict[str, Status]:
        return {branch: Status(bool(away), name) for _, branch, away, name in self.rows()}

    def renamed(self) -> dict[str, str]:
        """Today's name for each former name."""
        today: dict[str, str] = {}
        for _, branch, _, name in self.rows():
            today.pop(branch, None)
            if name:
                today = {old: name if now == branch else now for old, now in today.items()}
                today[branch] = name
        return today

    def mark(self, branch: str, status: Status) -> None:
        self.insert([(None, branch, *status)])

    def insert(self, rows: Iterable[Sequence[object]]) -> None:
        self._file.insert_late("shelf", BRANCH_STATUSES, rows)
