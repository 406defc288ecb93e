"""What characters can do by their sheets and the rules leave out. Every result of theirs says so."""

from collections.abc import Iterable

from forklore.sim.engine.core.world import Rules, View
from forklore.sim.engine.loading.rulebook import Rulebook

_LEAD = "Not played: "


def not_played(*games: View | Rules) -> tuple[str, ...]:
    """Each once, after its character's name."""
    books = map(Rulebook.of, games)
    return tuple(dict.fromkeys(one for rules in books for one in rules.cast.not_played(rules)))


def as_notes(left_out: Iterable[str]) -> list[str]:
    return [_LEAD + one for one in left_out]


def other_notes(notes: Iterable[str]) -> list[str]:
    """For a result of many variants, which says the rest once for them all."""
    return [note for note in notes if not note.startswith(_LEAD)]
