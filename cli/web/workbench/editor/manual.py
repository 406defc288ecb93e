"""The cookbook and the reference, as the editor shows them. They are read from the docs themselves."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from forklore.cli.web.shared.html import WEB

DOCS = WEB.parents[1] / "docs"
"""Beside `cli`, both in the source and where it is installed."""

COOKBOOK = "how-to/cookbook.md"
_FIRST = (COOKBOOK, "reference/scripts.md", "reference/dice.md", "reference/scenarios.md")
_NOT_ON_SCENARIOS = ("commands.md", "log-format.md", "python.md", "solve.md")

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_RENDERER = RendererHTML()
_INSERT = Markup('<button class="quiet" data-{}="{}">{}</button>')


class Section(NamedTuple):
    key: str
    title: str
    html: Markup


class Example(NamedTuple):
    """A block of TOML. `file` is what the page's other examples call it, if anything."""

    page: str
    file: str
    text: str


@cache
def pages() -> dict[str, list[Token]]:
    reference = sorted(DOCS.glob("reference/**/*.md"), key=lambda path: (len(path.parts), path))
    names = (one.relative_to(DOCS).as_posix() for one in reference)
    return {
        name: _MARKDOWN.parse((DOCS / name).read_text("utf-8"))
        for name in (*_FIRST, *names)
        if posixpath.basename(name) not in _NOT_ON_SCENARIOS
    }


@cache
def examples() -> dict[str, Example]:
    return {
        _key_of(page, token): Example(page, token.info.partition(" ")[2], token.content)
        for page, tokens in pages().items()
        for token in tokens
        if token.info.startswith("toml")
    }


def sections() -> dict[str, list[Section]]:
    """By each page's title."""
    parts = {page: list(_parts(tokens)) for page, tokens in pages().items()}
    homes = {
        f"{page}#{_slug(text)}": f"{page}#{_slug(part[1].content)}"
        for page in parts
        for part in parts[page]
        for text in (one.content for tag, one in pairwise(part) if tag.type == "heading_open")
    }
    homes |= {f"{page}#": f"{page}#{_slug(tokens[1].content)}" for page, tokens in pages().items()}
    return {
        plain(own[0][1]): [
            Section(
                f"{page}#{_slug(part[1].content)}",
                plain(part[1]) if at else "Overview",
                Markup("".join(_html(page, part[3:], homes))),
            )
            for at, part in enumerate(own)
        ]
        for page, own in parts.items()
    }


def rows(page: str, heading: str) -> Iterator[list[Token]]:
    """The cells of each row of the tables under a heading."""
    [part] = [one for one in _parts(pages()[page]) if one[1].content == heading]
    row: list[Token] = []
    for before, token in pairwise(part):
        if before.type == "td_open":
            row.append(token)
        elif token.type == "tr_close" and row:
            yield row
            row = []


def plain(cell: Token) -> str:
    return "".join(one.content for one in cell.children or ())


def _parts(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each begins with its heading's three tokens."""
    starts = [at for at, one in enumerate(tokens) if one.tag in ("h1", "h2") and one.nesting > 0]
    return (tokens[start:end] for start, end in pairwise([*starts, len(tokens)]))


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def _key_of(page: str, block: Token) -> str:
    assert block.map
    return f"{page}:{block.map[0]}"


def _html(page: str, tokens: list[Token], homes: dict[str, str]) -> Iterator[str]:
    """Without what is typed at a terminal, and with a button under what can be inserted."""
    for at, token in enumerate(tokens):
        if token.type == "inline":
            linked = list(_linked(page, token.children or [], homes))
            yield _RENDERER.render(linked, _MARKDOWN.options, {})
        elif token.type != "fence":
            yield _RENDERER.renderToken(tokens, at, _MARKDOWN.options, {})
        elif token.info != "console":
            yield Markup("<pre><code>{}</code></pre>").format(token.content)
            if token.info.startswith("toml"):
                yield _INSERT.format("recipe", _key_of(page, token), "Add it to my rules")
            elif not token.info:
                yield _INSERT.format("script", token.content.rstrip(), "Write it at the caret")


def _linked(page: str, tokens: list[Token], homes: dict[str, str]) -> Iterator[Token]:
    """A link opens its section, or is plain text if that is not among these."""
    home = None
    for token in tokens:
        if token.type == "link_open":
            path, _, heading = str(token.attrs["href"]).partition("#")
            target = posixpath.normpath(f"{page}/../{path}") if path else page
            if home := homes.get(f"{target}#{heading}"):
                yield Token("open", "button", 1, {"class": "link", "data-section": home})
        elif token.type != "link_close":
            yield token
        elif home:
            yield Token("close", "button", -1)
