"""The built-in rule systems. A new one is a package with a `SYSTEM`, and a line here."""

from forklore.sim.engine.catalogue import Catalogue

# Each is named for its table. They start, and play what is due of them, in this order.
_SYSTEMS = (
    "characters",
    "basics",
    "counters",
    "actions",
    "mutation",
    "decks",
    "tables",
    "favours",
    "dgrpg",
    "runehack",
    "opposed",
    "gatherings",
    "d6",
    "shells",
    "monty_hall",
    "roulette",
    "knuckles",
    "wishstone",
    "heckarpg",
    "missions",
    "trackers",
)

BUILT_IN = Catalogue(
    {name: f"{__name__}.{name}" for name in _SYSTEMS},
    always=("characters", "basics", "counters", "decks", "tables"),
)
