"""A whole stat block, passage by passage. Each is played, has no bearing, or is listed as left out."""

import re
from collections.abc import Iterator, Mapping

from attrs import evolve

from forklore.scenarios.stat_blocks.block import Passage, Section, StatBlock
from forklore.scenarios.stat_blocks.creature import Creature, Extras, Move, Strike
from forklore.scenarios.stat_blocks.prose import moves, routines, spells, traits
from forklore.scenarios.stat_blocks.prose.defences import add_head
from forklore.scenarios.stat_blocks.prose.harmless import has_no_bearing
from forklore.scenarios.stat_blocks.prose.moves.aims import reach
from forklore.scenarios.stat_blocks.prose.wording import Sentence, Wording, counted, pattern

_OF_MOVES = (Section.ACTIONS, Section.BONUS, Section.LEGENDARY)
_BRACKETS = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")
_LIMITING = re.compile(r"\d ?/ ?[a-z]|\d uses?|\b(recharges?|costs?) (\d|after)|\bper [a-z]", re.I)
_USES = r"(?:can take |legendary action uses: )(?P<uses>{count})\b"
_LEGEND = (
    rf".*{_USES}(?: legendary actions {{calm}}| \(\d in lair\))?"
    r"|only one legendary action {calm} end of another creature'?s turn"
    r"|immediately after another creature's turn [\w' -]+ the following actions"
    r"|[\w' -]+ regains (?:spent legendary actions|all expended uses) at the start of "
    r"(?:each of )?(?:its|their) turns?"
)
_MENU = r"self uses one of the following (?:breath weapons|breaths):?"
_OPENING = (
    r"(?!.*\b(?:if|when|while|until|unless|only|provided|each|damage)\b)self .*? {shape:shape}.*"
)
_LISTING = re.compile(r"\b(following(?! effect\.)|below)\b")
"""The passages after such a one may be its choices, and no actions of their own."""
_PART = re.compile(r"\n\W*([A-Z][\w ]{2,30})\. ")


def understand(block: StatBlock) -> Creature:
    return _Understanding(block).creature


class _Understanding:
    def __init__(self, block: StatBlock) -> None:
        self.creature = Creature(block.name)
        self._block, self._wording = block, Wording(block)
        self._named: list[Move] = []
        """All that a routine may name, played or not."""
        self._legend = 3
        """Its legendary actions in a round."""
        add_head(self.creature, block)
        self.creature.not_played += block.not_played
        waiting = [*self._parts()]
        # Routines and traits name attacks, so those are read first.
        for step in (self._move, self._routine, self._trait):
            waiting = [one for one in waiting if not step(*one)]
        for move, sentences in waiting:
            self._leave_out(move, sentences)
        self._add_edges()
        if any(move.section is Section.LEGENDARY for move in self.creature.moves):
            self.creature.add("", Extras(["legendary"], {"legendary_actions": self._legend}))

    def _parts(self) -> Iterator[tuple[Move, list[Sentence]]]:
        """Each passage that may matter, as a move that has only its name and its limits."""
        menu: Move | None = None
        is_listing = False
        for passage in self._passages():
            move, unread = _titled(passage)
            sentences = self._wording.sentences(passage.text)
            is_plain = not (move.limit or "attack" in passage.text[:40].lower())
            if menu and is_plain and "breath" in move.name.lower():
                move.limit = menu.limit
            elif is_listing and is_plain and passage.section is self._named[-1].section:
                unread = "one of a list"
            else:
                menu, is_listing = None, bool(_LISTING.search(passage.text))
            if passage.section is Section.LEGENDARY and not move.name:
                sentences = [one for one in sentences if not self._is_legend(one.plain)]
                if not sentences:
                    is_listing = False
                    continue
            self._named.append(move)
            if not unread and len(sentences) == 1 and pattern(_MENU).fullmatch(sentences[0].plain):
                menu, is_listing = move, False
            elif has_no_bearing(sentences):
                self.creature.no_bearing.append(move.name)
            elif unread or not sentences or not move.name:
                move.name = passage.name
                self._leave_out(move, sentences)
            elif spells.is_casting(move.name, passage.text):
                self._named += spells.add(self.creature, self._block, move, passage.text)
                is_listing = False
            else:
                yield move, sentences

    def _passages(self) -> Iterator[Passage]:
        """A choice of breaths is a passage for each, as it is when it is pasted."""
        for passage in self._block.passages:
            first, *rest = _PART.split(passage.text)
            if rest and "following breath" in first:
                yield passage._replace(text=first)
                yield from map(Passage, [passage.section] * len(rest), rest[::2], rest[1::2])
            elif "legendary actions" in passage.name.lower():  # the opening, taken for a name
                opening = f"{passage.name}. " * (" can " in passage.name)
                yield Passage(Section.LEGENDARY, "", opening + passage.text)
            else:  # some files have the name twice
                yield passage._replace(text=passage.text.removeprefix(f"{passage.name}. "))

    def _is_legend(self, plain: str) -> bool:
        found = pattern(_LEGEND).fullmatch(plain)
        if found and found["uses"]:
            self._legend = counted(found["uses"])
        return bool(found)

    def _move(self, blank: Move, sentences: list[Sentence]) -> bool:
        if blank.section not in _OF_MOVES:
            return False
        strikes = {
            one.name.lower(): one.strike
            for one in self.creature.moves
            if one.strike and not any(rider.damage or rider.conditions for rider in one.effects)
        }
        move, unread = _read_move(blank, sentences, strikes)
        how = "in part"
        if len({self.creature.linger, move.extras.linger} - {None}) > 1:
            unread = sentences  # a creature has one kind of lingering wound
        if unread and _without_what_lasts(move):
            how = "beyond its damage"
        if not (move.lines or (move.strike and move.strike.damage) or move.has_effect):
            is_moot = bool(move.effects) and not unread
            self.creature.no_bearing += [move.name] * is_moot
            return is_moot
        if move.limit.recharge != 1:
            move.limit = blank.limit  # which it may share
        self._named[self._named.index(blank)] = move
        self._play(move, unread, how)
        return True

    def _routine(self, move: Move, sentences: list[Sentence]) -> bool:
        if move.section not in _OF_MOVES:
            return False
        others = [one for one in self._named if one.section is Section.ACTIONS and one is not move]
        others = [one for one in others if not one.routines or move.section is not Section.ACTIONS]
        done = routines.read(move, sentences, others)
        if move.routines:
            self._play(move, sentences[done:])
        return bool(move.routines)

    def _trait(self, move: Move, sentences: list[Sentence]) -> bool:
        creature = self.creature
        if move.section not in (Section.TRAITS, Section.REACTIONS):
            return False
        actions = [one for one in creature.moves if one.section is Section.ACTIONS]
        trait = traits.Trait(move.name, move.limit, actions)
        if not traits.read(trait, sentences) or {*trait.extras.like} & {*creature.like}:
            return False
        creature.add(move.name, trait.extras)
        creature.bursts += trait.bursts
        creature.rampage = trait.rampage or creature.rampage
        for plain, charge in trait.charges:
            plain.charge = charge
        return True

    def _add_edges(self) -> None:
        """A rule adds the damage that needs advantage. It knows an attack only by its range and type."""
        edges: dict[str, dict[str, str]] = {}
        for move in self.creature.moves:
            if (strike := move.strike) and strike.damage:
                way = "args.ranged" if strike.is_ranged else "not args.ranged"
                test = f'{way} and args.type == "{strike.damage[0].type}"'
                edges.setdefault(test, {})[move.name] = strike.with_advantage
        for test, alike in edges.items():
            (name, dice), *_ = alike.items()
            if dice and len({*alike.values()}) == 1:
                when, do = f"args.edge > 0 and {test}", f"args.damage += {dice}"
                rule = {"before": "hit", "when": when, "do": do}
                self.creature.rules.append((f"{name} with advantage", rule))
                continue
            for name in filter(alike.get, alike):
                self.creature.leave_out(f"{name}, in part", "its extra damage with advantage")

    def _play(self, move: Move, unread: list[Sentence], how: str = "in part") -> None:
        self.creature.moves.append(move)
        self.creature.add(move.name, move.extras)
        if unread:
            self.creature.leave_out(f"{move.name}, {how}", _quoted(unread))

    def _leave_out(self, move: Move, sentences: list[Sentence]) -> None:
        name = move.name or f"Text under {move.section}"
        self.creature.leave_out(name, _quoted(sentences))


