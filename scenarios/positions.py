"""Where in a TOML file a problem lies. No TOML parser for Python keeps its positions."""

import re
import tomllib
from collections import Counter, deque
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from forklore.sim.engine.config.problems import Problem, join, line_and_column

_STRING = r'"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|\'[^\']*\''
_TOKEN = re.compile(rf"#[^\n]*|{_STRING}|[][{{}}=,.\n]|[^][{{}}=,.\s#]+", re.DOTALL)
_OPENING = re.compile(r"""(?:\"{3}|'{3})\n?|["']""")
_ESCAPED = re.compile(r"(?:\\\s*\n\s*)*(\\u....|\\U........|\\.|.)", re.DOTALL)


class Statement(NamedTuple):
    """A `key = value` in the `table` that holds it, or that table's own header."""

    place: str
    table: str
    span: slice
    is_inline: bool = False

    @property
    def is_header(self) -> bool:
        return self.place == self.table


def located(problems: list[Problem], text: str) -> list[Problem]:
    """Each with its line and column in valid TOML."""
    return [*map(_Positions(text).locate, problems)] if problems else []


def spans(text: str) -> dict[str, slice]:
    """Where valid TOML has each value that is no list or table, by its dotted place."""
    return _Positions(text).spans


def openings(text: str) -> dict[str, int]:
    """Where a first key could go in each table: after its header's line, or after its brace."""
    return _Positions(text).openings


@lru_cache(maxsize=32)
def statements(text: str) -> tuple[Statement, ...]:
    """All that valid TOML has, in the order in which they end."""
    return tuple(_Positions(text).statements)


class _Positions:
    """Where each dotted place has its key, and its value."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._keys: dict[str, int] = {}
        self._values: dict[str, int] = {}
        self.spans: dict[str, slice] = {}
        self.statements: list[Statement] = []
        self._end = 0
        self._lengths = Counter[str]()
        self._tokens = deque(one for one in _TOKEN.finditer(f"{text}\n") if one[0][0] != "#")
        self.openings = {"": next((one.start() for one in self._tokens if one[0] != "\n"), 0)}
        table = ""
        while self._tokens:
            if self._take("["):
                table = self._header()
            elif not self._take("\n"):
                self._entry(table)

    def locate(self, problem: Problem) -> Problem:
        place = problem.place
        while place and place not in self._keys:
            place = place.rpartition(".")[0]
        if not place:
            return problem
        at = self._keys[place]
        if problem.offset is not None:
            if place != problem.place or (inside := self._inside(place, problem.offset)) is None:
                return problem
            at = inside
        return Problem(problem.place, problem.cause, *line_and_column(self._text, at))

    def _inside(self, place: str, offset: int) -> int | None:
        """Where a character of a string's value is written, which escapes may have moved."""
        if not (opening := _OPENING.match(self._text, self._values.get(place, -1))):
            return None
        if opening[0][0] == "'":
            return opening.end() + offset
        return next(islice(_ESCAPED.finditer(self._text, opening.end()), offset, None)).start(1)

    def _take(self, token: str) -> bool:
        if found := self._tokens[0][0] == token:
            self._end = self._tokens.popleft().end()
        return found

    def _header(self) -> str:
        start = self._end - 1
        is_item, at = self._take("["), self._tokens[0].start()
        place = self._key("")
        if is_item:
            self._lengths[place] += 1
            place = join(place, self._lengths[place])
            self._keys[place] = at
        while (token := self._tokens.popleft())[0] != "\n":
            self._end = token.end()
        self.openings[place] = token.end()
        self.statements.append(Statement(place, place, slice(start, self._end)))
        return place

    def _entry(self, table: str, is_inline: bool = False) -> None:
        start = self._tokens[0].start()
        self._value(place := self._key(table))
        self.statements.append(Statement(place, table, slice(start, self._end), is_inline))

    def _key(self, place: str) -> str:
        while True:
            token = self._tokens.popleft()
            [key] = tomllib.loads(f"{token[0]} = 0") if token[0][0] in "\"'" else [token[0]]
            place = join(place, key)
            self._keys.setdefault(place, token.start())
            if not self._take("."):
                self._take("=")
                return place
            if place in self._lengths:
                place = join(place, self._lengths[place])

    def _value(self, place: str) -> None:
        self._values[place] = self._tokens[0].start()
        self._keys.setdefault(place, self._values[place])
        closing = "]" if self._take("[") else "}" if self._take("{") else None
        if closing == "}":
            self.openings[place] = self._values[place] + 1
        items = 0
        while closing and not self._take(closing):
            if self._take(",") or self._take("\n"):
                continue
            if closing == "]":
                self._value(join(place, items := items + 1))
            else:
                self._entry(place, is_inline=True)
        while not closing and self._tokens[0][0] not in (",", "]", "}", "\n"):
            self._end = self._tokens.popleft().end()
            self.spans[place] = slice(self._values[place], self._end)
