"""What an import did, and what it left out or assumed."""

from collections.abc import Iterator
from typing import Any

from attrs import field, frozen

from forklore.cli.importers.rows import Place
from forklore.sim.campaign.words import some
from forklore.sim.engine.core.story import counted


@frozen(kw_only=True)
class Summary:
    """`kind` is that of the file. `imported` counts an export's events, a ledger's actions, or rolls."""

    kind: str
    imported: int = 0
    corrected: int = 0
    chat: int = 0
    unit: str = "row"
    skipped: dict[str, list[Place]] = field(factory=dict)
    assumed: dict[str, int] = field(factory=dict)
    unread_columns: list[str] = field(factory=list)
    notes: list[str] = field(factory=list)

    def headline(self, db: object) -> str:
        if self.kind == "export":
            if not self.imported:
                return f"{db} has all of it already."
            return f"Restored {self.imported:,} events into {db}."
        added = counted(self.imported, "action" if self.kind == "ledger" else "roll")
        chat = f" and {counted(self.chat, 'note')}" * bool(self.chat)
        corrected = f", and corrected {self.corrected:,}" * bool(self.corrected)
        return f"Imported {added}{chat} into {db}{corrected}."

    def remarks(self) -> Iterator[str]:
        for why, places in self.skipped.items():
            yield f"Skipped {len(places):,}: {why} ({self.unit} {some([*dict.fromkeys(places)])})."
        if self.unread_columns:
            yield f"These columns were not read: {', '.join(self.unread_columns)}."
        yield from (
            f"Of the file's rolls, {count:,} {what}." for what, count in self.assumed.items()
        )
        yield from self.notes

    def plain(self) -> dict[str, Any]:
        """For JSON. A workbook's skipped rows have their `sheets` beside them."""
        skipped = [
            {"reason": why, "rows": [place.number for place in places]}
            | ({"sheets": [place.sheet for place in places]} if places[0].sheet else {})
            for why, places in self.skipped.items()
        ]
        return {
            "imported": self.imported,
            "skipped": skipped,
            "assumed": self.assumed,
            "unread_columns": self.unread_columns,
            "notes": self.notes,
            "corrected": self.corrected,
            "chat": self.chat,
            "kind": self.kind,
        }
