"""A problem that is ready to store, however it was made."""

from dataclasses import dataclass, field

from spice_arena.archive import TestSet
from spice_arena.messages import Split
from spice_arena.sequences import Sequences


@dataclass(frozen=True)
class Draft:
    """Everything about a problem. Teams see the title and description, and never the origin."""

    id: str
    alphabet_size: int
    train: Sequences | None
    test_sets: dict[Split, TestSet]
    title: str = ""
    description: str = ""
    labels: list[str] | None = None
    labels_hidden: bool = False
    # How it was made, as JSON: the kind, options and seed, which give away the targets.
    origin: dict[str, object] = field(default_factory=dict)
    # What the host should be told about it.
    notes: list[str] = field(default_factory=list)
