"""A wording of a stat block is played in a short scene, and solved beside a figure worked by hand."""

from fractions import Fraction as Of

import pytest

from forklore import sim
from support.stat_blocks import AGAIN, HEAD, JAB, PUFF, SAVE, fight

# A jab hits the post on 11 to 20, and half of all saves fail.
HALF, CRITICAL = Of(1, 2), Of(1, 20)
A_JAB = HALF * Of(11, 2) + CRITICAL * Of(7, 2)
CAST = """
characters.grub = { like = "grub" }
characters.friend = { like = "creature", stats = { ac = 10, max_hp = 1 } }
characters.post = { like = "creature", side = "party", stats = { ac = 15, max_hp = 99 } }
"""
LOST, HURT = "99 - post.hp", "30 - grub.hp"
STRUCK = 'post.attack(target = grub, bonus = 1, damage = 1d1 + 9, type = "slashing")'
"""It hits on 11 to 20, for 10, or 11 on a 20."""
STARE = "Actions\nStare. The grub targets one creature. The target"
HOLD = f"{JAB}, and the target is grappled (escape DC 12)."
GULP = (
    f"{HOLD}\nGulp. The grub makes one jab attack against a Medium or smaller creature it is "
    "grappling. If the attack hits, the target is swallowed, and the grapple ends. While swallowed, "
    "the target is blinded and restrained, it has cover against attacks and other effects outside "
    "the grub, and it takes 2 (1d4) acid damage at the start of each of the grub's turns. The grub "
    "can have only one target swallowed at a time."
)
HELD = "grub.grapple(target = post, dc = 12)"

