"""The times of an event log, however a program or a spreadsheet wrote them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})(?![\d:])[t, @]*"
)
_CLOCK = re.compile(
    r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:([-+])(\d\d):?(\d\d)?)?"
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_time(text: str, day_first: bool) -> tuple[str, float] | None:
    """Give the kind of a time and a number to sort it by. Only times of one kind compare.

    A time with no zone is taken as UTC.
    """
    if _NUMBER.fullmatch(text):
        return "number", float(text.replace(",", "."))
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return "date", (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds()
    text = " ".join(text.lower().split())
    with suppress(ValueError):
        if _CLOCK.fullmatch(text):
            return "time of day", _clock(text).total_seconds()
        if date := _DATE.match(text):
            moment = _day(date[1], date[2], date[3], day_first) + _clock(text[date.end() :])
            return "date", (moment - _EPOCH).total_seconds()
    return None


def _day(first: str, second: str, third: str, day_first: bool) -> datetime:
    if len(first) == 4 and first.isdecimal():
        year, month, day = first, second, third
    elif second.isalpha() or (day_first and not first.isalpha()):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900
    number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
    return datetime(century + int(year), number, int(day), tzinfo=UTC)


def _clock(text: str) -> timedelta:
    if not text:
        return timedelta()
    if not (match := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    hour, minute, second, half, sign, zone_hours, zone_minutes = match.groups(default="")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    seconds = float(second.replace(",", ".") or 0)
    if int(hour) > 24 or int(minute) > 59 or seconds >= 61:
        raise ValueError(text)
    zone = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
    local = timedelta(hours=hours, minutes=int(minute), seconds=seconds)
    return local + zone if sign == "-" else local - zone
