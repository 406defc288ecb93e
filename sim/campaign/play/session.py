"""A transaction in which people's actions are applied to a stored campaign, all or nothing."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import count
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN, NOTHING, Store
from forklore.events.values import freeze, replace
from forklore.sim.campaign.play.run import new_game, scenario_name
from forklore.sim.campaign.play.typed_dice import TypedDice
from forklore.sim.campaign.stored.timeline import Path, Timeline
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.campaign.words import purpose_in_words, some
from forklore.sim.engine.chance.answers import Answer
from forklore.sim.engine.chance.requests import ImpossibleAnswer
from forklore.sim.engine.config.assignments import parse_value
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.kinds import unwrap
from forklore.sim.engine.config.versions import LATEST
from forklore.sim.engine.core.actions import ROLES, taken
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.world import CAST, View, World
from forklore.sim.engine.language.formulas import DiceArgument, Formula
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.engine.play.game import Game, Played, Progress
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.basics.players import Names

_YES_OR_NO = {"yes": True, "y": True, "no": False, "n": False}


class Session:
    """Get one from `session` or `new_session`."""

    def __init__(self, game: Game, writer: LogWriter) -> None:
        self.game = game
        self.writer = writer

    def do(
        self,
        action: str,
        arguments: Mapping[str, object],
        dice: Iterable[object] = (),
        row: str | None = None,
    ) -> list[str]:
        """Play an action to its end. What `dice` do not answer, the seed and the policies do.

        If there are any `dice`, it returns notes on what was made of them and what they lacked.
        """
        self.set_up()
        game, phrases = self.game, [str(one) for one in dice]
        request = ActionRequested(action, freeze(stored(arguments)), row)
        spare = partial(_spare_numbers, game.world, game.progress, request, phrases)
        typed = TypedDice(phrases, "import" if row else "person", cache(spare))
        seeded = []
        for played in _play(game, request, typed):
            seeded += [
                f"{purpose_in_words(event.purpose, game.step)} ({event}, event {seq})"
                for seq, event in enumerate(played.events, self.writer.seq + 1)
                if phrases and isinstance(event, Answer) and event.source == "seed"
            ]
            self.writer.add(played, game)
        self.writer.commit_if_full()
        notes = [
            f"No die took {number}, so it is the choice of {purpose_in_words(purpose, game.step)}."
            for number, purpose in typed.numbers_chosen
        ]
        if seeded:
            notes.append(f"Forklore rolled or drew {len(seeded):,} more: {some(seeded)}.")
        return notes

    def set_up(self) -> None:
        """Sheets are rolled up and hands dealt before anyone's first action."""
        while is_setting_up(self.game.step):
            self.writer.add(self.game.advance(), self.game)

    def typed(self, action: str, texts: Mapping[str, str]) -> dict[str, object]:
        return typed_arguments(self.game.step, action, texts)


def typed_arguments(view: View, action: str, texts: Mapping[str, str]) -> dict[str, object]:
    """Arguments from text. What an action takes as text stays text, even if it is "12"."""
    parameters = Rulebook.of(view).action(action).parameters

    def value(key: str, text: str) -> object:
        kind: Any = unwrap(parameters[key].kind)[0] if key in parameters else None
        own = taken(parameters[key]) if key in parameters else None
        if key in (*ROLES, "who") if own is None else own.kind == PERSON:
            return key_of(text, view)
        if kind is bool and text.lower() in _YES_OR_NO:
            return _YES_OR_NO[text.lower()]
        is_text = kind in (str, Text, Formula, DiceArgument, Names) or key in ("name", "id")
        return text if is_text else parse_value(text)

    # Spreadsheets and phones capitalise the first word of what is typed.
    known = {*parameters, *ROLES}.difference(texts)
    keys = {key: key.lower() if key.lower() in known else key for key in texts}
    return {keys[key]: value(keys[key], text) for key, text in texts.items()}


def key_of(who: str, view: View) -> str:
    """A character's key, from the key or the name in any letter case. Else the text itself."""
    actors = list(view.slices[CAST])
    if who in actors:
        return who
    found = [one for one in actors if who.casefold() in (one.casefold(), view.name(one).casefold())]
    return found[0] if len(found) == 1 else who


@contextmanager
def session(db: Path, branch: str = MAIN) -> Iterator[tuple[Session, Timeline]]:
    """It holds the write lock throughout, so that people who record at once take turns."""
    with Store.open(db) as store, store.transaction():
        timeline = Timeline(store, store.history(branch))
        writer = LogWriter.at_end(timeline)
        yield Session(timeline.game(len(timeline.history)), writer), timeline
        writer.commit()


@contextmanager
def new_session(
    scenario: Scenario, db: Path, seed: int | None, overwrite: bool
) -> Iterator[Session]:
    """An open-ended campaign, whose file appears only if all goes well."""
    game = new_game(scenario, seed)
    with Store.create(db, overwrite=overwrite) as store, store.transaction():
        writer = LogWriter(store, MAIN, NOTHING, game.rules)
        writer.add(game.begin(scenario_name(scenario), open_ended=True), game)
        yield Session(game, writer)
        writer.commit()


def is_setting_up(view: View) -> bool:
    return Rulebook.of(view).schedule.is_setting_up(view.clock) and not view.clock.ended


def take_typed(game: Game, request: ActionRequested) -> Played:
    """Begin an action that a person has just typed, and so is in today's version of the language."""
    return game.take(
        request if game.rules.language == LATEST else replace(request, language=LATEST)
    )


def steps_of(game: Game, request: ActionRequested) -> Iterator[Played]:
    """Play a person's action to its end."""
    under_way = len(game.step.clock.under_way)
    yield take_typed(game, request)
    while len(game.step.clock.under_way) > under_way and not game.ended:
        yield game.advance()


def _play(game: Game, request: ActionRequested, typed: TypedDice) -> Iterator[Played]:
    game.dealer.outside = typed.answer
    yield from steps_of(game, request)
    game.dealer.outside = None
    if typed.left:
        raise ImpossibleAnswer(
            f"'{request.action}' had no use for the dice {', '.join(typed.left)}; "
            "give only what came up, in its order"
        )


def _spare_numbers(
    world: World, progress: Progress, request: ActionRequested, phrases: list[str]
) -> int:
    """The fewest bare numbers that choices must take for all the rest to be used, by trial."""
    for spare in count():
        typed = TypedDice(phrases, "person", partial(int, spare))
        with suppress(ForkloreError):
            for _ in _play(Game(world, progress), request, typed):
                pass
            break
        if len(typed.numbers_chosen) < spare:
            break
    return spare