def _titled(passage: Passage) -> tuple[Move, str]:
    """Also whatever may limit it, and is not understood."""
    move = Move(_BRACKETS.sub("", passage.name).strip(), passage.section)
    unread = move.name if _LIMITING.search(move.name) else ""
    for note in re.split("[;,] (?!or )", "; ".join(_BRACKETS.findall(passage.name)).lower()):
        if found := re.fullmatch(r"recharges? ([2-6])(?: ?- ?6)?", note):
            move.limit.recharge = int(found[1])
        elif found := re.fullmatch(r"([1-9])/(?:day|rest)(?:,? or \d/day in lair)?", note):
            move.limit.per_day = int(found[1])
        elif re.fullmatch(r"recharges after a (short or long|long|short) rest", note):
            move.limit.per_day = 1
        elif found := re.fullmatch(r"(?:costs )?([1-5])(?: actions?)?", note):
            move.cost = int(found[1])
            unread = unread if passage.section is Section.LEGENDARY else note
        elif note == "1/turn" and passage.section is Section.TRAITS:
            move.name = passage.name
        elif _LIMITING.search(note) or not re.fullmatch(r"|[\w ,-]+ forms?( only)?", note):
            unread = note
    return move, "two limits" if move.limit.recharge and move.limit.per_day else unread


def _read_move(
    blank: Move, sentences: list[Sentence], strikes: Mapping[str, Strike]
) -> tuple[Move, list[Sentence]]:
    """Also the sentences that are not understood. An odd opening is passed over if it gives an area."""
    move, done = moves.read(blank, sentences, strikes)
    is_stuck = sentences[1:] and not (done or blank.targets)
    if is_stuck and (shape := pattern(_OPENING).fullmatch(sentences[0].plain)):
        aimed = evolve(blank, targets=reach(shape["shape"]))
        move, unread = _read_move(aimed, sentences[1:], strikes)
        return move, [sentences[0], *unread]
    is_cut_off = any(one.save and one.is_idle and not one.is_moot for one in move.effects)
    return move, sentences[done:] or sentences[-1:] * is_cut_off


def _without_what_lasts(move: Move) -> bool:
    """What is not understood may end a condition, or limit it. Says whether there was any."""
    had_any = bool(move.lines)
    for effect in move.effects:
        prone = [one for one in effect.conditions if one.name == "prone"]
        had_any |= bool(effect.grapple or effect.lines or effect.conditions != prone)
        effect.conditions, effect.grapple, effect.lines = prone, 0, []
    move.lines, move.extras, move.clings = [], Extras(), False
    return had_any


def _quoted(sentences: list[Sentence]) -> str:
    return " ".join(one.written for one in sentences)
