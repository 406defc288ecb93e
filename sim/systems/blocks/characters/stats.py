"""What is wrong with stats that are formulas or lists."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from forklore.sim.dice.syntax import walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import PERSON, TEXT, list_of
from forklore.sim.engine.kit import Problem, Rulebook, Rules
from forklore.sim.engine.language.formulas import Stat
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.blocks.characters.state import characters, list_stats


def check_stats(rules: Rules) -> Iterator[Problem]:
    table, lists, names = characters.settings(rules), list_stats(rules), Rulebook.of(rules).names
    readable = {"level", "side", "kind", *(name for one in table.values() for name in one.stats)}
    for kind, one in table.items():
        place = f"characters.{kind}.stats"
        yield from _check_formulas(place, one.stats, readable)
        for name in (name for name in one.stats if name in lists):
            fact = names.fact(PERSON, fold(name))
            if not isinstance(one.stats[name], tuple):
                yield Problem(
                    f"{place}.{name}", "others have this stat as a list, so it must be one here too"
                )
            elif not fact or fact.kind != list_of(TEXT):
                yield Problem(f"{place}.{name}", f"characters already have a '{name}'; rename one")


def _check_formulas(
    place: str, stats: Mapping[str, object], readable: set[str]
) -> Iterator[Problem]:
    uses = {}
    for name, stat in stats.items():
        if isinstance(stat, Stat) and not stat.rolls and hasattr(stat, "form"):
            reads = [node for node in walk(stat.form) if isinstance(node, form.Read)]
            uses[name] = [one.fact.name for one in reads]
            for other in reads:
                if other.owner != form.ACTOR or other.fact.name not in readable:
                    cause = "a stat's formula can read only numbers, and their own level and stats"
                    yield Problem(f"{place}.{name}", f"{cause}, not '{other.fact.name}'")
                    break
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        yield Problem(
            f"{place}.{circle[0]}", f"these stats depend on each other: {' -> '.join(circle)}"
        )
