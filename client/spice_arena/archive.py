"""The organisers' layout of problems, in a folder, zip or tar. Nothing is unpacked to disk."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from spice_arena.errors import FormatError
from spice_arena.formats import read_sequences, read_targets
from spice_arena.messages import SPLITS, Split
from spice_arena.sequences import Sequences, Targets
from spice_arena.text import decode, read_bytes

MAX_UNPACKED_BYTES = 2**30
MAX_MEMBERS = 20_000

_NAME = re.compile(
    r"(?P<id>[^.].*)\.spice\.(?P<role>train|about\.json|(?:prefix|target)\.(?:public|private))"
    r"(?:\.txt)*",
    re.I,
)


class About(BaseModel):
    """What the 2016 layout has no place for. It travels beside it, in ``N.spice.about.json``."""

    title: str = ""
    description: str = ""
    labels: list[str] | None = None
    labels_hidden: bool = False


@dataclass(frozen=True)
class TestSet:
    """Prefixes and their targets, in file order. They are served from the last to the first."""

    __test__ = False  # Keeps pytest from collecting the class where a test imports it.

    prefixes: Sequences
    targets: Targets


@dataclass(frozen=True)
class Member:
    """One file of an archive."""

    name: str
    size: int
    read: Callable[[], bytes]


@dataclass
class ArchivedProblem:
    """The files of one problem, by role: ``train``, ``prefix.public``, ``target.public`` …"""

    id: str
    files: dict[str, Member] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def train(self) -> Sequences | None:
        """Read the training sequences, if they are there."""
        file = self.files.get("train")
        return read_sequences(file.read(), file.name) if file else None

    def about(self) -> About:
        """Read the title, description and labels, which only an export has."""
        file = self.files.get("about.json")
        try:
            return About.model_validate_json(decode(file.read(), file.name) if file else "{}")
        except ValidationError as error:
            fault = error.errors()[0]
            where = ", ".join(map(str, (self.files["about.json"].name, *fault["loc"])))
            raise FormatError(f"{where}: {fault['msg']}") from None

    def test_set(self, split: Split) -> TestSet | None:
        """Read one split, if it is there."""
        prefix_file, target_file = (
            self.files.get(f"prefix.{split}"),
            self.files.get(f"target.{split}"),
        )
        if prefix_file is None or target_file is None:
            if alone := prefix_file or target_file:
                missing = f"{self.id}.spice.{'target' if prefix_file else 'prefix'}.{split}"
                raise FormatError(f"{alone.name} needs {missing}, which is missing")
            return None
        prefixes = read_sequences(prefix_file.read(), prefix_file.name)
        targets, note = read_targets(
            target_file.read(), target_file.name, len(prefixes), prefixes.alphabet_size
        )
        if note and note not in self.notes:
            self.notes.append(note)
        return TestSet(prefixes, targets)

    def test_sets(self) -> dict[Split, TestSet]:
        """Read every split that is there."""
        return {split: found for split in SPLITS if (found := self.test_set(split))}


def natural_order(problem_id: str) -> tuple[int, int, str]:
    """Sort key that puts problem 2 before problem 10, and numbers before names."""
    return (0, int(problem_id), problem_id) if problem_id.isdecimal() else (1, 0, problem_id)


def open_archive(path: Path) -> list[ArchivedProblem]:
    """Find the problems under ``path``, at any depth, in the order of their ids."""
    problems: dict[str, ArchivedProblem] = {}
    try:
        for member in _members(path):
            if match := _match(member.name):
                problem = problems.setdefault(match["id"], ArchivedProblem(match["id"]))
                earlier = problem.files.setdefault(match["role"].lower(), member)
                if earlier is not member and earlier.read() != member.read():
                    raise FormatError(f"{earlier.name} and {member.name} differ; remove one")
    except (
        OSError,
        EOFError,
        RuntimeError,
        lzma.LZMAError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise FormatError(f"cannot read {path.name}: {error}") from error
    if not problems:
        raise FormatError(
            f"{path.name} holds no problem: expected files named like 1.spice.train, "
            "1.spice.prefix.public and 1.spice.target.public"
        )
    return [problems[problem_id] for problem_id in sorted(problems, key=natural_order)]


def _match(name: str) -> re.Match[str] | None:
    return _NAME.fullmatch(PurePosixPath(name.replace("\\", "/")).name)


def _members(path: Path) -> Iterator[Member]:
    if not path.exists():
        raise FormatError(f"there is no file or folder {path}")
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if _match(file.name) and file.is_file():
                name = file.relative_to(path).as_posix()
                yield Member(name, file.stat().st_size, partial(read_bytes, file))
        return
    for member in _packed_members(path):
        if _match(member.name):
            yield Member(member.name, member.size, partial(bytes, member.read()))


def _packed_members(path: Path) -> Iterator[Member]:
    """Walk a zip or tar. A member can be read only until the next one is asked for."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            _check_size(path, (entry.file_size for entry in zipped.infolist()))
            for entry in zipped.infolist():
                yield Member(entry.filename, entry.file_size, partial(_unzip, zipped, entry))
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tarred:
            _check_size(path, (info.size for info in tarred))
            for info in tarred:
                if info.isfile() and (stream := tarred.extractfile(info)):
                    yield Member(info.name, info.size, stream.read)
    else:
        raise FormatError(f"{path.name} is not a folder, zip or tar; name the folder that holds it")


def _check_size(path: Path, sizes: Iterable[int]) -> None:
    """Go by the sizes that the archive states, before any member is held in memory."""
    for count, unpacked in enumerate(accumulate(sizes), 1):
        if unpacked > MAX_UNPACKED_BYTES:
            raise FormatError(f"{path.name} unpacks to over 1 GiB; import its problems in parts")
        if count > MAX_MEMBERS:
            raise FormatError(f"{path.name} has over {MAX_MEMBERS:,} files; pack only the problems")


def _unzip(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Unpack no more than the stated size, which ``zipfile`` can do for these two methods only."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FormatError(f"{entry.filename} is not packed with Deflate; unpack the zip first")
    with zipped.open(entry) as stream:
        return stream.read(entry.file_size)
