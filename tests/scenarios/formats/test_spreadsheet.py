import pytest

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.spreadsheet import read_sheet
from forklore.scenarios.formats.text import decode

EXPECTED = {"card": "cards?", "text": "text"}
PLAIN = 'card,text\nQH,"Café; or, tea"\nKS,Rain\n'
CELLS = [{"card": "QH", "text": "Café; or, tea"}, {"card": "KS", "text": "Rain"}]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode(encoding))
        return list(read_sheet(path, decode(path).text, EXPECTED).rows)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(read, encoding, line_end):
    assert [row.cells for row in read(PLAIN.replace("\n", line_end), encoding)] == CELLS


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (PLAIN.rstrip(), [2, 3]),
        (PLAIN.replace(" ", "\xa0"), [2, 3]),
        (f"```csv\n{PLAIN}```", [3, 4]),
        ('card;text\nQH;"Café; or, tea"\nKS;Rain\n', [2, 3]),
        ("card\ttext\nQH\tCafé; or, tea\nKS\tRain\n", [2, 3]),
        ("sep=~\ncard~text\nQH~Café; or, tea\nKS~Rain\n", [3, 4]),
        ("Cards\nby Ana; 2026, May\n\n" + PLAIN, [5, 6]),
        ('card,text,,\n,,,\nQH,"Café; or, tea",,\n\n  \nKS,Rain\n,,,\n', [3, 6]),
        (' CARDS ,\xa0Text:\n QH , "Café; or, tea"\nKS\u200b, Rain \n', [2, 3]),
        (',text,card\n1,"Café; or, tea",QH\n,text,card\n2,Rain,KS\n', [2, 4]),
    ],
)
def test_untidy_files_give_the_same_cells_and_their_true_lines(read, content, lines):
    assert read(content) == list(zip(lines, CELLS, strict=True))


def test_a_cell_may_span_lines_and_a_row_may_be_short(read):
    assert read('card,text,My Notes\nQH,"a\nb"\nKS,c,d') == [
        (2, {"card": "QH", "text": "a\nb", "my notes": ""}),
        (4, {"card": "KS", "text": "c", "my notes": "d"}),
    ]


def test_a_single_column_needs_no_quotes(read):
    rows = read('text\nRain, then sun\n"Fog, ""thick"""\n"Run," she says')
    assert [row.cells["text"] for row in rows] == [
        "Rain, then sun",
        'Fog, "thick"',
        '"Run," she says',
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "t.csv is empty"),
        ("QH,Rain\n", "t.csv: no row names the columns; add a header, such as: card, text"),
        ("card,text\nQH,Rain, then sun\n", "t.csv, row 2: it has more cells than the header"),
        ("card,text,\nQH,Rain, then sun,\n", "t.csv, row 2: it has more cells than the header"),
        ('card,text\nQH,"Rain\nKS,Sun\n', "t.csv, row 2: a quote opens here and is never closed"),
        ("card,Cards,text\n", "row 1: the columns 'card' and 'Cards' mean the same"),
    ],
)
def test_errors_name_the_file_the_row_and_the_cause(read, content, cause):
    with pytest.raises(ForkloreError, match=cause):
        read(content)
