"""What the host can set."""

from datetime import UTC, datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from spice_arena.errors import RefusedError
from spice_arena_server.names import clean_name

MAX_MINUTES = 366 * 24 * 60


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write one like Europe/Paris") from None


class Settings(BaseModel):
    """The settings of a competition. A time given with no zone is read in ``time_zone``."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Annotated[str, AfterValidator(lambda title: clean_name(title, "the title"))] = Field(
        "SPiCe Arena", description="Shown at the top of every page."
    )
    time_zone: Annotated[str, AfterValidator(_known_zone)] = Field(
        "UTC", description="Times are shown and read in this zone, and a quota's day is its day."
    )
    opens_at: datetime | None = Field(None, description="No run starts before this time.")
    closes_at: datetime | None = Field(None, description="No run starts from this time on.")
    grace_minutes: int = Field(
        10, ge=0, le=MAX_MINUTES, description="How long open runs may go on after closing."
    )
    freeze_at: datetime | None = Field(
        None, description="Until the reveal, the board leaves out runs finished from this time on."
    )
    daily_quota: int | None = Field(
        None, ge=1, le=1_000_000, description="Public runs a team may start on each problem a day."
    )
    board_needs_sign_in: bool = Field(False, description="Hide the board from visitors.")
    show_private_scores: bool = Field(
        False, description="Show private scores at once, for a standing leaderboard."
    )
    address: Annotated[str, Field(pattern=r"^https?://[\w.:\[\]-]+(/[\w./~-]*)?$")] | None = Field(
        None, description="The address that pages tell teams to use, if not the one in the browser."
    )

    @field_validator("opens_at", "closes_at", "freeze_at")
    @classmethod
    def _in_utc(cls, time: datetime | None, info: ValidationInfo) -> datetime | None:
        if time is None:
            return None
        if not 2000 <= time.year <= 2200:
            raise ValueError("write a time like 2027-03-01 14:30")
        if time.tzinfo is None:
            zone = ZoneInfo(info.data.get("time_zone", "UTC"))
            if zone.utcoffset(time) != zone.utcoffset(time.replace(fold=1)):
                raise ValueError(
                    f"the clocks change around {time:%Y-%m-%d %H:%M} in {zone}, so that time is "
                    "not one moment; choose another, or add an offset such as +01:00"
                )
            time = time.replace(tzinfo=zone)
        return time.astimezone(UTC)

    @model_validator(mode="after")
    def _opens_before_closing(self) -> Self:
        if self.opens_at and self.closes_at and self.closes_at <= self.opens_at:
            raise ValueError("the closing time must come after the opening time")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def show(self, time: datetime) -> str:
        """Write a time for people, with its zone."""
        return f"{time.astimezone(self.zone):%Y-%m-%d %H:%M %Z}"

    def changed(self, changes: dict[str, object]) -> "Settings":
        """Give these settings with some changed, or refuse and name the setting at fault."""
        if unknown := sorted(changes.keys() - Settings.model_fields.keys()):
            known = ", ".join(Settings.model_fields)
            raise RefusedError("invalid", f"there is no setting {unknown[0]!r}; there are: {known}")
        try:
            return Settings.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            first = error.errors()[0]
            where = f"{first['loc'][0]}: " if first["loc"] else ""
            fault = first["msg"].removeprefix("Value error, ")
            raise RefusedError("invalid", f"{where}{fault}") from error
