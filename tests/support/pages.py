"""Serving pages to a test: from this process, which is quick, or as `forklore serve` does."""

import http.client
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread

import psutil
import uvicorn

from forklore.cli.web.shared import server


@contextmanager
def in_thread(routes):
    """Gives the address. Its jobs share the warm process of all the other tests."""
    with server.listen(0) as socket:
        running = uvicorn.Server(server.config(routes, socket.getsockname()[1]))
        thread = Thread(target=running.run, args=([socket],))
        thread.start()
        try:
            yield server.address(socket, "")
        finally:
            running.should_exit = True
            thread.join()


@contextmanager
def in_process(folder):
    """Gives the workbench's process and its address."""
    command = [shutil.which("forklore", path=Path(sys.executable).parent), "serve", "--port", "0"]
    with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.terminate()


def fetch(address, method, path, body=None, headers=None):
    """The response, with its `text`."""
    with closing(http.client.HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
