"""The forms of a fight, of characters and of switches, by the text that they leave."""

import re

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.answers import read
from forklore.cli.web.workbench.editor.form_changes import REQUESTS
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.forms import characters, fight, monsters
from forklore.cli.web.workbench.forms.game import Game
from forklore.events import ForkloreError
from forklore.scenarios.sources import locate
from support.explorer import text_of

NEW = fight.NEW_FIGHT.read_text("utf-8")
BLOCK = """Goblin
Small humanoid, neutral evil
Armor Class 11
Hit Points 9 (2d6 + 2)
Speed 30 ft.
STR DEX CON INT WIS CHA
10 (+0) 10 (+0) 12 (+1) 10 (+0) 10 (+0) 10 (+0)
Challenge 1/4 (50 XP)
Hex. Whoever meets its eye forgets their name.
Actions
Club. Melee Weapon Attack: +2 to hit, reach 5 ft., one target. Hit: 2 (1d4) bludgeoning damage.
"""
CORE = """\
schedule = "for x in everyone: x.dig()"
counters.gold = {}
actions.dig.do = "counters.gold += actor.skill"
rules.bonus = { after = "dig", do = "counters.gold += 10", about = "A reward for each." }

# The foreman
[characters.ana]
name = "Ana"
stats.skill = 2   # gold a day

[characters.bo]
stats = { skill = 1 }
"""


def asked(folder, text, request, **form):
    return REQUESTS[request](Folder(folder), Draft("game.toml", text, form=form))


def edited(folder, text, *steps):
    """Without the check that each request makes, which is most of its time."""
    for edit, form in steps:
        text = edit(Game(Folder(folder), "game.toml", text), Draft(form=form))
    return text


def gold(folder, text):
    (folder / "game.toml").write_text(text)
    return sim.simulate(scenarios.load(folder / "game.toml"), runs=1).metrics["counters.gold"].mean


def test_a_day_is_built_as_a_person_would_write_it(tmp_path):
    text = edited(
        tmp_path,
        NEW,
        (characters.step, {"key": "cleric", "at": "level", "by": "1"}),
        (fight.add_hero, {"like": "fighter"}),
        (fight.add_monster, {"like": "goblin", "fight": "1"}),
        (fight.add_monster, {"like": "ogre", "fight": "2"}),
        (fight.rest, {"fight": "2", "value": "1"}),
        (fight.add_monster, {"like": "goblin", "fight": "2"}),
        (fight.fewer, {"key": "ogre", "at": "count", "by": "-1"}),
    )
    assert text == NEW[: NEW.index("cleric =")] + (
        'cleric = { like = "cleric", level = 2 }\n'
        'goblin = { like = "goblin", count = 3 }\n'
        'fighter_b = { like = "fighter", level = 2, name = "Fighter B" }\n'
        'goblin_b = { like = "goblin", stats = { encounter = 2, rest_before = 1 }, name = "Goblin B" }\n'
    )
    answer = asked(tmp_path, text, "rest", fight="2", value="0")
    assert answer["text"] == text.replace(", rest_before = 1", "")
    assert re.search("Cleric AC .., 17 hp.*Fight 2.*Goblin B", text_of(answer["parts"]["fight"]))


def test_a_rest_outlasts_the_monster_that_spoke_of_it(tmp_path):
    day = locate("5e-day").read_text("utf-8")
    text = edited(tmp_path, day, (fight.remove_monster, {"key": "wight"}))
    found = fight.fights(Game(Folder(tmp_path), "game.toml", text))
    assert found == [(1, 0, ["wolf"]), (2, 0, ["zombie", "ghoul"]), (3, 1, ["skeleton"])]
    assert re.findall("#.*", text) == re.findall("#.*", day)


def test_a_pasted_monster_is_not_mixed_with_the_built_in_of_its_name(tmp_path):
    answer = asked(tmp_path, NEW, "paste", block=BLOCK, fight="1")
    game = Game(Folder(tmp_path), "game.toml", answer["text"])
    old, new = (game.cast[key]["stats"] for key in ("goblin", "goblin_b"))
    assert (old["ac"], old["dex"], new["ac"], new["dex"]) == (15, 2, 11, 0)
    assert re.search("Goblin B.*Not played: Hex", text_of(answer["parts"]["fight"]))
    assert monsters.with_template(game, scenarios.bestiary(text=BLOCK).monsters[0])[0] == game.text


