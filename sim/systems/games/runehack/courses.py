"""The `[runehack.freerunning]` table: courses of areas, and the terrain between them."""

from attrs import frozen

from forklore.sim.engine.kit import REQUIRED, PlainFormula, setting, suggest
from forklore.sim.systems.games.runehack.lists import HouseList

MAX_TURNS = 1000


@frozen
class Terrain:
    passes: PlainFormula = setting(0, "who passes it in one move; it may read actor.*")
    slowly: PlainFormula = setting(0, "who else passes it slowly; nobody else can")


_NIMBLE = "actor.runehack.agility + actor.runehack.freerunning"
_TERRAINS: dict[str, dict[str, object]] = {
    "open": {"passes": 1},
    "wall": {
        "passes": f"actor.runehack.flight or actor.runehack.climbing or {_NIMBLE} >= 3",
        "slowly": 1,
    },
    "gap": {"passes": f"actor.runehack.flight or {_NIMBLE} >= 4", "slowly": f"{_NIMBLE} >= 2"},
    "water": {"passes": "actor.runehack.flight or actor.runehack.swimming", "slowly": 1},
    "door": {"passes": "actor.runehack.might >= 3", "slowly": "not actor.runehack.tiny"},
    "vent": {"passes": "actor.runehack.tiny"},
}


class Terrains(HouseList[Terrain]):
    house, table = _TERRAINS, dict[str, Terrain]


@frozen
class Area:
    name: str = setting("", "what the story calls it; by default, its key")
    dark: bool = setting(False, "the way in is slow for those who cannot see in the dark")
    acts: int = setting(0, "acts to spend here on arriving, as on a lock", min=0, max=1000)
    lurker: int | None = setting(None, "someone lies in wait: the difficulty of noticing them")


@frozen
class Passage:
    between: tuple[str, ...] = setting(REQUIRED, "the two areas that it joins")
    terrain: str = setting("open", "what is in the way")
    one_way: bool = setting(False, "it leads only from the first area to the second")

    def __attrs_post_init__(self) -> None:
        if len(self.between) != 2 or self.between[0] == self.between[1]:
            raise ValueError("'between' must name two different areas")


@frozen
class Course:
    name: str = setting("", "what the story calls it; by default, its key")
    start: str = setting(REQUIRED, "the area where a run begins")
    goal: str = setting(REQUIRED, "the area to reach")
    turns: int = setting(3, "the turns that a run may take", min=1, max=MAX_TURNS)
    areas: dict[str, Area] = setting(REQUIRED, "an area")
    passages: tuple[Passage, ...] = setting(REQUIRED, "the ways between the areas")

    def __attrs_post_init__(self) -> None:
        ends = (area for passage in self.passages for area in passage.between)
        for area in (self.start, self.goal, *ends):
            if area not in self.areas:
                raise ValueError(f"there is no area '{area}'{suggest(area, self.areas)}")
        if self.start == self.goal:
            raise ValueError("'start' and 'goal' must be different areas")


@frozen
class Freerunning:
    on: bool = setting(True, "false switches this pillar off")
    slow_moves: int = setting(2, "the moves that it takes to pass slowly", min=1, max=100)
    ambush_acts: int = setting(2, "the acts lost to an unnoticed lurker", min=0, max=100)
    terrains: Terrains = setting({}, "a kind of passage")
    courses: dict[str, Course] = setting({}, "a course")

    def __attrs_post_init__(self) -> None:
        for key, course in self.courses.items():
            for terrain in (passage.terrain for passage in course.passages):
                if terrain not in self.terrains:
                    hint = suggest(terrain, self.terrains)
                    raise ValueError(f"the course '{key}' has an unknown terrain '{terrain}'{hint}")
