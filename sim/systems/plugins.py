"""Users' own rule systems: from a file that they name, or from an installed package.

Nothing else ever makes code load. No scenario, log or import can.
"""

import sys
import traceback
from collections.abc import Iterable
from functools import cache, cached_property
from hashlib import blake2b
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from pathlib import Path
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.kinds import fields_of
from forklore.sim.engine.config.paths import NUMBERS
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import CLOCK
from forklore.sim.engine.loading.catalogue import Catalogue
from forklore.sim.engine.loading.top_level import TopLevel
from forklore.sim.systems import BUILT_IN
from forklore.sim.systems.fingerprint import (
    Sources,
    code_lines,
    digest_of,
    is_library,
    places_of,
    sources_in,
    with_imports,
)

ENTRY_POINTS = "forklore.systems"

_files: dict[Path, list[System[Any, Any]]] = {}


class _Code:
    """Read as it is loaded: a server goes on with the code that it has, whatever the file now says."""

    def __init__(self, roots: list[Path]) -> None:
        places = with_imports(roots)
        libraries = {place for place in places if is_library(place) and place not in roots}
        self._own: Sources = sources_in(places - libraries)
        self.with_libraries = digest_of(self._own + sources_in(libraries))

    @cached_property
    def own(self) -> str:
        return digest_of(self._own, code_lines)[:8].hex()


_code: dict[System[Any, Any], _Code] = {}


def load_rules(path: str | PathLike[str]) -> None:
    """Run a Python file, and offer every `System` that it defines to this process's scenarios."""
    file = Path(path).resolve()
    if file in _files:
        return
    spec = spec_from_file_location(f"forklore_rules_{len(_files)}", file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise ForkloreError(f"{path}: no such Python file")
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        # Not by the loader, whose cached bytecode outlasts an edit within the same second.
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise ForkloreError(fault_in(file, error) or f"{path}: {error}") from error
    found = (value for value in vars(module).values() if isinstance(value, System))
    imported = [system for systems in _files.values() for system in systems]
    systems = [s for s in dict.fromkeys(found) if not _is_built_in(s) and s not in imported]
    if not systems:
        raise ForkloreError(
            f"{path} defines no rule system; it needs a `System(...)` at its top level"
        )
    for system in systems:
        _require_free_name(system, str(path))
    _files[file] = systems
    _code.update(dict.fromkeys(systems, _Code([file])))


def rule_files() -> tuple[Path, ...]:
    return tuple(_files)


def fault_in(file: Path, error: BaseException) -> str | None:
    """An error in a user's rules, by its line in their file."""
    lines = [
        at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(file)
    ]
    return f"{file}, line {lines[-1]}: {type(error).__name__}: {error}" if lines else None


def catalogue() -> Catalogue:
    """A user's system wins over a built-in one of its name, so no later release can displace it."""
    return BUILT_IN.plus(*_installed(), *(s for systems in _files.values() for s in systems))


def fingerprint(systems: Iterable[System[Any, Any]]) -> str:
    """Of the code behind some rules: Forklore's own, and users' systems with what they import."""
    users = (_code[system].with_libraries for system in systems if system in _code)
    return blake2b(b"".join([_forklores_code(), *sorted(users)]), digest_size=16).hexdigest()


def own_code(system: System[Any, Any]) -> str | None:
    """A fingerprint of a user's system, for logs. Comments, folders and libraries do not count."""
    return _code[system].own if system in _code else None


@cache
def _forklores_code() -> bytes:
    return digest_of(sources_in([*places_of("forklore.events"), *places_of("forklore.sim")]))


def _require_free_name(system: System[Any, Any], source: str) -> None:
    if system.name in {CLOCK, *fields_of(TopLevel)} - {NUMBERS}:
        raise ForkloreError(f"{source}: '{system.name}' cannot name a system; choose another")


def _is_built_in(system: System[Any, Any]) -> bool:
    return system.name in BUILT_IN and BUILT_IN[system.name] is system


@cache
def _installed() -> list[System[Any, Any]]:
    from importlib.metadata import entry_points

    systems = []
    for point in entry_points(group=ENTRY_POINTS):
        try:
            system = point.load()
        except Exception as error:
            raise ForkloreError(
                f"the installed system '{point.name}' failed to load: {error}"
            ) from error
        if not isinstance(system, System):
            raise ForkloreError(f"the entry point '{point.name}' is not a rule system")
        _require_free_name(system, f"the entry point '{point.name}'")
        systems.append(system)
        _code[system] = _Code(places_of(point.module.partition(".")[0]))
    return systems
