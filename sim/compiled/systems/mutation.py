"""What mutation's kernel is given. Its dice and their odds come from the rules' own Python."""

from functools import cache, partial
from math import ceil, lcm

from forklore.sim.compiled.kernels.glue import Code, Kernel
from forklore.sim.compiled.kernels.records import Extended
from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.world import World
from forklore.sim.engine.kit import listed
from forklore.sim.engine.language.formulas import Stat
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.mechanics.mutation.policies import chance_of
from forklore.sim.systems.mechanics.mutation.rules import abilities, die, rolls_again, within_reach
from forklore.sim.systems.mechanics.mutation.settings import SIDES, Effect, Mutation, Power, Rule
from forklore.sim.systems.mechanics.mutation.state import intensity, minimum, mutants, mutation

_LEVELS = range(SIDES + 1)
_CERTAIN = SIDES * lcm(*_LEVELS[1:])
"""Any bent die's odds are a whole number out of this."""
_POWERLESS = {"policy": "", "levels": [], "in_words": ""}


def register(program: Program) -> None:
    rules = program.rules
    kernel = Kernel(
        program,
        mutation,
        "forklore.sim.systems.mechanics.mutation.kernel",
        {"rule": _settings(mutation.settings(rules))},
        partial(_state, program),
    )
    kernel.prepare("check", _check)
    kernel.prepare("raise-intensity", _raise_intensity)
    kernel.gauge("mutation.minimum", "_mean_minimum")
    for power in mutation.settings(rules).powers:
        for reading in ("intensity", "minimum"):
            kernel.trait(f"{power}.{reading}", "_if_held", power, reading)
    if rules.names.facts[PERSON, "abilities"].read is abilities:
        kernel.trait("abilities", "abilities")


def _settings(rule: Mutation) -> Extended:
    is_fixed = isinstance(rule.minimum_growth, int)
    reach = [within_reach(rule, now) for now in _LEVELS]
    return Extended(
        rule,
        certain=_CERTAIN,
        poor_odds=ceil(rule.poor_odds * _CERTAIN),
        good_odds=ceil(rule.good_odds * _CERTAIN),
        fixed_growth=rule.minimum_growth if is_fixed else 0,
        growth=None if is_fixed else rule.minimum_growth,
        powers={key: _power(power) for key, power in rule.powers.items()},
        plain=_die(rule.rule, None, 0),
        helped=[_die(rule.rule, "helped", level) for level in _LEVELS],
        hindered=[_die(rule.rule, "hindered", level) for level in _LEVELS],
        reach=[
            {"levels": [now, *higher], "in_words": ", ".join(map(str, higher))}
            for now, higher in enumerate(reach)
        ],
    )


def _power(power: Power) -> Extended:
    ranked = {name: {"name": name, "rank": rank} for name, rank in power.abilities.items()}
    return Extended(power, abilities=ranked, in_order=ranked.values())


@cache
def _die(rule: Rule, effect: Effect | None, level: int) -> dict[str, object]:
    sides, plus = die(rule, effect, level)
    return {
        "sides": sides,
        "plus": plus,
        "keeps_higher": effect == "helped",
        "rolls_again": [rolls_again(rule, effect, level, roll) for roll in _LEVELS],
        "odds": [int(chance_of(need, rule, effect, level) * _CERTAIN) for need in range(SIDES + 2)],
    }


def _state(program: Program, world: World) -> dict[str, object]:
    rule, sheets = mutation.settings(world), mutants.all(program.rules)
    kinds = zip(program.slots, program.kinds, strict=True)
    by_actor = {actor: sheets[kind] for actor, kind in kinds if sheets[kind].powers}
    held = sorted((actor, power) for actor, sheet in by_actor.items() for power in sheet.powers)
    levels = {
        (actor, power): {
            "actor": actor,
            "power": power,
            "rank": rank,
            "intensity": intensity(world, actor, power),
            "minimum": minimum(world, actor, power),
        }
        for rank, (actor, power) in enumerate(held)
    }
    raised = [
        (actor, power)
        for actor, own in mutation.state(world).items()
        for power, level in own.items()
        if level.intensity > level.floor(rule.start)
    ]
    if not levels.keys() >= set(raised):
        raise NotCompiled("a power was raised today that is no longer held")
    holders = {
        actor: {
            "policy": sheet.power_policy or rule.policy,
            "levels": [levels[actor, power] for power in sheet.powers],
            "in_words": listed(list(sheet.powers)),
        }
        for actor, sheet in by_actor.items()
    }
    return {
        "today": {"raised": [levels[one] for one in sorted(raised)]},
        "mutants": dict.fromkeys(program.slots, _POWERLESS) | holders,
    }


def _raise_intensity(call: ActionCall) -> dict[str, object]:
    if "power" in call.computed:
        return {"as_written": Code(call.computed["power"])}
    power = call.given("power")
    return {"power": power and fold(power), "as_written": power}


def _check(call: ActionCall) -> dict[str, object]:
    names = {key: fold(call.given(key) or "") for key in ("stat", "requires", "rewards")}
    purpose = call.given("purpose") or f"check.{names['stat']}"
    score = _score(call.scope.program, call.computed["actor"], names["stat"])
    return {**names, "score": Code(score), "purpose": purpose, "again": f"{purpose}.again"}


def _score(program: Program, actor: str, stat: str) -> str:
    """Dice or a list in its place are an error, in words that only the interpreter has."""
    written = {
        kind: value
        for kind, one in characters.settings(program.rules).items()
        for name, value in one.stats.items()
        if fold(name) == stat
    }
    unfit = [
        kind
        for kind, one in written.items()
        if not (isinstance(one, int) or (isinstance(one, Stat) and not one.rolls))
    ]
    if unfit:
        program.line(f"if {program.by_kind(unfit.__contains__, actor)}: hand_over()")
    return program.facts[PERSON, stat](actor) if len(written) > len(unfit) else "0"
