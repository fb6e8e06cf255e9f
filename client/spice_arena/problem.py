"""A problem on a server, and its files."""

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from spice_arena.errors import SpiceError
from spice_arena.folders import cache_folder, replacing
from spice_arena.formats import read_sequences
from spice_arena.messages import ProblemInfo
from spice_arena.network.api import Api
from spice_arena.sequences import Sequences
from spice_arena.terminal import progress


class Problem:
    """What a team may know of a problem. Its training data and labels are fetched on first use."""

    def __init__(self, api: Api, info: ProblemInfo) -> None:
        self._api = api
        self.info = info
        self.id = info.id
        self.title = info.title
        self.description = info.description
        self.alphabet_size = info.alphabet_size
        self.test_sizes = info.test_sizes
        self.has_train = info.train_sha256 is not None

    @cached_property
    def train(self) -> Sequences:
        """The training sequences, which read like a list of lists of symbols."""
        return read_sequences(self._train_file(), f"{self.id}.spice.train")

    @cached_property
    def labels(self) -> list[str] | None:
        """What each symbol stands for, where the host shows that."""
        return self._api.problem(self.id).labels

    def download(self, folder: str | Path = ".") -> list[Path]:
        """Save the 2016 files: the training set, and the first prefix of each test set."""
        files = {"train": self._train_file()} if self.has_train else {}
        for split in self.test_sizes:
            files[f"{split}.test"] = self._api.download(f"{self.id}.spice.{split}.test")
        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = [Path(folder, f"{quote(self.id, safe='')}.spice.{ending}") for ending in files]
        for path, data in zip(paths, files.values(), strict=True):
            path.write_bytes(data)
        return paths

    def __repr__(self) -> str:
        return f"<Problem {self.id}: {self.title}, {self.alphabet_size:,} symbols>"

    def _train_file(self) -> bytes:
        digest = self.info.train_sha256
        if digest is None:
            raise SpiceError(
                f"problem {self.id} has no training file; only a model that needs no fitting "
                "can play it"
            )
        path = cache_folder() / "train" / f"{quote(digest, safe='')}.txt"
        with suppress(OSError):
            if hashlib.sha256(data := path.read_bytes()).hexdigest() == digest:
                return data
        with progress(f"Downloading problem {self.id} (bytes)") as advance:
            data = self._api.download(f"{self.id}.spice.train", advance)
        if hashlib.sha256(data).hexdigest() != digest:
            raise SpiceError(f"the training file of problem {self.id} arrived changed; try again")
        with suppress(OSError), replacing(path) as file:
            file.write(data)
        return data
