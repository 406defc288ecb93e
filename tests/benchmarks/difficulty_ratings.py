"""Fifth edition's published difficulty ratings beside simulated outcomes, for the findings.

The thresholds and multipliers are those of the 2014 Basic Rules.
"""

from bisect import bisect_right
from collections import defaultdict
from importlib.resources import files
from itertools import product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from measuring import row

from forklore import scenarios, sim
from forklore.scenarios.sources import parse

THRESHOLDS = {
    1: (25, 50, 75, 100),
    3: (75, 150, 225, 400),
    5: (250, 500, 750, 1100),
    8: (450, 900, 1400, 2100),
    11: (800, 1600, 2400, 3600),
}
"""For one hero of each level: easy, medium, hard and deadly."""
MULTIPLIERS = {1: 1, 2: 1.5, 4: 2, 8: 2.5}
"""For each number of monsters."""
RATINGS = ("Easy", "Medium", "Hard", "Deadly, to 1.5 times", "1.5 to 2 times", "2 to 3 times")
PARTY = ("fighter", "rogue", "cleric", "wizard")
RUTHLESS = {"numbers.monsters_focus": 1, "numbers.finish_off": 0.5}
RUNS, KINDS_A_GAME = 500, 6

STAGE = '''
[counters.drawn]

[actions.stage]
takes = { level = 1, kind = 1, size = 1 }
do = """
for x in sides.party:
    repeat args.level - 1: x.level_up()
long_rest()
let seen = 0
for x in sides.monsters if x.encounter == args.kind:
    seen += 1
    if seen > args.size: x.put_out()
fight(encounter = args.kind)
"""
'''


class Encounter(NamedTuple):
    level: int
    kind: str
    size: int
    rating: str


def encounters():
    """Each that is at least easy, and under three times the deadly threshold."""
    monsters = parse(Path(files("forklore.scenarios"), "built_in/to_include/5e/monsters.toml"))
    for (kind, monster), level, size in product(
        monsters["templates"].items(), THRESHOLDS, MULTIPLIERS
    ):
        *lower, deadly = THRESHOLDS[level]
        steps = (*lower, *(deadly * times for times in (1, 1.5, 2, 3)))
        passed = bisect_right(steps, monster["stats"]["xp"] * size * MULTIPLIERS[size] / len(PARTY))
        if 0 < passed < len(steps):
            yield Encounter(level, kind, size, RATINGS[passed - 1])


def game_of(some):
    """Each run draws one of these encounters, so that they share one compilation."""
    kinds = list(dict.fromkeys(one.kind for one in some))
    lines = ['include = ["5e"]', 'schedule = """', f"counters.drawn = 1d{len(some)}"]
    for number, (level, kind, size, _) in enumerate(some, 1):
        call = f"stage(level = {level}, kind = {kinds.index(kind) + 1}, size = {size})"
        lines.append(f"if counters.drawn == {number}: {call}")
    lines += ['"""', "[characters]", *(f'{one} = {{ like = "{one}", level = 1 }}' for one in PARTY)]
    for number, kind in enumerate(kinds, 1):
        most = max(one.size for one in some if one.kind == kind)
        stats = f"{{ encounter = {number} }}"
        lines.append(f'{kind} = {{ like = "{kind}", count = {most}, stats = {stats} }}')
    with TemporaryDirectory() as folder:
        path = Path(folder, "encounters.toml")
        path.write_text("\n".join([*lines, STAGE]), "utf-8")
        return scenarios.load(path)


def outcomes(some, game, settings):
    found = sim.simulate(
        game, runs=RUNS * len(some), by="counters.drawn", settings=settings, workers=1
    )
    for group in found.groups:
        metrics = group.metrics
        yield (
            some[group.value - 1],
            {
                "lost": 1 - metrics["won"].mean,
                "death": metrics["any_death"].mean,
                "down": 1 - metrics["knockouts"].counts.get(0, 0) / group.runs,
                "hurt": 1 - metrics["hp_left"].mean,
            },
        )


def grouped(found, key):
    groups = defaultdict(list)
    for encounter, figures in found.items():
        groups[key(encounter)].append(figures)
    return groups


def average(some, figure):
    return f"{mean(one[figure] for one in some):.1%}" if some else ""


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def report(usual, ruthless):
    plain, cruel = (grouped(found, lambda one: one.rating) for found in (usual, ruthless))
    figures = ("Hit points lost", "Someone drops", "Someone dies", "Defeat")
    heading("Rating", "Encounters", *figures, "A death, least to most", "A death, if ruthless")
    for rating in RATINGS:
        some = plain[rating]
        deaths = [one["death"] for one in some]
        means = (average(some, figure) for figure in ("hurt", "down", "death", "lost"))
        spread = f"{min(deaths):.0%} to {max(deaths):.0%}"
        row(rating, str(len(some)), *means, spread, average(cruel[rating], "death"))
    for name, values in (("level", THRESHOLDS), ("size", MULTIPLIERS)):
        groups = grouped(usual, lambda one, name=name: (one.rating, getattr(one, name)))
        heading(f"A death, by {name} (encounters)", *map(str, values))
        for rating in RATINGS[2:]:
            cells = (groups[rating, value] for value in values)
            row(rating, *(f"{average(some, 'death')} ({len(some)})" for some in cells))
    heading("Rating", "Level", "Monsters", "Someone dies")
    for one in sorted(usual, key=lambda one: (RATINGS.index(one.rating), usual[one]["death"])):
        row(one.rating, str(one.level), f"{one.size} {one.kind}", average([usual[one]], "death"))


if __name__ == "__main__":
    every, usual, ruthless = list(encounters()), {}, {}
    kinds = list(dict.fromkeys(one.kind for one in every))
    for first in range(0, len(kinds), KINDS_A_GAME):
        some = [one for one in every if one.kind in kinds[first : first + KINDS_A_GAME]]
        game = game_of(some)
        usual.update(outcomes(some, game, {}))
        ruthless.update(outcomes(some, game, RUTHLESS))
    report(usual, ruthless)
