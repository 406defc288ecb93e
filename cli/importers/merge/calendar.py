"""Giving each night of play its day of the campaign."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence

from forklore.cli.importers.merge.stored_rows import Stored
from forklore.cli.importers.rows import Night, Row


class Calendar:
    """Episode 33 is day 33. Other nights take a day each, in order, and one that comes late makes room."""

    def __init__(
        self,
        rows: Sequence[Row],
        found: Mapping[str, Stored],
        stored: Collection[Stored],
        today: int,
    ) -> None:
        self._moved_from, self._moved_by = [0], [0]
        known = _known(rows, found, stored)
        nights = [night for night in dict.fromkeys(row.night for row in rows) if night]
        is_free = not any(one.day == today for one in stored if one.source)
        if nights and nights[0].by != "name":
            known = {night: day for night, day in known.items() if night.by == nights[0].by}
            nights = sorted({*nights, *known})
        else:
            nights = [night for night in nights if night in known] + sorted(
                (night for night in nights if night not in known), key=lambda night: night.order
            )
        self._days = self._placed(nights, known, today + (not is_free))
        self._today = today

    def day(self, night: Night | None) -> int:
        return self._days[night] if night else self.now(self._today)

    def now(self, day: int) -> int:
        """Where a day of the campaign has moved to."""
        return day + self._moved_by[bisect_right(self._moved_from, day) - 1]

    def _placed(
        self, nights: Sequence[Night], known: Mapping[Night, int], free: int
    ) -> dict[Night, int]:
        days: dict[Night, int] = {}
        last_known = max((at for at, night in enumerate(nights) if night in known), default=-1)
        is_numbered = all(night.by == "number" and len(night.order) == 1 for night in nights)
        last = latest_new = 0
        if known and nights and nights[0].by == "date":
            last = min(known.values()) - 1
        for at, night in enumerate(nights):
            if night in known:
                if self.now(known[night]) <= latest_new and known[night] >= self._moved_from[-1]:
                    self._moved_from.append(known[night])
                    self._moved_by.append(latest_new + 1 - known[night])
                day = self.now(known[night])
            elif is_numbered:
                day = max(1, night.order[0])
            else:
                episode = night.order[-1] if night.by == "number" else 0
                day = latest_new = max(last + 1, episode, self.now(free) * (at > last_known))
            days[night], last = day, max(last, day)
        return days


def _known(
    rows: Sequence[Row], found: Mapping[str, Stored], stored: Collection[Stored]
) -> dict[Night, int]:
    """The day of each night that the campaign has, from its stored rolls and the matched rows."""
    whens = {
        (one.arguments.get("episode"), one.arguments.get("date")): one
        for one in stored
        if one.source
    }
    known = {night: one.day for one in whens.values() for night in one.nights()}
    return known | {row.night: found[row.key].day for row in rows if row.night and row.key in found}
