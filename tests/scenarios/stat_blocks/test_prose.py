"""What is made of a block's prose, and what is left out."""

import json
import re
import tomllib
from fractions import Fraction

import pytest

from forklore import sim
from forklore.scenarios import bestiary
from support.stat_blocks import AGAIN, HEAD, HIT, JAB, PUFF, SAVE, fight

UNDERSTOOD = {
    f"{JAB}, and the target {SAVE} or be stunned for 1 minute. {AGAIN}": (
        'save = "con", dc = 11, condition = "stunned", lasts = 10, repeats = true'
    ),
    f"{JAB}. If the target is Small or smaller, it is grappled (escape DC 12) and restrained until "
    "the grapple ends.": "if foe.bulk <= 2: grapple(target = foe, dc = 12, restrains = true)",
    f"{JAB}, or 2 (1d4) piercing damage if the grub is Bloodied.": (
        'else: attack(with = "jab", bonus = 4, damage = 1d4,'
    ),
    f"{JAB} plus 2 (1d4) piercing damage if the attack roll had Advantage.": "args.damage += 1d4",
    f"{JAB}. The target {SAVE} or its hit point maximum is reduced by an amount equal to the damage "
    "taken.": 'if inflict(target = foe, save = "con", dc = 11): drain(',
    f"{JAB}.\nMultiattack. The grub attacks twice with its jab.": "repeat 2: attack(",
    f"{JAB}.\nSoot (2/Day). {PUFF} {SAVE} or take 7 (2d6) fire damage.": (
        "option soot if actor.used[1] < 2 by 2"
    ),
    f"{JAB}.\nSoot (Recharge 6). {PUFF} {SAVE} or be blinded until the end of its next turn.\n"
    f"Ash (Recharge 4-6). {PUFF} {SAVE} or take 7 (2d6) fire damage.": (
        'when = "owner.used[1] and 1d6 >= 4"'
    ),
    f"{JAB}.\nLegendary Actions\nThe grub can take 2 legendary actions from this list.\n"
    "Flail (Costs 2 Actions). The grub makes a jab attack.": "actor.legend -= 2",
    f"{JAB}.\nBonus Actions\nKnit (1/Day). The grub regains 5 (2d4) hit points.": (
        "heal(target = actor, amount = 2d4)"
    ),
    "Rush. If the grub moves at least 5 feet straight toward a target and then hits it with a jab "
    f"on the same turn, the target takes an extra 3 (1d6) piercing damage.\n{JAB}.": (
        'option charge if charging() by 2: attack(with = "jab", bonus = 4, damage = 1d6 + 2 + 1d6,'
    ),
    f"Pop. When the grub dies, it explodes. Each creature within 20 feet of it {SAVE} or take 3 (1d6) "
    f"acid damage.\n{JAB}.": 'rules.pop = { after = "fall"',
    f"Reek. A creature that starts its turn within 5 feet of the grub {SAVE} or be poisoned for 1 "
    f"round.\n{JAB}.": 'do = "owner.use_reek(target = actor)"',
    f"Mending. The grub regains 3 hit points at the start of each of its turns.\n{JAB}.": (
        "regeneration = 3"
    ),
    f"{JAB}.\nSpellcasting. The grub casts one of the following spells, using Charisma as its "
    "spellcasting ability:\nAt Will: Light\n1/Day: Fireball (level 4 version)": (
        'cast_spell(spell = "fireball", slot = 4)'
    ),
    "Spellcasting. The grub is a 3rd-level spellcaster. Its spellcasting ability is\n"
    "Charisma (spell save DC 13).\nCantrips (at will): fire bolt, mending\n"
    f"1st level (2 slots): magic missile\n{JAB}.": (
        'slots_1 = 2\nslots_2 = 0\nspells = ["fire bolt", "magic missile"]'
    ),
}


def read(prose):
    [monster] = bestiary(text=HEAD + prose).monsters
    return monster


@pytest.mark.parametrize(("prose", "written"), UNDERSTOOD.items(), ids=range(len(UNDERSTOOD)))
def test_what_is_understood_is_played_whole(prose, written):
    monster = read(prose)
    assert monster.unmodelled == ()
    assert written in monster.toml


