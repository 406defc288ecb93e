"""Serving pages, to this machine's own browser and to no other site."""

import mimetypes
import socket
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TypeAlias
from urllib.parse import parse_qsl, quote

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from forklore.cli.web.explorer.state import Explorer, Form, Redirect
from forklore.cli.web.explorer.views import (
    ask,
    branches,
    compare,
    job,
    record,
    review,
    timeline,
    what_if,
)
from forklore.cli.web.shared.html import WEB, render
from forklore.events.errors import ForkloreError

LOOPBACK = "127.0.0.1"

View: TypeAlias = Callable[[Explorer, Form], str | Redirect]

ROUTES: dict[tuple[str, str], View] = {
    ("GET", "/"): timeline.page,
    ("GET", "/moment"): timeline.moment,
    ("POST", "/turning-points"): timeline.find_turning_points,
    ("GET", "/what-if"): what_if.page,
    ("POST", "/what-if"): what_if.fork,
    ("POST", "/amend"): what_if.amend,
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
    ("GET", "/luck"): review.luck_page,
    ("POST", "/player"): review.name_player,
    ("GET", "/sessions"): review.sessions_page,
    ("GET", "/report"): timeline.report,
    ("GET", "/pulse"): job.pulse,
    ("GET", "/job"): job.page,
    ("POST", "/job"): job.cancel,
}

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0].lower()
        raise ForkloreError(
            f"port {port} cannot be used ({cause}); pick another with --port"
        ) from None


def address(listening: socket.socket, page: str = "/") -> str:
    return f"http://{LOOPBACK}:{listening.getsockname()[1]}{page}"


def explore(db: Path, listening: socket.socket) -> None:
    explorer = Explorer(db)
    run(explorer_routes(lambda _: explorer), listening, explorer.jobs.cancel_all)


def run(routes: Sequence[BaseRoute], listening: socket.socket, stop: Callable[[], None]) -> None:
    """`stop` ends the work under way. It comes first, since the server waits for every answer."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            stop()
            await super().shutdown(sockets)

    app = _application(routes, listening.getsockname()[1])
    Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listening])


def explorer_routes(find: Callable[[Request], Explorer]) -> list[BaseRoute]:
    """They hold under any prefix. `find` gives the explorer that a request is for."""
    routes = (
        Route(path, _endpoint(find, view), methods=[method])
        for (method, path), view in ROUTES.items()
    )
    return [*routes, static("explorer")]


def static(part: str) -> Mount:
    return Mount(f"/static/{part}", StaticFiles(directory=WEB / part / "static"))


def _application(routes: Sequence[BaseRoute], port: int) -> Starlette:
    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        if _is_foreign(request, port):
            return PlainTextResponse("Forklore answers only its own pages.", 403)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    # Windows' registry may call a script plain text, which the browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _is_foreign(request: Request, port: int) -> bool:
    """Another site can reach loopback through the user's browser: by a form, or by a name of its
    own that it points here.
    """
    hosts = [host if port == 80 else f"{host}:{port}" for host in (LOOPBACK, "localhost")]
    host, origin, site = map(request.headers.get, ("host", "origin", "sec-fetch-site"))
    is_foreign_form = request.method == "POST" and site in ("cross-site", "same-site")
    return host not in hosts or origin not in (None, f"http://{host}") or is_foreign_form


def _endpoint(
    find: Callable[[Request], Explorer], view: View
) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        try:
            form = {**request.query_params, **await _posted(request)}
            answer = await run_in_threadpool(view, find(request), form)
        except ForkloreError as error:
            page = render(
                "shared/error", title="Forklore", error=str(error), back=_way_back(request)
            )
            return HTMLResponse(page, 400)
        if isinstance(answer, Redirect):
            return RedirectResponse(quote(request.scope["root_path"]) + answer.to, 303)
        return HTMLResponse(answer)

    return respond


async def _posted(request: Request) -> Form:
    """Starlette's own reader stops at 1 MB a field, and takes curl's raw UTF-8 for Latin-1."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise ForkloreError("send the form URL-encoded, as `curl -d` does, and not as multipart")
    try:
        return dict(parse_qsl((await request.body()).decode(), errors="strict"))
    except UnicodeDecodeError:
        raise ForkloreError("the form is not in UTF-8, so nothing was done") from None


def _way_back(request: Request) -> str:
    """A refused form goes back to its own page, on its own branch."""
    if request.method != "POST":
        return "/"
    pages = {"what-if": "/what-if", "compare": "/compare", "undo": "/record"}
    return f"{pages.get(request.url.path.rpartition('/')[2], '/')}?{request.url.query}"
