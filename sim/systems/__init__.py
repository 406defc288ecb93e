"""The built-in rule systems. A new one is a package with a `SYSTEM`, and a line here."""

from forklore.sim.engine.loading.catalogue import Catalogue

# Each is named for its table. They start, and play what is due of them, in this order.
_SYSTEMS = (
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
)

BUILT_IN = Catalogue(
    {package.rpartition(".")[2]: f"{__name__}.{package}" for package in _SYSTEMS},
    always=("characters", "basics", "counters", "decks", "tables"),
    opened_by_people=("trackers",),
)
