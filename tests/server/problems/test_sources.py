import gzip

import numpy as np
import pytest

from spice_arena.errors import SpiceError
from spice_arena_server.problems.options import SourceOptions
from spice_arena_server.problems.sources import reading
from spice_arena_server.problems.sources.reading import Workshop, read_source


def conllu(*words):
    return "".join(f"{n}\t{form}\t_\t{tag}\tx{tag}\t_\t0\t_\t_\t_\n" for n, form, tag in words)


SAMPLES = {
    "text": ("Café\nau lait\n", [list("Café"), list("au lait")]),
    "fasta": (">one\nMK-V\nla*\n; remark\n>two\nGG\n", [list("MKVLA"), list("GG")]),
    "conllu": (
        "# text = del mar\n"
        + conllu(("1-2", "del", "_"), (1, "de", "ADP"), (2, "el", "DET"), (2.1, "_", "X"))
        + "\n"
        + conllu((1, "#", "SYM"), (2, "10 000", "NUM")),
        [["ADP", "DET"], ["SYM", "NUM"]],
    ),
    "csv": (
        'Case ID,Activity,Timestamp\n7,"Pay, late",2024-03-02\n8,Order,2024-03-01\n'
        "7,Order,2024-03-01\n",
        [["Order", "Pay, late"], ["Order"]],
    ),
    "spice": ("3 5\n2 4 0\n0\n1 3\n", [[4, 0], [], [3]]),
}
SAVED = {
    "as it is": lambda text: text.encode(),
    "CRLF and a BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "blank lines and trailing spaces": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "no-break spaces": lambda text: text.replace("au ", "au\xa0").encode(),
    "split accents": lambda text: text.replace("é", "e\u0301").encode(),
}


@pytest.fixture
def read(tmp_path):
    def rows(content, name="data.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        asked = SourceOptions(id="a", source=name, **options)
        corpus = read_source(asked, Workshop(tmp_path), np.random.default_rng(0))
        labels = corpus.labels or range(corpus.sequences.alphabet_size)
        return [[labels[symbol] for symbol in row] for row in corpus.sequences]

    return rows


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", SAMPLES)
def test_each_format_is_known_by_its_content_however_it_was_saved(read, kind, saved):
    text, expected = SAMPLES[kind]
    assert read(SAVED[saved](text)) == expected


def test_a_gzipped_file_is_read(read):
    text, expected = SAMPLES["fasta"]
    assert read(gzip.compress(text.encode()), "family.fa.gz") == expected


def test_a_sequence_file_written_with_decimal_points_is_not_taken_for_text(read):
    assert read("3.0 5.0\n2.0 4.0 0.0\n0.0\n1.0 3.0\n") == SAMPLES["spice"][1]


def test_quoted_mail_is_text_and_not_fasta(read):
    assert read("> are you there\nyes, I am\n", symbols="words")[1] == ["yes,", "I", "am"]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("lines", ["go on. go", "on, e.g. now!", "stop."]),
        ("sentences", ["go on.", "go on, e.g. now!", "stop."]),
        ("paragraphs", ["go on. go on, e.g. now!", "stop."]),
        ("words", ["go", "on", "e", "g", "now", "stop"]),
    ],
)
def test_text_is_split_into_the_sequences_asked_for(read, unit, expected):
    rows = read("Go on. Go\non, e.g. now!\n\nStop.\n", sequences=unit, lowercase=True)
    assert ["".join(row) for row in rows] == expected


