"""The folder's new campaigns: one seed's story, or a real table's."""

from pathlib import Path

from forklore import sim
from forklore.cli.web.shared.html import explorer_of
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError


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
