"""Serving the explorer, to this machine's own browser and to no other site."""

import os
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from forklore.cli.web.explorer import Explorer, Form, Redirect
from forklore.cli.web.rendering import FOLDER, render
from forklore.events.errors import ForkloreError

LOOPBACK = "127.0.0.1"

_POLICY = (
    "default-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise ForkloreError(
            f"port {port} cannot be used ({cause}); pick another with --port"
        ) from None


def run(db: Path, listening: socket.socket) -> None:
    explorer = Explorer(db)
    config = uvicorn.Config(
        application(explorer, listening.getsockname()[1]), log_level="warning", lifespan="off"
    )
    try:
        uvicorn.Server(config).run([listening])
    finally:
        for job in explorer.jobs:
            job.cancelled = True


def application(explorer: Explorer, port: int) -> Starlette:
    pages = {
        "/": explorer.timeline,
        "/moment": explorer.moment,
        "/what-if": explorer.what_if,
        "/compare": explorer.compare,
        "/record": explorer.record_form,
        "/report": explorer.report,
        "/job": explorer.job,
    }
    deeds = {
        "/what-if": explorer.fork,
        "/compare": explorer.estimate_both,
        "/turning-points": explorer.estimate_turns,
        "/record": explorer.record,
        "/undo": explorer.undo,
        "/job": explorer.cancel,
    }
    hosts = [f"{host}:{port}" if port != 80 else host for host in (LOOPBACK, "localhost")]

    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        # Another site can reach loopback through the user's browser: by a form, or by a name
        # of its own that it points here.
        host, origin = request.headers.get("host"), request.headers.get("origin")
        is_foreign = request.method == "POST" and request.headers.get("sec-fetch-site") in (
            "cross-site",
            "same-site",
        )
        if host not in hosts or origin not in (None, f"http://{host}") or is_foreign:
            return PlainTextResponse("The explorer answers only its own pages.", 403)
        response = await call_next(request)
        response.headers.update(
            {
                "Content-Security-Policy": _POLICY,
                "X-Content-Type-Options": "nosniff",
                "Cache-Control": "no-store",
            }
        )
        return response

    return Starlette(
        routes=[
            *(Route(path, _endpoint(page), methods=["GET"]) for path, page in pages.items()),
            *(Route(path, _endpoint(deed), methods=["POST"]) for path, deed in deeds.items()),
            Mount("/static", StaticFiles(directory=FOLDER / "static")),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
    )


def _endpoint(page: Callable[[Form], str | Redirect]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        posted = parse_qsl((await request.body()).decode(errors="replace"))
        try:
            answer = await run_in_threadpool(page, {**request.query_params, **dict(posted)})
        except ForkloreError as error:
            # A refused form goes back to its own page, on its own branch.
            path = request.url.path if request.url.path in ("/what-if", "/compare") else "/"
            back = f"{path}?{request.url.query}" if request.method == "POST" else "/"
            return HTMLResponse(render("error", title="Forklore", error=str(error), back=back), 400)
        return (
            RedirectResponse(answer.to, 303)
            if isinstance(answer, Redirect)
            else HTMLResponse(answer)
        )

    return respond
