"""Programs may rely on what the manual shows. These tests read the manual, and find each thing."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import get_args, get_type_hints

import attrs
import pytest
from typer.main import get_command

from forklore import events, scenarios, sim
from forklore.cli.app import build
from forklore.sim.systems import favours

DOCS = Path(__file__).parents[2] / "docs"
PYTHON = (DOCS / "reference/python.md").read_text("utf-8")
COMMANDS = (DOCS / "reference/commands.md").read_text("utf-8")
PACKAGES = (events, scenarios, sim)
SYSTEM = sim.System("", "")


def code_in(text):
    return re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def first_cells(text):
    return "".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))


def members():
    """Each `name` or `call(arguments)` that python.md lists, with the places that it may be in."""
    for paragraph in PYTHON.split("\n\n"):
        heading = re.match(r"\| A `(\w+)` has", paragraph)
        owners = [{"System": SYSTEM, "Step": sim.Step}[heading[1]]] if heading else PACKAGES
        for code in code_in(first_cells(paragraph)):
            yield (events.FrozenMap,) if code in ("set", "without") else owners, code


MEMBERS = [
    *members(),
    ([sim.Scenario], "title"),
    ([sim.Scenario], "changed(settings)"),
    *(([sim.Story], code) for code in ("day", "name(actor)", "before")),
    *(([favours], code) for code in ("stake(view, actor, amount)", "transfer", "issue")),
    *(([favours], code) for code in ("held_by", "owed_by", "market_value", "worth")),
]


@pytest.mark.parametrize(("owners", "code"), MEMBERS, ids=[code for _, code in MEMBERS])
def test_python_can_be_called_as_shown(owners, code):
    name, _, arguments = code.strip("@)").partition("(")
    member, *_ = (getattr(owner, name) for owner in owners if hasattr(owner, name))
    if not arguments:
        return
    shown = [word for word in arguments.split(", ") if word != "..."]
    by_position = [word.lstrip("*") for word in shown if "=" not in word]
    by_name = {word.partition("=")[0]: None for word in shown if "=" in word}
    signature = inspect.signature(member)
    if "self" in signature.parameters:
        by_position.insert(0, "self")
    signature.bind(*by_position, **by_name)  # raises if one is unknown, or another is required
    if owners is PACKAGES:
        assert list(signature.parameters)[: len(by_position)] == by_position


def flags_by_command():
    return {
        name: {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
        for name, command in get_command(build()).commands.items()
    }


def test_each_command_takes_the_flags_shown():
    flags = flags_by_command()
    listed = {code.split()[0] for code in code_in(first_cells(COMMANDS))}
    assert listed == set(flags)
    anywhere = {"--help"}.union(*flags.values())
    missing = []
    for page in DOCS.rglob("*.md"):
        for code in code_in(page.read_text("utf-8")):
            first, *_ = code.removeprefix("forklore ").split()
            if first in flags or (first.startswith("--") and not first.startswith("--forklore")):
                shown = set(re.findall(r"--[a-z-]+", code))
                missing += [(page.name, code, flag) for flag in shown - flags.get(first, anywhere)]
    assert missing == []


def fields(kind):
    """The names of a result's fields, and of those of every result within it."""
    for part in get_args(kind):
        yield from fields(part)
    if isinstance(kind, type) and (attrs.has(kind) or dataclasses.is_dataclass(kind)):
        yield from (name for name in dir(kind) if isinstance(getattr(kind, name), property))
        for name, field in get_type_hints(kind).items():
            yield name
            yield from fields(field)


KEYS = re.findall(r"^\| `([\w-]+).*\|(.*\{.*)\|$", COMMANDS, re.MULTILINE)
# These commands print what has no one result in Python. tests/cli reads their keys.
KEYS = [(command, keys) for command, keys in KEYS if command not in ("validate", "import")]


@pytest.mark.parametrize(("command", "keys"), KEYS, ids=[command for command, _ in KEYS])
def test_results_have_the_fields_shown(command, keys):
    function = getattr(
        sim, command.replace("-", "_"), getattr(scenarios, command, scenarios.describe)
    )
    shown = set(re.findall(r"[a-z]\w*", " ".join(code_in(keys))))
    shown -= {"exact_mean", "exact_share"}  # JSON has no fractions; in Python, these are exact
    assert shown - set(fields(get_type_hints(function)["return"])) == set()
