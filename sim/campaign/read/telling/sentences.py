"""One step's events as passages: an attempt with its dice, and what came of it."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import cast

from attrs import Factory, define

from forklore.sim.campaign.read.telling import scripts
from forklore.sim.campaign.read.telling.evidence import EFFECTS, WORDS, Evidence, Happening, is_life
from forklore.sim.campaign.read.telling.witness import Deed, Seen
from forklore.sim.campaign.words import as_test, option_in_words
from forklore.sim.engine.chance.answers import ON_A_REROLL, Answer, DiceRolled
from forklore.sim.engine.core.story import NoteMade, listed
from forklore.sim.engine.core.world import View
from forklore.sim.systems.blocks.counters.narration import amount_of, standing_at
from forklore.sim.systems.blocks.counters.state import CounterChanged, counter_at, spoken
from forklore.sim.systems.blocks.narration import capital, filled
from forklore.sim.systems.blocks.tables.events import TableRead

ROUND = re.compile(r"Round (\d+)(?:\.?$|[.:] )")
EVERYONE_ROLLS = "Rolls "

_A_TEST = re.compile(r"for (.*\b(?:save|saving throw|check|test))")


@define
class Passage:
    """Its `events` are those that its sentences tell of, and the answers behind them.

    Another sentence may follow if it `is_open`. One about its last `subject` joins that one.
    """

    deed: Deed | None
    is_open: bool
    sentences: list[str] = Factory(list)
    events: list[int] = Factory(list)
    subject: str | None = None
    attempt: int | None = None

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def passages(happenings: Sequence[Happening], seen: Seen | None) -> list[Passage]:
    """Without what was `seen` of the step, each event has its plain sentence."""
    return _Teller(happenings, seen).tell()


class _Teller:
    def __init__(self, happenings: Sequence[Happening], seen: Seen | None) -> None:
        self._all, self._is_plain, self._seen = happenings, seen is None, seen or Seen()
        self._step = Evidence(happenings, self._seen)
        self._passages: list[Passage] = []
        self._unclaimed: list[int] = []
        self._told: set[int] = set()
        self._worded: set[Deed] = set()

    def tell(self) -> list[Passage]:
        for one in self._all:
            if self._passages and one.at in self._seen.passes:  # no passage spans two rounds
                self._passages[-1].is_open = False
            if one.at in self._told:
                continue
            if not self._is_plain:
                self._in_authors_words(one)
            if one.at in self._told:
                continue
            if isinstance(one.event, DiceRolled) and not self._is_plain:
                self._roll(one, one.event)
            elif not one.text:
                self._unclaimed += [one.at] * isinstance(one.event, Answer)
            elif self._is_plain or (isinstance(one.event, NoteMade) and ROUND.match(one.text)):
                self._say(self._open(one, is_open=False), one.text, [one])
            elif isinstance(one.event, WORDS):
                self._note(one, one.text)
            elif isinstance(one.event, EFFECTS):
                self._effect(one, one.text)
            else:
                self._say(self._open(one, isinstance(one.event, TableRead)), one.text, [one])
        return self._passages

    # What each kind of event becomes.

    def _in_authors_words(self, one: Happening) -> None:
        """An action that `says` how it is told, at the first of its events that is told at all."""
        deed = self._seen.deeds.get(one.at)
        is_due = deed and (one.text or isinstance(one.event, DiceRolled))
        for its in reversed(deed.chain) if deed and is_due else ():
            says = its.action.says
            if its in self._worded or not says or not self._step.is_over(its):
                continue
            if its.success is None and (its is not deed or one.at in self._seen.by_rule):
                continue  # a rule may have kept it from being done
            self._worded.add(its)
            if not (words := says.failure if its.success is False else says.success):
                continue
            names = {f"args.{name}": value for name, value in its.arguments.items()}
            names |= {"actor": its.actor, "target": its.target}
            text = filled(words, {name: _spoken(value, one.view) for name, value in names.items()})
            is_tried = one.at not in self._told and self._step.is_attempt(one)
            if not is_tried:
                self._say(self._passage_for(one, is_attempt=True), text, [], anchor=one.at)
                continue
            wound = self._step.wound(one, its) if its.target else []
            text = _with_aside(text, f" ({self._step.dice(one)}){_for(wound)}")
            self._attempted(one, text, [one, *wound])

    def _roll(self, one: Happening, roll: DiceRolled) -> None:
        throw, later = self._seen.throws[one.at], self._step.told_after(one)
        change = later and later.event
        is_amount = isinstance(change, CounterChanged) and abs(change.by) == roll.total
        if self._step.is_attempt(one) and self._blow(one, roll):
            return
        is_spent = later and (throw.is_amount or (is_amount and throw.against is None))
        if not one.text or is_spent:
            self._unclaimed.append(one.at)
        elif len(alike := self._step.round_of_rolls(one, roll)) > 1:
            totals = [f"{_roller(its)} ({cast(DiceRolled, its.event).total})" for its in alike]
            self._say(
                self._open(one, False), f"{EVERYONE_ROLLS}{roll.reason}: {listed(totals)}.", alike
            )
        elif roll.reason == ON_A_REROLL or not roll.actor or as_test(roll):
            self._say(self._passage_for(one, is_attempt=bool(as_test(roll))), one.text, [one])
        elif later and self._is_verdict(later, one):
            said = later.text or ""
            figures, comma, faces = self._step.dice(one).partition(", on ")
            why = f" {roll.reason}" * bool(roll.reason and throw.against is None)
            dice = f"{figures}{why}{comma}{faces}"
            if str(throw.against) in re.findall(r"\d+", said.removeprefix(_roller(one))):
                dice = f"rolling {dice.replace(f' against {throw.against}', '')}"
            subject = _roller(one) if said.endswith(".") and "," not in said else None
            self._attempted(one, _with_aside(said, f" ({dice})"), [one, later], subject)
        else:
            self._attempted(one, self._rolled(one, roll), [one], subject=_roller(one))

    def _rolled(self, one: Happening, roll: DiceRolled) -> str:
        who, throw, reason = _roller(one), self._seen.throws[one.at], roll.reason or ""
        if throw.passed is not None and (test := _A_TEST.fullmatch(reason)):
            what = f"{'an' if test[1][0] in 'aeiou' else 'a'} {test[1]}"
            return f"{who} {'makes' if throw.passed else 'fails'} {what} ({self._step.dice(one)})."
        if throw.against is None and "total" in throw.readings:
            return one.text or ""
        if throw.passed is not None and reason.startswith("to "):
            verb = "manages" if throw.passed else "fails"
            return f"{who} {verb} {reason} ({self._step.dice(one)})."
        verdict = {None: "", True: ", and succeeds", False: ", and fails"}[throw.passed]
        dice = self._step.dice(one, is_brief=True)
        return f"{' '.join(filter(None, (who, 'rolls', dice, reason)))}{verdict}."

    def _blow(self, one: Happening, roll: DiceRolled) -> bool:
        """Tell an attempt on someone's hit points as a hit or a miss, if it surely was one."""
        deed, rules = self._seen.deeds.get(one.at), one.view.rules
        own = takewhile(lambda its: its.actor == roll.actor, deed.chain if deed else ())
        for its in own if roll.actor and one.at not in self._seen.by_rule else ():
            is_first = not any(
                map(self._step.is_attempt, self._step.between(its.start - 1, one.at))
            )
            if its.target in (None, its.actor) or not is_first or scripts.heals(its.action, rules):
                return False
            wound = self._step.wound(one, its) if its.success is not False else []
            if wound or self._step.is_miss(one, its):
                self._hit_or_miss(one, one.view.name(its.target or ""), wound)
                return True
        return False

    def _hit_or_miss(self, one: Happening, whom: str, wound: list[Happening]) -> None:
        """The scenario's own "Ana misses." would say it twice. Its "A critical hit!" goes first."""
        verdict = f"{_roller(one)} {'hits' if wound else 'misses'}"
        opening, told = f"{verdict} {whom}", [one, *wound]
        later = self._step.told_after(one)
        said = (later.text or "") if later and isinstance(later.event, NoteMade) else ""
        is_echo = said.rstrip(".!") in (verdict, opening)
        if wound and said.endswith("!") and not is_echo:
            opening, is_echo = f"{said} {opening}", True
        elif self._was_announced(one, _roller(one), whom):
            opening = "A hit" if wound else "A miss"
        told += [later] if later and is_echo else []
        self._attempted(one, f"{opening} ({self._step.dice(one)}){_for(wound)}.", told)

    def _note(self, one: Happening, text: str) -> None:
        is_alone = one.at not in self._seen.deeds
        self._say(self._open(one, True) if is_alone else self._passage_for(one), text, [one])

    def _effect(self, one: Happening, text: str) -> None:
        event, view, deed = one.event, one.view, self._seen.deeds.get(one.at)
        owner = getattr(event, "actor", None)
        subject = view.name(owner) if owner else ""
        passage = self._last(one) or self._open(one, True)
        if isinstance(event, CounterChanged):
            is_own = deed and one.at not in self._seen.by_rule
            doer = deed.actor if deed and is_own and deed.target == owner else None
            if doer and doer != owner and is_life(one) and not self._is_by(passage, owner):
                verb = "heals" if event.by > 0 else "hurts"
                text, subject = f"{view.name(doer)} {verb} {subject}{_for([one])}.", view.name(doer)
            elif (
                deed
                and is_own
                and not (passage.sentences or self._is_named(deed.chain[-1], one.at))
            ):
                by = f", by {view.name(deed.actor)}" if deed.actor not in (None, owner) else ""
                what = capital(deed.action.name or re.sub("[_-]", " ", deed.key))
                text = f"{what}{by}: {text if owner else _lower(text, event, view)}"
            if counter_at(view, event.counter).says:
                subject = "\0"
            elif not owner and passage.subject == "":
                text = _lower(text, event, view)
        self._say(passage, text, [one], subject=subject)

    # What has been told so far.

    def _is_verdict(self, note: Happening, roll: Happening) -> bool:
        """Whether the roller's own action goes straight on to say how they did."""
        deed, last = self._seen.deeds.get(roll.at), self._last(roll)
        is_alone = not (last and last.subject == _roller(roll) and last.attempt is not None)
        is_own = deed and self._seen.deeds.get(note.at) is deed and isinstance(note.event, NoteMade)
        return bool(is_alone and is_own and (note.text or "").startswith(f"{_roller(roll)} "))

    def _was_announced(self, one: Happening, who: str, whom: str) -> bool:
        """Whether the scenario has just said who goes for whom."""
        last = self._last(one)
        said = last.sentences[-1] if last and last.attempt is None else ""
        return bool(re.match(rf"{re.escape(who)} .*\b{re.escape(whom)}(?!\w)", said))

    def _is_by(self, passage: Passage, who: str | None) -> bool:
        """Whether its attempt, such as a saving throw, was theirs."""
        tried = (
            ()
            if passage.attempt is None
            else self._step.between(passage.attempt - 1, passage.attempt + 1)
        )
        return any(cast(DiceRolled, one.event).actor == who for one in tried)

    def _is_named(self, deed: Deed, at: int) -> bool:
        """Whether anything of it has been told."""
        return any(one.at in self._told for one in self._step.between(deed.start - 1, at))

    # Which passage a sentence goes into.

    def _open(self, one: Happening, is_open: bool) -> Passage:
        deed = self._seen.deeds.get(one.at)
        self._passages.append(Passage(deed and deed.chain[-1], is_open))
        return self._passages[-1]

    def _last(self, one: Happening) -> Passage | None:
        """The passage under way, if it is of the same action."""
        deed, last = self._seen.deeds.get(one.at), self._passages[-1] if self._passages else None
        return last if last and last.is_open and last.deed is (deed and deed.chain[-1]) else None

    def _passage_for(self, one: Happening, is_attempt: bool = False) -> Passage:
        """Each attempt has its own, and so has an action that begins once the attempt is over."""
        last, deed = self._last(one), self._seen.deeds.get(one.at)
        if last and last.attempt is not None and one.at > max(last.events):
            tried = self._seen.deeds.get(last.attempt)
            if is_attempt or (tried and deed and deed.start >= tried.end):
                last = None
        return last or self._open(one, is_open=True)

    def _attempted(
        self, one: Happening, text: str, told: Sequence[Happening], subject: str | None = None
    ) -> None:
        passage = self._passage_for(one, self._step.is_attempt(one))
        passage.attempt = one.at
        self._say(passage, text, told, subject)

    def _say(
        self,
        passage: Passage,
        text: str,
        told: Sequence[Happening],
        subject: str | None = None,
        anchor: int | None = None,
    ) -> None:
        places = [one.at for one in told]
        passage.events += [*self._unclaimed, *places, *([] if anchor is None else [anchor])]
        self._told.update(places)
        self._unclaimed = []
        is_about = subject is not None and text.startswith(f"{subject} " if subject else "")
        if is_about and subject == passage.subject and ", and " not in text:
            before, rest = passage.sentences.pop(), text.removeprefix(f"{subject} " * bool(subject))
            rest = rest.removeprefix("rolls " * before.startswith(f"{subject} rolls "))
            text, is_about = f"{before.removesuffix('.')}, and {rest}", False
        passage.sentences.append(text)
        passage.subject = subject if is_about and ", and " not in text else None


def _roller(one: Happening) -> str:
    return one.view.name(cast(DiceRolled, one.event).actor or "")


def _for(wound: Sequence[Happening]) -> str:
    """Such as " for 6, leaving 4". The last of these is the change."""
    if not wound:
        return ""
    change, view = cast(CounterChanged, wound[-1].event), wound[-1].view
    if change.by < 0 and not change.value:  # the dice may have given more than there was to take
        return f" for their last {amount_of(change, view).removeprefix('1 ')}"
    return f" for {abs(change.by):,}, {standing_at(change, view)}"


def _with_aside(sentence: str, aside: str) -> str:
    words = sentence.rstrip(".!?")
    return f"{words}{aside}{sentence[len(words) :] or '.'}"


def _lower(text: str, change: CounterChanged, view: View) -> str:
    """A counter's name as the scenario spells it, now that it no longer opens a sentence."""
    name = spoken(view, change.counter)
    return name + text[len(name) :] if text.startswith(capital(name)) else text


def _spoken(value: object, view: View) -> str:
    return "nobody" if value is None else option_in_words(str(value), view)
