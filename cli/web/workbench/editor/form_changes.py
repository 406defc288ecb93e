"""What the forms ask: for a change of the text, which is refused unless the game is still sound."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from forklore import scenarios
from forklore.cli.summaries.words import label, sentence
from forklore.cli.web.shared.html import render
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.answers import Answer, read
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.forms import characters, fight, monsters, switches
from forklore.cli.web.workbench.forms.game import Game
from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.core.world import CAST

_Edit: TypeAlias = Callable[[Game, Draft], str]

_EDITS: tuple[_Edit, ...] = (
    characters.add_character,
    characters.remove_character,
    characters.bring_back,
    characters.step,
    characters.set_field,
    switches.switch,
    fight.add_hero,
    fight.add_monster,
    fight.remove_monster,
    fight.fewer,
    fight.remove_fight,
    fight.rest,
)


def _change(edit: _Edit, folder: Folder, draft: Draft) -> Answer:
    game = _game(folder, draft)
    return _answer(game, edit(game, draft), draft)


def search(folder: Folder, draft: Draft) -> Answer:
    offers = monsters.monsters(_game(folder, draft))
    return {"parts": {"monsters": render("workbench/forms/monsters", monsters=offers)}}


def paste(folder: Folder, draft: Draft) -> Answer:
    """One stat block joins the fight. Several are only added to the search."""
    before = game = _game(folder, draft)
    if not draft["block"]:
        raise ForkloreError("paste a stat block into the box first")
    found = scenarios.bestiary(text=draft["block"])
    for monster in found.monsters:
        text, key = monsters.with_template(game, monster)
        game = game.rewritten(text)
    notes = [
        *found.problems,
        *(f"{one.name}: {it}" for one in found.monsters for it in one.warnings),
    ]
    if is_one := len(found.monsters) == 1:
        text = fight.add_monster(game, Draft(form={"like": key, "fight": draft["fight"]}))
    else:
        notes.insert(0, f"{len(found.monsters)} monsters were read, and are now in the search.")
    return _answer(before, text, draft) | {"notes": notes, "joined": is_one}


def _game(folder: Folder, draft: Draft) -> Game:
    try:
        drafts.parsed(draft.text)
        game = Game(folder, draft.name, draft.text)
        _ = game.cast
    except InvalidScenario:
        raise ForkloreError("The text has problems. Mend them under Rules first.") from None
    return game


def _answer(before: Game, text: str, draft: Draft) -> Answer:
    """With the new text's reading, for which the page then need not ask."""
    reading = read(before.folder, Draft(before.name, text))
    if not reading["playable"]:
        try:
            drafts.read(before.folder, before.name, text)
        except InvalidScenario as error:
            raise ForkloreError(_refusal(before, error.problems[0], draft)) from None
    return reading | {"text": text}


def _refusal(before: Game, problem: Problem, draft: Draft) -> str:
    key = draft["key"]
    if key in before.cast and not draft["at"] and not problem.place.startswith(f"{CAST}.{key}."):
        where = problem.file or "the text"
        line = f"line {problem.line} of " if problem.line else ""
        return (
            f"{before.name_of(key)} must stay, since {line}{where} needs them. Change that first."
        )
    return (
        f"That was not done. {label(problem.place.rpartition('.')[2])}: {sentence(problem.cause)}"
    )


REQUESTS: dict[str, Callable[[Folder, Draft], Answer]] = {
    "search": search,
    "paste": paste,
    **{edit.__name__: partial(_change, edit) for edit in _EDITS},
}
