import gc
import weakref

from forklore import scenarios, sim
from forklore.sim.engine.loading.scenario import rules_of

GAME = """
schedule = "draw(table = 'road')"
until = 'day > counters.toll.max'
counters.toll.max = 3
tables.road.entries = [{ weight = 1, do = "pay()" }]
actions.pay = { roll = "1d6", do = "counters.toll += roll.total" }
rules.tax = { after = "pay", do = "counters.toll += 1" }
"""


def test_rules_that_are_done_with_are_freed(here):
    """Or the variants of a long sweep would pile up."""
    (here / "game.toml").write_text(GAME)
    game, played = scenarios.load("game.toml"), []
    for start in range(2):
        variant = game.changed({"counters.toll.start": start})
        sim.run(variant, seed=1)
        played.append(weakref.ref(rules_of(variant)))
    del variant
    gc.collect()
    assert [one() for one in played] == [None, None]
