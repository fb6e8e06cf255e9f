"""Taking in problems in the 2016 layout."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from spice_arena.archive import ArchivedProblem, open_archive
from spice_arena.errors import FormatError, RefusedError, SpiceError
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.making import origin_of
from spice_arena_server.problems.progress import Progress, silent
from spice_arena_server.problems.store import load_draft, save_problems
from spice_arena_server.service import Service
from spice_arena_server.storage.database import StorageError


@dataclass(frozen=True)
class Imported:
    """What became of one problem. One that is skipped lacks files; one refused has a fault."""

    id: str
    outcome: Literal["added", "updated", "unchanged", "skipped", "refused"]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ImportReport:
    problems: list[Imported]

    @property
    def taken(self) -> list[Imported]:
        return [each for each in self.problems if each.outcome not in ("skipped", "refused")]

    @property
    def ok(self) -> bool:
        return bool(self.taken) and all(each.outcome != "refused" for each in self.problems)

    @property
    def failure(self) -> str:
        """Say why the import is not ``ok``, a line for each refused problem."""
        refused = [each for each in self.problems if each.outcome == "refused"]
        lines = [f"problem {each.id} was not imported: {each.notes[0]}" for each in refused]
        return "\n".join(lines) or "nothing was imported: " + self.problems[0].notes[0]

    @property
    def summary(self) -> str:
        """Say in a line what happened to every problem."""
        ids: dict[str, list[str]] = {}
        for each in self.problems:
            ids.setdefault(each.outcome, []).append(each.id)
        groups = "; ".join(f"{outcome} {', '.join(found)}" for outcome, found in ids.items())
        return f"Took {len(self.taken)} problem{'s' * (len(self.taken) != 1)}: {groups}."


def import_archive(service: Service, path: Path, progress: Progress = silent) -> ImportReport:
    """Import a folder, zip or tar. Each problem is stored whole or not at all, on its own."""
    archived = open_archive(path)
    problems = []
    for done, problem in enumerate(archived):
        progress("Importing", done, len(archived))
        try:
            problems.append(_import(service, problem))
        except StorageError:
            raise
        except SpiceError as error:
            problems.append(Imported(problem.id, "refused", [str(error)]))
    progress("Importing", len(archived), len(archived))
    return ImportReport(problems)


def _import(service: Service, problem: ArchivedProblem) -> Imported:
    stored = problem.id in service.current().problems
    if "train" not in problem.files and not stored:
        lack = f"problem {problem.id} lacks its training file, {problem.id}.spice.train"
        return Imported(problem.id, "skipped", [lack])
    if not any(role.startswith(("prefix", "target")) for role in problem.files) and not stored:
        lack = f"problem {problem.id} lacks a test set, such as {problem.id}.spice.prefix.public"
        return Imported(problem.id, "skipped", [lack])
    draft = _read(problem)
    if stored and origin_of(service, problem.id).get("kind", "import") != "import":
        _check_same(draft, load_draft(service, problem.id))
    [saved] = save_problems(service, [draft])
    return Imported(saved.id, saved.outcome, problem.notes)


def _read(problem: ArchivedProblem) -> Draft:
    train, test_sets = problem.train(), problem.test_sets()
    parts = {f"prefix.{split}": test.prefixes for split, test in test_sets.items()}
    if train is not None:
        parts = {"train": train} | parts
    if not parts:
        raise FormatError(f"problem {problem.id} has no training file and no test set")
    first, size = next((role, part.alphabet_size) for role, part in parts.items())
    for role, part in parts.items():
        if part.alphabet_size != size:
            raise FormatError(
                f"{problem.files[role].name}, line 1: the header says {part.alphabet_size} "
                f"symbols, but that of {problem.files[first].name} says {size}"
            )
    about = problem.about().model_dump()
    return Draft(problem.id, size, train, test_sets, **about, origin={"kind": "import"})


def _check_same(draft: Draft, made: Draft) -> None:
    """A problem made here exists nowhere else, so another that shares its id must not erase it."""
    prefixes = ((test.prefixes, made.test_sets[split]) for split, test in draft.test_sets.items())
    if draft.train not in (None, made.train) or any(new != old.prefixes for new, old in prefixes):
        raise RefusedError(
            "conflict",
            f"there is already a different problem {draft.id}, which was generated or built; "
            "rename the files to import them under another id",
        )
