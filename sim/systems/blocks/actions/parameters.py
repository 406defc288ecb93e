"""What an action `takes`: the kind of each argument, and its default."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from attrs import frozen

from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import BAD, structure
from forklore.sim.engine.config.kinds import Custom, Field
from forklore.sim.engine.config.problems import join, shown
from forklore.sim.engine.core.actions import CHARACTER, Taken
from forklore.sim.engine.core.facts import CARD, DICE, NUMBER, PERSON, TEXT, Kind
from forklore.sim.engine.kit import REQUIRED, ForkloreError, Rulebook, Rules, setting, suggest
from forklore.sim.engine.language.formulas import DiceArgument
from forklore.sim.systems.blocks.decks.rules import every_card


def _spelt(rules: Rules, text: str, place: str) -> str:
    names = Rulebook.of(rules).names
    names.texts.note([spelt := names.spelt(text)], place)
    return spelt


def _card_named(rules: Rules, text: str, place: str) -> str:
    """By its name, or by `DECK/NAME`. Of identical cards, the first."""
    cards = every_card(rules)
    found: dict[str, str] = {}
    for deck, card in cards:
        names = (card.id, card.face, f"{deck}/{card.id}", f"{deck}/{card.face}")
        if text.casefold() in map(str.casefold, names):
            found.setdefault(deck, f"{deck}/{card.id}")
    if not found:
        raise ForkloreError(
            f"there is no card '{text}'{suggest(text, {card.face for _, card in cards})}"
        )
    if len(found) > 1:
        raise ForkloreError(f"several decks have '{text}'; write {' or '.join(found.values())}")
    return next(iter(found.values()))


_MEANINGS = {TEXT: _spelt, CARD: _card_named}
_TYPES: dict[Kind, Any] = {
    NUMBER: int,
    TEXT: Annotated[str, Taken(TEXT, _spelt)],
    PERSON: Annotated[str, CHARACTER, Taken(PERSON)],
    CARD: Annotated[str, Taken(CARD, _card_named)],
    DICE: Annotated[DiceArgument, Taken(DICE)],
}


@frozen
class _Written:
    kind: Literal["number", "text", "character", "card", "dice"] = setting(REQUIRED, "what it is")
    default: Any = setting(None, "with none, it must be given")


class Parameter(Custom):
    """One in its long form. For a character or a card, the default "" is none."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, Mapping):
            wanted = 'a whole number, or a table such as { kind = "text", default = "blunt" }'
            raise ValueError(f"expected {wanted}, found {shown(data)}")
        self.data = data
        self.kind: Kind = structure(_Written, data).kind
        self._default: Any = REQUIRED
        self._place = ""

    def settle(self, place: str, binder: Binder) -> None:
        self._place = place = join(place, "default")
        written = self.data.get("default")
        if written == "" and self.kind in (PERSON, CARD):
            self._default = None
        elif written is not None:
            read = binder.read(_TYPES[self.kind], written, place)
            self._default = None if read is BAD else read

        def check(rules: Rules) -> None:
            try:
                self._meant(rules)
            except ForkloreError as error:
                binder.problem(place, str(error))

        binder.later(check)

    def field(self, rules: Rules) -> Field:
        try:
            return Field(_TYPES[self.kind], self._meant(rules))
        except ForkloreError:  # which `settle` reports
            return Field(_TYPES[self.kind], None)

    def _meant(self, rules: Rules) -> Any:
        if self.kind in _MEANINGS and isinstance(self._default, str):
            return _MEANINGS[self.kind](rules, self._default, self._place)
        return self._default


def in_full(parameter: int | Parameter) -> tuple[Kind, Any]:
    """Its kind and its default, as they were written."""
    if isinstance(parameter, int):
        return NUMBER, parameter
    return parameter.kind, parameter.data.get("default")
