"""Applying an importer's rows through the rules: all of them, or none."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf

from forklore.cli.importers.merge import matches
from forklore.cli.importers.merge.calendar import Calendar
from forklore.cli.importers.merge.corrections import Late, can_take_late, revise
from forklore.cli.importers.merge.overlap import facts
from forklore.cli.importers.merge.stored_rows import Held, digest_of, source_of
from forklore.cli.importers.rows import Place, Reading, Row
from forklore.cli.importers.sheets import rolls
from forklore.events.errors import ForkloreError
from forklore.events.values import freeze
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.play.session import Session
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.basics import imported


def apply_ledger(
    reading: Reading, found: Mapping[str, Held], held: Mapping[str, Held], table: Session
) -> Counter[str]:
    """Returns how many rows were `imported`. The others are noted in `reading` as skipped."""
    keys = {one.key for one in found.values()}
    sources = set(map(source_of, keys))
    lost = {
        (one.day, one.action): one
        for one in held.values()
        if one.key not in keys and source_of(one.key) in sources
    }
    begun = {one.day for one in found.values()}
    done: Counter[str] = Counter()
    for row in reading.rows:
        if row.key in found:
            reading.skip(row.place, "imported before")
            continue
        with _blamed_on(row):
            today = table.game.step.day
            day = row.day or today
            if day in begun and (old := lost.get((day, row.action))):
                raise ForkloreError(
                    f"it seems to correct the row that became event {old.seq}, and would be applied "
                    "beside it; put that row back, and use `forklore amend`"
                )
            if day < today:
                raise ForkloreError(
                    f"it is for day {day}, and the campaign has reached day {today}"
                )
            parameters = table.game.rules.action(row.action).parameters
            given = {key.lower() for key in row.arguments}
            for heading in reading.unread_columns:
                if heading.lower() in parameters and heading.lower() not in given:
                    raise ForkloreError(f"'{row.action}' would be played without its {heading}")
            _reach(day, table)
            texts = {key: str(value) for key, value in row.arguments.items()}
            notes = table.do(row.action, table.typed(row.action, texts), row.dice, row.key)
        reading.notes += (f"Row {row.place}: {note}" for note in notes)
        done["imported"] += 1
    return done


def apply_record(
    reading: Reading,
    found: dict[str, Held],
    held: Mapping[str, Held],
    table: Session,
    timeline: Timeline | None,
) -> Counter[str]:
    """Returns how many rolls were `imported` and `corrected`, and how many lines of `chat` were added."""
    step = table.game.step
    if timeline:
        found |= _keep_whispers_and_amendments(reading, found, held, timeline)
    fixes = _sort_out(reading, found)
    new = [row for row in reading.rows if row.key not in found]
    done = Counter("imported" if row.action == imported.ACTION else "chat" for row in new)
    done["corrected"] = len(fixes)
    moved = {key for key, row in fixes.items() if matches.is_moved(row, found[key])}
    settled = {key: one for key, one in found.items() if key not in moved}
    gone = {found[key].key for key in moved}
    staying = [one for one in held.values() if one.key not in gone]
    calendar = Calendar(reading.rows, settled, staying, step.day)
    # Rolls are only a record. Their days must not make plans move or the campaign end.
    keeps_days = not (Rulebook.of(step).schedule.due or has_horizon(step))
    if timeline:
        corrected: dict[int, ActionRequested | None]
        corrected = {found[key].seq: _request(row) for key, row in fixes.items()}
        late, rest = _late_and_rest(reading.rows, settled, calendar, step.day)
        if keeps_days and (late or moved) and can_take_late(timeline):
            corrected |= {found[key].seq: None for key in moved}
            new = rest
            reading.notes += [f"{len(late):,} went in among the earlier events."] * bool(late)
        else:
            late = []
        if corrected or late:
            reading.notes += revise(table, timeline, corrected, late, calendar.now)
    _append(new, table, calendar if keeps_days else None, reading)
    return done


def _keep_whispers_and_amendments(
    reading: Reading, found: Mapping[str, Held], held: Mapping[str, Held], timeline: Timeline
) -> dict[str, Held]:
    """A whisper that came in unmarked gets its mark, though this import keeps no chat. A chat's
    roll that a person has amended gets nothing but its mark. Returns the whispers that it added.
    """
    digests, asked = set(map(digest_of, reading.whispers)), {one.key for one in found.values()}
    whispers = {
        key: one
        for key, one in held.items()
        if one.action == "note" and digest_of(key) in digests and key not in asked
    }
    reading.rows += (
        Row(Place(one.seq), key, imported.SECRET_NOTE, one.arguments)
        for key, one in whispers.items()
    )
    rolled = timeline.history.of_type(DiceRolled.event_type)
    amended = {one.seq - 1 for one in rolled if one.plain.get("amended")}
    for at, row in enumerate(reading.rows):
        old = found.get(row.key)
        if old and old.seq in amended and (old.source != rolls.KIND or _is_reread(row, old)):
            mark = {"secret": True} if row.arguments.get("secret") else {}
            reading.rows[at] = row._replace(arguments=old.arguments | mark)
    return whispers


def _is_reread(row: Row, old: Held) -> bool:
    """The sheet's row is as it was, but its numbers are read otherwise."""
    numbers = ("total", "faces")
    return row.key == old.key and facts(row.arguments, numbers) != facts(old.arguments, numbers)


