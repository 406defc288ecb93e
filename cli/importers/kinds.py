"""Telling which kind of file someone has brought."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

from forklore.cli.importers.rows import MAX_IMPORT_BYTES
from forklore.events.errors import ForkloreError
from forklore.events.transfer import is_export
from forklore.scenarios.text import read_lines

_OTHER_JSON = re.compile(r"\s*(\[\s*\{|[\[{]\s*$)")
_EVENTS_AS_CSV = re.compile(r"\W*seq\W+step\W+day\W+type\W")


def kind_and_lines(file: Path) -> tuple[Literal["export", "foundry", "sheet"], Iterator[str]]:
    """Its first line of text decides, and failing that its name."""
    rest, start = read_lines(file, MAX_IMPORT_BYTES), []
    for first in rest:
        start.append(first)
        if first.strip():
            break
    else:
        raise ForkloreError(f"{file} is empty")
    lines = chain(start, rest)
    if _OTHER_JSON.match(first):
        unpack = ".[]" if first.lstrip().startswith("[") else "."
        raise ForkloreError(
            f"{file} is JSON, but an import needs one whole object to a line; "
            f"`jq -c '{unpack}'` writes it so"
        )
    if _EVENTS_AS_CSV.match(first):
        raise ForkloreError(
            f"{file} lists a campaign's events for a spreadsheet, which cannot restore it; "
            "import what `forklore export` writes without --csv"
        )
    if is_export(first):
        return "export", lines
    if first.lstrip().startswith("{") or file.suffix.lower() in (".db", ".jsonl"):
        return "foundry", lines
    return "sheet", lines
