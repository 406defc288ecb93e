"""The folder's campaigns: making them, and an explorer for each."""

from pathlib import Path

from forklore import sim
from forklore.cli.web.explorer.state import Explorer
from forklore.cli.web.shared.html import explorer_of
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError


class Explorers(dict[str, Explorer]):
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def of(self, name: str) -> Explorer:
        path = self._folder.file(name)
        if not path.is_file():
            raise ForkloreError(f"the folder has no campaign called {name}")
        return self.get(name) or self.setdefault(name, Explorer(path, home="/"))

    def cancel_all(self) -> None:
        for explorer in self.copy().values():
            explorer.jobs.cancel_all()


def explore(folder: Folder, draft: Draft) -> dict[str, object]:
    """Keep the campaign of one seed."""
    name = folder.unused(f"{Path(draft.name).stem}-story", ".db")
    sim.run(draft.scenario(folder), seed=draft.seed, db=folder.file(name))
    return {"go": explorer_of(name)}


def start(folder: Folder, draft: Draft) -> dict[str, object]:
    """Open a campaign for a real table."""
    db = folder.campaign(draft["campaign"])
    if db.exists():
        raise ForkloreError(f"{db.name} already exists; choose another name")
    sim.start(draft.scenario(folder), db)
    return {"go": f"{explorer_of(db.name)}record"}
