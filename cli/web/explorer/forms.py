"""What keeps a form safe to send twice, to send late, and to get wrong."""

from collections.abc import Callable
from functools import wraps
from typing import TypeAlias

from forklore.cli.web.explorer.state import Explorer, Form, Redirect
from forklore.events.errors import ForkloreError
from forklore.events.storage.history import History

Post: TypeAlias = Callable[[Explorer, Form], str | Redirect]
Page: TypeAlias = Callable[[Explorer, Form, str], str]

_REMEMBERED = 1000


class Stale(ForkloreError):
    """The form was filled in for a campaign that has changed since."""


def safe(page: Page) -> Callable[[Post], Post]:
    """A form from one of our pages has a `once` of its own. Sent again, it gets the same answer
    and does nothing more. Refused, it comes back on `page` with the reason and all that was typed.
    """

    def decorate(post: Post) -> Post:
        @wraps(post)
        def guarded(explorer: Explorer, form: Form) -> str | Redirect:
            if "once" not in form:
                return post(explorer, form)
            key, answered = (post.__qualname__, frozenset(form.items())), explorer.answered
            try:
                with explorer.turn:
                    answer = answered.get(key) or post(explorer, form)
                    if isinstance(answer, Redirect):
                        answered[key] = answer
                    if len(answered) > _REMEMBERED:
                        del answered[next(iter(answered))]
            except ForkloreError as refusal:
                return page(explorer, form, str(refusal))
            return answer

        return guarded

    return decorate


def require_seen(form: Form, history: History, seq: int | None = None) -> None:
    """The branch, as far as event `seq` or else its end, must be as the form's page showed it."""
    if "seen" in form and form["seen"] != history[seq or len(history)].hash.hex():
        raise Stale(
            "The campaign has changed since that page was shown, in another tab or elsewhere, "
            "so nothing was done. This is how it stands now."
        )
