"""Finding the figures in a spreadsheet of templates that would not have their effect on the game."""

import re
from collections.abc import Iterator

from forklore.scenarios.includes import Included
from forklore.scenarios.rosters import NOTE
from forklore.sim.engine.config.paths import fold, texts_in, value_at
from forklore.sim.engine.config.problems import Problem, join
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.templates import TEMPLATES, UNREAD
from forklore.sim.engine.loading.rulebook import Rulebook

_OWN = re.compile(r"(?i)\b(actor|owner)\.")


def idle_columns(rules: Rulebook, included: Included) -> Iterator[Problem]:
    """Each that a character has only from a row, and that no rule reads of them."""
    if not any(source.roster for source in included.sources):
        return
    templates = rules.templates
    unread = {one.place for one in rules.warnings if one.cause.startswith(UNREAD)}
    owners, expecting = _templates_by(included, "stats"), _templates_by(included, "expects")
    common = {key: one for key, one in rules.data.items() if key not in (CAST, TEMPLATES)}
    # A hero's `actor.damage` is read only of the hero, but their `target.armour` of anyone.
    of_others = _OWN.sub("", "\n".join(texts_in(templates.whole(CAST))))
    for kind in templates.heirs:
        whole, parents = templates.whole(CAST)[kind], templates.parents(join(CAST, kind))
        texts = "\n".join([*texts_in([common, whole]), of_others]).casefold()
        for name, stat in (whole.get("stats") or {}).items():
            place = templates.home(join(CAST, kind, "stats", name))
            is_inherited = any(key in parents for key in owners.get(name, ()))
            if is_inherited or isinstance(stat, list) or not included.source_of(place).roster:
                continue
            is_of_others = name in owners and not re.search(rf"(?<!args)\.{fold(name)}\b", texts)
            if name in expecting and "expects" not in whole:
                cause = f"this is for a row that is like '{expecting[name][0]}'; say so in a column 'like'"
                yield Problem(place, cause)
            elif place in unread or is_of_others:
                yield Problem(place, f"no rule reads this column for this row; {_advice(included)}")


def at_column(problem: Problem, included: Included) -> Problem:
    """A heading such as HP may be a counter's name, which loading blames on the counter."""
    if clash := re.match(r"characters already have a '(\w+)'", problem.cause):
        for source in included.sources:
            for key, row in source.roster.templates.items() if source.roster else ():
                if clash[1] in row["stats"]:
                    cause = f"the rules keep '{clash[1]}' themselves; {_advice(included)}"
                    return Problem(join(TEMPLATES, key, "stats", clash[1]), cause)
    return problem


def _advice(included: Included) -> str:
    usual = ", ".join(_templates_by(included, "expects"))
    return (
        f"head it with a stat that is read{usual and f' (such as {usual})'}, "
        f"or begin its heading with {NOTE} to keep it as a note"
    )


def _templates_by(included: Included, table: str) -> dict[str, list[str]]:
    """By stat, the templates that have it in this table of theirs, and are not from a spreadsheet."""
    found: dict[str, list[str]] = {}
    for templates in (one.data.get(TEMPLATES) for one in included.sources if not one.roster):
        for key, template in templates.items() if isinstance(templates, dict) else ():
            stats = value_at(template, table)
            for name in stats if isinstance(stats, dict) else ():
                found.setdefault(name, []).append(key)
    return found
