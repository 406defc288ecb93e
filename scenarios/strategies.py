"""Writing a playtest's strategy into a copy of its scenario."""

import re
from collections.abc import Mapping
from pathlib import Path
from textwrap import wrap
from typing import Any

import tomlkit

from forklore.scenarios.describe import with_files_of
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.includes import Included, with_templates
from forklore.scenarios.sources import locate, parse
from forklore.sim import Playtest
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.paths import with_changes
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE, with_offered
from forklore.sim.engine.loading.inheritance.templates import TEMPLATES

_OLD_COMMENT = re.compile(r"^(#.*\n){1,50}(?=\[\[strategy\]\])", re.MULTILINE)
"""Left in, the comment on an earlier strategy would stand over the new one."""


def with_strategy(scenario: str, settings: Mapping[str, object], found: Playtest, to: Path) -> str:
    """The scenario's text with its comments, as it must read at `to`."""
    source = locate(scenario)
    document: Any = tomlkit.parse(_OLD_COMMENT.sub("", read_text(source)))
    if INCLUDE in settings:
        known = Included(source, read_text(source)).data.get(TEMPLATES, {})
        settings = with_offered(with_templates(settings), known)
    before, after = parse(source), with_changes(parse(source), settings)
    _update(document, stored(before), stored(after))
    document.pop("strategy", None)
    text = with_files_of(tomlkit.dumps(document), after, source.parent, to.parent)
    return f"{text.rstrip()}\n\n{strategy_text(found)}".rstrip() + "\n"


def strategy_text(found: Playtest) -> str:
    words = {(one.purpose, one.nth): one.rule for one in found.choices if one.is_learnt}
    tables = []
    for plan in found.strategy:
        table, rules = tomlkit.table(), tomlkit.array().multiline(True)
        for rule in plan["rules"]:
            rules.append(inline := tomlkit.inline_table())
            inline.update(rule)
        table.update({**plan, "rules": rules})
        sentence = words.pop((plan["choice"], plan.get("nth")), "")
        comment = "".join(
            f"# {line}\n" for line in wrap("".join(filter(str.isprintable, sentence)), 98)
        )
        tables.append(f"{comment}[[strategy]]\n{table.as_string()}")
    return "\n".join(tables)


def _update(written: Any, before: Any, after: Any) -> None:
    """Only what differs is written again, so that the rest keeps its layout."""
    for key, value in after.items() if isinstance(after, dict) else enumerate(after):
        old: Any = before.get(key) if isinstance(before, dict) else before[key]
        if old == value:
            continue
        are_tables = isinstance(old, dict) and isinstance(value, dict)
        are_lists = isinstance(old, list) and isinstance(value, list)
        if (are_tables and old.keys() <= value.keys()) or (are_lists and len(old) == len(value)):
            _update(written[key], old, value)
        elif value is None:
            del written[key]
        else:
            written[key] = value
