"""What a rule's `when` and `do` have at hand: `owner`, `args`, `result`, `event` and its holding."""

from contextlib import suppress

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import NUMBER, PERSON, Kind
from forklore.sim.engine.core.watch import OWNER, SOURCE, VALUE
from forklore.sim.engine.kit import ForkloreError, Rules, suggest
from forklore.sim.engine.language.check.context import AlreadyReported
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.systems.blocks.rules.rule import Rule
from forklore.sim.systems.blocks.rules.settings import rule_at, triggers
from forklore.sim.systems.blocks.rules.subjects import action_named, event_named, fields_of

RESULT, ARGS, EVENT = "result", "args.", "event."
OF_HOLDING = {VALUE: NUMBER, SOURCE: PERSON}


def parts_of(rules: Rules, rule: Rule) -> dict[str, Kind]:
    """Its action's arguments, or its event's fields, by the names that it reads."""
    if rule.on is not None:
        prefix, kinds = EVENT, fields_of(event_named(rules, rule.on))
    else:
        prefix, kinds = ARGS, action_named(rules, rule.subject).args
    return {prefix + fold(name): kind for name, kind in kinds.items()}


@triggers.lists_locals
def _listed(rules: Rules, place: str) -> list[str]:
    if not (rule := rule_at(rules, place)):
        return []
    own = [OWNER] * rule.is_owned + [RESULT] * (rule.after is not None)
    own += OF_HOLDING if rule.condition else ()
    with suppress(ForkloreError):  # which is reported at its trigger
        own += parts_of(rules, rule)
    return own


def _is_held(rule: Rule | None, name: str) -> bool:
    """Whether it is of the rule's own holding: `value`, or in full, `owner.poisoned.value`."""
    if not (rule and rule.condition):
        return False
    holders = (OWNER, rule.role or "actor")
    return name.rpartition(".")[0] in ("", *(f"{one}.{fold(rule.condition)}" for one in holders))


@triggers.locals
def _knows(rules: Rules, name: str, place: str) -> Kind | None:
    if (last := name.rpartition(".")[2]) in OF_HOLDING and _is_held(rule_at(rules, place), name):
        return OF_HOLDING[last]
    is_part = name.startswith((ARGS, EVENT)) and name.count(".") == 1
    if not (is_part or name in (OWNER, RESULT)) or not (rule := rule_at(rules, place)):
        return None
    if name == OWNER:
        if not rule.is_owned:
            raise Mistake("a rule under [rules] has no owner; put it in a character or a template")
        return PERSON
    try:
        parts = parts_of(rules, rule)
    except ForkloreError:
        raise AlreadyReported from None
    if name == RESULT:
        if rule.after is None:
            raise Mistake("only a rule that plays 'after' an action has its result")
        return action_named(rules, rule.after).result(rules) or NUMBER
    if name in parts:
        return parts[name]
    if name.startswith(EVENT) != (rule.on is not None):
        reads = "event.FIELD" if rule.on else "args.NAME"
        raise Mistake(f"unknown name '{name}'; a rule with '{rule.trigger}' reads {reads}")
    known = suggest(name, parts) or f"; it has {', '.join(parts) or 'none'}"
    what = "event '{}' has no field" if rule.on else "action '{}' has no argument"
    raise Mistake(f"the {what.format(rule.subject)} '{name.partition('.')[2]}' to read{known}")
