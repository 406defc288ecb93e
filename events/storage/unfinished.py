"""The `unfinished` table: each branch's answers to a step that is not in its log yet."""

from forklore.events.storage.store import Store

# It is no part of the history, so unlike the log's tables it is written over.
_TABLE = "CREATE TABLE IF NOT EXISTS unfinished (branch TEXT PRIMARY KEY, data TEXT NOT NULL)"


def read_unfinished(store: Store, branch: str) -> str:
    """Its JSON, or "" if there is none."""
    return next(iter(_rows(store, branch).values()), "")


def write_unfinished(store: Store, branch: str, data: str) -> None:
    with store.transaction():
        store.file.query(_TABLE)
        for name in _rows(store, branch):
            store.file.query("DELETE FROM unfinished WHERE branch = ?", name)
        store.file.insert("unfinished", [(branch, data)] if data else [])


def _rows(store: Store, branch: str) -> dict[str, str]:
    """A row may be under a name that the branch had before."""
    if not store.file.has("unfinished"):
        return {}
    renamed = store.statuses.renamed()
    rows = store.file.query("SELECT branch, data FROM unfinished")
    return {name: data for name, data in rows if renamed.get(name, name) == branch}
