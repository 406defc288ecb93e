"""Templates, and what characters inherit by being `like` them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any
from unicodedata import normalize

from forklore.events.errors import suggest
from forklore.sim.dice.syntax import MAX_NESTING
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.merging import Merged
from forklore.sim.engine.config.paths import fold, leaves, texts_in, value_at
from forklore.sim.engine.config.problems import InvalidScenario, Problem, join, refuse, shown
from forklore.sim.engine.core.world import CAST

TEMPLATES = "templates"
LIKE = "like"

UNUSED = "unused"
"""In a stored scenario: the `sides` and `stats` that exist only by templates which it left out."""

UNREAD = "nothing reads this stat"

_WORD = re.compile(r"""(?:^|[\0."'])([^\W\d]\w*)""")
"""It could name a stat: it is after a dot, in quotes, or a setting's whole text."""


def key_for(name: str) -> str:
    """The key that stands for a name: dire_wolf for "Dire Wolf"."""
    letters = re.sub("['’]", "", normalize("NFKC", name).casefold())
    return re.sub(r"\W+", "_", letters).strip("_")


def names_in(like: object) -> list[str]:
    return [name for name in _listed(like) if isinstance(name, str)]


def _listed(like: object) -> list[object]:
    return list(like) if isinstance(like, list | tuple) else [like]


def named_by(changes: Mapping[str, Any]) -> Iterator[str]:
    """The templates that some changes alter, or make someone like."""
    for path, value in leaves(changes):
        match fold(path.strip()).split("."):
            case ["templates", name, *_]:
                yield name
        match path.strip().split("."):
            case ["like"] | ["characters" | "templates", _, "like"]:
                yield from names_in(value)


def lineage(names: Iterable[str], templates: Mapping[str, Any]) -> dict[str, Any]:
    """Those of these templates that exist, and all that they are like, in the table's order."""
    keys, found, waiting = {key_for(key): key for key in templates}, set(), list(names)
    while waiting:
        name = waiting.pop()
        key = name if name in templates else keys.get(key_for(name))
        if key is not None and key not in found:
            found.add(key)
            waiting += names_in(value_at(templates[key], LIKE))
    return {key: table for key, table in templates.items() if key in found}


class Templates:
    """A scenario's templates. `heirs` are the characters who are like any.

    Those `in_play` have an heir, and those `used`, which are stored, have one at least in a variant.
    A place here is that of a whole character or template, such as `templates.wolf`.
    """

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._data = data
        self.all = _tables(data.get(TEMPLATES, {}))
        self._keys = {key_for(key): key for key in reversed(list(self.all))}
        refuse(
            Problem(join(TEMPLATES, key), f"too like '{first}' to be told apart")
            for key in self.all
            if (first := self._keys[key_for(key)]) != key
        )
        cast = data.get(CAST)
        self.characters: Mapping[str, Any] = cast if isinstance(cast, Mapping) else {}
        self.heirs = {
            kind: table
            for kind, table in self.characters.items()
            if isinstance(table, Mapping) and table.get(LIKE) is not None
        }
        wanted = [name for table in self.heirs.values() for name in names_in(table[LIKE])]
        self.in_play = lineage(wanted, self.all)
        self.used = lineage([*wanted, *self._in_variants()], self.all) if self.all else {}
        self._written = {join(TEMPLATES, key): table for key, table in self.used.items()}
        self._written |= {join(CAST, kind): table for kind, table in self.heirs.items()}
        self._layers: dict[str, list[str]] = {}
        problems: list[Problem] = []
        for place in self._written:
            self._find_layers([place], problems)
        refuse(problems)
        self._whole = {place: self._merged(place) for place in self._written}

    def whole(self, table: str) -> dict[str, Any]:
        """The characters, or the templates in use, each with all that it inherits."""
        written = self.characters if table == CAST else self.used
        return {key: self._whole.get(join(table, key), own) for key, own in written.items()}

    def to_store(self) -> dict[str, Any]:
        """An heir is stored as it was written, so that a later change of a template reaches it."""
        tables = {TEMPLATES: stored(self.used), UNUSED: self._unused}
        return {key: table for key, table in tables.items() if table}

    @cached_property
    def sides(self) -> list[str]:
        return list(dict.fromkeys([*_sides_of(self.used), *self._unused.get("sides", ())]))

    @property
    def blank_stats(self) -> Mapping[str, Any]:
        """Those that the rules name and only unused templates have, each as 0 or an empty list."""
        stats = self._unused.get("stats", {})
        return {name: blank for name, blank in stats.items() if fold(name) not in self._stats_had}

    @cached_property
    def _stats_had(self) -> set[str]:
        return {*map(fold, _stats_of(self.whole(CAST)))}

    def home(self, path: str) -> str:
        """Where the setting at a character's dotted path was written."""
        table, _, rest = path.partition(".")
        key, _, inner = rest.partition(".")
        layers, keys = self._layers.get(join(table, key), []), inner.split(".")
        if not (layers and inner) or keys[0] == LIKE:
            return path
        depth, last = max(
            (_depth_in(self._written[one], keys), at) for at, one in enumerate(layers)
        )
        return join(layers[last], inner) if depth else path

    def things(self, of_others: Iterable[str]) -> set[str]:
        """The tables of named things: a template has those that a character has."""
        paths = (one.split(".") for one in of_others)
        inner = {parts[2] for parts in paths if parts[0] == CAST and len(parts) == 3}
        own = (join(TEMPLATES, key, name) for key in self.used for name in inner)
        return {TEMPLATES, *map(fold, own)} if self.all else set()

    def has(self, path: str) -> bool:
        """Whether a template itself writes the setting at this path of its."""
        return value_at({TEMPLATES: self.used}, path) is not None

    def parents(self, place: str) -> list[str]:
        """The keys of all the templates that a character or a template inherits from."""
        return [one.partition(".")[2] for one in self._layers[place][:-1]]

    def shared_at(self, kind: str, inner: str) -> str | None:
        """The template's path for a table that a character has just as that template has it."""
        own = join(CAST, kind)
        layers, table = self._layers[own], value_at(self._whole[own], inner)
        wrote = [
            at for at, one in enumerate(layers) if value_at(self._written[one], inner) is not None
        ]
        same = (one for one in layers[wrote[-1] :] if value_at(self._whole[one], inner) == table)
        return None if (first := next(same)) == own else join(first, inner)

    def _in_variants(self) -> Iterator[str]:
        """A check makes its changes to the stored scenario too."""
        bands = self._data.get("balance")
        holders = [self._data.get("variants")]
        for band in bands.values() if isinstance(bands, Mapping) else ():
            holders += [{"": value_at(band, "change")}, value_at(band, "variants")]
        for holder in holders:
            for changes in holder.values() if isinstance(holder, Mapping) else ():
                yield from named_by(changes) if isinstance(changes, Mapping) else ()

    def _find_layers(self, chain: list[str], problems: list[Problem]) -> list[str]:
        """All that the last of a chain of heirs is made of: each once, and itself last."""
        place = chain[-1]
        if place in self._layers:
            return self._layers[place]
        like, found = self._written[place].get(LIKE), []
        if like is not None and names_in(like) != _listed(like):
            cause = f"expected a template's name in quotes, or a list of them, found {shown(like)}"
            problems.append(Problem(join(place, LIKE), cause))
        for name in names_in(like):
            key = name if name in self.all else self._keys.get(key_for(name))
            if key is None:
                cause = f"there is no template '{name}'{suggest(name, self.all)}"
            elif (parent := join(TEMPLATES, key)) in chain:
                circle = (one.partition(".")[2] for one in [*chain[chain.index(parent) :], parent])
                cause = f"these templates are like each other in a circle: {' -> '.join(circle)}"
            elif len(chain) > MAX_NESTING:
                cause = f"a chain of templates is limited to {MAX_NESTING}"
            else:
                found += self._find_layers([*chain, parent], problems)
                continue
            problems.append(Problem(join(place, LIKE), cause))
        self._layers[place] = [*dict.fromkeys(found), place]
        return self._layers[place]

    def _merged(self, place: str) -> dict[str, Any]:
        table = Merged(*(self._written[one] for one in self._layers[place])).table
        return {key: value for key, value in table.items() if key != LIKE}

    @cached_property
    def _unused(self) -> dict[str, Any]:
        before = self._data.get(UNUSED, {})
        if not isinstance(before, Mapping) or before.keys() - {"sides", "stats"}:
            raise InvalidScenario([Problem(UNUSED, "unknown key")])
        left_out = {key: table for key, table in self.all.items() if key not in self.used}
        sides = dict.fromkeys([*before.get("sides", ()), *_sides_of(left_out)])
        stats = dict(before.get("stats", {}))
        idle = {key: table for key, table in self.all.items() if key not in self.in_play}
        if lacking := _stats_of(idle):
            had = self._stats_had | {*map(fold, stats)}
            texts = "\0".join(texts_in({**self._data, TEMPLATES: self.used}))
            words = {*map(fold, _WORD.findall(texts))} - had
            for name, value in lacking.items():
                if fold(name) in words:
                    words.remove(fold(name))
                    stats[name] = [] if isinstance(value, list | tuple) else 0
        return {key: one for key, one in (("sides", [*sides]), ("stats", stats)) if one}


def _depth_in(data: Any, keys: list[str]) -> int:
    """How many keys of a path some data has. It has all that lie within a value which is no table."""
    for depth, key in enumerate(keys):
        if not isinstance(data, Mapping):
            return len(keys)
        if (data := value_at(data, key)) is None:
            return depth
    return len(keys)


def _tables(templates: object) -> Mapping[str, Any]:
    if not isinstance(templates, Mapping):
        raise InvalidScenario([Problem(TEMPLATES, f"expected a table, found {shown(templates)}")])
    refuse(
        Problem(join(TEMPLATES, key), f"expected a table, found {shown(table)}")
        for key, table in templates.items()
        if not isinstance(table, Mapping)
    )
    refuse(
        Problem(join(TEMPLATES, key), "a key has no dot in it; other text goes in 'name'")
        for key in templates
        if "." in key
    )
    return templates


def _sides_of(tables: Mapping[str, Any]) -> Iterator[str]:
    return (one["side"] for one in tables.values() if isinstance(one.get("side"), str))


def _stats_of(tables: Mapping[str, Any]) -> dict[str, Any]:
    each = (value_at(table, "stats") for table in tables.values())
    return {
        name: one for stats in each if isinstance(stats, Mapping) for name, one in stats.items()
    }
