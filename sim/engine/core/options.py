"""The options that a choice can ever have, so that a strategy that names another is refused."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from forklore.events.errors import suggest
from forklore.sim.engine.core.world import Rules


class Options(NamedTuple):
    """These `words`, those that are `named` in the scenario, and perhaps any character or number.

    Any name that is `like` a pattern may come up too. A purpose that ends in `*` has `endings`.
    """

    words: Sequence[str] = ()
    named: Callable[[Rules], Iterable[str]] | None = None
    people: bool = False
    numbers: bool = False
    like: str | None = None
    endings: Callable[[Rules], Collection[str]] | None = None

    def lack(self, name: str, rules: Rules) -> str | None:
        """Why no option has this name, if none can."""
        names = [*self.words, *(self.named(rules) if self.named else ())]
        names += rules.cast.starting(rules) if self.people else ()
        if name in names or (self.numbers and re.fullmatch(r"0|-?[1-9]\d*", name)):
            return None
        if self.like and re.fullmatch(self.like, name):
            return None
        if self.people and name in (known := rules.cast.known(rules)):
            if name not in set(known):  # it is one that a recruit will be given
                return None
            return f"'{name}' is no one character; for a kind or a side, use 'when'"
        if self.numbers:
            return f"the options here are numbers, and '{name}' is none"
        return f"there is no option '{name}'{suggest(name, names)}"


YES_OR_NO = Options(("yes", "no"))
PEOPLE = Options(people=True)
NUMBERS = Options(numbers=True)
