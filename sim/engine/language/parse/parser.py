"""A script's text to its syntax tree. Whatever is wrong raises a `Mistake` that has a place."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from forklore.sim.dice.arithmetic import FUNCTIONS
from forklore.sim.dice.parse.builder import GRAMMAR, TYPOGRAPHY, Builder, Unreadable
from forklore.sim.dice.parse.chat_syntax import blanked
from forklore.sim.dice.parse.parser import (
    MAX_LENGTH,
    advised,
    parser_for,
    quoted,
    stopped_at,
    unexpected,
)
from forklore.sim.dice.syntax import MAX_NESTING, Name, Node, Number
from forklore.sim.engine.language.parse import tree
from forklore.sim.engine.language.parse.tree import At, Line, Mistake

_SCRIPT_GRAMMAR = Path(__file__).with_name("script.lark").read_text("utf-8")
KEYWORDS = frozenset(re.findall(r'"(\w+)"', _SCRIPT_GRAMMAR))
"""Every word that the grammar quotes."""
_OPEN_A_BLOCK = re.findall(r'"(\w+)"(?! either\])(?=.*":")', _SCRIPT_GRAMMAR)
_BLOCKS = rf"({'|'.join(_OPEN_A_BLOCK)})\b"

_ARITHMETIC = {"min", "max", "if", "roll.count", *FUNCTIONS}
_ENDS_TOO_SOON = "this line ends too soon"
_LEVELS = 8
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_BRACKETS = re.compile(r"""[][(){}]|#.*|".*?"|'.*?'""")
_BOUND = r"(-?\w+(?:\.\w+)*)"
_IN_SPAN = (
    r".*(?:\b(?:if|elif|while|and|or|return)\s|=|\s\()\s*(?!d\d)([^\W\d][\w.]*)"
    rf"\s+in\s+{_BOUND}\s*\.\.\s*{_BOUND}\s*(?:[:)#]|$|and\b|or\b)"
)
_PER_CENT = r"(?<![\w.])([\d.]+)\s*%(?!\s*(?!(?:and|or|by)\b)[\w(])"
_CALL = r"(?<![\w.])([\w.]+\((?:[^()]|\([^()]*\))*\))"

# What was most likely meant, by the line and then the token at which reading stopped.
# The advice may quote the line's groups.
_ADVICE = [
    (r"else\s+if\b", "", "write 'elif'"),
    (rf"{_BLOCKS}.*[^=!<>]=(?!=)", "=", "write == to compare"),
    (rf"{_BLOCKS}(?!.*:)", r"\n", "this line needs a ':' at its end"),
    (_IN_SPAN, "in", r"write \1 >= \2 and \1 <= \3"),
    (r"(if|elif|while)\b", "in", "a selection goes inside any(...) or count(...)"),
    (r"(elif|else)\b", "", "it must line up with its 'if', straight after that block"),
    (r"option\b", "", "an option belongs in the block of a 'choose NAME:'"),
    (r"say\b", "", 'its text goes in quotes: say "{actor} waits."'),
    (r".*[<>].*[<>]", "[<>]", "compare two at a time, as in 1 < x and x < 5"),
    (r".*//", "/", "one / rounds down already"),
    (rf".*\bodds\s*=\s*{_PER_CENT}", "%", r'a per cent goes in quotes: odds = "\1%"'),
    (rf".*?{_PER_CENT}", "%", r'a per cent is for chance(odds = "\1%"); here, write \1'),
    (r"", "%", "for a remainder, write x - x / 3 * 3"),
    (r".*[*/]=", "", "write it out, as in x = x * 2"),
    (r".*(&&|\|\||!\w)", "", "write 'and', 'or' and 'not'"),
    (rf".*?{_CALL}(d\d\w*)", r"d\d", r"the number of dice goes in brackets: (\1)\2"),
    (
        r"(?:.*:\s*)?reroll\s+(\w+)\b(?!\s+in\b)",
        "",
        r"write 'reroll d in \1', with an 'if' for only some",
    ),
    (r"(return|let \w+)\s*$", "", "it needs a value"),
    (r"", "[\"'“]", "is a quote missing?"),
]


@lru_cache(maxsize=1024)
def parse_script(text: str) -> list[Line]:
    lines: list[Line] = _parse(text, "script", 0)
    return lines


@lru_cache(maxsize=1024)
def parse_expression(text: str, offset: int = 0) -> Node:
    """`offset` is where it stands in a longer text."""
    line = re.sub(r"\s", " ", text).lstrip()
    node: Node = _parse(line, "expression", offset + len(text) - len(line))
    return node


