"""The explorer's addresses."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl, quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer
from forklore.cli.web.explorer.views import (
    ask,
    branches,
    compare,
    correct,
    fight,
    job,
    record,
    review,
    timeline,
    what_if,
)
from forklore.cli.web.explorer.visit import View, shown
from forklore.cli.web.shared import server
from forklore.cli.web.shared.html import link
from forklore.events.errors import ForkloreError

ROUTES: dict[tuple[str, str], View] = {
    ("GET", "/"): timeline.page,
    ("GET", "/moment"): timeline.moment,
    ("POST", "/turning-points"): timeline.find_turning_points,
    ("GET", "/what-if"): what_if.page,
    ("POST", "/what-if"): what_if.fork,
    ("POST", "/amend"): correct.amend,
    ("GET", "/correct"): correct.page,
    ("POST", "/chance"): fight.find_chance,
    ("GET", "/compare"): compare.page,
    ("POST", "/compare"): compare.find_odds,
    ("GET", "/record"): record.page,
    ("POST", "/record"): record.record,
    ("GET", "/ask"): ask.page,
    ("POST", "/ask"): ask.reply,
    ("POST", "/undo"): record.undo,
    ("GET", "/branches"): branches.page,
    ("POST", "/rename"): branches.rename,
    ("POST", "/put-away"): branches.put_away,
    ("GET", "/luck"): review.for_sharing(review.luck_page, "luck"),
    ("POST", "/player"): review.name_player,
    ("GET", "/sessions"): review.for_sharing(review.sessions_page, "sessions"),
    ("GET", "/report"): review.for_sharing(timeline.report, "report"),
    ("GET", "/rolled-openly"): review.openly_page,
    ("POST", "/rolled-openly"): review.say_openly,
    ("GET", "/pulse"): job.pulse,
    ("GET", "/job"): job.page,
    ("POST", "/job"): job.cancel,
}


def routes(find: Callable[[Request], Explorer]) -> list[BaseRoute]:
    """They hold under any prefix. `find` gives the explorer that a request is for."""
    return [
        Route(path, partial(_respond, find, view), methods=[method])
        for (method, path), view in ROUTES.items()
    ]


async def _respond(find: Callable[[Request], Explorer], view: View, request: Request) -> Response:
    try:
        form = Form({**request.query_params, **await _posted(request)})
        answer = await run_in_threadpool(shown, view, find(request), form)
    except ForkloreError as error:
        return server.refusal(error, back=link("/"))
    if isinstance(answer, Redirect):
        return RedirectResponse(quote(request.scope["root_path"]) + answer.to, 303)
    return HTMLResponse(answer)


async def _posted(request: Request) -> dict[str, str]:
    """Starlette's own reader stops at 1 MB a field, and takes curl's raw UTF-8 for Latin-1."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise ForkloreError("send the form URL-encoded, as `curl -d` does, and not as multipart")
    try:
        return dict(parse_qsl((await request.body()).decode(), errors="strict"))
    except UnicodeDecodeError:
        raise ForkloreError("the form is not in UTF-8, so nothing was done") from None
