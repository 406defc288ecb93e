"""The workbench's addresses."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route

from forklore.cli.web.explorer import routes as explorer
from forklore.cli.web.explorer.state import Explorer
from forklore.cli.web.shared import server
from forklore.cli.web.shared.jobs import JOBS, Reporter, Update
from forklore.cli.web.workbench import pages
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor import form_changes, problems
from forklore.cli.web.workbench.editor.answers import REQUESTS, Answer
from forklore.cli.web.workbench.folder import ChangedElsewhere, Folder
from forklore.cli.web.workbench.tasks.catalogue import TASKS, Task
from forklore.cli.web.workbench.tasks.upload import import_upload
from forklore.events.errors import ForkloreError

_Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


def routes(folder: Folder) -> list[BaseRoute]:
    asked = REQUESTS | {f"forms/{name}": one for name, one in form_changes.REQUESTS.items()}
    return [
        Route("/", partial(_page, folder, pages.home)),
        Route("/edit", partial(_page, folder, pages.edit)),
        *(_posted(f"/ask/{name}", partial(_answer, folder, one)) for name, one in asked.items()),
        *(_posted(f"/work/{name}", partial(_work, folder, one)) for name, one in TASKS.items()),
        _posted("/work/import", partial(_import, folder)),
        Mount("/campaigns/{db}", routes=explorer.routes(partial(_explorer, folder))),
    ]


def _explorer(folder: Folder, request: Request) -> Explorer:
    if not (db := folder.file(request.path_params["db"])).is_file():
        raise ForkloreError(f"the folder has no campaign called {db.name}")
    return _explorer_of(db)


@cache
def _explorer_of(db: Path) -> Explorer:
    return Explorer(db, home="/")


def _page(
    folder: Folder, page: Callable[[Folder, Mapping[str, str]], str], request: Request
) -> Response:
    try:
        return HTMLResponse(page(folder, request.query_params))
    except ForkloreError as error:
        return server.refusal(error, back="/")


def _posted(path: str, endpoint: _Endpoint) -> Route:
    """A refusal is an answer like any other, for the page to show."""

    async def respond(request: Request) -> Response:
        try:
            return await endpoint(request)
        except ForkloreError as error:
            return JSONResponse(
                {"error": error.cause, "stale": isinstance(error, ChangedElsewhere)}
            )
        except msgspec.DecodeError as error:
            return JSONResponse({"error": f"the request could not be read: {error}"}, 400)

    return Route(path, respond, methods=["POST"])


async def _answer(
    folder: Folder, question: Callable[[Folder, Draft], Answer], request: Request
) -> Response:
    return JSONResponse(await run_in_threadpool(question, folder, await _draft(request)))


async def _work(folder: Folder, task: Task, request: Request) -> Response:
    """A line for each update. The work lasts only while the page is listening."""
    draft = await _draft(request)

    async def lines() -> AsyncIterator[bytes]:
        async with aclosing(_updates(folder, task, draft)) as updates:
            async for update in updates:
                yield msgspec.json.encode(update) + b"\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")


async def _import(folder: Folder, request: Request) -> Response:
    """The body is the file itself. It goes on to its end, whether or not the page is listening."""
    form = dict(request.query_params)
    with folder.scratch() as scratch:
        upload = scratch / re.sub(r"^\.*$|[^\w .-]", "_", form.get("file", "")[-60:])
        with upload.open("wb") as stream:
            async for block in request.stream():
                stream.write(block)
        updates = [
            one async for one in _updates(folder, import_upload, Draft(str(upload), form=form))
        ]
    return JSONResponse(updates[-1] if updates else {})


async def _updates(folder: Folder, task: Task, draft: Draft) -> AsyncGenerator[Update, None]:
    """Run the task as a job, which is cancelled if the reader leaves off."""
    updates: asyncio.Queue[Update | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def put(update: Update | None) -> None:
        loop.call_soon_threadsafe(updates.put_nowait, update)

    def work(job: Reporter) -> None:
        os.chdir(folder.path)
        try:
            task(folder, draft, job)
        except ForkloreError as error:
            job.send(error=error.cause, problem=problems.in_play(folder, draft, error))

    job = JOBS.start(work, put)
    job.future.add_done_callback(lambda _: put(None))
    try:
        while update := await updates.get():
            yield update
    finally:
        job.cancel()


async def _draft(request: Request) -> Draft:
    return msgspec.json.decode(await request.body(), type=Draft)
