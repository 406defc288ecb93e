"""What a table has begun and not finished. It is kept in the campaign's file, beside the log.

The log takes whole steps only. So the answers of a half-played step wait here, and the step is
played again from its start on them, on whatever the log holds by then.
"""

from hashlib import blake2b
from typing import Literal, Self, TypeAlias

import msgspec
from msgspec import Struct

from forklore.events.errors import DamagedLog
from forklore.events.json_text import to_json
from forklore.events.storage.unfinished import read_unfinished, write_unfinished
from forklore.sim.campaign.play.session import is_setting_up
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.world import View

DAY, SETUP = "day", "setup"
"""The names of the tasks that are no action. A branch has at most one of each."""

Share: TypeAlias = Literal["this", "theirs", "dice", "all"]
"""How much a table leaves to Forklore."""


class Reply(Struct, omit_defaults=True):
    """An answer, and the question that it belongs to.

    `place` stands for what was asked and where, and `question` also for which time that day it
    was. It was given when the log ended at the event `after`. With no `raw`, Forklore answered.
    """

    place: str
    question: str
    after: tuple[int, str]
    was_asked: bool = False
    raw: tuple[int | str, ...] | str | None = None
    total_only: bool = False
    words: str = ""


class Task(Struct, omit_defaults=True):
    """What a page set out to play: the setup, the rest of a `day`, or an `action`.

    An action has `replies` of its own until its first step is in the log. From then on it has the
    `depth` of what was under way before it. `left` is what Forklore is to answer, and for whom, by
    the question at which the table said so. `form` is what was typed to begin it.

    Its story follows the event `first`. The events after `began` are all its own, if the log
    still ends at `head`; `steps` are those among them that asked, each by the event before it.
    """

    day: int
    first: int
    action: str = ""
    arguments: dict[str, str] = {}
    form: dict[str, str] = {}
    replies: list[Reply] = []
    depth: int | None = None
    left: dict[str, tuple[Share, str | None]] = {}
    began: int = 0
    head: str = ""
    steps: list[tuple[int, list[Reply]]] = []

    @property
    def is_waiting(self) -> bool:
        """An action of which the log has nothing yet."""
        return bool(self.action) and self.depth is None


class Unfinished(Struct, omit_defaults=True):
    """`replies` are for the campaign's next step, whoever plays it. They go by how much was under
    way, since a long action may be played in the middle of another.

    `unused` tells of answers whose question is no longer asked, until the next answer is given.
    """

    tasks: dict[str, Task] = {}
    replies: dict[int, list[Reply]] = {}
    unused: list[str] = []

    @classmethod
    def of(cls, timeline: Timeline, now: View) -> Self:
        """Read it from the file. `now` is the world at the branch's end."""
        store, history = timeline.store, timeline.history
        try:
            found = msgspec.json.decode(read_unfinished(store, history.branch) or "{}", type=cls)
        except msgspec.DecodeError:
            raise DamagedLog(
                f"{store.path} is damaged: its 'unfinished' table cannot be read. The log does not "
                "need that table, so you can drop it"
            ) from None
        found.drop_finished(now)
        for task in found.tasks.values():
            if task.head != history.head.hash.hex():
                task.began, task.head, task.steps = len(history), history.head.hash.hex(), []
        return found

    @property
    def text(self) -> str:
        replies = {depth: some for depth, some in self.replies.items() if some}
        kept = Unfinished(self.tasks, replies, self.unused)
        return "" if kept == Unfinished() else to_json(kept)

    @property
    def version(self) -> str:
        """A digest of the replies alone, which other recorded events leave unchanged."""
        every = [*self.replies.values(), *(task.replies for task in self.tasks.values())]
        return digest(*filter(None, every))

    def write(self, timeline: Timeline) -> None:
        write_unfinished(timeline.store, timeline.history.branch, self.text)

    def replies_of(self, task: Task | None, now: View) -> list[Reply]:
        """The replies so far in a task's half-played step."""
        if task and task.is_waiting:
            return task.replies
        return self.replies.get(len(now.clock.under_way), [])

    def drop_finished(self, now: View) -> None:
        self.tasks = {name: one for name, one in self.tasks.items() if not _is_done(name, one, now)}

    def discard(self, name: str, now: View) -> None:
        """Forget a task and its half-played step. Its finished steps stay in the log."""
        self.replies_of(self.tasks.pop(name, None), now).clear()
        self.unused = []

    def take_back(self, task: Task, timeline: Timeline, now: View) -> None:
        """Forget the last answer. If that finished a step, the step leaves the log."""
        replies = self.replies_of(task, now)
        if not any(one.was_asked for one in replies) and task.steps:
            replies.clear()
            seq, replies = task.steps.pop()
            task.head = timeline.store.rewind(timeline.history, seq).hash.hex()
            if task.action and timeline.history[seq + 1].type == ActionRequested.event_type:
                task.depth, task.replies = None, replies
            else:
                self.replies[len(timeline.cursor(seq).clock.under_way)] = replies
        while replies:
            if (last := replies.pop()).was_asked:
                task.left.pop(last.question, None)
                break

    def can_take_back(self, task: Task, now: View) -> bool:
        return bool(task.steps) or any(one.was_asked for one in self.replies_of(task, now))


def digest(*parts: object) -> str:
    return blake2b(msgspec.json.encode(parts, order="sorted"), digest_size=8).hexdigest()


def _is_done(name: str, task: Task, now: View) -> bool:
    if task.is_waiting:
        return False
    if now.clock.ended:
        return True
    if task.depth is not None:
        return len(now.clock.under_way) <= task.depth
    return not is_setting_up(now) if name == SETUP else now.day != task.day
