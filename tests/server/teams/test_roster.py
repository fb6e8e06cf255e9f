import csv
import io
import zipfile

import openpyxl
import pytest

from spice_arena.errors import FormatError
from spice_arena_server.teams.roster import MAX_ROWS, read_roster
from spice_arena_server.teams.sheets import MAX_BYTES

TEXT = """\
First name,Last name,Team,Email,Student number
Étudiante,Trois,Hérons,three@example.org,0027003
Schüler,"O'Vier, Jr",Hérons,four@example.org,0027004
Student,Five,Lynxes,five@example.org,0027005
"""
ROWS = list(csv.reader(io.StringIO(TEXT)))
CLASS = [(team, f"{first} {last}", email, number) for first, last, team, email, number in ROWS[1:]]


def read(data, **options):
    roster = read_roster(data.encode() if isinstance(data, str) else data, "list", **options)
    return [(line.team, *vars(line.student).values()) for line in roster.lines]


def saved(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def workbook(*sheets, touch=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    touch(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zeros_by_format(book):
    for cell in book.active["E"][1:]:
        cell.value, cell.number_format = int(cell.value), "0000000"


SAVED_AS = {
    "clean": TEXT,
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "semicolons in Windows-1252": saved(delimiter=";").encode("cp1252"),
    "Excel's Unicode text": saved(delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": TEXT.encode("utf-16-le"),
    "a line that names the separator": "sep=;\n" + saved(delimiter=";"),
    "carriage returns": TEXT.replace("\n", "\r"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "accents as a Mac composes them": TEXT.replace("é", "e\u0301"),
    "invisible characters": TEXT.replace("Five", "\u200eFive\u00a0"),
    "headings in capitals": saved([[cell.upper() for cell in ROWS[0]], *ROWS[1:]]),
    "French headings": saved([["Prénom", "NOM", "Équipe", "Courriel", "N° étudiant"], *ROWS[1:]]),
    "a title and empty rows": "Students\nAutumn term,,\n\n" + TEXT.replace("\n", "\n,,,,\n\n"),
    "other columns and order": saved([["", *row[::-1], "x"] for row in ROWS]),
    "two exports joined": saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "a row twice": saved([*ROWS, ROWS[1]]),
    "xlsx": workbook(ROWS),
    "xlsx with a title, beside notes": workbook([["To do"]], [["Class list"], [], *ROWS]),
    "xlsx with formatted numbers": workbook(ROWS, touch=zeros_by_format),
    "xlsx with a remark in the margin": workbook([*ROWS[:3], [*ROWS[3], "absent"]]),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_roster_reads_the_same_however_it_was_saved(how):
    assert read(SAVED_AS[how]) == CLASS


@pytest.mark.parametrize(
    "above", ["", "Name\n", "Class list;;\n;;\nName;;\n", "Students\nName\n", "Group,B\nName\n"]
)
def test_a_plain_list_is_a_student_a_line_and_commas_are_part_of_names(above):
    found = read(above + 'Trois, Élise\n\n名前 一\n"O\'Vier, ""B"""\n')
    assert found == [("", name, "", "") for name in ("Trois, Élise", "名前 一", 'O\'Vier, "B"')]


def test_a_short_list_in_windows_1252_is_not_taken_for_utf_16():
    assert [name for _, name, *_ in read("Léa\r\nZoë\r\n".encode("cp1252"))] == ["Léa", "Zoë"]


def test_names_that_look_like_empty_cells_are_kept():
    found = read("First name,Last name,Team,Email\nNan,Null,#otters,N/A\nA,B,#otters,-\n")
    assert found == [("#otters", "Nan Null", "", ""), ("#otters", "A B", "", "")]


def test_the_host_is_told_of_rows_left_out_above_the_headings():
    notes = read_roster(b"Otters\nHerons\nPair\nLynxes\n", "list").notes
    assert "Row 3 holds the headings; rows above it are left out." in notes


def test_solo_ignores_the_teams():
    assert read(TEXT, solo=True) == [("", *rest) for _, *rest in CLASS]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "names no student"),
        ("Name,Team\n", "names no student"),
        ("Title\n\nName,Email\nA,a@x\n,b@x\n", "row 5: the name is missing"),
        (workbook([["Name", "Email"], [], [None, "b@x"]]), "row 3: the name is missing"),
        ("Name,Team\nOne, A,Otters\n", "row 2: there are more cells"),
        ('Name,Team\n"A,Otters\nB,Otters\n', "row 2: .* quote left open"),
        ("Name,Team\nA,#REF!\n", "row 2: .* #REF!"),
        ("Name,ID\nA,2.02701E+11\n", "row 2: .* lost digits"),
        ("Name\nH\ufffdron\n", "row 2: .* lost a letter"),
        ("Name,Team\nStudent\x1b[31m,Otters\n", "row 2: .* cannot be shown"),
        ("Name\n" + "x" * 101, "row 2: .* at most 100"),
        ("A\nB\na\n", "row 3: 'a' is in row 1 too"),
        ("Name,ID\nA,7\nB,007\n", "row 3: .* same student number"),
        ("Name,Team,ID\nA,X,7\nA,Y,7\n", "row 3: .* another team in row 2"),
        ("Team,Name\nX,A\n,B\nY,C\n", "row 3: the team is empty"),
        ("Team,Member 1,Member 2\nX,A,B\n", "row 1: .* 'Member 1'"),
        ("A;X\nB;Y\n", "row 1: .* no heading"),
        (workbook(ROWS, ROWS), "several sheets"),
        (workbook(ROWS)[:900], "not a workbook"),
        (b"\xd0\xcf\x11\xe0 an old Excel file", "save it as CSV"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "file",
)
def test_a_fault_names_its_row_and_cause(data, message):
    with pytest.raises(FormatError, match=message):
        read(data)


def test_faults_are_listed_together():
    with pytest.raises(FormatError, match=r"(?s)row 2:.*row 11:.*\nand 3 more$"):
        read("Name,Email\n" + ",a@x\n" * 13)


@pytest.mark.parametrize("save", [saved, workbook])
def test_a_roster_past_the_limit_is_refused_and_never_cut_short(save):
    rows = [["Title"], ["Name"], *([f"S {n}"] for n in range(MAX_ROWS))]
    assert len(read(save(rows))) == MAX_ROWS
    with pytest.raises(FormatError, match="over 10,000 rows"):
        read(save([*rows, ["One more"]]))


def test_a_file_too_large_is_refused_unread():
    with pytest.raises(FormatError, match="over 2 MiB"):
        read(b"x" * (MAX_BYTES + 1))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51 * 2**20))
    with pytest.raises(FormatError, match="holds too much"):
        read(file.getvalue())


@pytest.mark.parametrize("placeholder", ["No groups", "none", "Aucun groupe", "Unassigned"])
def test_students_marked_as_having_no_team_do_not_share_one(placeholder):
    rows = f"Name,Groups\nA,{placeholder}\nB,{placeholder}\nC,Nonesuch\n"
    assert [line[:2] for line in read(rows)] == [("", "A"), ("", "B"), ("Nonesuch", "C")]


@pytest.mark.parametrize("footer", ["Total: 3 étudiants,,,,", "Total,3,,,", "Count 3"])
def test_a_footer_is_not_a_student(footer):
    assert read(TEXT + footer) == CLASS


def test_a_last_student_whose_name_is_a_footers_word_is_kept():
    assert read("Name,Student number\nA,0027001\nSum,0027002\n")[1] == ("", "Sum", "", "0027002")
    assert read("Otters\nTotal Recall 2\n")[1][1] == "Total Recall 2"
