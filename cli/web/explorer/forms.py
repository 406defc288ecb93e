"""What a browser sends to one of the explorer's views, and the redirect that may answer it."""

from collections.abc import Mapping
from typing import NamedTuple

from forklore.cli import options
from forklore.cli.web.shared.html import url
from forklore.events.errors import ForkloreError

_LONGEST_IN_URL = 1000  # characters


class Redirect(NamedTuple):
    to: str


class Stale(ForkloreError):
    """The form was filled in for a campaign that has changed since."""


class Form(dict[str, str]):
    """The address's query, and any fields that were posted."""

    @property
    def answer(self) -> str:
        """A button that was pressed, or what was typed, or a card from each of several lists."""
        cards = (text for field, text in self.items() if field.startswith("card."))
        return self.get("pressed") or self.get("answer", "").strip() or ",".join(cards)

    @property
    def horizon(self) -> dict[str, object]:
        """The setting that gives futures a last day, if one was typed."""
        return options.typed_settings([f"days={self['days']}"] if self.get("days") else [])

    def way_back(self, path: str, **query: object) -> str:
        """The way back to one of our forms carries what was typed into it."""
        typed = {key: text for key, text in self.items() if key != "once"}
        return url(path, **fit_for_url(typed) | query)


def fit_for_url(typed: Mapping[str, str]) -> dict[str, object]:
    """Browsers and servers refuse a very long one. The browser has its own copy of what was typed."""
    return {key: text for key, text in typed.items() if len(text) <= _LONGEST_IN_URL}
