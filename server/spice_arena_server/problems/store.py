"""The rules that every stored problem keeps, and the writing of problems."""

import gzip
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Table, exists, insert, select, update

from spice_arena.errors import RefusedError
from spice_arena.formats import write_sequences
from spice_arena.messages import Split
from spice_arena_server.competition.audit import Act
from spice_arena_server.competition.state import Problem, Stored
from spice_arena_server.names import clean_name
from spice_arena_server.problems.catalogue import load_test_set, load_train, served_set
from spice_arena_server.problems.draft import Draft
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage import schema
from spice_arena_server.storage.packing import pack_test_set

# /submit.php sends a prefix back inside its URL, which the HTTP parser caps at 64 KiB.
MAX_PREFIX_URL_CHARACTERS = 60_000
MAX_DESCRIPTION = 10_000

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


@dataclass(frozen=True)
class Saved:
    id: str
    outcome: Literal["added", "updated", "unchanged"]


@dataclass(frozen=True)
class _Packed:
    """A draft with all slow work done, so that the write lock is held briefly."""

    draft: Draft
    train: tuple[Stored, bytes] | None
    test_sets: dict[Split, tuple[Stored, bytes]]


def check_id(problem_id: str) -> None:
    if not _ID.fullmatch(problem_id):
        raise RefusedError(
            "invalid",
            f"{problem_id[:60]!r} cannot be a problem's id; use up to 40 letters, digits, - and _",
        )
    if problem_id.lower() == "all":
        raise RefusedError("invalid", "'all' cannot be a problem's id: it means every problem")


def check(draft: Draft) -> None:
    """Refuse a draft that could not be stored in any competition."""
    check_id(draft.id)
    if draft.title:
        clean_name(draft.title, f"the title of problem {draft.id}")
    if len(draft.description) > MAX_DESCRIPTION or "\0" in draft.description:
        raise _refusal(
            draft, f"its description must be text of up to {MAX_DESCRIPTION:,} characters"
        )
    if draft.labels is not None and len(draft.labels) != draft.alphabet_size:
        raise _refusal(
            draft, f"it has {len(draft.labels)} labels for {draft.alphabet_size} symbols"
        )
    parts = {f"{split} test set": found.prefixes for split, found in draft.test_sets.items()}
    for part, sequences in (parts | {"training file": draft.train}).items():
        if sequences is not None and not len(sequences):
            raise _refusal(draft, f"its {part} is empty")
        if sequences is not None and sequences.alphabet_size != draft.alphabet_size:
            sizes = f"{sequences.alphabet_size} symbols, not {draft.alphabet_size}"
            raise _refusal(draft, f"its {part} has an alphabet of {sizes}")
    longest = MAX_PREFIX_URL_CHARACTERS // len(f"%20{draft.alphabet_size - 1}")
    for part, prefixes in parts.items():
        if (length := int(prefixes.lengths.max())) > longest:
            raise _refusal(
                draft,
                f"a prefix of its {part} has {length:,} symbols, which is too long for "
                f"/submit.php; with this alphabet the limit is {longest:,}",
            )
    _check_first_prefixes(draft, [found.prefixes[-1] for found in draft.test_sets.values()])


def save_problems(service: Service, drafts: Sequence[Draft]) -> list[Saved]:
    """Store problems, all or none. What a draft lacks of a stored problem stays as it is."""
    if len({draft.id.lower() for draft in drafts}) < len(drafts):
        raise RefusedError("conflict", "two of the problems have the same id")
    packed = [_pack(draft) for draft in drafts]
    with service.writing() as tx:
        return [_save(tx, each) for each in packed]


def load_draft(service: Service, problem_id: str) -> Draft:
    """Read a whole problem back, secrets included."""
    with service.reading() as tx:
        problem = tx.competition.problem(problem_id, for_host=True)
        row = tx.sql.execute(select(schema.problems).filter_by(id=problem.id)).one()
        return Draft(
            id=problem.id,
            alphabet_size=problem.alphabet_size,
            train=load_train(tx, problem) if problem.train else None,
            test_sets={split: load_test_set(tx, problem, split) for split in problem.test_sets},
            title=problem.title,
            description=problem.description,
            labels=row.labels,
            labels_hidden=problem.labels_hidden,
            origin=row.origin,
        )


def _pack(draft: Draft) -> _Packed:
    check(draft)
    train = None
    if draft.train is not None:
        text = write_sequences(draft.train)
        stored = Stored(len(draft.train), hashlib.sha256(text).hexdigest())
        train = stored, gzip.compress(text, compresslevel=3, mtime=0)
    test_sets = {}
    for split, test_set in draft.test_sets.items():
        packed, digest = pack_test_set(test_set)
        test_sets[split] = Stored(len(test_set.prefixes), digest), packed
    return _Packed(draft, train, test_sets)


