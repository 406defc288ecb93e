"""Moves that are made of others: a multiattack, or a legendary action that is a tail attack."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from re import Match
from typing import NamedTuple

from attrs import define

from forklore.scenarios.stat_blocks.creature import Move, Routine, Step
from forklore.scenarios.stat_blocks.prose.harmless import is_harmless
from forklore.scenarios.stat_blocks.prose.wording import (
    DICE,
    NotMeant,
    Sentence,
    counted,
    pattern,
    require,
)

_ONLY_ONE = (
    r"self makes {count:count} (?:melee )?attacks (?=only|but)(?:only one of which can be "
    r"(?:an?|with its)|but (?:it )?can use its) (?P<move>@\d+)(?: attack| only once)?"
)
_ASIDES = re.compile(r"^while flying |spellcasting to cast | \(level \d version\)|\([a-c]\) ")
_TAKEN_AS_SO = (
    r"^(?:if it has an? @\d+ drawn |if self is grappling a creature (?=self can also use))?"
    r"(?:self (?:moves|flies|can move) up to {calm} and )?"
)
_MOST = 12
"""Routines of one move. Choices multiply, and a template must stay short."""

_TIMES = {"twice": 2, "three times": 3, "four times": 4}
_MOVES = (
    r"(?:either )?(?:its )?(?P<moves>@\d+(?: (?:or |and (?=@\d+ in any))?(?:with )?(?:its )?@\d+)*)"
)
_COUNT = rf"(?P<count>{DICE}|{{count}})"
_OFTEN = r"(?P<times>once|twice|three times|four times)"
_WAY = r"(?:(?P<way>melee|ranged) )?(?:weapon )?"
_IF_ABLE = r"(?: if (?:it can|able|(?:it is |it's )?available))?"
_ITEMS = (
    rf"{_COUNT} {_WAY}(?:attacks? )?(?:either )?(?:with|using|to) {_MOVES}(?: in any combination)?",
    rf"(?:attacks )?(?:{_OFTEN} )?with {_MOVES}",
    r"(?<=and )its (?P<moves>@\d+)",
    rf"attacks {_OFTEN}",
    rf"{_COUNT} {_MOVES}(?: attacks?)?",
    rf"{_COUNT} {_WAY}attacks?",
    rf"(?:if it can )?(?:can )?(?:also )?uses? {_MOVES}(?: {_OFTEN})?{_IF_ABLE}",
)
_LEAD = r"(?:(?:self|it) )?(?:then )?(?:(?:can )?(?:also )?makes? (?:either )?)?"
_JOINT = re.compile(r"(?: \(\w+ form\))?[ -]*(?:(or) |(?:and )?(?:then )?)")
_TOTAL = (
    rf"{_LEAD}(?:{{count:count}} (?:melee |ranged |weapon )*attacks|attacks {_OFTEN})"
    r"(?:(?::|;|-+) ?| (?=(?:{count}|once|twice) ))"
)
"""With only a comma after it, it is known by the count that follows."""
_NEW = rf"(?:use {_MOVES}|make (?:one|an?) (?P<attack>@\d+) attack)"
_OLD = (
    r"(?:its |the )?(?:(?P<count>any|{count}) )?(?:of (?:its|those|these|the) )?"
    r"(?:other |melee )?(?P<old>@\d+(?: or @\d+)?)? ?(?:attacks?)?"
)
_SWAPS = (
    rf"(?:self|it) can {_NEW} (?:in place|instead) of {_OLD}",
    rf"in place of {_OLD} (?:self|it) can {_NEW}",
    rf"(?:self|it) can replace {_OLD} with (?:an? |one )?(?:use of )?{_MOVES}(?: attack)?{_IF_ABLE}",
)


class _Item(NamedTuple):
    times: str
    choices: list[Move]


@define
class _List:
    items: list[_Item]
    total: int = 0

    @property
    def count(self) -> int:
        return sum(int(one.times) for one in self.items if one.times.isdigit())


def read(move: Move, sentences: list[Sentence], others: Sequence[Move]) -> int:
    """Gives the move its routines, and says how many sentences were understood."""
    reader = _Reader(move, others)
    for done, sentence in enumerate(sentences):
        try:
            reader.take(sentence.plain)
        except NotMeant:
            return done
    return len(sentences)


def named(text: str, moves: Sequence[Move]) -> Move | None:
    return next((one for one in moves if re.fullmatch(_spelling(one), text)), None)


def _spelling(move: Move) -> str:
    """In the singular or the plural."""
    name = move.name.lower().replace(",", "")
    stem = re.sub("ves$|f$|(?<=[sxh])es$|s$", "", name)
    return re.escape(stem) + "(?:f|ves|e?s)?"


class _Reader:
    def __init__(self, move: Move, others: Sequence[Move]) -> None:
        self._move, self._others = move, others

    def take(self, plain: str) -> None:
        move, text = self._move, self._marked(_ASIDES.sub("", plain))
        if plain == "self can't take this action again until the start of its next turn":
            require(move.routines and not move.limit)
            move.limit.recharge = 1
        elif swap := next(filter(None, (pattern(one).fullmatch(text) for one in _SWAPS)), None):
            move.routines += self._swapped(swap)
        elif other := re.match("(alternatively|or) ", text):
            move.routines += self._either(text[other.end() :])
        elif once := pattern(_ONLY_ONE).fullmatch(text):
            move.routines += self._but_one(once)
        elif not is_harmless(plain):
            text = pattern(_TAKEN_AS_SO).sub("", text)
            require(not move.routines or re.match(r"(self|it) (then|can also|also)|then", text))
            move.routines = [a + b for a in move.routines or [()] for b in self._either(text)]
        del move.routines[_MOST:]

    def _marked(self, text: str) -> str:
        """Each move's name becomes `@` and its number."""
        by_length = sorted(enumerate(self._others), key=lambda one: -len(one[1].name))
        for at, move in by_length:
            if move.name and move.name[:2].lower() in text:
                text = re.sub(rf"(?<![\w@]){_spelling(move)}\b", f"@{at}", text)
        for at, move in by_length:  # "stinger" for "Tail Stinger"
            if move.strike and " " in move.name and re.search("with its [a-z]", text):
                last = re.escape(move.name.lower().split()[-1])
                text = re.sub(rf"(?<=with its ){last}s?\b", f"@{at}", text)
        return text

    def _either(self, text: str) -> list[Routine]:
        """Items joined by "and", in lists joined by "or". A list must have the total that it states."""
        lists, at = [_List([])], 0
        while at < len(text):
            if total := pattern(_TOTAL).match(text, at):
                lists[-1].total, at = lists[-1].count + int(_times(total)), total.end()
            each = (pattern(rf"{_LEAD}{item}(?= |-|$)").match(text, at) for item in _ITEMS)
            found = next(filter(None, each), None)
            if not found:
                raise NotMeant
            if lists[1:] and not lists[-1].items and pattern("{count} with").match(found[0]):
                lists[-1].total = lists[-1].total or lists[-2].total
            # "Two attacks with its bite and its claws" may be two in all, or three, or four.
            is_bare = found[0].startswith(("its ", "with "))
            require(not is_bare or all(one.times == "1" for one in lists[-1].items))
            lists[-1].items.append(self._item(found))
            joint = _JOINT.match(text, found.end())
            assert joint
            at = joint.end()
            if joint[1]:
                lists.append(_List([]))
        for one in lists[1:]:
            if one.count < one.total:  # it takes the place of the first list's last item only
                one.items[:0] = lists[0].items[:-1]
        require(all(one.items and one.total in (0, one.count) for one in lists))
        return [routine for one in lists for routine in _each_choice(one.items)]

    def _item(self, found: Match[str]) -> _Item:
        groups, times = found.groupdict(), _times(found)
        if groups.get("moves"):
            require(re.search(" or |in any", found[0]) or found["moves"].count("@") == 1)
            return _Item(times, self._moves(found["moves"]))
        way = groups.get("way") or ""
        usual = (one for one in self._others if not one.limit)
        choices = [one for one in usual if one.strike and way in one.strike.ways]
        require(choices)
        return _Item(times, choices)

    def _moves(self, text: str) -> list[Move]:
        return [self._others[int(at)] for at in re.findall(r"@(\d+)", text)]

    def _but_one(self, found: Match[str]) -> list[Routine]:
        (one,), count = self._moves(found["move"]), counted(found["count"])
        rest = [move for move in self._others if move.strike and move is not one]
        require(rest and count > 1)
        return [(Step(one), Step(other, str(count - 1))) for other in rest]

    def _swapped(self, found: Match[str]) -> list[Routine]:
        """A routine for each attack that the new move may replace, and one in which it replaces all."""
        require(self._move.routines)
        new = self._moves(found["moves"] or found["attack"])
        old, count = self._moves(found["old"] or ""), found["count"]
        routines = []
        for routine, other in product(self._move.routines, new):
            places = [
                at
                for at, step in enumerate(routine)
                if (step.move in old if old else step.move.strike) and step.times.isdigit()
            ]
            require(old or count or not places[1:])
            each_one = count == "any" and not other.limit
            for at in places:
                had = int(routine[at].times)
                gone = counted(count) if count and not each_one else had
                left = [routine[at]._replace(times=str(had - gone))] * (had > gone)
                swap = Step(other, str(gone if each_one else 1), is_needed=True)
                routines += [(*routine[:at], *left, swap, *routine[at + 1 :])] * (had >= gone)
            if each_one and places[1:]:
                kept = (step for at, step in enumerate(routine) if at not in places)
                every = sum(int(routine[at].times) for at in places)
                routines.append((*kept, Step(other, str(every), is_needed=True)))
        require(routines)
        return routines


def _times(found: Match[str]) -> str:
    groups = found.groupdict()
    count = groups.get("count") or groups.get("times") or ""
    return count if re.fullmatch(DICE, count) else str(_TIMES.get(count, counted(count)))


def _each_choice(items: list[_Item]) -> Iterator[Routine]:
    """Where none of the choices may be open, the rest is a routine too."""
    each = []
    for item in items:
        is_choice = len(item.choices) > 1
        steps = [(Step(one, item.times, is_choice),) for one in item.choices]
        is_unsure = all(one.limit or one.among or one.is_idle for one in item.choices)
        each.append([*steps, ()] if is_choice and is_unsure else steps)
    return (sum(steps, ()) for steps in islice(product(*each), _MOST))
