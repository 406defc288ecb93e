"""Lark's parser for a grammar. Its tables take longer to make than most scenarios take to load.

So they are kept as Python keeps bytecode, in `__pycache__`. Lark's own cache would be a pickle.
"""

import json
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark
from lark import Lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from forklore.events.atomic_write import write_whole
from forklore.events.errors import ForkloreError


def parser_for(module: str, grammar: str, hooks: dict[str, Any], **options: Any) -> Lark:
    """`module` is the caller's file, and `hooks` are those of Lark's options that are code."""
    path = Path(cache_from_source(module)).with_suffix(".json")
    made_from = [lark.__version__, grammar, options]
    with suppress(OSError, ValueError):  # there are none yet, or the file is damaged
        kept = json.loads(path.read_bytes(), object_pairs_hook=_with_numbers_as_keys)
        if kept["made_from"] == made_from:
            kept["data"]["options"] |= hooks
            return Lark.load(kept)
    parser = Lark(grammar, parser="lalr", **hooks, **options)
    if not sys.dont_write_bytecode:
        data, memo = parser.memo_serialize([TerminalDef, Rule])
        data["options"] = data["options"] | dict.fromkeys(hooks)
        with suppress(ForkloreError):  # an installation may be read-only
            write_whole(path, json.dumps({"made_from": made_from, "data": data, "memo": memo}))
    return parser


def _with_numbers_as_keys(pairs: list[tuple[str, Any]]) -> dict[str | int, Any]:
    return {int(key) if key.isdecimal() else key: value for key, value in pairs}
