"""A rule's table."""

from typing import Literal

from attrs import frozen

from forklore.sim.engine.config.kinds import REQUIRED
from forklore.sim.engine.kit import Script, setting
from forklore.sim.engine.language.formulas import Guard

TRIGGERS = ("before", "instead", "after", "on")


@frozen(eq=False)
class Rule:
    about: str = setting("", "what it is, for `forklore scenarios`")
    before: str | None = setting(None, "it plays before this action, and may change its args")
    instead: str | None = setting(None, "it plays in place of this action's own body")
    after: str | None = setting(None, "it plays after this action, and may change its result")
    on: str | None = setting(None, "it plays for each event of this name")
    role: Literal["actor", "target", "anyone"] | None = setting(
        None, "an owned rule plays when its owner is this; by default, the actor"
    )
    when: Guard | None = setting(None, "it plays only if this holds when its turn comes")
    priority: int = setting(0, "the highest plays first", min=-1_000_000, max=1_000_000)
    enabled: bool = setting(True, "whether it plays at all")
    do: Script = setting(REQUIRED, "what it does")

    def __attrs_post_init__(self) -> None:
        given = [f"'{key}'" for key in TRIGGERS if getattr(self, key) is not None]
        if not given:
            raise ValueError("say when it plays, with one of 'before', 'instead', 'after' and 'on'")
        if len(given) > 1:
            raise ValueError(f"it has {' and '.join(given)}, but a rule has only one trigger")

    @property
    def place(self) -> str:
        return self.do.place.removesuffix(".do")

    @property
    def trigger(self) -> str:
        return next(key for key in TRIGGERS if getattr(self, key) is not None)

    @property
    def subject(self) -> str:
        """The action or the event, as it was written."""
        return str(getattr(self, self.trigger))

    @property
    def is_owned(self) -> bool:
        return not self.place.startswith("rules.")

    @property
    def condition(self) -> str | None:
        """The key of the condition that it is in."""
        table, key, *_ = self.place.split(".")
        return key if table == "conditions" else None
