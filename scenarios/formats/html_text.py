"""The words in a piece of HTML."""

import re

from lxml import etree

_INLINE = frozenset({"a", "b", "em", "font", "i", "s", "strong", "sub", "sup", "u"})
_FOUNDRY_LINK = re.compile(r"@\w{1,20}\[[^\[\]]*\]\{([^{}]*)\}")


def text_in(element: etree._Element) -> str:
    """On one line, without scripts, styles, or what Foundry shows only to the game master."""
    words = []
    walk = etree.iterwalk(element, events=("start", "end", "comment"))
    for event, inner in walk:
        words.append("" if inner.tag in _INLINE else " ")
        if event != "start":
            words.append("" if inner is element else inner.tail or "")
        elif inner.tag in ("script", "style") or "secret" in inner.get("class", "").split():
            walk.skip_subtree()
        else:
            words.append(inner.text or "")
    return " ".join("".join(words).split())


def html_text(html: str) -> str:
    is_plain = "<" not in html and "&" not in html
    return " ".join(html.split()) if is_plain else text_in(etree.HTML(f"<div>{html}</div>"))


def foundry_text(html: str) -> str:
    """Foundry writes a link as `@UUID[Item.abc]{Rope}`."""
    return _FOUNDRY_LINK.sub(r"\1", html_text(html))
