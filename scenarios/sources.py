"""Finding a scenario's file, among the built-ins or by its path, and parsing it."""

from os import PathLike
from pathlib import Path
from typing import Any

from forklore.events.errors import ForkloreError, suggest
from forklore.scenarios.formats.text import read_text
from forklore.sim.engine.config.toml import TooDeep, parse_toml

BUILT_IN_FOLDER = Path(__file__).parent / "built_in"

TO_INCLUDE_FOLDER = BUILT_IN_FOLDER / "to_include"
"""Built-ins that are no game alone, so they are neither played, checked nor baselined."""


def built_ins() -> dict[str, str]:
    """The title of each built-in scenario, by its name."""
    return _titles(BUILT_IN_FOLDER)


def only_to_include() -> dict[str, str]:
    """The title of each built-in that is for including only, by its name."""
    return _titles(TO_INCLUDE_FOLDER)


def names_to_include() -> list[str]:
    return [*_files_in(BUILT_IN_FOLDER), *_files_in(TO_INCLUDE_FOLDER)]


def built_in(name: object) -> Path | None:
    """The file of a built-in of either kind."""
    files = _files_in(BUILT_IN_FOLDER) | _files_in(TO_INCLUDE_FOLDER)
    return files.get(name) if isinstance(name, str) else None


def locate(scenario: str | PathLike[str]) -> Path:
    """The file of a scenario that is to be played."""
    path, found = Path(scenario), built_in(scenario)
    if found and found.parent == BUILT_IN_FOLDER:
        return found
    if found and not path.is_file():
        raise ForkloreError(
            f"'{scenario}' is for including only, and is no game alone; "
            f'begin a scenario of your own with include = ["{scenario}"]'
        )
    if path.exists():
        return path
    if path.suffix or len(path.parts) > 1:
        nearby = [str(other) for other in path.parent.glob("*") if other.suffix == path.suffix]
        raise ForkloreError(f"{path}: no such file{near_miss(str(path), nearby)}")
    hint = suggest(str(scenario), [*_files_in(BUILT_IN_FOLDER), *map(str, Path().glob("*.toml"))])
    raise ForkloreError(f"'{scenario}' is neither a built-in scenario nor a file{hint}")


def near_miss(name: str, files: list[str]) -> str:
    """A folder may have many files, so they are never all listed."""
    return hint if "did you mean" in (hint := suggest(name, files)) else ""


def parse(path: Path) -> dict[str, Any]:
    return parsed(read_text(path), path)


def parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        data = parse_toml(text)
    except TooDeep as error:
        raise ForkloreError(f"{path}: {error}") from None
    except ValueError as error:
        raise ForkloreError(f"{path} is not valid TOML: {error}") from None
    if not data:
        raise ForkloreError(
            f"{path} is empty", hint="`forklore new` writes a scenario to start from"
        )
    return data


def _files_in(folder: Path) -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in folder.glob("*.toml")))


def _titles(folder: Path) -> dict[str, str]:
    return {name: parse(path).get("title", "") for name, path in _files_in(folder).items()}
