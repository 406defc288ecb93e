"""What is checked of rules as a scenario is loaded."""

from collections.abc import Iterator

from forklore.sim.engine.core.facts import NUMBER, a
from forklore.sim.engine.kit import ForkloreError, Problem, Rules
from forklore.sim.systems.blocks.rules.names import RESULT
from forklore.sim.systems.blocks.rules.rule import Rule
from forklore.sim.systems.blocks.rules.settings import by_place, rule_at, triggers
from forklore.sim.systems.blocks.rules.subjects import action_named, event_named, fields_of


@triggers.checks
def _check(rules: Rules) -> Iterator[Problem]:
    yield from _idle_changes(rules)
    for place, rule in by_place(rules).items():
        if rule.role and not rule.is_owned:
            cause = "only a rule that someone owns has a role; here, test for it in 'when'"
            yield Problem(f"{place}.role", cause)
        try:
            yield from (_of_action if rule.on is None else _of_event)(rules, rule)
        except ForkloreError as error:
            yield Problem(f"{place}.{rule.trigger}", str(error))


def _idle_changes(rules: Rules) -> Iterator[Problem]:
    """Nothing would come of them, since they are made too late, or by a script within the rule."""
    for place, script in rules.scripts.items():
        if script.changes_at_hand and (rule := rule_at(rules, place)):
            for change in script.changes_at_hand:
                if change.name != RESULT and rule.before is None:
                    cause = "only a rule that plays 'before' an action can change its args"
                elif script is not rule.do:
                    cause = f"only the rule's own 'do' can change {change.name}"
                else:
                    continue
                yield Problem.in_script(place, cause, script.data, change.at)


def _of_action(rules: Rules, rule: Rule) -> Iterator[Problem]:
    watched = action_named(rules, rule.subject)
    if rule.instead and rule.do.returns:
        wanted = watched.result(rules) or NUMBER
        if watched.action.returns and not watched.is_scenarios:
            cause = f"what '{rule.instead}' gives depends on its arguments, so write 'succeed' or 'fail'"
            yield Problem(rule.do.place, cause)
        elif rule.do.returns != wanted:
            cause = f"it returns {a(rule.do.returns)}, but '{rule.instead}' gives {a(wanted)}"
            yield Problem(rule.do.place, cause)


def _of_event(rules: Rules, rule: Rule) -> Iterator[Problem]:
    fields, role = fields_of(event_named(rules, rule.subject)), rule.role or "actor"
    if rule.is_owned and role != "anyone" and role not in fields:
        cause = f"the event '{rule.on}' has no {role}, so this would never play"
        yield Problem(rule.place, f'{cause}; write role = "anyone"')
