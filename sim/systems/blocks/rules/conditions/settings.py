"""A table under `[conditions]`."""

from typing import Literal

from attrs import frozen

from forklore.sim.engine.kit import omit_if_default, setting
from forklore.sim.engine.language.formulas import TextList
from forklore.sim.systems.blocks.narration import require_known_blanks
from forklore.sim.systems.blocks.rules.rule import Rule


@frozen
class Counts:
    before: str | None = setting(None, "it counts down as this action begins")
    after: str | None = setting(None, "it counts down as this action ends")
    of: Literal["holder", "source"] = setting("holder", "whose doing of the action counts")

    def __attrs_post_init__(self) -> None:
        if (self.before is None) == (self.after is None):
            raise ValueError("give either 'before' or 'after', with the action that is counted")

    @property
    def trigger(self) -> str:
        return "after" if self.before is None else "before"

    @property
    def action(self) -> str:
        return str(getattr(self, self.trigger))


@frozen
class ConditionWords:
    gained: str = setting("", "when it is gained, with its holder, {actor}")
    lost: str = setting("", "when it is lost, with the same")

    def __attrs_post_init__(self) -> None:
        require_known_blanks((self.gained, self.lost), ["actor"])


@frozen
class Condition:
    name: str = setting(
        "", 'what the story says that its holder is: "on fire"; by default, its key'
    )
    about: str = setting("", "what it is, for `forklore scenarios`")
    says: ConditionWords | None = omit_if_default(None, "how the story tells it")
    stats: dict[str, int | TextList] = setting(
        {}, "a number that is added to the holder's stat, or texts that are joined to it"
    )
    counts: Counts | None = setting(None, "what `lasts` counts; by default, days")
    rules: dict[str, Rule] = setting({}, "rules that its holder owns, as under [rules]")

    @property
    def counts_source(self) -> bool:
        return self.counts is not None and self.counts.of == "source"
