"""A zip or tar is read in memory, within limits, whatever its members claim."""

import gzip
import io
import tarfile
import tracemalloc
import zipfile

import pytest

from spice_arena import archive
from spice_arena.archive import MAX_UNPACKED_BYTES, open_archive
from spice_arena.errors import FormatError
from spice_arena_server.problems.importing import import_archive

TRAIN = b"1 3\n2 0 1\n"


def write_zip(path, files, stated=None, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
        for name, size in (stated or {}).items():
            zipped.getinfo(name).file_size = size
    return path


def write_tar(path, files, stated=None):
    blocks = io.BytesIO()
    for name, data in files.items():
        info = tarfile.TarInfo(name)
        info.size = (stated or {}).get(name, len(data))
        blocks.write(info.tobuf() + data + bytes(-len(data) % tarfile.BLOCKSIZE))
    path.write_bytes(gzip.compress(blocks.getvalue() + bytes(2 * tarfile.BLOCKSIZE), 1))
    return path


def memory_to_refuse(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=message):
            open_archive(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("write", [write_zip, write_tar])
def test_members_that_point_outside_are_read_and_write_nothing(
    service, write, tmp_path_factory, monkeypatch
):
    root = tmp_path_factory.mktemp("root")
    inner = root / "outer" / "inner"
    inner.mkdir(parents=True)
    monkeypatch.chdir(inner)
    monkeypatch.setattr("tempfile.tempdir", str(inner))
    files = {
        "../../1.spice.train": TRAIN,
        f"{root}/1.spice.prefix.public": b"1 3\n1 0\n",
        "..\\1.spice.target.public": b"1.0 1 1.0\n",
        "../notes.txt": b"hello",
    }
    packed = write(inner / "packed", files)
    assert import_archive(service, packed).summary == "Took 1 problem: added 1."
    assert set(root.rglob("*")) == {inner.parent, inner, packed}


@pytest.mark.parametrize("link", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_a_link_in_a_tar_is_not_followed(link, tmp_path):
    (tmp_path / "outside").write_bytes(TRAIN)
    info = tarfile.TarInfo("1.spice.train")
    info.type, info.linkname = link, str(tmp_path / "outside")
    with tarfile.open(tmp_path / "links.tar", "w") as tarred:
        tarred.addfile(info)
    with pytest.raises(FormatError, match="holds no problem"):
        open_archive(tmp_path / "links.tar")


@pytest.mark.parametrize("write", [write_zip, write_tar])
def test_an_archive_past_the_size_limit_is_refused_before_a_member_is_loaded(write, tmp_path):
    files = {"1.spice.train": bytes(2**24), "2.spice.train": b""}
    packed = write(tmp_path / "big", files, {"2.spice.train": MAX_UNPACKED_BYTES - 2**24 + 1})
    assert memory_to_refuse(packed, "big unpacks to over 1 GiB") < 2**22


def test_a_zip_that_understates_a_size_is_not_unpacked_past_it(tmp_path):
    packed = write_zip(tmp_path / "a.zip", {"1.spice.train": bytes(2**24)}, {"1.spice.train": 9})
    assert memory_to_refuse(packed, "cannot read a.zip") < 2**22


def test_a_zip_method_that_cannot_be_kept_to_a_size_is_refused(tmp_path):
    packed = write_zip(tmp_path / "a.zip", {"1.spice.train": TRAIN}, method=zipfile.ZIP_BZIP2)
    with pytest.raises(FormatError, match="unpack the zip first"):
        open_archive(packed)


@pytest.mark.parametrize("write", [write_zip, write_tar])
def test_an_archive_of_too_many_files_is_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MEMBERS", 3)
    files = {f"{n}.spice.train": TRAIN for n in range(3)}
    assert len(open_archive(write(tmp_path / "three", files))) == 3
    with pytest.raises(FormatError, match="over 3 files"):
        open_archive(write(tmp_path / "four", files | {"notes": b""}))


@pytest.mark.parametrize("write", [write_zip, write_tar])
def test_a_download_that_was_cut_short_is_refused(write, tmp_path):
    packed = write(tmp_path / "cut", {"1.spice.train": str(list(range(9000))).encode()})
    packed.write_bytes(packed.read_bytes()[:5000])
    with pytest.raises(FormatError, match=r"cannot read cut|cut is not a folder, zip or tar"):
        open_archive(packed)
