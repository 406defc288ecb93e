"""What one row of a sheet says was rolled."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from forklore.cli.importers.formulas import (
    Term,
    from_total,
    keeping,
    sides_in,
    sum_of,
    terms_in,
    without_labels,
)
from forklore.cli.importers.rows import USUAL_DIE, Die, Options, Roll
from forklore.cli.importers.sheets.cells import (
    Unreadable,
    kept_by_tick,
    kept_in,
    naturals_in,
    total_in,
    whole,
)
from forklore.events.errors import ForkloreError
from forklore.sim.systems.blocks.basics.imported import Kept

_NOT_A_D20 = re.compile(
    r"damage|heal|hit di[ec]|hit points|percent|d100|other|unknown", re.IGNORECASE
)
_NO_TOTAL = "had no total, so the natural roll stands for it"
UNSAID = "do not say whether they had advantage; if none had, import again with --straight"


def roll_in(cells: Mapping[str, str], options: Options) -> tuple[Roll, list[str]]:
    """The roll, and what had to be assumed. It raises `Unreadable` for a row that must be skipped."""
    total, natural, guess = total_in(cells.get("total", ""))
    guesses = [guess] if guess else []
    written = naturals_in(cells.get("natural", ""))
    guesses += ["had a natural roll that is no whole number, which was left out"] * (
        written is None
    )
    faces = written or ([] if natural is None else [natural])
    if total is None and not faces:
        raise Unreadable("no whole number in its total or natural roll")
    formula, bonus = cells.get("formula", ""), whole(cells.get("modifier", ""))
    size = cells.get("sides", "")
    named = terms_in(formula) or terms_in(f"d{size}" if whole(size) else size)
    is_sum = len(faces) > 1 and total == sum(faces) + (bonus or 0)
    usual = 0 if _NOT_A_D20.search(cells.get("kind", "")) or is_sum else options.die or USUAL_DIE
    terms = named or [Term(1, usual)]
    if not faces and total is not None:
        faces = _faces_behind(total, formula, bonus, terms)
        guesses += ["had no natural roll, so it was worked out from the total"] * len(faces)

    # A formula would show advantage, and hardly a game gives it to another die than the d20.
    is_plain = options.straight or terms_in(formula) or (named and named[0].sides != 20)
    kept = _kept_face(cells, terms[0]) or ("all" if is_plain else "unknown")
    dice, unseen = _dice(faces, terms)
    if len(dice) > 1:
        if total is not None and kept not in ("highest", "lowest") and not is_sum:
            kept = _which_counted(faces, total - (bonus or 0))
        dice, kept = keeping(kept, dice), "all"
    if any(die.sides for die in dice):
        guesses += [f"had a natural roll, taken to be a d{usual}'s"] * (not named)
        guesses += [UNSAID] * (kept == "unknown")
    elif dice and terms[0].sides and terms[0].kept:
        guesses.append("had a natural roll that its die cannot show, which counts towards no luck")
    if total is None:
        total = _total(dice, terms, formula, cells.get("modifier", ""))
        is_bare = bonus is None and not formula and "total" in cells
        guesses += [_NO_TOTAL] * is_bare
    return Roll(total, formula, dice, kept, unseen), guesses


def _total(dice: Sequence[Die], terms: Sequence[Term], formula: str, modifier: str) -> int:
    """The natural roll, with what the formula adds to its dice, or else with the modifier."""
    if len(dice) > 1 and len(terms) == terms[0].dice == 1 and not any(die.dropped for die in dice):
        raise Unreadable("it has several natural rolls, and nothing says which counted")
    parts = re.findall(r"[-+]*[^-+]+", "".join(without_labels(formula).split()))
    pools = [part for part in parts if terms_in(part)]
    others = [part for part in parts if part not in pools]
    is_all_dice = len(dice) == len(sides_in(terms)) and not any(term.rules for term in terms)
    is_one_pool = len(terms) == 1 and (len(dice) == 1 or terms[0].kept)
    is_added = all(re.fullmatch(r"\+?\d*d[\w%!<>=]+", pool, re.IGNORECASE) for pool in pools)
    bonus = _sum(others) if others and pools else None
    if bonus is None and (modifier or not (others and pools)):  # as for 1d20+DEX
        written = "".join(modifier.split()).replace("−", "-").rstrip("-–")
        bonus = whole(written) or _sum([written] if written else [])
    if bonus is None or not is_added or not (is_all_dice or is_one_pool):
        raise Unreadable("it has no total, and its natural roll and formula do not give one")
    return sum(die.face for die in dice if not die.dropped) + bonus


def _sum(parts: Sequence[str]) -> int | None:
    return sum_of("".join(part if part.startswith(("+", "-")) else f"+{part}" for part in parts))


def require_likely_die(file: Path, rows: Iterable[Mapping[str, str]]) -> None:
    """Refuse unnamed dice that are hardly d20s: a d6 that is judged as one would look cursed."""
    unnamed = (
        cells
        for cells in rows
        if not (
            cells.get("sides")
            or terms_in(cells.get("formula", ""))
            or _NOT_A_D20.search(cells.get("kind", ""))
        )
    )
    faces = [face for cells in unnamed if (face := whole(cells.get("natural", "")))]
    top, over = max(faces, default=USUAL_DIE), sum(face > USUAL_DIE for face in faces)
    if (top <= 12 and (top / USUAL_DIE) ** len(faces) < 1e-4) or 4 * over > max(12, len(faces)):
        raise ForkloreError(
            f"{file} does not name its die, and its {len(faces):,} natural rolls, up to {top}, are "
            f"hardly a d{USUAL_DIE}'s; give the die's sides with --die"
        )


def _kept_face(cells: Mapping[str, str], first: Term) -> Kept | None:
    """Which face was kept, or None if the row does not say."""
    said = {kept_in(cells.get(column, "")) for column in ("total", "natural", "kind", "formula")}
    ticks: dict[str, Kept] = {
        "advantage": "highest",
        "disadvantage": "lowest",
        "vantage": "unknown",
    }
    said |= {kept_by_tick(cells[column], yes) for column, yes in ticks.items() if column in cells}
    if first.kept != "all":
        said.add(first.kept)
    said.discard(None)
    special = said - {"all"}
    if special == {"highest", "lowest"}:
        return "all"  # they cancel
    if not special and kept_in(cells.get("notes", "")):
        return "unknown"  # "advantage", "no advantage" or "gives Bo advantage"
    return "unknown" if len(special) > 1 else next(iter(special or said), None)


def _faces_behind(
    total: int | Decimal, formula: str, bonus: int | None, terms: Sequence[Term]
) -> list[int]:
    if bonus is None or re.search(r"[-+*/]", formula):
        return [die.face for die in from_total(formula, total).dice]
    is_one_face = len(terms) == 1 and terms[0].kept and 1 <= total - bonus <= terms[0].sides
    return [int(total) - bonus] if is_one_face and not total % 1 else []


def _dice(faces: Sequence[int], terms: Sequence[Term]) -> tuple[Sequence[Die], list[int]]:
    """Each face with its die, and the sides of the dice that have none."""
    sides, (first, *others) = sides_in(terms), terms
    if not faces:
        return [], sides
    if len(faces) == len(sides) and (first.kept or len(faces) > 1):
        unseen = []
    elif first.kept and len(faces) <= 2 and (len(faces) == 1 or not others):
        sides, unseen = [first.sides] * len(faces), sides_in(others)
    else:  # such as the sum of 2d6
        sides, unseen = [0] * len(faces), sides
    dice = zip(faces, sides, strict=True)
    return [Die(face, size if 1 <= face <= size else 0) for face, size in dice], unseen


def _which_counted(faces: Sequence[int], counted: int | Decimal) -> Kept:
    return "highest" if counted == max(faces) else "lowest" if counted == min(faces) else "all"
