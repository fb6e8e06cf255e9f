import re
from datetime import UTC, datetime, timedelta

import pytest

from spice_arena_server.competition.settings import Settings


def test_times_are_stored_in_utc_and_shown_with_their_zone(command):
    times = "opens_at=2027-01-15 09:00", "closes-at=2027-07-15 09:00", "freeze_at=2027-07-15T06:00Z"
    shown = command("settings", "set", *times, "time_zone=Europe/Paris").out
    assert re.findall(r"\d\d:\d\d \w+", shown) == ["09:00 CET", "09:00 CEST", "08:00 CEST"]
    stored = command("settings", "set", "time_zone=Asia/Tokyo", "--json").json()
    assert stored["opens_at"] == "2027-01-15T08:00:00Z"
    assert stored["closes_at"] == "2027-07-15T07:00:00Z"
    assert "2027-01-15 17:00 JST" in command("settings", "show").out


def test_a_time_may_be_counted_from_now_or_taken_back(command, service):
    before = datetime.now(UTC)
    command("settings", "set", "opens_at=now", "closes_at=+90m")
    settings = service.current().settings
    assert before <= settings.opens_at == settings.closes_at - timedelta(minutes=90)
    command("settings", "set", "opens_at=none", "closes_at=")
    assert service.current().settings == Settings()


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("closes_at=01/02/2027 09:00", "is no time"),
        ("closes_at=2027-02-01", "is no time"),
        ("closes_at=2027-10-31 02:30", "the clocks change"),
        ("closes_at=2027-03-28 02:30", "the clocks change"),
        ("closes_at=2026-01-01 09:00", "after the opening"),
        ("time_zone=Paris", "not a time zone"),
        ("daily_quota=0", "daily_quota"),
        ("quota=3", "no setting 'quota'"),
        ("title", "NAME=VALUE"),
    ],
)
def test_one_wrong_setting_changes_none(command, service, pair, message):
    right = "time_zone=Europe/Paris", "opens_at=2027-01-15 09:00"
    assert message in command("settings", "set", *right, pair, status=1).err
    assert service.current().settings == Settings()
