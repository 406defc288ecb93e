"""A strategy as a scenario writes it."""

from attrs import frozen

from forklore.sim.engine.config.kinds import REQUIRED
from forklore.sim.engine.config.settings import omit_if_default, setting
from forklore.sim.engine.core.actions import Group


@frozen
class Rule:
    """With no keys it fits every option alike, which is random play."""

    take: str | None = omit_if_default(None, "it fits only the option of this name")
    when: str | None = omit_if_default(None, "it fits only where this holds")
    by: str | None = omit_if_default(None, "of the options that it fits, the highest is taken")


@frozen
class Plan:
    choice: str = setting(REQUIRED, "the purpose of the choice, as the log has it")
    nth: int | None = omit_if_default(None, "which, if several choices have that purpose; from 1")
    who: Group | None = omit_if_default(None, "who follows it; by default, every chooser")
    rules: tuple[Rule, ...] = setting(
        REQUIRED, "the first that fits an option decides; if none does, the rule of thumb"
    )
