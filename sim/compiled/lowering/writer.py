"""Writing lines of kernel code."""

from collections.abc import Iterator
from contextlib import contextmanager


class Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.indent = ""
        self._names = 0

    def line(self, *lines: str) -> None:
        for line in lines:
            self.lines.append(self.indent + line)

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        """It may be left empty."""
        self.line(f"{heading}:")
        self.indent += " "
        yield
        self.indent = self.indent[1:]

    @contextmanager
    def aside(self) -> Iterator[list[str]]:
        """What is written meanwhile goes into this list, for the caller to place."""
        outer = self.lines, self.indent
        self.lines, self.indent = [], ""
        yield self.lines
        self.lines, self.indent = outer

    def fresh(self) -> str:
        self._names += 1
        return f"v{self._names}"

    def let(self, code: str) -> str:
        """A new variable, with this value."""
        self.line(f"{(name := self.fresh())} = {code}")
        return type(code)(name)

    def cases(self, which: str, last: int, first: int = 0) -> Iterator[int]:
        """A block for each value of a variable, from `first` to `last`, reached by halving."""
        if first >= last:
            yield first
            return
        middle = (first + last) // 2
        with self.block(f"if {which} <= {middle}"):
            yield from self.cases(which, middle, first)
        with self.block("else"):
            yield from self.cases(which, last, middle + 1)
