"""One creature of our own, in every format."""

import json
import tomllib
from pathlib import Path

import pytest

from forklore.events.errors import ForkloreError
from forklore.scenarios import bestiary

SAMPLES = {path.name: path for path in sorted((Path(__file__).parent / "samples").iterdir())}
PASTED = SAMPLES["2014.txt"].read_text("utf-8")
SCORES = "18 (+4) 12 (+1) 16 (+3) 5 (−3) 10 (+0) 7 (−2)"

STALKER = {
    "name": "Fen Stalker",
    "like": "creature",
    "not_played": ["Will of the Fen: Reeds bend to hide the stalker's kin from fire."],
    "stats": {
        "ac": 14,
        "max_hp": 59,
        "str": 4,
        "dex": 1,
        "con": 3,
        "int": -3,
        "cha": -2,
        "con_save": 5,
        "xp": 1100,
        "bulk": 4,
        "tags": ["monstrosity"],
        "blindsight": 1,
        "resists": ["cold"],
        "resists_mundane": ["bludgeoning", "piercing", "slashing"],
        "immune": ["acid", "prone"],
        "recharge": 5,
    },
    "actions": {
        "act": {
            "do": """\
choose action:
    option bile_spray if actor.charged by 2:
        actor.charged = 0
        blast(with = "bile spray", save = "dex", dc = 13, damage = 6d6, type = "acid", half = true)
    option multiattack by 1:
        repeat 2: attack(with = "hook", bonus = 6, damage = 1d8 + 4, type = "piercing")
        use_tail()
"""
        },
        "use_tail": {
            "do": """\
let foe = attack(with = "tail", bonus = 6, damage = 2d6 + 4, type = "bludgeoning")
if foe: inflict(target = foe, save = "str", dc = 14, condition = "prone")
"""
        },
    },
}


def templates(found):
    return tomllib.loads("".join(one.toml for one in found.monsters))["templates"]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_template(name):
    found = bestiary(SAMPLES[name])
    assert templates(found) == {"fen_stalker": STALKER}
    assert (found.problems, found.monsters[0].warnings) == ((), ())


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace(" ", "\t\r \xa0").replace("30-", "30-\xad\u2010\u2011"),
        lambda text: text.replace("pierc-", "pierc\xad").replace("Hook", "Ho\u200bok"),
        lambda text: text.replace(
            "STR DEX CON INT WIS CHA\n18 (+4) 12 (+1) 16 (+3) 5 (−3)",
            "STR\n18 (+4)\nDEX\n12 (+1)\nCON\n16 (+3)\nINT\n5 (−3)\nWIS",
        ).replace(" 7 (−2)", "\nCHA\n7 (−2)"),
        lambda text: text.replace(SCORES, "18 12 16 5 10 7\n+4 +1 +3 −3 +0 −2"),
        lambda text: text.replace(SCORES, "+4 +1 +3 −3 0 −2"),
        lambda text: text.replace("(1,100 XP)", "(1.100 XP)\nEnvironment: marsh"),
        lambda text: text.replace("(1,100 XP)", "(1 100 XP)"),
        lambda text: text.replace("(1,100 XP)", "XP 1,100"),
        lambda text: text.replace("(1,100 XP)", "XP 1 100"),
    ],
)
def test_text_reads_the_same_however_it_was_copied(change):
    assert change(PASTED) != PASTED
    assert templates(bestiary(text=change(PASTED))) == {"fen_stalker": STALKER}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("homebrewery.md", "### Actions", "}}\n\n{{monster,frame\n### Actions"),
        ("homebrewery.md", "***Will of", "### Features\n***Will of"),
        ("homebrewery-legacy.md", "> ### Actions", "\n___\n> ### Actions"),
        ("obsidian.md", "[18, 12, 16, 5, 10, 7]", "[+4, +1, +3, -3, 0, -2]"),
    ],
)
def test_so_does_a_block_that_is_laid_out_otherwise(name, old, new):
    text = SAMPLES[name].read_text("utf-8")
    assert old in text
    assert templates(bestiary(text=text.replace(old, new))) == {"fen_stalker": STALKER}


