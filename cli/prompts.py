"""The conversation of `forklore play`."""

import shlex
from pathlib import Path

from forklore import sim
from forklore.cli import output
from forklore.cli.commands.looking import show, tell
from forklore.cli.importers.sheets import faces_in
from forklore.events.errors import ForkloreError, suggest
from forklore.sim.campaign.playing import LivePlay
from forklore.sim.campaign.recording import record_typed, undo_answer
from forklore.sim.campaign.timeline import opened
from forklore.sim.engine.requests import (
    Answered,
    ChanceRequest,
    ChoiceRequest,
    DealRequest,
    DrawRequest,
    ImpossibleAnswer,
    Request,
    RollRequest,
)
from forklore.sim.engine.world import View

HELP = (
    "Type the faces that you rolled (3,4), a card (QH) or an option. Enter alone leaves it to Forklore.",
    "At any prompt: quit, undo, show, help, auto WHO, or do ACTION KEY=VALUE... [--dice FACES].",
)


class _Interrupted(Exception):
    """A command that cannot be carried out in the middle of a step."""

    def __init__(self, words: list[str]) -> None:
        self.words = words


class Terminal:
    def __init__(self, db: Path, branch: str, automatic: list[str], roll: bool) -> None:
        self._db = db
        self._branch = branch
        self._automatic = automatic
        self._roll = roll
        self._day = 0
        self._last_asked_on = 0

    def play(self) -> None:
        greeting: tuple[str, ...] = HELP
        while True:
            try:
                with opened(self._db, self._branch) as timeline:
                    live = LivePlay(timeline, self._ask, self._tell)
                    for who in self._automatic:
                        _require_known(who, live.game.step)
                    output.notes(() if live.game.ended else greeting)
                    greeting = ()
                    self._play_on(live)
                    output.hint("The campaign is over. Its story", "replay", self._db)
                    return
            except _Interrupted as interrupted:
                if interrupted.words[0] == "quit":
                    output.hint(
                        "Every finished step is saved. To go on",
                        "play",
                        self._db,
                        "--branch",
                        self._branch,
                    )
                    return
                self._carry_out(interrupted.words)

    def _play_on(self, live: LivePlay) -> None:
        self._last_asked_on = live.game.step.day - 1
        while not live.game.ended:
            view = live.game.step
            # With no end and no questions, the days would run away.
            if (
                live.is_endless
                and not view.clock.begun
                and (view.day > self._last_asked_on + 1 or not view.rules.outline.schedule)
            ):
                self._prompt("Enter plays the day", view)
            live.play_step()

    def _carry_out(self, words: list[str]) -> None:
        try:
            if words[0] == "undo":
                output.notes(undo_answer(self._db, self._branch).notes)
            else:
                given, _, dice = " ".join(map(shlex.quote, words[2:])).partition("--dice")
                first, done = record_typed(
                    self._db, self._branch, words[1], shlex.split(given), faces_in(dice)
                )
                tell(sim.replay(self._db, branch=self._branch, start=first, stop=done.events))
        except ForkloreError as error:
            output.error(str(error))

    def _ask(self, request: Request, view: View) -> Answered | None:
        while not self._is_automatic(request, view):
            text = self._prompt(_question(request, view), view)
            if not text:
                break
            try:
                return request.given(request.typed(_spelled_out(text, request)), "person")
            except ImpossibleAnswer as error:
                output.error(str(error))
        return None

    def _is_automatic(self, request: Request, view: View) -> bool:
        if self._roll and not isinstance(request, ChoiceRequest):
            return True
        return any(request.actor in view.rules.cast.members(view, who) for who in self._automatic)

    def _prompt(self, question: str, view: View) -> str:
        self._turn_to(view.day)
        self._last_asked_on = view.day
        while True:
            try:
                text = input(output.safe(f"{question}: ")).strip()
            except EOFError:
                output.say()
                text = "quit"
            match _words(text):
                case ["quit" | "q" | "exit"]:
                    raise _Interrupted(["quit"])
                case (["undo"] | ["do", _, *_]) as words:
                    raise _Interrupted(words)
                case ["show"]:
                    show(self._db, branch=self._branch)
                case ["help" | "?"]:
                    output.notes(HELP)
                case ["auto", who] if who in view.rules.cast.known(view.rules):
                    self._automatic.append(who)
                    output.notes([f"From the next question on, {who} is left to the policy."])
                case _:
                    return text

    def _tell(self, day: int, text: str) -> None:
        self._turn_to(day)
        output.say(f"  {text}")

    def _turn_to(self, day: int) -> None:
        if day != self._day:
            self._day = day
            output.say()
            output.heading(f"Day {day}")


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def _require_known(who: str, view: View) -> None:
    if who not in (known := view.rules.cast.known(view.rules)):
        raise ForkloreError(f"there is no character or side '{who}'{suggest(who, known)}")


def _question(request: Request, view: View) -> str:
    who = f"{view.name(request.actor)}, " if request.actor else ""
    match request:
        case RollRequest():
            what = f"roll {request.dice.text}"
        case DrawRequest():
            what = "draw a card"
        case DealRequest():
            what = f"draw {request.size} cards"
        case ChanceRequest():
            what = " or ".join(
                f"{result} ({float(odds):.0%})" for result, odds in request.lottery.odds.items()
            )
        case ChoiceRequest():
            what = " or ".join(
                f"[{option}]" if option == request.policy else option for option in request.options
            )
    return f"{who}{request.purpose}: {what}"


def _spelled_out(text: str, request: Request) -> str:
    """At a table, a number is what a die shows. An option may be cut short, as y for yes."""
    if isinstance(request, RollRequest):
        return f"{text},"
    options = request.options if isinstance(request, ChoiceRequest) else ()
    options = request.lottery.results if isinstance(request, ChanceRequest) else options
    begun = [option for option in options if option.casefold().startswith(text.casefold())]
    return begun[0] if len(begun) == 1 and not text.isdecimal() else text