def _append(
    rows: Sequence[Row], table: Session, calendar: Calendar | None, reading: Reading
) -> None:
    """With no `calendar`, all go on the present day."""
    table.set_up()
    dated = [(calendar.day(row.night) if calendar else 0, row) for row in rows]
    why = (
        "since the schedule has played past theirs"
        if calendar
        else "so that no day of the campaign passes"
    )
    for day, row in sorted(dated, key=lambda one: one[0]):
        with _blamed_on(row):
            _reach(day, table)
            # `Session.do` copies the day's counts of rolls each time, to match up typed dice.
            table.writer.add(table.game.take(_request(row)), table.game)
        table.writer.commit_if_full()
        if row.action == imported.ACTION and day < table.game.step.day:
            reading.assumed[f"went on day {table.game.step.day}, {why}"] += 1


def _sort_out(reading: Reading, found: Mapping[str, Held]) -> dict[str, Row]:
    """The rows that correct one. Those that the campaign has as they are, are noted as skipped."""
    fixes = {}
    for row in reading.rows:
        if (old := found.get(row.key)) is None:
            continue
        if matches.corrects(row, old, reading.kind):
            fixes[row.key] = row
        else:
            reading.skip(row.place, "imported before")
    return fixes


def _late_and_rest(
    rows: Sequence[Row], settled: Mapping[str, Held], calendar: Calendar, today: int
) -> tuple[list[Late], list[Row]]:
    """The new rows that belong before something in the campaign, and those that follow it all."""
    before: dict[str, float] = {}
    following: dict[object, int] = {}
    for row in reversed(rows):
        if row.key in settled and row.night:
            following[row.night] = settled[row.key].seq
        before[row.key] = following.get(row.night, inf)
    late, rest = [], []
    for row in (row for row in rows if row.key not in settled):
        day = calendar.day(row.night)
        if day < calendar.now(today) or before[row.key] < inf:
            late.append(Late(day, before[row.key], _request(row)))
        else:
            rest.append(row)
    return late, rest


def _request(row: Row) -> ActionRequested:
    return ActionRequested(row.action, freeze(row.arguments), row.key)


def _reach(day: int, table: Session) -> None:
    if day > table.game.step.day:
        table.do("end-day", {"days": day - table.game.step.day})


class RowRefused(ForkloreError):
    """It names the row, but not the file."""


@contextmanager
def _blamed_on(row: Row) -> Iterator[None]:
    try:
        yield
    except ForkloreError as error:
        raise RowRefused(f"{row.place}: {'; '.join(str(error).splitlines())}") from None
