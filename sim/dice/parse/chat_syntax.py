"""What a chat puts around an expression: `/r 1d20` and `[[3d8]]`."""

import re

_COMMAND = r"[/!](?:r|roll|gmr|gmroll|br|blindroll|sr|selfroll|pr|publicroll)(?:\s+|(?=[\d(]))"
_INSIDE = r"(?:[^\[\]]|\[[^\[\]]*\])*"

_OPENING = re.compile(rf"\s*{_COMMAND}", re.IGNORECASE)
_WHOLE = re.compile(rf"\s*\[\[({_INSIDE})\]\]\s*")
_PIECE = re.compile(rf"\[\[(?:\s*{_COMMAND})?|\[[^\[\]]*\]|\]\]", re.IGNORECASE)


def unwrapped(text: str) -> str:
    """The expression as the log has it."""
    if opening := _OPENING.match(text):
        text = text[opening.end() :]
    if whole := _WHOLE.fullmatch(text):
        return unwrapped(whole[1].strip())
    return text


def blanked(text: str) -> str:
    """The expression as it is parsed: `[[ ]]` are brackets, and every name stays in its place."""
    if opening := _OPENING.match(text):
        text = " " * opening.end() + text[opening.end() :]
    return _PIECE.sub(_as_bracket, text)


def _as_bracket(found: re.Match[str]) -> str:
    piece = found[0]
    return "(".ljust(len(piece)) if piece.startswith("[[") else " )" if piece == "]]" else piece
