"""Commands in processes of their own. They are forked, which is much quicker than starting Python."""

import io
import json
import os
import shlex
import traceback
from contextlib import redirect_stderr, redirect_stdout

import pytest

from forklore.cli.app import main

FORKS = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks its commands"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]


def attempt(line):
    """A command's exit code and its errors. A crash has no code, and its traceback."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        try:
            return main(shlex.split(line)), errors.getvalue()
        except Exception:
            return None, traceback.format_exc()


class Child:
    """It calls `first`, and then runs each line."""

    def __init__(self, lines, first=lambda: None):
        self._heard, tell = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                first()
                for line in lines:
                    os.write(tell, f"{json.dumps(attempt(line))}\n".encode())
            finally:
                os._exit(0)
        os.close(tell)

    def wait(self):
        """The code and errors of each command that it finished."""
        with os.fdopen(self._heard) as replies:
            results = [tuple(json.loads(reply)) for reply in replies]
        os.waitpid(self.pid, 0)
        return results
