"""The pinned version, which a process reads once for all the changes that are held against it."""

from pathlib import Path

from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.included import files_of, listed, stamp
from forklore.cli.web.workbench.folder import Folder
from forklore.sim.balance.check.variants import Variant, Variants

_last: dict[tuple[Path, str, str], "Pin"] = {}


class Pin:
    def __init__(self, folder: Folder, name: str, text: str) -> None:
        files = listed(folder, files_of(folder, Draft(name, text)))
        self._stamps = {one["name"]: one["stamp"] for one in files if one["stamp"]}
        self.scenario = drafts.read(folder, name, text).scenario
        self._played: Variant | None = None

    @classmethod
    def of(cls, folder: Folder, draft: Draft) -> "Pin":
        """It is read again when a file that it includes has changed."""
        pin = _last.get(key := (folder.path, draft.name, draft.pinned))
        if not pin or any(stamp(folder, name) != was for name, was in pin._stamps.items()):
            _last.clear()
            pin = _last[key] = cls(folder, draft.name, draft.pinned)
        return pin

    def variant(self, variants: Variants, seed: int) -> Variant:
        """Runs on which the two engines have agreed once are not played on both again."""
        last, self._played = self._played, variants.of(self.scenario, seed)
        batch = self._played.batch
        if last and last.runs and last.batch.seed == seed and not last.batch.faults:
            batch.restart(batch.starts, seed, is_checked=False)
        return self._played
