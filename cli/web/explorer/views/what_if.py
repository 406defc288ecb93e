"""Another answer or another setting at one event: played out as a fork, or put right in place."""

from itertools import count, islice
from typing import NamedTuple

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import questions
from forklore.cli.summaries.questions import Question
from forklore.cli.web.explorer.fields import ActionForms
from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.explorer.state import Tip, suggested_end
from forklore.cli.web.explorer.views.compare import play_futures
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import Reporter
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import Store
from forklore.sim.campaign.fork.attempts import Attempt, attempts
from forklore.sim.campaign.stored.timeline import Timeline, opened
from forklore.sim.campaign.verify.rerun import rerun_step
from forklore.sim.campaign.words import as_test, option_in_words, some
from forklore.sim.dice.dice import Dice
from forklore.sim.dice.exact.weights import TooManyOutcomes
from forklore.sim.dice.syntax import DiceError
from forklore.sim.engine.chance.answers import ANSWER_TYPES, Answer, DiceRolled
from forklore.sim.engine.chance.requests import Request, RollRequest
from forklore.sim.systems.blocks.basics import imported

_LATEST, _OFFERED = 400, 6  # events looked through, and rolls
_DWINDLED = 1e-7


class Turn(NamedTuple):
    """The nearest `answer` that gives a roll this `success`."""

    success: bool
    answer: str
    shown: str


class Roll(NamedTuple):
    """`seen` is its event's hash."""

    seq: int
    seen: str
    success: bool | None
    turns: list[Turn]


def page(visit: Visit) -> str:
    if "at" not in visit.form:
        return _ways_to_ask(visit)
    timeline, form, seq = visit.timeline, visit.form, visit.point()
    event, now = timeline.history[seq], timeline.cursor(seq)
    is_imported = event.type in ANSWER_TYPES and (
        event.plain["source"] == "import" or imported.opens(timeline.history.opener_of(seq))
    )
    is_answer = event.type in ANSWER_TYPES and not is_imported
    request, question = asked_at(timeline, seq) if is_answer else (None, None)
    tried = attempts(timeline, seq, seq) if is_answer else ()
    taken = _names_taken(visit.store)
    made = form.get("making") if form.get("making") in taken else None
    return visit.page(
        "what_if",
        event=event,
        is_answer=is_answer,
        is_imported=is_imported,
        question=question,
        roll=next((_roll(one, timeline) for one in tried), None),
        span=_span(request.dice) if isinstance(request, RollRequest) else None,
        line=stories.line_of(timeline, seq),
        settings=ActionForms(now).settings(),
        day=event.day if now.clock.ended else now.day,
        is_within=_point_for_settings(timeline, seq) < seq,
        made=made,
        name=form["name"] if "name" in form and not made else _fresh_name(taken),
    )


@posted_from(page)
def fork(visit: Visit) -> Redirect:
    db, branch, form, answer = visit.explorer.db, visit.branch, visit.form, visit.form.answer
    name, setting, value = (form.get(field, "").strip() for field in ("name", "setting", "value"))
    if value and not setting:
        raise ForkloreError(f"say which setting is to have the value '{value}'")
    if not (answer or setting):
        raise ForkloreError("nothing would differ; give another answer, or change a setting")
    visit.require_unchanged(seq := visit.point())
    at = seq if answer else _point_for_settings(visit.timeline, seq)
    taken = _names_taken(visit.store)
    name = name or _fresh_name(taken)
    settings = options.typed_settings([f"{setting}={value}"] if setting else [])

    def work(job: Reporter) -> None:
        run = sim.fork(
            db,
            name,
            branch=branch,
            at=at,
            answers={seq: answer} if answer else {},
            settings=settings,
            on_progress=job.progress,
        )
        with opened(db, branch) as old, opened(db, name) as new:
            job.send(notes={Tip.of(new): run.notes})
            if not suggested_end(old.end(), new.end()):
                play_futures(db, branch, name, {}, job)

    # If the work is cut short, its page must own up to the branch that it has made by then.
    back = form.way_back("/what-if", branch=branch, at=seq, making=None if name in taken else name)
    then = url("/compare", a=branch, b=name)
    return visit.explorer.start(f"Playing out {name}", work, then=then, back=back)


def _ways_to_ask(visit: Visit) -> str:
    timeline, last = visit.timeline, visit.tip.events
    first = max(1, last - _LATEST)
    lines = stories.with_all_answers(timeline, first, last)
    told = {seq: line for line in lines for seq in line.answers}
    latest = (_roll(one, timeline) for one in reversed([*attempts(timeline, first, last)]))
    deciding = ((roll, told[roll.seq]) for roll in latest if roll.turns and roll.seq in told)
    rolls = list(islice(deciding, _OFFERED))
    return visit.page("what_if_start", rolls=rolls, has_ended=bool(visit.end.clock.ended))


def _roll(attempt: Attempt, timeline: Timeline) -> Roll:
    others = {success: attempt.nearest(success) for success in (True, False)}
    turns = [_turn(success, one, timeline) for success, one in others.items() if one]
    return Roll(attempt.seq, timeline.history[attempt.seq].hash.hex(), attempt.success, turns)


def _turn(success: bool, answer: Answer, timeline: Timeline) -> Turn:
    if not isinstance(answer, DiceRolled):
        return Turn(success, str(answer), f"“{option_in_words(str(answer), timeline.end())}”")
    faces = answer.faces
    shown = f"{some(faces)} on the {'dice' if faces[1:] else 'die'}"
    total = "" if faces == (answer.total,) or as_test(answer) else f", for {answer.total}"
    return Turn(success, "".join(f"{face}," for face in faces), shown + total)


def _span(dice: Dice) -> str | None:
    """The totals that they can come to, if that can be worked out."""
    if plain := dice.plain:
        low, high = (plain.size * face + plain.bonus for face in (plain.faces[0], plain.faces[-1]))
        return f"{low:,} to {high:,}"
    try:
        odds = dice.odds()
    except (DiceError, TooManyOutcomes):
        return None
    [low], [high] = min(odds), max(odds)
    if sum(odds.values()) == 1:
        return f"{low:,} to {high:,}"
    # Dice that explode have no end on one side, or on both, where the odds only dwindle.
    return f"{low:,} or more" if odds[low,] > _DWINDLED > odds[high,] else None


def _names_taken(store: Store) -> set[str]:
    return {*store.statuses.renamed(), *(one.name for one in store.branches())}


def _fresh_name(taken: set[str]) -> str:
    return next(name for n in count(1) if (name := f"what-if-{n}") not in taken)


def _point_for_settings(timeline: Timeline, seq: int) -> int:
    """Settings change between steps. While some of a step's story is still to come, "from here"
    must take that in, so it means from the step's start.
    """
    history = timeline.history
    step = history.step_around(seq)
    is_ahead = history[seq].type in ANSWER_TYPES or any(
        seq < line.seq <= step[-1] for line in stories.with_all_answers(timeline, seq, step[-1])
    )
    return max(1, step[0] - 1) if is_ahead else seq


def asked_at(timeline: Timeline, seq: int) -> tuple[Request, Question] | tuple[None, None]:
    """Only the rules know what was in the pile. If they have changed, they may not get there."""
    step, asked = timeline.history.step_around(seq), []
    game, records = timeline.game(step[0] - 1), list(timeline.history.read(step[0], step[-1]))

    def note(answered_by: int, request: Request) -> None:
        if answered_by == seq:
            asked.append((request, questions.question(request, game.step)))

    departure = rerun_step(game, records, note)
    return asked[0] if asked and not (departure and departure.seq <= seq) else (None, None)
