"""What a page has on screen, read as a scenario."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from forklore.cli.web.workbench.edits import with_numbers, with_setting
from forklore.cli.web.workbench.folder import Folder
from forklore.scenarios.files import Loaded, from_text
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.config.toml import parse_toml
from forklore.sim.engine.loading.scenario import Scenario

_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")


class Lever(Struct, frozen=True):
    """A tried change that no slider could make. Its `value` is in TOML."""

    value: str


class Draft(Struct, frozen=True):
    """`tried` is what sliders and levers have moved, and `pinned` is the text to compare with.

    `seed` picks one campaign, and `form` is what else the page asks.
    """

    name: str = ""
    text: str = ""
    tried: dict[str, str | Lever] = {}
    pinned: str = ""
    seed: int = 0
    form: dict[str, str] = {}

    def __getitem__(self, field: str) -> str:
        return self.form.get(field, "").strip()

    def as_tried(self) -> str:
        """The text, were the numbers kept. It is what gets played, so keeping moves no figure."""
        if self.tried:
            parsed(self.text)
        text = self.text
        for place, one in self.tried.items():
            if isinstance(one, Lever):
                text = with_setting(text, place, parsed(f"value = {one.value}")["value"])
            else:
                text = with_numbers(text, {place: one})
        return text

    def scenario(self, folder: Folder) -> Scenario:
        return read(folder, self.name, self.as_tried()).scenario


def read(folder: Folder, name: str, text: str) -> Loaded:
    """Whatever is wrong raises `InvalidScenario`."""
    parsed(text)
    try:
        return from_text(text, name, folder.path / Path(name).name, {}, folder.holds)
    except InvalidScenario as error:
        raise InvalidScenario(error.problems) from None


def parsed(text: str) -> dict[str, Any]:
    try:
        data = parse_toml(text)
    except ValueError as error:
        at = _POSITION.search(str(error))
        line, column = (int(at[1]), int(at[2])) if at and at[1] else (text.count("\n") + 1, 1)
        raise InvalidScenario([Problem("", _POSITION.sub("", str(error)), line, column)]) from None
    if not data:
        raise InvalidScenario([Problem("", "There are no rules here yet")])
    return data