SCENES = {
    "a run-up": (
        f"{JAB}. If the target is a Large or smaller creature and the grub moved 10+ feet straight "
        "toward it immediately before the hit, the target takes an extra 2 (1d4) piercing damage.",
        "counters.round = 1; grub.act()",
        LOST,
        A_JAB + (HALF + CRITICAL) * Of(5, 2),
    ),
    "a gaze spares the blind": (
        f"Actions\nStare. The grub targets one creature. If the target can see the grub, it {SAVE} or "
        "take 4 psychic damage.",
        'grub.act(); post.gain_condition(condition = "blinded"); grub.act()',
        LOST,
        HALF * 4,
    ),
    "falling": (
        f"Actions\nSoot. {PUFF} must make a DC 11 Strength saving throw, falling prone on a failure.",
        "grub.act()",
        "if(post.prone, 1, 0)",
        HALF,
    ),
    "in addition": (
        f"{JAB}. In addition, the target {SAVE} or be deafened.",
        "grub.act()",
        "if(post.deafened, 1, 0)",
        HALF**2,
    ),
    "a disease": (
        f"{STARE} {SAVE} or be poisoned until the disease is cured.",
        "grub.act(); repeat 12: post.turn()",
        "if(post.poisoned, 1, 0)",
        HALF,
    ),
    "a minute at most": (
        f"{STARE} {SAVE} or be blinded. {AGAIN} After 1 minute, it succeeds automatically.",
        "grub.act(); post.turn()",
        "post.blinded.left",
        HALF**2 * 9,
    ),
    "sleep": (
        f"Actions\nSoot. {PUFF} {SAVE} or fall unconscious for 1 minute. This effect ends for a "
        "creature if the creature takes damage or someone uses an action to wake it.",
        "grub.act(); counters.seen = if(post.cannot_act, 1, 0); "
        'grub.hurt(target = post, amount = 1, type = "acid")',
        "counters.seen + if(post.cannot_act, 10, 0)",
        HALF,
    ),
    "paralysing poison": (
        f"{STARE} {SAVE} or be poisoned for 1 minute. While poisoned, it is paralyzed.",
        "grub.act()",
        "post.paralyzed.left",
        HALF * 10,
    ),
    "festering poison": (
        f"{STARE} {SAVE} or be poisoned for 1 minute. While poisoned, it can't regain hit points.",
        "post.hp -= 6; grub.act(); post.heal(target = post, amount = 6)",
        LOST,
        HALF * 6,
    ),
    "weakness": (
        f"Actions\nSoot. {PUFF} {SAVE} or have disadvantage on Strength-based attack rolls, Strength "
        "checks, and Strength saving throws for 1 minute.",
        f"grub.act(); {STRUCK}",
        "grub.hp < 30",
        HALF * HALF + HALF * HALF**2,
    ),
    "a push": (f"{JAB}, and the target is pushed 5 feet away.", "grub.act()", LOST, A_JAB),
    "stone": (
        f"{STARE} {SAVE}. On a failed save, it begins to turn to stone and is restrained. It "
        "must repeat the saving throw at the end of its next turn. On a success, the effect ends. On a "
        "failure, it is petrified for 24 hours.",
        "grub.act(); post.turn()",
        "if(post.petrified, 1, 0)",
        HALF**2,
    ),
    "vanishing": (
        "Actions\nFade. The grub turns invisible until it attacks, or until its concentration ends (as "
        "though concentrating on a spell).",
        f"grub.act(); {STRUCK}",
        "grub.hp < 30",
        HALF**2,
    ),
    "clinging": (
        f"{HOLD} Until this grapple ends, the grub can jab only the grappled creature and has advantage "
        "on attack rolls to do so.",
        f"{HELD}; grub.act()",
        "post.hp < 99",
        1 - HALF**2,
    ),
    "catching fire": (
        f"{JAB}. If the target is a creature, it ignites. Until a creature takes an action to douse the "
        "fire, the target takes 2 (1d4) fire damage at the start of each of its turns.",
        "grub.act()",
        "if(post.lingering, 1, 0)",
        HALF,
    ),
    "swallowing": (GULP, f"{HELD}; grub.act()", "if(post.swallowed, 1, 0)", HALF),
    "digesting": (
        GULP,
        'grub.swallow(target = post); grub.gain_condition(condition = "stunned"); grub.turn()',
        LOST,
        Of(5, 2),
    ),
    "legendary resistance": (
        f"Grit (1/Day). If the grub fails a saving throw, it can choose to succeed instead.\n{JAB}.",
        'repeat 2: post.inflict(target = grub, save = "con", dc = 11, condition = "deafened")',
        "if(grub.deafened, 1, 0)",
        HALF**2,
    ),
    "damage that is already counted": (
        "Brawn. A melee weapon deals one extra die of its damage when the grub hits with it (included "
        f"in the attack).\n{JAB}.",
        "grub.act()",
        LOST,
        A_JAB,
    ),
    "steadfast": (
        f"Bold. The grub has advantage on saving throws against being frightened.\n{JAB}.",
        'post.inflict(target = grub, save = "wis", dc = 11, condition = "frightened")',
        "if(grub.frightened, 1, 0)",
        HALF**2,
    ),
    "cunning": (
        f"Sly. The grub has advantage on Wisdom saving throws against magic.\n{JAB}.",
        'for name in ["wis", "con"]: post.inflict(target = grub, save = name, '
        "dc = 11, damage = 8, magical = true)",
        HURT,
        (HALF**2 + HALF) * 8,
    ),
    "absorbing": (
        "Sponge. Whenever the grub is subjected to acid damage, it takes no damage and instead regains "
        f"a number of hit points equal to the acid damage dealt.\n{JAB}.",
        'grub.hp = 10; post.hurt(target = grub, amount = 7, type = "acid")',
        "grub.hp",
        17,
    ),
    "relentless": (
        "Tough (1/Day). If the grub takes 10 damage or less that would reduce it to 0 hit points, it is "
        f"reduced to 1 hit point instead.\n{JAB}.",
        f"grub.hp = 5; {STRUCK}",
        "grub.hp",
        HALF * 5 + (HALF - CRITICAL) * 1,
    ),
    "a parry": (
        f"{JAB}.\nReactions\nBlock. The grub adds 3 to its AC against one melee attack that would hit "
        "it. To do so, the grub must see the attacker and be wielding a melee weapon.",
        STRUCK,
        "grub.hp < 30",
        HALF - Of(3, 20),
    ),
    "ganging up": (
        "Gang. Once per turn, the grub can deal an extra 2 (1d4) damage to a creature it hits with a "
        "weapon attack if that creature is within 5 feet of an ally of the grub that isn't "
        f"incapacitated.\n{JAB}.",
        "grub.act()",
        LOST,
        A_JAB + (HALF + CRITICAL) * Of(5, 2),
    ),
    "surprise": (
        "Lurk. If the grub surprises a creature and hits it with an attack during the first round of "
        f"combat, the target takes an extra 2 (1d4) damage from the attack.\n{JAB}.",
        'post.gain_condition(condition = "surprised"); grub.act()',
        LOST,
        A_JAB + (HALF + CRITICAL) * Of(5, 2),
    ),
    "burning to the touch": (
        "Hot. A creature that touches the grub or hits it with a melee attack while within 5 feet of it "
        f"takes 2 (1d4) fire damage.\n{JAB}.",
        STRUCK,
        LOST,
        HALF * Of(5, 2),
    ),
    "radiating": (
        "Glow. At the end of each of the grub's turns, each creature within 5 feet of it takes 2 (1d4) "
        f"fire damage.\n{JAB}.",
        "grub.turn()",
        LOST,
        A_JAB + Of(5, 2),
    ),
    "an emanation": (
        "Reek. Constitution Saving Throw: DC 11, any creature that starts its turn in a 5-foot Emanation "
        f"originating from the grub. Failure: 4 poison damage.\n{JAB}.",
        "post.turn()",
        LOST,
        HALF * 4,
    ),
    "never healing": (
        f"Husk. The grub can't regain hit points or gain temporary hit points.\n{JAB}.",
        "grub.hp = 10; grub.heal(target = grub, amount = 7)",
        "grub.hp",
        10,
    ),
    "unseen": (
        f"Clear. The grub is invisible.\n{JAB}.",
        "grub.enter(); grub.act()",
        "post.hp < 99",
        1 - HALF**2,
    ),
}


def in_full(text):
    for name in ("grub", "post"):
        text = text.replace(name, f"characters.{name}")
    return text.replace("; ", "\n")


@pytest.mark.parametrize(("prose", "scene", "metric", "mean"), SCENES.values(), ids=SCENES)
def test_a_scene(prose, scene, metric, mean, here):
    toml = f"schedule = '''{in_full(scene)}'''\nmetrics.found = '{in_full(metric)}'"
    solved = sim.solve(fight(here, HEAD + prose, f"{toml}\ncounters.seen = {{}}{CAST}"))
    assert solved.not_played == ()
    assert solved.metrics["found"].mean == mean


def test_a_second_save_that_may_or_may_not_hang_on_the_first_is_not_played(here):
    prose = f"{STARE} {SAVE} or take 3 cold damage. In addition, the target {SAVE} or be deafened."
    [left_out] = sim.solve(fight(here, HEAD + prose, f"schedule = 'pass'{CAST}")).not_played
    assert "Stare" in left_out


def test_the_highest_scores_give_a_template_that_plays(here):
    block = HEAD.replace("10 10 10 10 10 14", "32 30 10 10 10 10") + f"{JAB}."
    game = fight(here, block, f"schedule = 'pass'\nmetrics.dex = 'characters.grub.dex'{CAST}")
    assert sim.solve(game).metrics["dex"].mean == 10
