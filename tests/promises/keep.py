"""Keep files of today's release, which every later one must open. Run it once for each release.

It adds what the release's folder lacks, and never writes a kept file again.
"""

import gzip
import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from forklore import scenarios, sim
from forklore.cli.importers.import_file import import_file
from forklore.cli.importers.rows import Options
from forklore.events.storage.schema import FORMAT_VERSION
from forklore.events.storage.store import Store
from forklore.sim.engine.loading.clock_system import clock_system
from forklore.sim.systems import BUILT_IN

HERE = Path(__file__).parent
RELEASE = version("forklore")

GAMES = [*HERE.glob("games/*.toml"), *HERE.glob(f"games/release_{RELEASE}/*.toml")]
"""What the built-ins leave out. Those in a release's own folder are not for later ones to take."""

FUTURES = {"at": 1, "runs": 8, "seed": 1, "workers": 1}

SCENARIO = """\
title = "Les Égarés"
until = "trackers.plan.resolved"
days = 30

[characters.ana]
name = "Aña"
powers = ["pyrokinesis"]
stats = { boldly = 2, carefully = 1 }

[characters.bo]

[mutation]
[favours]

[counters.loot]

[trackers.plan]
every = 3

[decks.tricks]
cards = [{ name = "the Mirror", copies = 3, do = "counters.loot += 2" }, "Dud"]

[tables.weather]
file = "weather.md"

[[schedule]]
action = "change"
counter = "loot"
by = "d4"

[[schedule]]
action = "forage"
actor = "bo"

[actions.forage]
do = '''
let pool = 3d6
choose nerve:
    option push:
        reroll d in pool if d < 3
    option rest by 1:
        take_cards(deck = "tricks")
for trick in actor.hand:
    play_card(card = trick)
counters.loot += pool.count(6)
say "{actor} brings {pool} berries."
'''

[[strategy]]
choice = "forage.nerve"
rules = [{ take = "push", when = "pool < 11" }]

[variants.brief]
days = 5

[balance.it_ends]
metric = "finished"
min = 0.9
"""

WEATHER = "| d4 | Result |\n|---|---|\n| 1-3 | Rain |\n| 4 | Fog |\n"
ROLLS = HERE.parent / "cli" / "importers" / "files" / "roll20.html"


def foundry_roll(number, who, face, **more):
    die = {"class": "Die", "faces": 20, "results": [{"result": face, "active": True}]}
    roll = {"formula": "1d20+2", "total": face + 2, "terms": [die]}
    message = {"_id": f"m{number}", "timestamp": 1_770_000_000_000 + number, "rolls": [roll]}
    return json.dumps({**message, "user": who, "speaker": {"alias": who}, **more}) + "\n"


SECRET_ROLLS = (
    foundry_roll(1, "Ana", 7, flavor="Perception", whisper=[])
    + foundry_roll(2, "The Spy", 19, flavor="Stealth: under the bed", blind=True, whisper=["gm"])
    + foundry_roll(3, "Ana", 3, flavor="Sleight of hand", whisper=["gm"])
)