@pytest.mark.parametrize(
    ("name", "more", "listed"),
    [
        ("open5e-1.json", {"lair_actions": [{"name": "Flood", "desc": "It rises."}]}, "Flood"),
        (
            "5etools.json",
            {"spellcasting": [{"name": "Gift", "recharge": {"5": ["{@spell fireball}"]}}]},
            "Gift (recharge spells): fireball",
        ),
    ],
)
def test_no_list_of_a_record_is_passed_over_in_silence(name, more, listed):
    text = (
        SAMPLES[name].read_text("utf-8").replace('"name"', f'{json.dumps(more)[1:-1]}, "name"', 1)
    )
    assert any(one.startswith(listed) for one in bestiary(text=text).monsters[0].unmodelled)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("Hit Points 59 (7d10 + 21)\n", "", 0, "it has no hit point total"),
        ("Armor Class 14 (natural armor)\n", "", 0, "it has no armour class"),
        ("Class 14", "Class l4", 2, "its armour class should be a whole number, not 'l4"),
        ("59 (7d10 + 21)", "5 times its level", 3, "its hit point total should be a whole number"),
        ("18 (+4) ", "", 5, "its six ability scores cannot be made out"),
        ("18 (+4)", "1B (+4)", 5, "its six ability scores cannot be made out"),
    ],
)
def test_a_damaged_block_is_named_with_its_line_and_the_others_are_read(old, new, line, cause):
    damaged = PASTED.replace("FEN STALKER", "Torn Page").replace(old, new)
    found = bestiary(text=PASTED + damaged + PASTED)
    at = PASTED.count("\n") + 1 + line
    assert found.problems[0].startswith(
        f"The text, line {at}: Torn Page is left out, since {cause}"
    )
    assert templates(found) == {"fen_stalker": STALKER, "fen_stalker_2": STALKER}


@pytest.mark.parametrize("wrong", [{"hit_points": None}, {"actions": 3}, {"actions": [{}]}])
def test_so_is_a_damaged_record(wrong):
    [record] = json.loads(SAMPLES["database.json"].read_text())
    rows = (json.dumps(one) for one in (record, record | {"name": "Torn Page"} | wrong))
    found = bestiary(text="[\n" + ",\n".join(rows) + "]")
    assert [one.id for one in found.monsters] == ["fen_stalker"]
    assert found.problems[0].startswith("The text, line 3: Torn Page is left out")


def test_a_slip_in_one_fence_spoils_no_other():
    note = SAMPLES["obsidian.md"].read_text()
    found = bestiary(text=note.replace("ac: 14", "ac: 14: natural") + note)
    assert len(found.monsters) == 1
    assert found.problems[0].startswith("The text, line 7: Fen Stalker is left out, since its YAML")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no stat block"),
        ("Dear diary.", "has no stat block"),
        ('{"a":\n]', "line 2: its JSON"),
    ],
)
def test_a_text_with_nothing_to_read_is_refused(text, message):
    with pytest.raises(ForkloreError, match=message):
        bestiary(text=text)


def test_stated_figures_are_checked():
    text = PASTED.replace("59 (", "95 (").replace("8 (1d8", "9 (1d8").replace("12 (+1)", "12 (+2)")
    assert bestiary(text=text).monsters[0].warnings == (
        "Dex 12 gives +1, not +2. The score is played.",
        "Hit points: the stated average is 95, but that of 7d10 + 21 is 59. It is played with 95.",
        "Hook: the stated average is 9, but that of 1d8 + 4 is 8. The dice are trusted.",
    )


WARD = {"_id": "w", "name": "Ward", "changes": [{"key": "system.attributes.ac.bonus", "value": 2}]}


@pytest.mark.parametrize(
    ("item", "effect", "is_listed"),
    [
        (None, {"transfer": False}, True),
        (None, {"changes": [], "system": {"changes": WARD["changes"]}}, True),
        (None, {"disabled": True}, False),
        (None, {"changes": []}, False),
        ({"equipped": True}, {"transfer": True}, True),
        ({"equipped": True}, {"transfer": False}, False),
        ({"equipped": False}, {"transfer": True}, False),
        ({"attunement": "required", "attuned": False}, {"transfer": True}, False),
        ({}, {"type": "enchantment", "transfer": False}, True),
        ({"activities": {"a": {"effects": [{"_id": "w"}]}}}, {"type": "enchantment"}, False),
    ],
)
def test_an_active_effect_on_a_foundry_actor_is_listed(item, effect, is_listed):
    actor, effects = json.loads(SAMPLES["foundry.json"].read_text("utf-8")), [WARD | effect]
    if item is None:
        actor["effects"] = effects
    else:
        actor["items"] += [
            {"name": "Ring", "type": "equipment", "system": item, "effects": effects}
        ]
    [monster] = bestiary(text=json.dumps(actor)).monsters
    listed = ["Active effect Ward: attributes.ac.bonus"] * is_listed
    assert list(monster.unmodelled) == [*listed, *STALKER.get("not_played", ())]


def test_a_global_bonus_of_a_foundry_actor_is_listed():
    actor = json.loads(SAMPLES["foundry.json"].read_text("utf-8"))
    actor["system"]["bonuses"] = {
        "mwak": {"attack": "+0", "damage": "1d10"},
        "abilities": {"check": "2", "save": ""},
    }
    [monster] = bestiary(text=json.dumps(actor)).monsters
    listed = ["Global bonus: 1d10 to mwak.damage", *STALKER.get("not_played", ())]
    assert list(monster.unmodelled) == listed
