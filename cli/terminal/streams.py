"""The process's standard output and errors."""

import errno
import io
import sys
from typing import TYPE_CHECKING, TextIO, TypeAlias

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Failures: TypeAlias = tuple[type[OSError], ...]


def prepare(stops_unread: bool) -> None:
    """What goes to a file or a program is UTF-8 on every platform.

    A reader that leaves early, as `head` does, ends only a command that `stops_unread`. Any other
    still writes its files and gives its verdict.
    """
    sys.stdout = _prepared(sys.stdout, ignoring=() if stops_unread else (BrokenPipeError,))
    sys.stderr = _prepared(sys.stderr, ignoring=(OSError,))


def _prepared(stream: TextIO | None, ignoring: Failures) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream or io.StringIO()
    if stream.isatty():
        stream.reconfigure(errors="replace")
        return stream
    buffer = io.BufferedWriter(_Outlet(stream.fileno(), ignoring))
    is_prompt = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, "utf-8", "replace", line_buffering=is_prompt)


class _Outlet(io.FileIO):
    """After one failure it takes all that it is given, so that the flush at exit cannot fail too."""

    def __init__(self, descriptor: int, ignoring: Failures) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._ignoring = ignoring
        self._has_failed = False

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            if not self._has_failed:
                return super().write(data)
        except OSError as error:
            self._has_failed = True
            # Windows calls it an invalid argument when a pipe's reader has left.
            has_left = sys.platform == "win32" and error.errno == errno.EINVAL
            failure = BrokenPipeError() if has_left else error
            if not isinstance(failure, self._ignoring):
                raise failure from None
        return memoryview(data).nbytes
