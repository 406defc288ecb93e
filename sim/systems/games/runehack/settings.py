"""The `[runehack]` table: courses and their terrain, diets and components, and the core numbers."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar, get_args

from attrs import frozen

from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.kit import (
    MAX_DAYS,
    REQUIRED,
    Formula,
    PlainFormula,
    Script,
    setting,
    suggest,
)

T = TypeVar("T")
MAX_TURNS = 1000
Attribute: TypeAlias = Literal["might", "agility", "training", "comprehension", "hunch"]
Pillar: TypeAlias = Literal["core", "freerunning", "hacking"]
Style: TypeAlias = Literal["reliable", "reckless"]
Activity: TypeAlias = Literal["sleep", "work", "mission", "research", "social"]
Ability: TypeAlias = Literal["darkvision", "tremorsense", "flight", "climbing", "swimming"]
PILLARS: tuple[Pillar, ...] = get_args(Pillar)


class HouseList(dict[str, T], Custom):
    """A house list, which a scenario can add to or alter without restating it.

    `house` is written as a scenario would have it, and `table` is the type that it reads as.
    """

    house: ClassVar[Mapping[str, Mapping[str, object]]]
    table: ClassVar[object]

    @classmethod
    def of_data(cls, data: Any) -> Self:
        if isinstance(data, Mapping):
            data = {**cls.house} | {
                key: {**cls.house.get(key, {}), **own} if isinstance(own, Mapping) else own
                for key, own in data.items()
            }
        found = cls(structure(cls.table, data))
        found.data = dict(found)
        return found

    def settle(self, place: str, binder: Binder) -> None:
        binder.settle(self.table, self.data, place)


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


@frozen
class Perk:
    """What a goblin's diet or a runebot's component gives."""

    grants: tuple[Ability, ...] = setting(
        [], "any of darkvision, tremorsense, flight, climbing and swimming"
    )
    advantage: tuple[Attribute, ...] = setting([], "the attributes that it gives advantage on")
    acts: int = setting(0, "more acts each turn", min=0, max=10)


_DIETS = {
    "gecko": {"grants": ["climbing"]},
    "eel": {"grants": ["swimming"]},
    "owl": {"grants": ["darkvision"]},
    "mole": {"grants": ["tremorsense"]},
    "ox": {"advantage": ["might"]},
    "hare": {"advantage": ["agility"]},
}

_COMPONENTS: dict[str, dict[str, object]] = {
    "night_lens": {"grants": ["darkvision"]},
    "grapnel": {"grants": ["climbing"]},
    "pistons": {"advantage": ["might"]},
    "coprocessor": {"advantage": ["comprehension"]},
    "rotors": {"grants": ["flight"]},
    "overclock": {"acts": 1},
}


class Diets(HouseList[Perk]):
    house, table = _DIETS, dict[str, Perk]


class Components(HouseList[Perk]):
    house, table = _COMPONENTS, dict[str, Perk]


@frozen
class Height:
    roll: Formula = setting("3d6", "what a tiny character rolls for Might and Agility")
    min: int = setting(4, "the least Height", min=0, max=100)
    max: int = setting(17, "the greatest Height", min=0, max=100)
    fewer_acts: int = setting(1, "how many acts a tiny character loses", min=0, max=20)


@frozen
class SpeciesRules:
    boost: int = setting(1, "what a human or an orc adds to one attribute", min=0, max=100)
    dwarf_range: int = setting(1, "how many areas away tremorsense reaches", min=0, max=100)
    elf_activities: int = setting(1, "an elf's extra activities each day", min=0, max=100)
    fairy_dashes: int = setting(1, "a fairy's acts each turn that move twice", min=0, max=20)
    goblin_days: int = setting(7, "days that a diet takes to give its trait", min=1, max=MAX_DAYS)
    orc_strides: int = setting(1, "an orc's extra acts, for moving only", min=0, max=20)
    orc_beyond: int = setting(2, "how far past the limit one orc attribute grows", min=0, max=100)
    runebot_components: int = setting(1, "a runebot's components at level 1", min=0, max=100)
    runebot_levels: int = setting(2, "levels for each further component", min=1, max=1000)
    runebot_days: int = setting(3, "days that a new body takes", min=1, max=MAX_DAYS)


@frozen
class Activities:
    per_day: int = setting(6, "how many activities fit in a day", min=0, max=100)
    sleep: Script = setting([], "what sleeping does")
    work: Script = setting([], "what working does")
    mission: Script = setting([], "what going on a mission does")
    research: Script = setting([], "what research does")
    social: Script = setting([], "what a social call does")


@frozen
class Hacking:
    on: bool = setting(True, "false switches this pillar off")
    attribute: Attribute = setting("comprehension", "what a hack's checks are made with")
    layers: int = setting(3, "the checks that must pass", min=1, max=1000)
    alarms: int = setting(3, "the failed checks that lock the hacker out", min=1, max=1000)
    turns: int = setting(2, "the turns that a hack may take", min=1, max=MAX_TURNS)


@frozen
class PowerStats:
    """A power bends the Reckless rolls of an attribute as it would those of this stat."""

    might: str = setting("forcefully", "the stat that Might counts as, for powers")
    agility: str = setting("quickly", "the stat that Agility counts as, for powers")
    training: str = setting("carefully", "the stat that Training counts as, for powers")
    comprehension: str = setting("cleverly", "the stat that Comprehension counts as, for powers")
    hunch: str = setting("boldly", "the stat that Hunch counts as, for powers")


@frozen
class Runehack:
    reliable: Formula = setting("2d6", "the Reliable dice")
    reckless: Formula = setting("d12", "the Reckless die; powers bend only a d12")
    ties_pass: bool = setting(False, "a total equal to the difficulty passes")
    attribute_max: int = setting(4, "the highest that an attribute goes", min=0, max=100)
    acts: int = setting(3, "how many acts fit in a turn", min=1, max=20)
    height: Height = setting({}, "tiny characters")
    species: SpeciesRules = setting({}, "the numbers in the species' traits")
    diets: Diets = setting({}, "what a goblin can eat, and what it gives")
    components: Components = setting({}, "what a runebot can be fitted with")
    activities: Activities = setting({}, "how a day is spent")
    freerunning: Freerunning = setting({}, "the freerunning pillar")
    hacking: Hacking = setting({}, "the hacking pillar")
    power_stats: PowerStats = setting({}, "which powers bend which attributes")

    @property
    def pillars(self) -> list[Pillar]:
        """Those that are switched on."""
        return [one for one in PILLARS if one == "core" or getattr(self, one).on]
