"""The formats of stat blocks, and how each is told from the others."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from forklore.scenarios.stat_blocks.block import Damaged, Found, StatBlock, one_line
from forklore.scenarios.stat_blocks.formats import (
    database,
    foundry,
    initiative,
    markup,
    open5e,
    pasted,
    statblocks,
    tools,
)

_Reader = Callable[[dict[str, Any]], StatBlock]

_RECORDS: dict[_Reader, set[str]] = {
    initiative.read: {"Abilities", "HP"},
    foundry.read: {"prototypeToken", "items"},
    open5e.read_second: {"ability_scores"},
    database.read: {"proficiencies", "hit_points_roll", "index"},
    open5e.read_first: {"armor_class", "hit_points"},
    statblocks.read: {"stats"},
    tools.read: {"str", "ac", "_copy"},
}
"""The formats in JSON. A record is in the first of which it has any key."""

_WRAPPING = re.compile(r"^(```\w*|//.*)$", re.M)
"""What a chat puts round a file."""
_VALUE = re.compile(r"\S")
_NAME = re.compile(r'"[Nn]ame"\s*:\s*("(?:[^"\\]|\\.)*")')


def blocks(text: str) -> Iterator[Found]:
    """Raises `Damaged` if the rest of the text cannot be read."""
    text = _WRAPPING.sub("", text) if re.match(r"\s*(```(json|ya?ml|text)?\n|//)", text) else text
    read = next(read for sign, read in _TEXTS if re.search(sign, text))
    return read(text)


def _json_blocks(text: str) -> Iterator[Found]:
    """A file may have one value, or one on each line."""
    decoder, names, at = json.JSONDecoder(strict=False, parse_float=_figure), _Names(text), 0
    while start := _VALUE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
            found = list(_records(value))
        except json.JSONDecodeError as error:
            raise Damaged(f"its JSON cannot be read: {error.msg.lower()}", error.lineno) from None
        except (RecursionError, ValueError):
            raise Damaged("its JSON is nested too deeply, or has too long a number") from None
        for read, record in found:
            name = record.get("name") or record.get("Name")
            yield Found(one_line(str(name or "")), names.line_of(name), partial(read, record))


def _figure(written: str) -> int | float:
    return int(figure) if (figure := float(written)).is_integer() else figure


def _records(value: Any) -> Iterator[tuple[_Reader, dict[str, Any]]]:
    """Wherever they lie: in a list, a page of results, or a backup that has each as a text."""
    if isinstance(value, str) and value.startswith('{"') and '"Abilities"' in value:
        value = json.loads(value)
    if isinstance(value, dict):
        if read := next((read for read, keys in _RECORDS.items() if keys & value.keys()), None):
            yield read, value
            return
        value = [inner for key, inner in value.items() if not key.startswith("_")]
    for inner in value if isinstance(value, list) else ():
        yield from _records(inner)


class _Names:
    """Finds the line of each record in turn, by its name, since the parser does not tell."""

    def __init__(self, text: str) -> None:
        self._text, self._at, self._line = text, 0, 1

    def line_of(self, name: object) -> int:
        spellings = {json.dumps(name), json.dumps(name, ensure_ascii=False)}
        for found in _NAME.finditer(self._text, self._at) if name else ():
            if found[1] in spellings:
                self._line += self._text.count("\n", self._at, found.end())
                self._at = found.end()
                break
        return self._line


_TEXTS: tuple[tuple[str, Callable[[str], Iterator[Found]]], ...] = (
    (r'\A\s*(\[\s*)?(\{\s*"|\]\s*\Z)', _json_blocks),
    (r"(?m)^(```|~~~)+ ?statblock", markup.markdown_blocks),
    (r"""(?m)^ {0,2}["']?(stats|hp|ac)["']?:""", statblocks.blocks),
    (r"(?m)^[> ]*(#+ |\{\{monster)|\*\*[A-Z]", markup.markdown_blocks),
    (r"</(p|div|td)>", markup.html_blocks),
    ("", pasted.blocks),
)
