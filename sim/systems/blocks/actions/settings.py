"""An action's table: a roll, and bands of outcomes with their effects."""

from collections.abc import Iterator

from attrs import frozen

from forklore.sim.engine.kit import (
    Formula,
    PlainFormula,
    Rules,
    Script,
    System,
    View,
    omit_if_default,
    setting,
)
from forklore.sim.systems.blocks.actions.parameters import Parameter
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.narration import require_known_blanks


@frozen
class Band:
    when: PlainFormula | None = setting(
        None, "this outcome applies if this holds, and no earlier one did"
    )
    name: str = setting("", "what this outcome is called: miss, partial, hit")
    text: Text = setting("", "what the story says")
    success: bool | None = setting(None, "whether the action counts as a success")
    do: Script = setting([], "what follows")


@frozen
class ActionWords:
    success: str = setting("", "unless it fails, with {actor}, {target} and {args.NAME}")
    failure: str = setting("", "if it fails, with the same")


@frozen
class HouseAction:
    name: str = setting("", "what the story calls it; by default, its key")
    about: str = setting("", "what it is, in a sentence")
    says: ActionWords | None = omit_if_default(None, "how the story tells it")
    takes: dict[str, int | Parameter] = setting(
        {}, "an argument's default, or its { kind, default }; expressions read it as args.NAME"
    )
    requires: PlainFormula | None = setting(None, "it is refused unless this holds")
    while_down: bool = omit_if_default(False, "someone who is out of action can do it")
    roll: Formula | None = setting(
        None, "the dice; outcomes read roll.total, .natural and .count(N)"
    )
    outcomes: tuple[Band, ...] = setting([], "the first that holds is played")
    do: Script = setting([], "what follows, whatever the outcome")

    def __attrs_post_init__(self) -> None:
        if self.says:
            known = ["actor", "target", *(f"args.{name}" for name in self.takes)]
            require_known_blanks((self.says.success, self.says.failure), known)

    @property
    def place(self) -> str:
        return self.do.place.removesuffix(".do")

    @property
    def endings(self) -> list[Script]:
        """The scripts that it can end with."""
        return [self.do] if self.do else [band.do for band in self.outcomes]


@frozen
class OwnActions:
    actions: dict[str, HouseAction] = omit_if_default({}, "actions that are theirs alone")


house: System[dict[str, HouseAction], None] = System(
    "actions", "The scenario's own actions", settings=dict[str, HouseAction]
)
own = house.sheet(OwnActions)


def action_of(view: View, actor: str | None, key: str) -> HouseAction | None:
    """Their own, or else the scenario's."""
    return (own(view, actor).actions.get(key) if actor else None) or house.settings(view).get(key)


def tables_of(rules: Rules) -> Iterator[tuple[str, HouseAction]]:
    """Each action's key and table, the scenario's first. One that several share comes once."""
    if house.is_on(rules):
        holders = [house.settings(rules), *(sheet.actions for sheet in own.all(rules).values())]
        found = {one.place: (key, one) for holder in holders for key, one in holder.items()}
        yield from found.values()
