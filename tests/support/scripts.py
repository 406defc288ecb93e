"""Helpers for testing scripts: a small cast, and a script as its whole day."""

from forklore import sim
from support.campaigns import scenario
from support.rules import Table, rules_of

CAST = """
[characters.ana]
side = "party"
level = 3
stats = { grit = 6, damage = "1d4 + 1" }
[characters.bo]
side = "party"
stats = { grit = 4, damage = 2 }
[characters.goblin]
side = "foes"
count = 2
stats = { grit = 2, damage = "(actor.grit)d2" }

[counters.out]
[counters.alarm]
min = 0
max = 4
[counters.hp]
per = "character"
start = "actor.grit"
min = 0
max = "actor.grit"

[decks.spells]
cards = [
  { name = "Bolt", copies = 2, stats = { power = 3 }, do = "target.hp -= card.power" },
  "Fizzle",
]
"""

FIGHT = '''
title = "Goblin ambush"
schedule = """
let order = list(x in everyone by 1d20 + x.dex)
while any(x in sides.party) and any(x in sides.monsters):
    counters.rounds += 1
    for x in order if x.standing and any(foe in x.enemies):
        x.turn()
"""

[characters.cleric]
side = "party"
stats = { max_hp = 10, ac = 15, aim = 4, dex = 0, damage = "1d6 + 2", spells = 1 }

[characters.goblin]
side = "monsters"
count = 2
stats = { max_hp = 4, ac = 11, aim = 4, dex = 2, damage = "1d6" }

[counters.rounds]

[counters.slots]
per = "character"
start = "actor.spells"

[counters.hp]
per = "character"
start = "actor.max_hp"
min = 0
max = "actor.max_hp"
on_min = "put_out()"

[actions.turn]
do = """
let hurt = first(x in actor.allies.all if x.hp < x.max_hp by -x.hp)
choose tactic:
    option heal if hurt and actor.slots > 0 by 4 - hurt.hp:
        actor.slots -= 1
        hurt.hp += 1d8 + 3
        if not hurt.standing:
            hurt.recover()
    option strike:
        attack(target = choose(foe in actor.enemies by -foe.hp))
"""

[actions.attack]
do = """
let hit = 1d20 + actor.aim
if hit.natural == 20:
    say "{actor} lands a natural 20 on {target}!"
    target.hp -= actor.damage + actor.damage.natural
elif hit.natural > 1 and hit >= target.ac:
    target.hp -= actor.damage
else:
    say "{actor} misses {target}."
    fail
succeed
"""

[metrics]
won = "sides.monsters.standing == 0"
'''


def settings(script, changes=None, **actions):
    """Each of the `actions` is its script, and takes `n`."""
    own = {f"actions.{name}": {"takes": {"n": 0}, "do": do} for name, do in actions.items()}
    return {"schedule": script, **own, **(changes or {})}


def rules_with(script, changes=None, **actions):
    return rules_of(CAST, settings(script, changes, **actions))


def played(script, changes=None, answers=(), choices=None, **actions):
    """The table after one day."""
    table = Table(rules_with(script, changes, **actions))
    table.play_days(answers=answers, choices=choices)
    return table


def odds_of(script, changes=None, **actions):
    """The exact distribution of `counters.out`."""
    solved = sim.solve(scenario(CAST, settings(script, changes, **actions)))
    assert solved.exact
    return solved.metrics["counters.out"].distribution
