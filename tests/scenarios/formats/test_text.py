import pytest

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import NotText, decode, read_text
from forklore.sim.engine.config.problems import ScenarioWarning


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_at_the_end_of_a_long_file(tmp_path, encoding):
    text = "Ana,12\n" * 50_000 + "Zoë,3\n"
    (file := tmp_path / "rolls.csv").write_bytes(text.encode(encoding))
    assert decode(file).text == text


@pytest.mark.parametrize(
    ("encoding", "name", "word"),
    [
        ("cp1251", "Windows-1251", "Наталья"),
        ("cp1252", "Windows-1252", "Françoise"),
        ("cp1252", "Windows-1252", "Muñoz"),
        ("cp1252", "Windows-1252", "Þór"),
        ("utf-16", "UTF-16", "Наталья"),
    ],
)
def test_an_encoding_other_than_utf8_is_named(tmp_path, encoding, name, word):
    text = f"Who,Total\n{word},12\n"
    (file := tmp_path / "rolls.csv").write_bytes(text.encode(encoding))
    with pytest.warns(ScenarioWarning, match=f"was read as {name}, which gives '{word}'"):
        assert read_text(file) == text


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(tmp_path, start):
    (file := tmp_path / "rolls.csv").write_bytes(start + "Who\nZoë\n".encode() + b"Bo\x92s dog\n")
    with pytest.raises(ForkloreError, match="line 3: the byte 0x92 is no letter in UTF-8"):
        read_text(file)


@pytest.mark.parametrize("encoding", ["klingon", "hex", "\0"])
def test_an_unknown_encoding_is_refused(tmp_path, encoding):
    (file := tmp_path / "rolls.csv").write_text("Who")
    with pytest.raises(ForkloreError, match="is no encoding"):
        decode(file, encoding=encoding)


@pytest.mark.parametrize("text", ["BM,Roll\nZoë,3\n", "MZ,Roll\n", "1,rats\n\x1a"])
def test_text_that_looks_a_little_like_something_else(tmp_path, text):
    (file := tmp_path / "rolls.csv").write_bytes(text.encode())
    assert read_text(file) == text.rstrip("\x1a")


@pytest.mark.parametrize("raw", [b"\x89PNG\r\n\x1a\n\0\0", b"Ana,12\n" * 500 + b"\0"])
def test_what_is_not_text_is_refused(tmp_path, raw):
    (file := tmp_path / "rolls.csv").write_bytes(raw)
    with pytest.raises(NotText, match="save it as plain text"):
        read_text(file)
