"""What a chat puts around an expression: `/r 1d20` and `[[3d8]]`."""

import re

_COMMAND = r"[/!](?:r|roll|gmr|gmroll|br|blindroll|sr|selfroll|pr|publicroll)(?:\s+|(?=[\d(]))"
_INSIDE = r"(?:[^\[\]]|\[[^\[\]]*\])*"

_OPENING = re.compile(rf"\s*{_COMMAND}", re.IGNORECASE)
_WHOLE = re.compile(rf"\s*\[\[({_INSIDE})\]\]\s*")
_INLINE = re.compile(rf"(?<!\bin )\[\[({_INSIDE})\]\]")
_GROUPED = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
_PIECE = re.compile(rf"\[\[(?:\s*{_COMMAND})?|\[[^\[\]]*\]|\]\]", re.IGNORECASE)


def unwrapped(text: str) -> str:
    """The expression as the log has it."""
    if opening := _OPENING.match(text):
        text = text[opening.end() :]
    if whole := _WHOLE.fullmatch(text):
        return unwrapped(whole[1].strip())
    return text


def blanked(text: str, keeps_lists: bool = False) -> str:
    """The expression as it is parsed: `[[ ]]` are brackets, and every name stays in its place.

    With `keeps_lists`, `[[1, 2], [3]]` and `a[b[1]]` are left as they are.
    """
    if opening := _OPENING.match(text):
        text = " " * opening.end() + text[opening.end() :]
    if not keeps_lists:
        return _PIECE.sub(_as_bracket, text)
    while (less := _INLINE.sub(_inline_as_bracket, text)) != text:
        text = less
    return text


def _inline_as_bracket(found: re.Match[str]) -> str:
    inner = found[1]
    while (less := _GROUPED.sub("", inner)) != inner:
        inner = less
    return found[0] if "," in inner else _PIECE.sub(_as_bracket, found[0])


def _as_bracket(found: re.Match[str]) -> str:
    piece = found[0]
    return "(".ljust(len(piece)) if piece.startswith("[[") else " )" if piece == "]]" else piece
