"""A strategy while it is being learnt, and as a scenario writes it."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias


class Choice(NamedTuple):
    """`nth` tells apart the choices that a scenario writes with one purpose. A system's has 0."""

    purpose: str
    nth: int


class Feature(NamedTuple):
    """A number that a chooser can see. It has a value only where its `guards` hold.

    In words it is the `noun` of its `owner`, if it has one. `cost` is how hard it is to read.
    """

    text: str
    noun: str
    owner: str = ""
    kind: Literal["number", "counter", "yes or no"] = "number"
    guards: tuple[str, ...] = ()
    cost: int = 0

    @property
    def words(self) -> str:
        return f"{self.owner}'s {self.noun}" if self.owner else self.noun

    @property
    def bracketed(self) -> str:
        is_whole = self.text.endswith(")") and self.text.count("(") == 1
        return self.text if is_whole or " " not in self.text else f"({self.text})"


class Test(NamedTuple):
    feature: Feature
    is_floor: bool
    bound: int

    @property
    def text(self) -> str:
        if self.feature.kind == "yes or no":
            return self.feature.text if self.is_floor else f"not {self.feature.bracketed}"
        return f"{self.feature.text} {'>=' if self.is_floor else '<='} {self.bound}"


class Line(NamedTuple):
    """One rule. With nothing given, it is random play."""

    take: str | None = None
    tests: tuple[Test, ...] = ()
    by: Feature | None = None
    is_highest: bool = True

    @property
    def always_fits(self) -> bool:
        return not (self.take or self.tests or (self.by and self.by.guards))

    @property
    def features(self) -> list[Feature]:
        return [*(test.feature for test in self.tests), *([self.by] if self.by else [])]

    @property
    def data(self) -> dict[str, str]:
        guards = dict.fromkeys(guard for one in self.features for guard in one.guards)
        when = " and ".join([*guards, *(test.text for test in self.tests)])
        by = self.by and (self.by.text if self.is_highest else f"-{self.by.bracketed}")
        return {key: one for key, one in (("take", self.take), ("when", when), ("by", by)) if one}


Lines: TypeAlias = tuple[Line, ...]
Learnt: TypeAlias = Mapping[Choice, Lines]
"""A choice that it lacks is left to the rule of thumb."""

AT_RANDOM: Lines = (Line(),)


def size(learnt: Learnt) -> int:
    """How much there is to remember."""
    return sum(2 + len(line.tests) for lines in learnt.values() for line in lines)


def tidied(lines: Lines) -> Lines:
    """Without the rules that an earlier one leaves no say."""
    kept: list[Line] = []
    for line in lines:
        if not any(_covers(earlier, line) for earlier in kept):
            kept.append(line)
    return tuple(kept)


def _covers(earlier: Line, later: Line) -> bool:
    is_wider = earlier.take in (None, later.take) and set(earlier.tests) <= set(later.tests)
    return is_wider and not (earlier.by and earlier.by.guards)


def plans_of(learnt: Learnt, who: str | None, shared: set[str]) -> list[dict[str, Any]]:
    """The `[[strategy]]` tables. Several choices have each of the `shared` purposes."""
    return [
        {"choice": purpose}
        | ({"nth": nth} if purpose in shared else {})
        | ({"who": who} if who else {})
        | {"rules": [line.data for line in lines]}
        for (purpose, nth), lines in sorted(learnt.items())
        if lines
    ]
