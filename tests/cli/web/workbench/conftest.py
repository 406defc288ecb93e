"""Running a task of the workbench with no server."""

import re

import pytest

from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks import catalogue


class Screen(dict):
    shown = ()

    def send(self, parts=(), **update):
        self.shown += tuple(parts)
        self.update(parts, **update)

    def stop_if_cancelled(self, *_):
        pass

    progress = stop_if_cancelled

    def words(self, part):
        return " ".join(re.sub(r"<[^>]*>", " ", self[part]).split())


@pytest.fixture
def do(here, request):
    """On the test module's `GAME`, unless it is given another text."""

    def run(task, **draft):
        catalogue.TASKS[task](
            Folder(here),
            Draft(**{"name": "a.toml", "text": request.module.GAME, **draft}),
            screen := Screen(),
        )
        return screen

    return run
