"""What programs may rely on. `surface.txt` may grow, and must never lose a word."""

import dataclasses
import inspect
from pathlib import Path
from typing import get_args, get_type_hints

import attrs
from typer.main import get_command

from forklore import events, scenarios, sim
from forklore.cli.app import build
from forklore.cli.web.server import ROUTES
from forklore.sim.systems import favours

SURFACE = Path(__file__).with_name("surface.txt")

# Of these classes, only the members that the manual lists are public.
MEMBERS = {
    scenarios.Description: "engine why_not_compiled",
    events.FrozenMap: "set without",
    sim.Scenario: "changed title",
    sim.Step: "actor cap_reached chance choose day decide draw emit later name part pick read roll then turn",
    sim.Story: "before day name",
    sim.System: "action is_on on reacts_to settings sheet stage state tells",
}
HOOKS = "at_reset due gauges routine setup start"
MADE_BY_USERS = (sim.Deck, sim.Gauge, sim.System)


def arguments(function):
    """Each by its position if it has one, and with an = if it may be left out."""
    parameters = [
        one for one in inspect.signature(function).parameters.values() if one.name != "self"
    ]
    for at, one in enumerate(parameters, 1):
        position = f"{at}:" if one.kind <= one.POSITIONAL_OR_KEYWORD else ""
        yield f"{position}{one.name}{'' if one.default is one.empty else '='}"


def results(kind):
    """The fields of a result, and of every result within it."""
    for part in get_args(kind):
        yield from results(part)
    if isinstance(kind, type) and (attrs.has(kind) or dataclasses.is_dataclass(kind)):
        fields = {name: one for name, one in get_type_hints(kind).items() if name[0] != "_"}
        yield f"result {kind.__name__}", fields
        for field in fields.values():
            yield from results(field)


def python():
    for package in (events, scenarios, sim):
        yield package.__name__, package.__all__
        for name in package.__all__:
            public = getattr(package, name)
            if inspect.isfunction(public) or public in MADE_BY_USERS:
                yield f"{name}()", arguments(public)
            yield from results(public)
    yield favours.__name__, [name for name in favours.__all__ if hasattr(favours, name)]
    for kind, names in MEMBERS.items():
        yield kind.__name__, names.split()
        for name in names.split():
            if inspect.isfunction(member := getattr(kind, name)):
                yield f"{kind.__name__}.{name}()", arguments(member)
    yield "System hooks", [name for name in HOOKS.split() if hasattr(sim.System("", ""), name)]


def commands():
    for name, command in get_command(build()).commands.items():
        yield (
            f"forklore {name}",
            [flag for one in command.params for flag in one.opts if flag[0] == "-"],
        )
    yield "routes", [f"{method}:{path}" for method, path in ROUTES]


def today():
    return {owner: list(words) for owner, words in (*python(), *commands())}


def promised():
    lines = (line.partition(": ") for line in SURFACE.read_text("utf-8").splitlines())
    return {owner: words.split() for owner, _, words in lines}


def beyond(one, other):
    extra = {
        owner: [w for w in words if w not in other.get(owner, ())] for owner, words in one.items()
    }
    return [f"{owner}: {' '.join(words)}" for owner, words in extra.items() if words]


def test_nothing_that_was_promised_is_gone():
    assert beyond(promised(), today()) == []


def test_nothing_is_public_by_accident():
    assert beyond(today(), promised()) == []