@pytest.mark.parametrize(
    ("prose", "listed", "unwritten"),
    [
        (f"{JAB}, and the target turns to glass.", "Jab, in part: ", "inflict"),
        (f"{JAB} plus 3 (1d6) fire damage if it is noon.", "Jab, in part: ", "extra"),
        (
            f"{JAB}. The target {SAVE} or be stunned. A kiss ends that.",
            "Jab, beyond its damage: A kiss ends that.",
            "inflict",
        ),
        (
            f"{JAB}. The target {SAVE} or be stunned until dawn.",
            "Jab, in part: The target",
            "inflict",
        ),
        (
            f"{JAB}.\nSoot (At Dusk). {PUFF} {SAVE} or take 3 fire damage.",
            "Soot (At Dusk): ",
            "blast",
        ),
        (
            f"{JAB}.\nMultiattack. The grub makes three attacks: two with its jab.",
            "Multi",
            "repeat",
        ),
        (f"{JAB}.\nMultiattack. The grub makes two jab attacks if it is wet.", "Multi", "repeat"),
        (f"Pack Tactics. The grub eats its friends.\n{JAB}.", "Pack Tactics: ", "pack_tactics"),
        (
            f"Gills. The grub can breathe water, and regains 5 hit points in it.\n{JAB}.",
            "Gills",
            "#",
        ),
        (f"Gills. The grub can breathe water, and its breath rusts steel.\n{JAB}.", "Gills", "#"),
        (
            f"{JAB}.\nSoot. The grub spews soot in a 10-foot cone, melting armor. Each creature there "
            f"{SAVE} or take 3 fire damage.",
            "Soot, in part: The grub spews soot in a 10-foot cone, melting armor.",
            "melting",
        ),
        (f"{JAB}.\nSoot. {PUFF} {SAVE}.", "Soot: ", "#"),
        (f"Mask. The grub polymorphs into a dragon.\n{JAB}.", "Mask: ", "#"),
        (
            f"Mending. The grub regains 3 hit points at the start of its turn. Salt stops it.\n{JAB}.",
            "Mending: ",
            "regeneration",
        ),
        (
            f"Damage Resistances fire, cold while asleep\n{JAB}.",
            "Resistance: fire, cold",
            "resists",
        ),
        (
            f"{JAB}, and it {SAVE} or be stunned. It is also knocked prone.",
            "Jab, beyond",
            "inflict",
        ),
        (f"{JAB}, and it {SAVE} or take 3 fire damage, and it is blinded.", "Jab, in", "blinded"),
        (
            f"{JAB}. If it is Small or smaller, it is blinded. It is also knocked prone.",
            "Jab, beyond its damage: It is also",
            "inflict",
        ),
        (f"Speed 5 ft.\nAbsorbs fire\n{JAB}.", "Text under traits: Absorbs fire", "absorbs"),
        (f"{JAB}.\nLair Actions\nThe roof falls in.", "Text under lair actions: The roof", "#"),
    ],
)
def test_what_is_half_understood_is_listed_and_its_damage_kept(prose, listed, unwritten):
    monster = read(prose)
    assert not monster.whole
    assert [one.startswith(listed) for one in monster.unmodelled] == [True]
    assert unwritten not in monster.toml.replace(monster.unmodelled[0], "")
    assert 'bonus = 4, damage = 1d6 + 2, type = "piercing"' in monster.toml


@pytest.mark.parametrize(
    ("words", "routines"),
    [
        ("makes two attacks, one with its jab and one with its claw", ["1 jab, 1 claw"]),
        ("attacks three times, once with its jab and twice with its claws", ["1 jab, 2 claw"]),
        ("uses its tail and makes two attacks: two with its claws", ["1 tail, 2 claw"]),
        (
            "makes three attacks: one with its jab and two with its claws or two with its tail",
            ["1 jab, 2 claw", "1 jab, 2 tail"],
        ),
        (
            "makes two attacks: one with its jab and one with its claw or two with its tail",
            ["1 jab, 1 claw", "2 tail"],
        ),
        (
            "makes one jab attack and one claw attack. It can replace any attack with a tail attack",
            ["1 jab, 1 claw", "1 tail, 1 claw", "1 jab, 1 tail", "2 tail"],
        ),
        (
            "makes one jab attack and two claw attacks. It can replace two attacks with a tail attack",
            ["1 jab, 2 claw", "1 jab, 1 tail"],
        ),
        ("makes two claw attacks. It can replace any attack with Web", ["2 claw", "1 claw, 1 web"]),
        ("makes two attacks", ["2 jab", "2 claw", "2 tail"]),
        ("makes two attacks with its jab and its claw", []),
        ("makes three attacks, one with its jab and one with its claw", []),
    ],
)
def test_a_multiattack_has_the_attacks_that_it_says(words, routines):
    others = "".join(f"{name}. {HIT}.\n" for name in ("Claw", "Tail", "Web (Recharge 6)"))
    monster = read(f"{JAB}.\n{others}Multiattack. The grub {words}.")
    act = tomllib.loads(monster.toml)["templates"]["grub"]["actions"]["act"]["do"]
    options = [one for one in act.split("option ") if one.startswith("multiattack")]
    each = (re.findall(r'(?:repeat (\d): )?(?:use_|attack\(with = ")(\w+)', one) for one in options)
    played = [", ".join(f"{times or 1} {name}" for times, name in steps) for steps in each]
    assert (sorted(played), monster.whole) == (sorted(routines), bool(routines))


