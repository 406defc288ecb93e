"""What rules cost a small fight, by how many can fire. Run it with `make bench`."""

import time
import tomllib

from measuring import row

from forklore import sim
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems import BUILT_IN

RUNS = 100_000
FIGHT = '''
days = 1
schedule = """
while any(x in sides.guards) and any(x in sides.orcs):
    for x in everyone:
        if x.standing: x.turn()
"""
characters.guard = { side = "guards", count = 4, stats = { ac = 16, max_hp = 11, hit = 3, damage = "d6+1" } }
characters.orc = { side = "orcs", count = 2, stats = { ac = 13, max_hp = 15, hit = 5, damage = "1d12 + 3" } }
characters.ghost = { side = "orcs", count = 0 }
counters.hp = { per = "character", start = "actor.max_hp", min = 0, on_min = "actor.put_out()" }

[actions]
turn.do = "if any(x in actor.enemies): attack(target = first(x in actor.enemies))"
attack.do = "if 1d20 + actor.hit >= target.ac: hurt(amount = actor.damage)"
hurt = { takes = { amount = 0 }, do = "target.hp -= args.amount" }
'''
TRIGGERS = [
    {"before": "attack"},
    {"before": "hurt", "role": "target"},
    {"after": "hurt", "role": "target"},
    {"before": "turn"},
    {"after": "turn"},
    {"on": "counter.changed"},
]


def rules(count):
    """Each is tested whenever it is set off, and holds once its owner is nearly down."""
    does = {"when": "owner.hp == 1", "do": "let x = 1d6"}
    return {f"rule_{at}": TRIGGERS[at % len(TRIGGERS)] | does for at in range(count)}


def fights_a_second(**owned):
    data = tomllib.loads(FIGHT)
    for kind, count in owned.items():
        data["characters"][kind]["rules"] = rules(count)
    game = sim.Scenario("fight", Rulebook(data, BUILT_IN))
    took = []
    for _ in range(4):  # the first compiles
        began = time.process_time()
        sim.simulate(game, runs=RUNS, seed=1, workers=1)
        took.append(time.process_time() - began)
    return RUNS / min(took)


if __name__ == "__main__":
    print("\n| Work | Found | Target |\n|---|---|---|")
    plain = fights_a_second()
    row("four guards and two orcs, with no rules", f"{plain:,.0f} a second", "", met=True)
    absent = fights_a_second(ghost=600) / plain
    row("with 600 rules that nobody there owns", f"{absent:.0%} of that", "90%", met=absent >= 0.9)
    for count in (6, 18):
        speed = fights_a_second(guard=count, orc=count)
        row(f"with {count} rules each", f"{speed:,.0f} a second", "100,000", met=speed >= 100_000)
