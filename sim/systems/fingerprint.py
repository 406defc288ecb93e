"""A digest of Python source, the same wherever it is installed and however its lines end."""

import ast
import sys
import tokenize
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from importlib.util import decode_source, find_spec
from pathlib import Path
from typing import TypeAlias

# Python, and what Forklore itself is made of.
_FOUNDATIONS = {*sys.stdlib_module_names, "__main__", "forklore", "attr", "attrs", "msgspec"}
_LIBRARIES = {"site-packages", "dist-packages"}

Sources: TypeAlias = tuple[tuple[str, bytes], ...]
"""Each file's name within its package, and its content."""


def sources_in(places: Iterable[Path]) -> Sources:
    """These files, and all the Python files in these folders."""
    return tuple(
        (file.relative_to(place).as_posix(), file.read_bytes())
        for place in places
        for file in _files_in(place)
    )


def digest_of(sources: Sources, lines: Callable[[bytes], list[bytes]] = bytes.splitlines) -> bytes:
    digests = (_digest(name, lines(content)) for name, content in sources)
    return blake2b(b"".join(sorted(digests))).digest()


def code_lines(content: bytes) -> list[bytes]:
    """Without comments or blank lines. A syntax tree would differ between versions of Python."""
    try:
        lines = decode_source(content).split("\n")
        for token in tokenize.generate_tokens(iter(f"{line}\n" for line in lines[:]).__next__):
            if token.type == tokenize.COMMENT:
                row = token.start[0] - 1
                lines[row] = lines[row].removesuffix(token.string)
    except (SyntaxError, ValueError, tokenize.TokenError):  # such as a compiled module
        return [content]
    return [line.rstrip().encode() for line in lines if line.strip()]


def is_library(place: Path) -> bool:
    return not _LIBRARIES.isdisjoint(place.parts)


def with_imports(roots: Iterable[Path]) -> set[Path]:
    """Files or packages, with all that they import. What a library imports is its own affair."""
    found = set(roots)
    unread = list(found)
    while unread:
        names = {name for file in _files_in(unread.pop()) for name in _imported_by(file)}
        new = {place for name in names - _FOUNDATIONS for place in places_of(name)} - found
        found |= new
        unread += (place for place in new if not is_library(place))
    return found


def places_of(package: str) -> list[Path]:
    """A package's folders, or a module's file."""
    if not (spec := find_spec(package)):
        return []
    places = spec.submodule_search_locations or ([spec.origin] if spec.origin else [])
    return [Path(place).resolve() for place in places]


def _files_in(place: Path) -> Iterator[Path]:
    return filter(Path.is_file, place.rglob("*.py") if place.is_dir() else [place])


def _digest(name: str, lines: list[bytes]) -> bytes:
    return blake2b(b"\n".join([name.encode(), *lines])).digest()


def _imported_by(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # what Python cannot read imports nothing
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Import(names=names):
                    yield from (alias.name.partition(".")[0] for alias in names)
                case ast.ImportFrom(module=str(module), level=0):
                    yield module.partition(".")[0]
