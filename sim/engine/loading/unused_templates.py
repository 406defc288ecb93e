"""Checking the templates that nobody is like, which loading a scenario passes over."""

from collections.abc import Collection, Iterable

from forklore.sim.engine.config.problems import InvalidScenario, Problem, join
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.templates import (
    LIKE,
    TEMPLATES,
    key_for,
    lineage,
    names_in,
)
from forklore.sim.engine.loading.rulebook import Rulebook


def check_unused(rules: Rulebook, among: Collection[str]) -> tuple[list[Problem], list[Problem]]:
    """Their problems and warnings. Each is tried as a kind of character, of which none has come.

    One that others are like is tried through them, since it may leave keys for them to give.
    """
    every = rules.templates.all
    unused = [key for key in every if key in among and key not in rules.templates.in_play]
    parents = {key_for(name) for key in unused for name in names_in(every[key].get(LIKE))}
    tried = [key for key in unused if key_for(key) not in parents]
    reached = lineage(tried, every)
    tried += [key for key in unused if key not in reached]  # those in a circle
    if not tried:
        return [], []
    kinds = {f"template_{at}_tried": key for at, key in enumerate(tried)}
    cast = rules.data[CAST] | {kind: {LIKE: key, "count": 0} for kind, key in kinds.items()}

    def placed(problems: Iterable[Problem]) -> list[Problem]:
        found = []
        for one in problems:
            table, kind, *rest = *one.place.split("."), ""
            is_tried = table == CAST and kind in kinds
            place = join(TEMPLATES, kinds[kind], *rest[:-1]) if is_tried else one.place
            found.append(one._replace(place=place))
        return found

    try:
        trial = Rulebook({**rules.data, CAST: cast, TEMPLATES: every}, rules.catalogue)
    except InvalidScenario as error:
        return [
            one
            if one.place.startswith(f"{TEMPLATES}.")
            else one._replace(cause=f"with every template in play: {one.cause}")
            for one in placed(error.problems)
        ], []
    # What a template leaves out, such as a side, is for its heirs to give.
    new = (one for one in trial.warnings if one not in rules.warnings)
    return [], [one for one in new if one.place.startswith(f"{TEMPLATES}.")]
