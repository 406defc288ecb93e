"""What the forms ask: for a change of the text, which is refused unless the game is still sound."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from forklore import scenarios
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.words import Words, label, sentence
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.forms import characters, fight, monsters, switches
from forklore.cli.web.workbench.forms.game import Game
from forklore.events.errors import ForkloreError
from forklore.scenarios import Description
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.scenario import Scenario, rules_of

_Answer: TypeAlias = dict[str, object]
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


def parts(game: Game, scenario: Scenario, described: Description) -> dict[str, str]:
    """Each form, as the game now is. That of the fight is empty for any other game."""
    rules = rules_of(scenario)
    cards = characters.cards(game, rules)
    return {
        "characters": render(
            "workbench/forms/characters",
            cards=cards,
            models=characters.models(game),
            removed={key: label(key) for key in characters.removed(game)},
        ),
        "switches": render(
            "workbench/forms/switches",
            switches=list(switches.switches(game, described, Words(rules.start))),
        ),
        "fight": _fight_form(game, cards) if fight.is_fight(game) else "",
    }


def _fight_form(game: Game, cards: list[characters.Card]) -> str:
    return render(
        "workbench/forms/fight",
        party=fight.party(cards),
        heroes=monsters.heroes(game),
        fights=fight.fights(game),
        cards={one.key: one for one in cards},
        rests=fight.RESTS,
    )


def _change(edit: _Edit, folder: Folder, draft: Draft) -> _Answer:
    game = _game(folder, draft)
    return _answer(game, edit(game, draft), draft)


def search(folder: Folder, draft: Draft) -> _Answer:
    offers = monsters.monsters(_game(folder, draft))
    return {"parts": {"monsters": render("workbench/forms/monsters", monsters=offers)}}


def paste(folder: Folder, draft: Draft) -> _Answer:
    """One stat block joins the fight. Several are only added to the search."""
    before = game = _game(folder, draft)
    if not draft["block"]:
        raise ForkloreError("paste a stat block into the box first")
    read = scenarios.bestiary(text=draft["block"])
    for monster in read.monsters:
        text, key = monsters.with_template(game, monster)
        game = game.rewritten(text)
    notes = [*read.problems, *(f"{one.name}: {it}" for one in read.monsters for it in one.warnings)]
    if is_one := len(read.monsters) == 1:
        text = fight.add_monster(game, Draft(form={"like": key, "fight": draft["fight"]}))
    else:
        notes.insert(0, f"{len(read.monsters)} monsters were read, and are now in the search.")
    return _answer(before, text, draft) | {"notes": notes, "joined": is_one}


def _game(folder: Folder, draft: Draft) -> Game:
    try:
        drafts.parsed(draft.text)
        game = Game(folder, draft.name, draft.text)
        _ = game.cast
    except InvalidScenario:
        raise ForkloreError("The text has problems. Mend them under Rules first.") from None
    return game


def _answer(before: Game, text: str, draft: Draft) -> _Answer:
    try:
        scenario, _ = drafts.read(before.folder, before.name, text)
    except InvalidScenario as error:
        raise ForkloreError(_refusal(before, error.problems[0], draft)) from None
    game = before.rewritten(text)
    return {"text": text, "parts": parts(game, scenario, scenarios.describe(scenario))}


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


REQUESTS: dict[str, Callable[[Folder, Draft], _Answer]] = {
    "search": search,
    "paste": paste,
    **{edit.__name__: partial(_change, edit) for edit in _EDITS},
}
