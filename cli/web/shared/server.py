"""Serving pages, to this machine's own browser and to no other site."""

import mimetypes
import os
import socket
from collections.abc import Sequence
from contextlib import closing

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from forklore.cli.web.shared.html import WEB, render
from forklore.cli.web.shared.jobs import JOBS
from forklore.events.errors import ForkloreError

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}
_KEPT = "max-age=86400, immutable"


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


def run(routes: Sequence[BaseRoute], listening: socket.socket, processes: int) -> None:
    """That many `processes` are kept warm for jobs."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            JOBS.close()  # first, since the server waits for every answer
            await super().shutdown(sockets)

    # Python would look for each new process's modules in the current folder first.
    os.environ["PYTHONSAFEPATH"] = "1"
    with closing(JOBS):
        for _ in range(processes):
            JOBS.add_process()
        Server(config(routes, listening.getsockname()[1])).run([listening])


def refusal(error: ForkloreError, back: str) -> Response:
    return HTMLResponse(render("shared/error", title="Forklore", error=error.cause, back=back), 400)


def config(routes: Sequence[BaseRoute], port: int) -> uvicorn.Config:
    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        if _is_foreign(request, port):
            return PlainTextResponse("Forklore answers only its own pages.", 403)
        response = await call_next(request)
        is_static = request.url.path.startswith("/static/") and response.status_code == 200
        response.headers.update({**_HEADERS, "Cache-Control": _KEPT if is_static else "no-store"})
        return response

    # Windows' registry may call a script plain text, which the browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    files = {
        part: StaticFiles(directory=WEB / part / "static") for part in ("explorer", "workbench")
    }
    files["ace"] = StaticFiles(packages=[("django_ace", "static/django_ace/ace")])
    # A page from an earlier start still finds them, under its own edition.
    mounts = [Mount(f"/static/{{edition}}/{name}", one) for name, one in files.items()]
    app = Starlette(routes=[*mounts, *routes], middleware=[Middleware(BaseHTTPMiddleware, guard)])
    return uvicorn.Config(app, log_level="warning", lifespan="off")


def _is_foreign(request: Request, port: int) -> bool:
    """Another site can reach loopback through the user's browser: by a form, or by a name of its
    own that it points here.
    """
    hosts = [host if port == 80 else f"{host}:{port}" for host in (LOOPBACK, "localhost")]
    host, origin, site = map(request.headers.get, ("host", "origin", "sec-fetch-site"))
    is_foreign_form = request.method == "POST" and site in ("cross-site", "same-site")
    return host not in hosts or origin not in (None, f"http://{host}") or is_foreign_form