def test_the_other_tag_column_can_be_chosen(read):
    assert read(SAMPLES["conllu"][0], tags="xpos")[0] == ["xADP", "xDET"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_an_event_log_may_have_a_title_empty_rows_and_any_separator(read, separator):
    text = "Orders in March,,\n,,\nEVENT,user,Case\nb,x,1\n,,\nc,x,2\na,y,1\n"
    assert read(text.replace(",", separator), "log.csv") == [["b", "a"], ["c"]]


def test_the_columns_of_an_event_log_can_be_named(read):
    named = {"case_column": "Kunde", "event_column": "schritt", "time_column": "Nr"}
    assert read("Kunde;Schritt;Nr\n1;b;10\n1;a;9\n", **named) == [["a", "b"]]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("9", "10"),
        ("9,5", "10,25"),
        ("9:59", "10:00"),
        ("2024-01-01T12:00:00+05:00", "2024-01-01T08:00:00Z"),
        ("2024/1/9 9:00", "2024/1/10"),
        ("31.01.2024 23:00", "01.02.2024 08:00"),
        ("12/31/23 12:05 AM", "12/31/23 1:00 PM"),
        ("01/02/2024 09:00", "01/02/2024 10:00"),
        ("30-Jan-24", "2 February 2024"),
        ("Wed, Jan 31, 2024 9:00", "Feb 1st 2024"),
    ],
)
def test_events_are_put_in_order_of_time_however_it_is_written(read, earlier, later):
    assert read(f"case;event;time\n1;b;{later}\n1;a;{earlier}\n") == [["a", "b"]]


def test_a_date_and_a_time_in_two_columns_count_together(read):
    text = "case,event,date,time\n1,b,2024-01-02,08:00\n1,a,2024-01-01,09:00\n"
    assert read(text) == [["a", "b"]]


def test_dates_that_read_both_ways_are_not_guessed_at(read):
    text = "case,event,time\n1,a,01/02/2024\n1,b,02/01/2024\n"
    with pytest.raises(SpiceError, match=r"line 3: '02/01/2024' could have the day .* --dates"):
        read(text)
    assert read(text, dates="day-first") == [["b", "a"]]
    assert read(text, dates="month-first") == [["a", "b"]]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "who,what\n1,a\n", {}, "no header with the columns .* --case-column"),
        ("a.csv", "case,event\n1,a\n,b\n", {}, "a.csv, line 3: 'case' is empty"),
        ("a.csv", "case,event\n#N/A,a\n", {}, "line 2: '#N/A' is no case"),
        ("a.csv", "case,event\n1,a,b\n", {}, "line 2: there are 3 cells under 2 headings"),
        ("a.csv", 'case,event\n1,"a\n1,b\n', {}, "line 2: .* quote left open"),
        ("a.csv", "case,event\n1,a\n", {"time_column": "at"}, "no column 'at'"),
        ("a.csv", "case,event,time\n1,a,soon\n", {}, "line 2: the time 'soon' cannot be read"),
        ("a.csv", "case,event,time\n1,a,5\n1,b,2024-01-01\n", {}, "line 3: .* is a date, but"),
        ("a.fasta", ">one\nMK?V\n", {}, r"a.fasta, line 2: '\?' is not a residue"),
        ("a.fasta", "MKV\n", {}, "no line starts with >"),
        ("a.conllu", conllu((1, "a", "X")) + "2\tb\n", {}, "a.conllu, line 2: .* has 2"),
        ("a.conllu", conllu((1, "a", "_")), {}, "has no UPOS tags"),
        ("a.txt", "3 2\n1 0\n1 1\n1 2\n", {}, "a.txt, line 4: symbol 2 is outside"),
        ("a.txt", "words\n", {"tags": "upos"}, "--tags is for the format conllu"),
        ("a.xlsx", b"PK\3\4...", {}, "save it as text or CSV"),
        ("a.xes", '<?xml version="1.0"?>\n<log>\n</log>\n', {}, "Export an XES log as CSV"),
        ("a.gz", b"not zipped", {}, "cannot read"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place_and_cause(read, name, content, options, message):
    with pytest.raises(SpiceError, match=message):
        read(content, name, **options)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SOURCE_BYTES", 2**20)
    with pytest.raises(SpiceError, match="over 1 MiB"):
        read(gzip.compress(b"a\n" * 2**20), "big.gz")


@pytest.mark.parametrize(
    ("source", "symbols", "expected"),
    [
        ("python:english", "words", {"the", "is"}),
        ("python:tokens", None, {"def", "self", "(", "<string>"}),
        ("python:syntax", None, {"def", "<name>", "("}),
    ],
)
def test_the_installed_python_supplies_english_and_tokens(source, symbols, expected):
    options = SourceOptions(id="a", source=source, symbols=symbols)
    corpus = read_source(options, Workshop(), np.random.default_rng(0), enough=500)
    assert len(corpus.sequences) == 500
    assert expected < set(corpus.labels)
