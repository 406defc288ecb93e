"""Finding a text that is most likely a slip for another, such as "fier" for "fire"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain

from forklore.sim.dice.syntax import walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import Problem
from forklore.sim.engine.config.spelling import is_slip
from forklore.sim.engine.language.typed import form

_MOST_PAIRS = 100_000


class Texts:
    """Where each text is written: its place, and in a script that script and the offset."""

    def __init__(self) -> None:
        self._uses = defaultdict[str, dict[tuple[str, int], str]](dict)

    def note(self, texts: Iterable[str], place: str, script: str = "", at: int = 0) -> None:
        for text in filter(None, texts):
            self._uses[text][place, at] = script

    def slips(
        self, names: Collection[str], stats: Collection[str], home: Callable[[str], str]
    ) -> Iterator[Problem]:
        """`names` and `stats` are right as they are. What is inherited is written once, at its `home`."""
        counts = {
            text: len({(home(place), at) for place, at in uses})
            for text, uses in self._uses.items()
        }
        trusted = [*stats, *(text for text, count in counts.items() if count > 1)]
        once = [
            text
            for text, count in counts.items()
            if count == 1 and text not in names and fold(text) not in stats
        ]
        # Of two that each occur once, a stat's is trusted over a script's.
        once.sort(key=lambda text: not any(".stats." in place for place, _ in self._uses[text]))
        for text in once[: _MOST_PAIRS // (len(trusted) + len(once) + 1)]:
            if meant := next((one for one in trusted if is_slip(text, one)), None):
                (place, at), script = next(iter(self._uses[text].items()))
                cause = f"the text '{text}' occurs only here; did you mean '{meant}'?"
                yield (
                    Problem.in_script(place, cause, script, at) if script else Problem(place, cause)
                )
            else:
                trusted.append(text)


def only_said(scripts: Iterable[form.Block]) -> set[str]:
    """Texts given for an argument that is only ever said, such as a weapon's name. Any will do."""
    unsaid, given = Counter[str](), defaultdict[str, set[str]](set)
    for node in walk(*chain(*scripts)):
        if type(node) is form.AtHand:
            unsaid[node.name] += 1
        elif type(node) is form.Say:
            unsaid.subtract(one.name for one in walk(node) if isinstance(one, form.AtHand))
        elif type(node) is form.Invoke:
            for name, value in node.computed:
                if isinstance(value, form.Constant):
                    given[f"args.{fold(name)}"].add(value.value)
    return {text for name, uses in unsaid.items() if not uses for text in given[name]}
