import sys

import pytest
from lark import Lark

from forklore.sim.dice.parse.grammars import parser_for

WORDS = 'start: WORD+\nWORD: /[a-z]+/i\n%ignore " "'


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (tmp_path / "__pycache__").mkdir()
    return str(tmp_path / "parser.py")


def words(module, grammar=WORDS, **hooks):
    return parser_for(module, grammar, hooks).parse("one Two").children


def test_tables_are_made_once_and_hooks_are_given_anew(module, monkeypatch):
    assert words(module, lexer_callbacks={}) == ["one", "Two"]
    monkeypatch.setattr(Lark, "__init__", None)
    loud = {"WORD": lambda word: word.update(value=word.upper())}
    assert words(module, lexer_callbacks=loud) == ["ONE", "TWO"]


def test_tables_of_another_grammar_or_damaged_ones_are_replaced(module, tmp_path):
    words(module)
    assert words(module, "start: /.+/") == ["one Two"]
    [kept] = (tmp_path / "__pycache__").iterdir()
    kept.write_text(kept.read_text()[:500])
    assert words(module, "start: /.+/") == ["one Two"]
    assert len(kept.read_text()) > 500


def test_nothing_is_kept_where_python_keeps_no_bytecode(module, tmp_path, monkeypatch):
    assert words(str(tmp_path / "no" / "folder.py")) == ["one", "Two"]
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert words(module) == ["one", "Two"]
    assert not any(tmp_path.rglob("*.json"))
