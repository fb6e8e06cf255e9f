"""What can be asked of a new problem. The commands and the recipes share these names and limits."""

import secrets
from collections.abc import Mapping
from typing import ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from spice_arena.errors import SpiceError

MAX_ALPHABET = 100_000
MAX_STATES = 2_000
MAX_SEQUENCES = 20_000_000
MAX_TEST = 100_000
MAX_LENGTH = 10_000


class Strict(BaseModel):
    """Refuses a name that it does not know, since a misspelt option would silently do nothing."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @classmethod
    def parse(cls, values: Mapping[str, object], of: str) -> Self:
        """Check what a user gave, where None is not given. Errors begin with ``of``."""
        given = {name.replace("-", "_"): v for name, v in values.items() if v is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"])).replace("_", "-")
            if fault["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields).replace("_", "-")
                raise SpiceError(f"{of} has no option {name}; it takes {known}") from None
            if fault["type"] == "missing":
                raise SpiceError(f"{of} needs {name}") from None
            wrong = f"{name} cannot be {fault['input']!r:.60}"
            raise SpiceError(f"{of}: {wrong}. {fault['msg']}") from None


class ProblemOptions(Strict):
    """What every new problem has. Sizes count sequences; ``test`` is the size of each test set."""

    kind: ClassVar[str]

    id: str
    title: str | None = None
    description: str | None = None
    seed: int = Field(default_factory=lambda: secrets.randbits(128), ge=0)
    train: int | None = Field(None, ge=1, le=MAX_SEQUENCES)
    test: int | None = Field(None, ge=1, le=MAX_TEST)

    def origin(self) -> dict[str, object]:
        """Record how the problem was made. The seed is text, as JSON readers round big numbers."""
        given = self.model_dump(exclude={"id", "title", "description", "seed"}, exclude_none=True)
        return {"kind": self.kind, "seed": str(self.seed), "options": given}


class SourceOptions(ProblemOptions):
    """How to read the host's sequences. ``alphabet`` is the most symbols to keep apart."""

    source: str
    format: Literal["text", "fasta", "conllu", "csv", "spice"] | None = None
    symbols: Literal["chars", "words"] | None = None
    sequences: Literal["lines", "sentences", "paragraphs", "words"] | None = None
    tags: Literal["upos", "xpos"] | None = None
    case_column: str | None = None
    event_column: str | None = None
    time_column: str | None = None
    dates: Literal["day-first", "month-first"] | None = None
    lowercase: bool = False
    alphabet: int | None = Field(None, ge=2, le=MAX_ALPHABET)
    hide_labels: bool = False
    shuffle: bool | None = None


class BuildOptions(SourceOptions):
    kind = "build"

    drop_duplicates: bool = False


class AlergiaOptions(SourceOptions):
    kind = "alergia"

    source: str = "python:english"
    alpha: float = Field(0.05, gt=0, lt=1)
    states: int = Field(200, ge=1, le=MAX_STATES)
    length: float | None = Field(None, ge=1, le=MAX_LENGTH)


class RandomOptions(ProblemOptions):
    """The shape of a model drawn at random. ``length`` is the mean length of a sequence."""

    alphabet: int = Field(20, ge=2, le=MAX_ALPHABET)
    length: float = Field(30, ge=1, le=MAX_LENGTH)
    states: int | None = Field(None, ge=1, le=MAX_STATES)


class RotatingHmmOptions(RandomOptions):
    kind = "rotating-hmm"

    concentration: float = Field(0.3, ge=0.01, le=1000)
    rotation: float | None = Field(None, gt=0, lt=1)


class PautomacOptions(RandomOptions):
    kind = "pautomac"

    machine: Literal["dpfa", "pfa", "hmm"] = "pfa"
    symbol_sparsity: float | None = Field(None, gt=0, le=1)
    transition_sparsity: float | None = Field(None, gt=0, le=1)


class ReactiveOptions(RandomOptions):
    kind = "reactive"

    inputs: int | None = Field(None, ge=1)


class ProteinFamilyOptions(ProblemOptions):
    kind = "protein-family"

    alphabet: int = Field(20, ge=2, le=MAX_ALPHABET)
    length: float = Field(60, ge=1, le=MAX_STATES)
    concentration: float = Field(0.2, ge=0.01, le=1000)
    indels: float = Field(0.1, gt=0, le=0.5)


GENERATORS: dict[str, type[ProblemOptions]] = {
    options.kind: options
    for options in (
        RotatingHmmOptions,
        PautomacOptions,
        AlergiaOptions,
        ReactiveOptions,
        ProteinFamilyOptions,
    )
}
