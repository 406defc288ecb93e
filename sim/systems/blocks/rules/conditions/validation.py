"""What is checked of conditions as a scenario is loaded."""

from collections.abc import Iterator

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.kit import ForkloreError, Problem, Rulebook, Rules, suggest
from forklore.sim.systems.blocks.basics.validation import uses_of
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.characters.validation import stats_read
from forklore.sim.systems.blocks.rules.conditions.metrics import HOLDS, additions_in
from forklore.sim.systems.blocks.rules.conditions.rules import gain_condition, lacks_source
from forklore.sim.systems.blocks.rules.conditions.state import conditions
from forklore.sim.systems.blocks.rules.subjects import action_named


@conditions.checks
def _check(rules: Rules) -> Iterator[Problem]:
    names, table = Rulebook.of(rules).names, conditions.settings(rules)
    for key, one in table.items():
        fact = names.fact(PERSON, fold(key))
        if not fact or fact.help != HOLDS or names.row(PERSON, fold(key)):
            yield Problem(f"conditions.{key}", f"characters already have a '{key}'; rename one")
        if one.counts:
            try:
                action_named(rules, one.counts.action)
            except ForkloreError as error:
                yield Problem(f"conditions.{key}.counts.{one.counts.trigger}", str(error))
    for name, by_key in additions_in(rules).items():
        had = (one.stats[name] for one in characters.settings(rules).values() if name in one.stats)
        is_list = isinstance(next(had, next(iter(by_key.values()))), tuple)
        for key, added in by_key.items():
            if isinstance(added, tuple) != is_list:
                what = "a list of texts" if is_list else "a number"
                cause = f"elsewhere this stat is {what}, so it must be one here too"
                yield Problem(f"conditions.{key}.stats.{name}", cause)
    for place, given, _ in uses_of(rules, gain_condition):
        named = given.get("condition")
        is_theirs = isinstance(named, str) and named in table and table[named].counts_source
        if is_theirs and "lasts" in given and "source" not in given:
            yield Problem(place, lacks_source(str(named)))


@conditions.warns
def _unread_stats(rules: Rules) -> Iterator[Problem]:
    read, stats = stats_read(rules), Rulebook.of(rules).names.stats
    for name, by_key in additions_in(rules).items():
        if fold(name) not in read:
            hint = suggest(name, stats.keys() & read)
            for key in by_key:
                cause = "nothing reads this stat" + hint * ("did you mean" in hint)
                yield Problem(f"conditions.{key}.stats.{name}", cause)
