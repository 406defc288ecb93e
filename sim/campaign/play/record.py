"""A real table's campaign: starting it, and recording what happens."""

from collections.abc import Callable, Iterable, Mapping
from typing import cast

from forklore.events.errors import suggest
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.play.session import Session, new_session, session
from forklore.sim.campaign.read import unmarked
from forklore.sim.campaign.results import Run
from forklore.sim.campaign.stored.timeline import Path, Timeline, opened
from forklore.sim.campaign.words import as_stored
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.config.assignments import assignments
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.systems.blocks.basics.game_master import add_character, set_settings
from forklore.sim.systems.blocks.basics.players import Names, rolled_openly
from forklore.sim.systems.blocks.basics.rules import roll
from forklore.sim.systems.blocks.counters import change


def start(scenario: Scenario, db: Path, *, seed: int | None = None, overwrite: bool = False) -> Run:
    """Open a campaign with nothing played yet."""
    with new_session(scenario, db, seed, overwrite) as table:
        return Run._of(table.game, MAIN, table.writer.seq, [])


def record(
    db: Path,
    action: str,
    arguments: Mapping[str, object] | None = None,
    *,
    dice: Iterable[int | str] = (),
    branch: str = MAIN,
) -> Run:
    """Append one action. `dice` are the faces, cards and choices that came up, in their order.

    A bare number is a face, or a choice if no die or card takes it; "choice:10" and "total:9" say
    otherwise. Whatever they leave unanswered is rolled, and noted. An action that a rule forbids
    raises `Refused`.
    """
    with session(db, branch) as (table, timeline):
        notes = _do(table, timeline, action, arguments or {}, dice)
    return Run._of(table.game, branch, table.writer.seq, notes)


def record_typed(
    db: Path,
    branch: str,
    action: str,
    words: Iterable[str],
    dice: Iterable[str],
    with_files: Callable[[dict[str, object]], dict[str, object]] = dict,
) -> tuple[int, Run]:
    """`record`, with the arguments as `KEY=VALUE` text. Also gives the first new event's number.

    `with_files` reads what a change of settings includes.
    """
    with session(db, branch) as (table, timeline):
        arguments = table.typed(action, assignments(words))
        if table.game.rules.action(action).run in (add_character, set_settings):
            arguments = with_files(arguments)
        notes = _do(table, timeline, action, arguments, dice)
    return len(timeline.history) + 1, Run._of(table.game, branch, table.writer.seq, notes)


def _do(
    table: Session,
    timeline: Timeline,
    action: str,
    arguments: Mapping[str, object],
    dice: Iterable[object],
) -> list[str]:
    """A person may `change` a stat, and let a stranger `roll`, which a schedule may not."""
    rules, who = table.game.rules, arguments.get("actor")
    known = rules.cast.known(rules)
    aliases = arguments.get("aliases")
    if rules.action(action).run is rolled_openly and isinstance(aliases, str | list | tuple):
        listed = Names(aliases if isinstance(aliases, str) else tuple(map(str, aliases))).each
        said = unmarked.statement(listed, unmarked.unmarked_rolls(timeline.history))
        arguments = {**said, **arguments, "aliases": said["aliases"]}
    if rules.action(action).run is change and "stat" in arguments:
        action = "change-stat"
    if rules.action(action).run is not roll or not isinstance(who, str) or who in known:
        return table.do(action, arguments, dice)
    names = (
        name for one in table.game.step.slices[CAST] for name in (one, table.game.step.name(one))
    )
    # A name that is nearly a character's is more likely a slip.
    if "did you mean" in (hint := suggest(who, [*known, *names])):
        raise Refused(
            f"there is no character '{who}'{hint} For someone with no sheet, use guest-roll who=NAME"
        )
    others = {key: value for key, value in arguments.items() if key != "actor"}
    notes = table.do("guest-roll", {"who": who, **others}, dice)
    return [f"{who} has no sheet, and rolled as a guest.", *notes]


def rolls_given(db: Path, branch: str, first: int, last: int) -> list[str]:
    """What was stored of each roll that a person gave, among these events."""
    with opened(db, branch) as timeline:
        decode = timeline.rules.decoder.decode
        return [
            f"Event {one.seq} is {as_stored(cast(DiceRolled, decode(one)))}."
            for one in timeline.history.read(first, last)
            if one.type == DiceRolled.event_type and one.plain["source"] == "person"
        ]
