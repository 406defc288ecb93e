"""What can be wrong with the powers, and with who holds them."""

from collections.abc import Iterator
from itertools import combinations

from forklore.sim.dice.syntax import walk
from forklore.sim.engine.kit import Problem, Rulebook, Rules, suggest
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.mechanics.mutation.rules import abilities
from forklore.sim.systems.mechanics.mutation.settings import SIDES, AnyCase
from forklore.sim.systems.mechanics.mutation.state import known_stats, mutants, mutation


@mutation.checks
def _check(rules: Rules) -> Iterator[Problem]:
    yield from _check_powers(rules)
    yield from _check_holders(rules)
    yield from _check_abilities(rules)


def _check_abilities(rules: Rules) -> Iterator[Problem]:
    """A misspelt one in `actor.abilities.has(...)` would never be found."""
    known = [one for power in mutation.settings(rules).powers.values() for one in power.abilities]
    bodies = {place: one.program.body for place, one in rules.scripts.items() if one.program}
    bodies |= {place: (one.form,) for place, one in rules.formulas.items() if hasattr(one, "form")}
    for place, body in bodies.items():
        for node in (node for part in body for node in walk(part)):
            match node:
                case form.Has(form.Read(fact=fact), form.Constant(value=name)):
                    if fact.read is abilities and name not in known:
                        yield Problem(place, f"there is no ability '{name}'{suggest(name, known)}")


def _check_powers(rules: Rules) -> Iterator[Problem]:
    # Other systems' stats are known by their traits, which may have a prefix.
    stats = AnyCase(
        [*known_stats(rules), *(t.rpartition(".")[2] for t in Rulebook.of(rules).names.traits)]
    )
    held = {power for sheet in mutants.all(rules).values() for power in sheet.powers}
    for key, power in mutation.settings(rules).powers.items():
        place = f"mutation.powers.{key}"
        for side, stat in (("helps", power.helps), ("hinders", power.hinders)):
            if not stat:
                yield Problem(place, f"'{side}' is missing")
            elif key in held and stat not in stats:
                cause = f"no character has the stat '{stat}', nor is it in mutation.stats"
                yield Problem(f"{place}.{side}", f"{cause}{suggest(stat, stats)}")
        if power.helps and power.helps == power.hinders:
            yield Problem(place, f"a power cannot both help and hinder '{power.helps}'")
        for ability, rank in power.abilities.items():
            if not 0 <= rank <= SIDES:
                cause = f"must be from 0 to {SIDES}, not {rank}"
                yield Problem(f"{place}.abilities.{ability}", cause)


def _check_holders(rules: Rules) -> Iterator[Problem]:
    powers = mutation.settings(rules).powers
    for kind, sheet in mutants.all(rules).items():
        place = f"characters.{kind}.powers"
        for key in sheet.powers:
            if key not in powers:
                yield Problem(place, f"there is no power '{key}'{suggest(key, powers)}")
        for one, other in combinations([key for key in sheet.powers if key in powers], 2):
            stats = powers[one].helps, powers[one].hinders
            shared = [stat for stat in stats if stat and powers[other].effect_on(stat)]
            if one == other:
                yield Problem(place, f"'{one}' is there twice")
            elif shared:
                cause = f"{one} and {other} clash: powers may share no stat, and both bend"
                yield Problem(place, f"{cause} {shared[0]}")
