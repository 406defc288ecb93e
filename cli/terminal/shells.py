"""Command lines as the reader's shell needs them, ready to paste."""

import re
import shlex
import sys
from collections.abc import Iterable


def line(words: Iterable[str]) -> str:
    return " ".join(map(_windows_word, words)) if sys.platform == "win32" else shlex.join(words)


def in_turn(*lines: str) -> list[str]:
    """The PowerShell that comes with Windows has no `&&`."""
    return list(lines) if sys.platform == "win32" else [" && ".join(lines)]


def _windows_word(word: str) -> str:
    """In double quotes, which cmd and PowerShell both read. Both take `""` for one inside."""
    if re.fullmatch(r"[\w.:=+/\\-]+", word):
        return word
    # Backslashes are doubled only where they would escape a quote.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
