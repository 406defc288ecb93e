"""The workbench's addresses."""

import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial
from typing import TypeAlias

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from forklore.cli.web.shared import server
from forklore.cli.web.shared.html import render
from forklore.cli.web.workbench import pages
from forklore.cli.web.workbench.campaigns import Explorers
from forklore.cli.web.workbench.crew import Crew, Task
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.answers import QUESTIONS, Answer
from forklore.cli.web.workbench.folder import ChangedElsewhere, Folder
from forklore.cli.web.workbench.tasks.catalogue import TASKS
from forklore.cli.web.workbench.tasks.upload import bring_in
from forklore.events.errors import ForkloreError

_Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


def serve(folder: Folder, listening: socket.socket) -> None:
    crew, explorers = Crew(folder), Explorers(folder)

    def stop() -> None:
        crew.dismiss()
        explorers.cancel_all()

    explorer = server.explorer_routes(lambda request: explorers.of(request.path_params["db"]))
    routes = [
        Route("/", partial(_page, folder, pages.home)),
        Route("/edit", partial(_page, folder, pages.edit)),
        *(
            _posted(f"/ask/{name}", partial(_answer, folder, one))
            for name, one in QUESTIONS.items()
        ),
        *(_posted(f"/work/{name}", partial(_work, crew, one)) for name, one in TASKS.items()),
        _posted("/work/import", partial(_import, folder, crew)),
        Mount("/campaigns/{db}", routes=explorer),
        server.static("shared"),
        server.static("workbench"),
    ]
    try:
        server.run(routes, listening, stop)
    finally:
        stop()


def _page(
    folder: Folder, page: Callable[[Folder, Mapping[str, str]], str], request: Request
) -> Response:
    try:
        return HTMLResponse(page(folder, request.query_params))
    except ForkloreError as error:
        return HTMLResponse(render("workbench/error", error=str(error)), 400)


def _posted(path: str, endpoint: _Endpoint) -> Route:
    """A refusal is an answer like any other, for the page to show."""

    async def respond(request: Request) -> Response:
        try:
            return await endpoint(request)
        except ForkloreError as error:
            return JSONResponse({"error": str(error), "stale": isinstance(error, ChangedElsewhere)})
        except msgspec.DecodeError as error:
            return JSONResponse({"error": f"the request could not be read: {error}"}, 400)

    return Route(path, respond, methods=["POST"])


async def _answer(
    folder: Folder, question: Callable[[Folder, Draft], Answer], request: Request
) -> Response:
    return JSONResponse(await run_in_threadpool(question, folder, await _draft(request)))


async def _work(crew: Crew, task: Task, request: Request) -> Response:
    """A line for each update. The work lasts only while the page is listening."""
    draft = await _draft(request)

    async def lines() -> AsyncIterator[bytes]:
        async with aclosing(crew.work(task, draft)) as updates:
            async for update in updates:
                yield msgspec.json.encode(update) + b"\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")


async def _import(folder: Folder, crew: Crew, request: Request) -> Response:
    """The body is the file itself. It goes on to its end, whether or not the page is listening."""
    form = dict(request.query_params)
    with folder.scratch() as scratch:
        upload = scratch / re.sub(r"^\.*$|[^\w .-]", "_", form.get("file", "")[-60:])
        with upload.open("wb") as stream:
            async for block in request.stream():
                stream.write(block)
        updates = [one async for one in crew.work(bring_in, Draft(str(upload), form=form))]
    return JSONResponse(updates[-1] if updates else {})


async def _draft(request: Request) -> Draft:
    return msgspec.json.decode(await request.body(), type=Draft)
