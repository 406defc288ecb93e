"""A scenario's text in colours. Each is one letter, to which workbench.css gives a look."""

import re
from collections.abc import Iterator
from itertools import groupby

from pygments.lexers.configs import TOMLLexer
from pygments.token import Comment, Keyword, Name, Number, String

from forklore.sim.engine.language.parse.parser import KEYWORDS

_PLAIN = "p"
_COLOURS = (
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword.Constant, "n"),
    (Keyword, "h"),
    (Name, "v"),
)

_DICE = r"(?P<d>\b\d*d(?:\d+|%|F\b)(?:(?:kh|kl|dh|dl)\d*)?)"
_WORDS = "|".join([*KEYWORDS, "and", "or", "not"])
_IN_TEXT = re.compile(_DICE)
_IN_SCRIPT = re.compile(
    rf"""(?P<c>#.*)|(?P<s>"{{3}}|'{{3}}|"[^"\n]*")|{_DICE}|(?P<n>\b\d+\b)|(?P<k>\b(?:{_WORDS})\b)"""
)


def colours(text: str) -> Iterator[tuple[str, str]]:
    """The whole text, in pieces that each follow their colour."""
    tokens = TOMLLexer().get_tokens_unprocessed(text)
    for colour, run in groupby(tokens, lambda token: _colour(token[1])):
        piece = "".join(token[2] for token in run)
        if colour != "s":
            yield colour, piece
        elif piece.startswith(('"""', "'''")):
            yield from _within(piece, _IN_SCRIPT, _PLAIN)
        else:
            yield from _within(piece, _IN_TEXT, colour)


def _colour(kind: object) -> str:
    return next((colour for family, colour in _COLOURS if kind in family), _PLAIN)


def _within(text: str, pattern: re.Pattern[str], ground: str) -> Iterator[tuple[str, str]]:
    at = 0
    for found in pattern.finditer(text):
        yield from ((ground, text[at : found.start()]), (str(found.lastgroup), found[0]))
        at = found.end()
    yield ground, text[at:]
