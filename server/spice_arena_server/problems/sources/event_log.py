"""A CSV event log: a row an event, with the case that it belongs to and perhaps its time."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from spice_arena.errors import FormatError
from spice_arena_server.problems.options import SourceOptions
from spice_arena_server.problems.sources.corpus import Corpus
from spice_arena_server.problems.sources.times import read_time

# The usual headings, best first, as ``_plain`` leaves them. Those with "concept" are from XES.
HEADINGS = {
    "case": ["case", "caseid", "caseconceptname", "trace", "traceid", "session", "sessionid"],
    "event": [
        "activity",
        "activityname",
        "conceptname",
        "event",
        "eventname",
        "eventtype",
        "action",
    ],
    "time": [
        *("timestamp", "timetimestamp", "datetime", "eventtime", "completetimestamp"),
        *("starttimestamp", "starttime", "time", "date"),
        *("eventdate", "createdat", "datecreated", "timecreated", "created", "occurredat"),
    ],
}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
# Rows with these for a case would silently become one sequence.
_NO_VALUE = re.compile(r"nan|null|#?n/a|#[a-z/0]+[!?]", re.I)


class _Event(NamedTuple):
    line: int
    label: str
    time: str


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    cells: list[str]
    case: int
    event: int
    time: list[int]


def looks_like_event_log(head: list[str], options: SourceOptions) -> bool:
    return _find_header(head, options) is not None


def read_event_log(lines: list[str], name: str, options: SourceOptions) -> Corpus:
    """Read a sequence a case, in order of time, and in the file's order where times tie."""
    header = _find_header(lines, options)
    if header is None:
        begins = next((line for line in lines if line.strip()), "")[:100]
        raise FormatError(
            f"{name} has no header with the columns {options.case_column or 'case'!r} and "
            f"{options.event_column or 'event'!r}; it begins {begins!r}. Name its columns with "
            "--case-column and --event-column, or read it with --format text"
        )
    if options.time_column and not header.time:
        raise FormatError(f"{name}, line {header.line}: there is no column {options.time_column!r}")
    cases = _cases(lines, name, header)
    order = "in the file's order, as no time column was found (--time-column names one)"
    if header.time:
        cases = _in_order_of_time(cases, name, options.dates)
        order = "in order of " + " and ".join(repr(header.cells[i]) for i in header.time)
    rows = ([e.label.lower() if options.lowercase else e.label for e in case] for case in cases)
    note = f"cases from {header.cells[header.case]!r}, events from {header.cells[header.event]!r}"
    return replace(Corpus.of(rows, "cases of an event log, by events"), notes=[f"{note}, {order}"])


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", heading).casefold())


def _column(cells: list[str], role: str, asked: str | None) -> int | None:
    plain = [_plain(cell) for cell in cells]
    wanted = [_plain(asked)] if asked else HEADINGS[role]
    return next((plain.index(heading) for heading in wanted if heading in plain), None)


def _find_header(lines: list[str], options: SourceOptions) -> _Header | None:
    """Find the row that names the columns, which also settles the separator."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for number, line in islice(filled, _ROWS_ABOVE_HEADER):
        for separator in _SEPARATORS:
            row = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            cells = [cell.strip() for cell in row]
            case = _column(cells, "case", options.case_column)
            event = _column(cells, "event", options.event_column)
            if case is not None and event is not None and case != event:
                time = _column(cells, "time", options.time_column)
                columns = [] if time is None else [time]
                day = _column(cells, "time", "date")
                if columns and day is not None and _plain(cells[columns[0]]) == "time":
                    columns.insert(0, day)
                return _Header(separator, number, cells, case, event, columns)
    return None


def _rows(lines: list[str], name: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    body = (line + "\n" for line in islice(lines, header.line, None))
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True)
    line = header.line + 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"{name}, line {line}: {error}; is a quote left open?") from error


def _cases(lines: list[str], name: str, header: _Header) -> list[list[_Event]]:
    cases: defaultdict[str, list[_Event]] = defaultdict(list)
    width = len(header.cells)
    for line, cells in _rows(lines, name, header):
        if not any(cells) or cells == header.cells:
            continue
        if any(cells[width:]):
            raise FormatError(
                f"{name}, line {line}: there are {len(cells)} cells under {width} headings; "
                f"put quotes round a cell that holds {header.separator!r}"
            )
        cells += [""] * (width - len(cells))
        case, label = unicodedata.normalize("NFKC", cells[header.case]), cells[header.event]
        if _NO_VALUE.fullmatch(case):
            raise FormatError(f"{name}, line {line}: {case!r} is no case; fill or remove the row")
        if not case or not label:
            empty = header.cells[header.event if case else header.case]
            raise FormatError(f"{name}, line {line}: {empty!r} is empty; fill or remove the row")
        if "\n" in label:
            raise FormatError(f"{name}, line {line}: the event spans lines; is a quote left open?")
        time = " ".join(cells[column] for column in header.time).strip()
        label = unicodedata.normalize("NFC", " ".join(label.split()))
        cases[case].append(_Event(line, label, time))
    return list(cases.values())


def _in_order_of_time(
    cases: list[list[_Event]], name: str, dates: str | None
) -> list[list[_Event]]:
    """Read dates like 01/02/2024 both ways round, and insist that it does not matter which."""
    orders, faults = [], []
    for day_first in (True, False) if dates is None else (dates == "day-first",):
        keys, fault = _sort_keys(cases, day_first)
        if fault:
            faults.append(fault)
        else:
            orders.append([sorted(case, key=lambda event: keys[event.time]) for case in cases])
    if not orders:
        event, reason = max(faults)
        raise FormatError(f"{name}, line {event.line}: the time {event.time[:40]!r} {reason}")
    for one, other in zip(orders[0], orders[-1], strict=True):
        if one != other:
            event = next(a for a, b in zip(one, other, strict=True) if a != b)
            raise FormatError(
                f"{name}, line {event.line}: {event.time!r} could have the day or the month first, "
                "and the order of events depends on it; give --dates day-first or month-first"
            )
    return orders[0]


def _sort_keys(
    cases: list[list[_Event]], day_first: bool
) -> tuple[dict[str, float], tuple[_Event, str] | None]:
    keys: dict[str, float] = {}
    kind = None
    for event in (event for case in cases for event in case):
        if event.time not in keys:
            if (time := read_time(event.time, day_first)) is None:
                return keys, (event, "cannot be read; write times like 2024-01-31 14:05:00")
            if (kind := kind or time[0]) != time[0]:
                return keys, (event, f"is a {time[0]}, but an earlier one is a {kind}")
            keys[event.time] = time[1]
    return keys, None
