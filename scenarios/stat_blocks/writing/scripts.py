"""The lines of script that play one move."""

import re
from collections.abc import Iterable

from forklore.scenarios.stat_blocks.creature import AREA, ONE, Condition, Damage, Effect, Move

_FRIGHT = Condition("frightened", lasts=10, repeats=True)


def under(head: str, lines: list[str]) -> list[str]:
    """One simple statement follows its colon."""
    if len(lines) == 1 and not re.match("(if|for|repeat) ", lines[0]):
        return [f"{head}: {lines[0]}"]
    return [f"{head}:", *(f"    {line}" for line in lines)]


def guarded(tests: Iterable[str], lines: list[str]) -> list[str]:
    test = " and ".join(dict.fromkeys(tests))
    return under(f"if {test}", lines) if test and lines else lines


def lines_of(move: Move) -> list[str]:
    if move.strike:
        return _strike(move)
    return _power(move) if move.effects else move.lines


def on_target(move: Move) -> list[str]:
    return [re.sub(r"\bfoe\b", "target", line) for line in _effects(move.effects)]


def is_frightful(move: Move) -> bool:
    """The built-in has an action for just that."""
    (effect, *others), is_wide = move.effects or [Effect()], move.targets == AREA and not move.among
    like_it = Effect(save="wis", dc=effect.dc, conditions=[_FRIGHT], flags=["once"])
    return is_wide and not others and effect == like_it


def _label(move: Move) -> str:
    """A name is the user's text, so only its letters get into a script."""
    return '"' + " ".join(re.findall(r"[^\W_]+", move.name.lower().replace("'", "")))[:60] + '"'


def _damage(parts: list[Damage]) -> list[str]:
    keys = zip(("damage", "extra"), ("type", "extra_type"), parts, strict=False)
    return [f'{amount} = {part.dice}, {kind} = "{part.type}"' for amount, kind, part in keys]


def _strike(move: Move, aim: str = "") -> list[str]:
    strike = move.strike
    assert strike
    victim = ""
    if move.clings:
        victim = "first(x in held() if x.grappled)"
    elif move.among:
        victim = f"choose({move.among} by -x.back_rank)"
    elif strike.advantage:
        victim = f"pick_foe({'ranged = true' * strike.is_ranged})"
    is_kept = bool(strike.advantage and not aim)
    aim = aim or ("victim" if is_kept else victim)

    def blow(damage: list[Damage]) -> list[str]:
        given = [f"with = {_label(move)}", f"bonus = {strike.bonus}", *_damage(damage)]
        given += ["ranged = true"] * strike.is_ranged + ["spell = true"] * strike.is_spell
        given += [f"advantage = {strike.advantage.replace('victim', aim)}"] * bool(strike.advantage)
        given += [f"target = {aim}"] * bool(aim)
        call, after = f"attack({', '.join(given)})", _effects(move.effects)
        if move.follow_up:
            # Its own victim is called `prey`, since `foe` is taken.
            second = (re.sub(r"\bfoe\b", "prey", line) for line in _strike(move.follow_up, "FOE"))
            aimed = [line.replace("FOE", "foe") for line in second]
            after += under("if foe.prone and foe.standing", aimed)
        return [f"let foe = {call}", *under("if foe", after)] if after else [call]

    lines = blow(strike.damage)
    if strike.bloodied:
        lines = under("if 2 * actor.hp > actor.max_hp", lines)
        lines += under("else", blow(strike.bloodied))
    if is_kept:
        lines = [f"let victim = {victim}", *guarded(["victim"] * (not move.clings), lines)]
    return lines


def _power(move: Move) -> list[str]:
    if is_frightful(move):
        return [f"frighten(dc = {move.effects[0].dc})"]
    effect, *others = move.effects
    has_more = others or effect.tests or effect.grapple or effect.lines or effect.conditions[1:]
    if not (has_more or move.among or "spares" in effect.flags):
        reach = [f"targets = {move.targets}"] * (move.targets != AREA)
        return [f"blast({', '.join([f'with = {_label(move)}', *reach, *_arguments(effect)])})"]
    lines = _effects(move.effects)
    if move.targets == ONE:
        victim = f"random({move.among})" if move.among else "pick_foe(ranged = true)"
        return [f"let foe = {victim}", *under("if foe", lines)]
    among = re.sub(r"\bx\b", "foe", move.among or "x in actor.enemies")
    return under(f"for {among.replace('actor.enemies', f'area(targets = {move.targets})')}", lines)


def _effects(effects: list[Effect]) -> list[str]:
    lines: list[str] = []
    waiting: list[str] = []
    for effect in reversed(effects):
        if effect.follows:
            waiting = [*_effect(effect, []), *waiting]
        else:
            lines, waiting = [*_effect(effect, waiting), *lines], []
    return lines


def _effect(effect: Effect, following: list[str]) -> list[str]:
    effect.conditions.sort(key=lambda one: one.name == "prone")  # the first one's save is repeated
    then = [_inflict(_condition(one)) for one in effect.conditions[1:]]
    if effect.grapple:
        restrains = ", restrains = true" * effect.restrains
        then.append(f"grapple(target = foe, dc = {effect.grapple}{restrains})")
    then += [*effect.lines, *following]
    if effect.save and then:
        return guarded(effect.tests, under(f"if {_inflict(_arguments(effect))}", then))
    first = [_inflict(_arguments(effect))] if effect.damage or effect.conditions else []
    return guarded(effect.tests, [*first, *then])


def _inflict(arguments: list[str]) -> str:
    return f"inflict({', '.join(['target = foe', *arguments])})"


def _arguments(effect: Effect) -> list[str]:
    given = [f'save = "{effect.save}", dc = {effect.dc}'] * bool(effect.save)
    given += _damage(effect.damage)
    given += _condition(effect.conditions[0]) if effect.conditions else []
    return given + [f"{flag} = true" for flag in dict.fromkeys(effect.flags)]


def _condition(condition: Condition) -> list[str]:
    figures = {
        "lasts": condition.lasts,
        "repeats": "true" * condition.repeats,
        "escape": condition.escape,
    }
    return [f'condition = "{condition.name}"', *(f"{key} = {n}" for key, n in figures.items() if n)]
