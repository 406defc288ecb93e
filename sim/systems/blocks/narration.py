"""Help with putting events into words."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, get_type_hints

from forklore.sim.engine.kit import Actor, Event, Story, System, View, asdict, listed

_BLANK = re.compile(r"\{([^{}]*)\}")


def says(system: System[Any, Any], kind: type[Event], sentence: str) -> None:
    """Tell an event by filling its fields into a sentence. An `Actor` is given by name."""
    people = [name for name, of in get_type_hints(kind, include_extras=True).items() if of == Actor]

    @system.tells(kind)
    def _tell(event: Event, story: Story) -> str:
        fields = asdict(event)
        return sentence.format_map(fields | {name: story.name(fields[name]) for name in people})


def names(view: View, people: Iterable[str]) -> str:
    return listed([view.name(one) for one in people])


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def filled(words: str, values: Mapping[str, str]) -> str:
    """An author's words as a sentence, with a value for each name in braces."""
    text = _BLANK.sub(lambda blank: values.get(blank[1], blank[0]), words).strip()
    return text if text.rstrip("\"'”’").endswith((".", "!", "?", "…")) else f"{text}."


def require_known_blanks(wordings: Iterable[str], known: Collection[str]) -> None:
    for blank in (blank for words in wordings for blank in _BLANK.findall(words)):
        if blank not in known:
            offered = listed([f"{{{name}}}" for name in known])
            raise ValueError(f"'says' cannot fill in {{{blank}}}; it has {offered}")
