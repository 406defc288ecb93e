"""Applying an importer's rows through the rules: all of them, or none."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf

from forklore.cli.importers.merge import matches
from forklore.cli.importers.merge.calendar import Calendar
from forklore.cli.importers.merge.corrections import LateRow, can_take_late, revise
from forklore.cli.importers.merge.overlap import values_of
from forklore.cli.importers.merge.stored_rows import Stored, digest_of, request_for, source_of
from forklore.cli.importers.rows import Parsed, Place, Row
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.play.session import Session
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.basics import imported


def apply_ledger(
    parsed: Parsed,
    found: Mapping[str, Stored],
    stored: Mapping[str, Stored],
    table: Session,
    timeline: Timeline | None,
) -> Counter[str]:
    """Returns how many rows were `imported`, and how many old notes were `corrected` by their mark."""
    marked = {one.seq: request_for(one) for one in found.values() if one.may_be_whisper}
    if timeline and marked:
        parsed.notes += revise(table, timeline, marked, (), lambda day: day)
    keys = {one.key for one in found.values()}
    sources = set(map(source_of, keys))
    lost = {
        (one.day, one.action): one
        for one in stored.values()
        if one.key not in keys and source_of(one.key) in sources
    }
    begun = {one.day for one in found.values()}
    done = Counter(corrected=len(marked))
    for row in parsed.rows:
        if row.key in found:
            parsed.skip(row.place, "imported before")
            continue
        with _naming_row(row):
            today = table.game.step.day
            day = row.day or today
            if day in begun and (old := lost.get((day, row.action))):
                raise ForkloreError(
                    f"it seems to correct the row that became event {old.seq}, and would be applied "
                    "beside it; put that row back, and amend that event"
                )
            if day < today:
                raise ForkloreError(
                    f"it is for day {day}, and the campaign has reached day {today}"
                )
            parameters = table.game.rules.action(row.action).parameters
            given = {key.lower() for key in row.arguments}
            for heading in parsed.unread_columns:
                if heading.lower() in parameters and heading.lower() not in given:
                    raise ForkloreError(f"'{row.action}' would be played without its {heading}")
            _reach(day, table)
            texts = {key: str(value) for key, value in row.arguments.items()}
            arguments = table.typed(row.action, texts)
            notes = table.do(row.action, arguments, row.dice, request_for(row).row)
        parsed.notes += (f"Row {row.place}: {note}" for note in notes)
        done["imported"] += 1
    return done


def apply_rolls(
    parsed: Parsed,
    found: dict[str, Stored],
    stored: Mapping[str, Stored],
    table: Session,
    timeline: Timeline | None,
) -> Counter[str]:
    """Returns how many rolls were `imported` and `corrected`, and how many lines of `chat` were added."""
    step = table.game.step
    if timeline:
        found |= _keep_whispers_and_amendments(parsed, found, stored, timeline)
    fixes = _corrections_among(parsed, found)
    new = [row for row in parsed.rows if row.key not in found]
    done = Counter("imported" if row.action == imported.ACTION else "chat" for row in new)
    done["corrected"] = len(fixes)
    moved = {key for key, row in fixes.items() if matches.is_moved(row, found[key])}
    settled = {key: one for key, one in found.items() if key not in moved}
    gone = {found[key].key for key in moved}
    staying = [one for one in stored.values() if one.key not in gone]
    calendar = Calendar(parsed.rows, settled, staying, step.day)
    # Rolls are only a record. Their days must not make plans move or the campaign end.
    keeps_days = not (Rulebook.of(step).schedule.due or has_horizon(step))
    if timeline:
        corrected: dict[int, ActionRequested | None]
        corrected = {found[key].seq: request_for(row) for key, row in fixes.items()}
        late, rest = _late_and_rest(parsed.rows, settled, calendar, step.day)
        if keeps_days and (late or moved) and can_take_late(timeline):
            corrected |= {found[key].seq: None for key in moved}
            new = rest
            parsed.notes += [f"{len(late):,} went in among the earlier events."] * bool(late)
        else:
            late = []
        if corrected or late:
            parsed.notes += revise(table, timeline, corrected, late, calendar.now)
    _append(new, table, calendar if keeps_days else None, parsed)
    return done


def _keep_whispers_and_amendments(
    parsed: Parsed,
    found: Mapping[str, Stored],
    stored: Mapping[str, Stored],
    timeline: Timeline,
) -> dict[str, Stored]:
    """A whisper that came in unmarked gets its mark, though this import keeps no chat. A chat's
    roll that a person has amended gets nothing but its mark. Returns the whispers that it added.
    """
    digests, asked = set(map(digest_of, parsed.whispers)), {one.key for one in found.values()}
    whispers = {
        key: one
        for key, one in stored.items()
        if one.action == "note" and digest_of(key) in digests and key not in asked
    }
    parsed.rows += (
        Row(Place(one.seq), key, imported.SECRET_NOTE, one.arguments)
        for key, one in whispers.items()
    )
    rolled = timeline.history.of_type(DiceRolled.event_type)
    amended = {one.seq - 1 for one in rolled if one.plain.get("amended")}
    for at, row in enumerate(parsed.rows):
        old = found.get(row.key)
        if old and old.seq in amended and (old.source != imported.SHEET or _is_reread(row, old)):
            mark = {"secret": row.arguments["secret"]} if "secret" in row.arguments else {}
            parsed.rows[at] = row._replace(arguments=old.arguments | mark)
    return whispers


def _is_reread(row: Row, old: Stored) -> bool:
    """The sheet's row is unchanged, but other options now give it other numbers."""
    numbers = ("total", "faces")
    return row.key == old.key and values_of(row.arguments, numbers) != values_of(
        old.arguments, numbers
    )


