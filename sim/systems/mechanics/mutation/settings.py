"""The `[mutation]` table, the three published powers, and the keys that characters gain."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, TypeAlias

from attrs import frozen

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.kit import FrozenMap, Given, SettingFormula, setting

SIDES = 12
AFTERIMAGE = "afterimage"
Effect: TypeAlias = Literal["helped", "hindered"]
Rule: TypeAlias = Literal["table", "reroll", "mirrored"]
Policy: TypeAlias = Literal["never", "poor-odds", "always"]


@frozen
class Power:
    name: str = setting("", "what the story calls it; by default, its key")
    helps: str = setting("", "the stat that it helps, of this system or another")
    hinders: str = setting("", "the stat that it hinders")
    abilities: dict[str, int] = setting({}, "the Intensity that this ability needs")

    def effect_on(self, stat: str) -> Effect | None:
        if stat == self.helps:
            return "helped"
        return "hindered" if stat == self.hinders else None

    def grants(self, ability: str | None, intensity: int) -> bool:
        return ability in self.abilities and intensity >= self.abilities[ability]

    def over(self, base: "Power") -> "Power":
        """This power, with `base` filling in what it leaves out, and its names in lower case."""
        abilities = {fold(ability): rank for ability, rank in self.abilities.items()}
        return Power(
            name=self.name or base.name,
            helps=fold(self.helps or base.helps),
            hinders=fold(self.hinders or base.hinders),
            abilities=FrozenMap(base.abilities | abilities),
        )


def _power(helps: str = "", hinders: str = "", abilities: str = "") -> Power:
    ranks = {ability: 2 * at for at, ability in enumerate(abilities.split(), 1)}
    return Power(name="", helps=helps, hinders=hinders, abilities=FrozenMap(ranks))


BLANK = _power()

PUBLISHED = {
    "pyrokinesis": _power(
        helps="boldly",
        hinders="carefully",
        abilities="burning_fists thrown_fire fire_breath flight burning_skin body_alight",
    ),
    "teleportation": _power(
        helps="quickly",
        hinders="boldly",
        abilities=f"short_stride near_jump far_jump endless_jump picture_jump {AFTERIMAGE}",
    ),
    "omniglot": _power(
        helps="cleverly",
        hinders="quickly",
        abilities="understanding fluency body_language animal_speech programming prediction",
    ),
}


class Growth(SettingFormula):
    reads = FrozenMap(
        actor=Given.someone("whose power it is"),
        power=Given.text("the power's key", lambda rules: rules.settings["mutation"].powers),
        intensity=Given("how high it went today"),
        minimum=Given("its minimum until now"),
    )


@frozen
class Mutation:
    rule: Rule = setting("table", "how Intensity bends the die: table, reroll or mirrored")
    policy: Policy = setting("never", "when Intensity is raised: never, poor-odds or always")
    poor_odds: Fraction = setting(
        "0.5", "under poor-odds, a chance below this is worth raising Intensity for", min=0, max=1
    )
    good_odds: Fraction = setting(
        "0.75", "under poor-odds, Intensity is raised until the chance is this good", min=0, max=1
    )
    stats: tuple[str, ...] = setting(
        ["boldly", "quietly", "forcefully", "cleverly", "quickly", "carefully"],
        "the stats that can be checked, beside any that a character lists",
    )
    difficulty: int = setting(8, "the difficulty of a check that names none")
    ties_pass: bool = setting(False, "a check that equals the difficulty passes")
    ability_bonus: int = setting(3, "what a challenge adds for an ability that it rewards")
    afterimage: Fraction = setting("0.5", "the share of hits that miss an afterimage", min=0, max=1)
    start: int = setting(
        0, "every power's first Intensity and minimum", min=0, max=SIDES, starting=True
    )
    raise_by: int = setting(2, "how far one raise takes Intensity", min=1, max=SIDES)
    max_intensity: int = setting(12, "how high Intensity can go", min=0, max=SIDES)
    minimum_growth: int | Growth = setting(
        2, "how much a minimum grows after a day spent above it; or a formula", min=0, max=SIDES
    )
    powers: dict[str, Power] = setting({}, "powers of your own, or changes to the published ones")

    def __attrs_post_init__(self) -> None:
        if self.start > self.max_intensity:
            raise ValueError(f"start must be at most max_intensity, {self.max_intensity}")
        # The published powers are filled in, so that they are listed and logged like any other.
        given = PUBLISHED | {fold(key): power for key, power in self.powers.items()}
        powers = {key: power.over(PUBLISHED.get(key, BLANK)) for key, power in given.items()}
        object.__setattr__(self, "powers", FrozenMap(powers))


@frozen
class Mutant:
    powers: tuple[str, ...] = setting([], "the powers that they hold; no two may share a stat")
    power_policy: Policy | None = setting(
        None, "when they raise Intensity; by default, mutation.policy"
    )

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "powers", tuple(map(fold, self.powers)))


class AnyCase(list[str]):
    """Names that may be written in any letter case."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(dict.fromkeys(map(fold, names)))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(fold(str(name)))
