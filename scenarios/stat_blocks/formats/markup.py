"""Stat blocks in Markdown, such as Homebrewery's, and in HTML. Both come down to plain lines."""

import re
from collections.abc import Iterator

from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token

from forklore.scenarios.stat_blocks.block import Found, Section, one_line
from forklore.scenarios.stat_blocks.formats import statblocks
from forklore.scenarios.stat_blocks.formats.pasted import END, Line, blocks_in

_MARKDOWN = MarkdownIt().disable(["code", "lheading"])
_BREAKS = frozenset({"p", "div", "br", "hr", "li", "tr", "dt", *(f"h{n}" for n in range(1, 7))})
_LAYOUT = re.compile(r"\{\{[\w,:#=%\"-]*|\}\}|::|\||^:+$|^\\(page|column)\w*|:?-{3,}:?")
"""Homebrewery's own marks, and those of a table."""


def markdown_blocks(text: str) -> Iterator[Found]:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type == "fence" and token.info.strip() == "statblock" and token.map:
            yield from statblocks.blocks(token.content, token.map[0] + 2)
    yield from blocks_in(_markdown_lines(tokens))


def html_blocks(text: str) -> Iterator[Found]:
    return blocks_in(html_lines(text))


def _markdown_lines(tokens: list[Token]) -> Iterator[Line]:
    """A block ends with its frame, or outside one at a heading that is not one of its sections."""
    is_framed = False
    for before, token in zip([None, *tokens], tokens, strict=False):
        first = token.map[0] + 1 if token.map else 0
        if token.type == "html_block":
            yield from html_lines(token.content, first)
        elif token.type == "blockquote_close":
            yield Line(first, END)
        elif token.type == "inline":
            tag, words = before.tag if before else "", token.content.lower()
            is_other = tag in ("h1", "h2", "h3") and not any(one[:-1] in words for one in Section)
            if is_other and not (tag == "h3" and (is_framed or token.level > 1)):
                yield Line(first, END)
            yield from _inline_lines(token, first)
            is_framed = (is_framed or "{{monster" in words) and "}}" not in words.split("\n")
        elif token.type == "fence":
            rows = enumerate(token.content.split("\n") * (not token.info.strip()), first + 1)
            yield from (Line(at, one_line(row)) for at, row in rows)


def _inline_lines(token: Token, at: int) -> Iterator[Line]:
    text, is_bold = "", False
    for part in [*(token.children or ()), Token("softbreak", "", 0)]:
        if part.type in ("softbreak", "hardbreak") or part.content.startswith("<br"):
            plain = one_line(_LAYOUT.sub(" ", text.strip()))
            is_named = is_bold and bool(re.match(r"[^:]{1,80}\.", plain))
            yield Line(at, END if text.strip() == "}}" else plain, is_named)
            text, is_bold, at = "", False, at + (part.type != "html_inline")
        elif part.type in ("text", "code_inline"):
            text += part.content
        elif part.type == "strong_open" and not text.strip():
            is_bold = True


def html_lines(html: str, first: int = 1) -> Iterator[Line]:
    """One for each paragraph, heading or row."""
    page = etree.HTML(f"<div>{html}</div>")
    etree.strip_elements(page, "script", "style", "title", etree.Comment, with_tail=False)
    text, at = "", first
    for event, element in etree.iterwalk(page, events=("start", "end")):
        if element.tag in _BREAKS:
            yield Line(at, one_line(text))
            text, at = "", first - 1 + (element.sourceline or 1)
        text += " " * (element.tag in ("td", "th", "dd"))
        text += (element.text if event == "start" else element.tail) or ""
    yield Line(at, one_line(text))