def parse_formula(text: str) -> Node:
    """A setting's expression, which may also have a chat's spellings, labels, and = to compare."""
    node: Node = _parse(re.sub(r"\s", " ", blanked(text, keeps_lists=True)), "formula", 0)
    return node


def _parse(text: str, start: str, offset: int) -> Any:
    if len(text) > MAX_LENGTH:
        raise Mistake(f"a script is limited to {MAX_LENGTH:,} characters", 0)
    # The first line then has its indentation read as the others do.
    is_formula, plain = start == "formula", text.translate(TYPOGRAPHY)
    source = f" {plain}" if is_formula else f"\n{plain}\n"
    try:
        parsed = _read(source, start)
    except Mistake as mistake:
        raise Mistake(str(mistake), offset + min(mistake.at or 0, len(text))) from None
    except (UnexpectedCharacters, UnexpectedToken) as error:
        at, token = stopped_at(error)
        kind = error.token.type if isinstance(error, UnexpectedToken) else ""
        at = len(text.rstrip()) if kind == "$END" else at - 1
        if kind == "_INDENT":
            raise Mistake("this line should not be indented", offset + at) from None
    else:
        return _built(parsed, source, offset - 1, is_formula)
    if is_formula:
        raise Mistake(unexpected(text, at, token) + (token and _advice(text, token)), at)
    if unclosed := [bracket for bracket in _never_closed(text) if bracket < at]:
        raise Mistake("this bracket is never closed", offset + unclosed[-1])
    raise Mistake(_unexpected(text, at, token), offset + min(at, len(text)))


def _read(source: str, start: str) -> Tree[Token]:
    reader = _parser().parse_interactive(source, start)
    for token in reader.iter_parse():
        if token.value == "=":
            token.type = "COMPARE" if start == "formula" else "ASSIGN"
    parsed: Tree[Token] = reader.feed_eof()  # type: ignore[no-untyped-call]
    return parsed


def _never_closed(text: str) -> list[int]:
    """Where such brackets stand. They swallow the lines after them, so reading stops elsewhere."""
    brackets = []
    for found in _BRACKETS.finditer(text):
        if found[0] in _OPENING:
            brackets.append(found.start())
        elif found[0] in _CLOSING and brackets:
            brackets.pop()
    return brackets


def _unexpected(text: str, at: int, token: str) -> str:
    line = text[text.rfind("\n", 0, max(at, 0)) + 1 :].partition("\n")[0].strip()
    what = _ENDS_TOO_SOON if token[:1] in "\n" else f"unexpected {quoted(token)}"
    return what + _advice(line, token)


def _advice(line: str, token: str) -> str:
    for of_line, of_token, advice in _ADVICE:
        if re.match(of_token, token) and (found := re.match(of_line, line)):
            return f"; {found.expand(advice)}"
    return ""


@cache
def _parser() -> Lark:
    return parser_for(
        __file__,
        GRAMMAR + _SCRIPT_GRAMMAR,
        postlex=_Indentation(),
        start=["script", "expression", "formula"],
        propagate_positions=True,
    )


