"""The tables. What must never be is a named constraint."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)


class UtcTime(TypeDecorator[datetime]):
    """A moment, stored in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


metadata = MetaData(
    naming_convention={"pk": "pk_%(table_name)s", "fk": "fk_%(table_name)s_%(column_0_name)s"}
)


def _unique_where(name: str, *columns: str, where: str) -> Index:
    return Index(
        name, *columns, unique=True, sqlite_where=text(where), postgresql_where=text(where)
    )


competition = Table(
    "competition",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    # Rises with every change to the settings, teams or problems, which servers keep in memory.
    Column("revision", BigInteger, nullable=False),
    # Rises with every finished run.
    Column("results", BigInteger, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("revealed_at", UtcTime),
    Column("host_token_hash", Text),
    Column("join_code", Text),
    # The health check writes here, to learn whether anything can be written.
    Column("checked_at", UtcTime),
    CheckConstraint("id = 1", name="one_competition"),
)

teams = Table(
    "teams",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("token_hash", Text),
    Column("baseline", Boolean, nullable=False),
    Column("approved", Boolean, nullable=False),
    Column("suspended", Boolean, nullable=False),
    Column("extra_minutes", Integer, nullable=False),
    UniqueConstraint("baseline", "name_key", name="one_team_per_name"),
    UniqueConstraint("token_hash", name="one_team_per_token"),
)

students = Table(
    "students",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team_id", ForeignKey("teams.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("number", Text, nullable=False),
)

problems = Table(
    "problems",
    metadata,
    Column("id", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("alphabet_size", Integer, nullable=False),
    Column("released", Boolean, nullable=False),
    # Null leaves it to the rule: a problem with no private set is for practice.
    Column("practice", Boolean),
    Column("labels_hidden", Boolean, nullable=False),
    Column("origin", JSON, nullable=False),
    Column("labels", JSON(none_as_null=True)),
)

training_sets = Table(
    "training_sets",
    metadata,
    Column("problem_id", ForeignKey("problems.id"), primary_key=True),
    Column("size", Integer, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("gzipped", LargeBinary, nullable=False),
)

test_sets = Table(
    "test_sets",
    metadata,
    Column("problem_id", ForeignKey("problems.id"), primary_key=True),
    Column("split", Text, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("packed", LargeBinary, nullable=False),
    CheckConstraint("split IN ('public', 'private')", name="known_split"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team_id", ForeignKey("teams.id"), nullable=False),
    Column("problem_id", Text, nullable=False),
    Column("split", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("started_at", UtcTime, nullable=False),
    # When the team last asked to start it. /submit.php tells two runs of one name apart by this.
    Column("entered_at", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Column("score", Double),
    Column("void_reason", Text),
    ForeignKeyConstraint(["problem_id", "split"], ["test_sets.problem_id", "test_sets.split"]),
    CheckConstraint("state IN ('open', 'finished', 'locked', 'voided')", name="known_state"),
    CheckConstraint("(state = 'finished') = (score IS NOT NULL)", name="scored_when_finished"),
    _unique_where(
        "one_public_run_per_name", "team_id", "problem_id", "name", where="split = 'public'"
    ),
    _unique_where(
        "one_private_run", "team_id", "problem_id", where="split = 'private' AND state <> 'voided'"
    ),
    Index("runs_of_a_team", "team_id", "problem_id"),
)

# The answers of unfinished runs; a run's position is one past its last row. There is no foreign
# key, since on PostgreSQL that would lock the run's row at every step.
rankings = Table(
    "rankings",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("symbols", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

folded_rankings = Table(
    "folded_rankings",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", UtcTime, nullable=False),
    Column("actor", Text, nullable=False),
    Column("act", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("detail", Text, nullable=False),
)

# Slow work that the console started. It is here so that any server process can show or stop it.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("report", JSON, nullable=False),
    # When the process that runs the job last showed that it is alive.
    Column("seen_at", UtcTime, nullable=False),
)
