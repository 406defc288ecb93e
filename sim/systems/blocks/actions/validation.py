"""What is wrong with a scenario's own actions, or likely to be."""

from collections.abc import Iterator

from forklore.sim.engine.core.facts import Kind, a
from forklore.sim.engine.kit import Problem, Rulebook, Rules
from forklore.sim.systems.blocks.actions.parameters import in_full
from forklore.sim.systems.blocks.actions.rules import table_at
from forklore.sim.systems.blocks.actions.settings import HouseAction, house, tables_of


@house.checks
def _check(rules: Rules) -> Iterator[Problem]:
    takers: dict[str, HouseAction] = {}
    returning: dict[str, tuple[Kind, str]] = {}
    for key, action in tables_of(rules):
        yield from _check_table(action)
        if action.takes and _takes(first := takers.setdefault(key, action)) != _takes(action):
            cause = f"actions of one name take the same arguments; leave this out, or copy {first.place}'s"
            yield Problem(f"{action.place}.takes", cause)
        if kind := next((one.returns for one in action.endings if one.returns), None):
            usual, place = returning.setdefault(key, (kind, action.place))
            if kind != usual:
                yield Problem(action.place, f"it returns {a(kind)}, but {place} returns {a(usual)}")
    yield from _lost_changes(rules)


def _takes(action: HouseAction) -> object:
    return {name: in_full(one) for name, one in action.takes.items()}


def _check_table(action: HouseAction) -> Iterator[Problem]:
    place = action.place
    for name in sorted(action.takes.keys() & {"action", "actor", "target"}):
        yield Problem(f"{place}.takes.{name}", "every entry has this key; choose another")
    if len(kinds := dict.fromkeys(one.returns for one in action.endings if one.returns)) > 1:
        cause = f"they return {' and '.join(map(a, kinds))}, but must all return one kind"
        yield Problem(f"{place}.outcomes", cause)
    for at, band in enumerate(action.outcomes[:-1], 1):
        if not band.when:
            yield Problem(f"{place}.outcomes.{at}", "it has no 'when', so it must come last")


def _lost_changes(rules: Rules) -> Iterator[Problem]:
    """A change to an argument lasts as long as its script, so no other may follow."""
    for place, script in rules.scripts.items():
        for change in script.changes_at_hand:
            if (action := table_at(rules, place)) and script not in action.endings:
                cause = "an argument can be changed only in the script that ends its action"
                yield Problem.in_script(place, cause, script.data, change.at)


@house.warns
def _hidden_built_ins(rules: Rules) -> Iterator[Problem]:
    built_in = {one.name for system in Rulebook.of(rules).systems for one in system.actions}
    for key, action in tables_of(rules):
        if key in built_in and key not in house.settings(rules):
            cause = (
                f"this hides the built-in action '{key}' from everyone else; "
                f'rename it, or write a rule with instead = "{key}"'
            )
            yield Problem(action.place, cause)
