"""Reading stat blocks, and what a bestiary of 500 adds to the start of a fight. Run it with `make bench`."""

import tempfile
from pathlib import Path

from measuring import command, row, seconds

CREATURE = '''
[templates.beast_{n}]
like = "creature"
name = "Beast {n}"
stats = {{ ac = {ac}, max_hp = {hp}, might = {might}, guard = 1, wits = 0, pace = 3, bite = "1d{die} + 2" }}

[templates.beast_{n}.actions.turn]
do = """
let foe = first(x in actor.enemies)
if 1d20 + actor.might + {might} >= foe.ac + foe.guard:
    actor.hurt(target = foe, amount = actor.bite + actor.wits)
"""

[templates.beast_{n}.actions.flee]
do = "actor.hp += actor.pace / {die}"

[templates.beast_{n}.rules.thick_hide]
before = "hurt"
role = "target"
when = "args.amount > {might}"
do = "args.amount -= 1"

[templates.beast_{n}.rules.frenzy]
after = "hurt"
when = "1d6 == 6"
do = "target.hp -= {might}"
'''

FIGHT = '''include = ["{bestiary}"]
until = "sides.left.standing == 0 or sides.right.standing == 0"
schedule = """
for x in everyone if x.standing and any(foe in x.enemies):
    x.turn()
"""
templates.creature = {{}}
counters.hp = {{ per = "character", start = "actor.max_hp" }}
characters.one = {{ like = "beast_1", side = "left" }}
characters.two = {{ like = "beast_2", side = "right" }}

[actions.hurt]
takes = {{ amount = 0 }}
do = """
target.hp -= args.amount
if target.hp <= 0:
    target.kill()
"""
'''


def fight(folder, creatures):
    beasts = (
        CREATURE.format(n=n, ac=10 + n % 8, hp=20 + n % 50, might=1 + n % 5, die=4 + 2 * (n % 4))
        for n in range(1, creatures + 1)
    )
    (folder / f"bestiary-{creatures}.toml").write_text("".join(beasts))
    path = folder / f"fight-{creatures}.toml"
    path.write_text(FIGHT.format(bestiary=f"bestiary-{creatures}.toml"))
    return path


def start_up(folder):
    few, many = fight(folder, 2), fight(folder, 500)
    for words in (("run", "--seed", 1), ("simulate", "--runs", 100, "--workers", 1)):
        small, large = seconds(
            *(lambda _, path=path, words=words: command(*words, path) for path in (few, many))
        )
        row(
            f"`{words[0]}`, for two creatures of a bestiary of 500",
            f"{large - small:.2f} s more ({large:.2f} s)",
            "at most 0.5 s more",
            met=large - small <= 0.5,
        )


def reading(folder):
    block = (Path(__file__).parents[1] / "scenarios/stat_blocks/samples/2014.txt").read_text(
        "utf-8"
    )
    book = folder / "book.txt"
    book.write_text(
        "".join(block.replace("FEN STALKER", f"Fen {n} Stalker") for n in range(400)), "utf-8"
    )
    (taken,) = seconds(lambda n: command("bestiary", book, "--out", folder / f"book-{n}.toml"))
    row("`bestiary`, for 400 pasted blocks", f"{taken:.1f} s", "under 5 s", met=taken < 5)


if __name__ == "__main__":
    print("\n| Work | Found | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory(dir=".") as name:
        start_up(Path(name))
        reading(Path(name))
