"""A plan's rules as one score for each option, in the typed form. The highest is taken."""

import re
from collections.abc import Sequence

from forklore.events.errors import suggest
from forklore.sim.dice.syntax import If, Node, Number, chained
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, TEXT
from forklore.sim.engine.core.system import PEOPLE
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.strategy.sites import Site
from forklore.sim.engine.language.typed import form

TIER = 10**12
"""What an earlier rule scores over the next, which is more than any `by` will make up."""


def ranked(rules: Sequence[tuple[Sequence[Node], Node] | None], habit: Node) -> Node:
    """Each rule is the tests that an option must pass and its score then, or None if it cannot."""
    score = habit
    for tier, rule in enumerate(reversed(rules), 1):
        if rule:
            tests, by = rule
            raised = chained("+", Number(tier * TIER), by)
            score = If(chained("and", *tests), raised, score) if tests else raised
    return score


def is_named(site: Site, name: str, place: str) -> Node | None:
    """The test that the member is the option of this name. Named options need none."""
    if site.member is None:
        if name not in site.options:
            raise Mistake(f"there is no option '{name}'{suggest(name, site.options)}")
        return None
    if site.kind == CARD:
        raise Mistake("say which card with 'when', by its name, rank or suit")
    if site.kind == NUMBER and not re.fullmatch(r"-?\d{1,15}", name):
        raise Mistake(f"the options here are numbers, and '{name}' is none")
    among = PEOPLE if site.kind == PERSON else site.among
    if among and site.rules.languages.at(place) > FIRST and (cause := among.lack(name, site.rules)):
        raise Mistake(cause)
    value = Number(int(name)) if site.kind == NUMBER else form.Constant(site.kind, name)
    return chained("==", site.member, value)


def is_among(site: Site, who: str) -> Node:
    """The test that the chooser is this character, or of this kind or side."""
    tests: list[Node] = [
        chained("==", form.Read(TEXT, fact, site.chooser), form.Constant(TEXT, who))
        for fact in (site.rules.names.facts[PERSON, key] for key in ("side", "kind"))
        if who in fact.choices
    ]
    tests = tests or [chained("==", site.chooser, form.Constant(PERSON, who))]
    return chained("and", form.Truth(site.chooser), chained("or", *tests))
