"""Reading stat blocks from files or pasted text, and writing a template for each."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from attrs import field, frozen

from forklore.events.atomic_write import is_stream, write_whole
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import decode, plain_lines
from forklore.scenarios.stat_blocks.block import Damaged, Found, StatBlock
from forklore.scenarios.stat_blocks.built_in import taken_keys
from forklore.scenarios.stat_blocks.formats.kinds import blocks
from forklore.scenarios.stat_blocks.prose.averages import disagreements
from forklore.scenarios.stat_blocks.prose.understand import understand
from forklore.scenarios.stat_blocks.writing.template import PREFACE, template, value
from forklore.sim.engine.loading.inheritance.templates import key_for

_MAX_BYTES = 50 * 1000 * 1000


@frozen(kw_only=True)
class Monster:
    """`id` is its template's key. It is `whole` if nothing that bears on a fight is `unmodelled`.

    `warnings` say where the block disagrees with itself. `toml` is its template.
    """

    id: str
    name: str
    whole: bool
    unmodelled: tuple[str, ...]
    warnings: tuple[str, ...]
    toml: str = field(repr=False, metadata={"json": False})


@frozen(kw_only=True)
class Bestiary:
    """`problems` name the blocks and files that could not be read."""

    monsters: tuple[Monster, ...]
    problems: tuple[str, ...]
    notes: tuple[str, ...]


def bestiary(
    *files: str | PathLike[str],
    text: str | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
) -> Bestiary:
    """Make a template of each fifth-edition stat block in some files, or in pasted `text`.

    With `out`, they are written there. A damaged block is passed over, unless no other can be read.
    """
    path = None if out is None else Path(out)
    if path and path.exists() and not is_stream(path):
        if any(Path(file).exists() and path.samefile(file) for file in files):
            raise ForkloreError(f"{path} is a file that this command reads; choose another")
        if not overwrite:
            raise ForkloreError(
                f"{path} already exists", hint="choose another name, or pass --overwrite"
            )
    decoded = [(str(file), decode(Path(file), _MAX_BYTES)) for file in files]
    sources = [(name, one.text) for name, one in decoded]
    if text is not None:
        sources.append(("The text", plain_lines(text)))
    monsters: dict[str, Monster] = {}
    problems: list[str] = []
    for source in sources:
        for block in _blocks(*source, problems):
            monster = _monster(block, monsters)
            monsters[monster.id] = monster
    if not monsters:
        raise ForkloreError(
            "\n".join(problems) or "there is nothing to read; name a file of stat blocks"
        )
    if path:
        preface = PREFACE.format(
            file=value(" ".join(path.name.split())), key=value(next(iter(monsters)))
        )
        write_whole(path, "\n".join([preface, *(one.toml for one in monsters.values())]))
    notes = tuple(one.note for _, one in decoded if one.note)
    return Bestiary(monsters=tuple(monsters.values()), problems=tuple(problems), notes=notes)


def _blocks(source: str, text: str, problems: list[str]) -> Iterator[StatBlock]:
    found = None
    try:
        for found in blocks(text):
            try:
                yield _read(found)
            except Damaged as error:
                name = found.name or "a block"
                problems.append(
                    f"{source}, line {error.line or found.line}: {name} is left out, since {error}."
                )
    except Damaged as error:
        problems.append(f"{source}, line {error.line or 1}: {error}.")
    else:
        if not found:
            problems.append(
                f"{source} has no stat block. One has a name, a size and type, an armour class, "
                "hit points and six ability scores."
            )


def _read(found: Found) -> StatBlock:
    """A record may have anything in any place, so a reader's failure is the record's."""
    try:
        block = found.read()
    except KeyError as error:
        raise Damaged(f"it lacks {error}, or has that where it is not expected") from None
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError):
        raise Damaged("one of its values is not of the kind that its format has there") from None
    if not block.name:
        raise Damaged("it has no name")
    return block


def _monster(block: StatBlock, others: dict[str, Monster]) -> Monster:
    wanted = key_for(block.name)[:80] or "monster"
    base = key = f"{wanted}_monster" if wanted in taken_keys() else wanted
    copies = 1
    while key in others:
        key = f"{base}_{(copies := copies + 1)}"
    warnings = [*block.doubts, *disagreements(block)]
    if key != wanted:
        warnings.append(f"Its template is {key}, since another is {wanted}.")
    creature = understand(block)
    toml = template(key, creature, warnings)  # which may leave more out
    return Monster(
        id=key,
        name=block.name,
        whole=not creature.not_played,
        unmodelled=tuple(creature.not_played),
        warnings=tuple(warnings),
        toml=toml,
    )
