"""Help with putting events into words."""

from collections.abc import Iterable
from typing import Any, get_type_hints

from forklore.sim.engine.kit import Actor, Event, Story, System, View, asdict, listed


def says(system: System[Any, Any], kind: type[Event], sentence: str) -> None:
    """Tell an event by filling its fields into a sentence. An `Actor` is given by name."""
    people = [name for name, of in get_type_hints(kind, include_extras=True).items() if of == Actor]

    @system.tells(kind)
    def _tell(event: Event, story: Story) -> str:
        fields = asdict(event)
        return sentence.format_map(fields | {name: story.name(fields[name]) for name in people})


def names(view: View, people: Iterable[str]) -> str:
    return listed([view.name(one) for one in people])
