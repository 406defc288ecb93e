"""The built-in rule systems. A new one is a module or a package with a `SYSTEM`, and a line here.

A small system is one module. A larger one is a package with these files, as it needs them:

    rules.py       its actions; a further chapter of the rulebook has its own file beside it
    settings.py    its table in a scenario, and the keys that it adds to characters
    events.py      what can happen
    state.py       the `System`, what it remembers, and how each event changes that
    policies.py    what characters choose when nobody chooses for them
    narration.py   each event in words
    metrics.py     what scripts, metrics, `show` and charts can read
    kernel.py      its rules once more, for the compiled engine; `sim/kernel/kit.py` says how
    validation.py  what is checked as a scenario is loaded
"""

from forklore.sim.engine.loading.catalogue import Catalogue

# Each is named for its table. They start, and play what is due of them, in this order.
_SYSTEMS = (
    "blocks.rules.conditions",
    "blocks.characters",
    "blocks.basics",
    "blocks.counters",
    "blocks.actions",
    "mechanics.mutation",
    "blocks.decks",
    "blocks.tables",
    "favours",
    "games.dgrpg",
    "games.runehack",
    "games.opposed",
    "mechanics.gatherings",
    "games.d6",
    "games.shells",
    "games.monty_hall",
    "games.roulette",
    "games.knuckles",
    "games.wishstone",
    "games.heckarpg",
    "mechanics.missions",
    "mechanics.trackers",
    "blocks.rules",
)

BUILT_IN = Catalogue(
    {package.rpartition(".")[2]: f"{__name__}.{package}" for package in _SYSTEMS},
    always=("characters", "basics", "counters", "decks", "tables"),
    opened_by_people=("trackers",),
)
