"""The messages of the HTTP and WebSocket API, for the client and the server alike."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt

Split = Literal["public", "private"]
SPLITS: tuple[Split, ...] = ("public", "private")

# "locked" is a public run that was still open when the team's private run finished.
RunState = Literal["open", "finished", "locked", "voided"]

MAX_RUN_NAME = 100

# Every error code, with its HTTP status. Only "try_again" is worth repeating unchanged.
STATUS = {
    "bad_request": 400,
    "bad_token": 401,
    "forbidden": 403,
    "suspended": 403,
    "not_approved": 403,
    "not_open": 403,
    "closed": 403,
    "secret": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "name_taken": 409,
    "wrong_position": 409,
    "already_answered": 409,
    "locked": 409,
    "voided": 409,
    "conflict": 409,
    "too_large": 413,
    "invalid": 422,
    "bad_ranking": 422,
    "quota": 429,
    "too_many": 429,
    "server_error": 500,
    "try_again": 503,
}


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorReply(BaseModel):
    """The one shape of every refusal, as an HTTP body or a WebSocket frame."""

    error: ErrorDetail


class TeamInfo(BaseModel):
    """The team that a token belongs to."""

    name: str
    approved: bool = Field(description="Whether the team may start private runs.")


class ProblemInfo(BaseModel):
    """A released problem."""

    id: str
    title: str
    description: str
    alphabet_size: int
    train_size: int | None = Field(description="Null where there is no training file.")
    train_sha256: str | None = Field(description="Of the training file as served, once unzipped.")
    test_sizes: dict[Split, int]
    practice: bool = Field(description="Practice problems are left out of totals.")


class ProblemDetail(ProblemInfo):
    """A released problem, with a label per symbol where the host shows them."""

    labels: list[str] | None


class RunRequest(BaseModel):
    """Starts a run."""

    problem: str = Field(max_length=200)
    split: Split = "public"
    name: str = Field(min_length=1, max_length=MAX_RUN_NAME)
    resume: StrictBool = Field(False, description="Return the public run of this name, if any.")


class Answer(BaseModel):
    """A ranking for the prefix at a position."""

    position: StrictInt
    ranking: list[StrictInt]


class Step(BaseModel):
    """The prefix to answer next. Once the run is finished, the position is one past the last."""

    position: int
    prefix: list[int] | None = Field(description="Null when there is nothing left to answer.")
    finished: bool
    score: float | None = Field(description="Null while unknown or secret.")


class Run(Step):
    """One pass of a team over a test set."""

    id: int
    problem: str
    split: Split
    name: str
    total: int
    state: RunState
    started_at: datetime
    finished_at: datetime | None


class Standing(BaseModel):
    """A team's line on the leaderboard."""

    rank: int | None = Field(description="Null for a baseline.")
    team: str
    total: float
    finished: int = Field(description="How many of the counted problems the team has finished.")
    baseline: bool
    scores: dict[str, float] = Field(description="By problem, practice problems included.")


class Leaderboard(BaseModel):
    """The standings on one split, best first."""

    split: Split
    problems: list[str] = Field(description="The problems that totals are summed over.")
    standings: list[Standing]
