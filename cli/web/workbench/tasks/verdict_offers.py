"""Whether an imported campaign's luck has a verdict, and what would give it one."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from forklore import sim
from forklore.cli.importers.sheets.one_roll import UNSAID
from forklore.cli.importers.summary import Summary
from forklore.events.values import FrozenMap
from forklore.sim.campaign.luck.verdicts import ENOUGH
from forklore.sim.campaign.read.unmarked import UNMARKED, NobodyHasSaid
from forklore.sim.engine.core.story import counted

_MOST_COLUMNS = 6


class Offer(NamedTuple):
    """A button. It imports the file `again` with these choices, or leads to a `page` of the explorer."""

    label: str
    again: Mapping[str, str] = FrozenMap()
    page: str = ""


_SAY_OPENLY = Offer("Say who rolled in the open", page="rolled-openly")


class Advice(NamedTuple):
    text: str
    offers: list[Offer]


def advice_on(db: Path, account: Summary, columns: str) -> Iterator[Advice]:
    """`columns` is what the form said of them."""
    try:
        luck = sim.luck(db)
    except NobodyHasSaid:
        yield Advice("Luck has a verdict only once you say who rolled in the open.", [_SAY_OPENLY])
        return
    judged = sum(one.verdict is not None for one in luck.players)
    if luck.players:
        text = f"Luck has a verdict for {judged:,} of {counted(len(luck.players), 'player')}."
        yield Advice(text, [Offer("See who was lucky", page="luck")] * bool(judged))
    if unsaid := account.assumed.get(UNSAID):
        yield Advice(
            f"The file does not say whether {counted(unsaid, 'roll')} had advantage. "
            "If none had, they count towards a verdict.",
            [Offer("None had advantage", {"straight": "yes"})],
        )
    if luck.secrets and account.kind in UNMARKED:
        yield Advice("Only the rolls of those who rolled in the open count.", [_SAY_OPENLY])
    if luck.players and (
        not luck.dice or any(one.missing and one.fair is None for one in luck.dice)
    ):
        named = (
            f"{columns}, " * bool(columns) + f"natural={one}" for one in account.unread_columns
        )
        offers = [
            Offer(f"It is in “{heading}”", {"columns": choice})
            for heading, choice in zip(account.unread_columns[:_MOST_COLUMNS], named, strict=False)
            if "," not in heading
        ]
        yield Advice("A verdict needs what each die showed, before anything was added.", offers)
    thrown = {one.who: 0 for one in luck.dice}
    for one in luck.dice:
        thrown[one.who] += one.rolls
    if few := sum(rolls < ENOUGH for rolls in thrown.values()):
        yield Advice(
            f"A verdict takes {ENOUGH} dice, and {counted(few, 'player')} threw fewer. "
            "Import more nights, or put one player's characters together.",
            [Offer("Say which names are one player", page="luck?players=1")] * (len(thrown) > 1),
        )