def test_a_bestiary_in_the_folder_is_searched_and_included(tmp_path):
    scenarios.bestiary(text=BLOCK.replace("Goblin", "Mire Imp"), out=tmp_path / "mine.toml")
    page = asked(tmp_path, NEW, "search")["parts"]["monsters"]
    assert "Mire Imp challenge 1/4 · AC 11, 9 hp · humanoid · from mine.toml" in text_of(page)
    assert not re.search("Fighter|Pack tactics|Creature", page)
    step = fight.add_monster, {"like": "mire_imp", "file": "mine.toml", "fight": "1"}
    added = NEW.replace('["5e"]', '["5e", "mine.toml"]') + 'mire_imp = { like = "mire_imp" }\n'
    assert edited(tmp_path, NEW, step) == added
    with pytest.raises(ForkloreError, match="each have a Mire imp, and the two would be mixed"):
        edited(tmp_path, f'{NEW}[templates.mire_imp]\nlike = "orc"\n', step)


@pytest.mark.parametrize("is_inherited", [False, True])
def test_characters_and_rules_change_the_game(tmp_path, is_inherited):
    (tmp_path / "core.toml").write_text(CORE)
    text = start = 'include = ["core.toml"] # mine\n' if is_inherited else CORE
    for request, form, total in [
        ("switch", {"place": "rules.bonus.enabled", "value": "false"}, 3),
        ("add_character", {"model": "character:ana"}, 5),
        ("set_field", {"key": "ana_b", "at": "stats.skill", "value": "+7"}, 10),
        ("step", {"key": "bo", "at": "count", "by": "1"}, 11),
        ("remove_character", {"key": "ana"}, 9),
        ("add_character", {"name": "3 Þórr's"}, 9),
        ("switch", {"place": "rules.bonus.enabled", "value": "true"}, 49),
    ]:
        answer = asked(tmp_path, text, request, **form)
        text = answer["text"]
        assert gold(tmp_path, text) == total, request
    assert "enabled" not in text
    assert re.search("# .*", start)[0] in text
    assert "Bonus A reward for each." in text_of(answer["parts"]["switches"])
    assert all(name in text_of(answer["parts"]["characters"]) for name in ("Ana B", "3 Þórr's"))
    if is_inherited:
        answer = asked(tmp_path, text, "bring_back", key="ana")
        assert gold(tmp_path, answer["text"]) == 61
        assert re.search("The foreman.*Skill gold a day", text_of(answer["parts"]["characters"]))


def test_each_number_has_its_own_name_and_help(tmp_path):
    text = CORE + '[numbers]\nmax_hp = { value = 2, about = "At most" }  # unsaid\n'
    text += "[templates.imp]\nstats.ac = 3\n"
    page = text_of(read(Folder(tmp_path), Draft("game.toml", text))["parts"]["numbers"])
    assert page.startswith(
        "The game Max HP At most Ana Skill gold a day Bo Skill Imp (template) AC Inherited"
    )


def test_a_change_that_would_break_the_game_is_refused(tmp_path):
    text = CORE.replace("for x in everyone: x", "characters.bo")
    with pytest.raises(ForkloreError, match="Bo must stay, since line 1 of the text needs them"):
        asked(tmp_path, text, "remove_character", key="bo")
    with pytest.raises(ForkloreError, match=r"That was not done\. Skill: "):
        asked(tmp_path, text, "set_field", key="bo", at="stats.skill", value="lots")
    with pytest.raises(ForkloreError, match="Mend them under Rules"):
        asked(tmp_path, "[", "remove_character", key="bo")


def test_a_built_ins_characters_can_be_copied_and_its_switches_thrown(tmp_path, size):
    def cast(text):
        return Game(Folder(tmp_path), "game.toml", text).cast

    for name in size(["d6-brawl"], list(scenarios.built_ins())):
        text = locate(name).read_text("utf-8")
        for key in cast(text):
            copied = edited(
                tmp_path, text, (characters.add_character, {"model": f"character:{key}"})
            )
            [copy] = cast(copied).keys() - cast(text)
            assert cast(copied)[copy] | {"name": ""} == cast(text)[key] | {"name": ""}
            assert edited(tmp_path, copied, (characters.remove_character, {"key": copy})) == text
        page = read(Folder(tmp_path), Draft(name, text))["parts"]["switches"]
        for place, is_on in re.findall(r'data-place="(.*?)"( checked)?', page)[:1]:
            thrown = asked(tmp_path, text, "switch", place=place, value=str(not is_on).lower())
            assert f'"{place}"{"" if is_on else " checked"}>' in thrown["parts"]["switches"]
