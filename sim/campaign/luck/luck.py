"""The luck of a stored campaign."""

from collections.abc import Iterable, Mapping
from functools import partial

from attrs import evolve

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.luck.aliases import Aliases
from forklore.sim.campaign.luck.results import TableLuck
from forklore.sim.campaign.luck.rolls import low_dice, not_thrown, throws
from forklore.sim.campaign.luck.tally import tally_rolls
from forklore.sim.campaign.luck.verdicts import by_actor, judge_table
from forklore.sim.campaign.read.secrets import WORDS, Secrets, in_words
from forklore.sim.campaign.results import Luck
from forklore.sim.campaign.stored.timeline import Path, Point, Timeline, opened
from forklore.sim.campaign.words import roller
from forklore.sim.engine.core.world import View


def luck(
    db: Path,
    *,
    branch: str = MAIN,
    first: Point | None = None,
    last: Point | None = None,
    players: Mapping[str, Iterable[str]] | None = None,
    by_character: bool = False,
    with_secrets: bool = False,
) -> TableLuck:
    """Who was lucky, and whether the dice are fair, from `first` to `last`, both included.

    `players` gives each their aliases, in which * stands for anything. With `by_character`, every
    alias stands alone. Secret rolls count only `with_secrets`.
    """
    if players and by_character:
        raise ForkloreError("name players or go by character, not both")
    with opened(db, branch) as timeline:
        start, stop = timeline.span(first, last)
        # An imported roll's dice are in the request that opens its step.
        start = timeline.history.step_around(start)[0] if start <= stop else start
        end = timeline.end()
        aliases = Aliases(timeline, end, players or {})
        player_of = (
            (lambda actor, _: aliases.character(actor)) if by_character else aliases.player_of
        )
        secrets = Secrets(timeline, with_secrets)
        rolls = throws(secrets.read(start, stop))
        tallies = tally_rolls(rolls, player_of, low_dice(timeline.history), not_thrown(timeline))
        unused = () if by_character else aliases.notes()
        table = judge_table(tallies, partial(roller, view=end), unused)
    for kind in WORDS:
        del secrets.left_out[kind]
    notes = (*table.notes, *filter(None, [in_words(secrets.left_out)]))
    return evolve(table, notes=notes, secrets=secrets.left_out.total())


def luck_so_far(timeline: Timeline, view: View, seq: int) -> tuple[TableLuck, dict[str, Luck]]:
    """Luck by player and by actor, in the world just after event `seq`."""
    rolls, low = throws(timeline.history.read(1, seq)), low_dice(timeline.history)
    tallies = tally_rolls(rolls, Aliases(timeline, view, {}).player_of, low, not_thrown(timeline))
    table = judge_table(tallies, partial(roller, view=view))
    return table, by_actor(tallies, table)
