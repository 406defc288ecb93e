"""The cookbook's traits give the odds of a plain model of each, on both engines."""

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from icepool import d6

from forklore import scenarios, sim
from forklore.sim.analysis.batches.starting_point import StartingPoint
from support.campaigns import scenario
from support.engines import assert_compiles_alike, exact_odds

PAGE = (Path(__file__).parents[2] / "docs/how-to/cookbook.md").read_text("utf-8")
RECIPES = dict(re.findall(r"```toml (\S+)\.toml\n(.*?)```", PAGE, re.DOTALL))
TRAITS = (
    "resistance",
    "rage",
    "regeneration",
    "riposte",
    "aura",
    "poison",
    "concentration",
    "token",
)


@pytest.fixture
def recipe(here):
    def load(name):
        assert len(RECIPES[name].splitlines()) < 15
        for one, text in RECIPES.items():
            (here / f"{one}.toml").write_text(text, "utf-8")
        return scenarios.load(f"{name}.toml")

    return load


def every_way(play):
    """The odds of what `play(pick)` returns, where `pick` takes one of some weighted results."""
    odds, waiting = Counter(), [((), Fraction(1))]

    class Unknown(Exception):
        pass

    while waiting:
        picked, chance = waiting.pop()
        known = list(picked)

        def pick(weights, known=known):
            if not known:
                raise Unknown(weights)
            return known.pop(0)

        try:
            odds[play(pick)] += chance
        except Unknown as unknown:
            [weights] = unknown.args
            total = sum(weights.values())
            waiting += (((*picked, one), chance * n / total) for one, n in weights.items())
    return odds


def fight(trait, pick):
    """Two rounds, with the trait written straight into them."""
    hp = {"ana": 8, "ogre": 8}
    has = {"curse": trait == "concentration", "token": trait == "token"}

    def at_least(number):
        return pick({True: 7 - number, False: number - 1})

    def anas_attack():
        if not at_least(3 if trait == "aura" else 4):
            return False
        damage = 3 + 2 * has.get("rage", 0)
        has["burn"] = trait in ("resistance", "rage", "regeneration") and pick({True: 1, False: 1})
        is_halved = trait in ("resistance", "rage") and not has["burn"]
        hp["ogre"] = max(0, hp["ogre"] - (damage // 2 if is_halved else damage))
        return True

    for _ in range(2):
        if not all(hp.values()):
            break
        if not anas_attack() and has.pop("token", False):
            anas_attack()
        if has.get("poison"):
            has["poison"] = not at_least(5)
            hp["ana"] = max(0, hp["ana"] - 2 * has["poison"])
        if not all(hp.values()):
            break
        if trait == "regeneration" and not has.pop("burn", False):
            hp["ogre"] = min(8, hp["ogre"] + 2)
        if at_least(5 if has["curse"] else 4):
            is_halved = has.get("rage") and pick({True: 1, False: 1})
            hp["ana"] = max(0, hp["ana"] - (2 if is_halved else 4))
            has |= {trait: True} if trait in ("rage", "poison") else {}
            has["curse"] = has["curse"] and at_least(3)
        elif trait == "riposte":
            anas_attack()
    return hp["ana"], hp["ogre"]


@pytest.mark.parametrize("trait", TRAITS)
def test_a_trait(trait, recipe):
    game = recipe(trait).changed({"metrics.both": "characters.ana.hp * 10 + characters.ogre.hp"})
    expected = every_way(lambda pick: fight(trait, pick))
    assert exact_odds(game, "both") == {ana * 10 + ogre: p for (ana, ogre), p in expected.items()}


def test_death_saves_are_the_best_of_five(recipe):
    p, q = Fraction(11, 20), Fraction(9, 20)
    lives = p**3 * (1 + 3 * q + 6 * q**2)
    assert exact_odds(recipe("death-saves"), "sides.players.alive") == {1: lives, 0: 1 - lives}


def test_one_of_several_ones_is_rerolled(recipe):
    total = (
        d6.pool(3).expand().map(lambda *dice: sum(dice) + (d6 - 1 if 1 in dice else 0), star=True)
    )
    assert exact_odds(recipe("one-die"), "counters.total") == {
        outcome: Fraction(ways, total.denominator()) for outcome, ways in total.items()
    }


@pytest.mark.parametrize(
    ("pick", "mean"),
    [("first(d in r by -d)", 4 + Fraction(2, 8)), ("random(d in r if d > 3)", 4 - Fraction(3, 8))],
)
def test_one_die_of_several_pools_is_rerolled(pick, mean):
    """Of the lowest dice of 1d2 + 1d4, the earlier pool's is taken."""
    script = f"let r = 1d2 + 1d4\nreroll {pick}\ncounters.out = r"
    game = scenario("days = 1\n[counters.out]", {"schedule": script})
    assert_compiles_alike(StartingPoint.of(game), 40)
    assert sim.solve(game).metrics["counters.out"].mean == pytest.approx(mean)
