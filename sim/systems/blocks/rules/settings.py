"""The table `[rules]`, and the key `rules` of a character."""

from functools import lru_cache
from typing import Literal

from attrs import frozen

from forklore.sim.engine.config.kinds import REQUIRED
from forklore.sim.engine.kit import Formula, Rules, Script, System, omit_if_default, setting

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
    when: Formula | None = setting(None, "it plays only if this holds when its turn comes")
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
        return not self.place.startswith(f"{triggers.name}.")


@frozen
class OwnRules:
    rules: dict[str, Rule] = omit_if_default({}, "rules that they own, as under [rules]")


triggers: System[dict[str, Rule], None] = System(
    "rules", "Scripts that play when something happens", settings=dict[str, Rule]
)
owned = triggers.sheet(OwnRules)


@lru_cache(maxsize=64)
def by_place(rules: Rules) -> dict[str, Rule]:
    """Every rule, once, however many inherit it."""
    tables = [triggers.settings(rules), *(sheet.rules for sheet in owned.all(rules).values())]
    return {rule.place: rule for table in tables for rule in table.values()}


def rule_at(rules: Rules, place: str) -> Rule | None:
    """The one that a formula or a script is part of."""
    table, found, rest = f".{place}".rpartition(f".{triggers.name}.")
    while found:
        if rule := by_place(rules).get(f"{table}{found}{rest.partition('.')[0]}"[1:]):
            return rule
        table, found, rest = f"{table}.{triggers.name}".rpartition(f".{triggers.name}.")
    return None