def worlds(db):
    """Each branch, with its world at the end and in the middle, and the events that it has."""
    return {
        branch.name: {
            "parent": branch.parent,
            "events": branch.events,
            "at": {
                str(seq): sim.show(db, branch=branch.name, at=seq).state
                for seq in (branch.events // 2, branch.events)
            },
        }
        for branch in sim.branches(db)
    }


def a_tables_campaign(scenario, db):
    """A little of everything that a file can hold."""
    sim.start(scenario, db, seed=1)
    sim.record(db, "mark", {"label": "première"})
    sim.record(db, "raise-intensity", {"actor": "ana"})
    sim.record(db, "check", {"actor": "ana", "stat": "boldly", "difficulty": 8}, dice=[7])
    sim.record(db, "issue-iou", {"actor": "ana", "target": "bo", "face": 30})
    sim.record(db, "draw")
    sim.record(db, "note", {"text": 'A slip, "taken back"'})
    sim.undo(db)
    sim.record(db, "end-day", {"days": 4})
    sim.record(db, "add-character", {"id": "cy"})
    sim.record(db, "add-counter", {"id": "stress", "per": "character", "max": 9})
    sim.record(db, "change-stat", {"actor": "ana", "stat": "boldly", "by": 1})
    sim.record(db, "guest-roll", {"who": "Goblin", "expression": "2d6+2"}, dice=["total:9"])
    sim.record(db, "player", {"name": "Sam", "aliases": "Aña, Goblin"})
    sim.record(db, "forage", {"actor": "bo"}, dice=[1, 2, 6])
    check = next(sim.log(db, type="dice.rolled")).seq
    sim.amend(db, {check: 9})
    sim.fork(db, "unlucky", answers={check: 3}, stop=True)
    sim.fork(db, "played-on", settings={"days": 12}, seed=2)
    sim.resume(db, branch="played-on")
    import_file(ROLLS, db, Options(chat=True))
    with Store.open(db) as store:
        store.rename("unlucky", "cursed")
        store.put_away("played-on")


def by_hand(scenario, db):
    """Loops with a person's dice, recorded and then played, and a correction within each."""
    sim.start(scenario, db, seed=1)
    sim.record(db, "volley", {"actor": "ana"}, dice=[8, 7, 6])
    sim.record(db, "volley", {"actor": "ana"}, dice=[1, 2, 3])
    sim.record(db, "volley", {"actor": "bo"}, dice=[4])
    typed = "15\n8\n16\n1\n18\n2\n3\n\nquit\n"
    play = [Path(sys.executable).with_name("forklore"), "play", db]
    subprocess.run(play, input=typed, text=True, capture_output=True, check=True)
    rolls = [one.seq for one in sim.log(db, type="dice.rolled")]
    sim.fork(db, "dropped", drop=[2])
    sim.amend(db, {rolls[9]: 2})
    sim.amend(db, {rolls[1]: 5})
    sim.amend(db, {2: {"actor": "bo"}})


def at_a_table(scenario, db):
    """What only people do, and rolls that were not for everyone's eyes."""
    sim.start(scenario, db, seed=1)
    sim.record(db, "add-tracker", {"id": "coup", "sides": 12})
    sim.record(db, "end-day", {"days": 12})
    db.with_name("messages.db").write_text(SECRET_ROLLS, "utf-8")
    import_file(db.with_name("messages.db"), db, Options())
    sim.record(db, "rolled-openly", {"aliases": "Ana"})
    sim.record(db, "low-is-lucky", {"dice": "d100"})


def with_new_things(scenario, db):
    """Each kind of change makes something by a dotted path. Only the first can make a counter."""
    sim.run(scenario.changed({"counters.bonsu.start": 50}), seed=1, db=db)
    sim.fork(db, "typo", at="day:2", settings={"characters.ghost.count": 0}, stop=True)
    sim.record(db, "set", {"characters.squire.count": 0}, branch="typo")
    sim.resume(db, branch="typo", settings={"characters.fighter.stats.acc": 3})
    more = {"characters.fihgter.count": 0, "characters.fihgter.stats.ac": 25}
    sim.fork(db, "crowd", at="day:2", settings={**more, "decks.fate.cards": 5})


def by_seed(scenario, db):
    sim.run(scenario, seed=1, db=db)


PLAYS = {"volley": by_hand, "table": at_a_table, "new-by-path": with_new_things}


def keep_game(file, folder):
    """Its campaign, with the metrics of each branch and of some other futures, and its baseline."""
    scenario = scenarios.load(file)
    with TemporaryDirectory() as scratch:
        db = Path(scratch, "campaign.db")
        PLAYS.get(file.stem, by_seed)(scenario, db)
        kept = {"export": list(sim.export(db)), "worlds": worlds(db)}
        kept["metrics"] = {name: sim.show(db, branch=name).metrics for name in kept["worlds"]}
        if file.stem != "table":
            futures = sim.simulate(db, **FUTURES).metrics
            kept["futures"] = {name: one and one.mean for name, one in futures.items()}
    if file.parent.name != "games" or file.stem in ("day", "all", "d66"):
        shutil.copy(file, folder)
        baseline = scenarios.baseline_of(folder / file.name)
        sim.check(scenario, baseline=baseline, update=True, runs=20, workers=1)
    (folder / f"{file.stem}.json.gz").write_bytes(gzip.compress(as_json(kept), mtime=0))


def vocabulary():
    """Every type of event, with its version, and every stage, that this release can write."""
    systems = [clock_system, *(BUILT_IN[name] for name in BUILT_IN)]
    kinds = {kind for system in systems for kind in system.events}
    return {
        "events": sorted({f"{kind.event_type} {kind.event_version}" for kind in kinds}),
        "stages": sorted({stage for system in systems for stage in system.stages}),
    }


def keep(folder):
    if not folder.exists():
        keep_campaign(folder)
        keep_built_ins(folder)
    games = folder / "games"
    games.mkdir(exist_ok=True)
    for file in GAMES:
        if not (games / f"{file.stem}.json.gz").exists():
            keep_game(file, games)
    if not (folder / "vocabulary.json").exists():
        (folder / "vocabulary.json").write_bytes(as_json(vocabulary(), indent=1))


def keep_campaign(folder):
    folder.mkdir()
    (folder / "scenario.toml").write_text(SCENARIO, "utf-8")
    (folder / "weather.md").write_text(WEATHER, "utf-8")
    scenario = scenarios.load(folder / "scenario.toml")
    sim.check(
        scenario, baseline=scenarios.baseline_of(folder / "scenario.toml"), update=True, runs=200
    )
    a_tables_campaign(scenario, folder / "campaign.db")
    (folder / "export.jsonl").write_bytes("".join(sim.export(folder / "campaign.db")).encode())
    (folder / "worlds.json").write_bytes(as_json(worlds(folder / "campaign.db"), indent=1))


def keep_built_ins(folder):
    """Between them, they have every system's settings, and most of its events."""
    (folder / "built_in").mkdir()
    (folder / "scratch").mkdir()
    for name in scenarios.built_ins():
        db = folder / "scratch" / f"{name}.db"
        sim.run(shortened(scenarios.load(name)), seed=1, db=db)
        kept = {"export": list(sim.export(db)), "worlds": worlds(db)}
        (folder / "built_in" / f"{name}.json.gz").write_bytes(gzip.compress(as_json(kept), mtime=0))
    shutil.rmtree(folder / "scratch")


def shortened(scenario):
    days = sim.run(scenario, seed=1).metrics["days"]
    return scenario.changed({"days": 20}) if days > 20 else scenario


def as_json(data, indent=None):
    return json.dumps(data, ensure_ascii=False, indent=indent).encode() + b"\n"


if __name__ == "__main__":
    keep(HERE / f"format_{FORMAT_VERSION}_release_{RELEASE}")
