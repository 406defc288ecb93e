"""Finding whether an expression reads what its chooser cannot see, such as another's hand.

A `private` fact may be read of the chooser alone. `seen_by`, in `core/world.py`, masks the state.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from forklore.sim.dice.syntax import Node, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import home_of
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.watch import chooser_at, is_in_a_rule
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.typed import form


def peeks(
    node: Node, rules: NamedRules, secrets: Collection[str] = (), chooser: Node = form.ACTOR
) -> bool:
    """Whether an expression reads what the chooser may not see."""
    metrics = {
        fold(place.removeprefix("metrics.")): formula
        for place, formula in rules.formulas.items()
        if place.startswith("metrics.") and hasattr(formula, "form")
    }
    waiting = [node]
    while waiting:
        match part := waiting.pop():
            case form.Select(how="count" | "any", source=form.Read(owner=owner), condition=None):
                waiting += [owner] if owner else []
                continue
            case form.Read(_, fact, owner) if fact.private and owner != chooser:
                return True
            case form.Read(_, fact, None) if fold(fact.name) in metrics:
                waiting.append(metrics.pop(fold(fact.name)).form)
            case form.Local(_, name) if name.partition(".")[0] in secrets:
                return True
            case form.AtHand(_, name) if name in secrets:
                return True
            case form.Invoke(action=action, returns=True) if _reads_hands(rules, action.name):
                return True
        waiting += part.children()
    return False


def secrets_of(rules: NamedRules, place: str) -> set[str]:
    """The locals and arguments at a place that are worked out from what its actor may not see."""
    home = home_of(place)
    secrets = set(_secret_arguments(rules, home.key)) if home else set()
    if is_in_a_rule(place):  # of any action, since names alone are at stake
        secrets |= {one for key in rules.names.actions for one in _secret_arguments(rules, key)}
    return _secret_locals(rules, place, secrets)


def _chooser(place: str) -> Node:
    return form.AtHand(PERSON, chooser_at(place))


def _secret_locals(rules: NamedRules, place: str, secrets: set[str]) -> set[str]:
    nodes = [*rules.scripts[place].nodes()] if place in rules.scripts else []
    is_secret = partial(peeks, rules=rules, secrets=secrets, chooser=_chooser(place))
    while more := {one for node in nodes for one in _made_secret(node, is_secret)} - secrets:
        secrets |= more
    return secrets


def _made_secret(node: Node, is_secret: Callable[[Node], bool]) -> list[str]:
    match node:
        case form.Select(source=source, member=member) if is_secret(source):
            return [member.name]
        case form.Set(value=value) | form.SetRoll(value=value) | form.SetAtHand(value=value) if (
            is_secret(value)
        ):
            return _written(node)
        case form.Branch(arms=arms) if any(is_secret(test) for test, _ in arms):
            return _written(node)
    return []


def _written(statement: Node) -> list[str]:
    written = []
    for one in walk(statement):
        match one:
            case form.Set(_, form.Local(_, name)) | form.SetRoll(_, name) | form.SetAtHand(_, name):
                written.append(name)
    return written


def _secret_arguments(rules: NamedRules, action: str) -> Iterator[str]:
    for place, script in rules.scripts.items():
        calls = (node for node in script.nodes() if isinstance(node, form.Invoke))
        given = [pair for call in calls if call.action.name == action for pair in call.computed]
        for entry in script.entries:
            if entry.action.name == action:
                given += ((name, one.form) for name, one in entry.arguments.formulas.items())
        secrets = _secret_locals(rules, place, set()) if given else ()
        secret = (name for name, value in given if peeks(value, rules, secrets, _chooser(place)))
        yield from (f"args.{fold(name)}" for name in secret)


def _reads_hands(rules: NamedRules, action: str) -> bool:
    places = (place for place in rules.scripts if (home := home_of(place)) and home.key == action)
    nodes = (node for place in places for node in rules.scripts[place].nodes())
    return any(isinstance(node, form.Read) and node.fact.private for node in nodes)
