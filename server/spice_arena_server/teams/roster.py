"""Reading a roster: CSV, xlsx or a plain list of names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from spice_arena.errors import FormatError, RefusedError
from spice_arena_server.names import clean_name, name_key
from spice_arena_server.teams import sheets
from spice_arena_server.teams.headings import Header, as_header, plain
from spice_arena_server.teams.sheets import MAX_BYTES, SEPARATORS, Row
from spice_arena_server.teams.students import Register, Student

MAX_ROWS = 10_000
_ROWS_ABOVE_HEADER = 30
_FAULTS_SHOWN = 10
# As programs write an empty cell. The letter case matters, since Nan and Null are names.
_NO_VALUE = re.compile(r"[-–—?]*|n/a|N/A|nan|NaN|null|NULL")
# As Moodle, Canvas and teachers write that a student has no team, once made plain.
_NO_TEAM = re.compile(
    r"no(groups?|teams?)|none|unassigned|tb[acd]|(aucun|sans|pasde)(groupe|equipe)"
    r"|keinegruppen?|keinteam|sin(grupos?|equipo)|nohaygrupos"
)
_FOOTER = re.compile(r"(total|count|sum|average|mean|summe|gesamt|moyenne|effectif)\b\W*\d", re.I)
_RULE = re.compile(r"[-=_`:*\s]{3,}")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|ref!|name\?|value!|div/0!|num!|null!)", re.I)
# What Excel makes of a long number: 2.02701E+11.
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
# Direction marks and zero-width spaces, which come with names copied from a page.
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0x200E, 0x200F, 0x2060, *range(0x202A, 0x202F)])
_ADD_A_HEADER = "put headings above the columns, such as Name, Team, Email and Student number"


@dataclass(frozen=True)
class Line:
    """A student, a team, or a student in a team."""

    row: int
    team: str
    student: Student | None


@dataclass(frozen=True)
class Roster:
    lines: list[Line]
    # How it was read, for the host to check.
    notes: list[str]


def read_roster(data: bytes, name: str, *, solo: bool = False) -> Roster:
    """Read the file ``name``. With ``solo``, any column of teams is ignored."""
    if len(data) > MAX_BYTES:
        raise FormatError(f"{name} is over {MAX_BYTES >> 20} MiB, which is the limit for a roster")
    read = _workbook if sheets.is_workbook(data) else _text
    header, rows = read(data, name)
    if len(rows) > MAX_ROWS:
        raise FormatError(f"{name} has over {MAX_ROWS:,} rows, which is the limit for a roster")
    if header is None:
        header, notes = Header(Row(0, [""]), {"name": 0}), ["Read as a list, with a name a row."]
    else:
        header.check(name)
        if solo and header.name_columns:
            header.columns.pop("team", None)
        notes = [f"Read {header.describe()}."]
        if header.row.number > 1:
            notes.append(f"Row {header.row.number} holds the headings; rows above it are left out.")
    faults: list[str] = []
    lines = list(_distinct(_lines(header, rows, faults, notes), faults, notes))
    if "team" in header.columns:
        _check_teamless(lines, faults, notes)
    if faults:
        more = len(faults) - _FAULTS_SHOWN
        listed = [f"{name}, {fault}" for fault in faults[:_FAULTS_SHOWN]]
        raise FormatError("\n".join(listed + [f"and {more:,} more"] * (more > 0)))
    if not lines:
        raise FormatError(f"{name} names no student and no team")
    return Roster(lines, notes)


def _best_header(rows: Iterable[Row]) -> Header | None:
    """A title such as "Students" also reads as a header, so the fullest one is taken.

    Of two that are as full and follow each other, the second is taken if it is all headings.
    """
    best: Header | None = None
    previous = None
    with suppress(FormatError):
        for row in islice(rows, _ROWS_ABOVE_HEADER):
            header = as_header(row)
            if header:
                found, before = len(header.columns), len(best.columns) if best else 0
                under_title = best and best.row == previous and found == sum(map(bool, row.cells))
                if found > before or (found == before and under_title):
                    best = header
            previous = row
    return best


def _text(data: bytes, name: str) -> tuple[Header | None, list[Row]]:
    text = sheets.text_of(data, name)
    headers = {mark: _best_header(sheets.text_rows(text, name, mark)) for mark in SEPARATORS}
    found = [(len(h.columns), len(h.row.cells), mark) for mark, h in headers.items() if h]
    if found and max(found)[1] > 1:
        mark = max(found)[2]
        return _below(headers[mark], sheets.text_rows(text, name, mark))
    header, rows = _below(headers[","], _list_rows(text))
    return header, _one_column(rows, name)


def _list_rows(text: str) -> Iterator[Row]:
    """Read a cell a line, in which a comma and a space are part of a name, as in "Last, First"."""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().strip(SEPARATORS + " ")
        if re.fullmatch(r'"([^"]|"")*"', line):
            cells = [line[1:-1].replace('""', '"').strip()]
        else:
            cells = re.split(r"[;\t|]|,(?! )|, (?=\S+@)", line)
        if any(cells) and not (number == 1 and line.lower().startswith("sep=")):
            yield Row(number, cells)


def _workbook(data: bytes, name: str) -> tuple[Header | None, list[Row]]:
    read = sheets.workbook_rows(data, name, _ROWS_ABOVE_HEADER + MAX_ROWS + 1)
    filled = {title: rows for title, rows in read.items() if rows}
    headed = {title: rows for title, rows in filled.items() if _best_header(rows)}
    candidates = headed or filled
    if len(candidates) > 1:
        raise FormatError(
            f"{name} has several sheets that could be the roster ({', '.join(candidates)}); "
            "save the one you mean as CSV"
        )
    rows = next(iter(candidates.values()), [])
    header, rows = _below(_best_header(rows), rows)
    return header, rows if header else _one_column(rows, name)


def _below(header: Header | None, rows: Iterable[Row]) -> tuple[Header | None, list[Row]]:
    body = (row for row in rows if header is None or row.number > header.row.number)
    return header, list(islice(body, MAX_ROWS + 1))


def _one_column(rows: list[Row], name: str) -> list[Row]:
    rows = [Row(row.number, [cell for cell in row.cells if cell]) for row in rows]
    for row in rows:
        if len(row.cells) > 1:
            raise FormatError(
                f"{name}, row {row.number}: there are several columns, and no heading that says "
                f"which holds the names; {_ADD_A_HEADER}"
            )
    return rows


def _lines(header: Header, rows: list[Row], faults: list[str], notes: list[str]) -> Iterator[Line]:
    headings = [plain(cell) for cell in header.row.cells]
    for row in rows:
        first = plain(row.cells[0])
        # Joined exports repeat their header, and Canvas puts a row of maximum marks under its own.
        repeated = first == headings[0] and [plain(cell) for cell in row.cells] == headings
        ruled = _RULE.fullmatch("".join(row.cells))
        if ruled or first == "pointspossible" or (repeated and header.row.number):
            continue
        if row.number >= rows[-3:][0].number and _is_footer(row):
            notes.append(f"Row {row.number} looks like a footer, and was left out.")
            continue
        try:
            yield _line(header, row)
        except RefusedError as error:
            faults.append(f"row {row.number}: {error}")


def _is_footer(row: Row) -> bool:
    """Know "Total: 8 students", or "Total" and a figure. A student called Sum has more cells."""
    filled = [cell for cell in row.cells if cell]
    text = " ".join(filled)
    return len(filled) <= 2 and bool(
        _FOOTER.match(text) and re.search(r"(?<!\d)\d{1,4}(?!\d)", text)
    )


def _line(header: Header, row: Row) -> Line:
    width = len(header.row.cells)
    if any(row.cells[width:]):
        raise _fault(
            f"there are more cells than the {width} headings; put quotes round a name that holds "
            "the separator"
        )

    def cell(column: int | None, what: str) -> str:
        text = row.cells[column] if column is not None and column < len(row.cells) else ""
        text = text.translate(_INVISIBLE).strip()
        if _SPREADSHEET_ERROR.fullmatch(text):
            raise _fault(f"{what} is {text}, an error of the spreadsheet's")
        if "\n" in text and (text.count("\n") > 1 or any(mark in text for mark in SEPARATORS)):
            raise _fault(f"{what} spans several lines; is a quote left open?")
        if "\ufffd" in text:
            raise _fault(f"{what} {text[:100]!r} has lost a letter; export it again as UTF-8")
        return "" if _NO_VALUE.fullmatch(text) else clean_name(text, what)

    columns = header.columns
    team = cell(columns.get("team"), "the team's name")
    team = "" if header.name_columns and _NO_TEAM.fullmatch(plain(team)) else team
    name = " ".join(cell(column, "the student's name") for column in header.name_columns).strip()
    email = cell(columns.get("email"), "the email address")
    number = cell(columns.get("number"), "the student number")
    if _ROUNDED.fullmatch(number):
        raise _fault(f"the student number {number} has lost digits; format its column as text")
    if name:
        return Line(row.number, team, Student(clean_name(name, "the name"), email, number))
    if not team or (header.name_columns and (email or number)):
        raise _fault("the name is missing; fill it in, or remove the row")
    return Line(row.number, team, Student(email, email, number) if email else None)


def _distinct(lines: Iterable[Line], faults: list[str], notes: list[str]) -> Iterator[Line]:
    """Drop a row that surely repeats another, and refuse one that might."""
    seen: Register[Line] = Register()
    for line in lines:
        student = line.student
        earlier = seen.find(student) if student else None
        if student is None or earlier is None or earlier.student is None:
            if student:
                seen.add(student, line)
            yield line
            continue
        where, other = f"row {line.row}: {student.name!r}", earlier.student
        if name_key(other.name) != name_key(student.name):
            faults.append(
                f"{where} has the same student number or email as {other.name!r} in row "
                f"{earlier.row}"
            )
        elif not ((student.number and other.number) or (student.email and other.email)):
            faults.append(
                f"{where} is in row {earlier.row} too; remove one, or tell namesakes apart by an "
                "initial, an email or a student number"
            )
        elif name_key(earlier.team) != name_key(line.team):
            faults.append(f"{where} is in another team in row {earlier.row}")
        else:
            notes.append(f"Row {line.row} repeats row {earlier.row}, and was left out.")


def _check_teamless(lines: list[Line], faults: list[str], notes: list[str]) -> None:
    teamless = [line for line in lines if not line.team]
    teams = [name_key(line.team) for line in lines if line.team]
    # Merged cells are saved with the team's name in their first row only.
    if teamless and teams and lines[0].team and len(set(teams)) == len(teams):
        faults.append(
            f"row {teamless[0].row}: the team is empty, which could mean the team above or none; "
            "write a team in every row"
        )
    elif teamless:
        rows = ", ".join(str(line.row) for line in teamless[:_FAULTS_SHOWN])
        more = " and more" * (len(teamless) > _FAULTS_SHOWN)
        notes.append(f"Students with no team play alone: row {rows}{more}.")


def _fault(message: str) -> RefusedError:
    return RefusedError("invalid", message)
