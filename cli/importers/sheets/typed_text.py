"""Dice and arguments as a person types them, in a ledger's cell or at a prompt."""

import re

_FACES = {"+": "1", "-": "-1", "00": "100"}
"""As Fate dice and percentile dice show them."""


def faces_in(text: str) -> tuple[str, ...]:
    """`3,4`, `3 4` or `3+4`. A spreadsheet may have saved 7 as 7.0."""
    words = re.split(r"[\s,;]+", re.sub(r"(?<=\d)\+(?=\d)", ",", text))
    return tuple(_FACES.get(word, re.sub(r"^(\d+)\.0+$", r"\1", word)) for word in words if word)


def dice_in(text: str) -> tuple[str, ...]:
    """`3 4, queen of hearts`, cut at its commas. Only a deck can tell where else a card ends."""
    return tuple(" ".join(words) for part in re.split("[,;]", text) if (words := faces_in(part)))


def words_in(text: str) -> list[str]:
    """`stat=boldly; text=Ana's plan`: a value runs on to the next KEY=, unless it is in quotes."""
    pieces = re.findall(r'(?:"[^"]*"|\[[^\]]*\]|\S)+', text.translate({0x201C: '"', 0x201D: '"'}))
    words: list[str] = []
    for piece in pieces:
        if words and not re.match(r"[\w.-]+=(?!=)", piece):
            words[-1] += f" {piece}"
        else:
            words.append(piece)
    bare = (word.rstrip(";,") if at < len(words) else word for at, word in enumerate(words, 1))
    return [re.sub(r'^([\w.-]+=)"([^"]*)"$', r"\1\2", word) for word in bare]
