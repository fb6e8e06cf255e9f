"""What to measure: the models, problems and seeds that a command line names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spice_arena import published
from spice_arena.archive import ArchivedProblem, TestSet, open_archive
from spice_arena.errors import SpiceError
from spice_arena.messages import Split
from spice_arena.models import load_model, parse_params
from spice_arena.models.specs import PROGRAM
from spice_arena.sequences import Sequences
from spice_arena.terminal import note

MAX_SEEDS = 1000

_WITH_PARAMS = re.compile(r"(?P<spec>.+?)\[(?P<params>\s*[\w-]+\s*=.*)\]")
# A comma inside a value, as in weights=(1,2), is not followed by a key.
_BETWEEN_PARAMS = re.compile(r",(?=\s*[\w-]+\s*=)")


@dataclass(frozen=True)
class Entry:
    """A model with its parameters. ``label`` is what the user wrote."""

    label: str
    spec: str
    params: Mapping[str, object]

    @property
    def built_in(self) -> bool:
        return ":" not in self.spec


@dataclass(frozen=True, eq=False)
class Problem:
    """One problem's data, and its id in 2016 if it is one of those."""

    id: str
    train: Sequences
    test: TestSet
    id_2016: str | None


@dataclass(frozen=True, eq=False)
class Job:
    """One model to train and score. ``seed`` is None where the user asked for no seeds."""

    entry: Entry
    problem: Problem
    seed: int | None


def read_entries(models: Sequence[str], shared: Sequence[str]) -> list[Entry]:
    """Read ``SPEC`` or ``SPEC[key=value,…]``. A built-in player's mistakes show at once."""
    entries = []
    for label in dict.fromkeys(models):
        spec, own = label, []
        if not label.startswith(PROGRAM) and (match := _WITH_PARAMS.fullmatch(label)):
            spec, own = match["spec"], _BETWEEN_PARAMS.split(match["params"])
        entry = Entry(label, spec, parse_params([*shared, *(pair.strip() for pair in own)]))
        if entry.built_in:
            try:
                load_model(spec, entry.params)
            except SpiceError as error:
                error.add_note(f"The model was {label}.")
                raise
        entries.append(entry)
    return entries


def read_seeds(text: str | None, entries: Sequence[Entry]) -> Sequence[int | None]:
    """Read a count of seeds, or a list of them with commas."""
    if text is None:
        return [None]
    if any("seed" in entry.params for entry in entries):
        raise SpiceError("give either --seeds or the parameter seed, not both")
    words = _words(text)
    if words and all(word.isdecimal() and len(word) < 19 for word in words):
        seeds = list(dict.fromkeys(map(int, words))) if "," in text else range(int(words[0]))
        if 1 <= len(seeds) <= MAX_SEEDS:
            return seeds
    raise SpiceError(
        f"--seeds takes a count from 1 to {MAX_SEEDS}, like 3, or a list, like 7,8,9; not {text!r}"
    )


def read_problems(archive: Path, ids: str | None, split: Split) -> list[Problem]:
    """Read the named problems, or else all that have training data and the split."""
    found = {problem.id: problem for problem in open_archive(archive)}
    named = [] if ids in (None, "all") else list(dict.fromkeys(_words(ids or "")))
    if unknown := [problem_id for problem_id in named if problem_id not in found]:
        raise SpiceError(f"{archive} has no problem {unknown[0]}; it has {', '.join(found)}")
    problems, lacking = [], dict[str, list[str]]()
    for problem_id in named or found:
        archived = found[problem_id]
        test = archived.test_set(split)
        train = archived.train() if test else None
        if test and train:
            problems.append(_problem(archived, train, test))
            continue
        missing = "training data" if test else f"{split} test set"
        if named:
            raise SpiceError(f"problem {problem_id} has no {missing} in {archive}")
        lacking.setdefault(missing, []).append(problem_id)
    if not problems:
        raise SpiceError(f"no problem in {archive} has both training data and a {split} test set")
    for missing, skipped in lacking.items():
        note(f"Left out, with no {missing}: problem {', '.join(skipped)}.")
    return problems


def _problem(archived: ArchivedProblem, train: Sequences, test: TestSet) -> Problem:
    if test.prefixes.symbols.max(initial=0) >= train.alphabet_size:
        raise SpiceError(
            f"the prefixes of problem {archived.id} hold symbol {test.prefixes.symbols.max()}, "
            f"but its training file has symbols 0 to {train.alphabet_size - 1}"
        )
    public = archived.test_set("public")
    id_2016 = published.identify(public.prefixes) if public else None
    return Problem(archived.id, train, test, id_2016)


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]