def _append(rows: Sequence[Row], table: Session, calendar: Calendar | None, parsed: Parsed) -> None:
    """With no `calendar`, all go on the present day."""
    table.set_up()
    dated = [(calendar.day(row.night) if calendar else 0, row) for row in rows]
    why = (
        "since the schedule has played past theirs"
        if calendar
        else "so that no day of the campaign passes"
    )
    for day, row in sorted(dated, key=lambda one: one[0]):
        with _naming_row(row):
            _reach(day, table)
            # `Session.do` copies the day's counts of rolls each time, to match up typed dice.
            table.writer.add(table.game.take(request_for(row)), table.game)
        table.writer.commit_if_full()
        if row.action == imported.ACTION and day < table.game.step.day:
            parsed.assumed[f"went on day {table.game.step.day}, {why}"] += 1


def _corrections_among(parsed: Parsed, found: Mapping[str, Stored]) -> dict[str, Row]:
    """The rows that correct a stored one. Unchanged rows are noted as skipped."""
    fixes = {}
    for row in parsed.rows:
        if (old := found.get(row.key)) is None:
            continue
        if matches.corrects(row, old, parsed.kind):
            fixes[row.key] = row
        else:
            parsed.skip(row.place, "imported before")
    return fixes


def _late_and_rest(
    rows: Sequence[Row], settled: Mapping[str, Stored], calendar: Calendar, today: int
) -> tuple[list[LateRow], list[Row]]:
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
            late.append(LateRow(day, before[row.key], request_for(row)))
        else:
            rest.append(row)
    return late, rest


def _reach(day: int, table: Session) -> None:
    if day > table.game.step.day:
        table.do("end-day", {"days": day - table.game.step.day})


class RowRefused(ForkloreError):
    """The rules refused a row. The message names the row, but not the file."""


@contextmanager
def _naming_row(row: Row) -> Iterator[None]:
    try:
        yield
    except ForkloreError as error:
        cause = "; ".join(error.cause.splitlines())
        raise RowRefused(f"{row.place}: {cause}", hint=error.hint) from None