@pytest.mark.parametrize(
    ("name", "test"),
    [
        ("Soot [Recharge 5-6]", "actor.charged"),
        ("Soot (Wolf Form Only; 2/Day)", "actor.used[1] < 2"),
        ("Soot (Recharge 5-6 in Wolf Form)", None),
        ("Soot - Recharge 5-6", None),
        ("Soot (1/Day", None),
        ("Soot (Recharge 6, 2/Day)", None),
        ("Soot (Costs 2 Actions)", None),
    ],
)
def test_a_limited_power_is_never_played_at_will(name, test):
    power = {"name": name, "desc": f"{PUFF} {SAVE} or take 7 (2d6) fire damage."}
    record = {"name": "Grub", "ac": 12, "hp": 30, "stats": [10] * 6, "actions": [power]}
    [monster] = bestiary(text=json.dumps(record)).monsters
    assert monster.whole == ("blast(" in monster.toml) == bool(test)
    assert not test or f"if {test}" in monster.toml


@pytest.mark.parametrize(
    ("prose", "written"),
    [
        (
            f"{JAB}, and it {SAVE} or be poisoned for 1 hour and stunned for 1 round.",
            'condition = "poisoned"): inflict(target = foe, condition = "stunned", lasts = 1)',
        ),
        (
            f"Actions\nSoot. The grub spews saline in a 30-foot cone. Each creature there {SAVE} or "
            "take 3 acid damage.",
            'blast(with = "soot", save',
        ),
        (
            "Damage Resistances cold; bludgeoning; piercing; slashing from nonmagical attacks",
            'resists = ["cold"], resists_mundane = ["bludgeoning", "piercing", "slashing"]',
        ),
        ("Resistant cold\nImmune acid | prone", 'resists = ["cold"], immune = ["acid", "prone"]'),
    ],
)
def test_a_word_reaches_no_further_than_it_is_meant_to(prose, written):
    test_what_is_understood_is_played_whole(prose, written)


def test_a_presence_that_is_used_once_does_not_end_the_multiattack():
    monster = read(
        f"{JAB}.\nMultiattack. The grub can use its Dread. It then makes two jab attacks.\n"
        "Dread. Each creature within 60 feet must succeed on a DC 11 Wisdom saving throw or be "
        f"frightened for 1 minute. {AGAIN} On a successful save, it is immune to this dread for 24 hours."
    )
    act = tomllib.loads(monster.toml)["templates"]["grub"]["actions"]["act"]["do"]
    assert act.startswith("frighten(dc = 11)\nrepeat 2: attack(")


@pytest.mark.parametrize("label", ["At will", "Cantrips (at will)"])
def test_a_spell_that_is_cast_at_will_never_spends_a_slot(label):
    monster = read(
        "Spellcasting. The grub is a 3rd-level spellcaster. Its spellcasting ability is Charisma.\n"
        f"{label}: fire bolt, magic missile\n1st level (2 slots): shield\n{JAB}."
    )
    assert list(monster.unmodelled) == ["Spellcasting: magic missile (at will)"]
    assert 'spells = ["fire bolt", "shield"]' in monster.toml


def test_a_round_of_a_block_deals_what_its_prose_says(here):
    prose = f"{JAB}, and the target {SAVE} or take 2 (1d4) poison damage.\n"
    scenario = fight(
        here,
        HEAD + prose + "Multiattack. The grub makes two jab attacks.",
        """numbers.max_rounds = 1
        metrics.dealt = "99 - characters.post.hp"
        characters.post = { like = "creature", side = "party", stats = { ac = 15, max_hp = 99 } }
        characters.grub = { like = "grub" }""",
    )
    # It hits on 11 to 20, and a 20 rolls the die twice. Half of the saves fail.
    jab = Fraction(10, 20) * (Fraction(11, 2) + Fraction(5, 4)) + Fraction(1, 20) * Fraction(7, 2)
    dealt = sim.simulate(scenario, runs=40_000, engine="compiled", workers=1).metrics["dealt"]
    assert dealt.mean == pytest.approx(float(2 * jab), abs=4 * dealt.sd / 200)


def test_every_kind_of_template_plays_compiled_and_names_stay_text(here):
    name = "Wizard\" ] {actor} \\ ''' #"
    odd = HEAD.replace("Grub", name) + f"Actions\nPass. {HIT}.\nD6. {HIT}.\n"
    keys = ["grub", *(f"grub_{n}" for n in range(2, len(UNDERSTOOD) + 1)), "wizard_actor"]
    cast = "".join(f'characters.{key} = {{ like = "{key}" }}\n' for key in keys)
    text = "".join(f"{HEAD}{prose}\n" for prose in UNDERSTOOD) + odd
    hero = """numbers.max_rounds = 2
        [characters.ana]
        like = "creature"
        side = "party"
        stats = { ac = 10, max_hp = 300 }
        actions.act.do = 'blast(targets = 20, damage = 3d12, type = "fire")'
    """
    scenario = fight(here, text, cast + hero)
    assert (
        tomllib.loads((here / "monsters.toml").read_text())["templates"][keys[-1]]["name"] == name
    )
    found = sim.simulate(scenario, runs=20, engine="compiled", workers=1)
    assert (found.engine, found.not_played) == ("compiled", ())


def test_a_monster_does_not_take_the_key_of_a_hero():
    assert bestiary(text=HEAD.replace("Grub", "Wizard")).monsters[0].id == "wizard_monster"
