"""What the built-in `5e` has, read from its own files so that the two cannot drift apart."""

from functools import cache
from typing import Any

from forklore.scenarios.includes import templates
from forklore.scenarios.sources import TO_INCLUDE_FOLDER, parse

_FOLDER = TO_INCLUDE_FOLDER / "5e"


@cache
def spell_cards() -> dict[str, dict[str, Any]]:
    cards = parse(_FOLDER / "spells.toml")["decks"]["spells"]["cards"]
    return {card["name"]: card["stats"] for card in cards}


@cache
def taken_keys() -> set[str]:
    """Those of its traits and heroes. A monster of its own may be replaced."""
    return set(templates("5e")).difference(parse(_FOLDER / "monsters.toml")["templates"])