class _Indentation(PostLex):
    """Lark's own keeps its state between texts, which threads would share, and gives no place."""

    always_accept = ("_NL",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        levels, brackets, colon, has_lines = [0], 0, None, False
        for token in stream:
            at = (token.start_pos or 0) - 1
            brackets = max(0, brackets + (token.value in _OPENING) - (token.value in _CLOSING))
            has_lines |= token.type == "_NL"
            if brackets + len(levels) * has_lines > MAX_NESTING:
                what = "blocks and brackets" if has_lines else "brackets"
                raise Mistake(f"{what} nest deeper than the limit of {MAX_NESTING}", at)
            if token.type != "_NL":
                yield token
            elif not brackets:
                yield token
                yield from self._to_level(levels, token, colon)
            colon = at if token.value == ":" else None

    def _to_level(self, levels: list[int], newline: Token, colon: int | None) -> Iterator[Token]:
        level, at = len(newline.rpartition("\n")[2].expandtabs(4)), newline.end_pos or 0
        if level > levels[-1]:
            levels.append(level)
            yield Token("_INDENT", "", at, end_pos=at)
        elif colon is not None:
            raise Mistake("the line after this ':' must be indented", colon)
        while level < levels[-1]:
            levels.pop()
            if level > levels[-1]:
                raise Mistake("this line does not line up with any block above it", at - 1)
            yield Token("_DEDENT", "", at, end_pos=at)


def _built(parsed: Tree[Token], source: str, shift: int, is_formula: bool) -> Any:
    """From the leaves up, with no recursion. `shift` turns the parser's places into the text's."""
    builder, built = _Builder(is_formula), dict[int, Any]()
    depths = dict[int, int]()
    for rule in parsed.iter_subtrees():
        parts = [built[id(one)] if isinstance(one, Tree) else one for one in rule.children]
        for token in rule.children:
            if isinstance(token, Token):
                token.start_pos, token.end_pos = (
                    (at or 0) + shift for at in (token.start_pos, token.end_pos)
                )
        start, end = (getattr(rule.meta, at, 1) + shift for at in ("start_pos", "end_pos"))
        try:
            made = builder.make(rule.data, parts, start)
        except Unreadable as error:
            is_dice = rule.data in ("pool", "group")
            advice = is_dice and advised(source[start - shift : end - shift])
            raise Mistake(advice or str(error), error.at) from None
        is_new = isinstance(made, Node) and not isinstance(made, Number | Name | At)
        built[id(rule)] = At(made, start, end) if is_new else made
        depths[id(rule)] = is_new + max(
            (depths.get(id(one), 0) for one in rule.children), default=0
        )
        # A formula's limit is on its brackets, each of which can hold a few levels.
        if depths[id(rule)] > MAX_NESTING * (_LEVELS if is_formula else 1):
            raise Mistake(f"it nests deeper than the limit of {MAX_NESTING}", start)
    return built[id(parsed)]


class _Builder(Builder):
    def __init__(self, has_labels: bool) -> None:
        super().__init__()
        self._has_labels = has_labels

    def make(self, rule: str, parts: list[Any], at: int) -> Any:
        if rule in ("script", "block"):
            return parts
        if rule in ("expression", "formula"):
            return parts[0]
        if build := getattr(self, rule, None):
            return build(*parts)
        return Line(str(rule), tuple(parts), at)

    def negate(self, *parts: Any) -> Node:
        return tree.Not(parts[-1]) if len(parts) % 2 == 0 else tree.Not(tree.Not(parts[-1]))

    def text(self, token: Token) -> Node:
        return tree.Quoted(token[1:-1])

    def listed(self, *members: Node | None) -> Node:
        return tree.Listed(tuple(filter(None, members)))

    def table(self, *parts: Any) -> Node:
        return tree.Table(parts[1:-1])

    def span(self, first: Node, last: Node) -> Node:
        return tree.Between(first, last)

    def item(self, source: Node, index: Node) -> Node:
        return tree.Indexed(source, index)

    def marked(self, source: Node, label: Token) -> Node:
        """An index. In a formula it may be a label, and only the checker can always tell."""
        try:
            return tree.Indexed(source, parse_expression(label[1:-1], (label.start_pos or 0) + 1))
        except Mistake as mistake:
            cause = str(mistake).replace(_ENDS_TOO_SOON, "unexpected ']'")
            if not self._has_labels:
                raise Mistake(cause, mistake.at) from None
            return tree.Labelled(source, cause)

    def dotted(self, owner: Node, path: Token) -> Node:
        return tree.Dotted(owner, name_of(path))

    def selection(self, name: Token, source: Node, *more: Node | None) -> Node:
        return tree.Selection(name_of(name), source, *more)

    def argument(self, name: Token, sign: Token, value: Node) -> Node:
        if sign != "=":
            raise Unreadable(f"an argument is given with =, not {sign}", sign.start_pos)
        return tree.Argument(name_of(name), value)

    def call(self, token: Token, *parts: Any) -> Node:
        is_plain = not any(
            isinstance(tree.bare(one), tree.Selection | tree.Argument) for one in parts
        )
        # `max(pool)` would be its total, where its highest die was surely meant.
        fewest = 2 if token.lower() in ("min", "max") else 1
        if token.lower() in _ARITHMETIC and is_plain and len(parts[:-1]) >= fewest:
            return super().call(token, *parts)
        return tree.Applied(None, name_of(token), parts[:-1])

    def method(self, owner: Node, path: Token, *parts: Any) -> Node:
        return tree.Applied(owner, name_of(path), parts[:-1])


def name_of(token: Token) -> Name:
    return Name(token.lstrip("."), token.start_pos or 0, token.end_pos or 0)
