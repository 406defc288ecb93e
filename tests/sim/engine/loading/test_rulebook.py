import gc
import weakref

from forklore import scenarios, sim
from forklore.sim.engine.loading.scenario import rules_of

GAME = """
schedule = "draw(table = 'road')"
counters.toll = {}
tables.road.entries = [{ weight = 1, do = "pay()" }]
actions.pay = { roll = "1d6", do = "counters.toll += roll.total" }
rules.tax = { after = "pay", do = "counters.toll += 1" }
"""


def test_the_variants_of_a_long_sweep_do_not_pile_up(here):
    (here / "game.toml").write_text(GAME)
    game, played = scenarios.load("game.toml"), []
    for start in range(40):
        variant = game.changed({"counters.toll.start": start})
        sim.run(variant, seed=1)
        played.append(weakref.ref(rules_of(variant)))
    gc.collect()
    assert [one() for one in played[:20]] == [None] * 20
