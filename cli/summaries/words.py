"""Keys, paths, figures and messages as someone at a table would say them."""

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from forklore.cli.summaries.grids import CONSTANT
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError, cause_of
from forklore.sim.campaign.words import name_in, option_in_words
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.engine.loading.scenario import Scenario, rules_of

if TYPE_CHECKING:
    from forklore.sim.analysis.simulate import Summary


def plain(key: str) -> str:
    return re.sub(r"(?<=\w)[_.-](?=\w)", " ", key)


def label(key: str) -> str:
    return plain(capital(key))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(message: str) -> str:
    """A message that was written to follow "error:". A key that it opens with stays as it is."""
    text = cause_of(message)
    text = capital(text) if re.match(r"[a-z]+:? ", text) else text
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def refusal_in_words(error: ForkloreError) -> str:
    """What is wrong with a form's field goes by the field's label, and not by its dotted place."""
    if not isinstance(error, InvalidScenario):
        return error.cause
    said = ((label(one.place.partition(".")[2]), cause_of(one.cause)) for one in error.problems)
    return "\n".join(f"{field}: {cause}" if field else cause for field, cause in said)


def figure(value: float, is_chance: bool = False) -> str:
    """A chance is a percentage, which never rounds to a certainty."""
    if not is_chance:
        return output.number(value).replace("-", "−")
    if 0 < value < 0.0005 or 0.9995 <= value < 1:
        return "<0.1%" if value < 0.5 else ">99.9%"
    return f"{value:.1%}".replace(".0%", "%").replace("-", "−")


def change(value: float, is_chance: bool = False) -> str:
    """That of a chance is in points."""
    size = f"{abs(value) * 100:.1f}" if is_chance else output.number(abs(value), 3)
    return f"{'+' if value > 0 else '−' if value < 0 else ''}{size}"


class Words:
    """What things are called in one campaign."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.chances = chances(view)

    def thing(self, table: str, key: str) -> str:
        if key in self._view.slices[CAST] and table in (CAST, *self._view.rules.sheets):
            return self._view.name(key)
        return capital(name_in(table, key, self._view)) or label(key)

    def place(self, path: str) -> tuple[str, str]:
        """What a setting or a metric belongs to, and which part of that it is."""
        table, *keys = path.split(".")
        if keys and (table == "sides" or isinstance(self._view.rules.settings.get(table), dict)):
            owner = self.thing(table, keys.pop(0))
        else:
            owner = label(table)
        return owner, self.keys(keys)

    def keys(self, keys: Iterable[str]) -> str:
        return " ".join(self.value(key) if self._is_someone(key) else plain(key) for key in keys)

    def path(self, path: str) -> str:
        return ": ".join(filter(None, self.place(path)))

    def value(self, value: object) -> str:
        """Text that is only characters' keys becomes their names. Any other is left alone."""
        text = output.cell_text(value)
        parts = re.split("(, | and )", text)
        if not all(map(self._is_someone, parts[::2])):
            return text
        return "".join(map(self._view.name, parts))

    def option(self, option: str) -> str:
        return option_in_words(option, self._view)

    def metric(self, name: str, value: float | None) -> str:
        """As it stands in one world, where a chance has already come off or not."""
        return output.cell_text(bool(value) if name in self.chances else value)

    def group(self, key: str | None) -> str:
        """A key of `[characters]`, or a side. Several of a kind go by their key."""
        return self._view.name(key) if key and self._is_someone(key) else label(key or "")

    def metric_name(self, name: str) -> str:
        """The scenario's own go by their keys, and a counter by its own name."""
        table, _, rest = name.partition(".")
        if table == "counters" and "." not in rest:
            return self.thing(table, rest)
        counter = table == "sides" and name_in("counters", name.rpartition(".")[2], self._view)
        return f"{self.place(name)[0]}: {counter}" if counter else self.path(name)

    def amount(self, name: str, value: float) -> str:
        """A metric's mean, which for a yes or no is a percentage."""
        return figure(value, name in self.chances)

    def shift(self, name: str, value: float) -> str:
        """A change in that."""
        return change(value, name in self.chances) + " points" * (name in self.chances)

    def summary(self, name: str, found: "Summary") -> tuple[str, str]:
        """Its mean and its interval. What never varied has no interval."""
        if found.min == found.max and found.runs > 1:
            return self.amount(name, found.min), CONSTANT
        low, high = (self.amount(name, end) for end in found.ci)
        return self.amount(name, found.mean), f"{low} to {high}"

    def _is_someone(self, key: str) -> bool:
        return key in self._view.slices[CAST]


def chances(view: View) -> Collection[str]:
    """The metrics that are a yes or a no, so that their mean is a chance."""
    return {name for name, value in view.rules.measure(view).items() if isinstance(value, bool)}


def chances_of(scenario: Scenario) -> Collection[str]:
    return chances(rules_of(scenario).start)