def _save(tx: Transaction, packed: _Packed) -> Saved:
    draft = packed.draft
    before = tx.competition.problems.get(draft.id)
    if before is None:
        _add(tx, draft)
    else:
        _check_fit(tx, draft, before)
    changed = []
    if packed.train:
        stored, gzipped = packed.train
        if _put(
            tx, draft, schema.training_sets, {}, before.train if before else None, stored, gzipped
        ):
            changed.append("training file")
    for split, (stored, data) in packed.test_sets.items():
        old = before.test_sets.get(split) if before else None
        if _put(tx, draft, schema.test_sets, {"split": split}, old, stored, data):
            changed.append(f"{split} test set")
    if before is None:
        tx.record(Act.PROBLEM_ADDED, draft.id, ", ".join(changed))
        return Saved(draft.id, "added")
    changed += _describe_again(
        tx, draft, replaced=bool(before.train) and "training file" in changed
    )
    if changed:
        tx.record(Act.PROBLEM_CHANGED, draft.id, ", ".join(changed))
    return Saved(draft.id, "updated" if changed else "unchanged")


def _add(tx: Transaction, draft: Draft) -> None:
    if not draft.test_sets:
        raise _refusal(draft, "it has no test set: prefixes and targets are both needed")
    for other in tx.competition.problems:
        if other.lower() == draft.id.lower():
            raise _refusal(draft, f"its id differs from that of problem {other} only in case")
    tx.sql.execute(
        insert(schema.problems).values(
            id=draft.id,
            title=draft.title,
            description=draft.description,
            alphabet_size=draft.alphabet_size,
            # The reveal opens the targets of every released problem, so a later one waits.
            released=tx.competition.revealed_at is None,
            labels_hidden=draft.labels_hidden,
            origin=draft.origin,
            labels=draft.labels,
        )
    )


def _check_fit(tx: Transaction, draft: Draft, before: Problem) -> None:
    """Refuse a draft that does not go with the stored parts that it leaves in place."""
    kept = [split for split in before.test_sets if split not in draft.test_sets]
    keeps_any = kept or (before.train and draft.train is None)
    if keeps_any and before.alphabet_size != draft.alphabet_size:
        sizes = f"{before.alphabet_size} symbols, and the new files have {draft.alphabet_size}"
        raise _refusal(draft, f"the stored problem has {sizes}")
    firsts = [served_set(tx, before, split).prefix(1) for split in kept]
    _check_first_prefixes(draft, firsts + [new.prefixes[-1] for new in draft.test_sets.values()])


def _put(
    tx: Transaction,
    draft: Draft,
    table: Table,
    key: dict[str, str],
    old: Stored | None,
    new: Stored,
    data: bytes,
) -> bool:
    """Add or replace a training or test set, unless runs rest on it. Says whether it wrote."""
    if new == old:
        return False
    where = {"problem_id": draft.id} | key
    values = {"size": new.size, "sha256": new.sha256, "packed" if key else "gzipped": data}
    if old is None:
        tx.sql.execute(insert(table).values(where | values))
        return True
    if tx.sql.scalar(select(exists(select(schema.runs.c.id).filter_by(**where)))):
        part = f"{key['split']} test set" if key else "training file"
        message = f"problem {draft.id} has runs, so its {part} cannot change; use another id"
        raise RefusedError("conflict", message)
    tx.sql.execute(update(table).filter_by(**where).values(values))
    return True


def _describe_again(tx: Transaction, draft: Draft, *, replaced: bool) -> list[str]:
    """Take what the draft says about the problem, and give the names of what that changed."""
    row = tx.sql.execute(select(schema.problems).filter_by(id=draft.id)).one()._asdict()
    said = {"title": draft.title, "description": draft.description, "labels": draft.labels}
    wanted: dict[str, object] = {name: value for name, value in said.items() if value}
    if draft.labels and draft.labels != row["labels"]:
        wanted["labels_hidden"] = draft.labels_hidden
    if replaced:
        wanted |= {"origin": draft.origin, "labels_hidden": draft.labels_hidden} | said
    if draft.alphabet_size != row["alphabet_size"]:
        wanted |= {"alphabet_size": draft.alphabet_size, "labels": draft.labels}
    changes = {name: value for name, value in wanted.items() if value != row[name]}
    if changes:
        tx.sql.execute(update(schema.problems).filter_by(id=draft.id).values(changes))
    return list(changes)


def _check_first_prefixes(draft: Draft, firsts: list[list[int]]) -> None:
    if len(firsts) == 2 and firsts[0] == firsts[1]:
        raise _refusal(
            draft,
            "its public and private sets have the same first prefix (the last line of each "
            "prefix file), so /submit.php could not tell them apart",
        )


def _refusal(draft: Draft, reason: str) -> RefusedError:
    return RefusedError("invalid", f"problem {draft.id} cannot be stored: {reason}")
