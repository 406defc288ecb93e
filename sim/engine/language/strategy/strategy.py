"""Putting a strategy in place of the rules of thumb.

A choice that the scenario writes is given its scores when it is checked, so whatever plays the
typed form plays the strategy too. A rule system's choice is scored when it is asked.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from attrs import evolve

from forklore.events.errors import ForkloreError, suggest
from forklore.events.values import replace
from forklore.sim.dice.syntax import If, Node, Number
from forklore.sim.engine.config.problems import Problem
from forklore.sim.engine.config.spelling import is_slip
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import NUMBER, TEXT
from forklore.sim.engine.core.step import Sees, Step
from forklore.sim.engine.core.system import Options
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.language.check.context import Context, Variable
from forklore.sim.engine.language.formulas import Preference
from forklore.sim.engine.language.interpret.expressions import Evaluate, evaluator
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse.tree import Mistake, Selection
from forklore.sim.engine.language.strategy import scores as scoring
from forklore.sim.engine.language.strategy.plans import Plan, Rule
from forklore.sim.engine.language.strategy.sight import peeks, secrets_of
from forklore.sim.engine.language.strategy.sites import Site
from forklore.sim.engine.language.typed import form

_OPTION = form.Local(TEXT, "$option")
_ALIKE = Number(0)
_YES_OR_NO = {"yes", "no"}


class Strategy:
    """`sites` has every choice that the scenario writes, by the key that it gives `Step.choose`."""

    def __init__(self, plans: Sequence[Plan], rules: NamedRules) -> None:
        self.sites: dict[str, Site] = {}
        self.scores: dict[str, Node] = {}
        self.of_systems: dict[str, Evaluate] = {}
        self._plans = {f"strategy.{at}": plan for at, plan in enumerate(plans, 1)}
        self._rules = rules
        self._counts = Counter[str]()
        self._asked: dict[str, Site | None] = {}
        self._used: set[str] = set()
        self._read: dict[tuple[str, Site], Node] = {}
        self._problems: list[Problem] = []

    def selection(self, context: Context, select: form.Select, written: Selection) -> form.Select:
        """`choose(x in ...)`, with the member in scope."""
        key, purpose = f"{context.place}@{written.name.start}", select.purpose or context.place
        source = context.written(written.source)[1:-1]
        about = {"member": select.member, "source": source, **_scope(context)}
        site = self._site(
            key, purpose, context.place, [select.score], among=_words(select), **about
        )
        return replace(select, score=self._score(site, None, select.score), site=key)

    def statement(self, context: Context, choose: form.Choose, at: int) -> form.Choose:
        key, habits = f"{context.place}@{at}", {one.name: one.score for one in choose.options}
        about = {"options": tuple(habits), **_scope(context)}
        site = self._site(key, choose.purpose, context.place, [*habits.values()], **about)
        options = (
            replace(one, score=self._score(site, one.name, one.score)) for one in choose.options
        )
        return form.Choose(choose.purpose, tuple(options), key)

    def options(
        self, key: str, purpose: str, habits: Mapping[str, Preference | None]
    ) -> dict[str, Preference | None]:
        """The `prefer` of each option of a `choose` entry."""
        forms = [one.form if one else None for one in habits.values()]
        site = self._site(key, purpose, key, forms, options=tuple(habits))
        return {name: self._preference(site, name, habit) for name, habit in habits.items()}

    def role(
        self, key: str, purpose: str, role: form.AtHand, habit: Preference | None
    ) -> Preference | None:
        """How an entry picks its actor or its target."""
        site = self._site(key, purpose, key, [habit.form if habit else None], member=role)
        prefer = self._preference(site, None, habit)
        if prefer and prefer is not habit:
            draws: Node = Number(habit is None)
            for _, plan in self._plans_at(site):
                follows = scoring.is_among(site, plan.who) if plan.who else Number(1)
                draws = If(follows, Number(1), draws)
            prefer.draws = Preference.of_form(draws, key)
        return prefer

    def asked(self, purpose: str) -> Site | None:
        """A rule system's choice."""
        if purpose not in self._asked:
            self._asked[purpose] = self._question(purpose)
        return self._asked[purpose]

    def _question(self, purpose: str) -> Site | None:
        for system in self._rules.systems:
            for pattern, names in system.questions.items():
                if fnmatchcase(purpose, pattern):
                    known = {one: Variable(f"${one}", NUMBER, 0) for one in ("number", *names)}
                    return Site(
                        rules=self._rules,
                        purpose=purpose,
                        nth=0,
                        place=system.name,
                        member=_OPTION,
                        among=system.options.get(pattern),
                        variables=known,
                        meanings=names,
                    )
        return None

    def favourites(
        self, step: Step, purpose: str, actor: str | None, options: Sequence[str], sees: Sees | None
    ) -> dict[str, int]:
        """The best options of a rule system's choice, or none if no rule fits."""
        score = self.of_systems[purpose]
        if (site := self.asked(purpose)) and not site.among:
            self._refuse_wrong_takes(purpose, options)
        try:
            scores = {one: score(step, choice_env(step, actor, one, sees)) for one in options}
        except ForkloreError as error:
            raise ForkloreError(f"the strategy for {purpose}: {error}") from None
        best = max(scores.values())
        return {one: 1 for one in options if scores[one] == best > scoring.TIER // 2}

    def _refuse_wrong_takes(self, purpose: str, options: Sequence[str]) -> None:
        """For a system that does not list its options, they are known only when it asks."""
        for place, plan in self._plans.items():
            for take in (rule.take for rule in plan.rules if plan.choice == purpose):
                if take is None or take in options:
                    continue
                is_new = self._rules.languages.at(place) > FIRST
                meant = [one for one in options if is_new and is_slip(take, one)]
                if meant or set(options) == _YES_OR_NO:
                    raise ForkloreError(
                        f"{place}: {purpose} has no option '{take}'{suggest(take, meant or options)}"
                    )

    def forms_within(self, place: str) -> list[Node]:
        return [node for (_, site), node in self._read.items() if site.place.startswith(place)]

    def finish(self) -> Iterator[Problem]:
        """Once all that the scenario writes has been checked."""
        for purpose in dict.fromkeys(plan.choice for plan in self._plans.values()):
            site = None if purpose in self._counts else self.asked(purpose)
            if site and (score := self._score(site, None, None)):
                self.scores[purpose], self.of_systems[purpose] = score, evaluator(score)
        yield from self._problems
        for (place, site), node in self._read.items():
            if peeks(node, self._rules, secrets_of(self._rules, site.place), site.chooser):
                yield Problem(place, "it reads what the chooser cannot see")
        for place, plan in self._plans.items():
            if place not in self._used:
                most = self._counts[plan.choice]
                cause = f"'nth' must be from 1 to {most}, not {plan.nth}" if most else "drop 'nth'"
                yield Problem(place, self.lacks(plan.choice) or cause)
            elif self._rules.languages.at(place) > FIRST and (lack := self.lacks(plan.choice)):
                yield Problem(place, lack)

    def lacks(self, purpose: str) -> str | None:
        """Why no choice has this purpose, if none has."""
        if purpose in self._counts:
            return None
        asked = [one for system in self._rules.systems for one in system.questions]
        if site := self.asked(purpose):
            if not (site.among and site.among.endings):
                return None
            stem = next(one for one in asked if fnmatchcase(purpose, one)).removesuffix("*")
            asked = [stem + ending for ending in site.among.endings(self._rules)]
            if purpose in asked:
                return None
        return f"there is no choice '{purpose}'{suggest(purpose, [*self._counts, *asked])}"

    def _site(
        self, key: str, purpose: str, place: str, habits: Sequence[Node | None], **about: Any
    ) -> Site:
        if key not in self.sites:
            self._counts[purpose] += 1
            self.sites[key] = Site(
                rules=self._rules,
                purpose=purpose,
                nth=self._counts[purpose],
                place=place,
                habits=tuple(filter(None, habits)),
                **about,
            )
        return self.sites[key]

    def _plans_at(self, site: Site) -> list[tuple[str, Plan]]:
        return [
            (place, plan)
            for place, plan in self._plans.items()
            if plan.choice == site.purpose and plan.nth in (None, site.nth)
        ]

    def _preference(
        self, site: Site, option: str | None, habit: Preference | None
    ) -> Preference | None:
        score = self._score(site, option, habit.form if habit else None)
        return Preference.of_form(score, site.place) if score and self._plans_at(site) else habit

    def _score(self, site: Site, option: str | None, habit: Node | None) -> Node | None:
        """The rules of several plans are one list, in their order."""
        rules = []
        for place, plan in self._plans_at(site):
            self._used.add(place)
            follows = [scoring.is_among(site, plan.who)] if plan.who else []
            for at, rule in enumerate(plan.rules, 1):
                checked = self._rule(site, option, rule, f"{place}.rules.{at}")
                rules.append(checked and ([*follows, *checked[0]], checked[1]))
        return scoring.ranked(rules, habit or _ALIKE) if self._plans_at(site) else habit

    def _rule(
        self, site: Site, option: str | None, rule: Rule, place: str
    ) -> tuple[list[Node], Node] | None:
        """None if it is for another option."""

        def part(key: str, check: Callable[[str], Node | None]) -> Node | None:
            try:
                node = None if (text := getattr(rule, key)) is None else check(text)
            except Mistake as mistake:
                self._problems.append(Problem(f"{place}.{key}", str(mistake)))
                return None
            if node:
                self._read[f"{place}.{key}", site] = node
            return node

        named = part("take", lambda name: scoring.is_named(site, name, f"{place}.take"))
        when, by = part("when", lambda text: site.checked(text, True)), part("by", site.checked)
        if option is not None and rule.take not in (None, option):
            return None
        return [*filter(None, (named, when))], by or _ALIKE


def choice_env(step: Step, actor: str | None, option: str, sees: Sees | None) -> dict[str, Any]:
    """At a rule system's choice, an option that is a character is the `target`."""
    known = {f"${name}": value for name, value in (sees(option) if sees else {}).items()}
    is_number = option.removeprefix("-").isdecimal()
    target = option if option in step.slices[CAST] else step.scope.get("target")
    return {"actor": actor, "target": target, _OPTION.name: option} | {
        "$number": int(option) if is_number else 0,
        **known,
    }


def _words(select: form.Select) -> Options | None:
    """Its options, if they are a list of words that is written out."""
    members = select.source.members if isinstance(select.source, form.ListOf) else ()
    words = [one.value for one in members if isinstance(one, form.Constant)]
    return Options(words) if words and len(words) == len(members) else None


def _scope(context: Context) -> dict[str, Any]:
    variables = {key: evolve(one) for key, one in context.variables.items() if one.kind}
    if context.passes_left:  # the script has no name for it, but the player knows
        variables.setdefault("passes_left", Variable(context.passes_left.name, NUMBER, 0))
    return {"variables": variables, "given": context.given}
