"""A draft as the forms see it: its text, and all that it has once its includes are merged."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, count, product, takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from forklore.cli.summaries.words import label
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError
from forklore.scenarios.includes import Included
from forklore.scenarios.positions import statements
from forklore.sim.engine.config.merging import Merged
from forklore.sim.engine.config.paths import fold, value_at
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.templates import LIKE, Templates, key_for, names_in


class Game:
    """It is merged and not checked, which is quick. `cast` has what each character inherits too."""

    def __init__(self, folder: Folder, name: str, text: str) -> None:
        self.folder, self.name, self.text = folder, name, text
        self.included = Included(folder.path / Path(name).name, text, folder.holds)
        self.data = self.included.data

    def rewritten(self, text: str) -> "Game":
        return Game(self.folder, self.name, text)

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.data)

    @cached_property
    def cast(self) -> dict[str, dict[str, Any]]:
        return {key: one for key, one in self.templates.whole(CAST).items() if one is not False}

    def character(self, key: str) -> dict[str, Any]:
        if key not in self.cast:
            raise ForkloreError(f"{label(key)} is no longer in the game")
        return self.cast[key]

    def name_of(self, key: str) -> str:
        return name_of(key, self.character(key))

    def inherits(self, place: str) -> bool:
        """Whether an included file has a table there."""
        tables = (value_at(one.data, place) for one in self.included.sources[:-1])
        return isinstance(([None] + [one for one in tables if one is not None])[-1], dict)

    def newcomer(self, name: str) -> tuple[str, str]:
        """A key and a name that nobody has. Letters tell them apart, as numbers do a kind's members."""
        keys = [*(value_at(self.included.sources[-1].data, CAST) or ()), *self.cast]
        taken = {*map(fold, keys), *(key_for(self.name_of(key)) for key in self.cast)}
        taken |= {fold(str(one.get("side", ""))) for one in self.cast.values()}
        stem = re.sub(r" [B-Z]$", "", name) if key_for(name) in taken else name
        names = chain([name], (f"{stem} {letters.upper()}" for letters in _letters()))
        return next((key, one) for one in names if (key := _key_for(one)) not in taken)

    def comment_on(self, place: str) -> str:
        """What a file says at the end of the line that sets something, or else just above a table."""
        place = self.templates.home(place)
        return _comments(self.included.source_of(place).text).get(place, "").replace("`", "")


def name_of(key: str, table: dict[str, Any]) -> str:
    return str(table.get("name") or key.replace("_", " ").capitalize())


def stat_label(key: str) -> str:
    return re.sub(r"(?i)\b(ac|dc|hp|xp)\b", lambda initials: initials[0].upper(), label(key))


def whole_template(key: str, templates: Mapping[str, Any]) -> dict[str, Any]:
    """With all that it inherits, though nobody is like it yet."""

    def layers(name: str, heirs: tuple[str, ...]) -> Iterator[str]:
        same = (one for one in templates if key_for(one) == key_for(name))
        found = name if name in templates else next(same, None)
        if found and found not in heirs:
            for parent in names_in(value_at(templates[found], LIKE)):
                yield from layers(parent, (*heirs, found))
            yield found

    return Merged(*(templates[one] for one in dict.fromkeys(layers(key, ())))).table


@lru_cache(maxsize=32)
def _comments(text: str) -> dict[str, str]:
    found = {}
    for one in statements(text):
        if not one.is_inline:
            beside = text[one.span.stop : f"{text}\n".index("\n", one.span.stop)].strip("# \t")
            found[one.place] = beside or (_above(text, one.span.start) if one.is_header else "")
    return found


def _above(text: str, at: int) -> str:
    """A line of dashes heads a whole part of the file."""
    lines = reversed(text[:at].split("\n")[:-1])
    comment = takewhile(lambda line: line.startswith("#") and "---" not in line, lines)
    return " ".join(line.strip("# ") for line in reversed(list(comment)))


def _key_for(name: str) -> str:
    return key if (key := key_for(name))[:1].isalpha() else f"character_{key}".rstrip("_")


def _letters() -> Iterator[str]:
    words = ("".join(one) for size in count(1) for one in product(ascii_lowercase, repeat=size))
    return (word for word in words if word != "a")
