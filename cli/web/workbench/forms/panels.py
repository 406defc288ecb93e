"""The forms, drawn for a game that can be played."""

from forklore.cli.summaries.words import Words, label
from forklore.cli.web.shared.html import render
from forklore.cli.web.workbench.drafts import parsed
from forklore.cli.web.workbench.forms import characters, fight, monsters, numbers, switches
from forklore.cli.web.workbench.forms.game import Game
from forklore.cli.web.workbench.forms.sliders import sliders
from forklore.scenarios import Description
from forklore.sim.engine.loading.scenario import Scenario, rules_of


def parts(game: Game, scenario: Scenario, described: Description) -> dict[str, str]:
    """Each form, as the game now is. That of the fight is empty for any other game."""
    rules = rules_of(scenario)
    cards = characters.cards(game, rules)
    words, own = Words(rules.start), sliders(parsed(game.text), described)
    return {
        "numbers": render("workbench/panels/numbers", numbers=numbers.named(game, words, own)),
        "characters": render(
            "workbench/forms/characters",
            cards=cards,
            models=characters.models(game),
            removed={key: label(key) for key in characters.removed(game)},
        ),
        "switches": render(
            "workbench/forms/switches", switches=list(switches.switches(game, described, words))
        ),
        "fight": _fight_form(game, cards) if fight.is_fight(game) else "",
    }


def _fight_form(game: Game, cards: list[characters.Card]) -> str:
    return render(
        "workbench/forms/fight",
        party=[one for one in cards if one.side == monsters.PARTY],
        heroes=monsters.heroes(game),
        fights=fight.fights(game),
        cards={one.key: one for one in cards},
        rests=fight.RESTS,
    )
