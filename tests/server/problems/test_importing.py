import json
import shutil

import pytest

from spice_arena.archive import open_archive
from spice_arena.errors import SpiceError
from spice_arena_server.problems.importing import import_archive
from spice_arena_server.problems.making import add_problem, parse_options
from spice_arena_server.problems.store import load_draft

TRAIN = "train/1.spice.train"
PUBLIC, PRIVATE = "prefixes/1.spice.prefix.public", "prefixes/1.spice.prefix.private"
TARGETS, PRIVATE_TARGETS = "targets/1.spice.target.public", "targets/1.spice.target.private"
FILES = {
    TRAIN: "3 3\n2 0 1\n0\n3 2 2 1\n",
    PUBLIC: "2 3\n0\n2 0 1\n",
    TARGETS: "1.0 2 1.0\n0.9 -1 0.75 1 0.25\n",
    PRIVATE: "2 3\n1 0\n1 2\n",
    PRIVATE_TARGETS: "1.0 1 1.0\n1.0 2 1.0\n",
}


@pytest.fixture
def write(tmp_path_factory):
    """Write the small archive, with some files changed, or left out where they are None."""

    def folder_of(changes=None, saved=lambda name, text: (name, text.encode())):
        folder = tmp_path_factory.mktemp("archive")
        for name, text in (FILES | (changes or {})).items():
            if text is not None:
                name, data = saved(name, text)
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(data)
        return folder

    return folder_of


def outcomes(report):
    return {problem.id: problem.outcome for problem in report.problems}


def test_the_2016_archive_gives_15_problems_and_two_notes(archive, service):
    report = import_archive(service, archive)
    notes = {problem.id: problem.notes for problem in report.problems if problem.notes}
    assert report.ok
    assert list(service.current().problems) == [str(n) for n in range(16) if n != 12]
    assert notes.keys() == {"4", "12"}
    assert "problem 12 lacks its training file" in notes["12"][0]
    assert "749 targets for 748 prefixes; the last is surplus" in notes["4"][0]


def test_what_is_stored_is_what_the_files_say(service, write):
    import_archive(service, write())
    stored = load_draft(service, "1")
    public = stored.test_sets["public"]
    assert list(stored.train) == [[0, 1], [], [2, 2, 1]]
    assert list(public.prefixes) == [[], [0, 1]]
    assert public.targets.symbols.tolist() == [2, -1, 1]
    assert public.targets.probabilities.tolist() == [1, 0.75, 0.25]


def test_the_same_files_saved_in_other_ways_give_the_same_problem(service, write, tmp_path):
    ways = [
        lambda name, text: (name, text.replace("\n", "\r\n").encode()),
        lambda name, text: (name, text.encode("utf-8-sig")),
        lambda name, text: (name, text.encode("utf-16")),
        lambda name, text: (name, text.replace(" ", "\t").encode()),
        lambda name, text: (name, ("\n" + text.replace("\n", " \n\n")).encode()),
        lambda name, text: (name + ".txt", text.encode()),
        lambda name, text: (name.partition("/")[2], text.encode()),
        lambda name, text: (name.upper(), text.rstrip().encode()),
    ]
    import_archive(service, clean := write())
    revision = service.current().revision
    for kind in ("zip", "gztar"):
        packed = shutil.make_archive(tmp_path / "packed", kind, clean.parent, clean.name)
        assert outcomes(import_archive(service, tmp_path / packed)) == {"1": "unchanged"}
    for saved in ways:
        folder = write(saved=saved)
        assert outcomes(import_archive(service, folder)) == {"1": "unchanged"}
        assert len(open_archive(folder)[0].files) == len(FILES)
    assert service.current().revision == revision


FAULTS = [
    (TRAIN, "4 3\n2 0 1\n0\n1 2\n", f"{TRAIN}, line 1: the header says 4 sequences, but 3"),
    (TRAIN, "2 3\n2 0 1\n3 2 1\n", f"{TRAIN}, line 3: the length says 3"),
    (TRAIN, "2 3\n2 0 1\n1 3\n", f"{TRAIN}, line 3: symbol 3 is outside"),
    (PUBLIC, "2 3\n0\n2 0 -1\n", f"{PUBLIC}, line 3: symbol -1 is outside"),
    (PUBLIC, "2 4\n0\n2 0 1\n", f"{PUBLIC}, line 1: the header says 4 symbols"),
    (TARGETS, "1 2 1\n", f"{TARGETS}, line 1: there are 1 targets for 2"),
    (TARGETS, "1 2 1\n1 2 1\n1 2 1\n", f"{TARGETS}, line 3: there are 3 targets for 2"),
    (PRIVATE_TARGETS, "1 2 1\n1 3 1\n", f"{PRIVATE_TARGETS}, line 2: symbol 3 is outside"),
    (PRIVATE_TARGETS, "1 2 1\n1 2 -0.5\n", "private, line 2: the probability -0.5 is negative"),
    (PRIVATE_TARGETS, "1 2 nan\n1 2 1\n", "private, line 1: the probability nan is not"),
    (PRIVATE_TARGETS, "1 2 1\n0 2 0 1 0\n", "private, line 2: every probability is zero"),
    (PRIVATE_TARGETS, None, f"{PRIVATE} needs 1.spice.target.private"),
    (PRIVATE, "2 3\n1 0\n2 0 1\n", "the same first prefix"),
    ("1.spice.about.json", '{"labels": 3}', "1.spice.about.json, labels: "),
    ("1.spice.about.json", '{"labels": ["a"]}', "1 labels for 3 symbols"),
]


def test_a_faulty_problem_is_refused_with_file_and_line_and_nothing_is_stored(service, write):
    for name, text, message in FAULTS:
        report = import_archive(service, write({name: text}))
        assert not report.ok
        assert message in report.failure
        assert not service.current().problems


def test_sound_problems_are_taken_beside_a_faulty_one_and_the_command_fails(
    service, write, spice_server
):
    sound = {name.replace("/1.", "/2."): text for name, text in FILES.items()}
    done = spice_server("problem", "import", write(sound | {TRAIN: "1 3\n1 7\n"}), "--json")
    assert done.returncode == 1
    assert [each["outcome"] for each in json.loads(done.stdout)] == ["refused", "added"]
    assert done.stderr.startswith(f"Error: problem 1 was not imported: {TRAIN}, line 2")
    assert list(service.current().problems) == ["2"]


def test_a_test_set_with_runs_never_changes_but_a_missing_split_may_come(service, write, team):
    import_archive(service, write({PRIVATE: None, PRIVATE_TARGETS: None}))
    team.start("1")
    before = service.current().problems
    report = import_archive(service, write({TARGETS: "1 0 1\n1 0 1\n"}))
    assert "has runs, so its public test set cannot change" in report.failure
    assert service.current().problems == before
    private_only = write({TRAIN: None, PUBLIC: None, TARGETS: None})
    assert outcomes(import_archive(service, private_only)) == {"1": "updated"}
    assert list(service.current().problems["1"].test_sets) == ["public", "private"]


def test_an_import_does_not_erase_a_generated_problem_of_the_same_id(service, write):
    add_problem(service, parse_options("reactive", {"id": "1", "train": 9, "test": 9}))
    before = service.current().problems
    assert "already a different problem 1" in import_archive(service, write()).failure
    assert service.current().problems == before


def test_an_import_that_takes_nothing_fails(service, write, tmp_path):
    report = import_archive(service, write({TRAIN: None}))
    assert not report.ok
    assert "lacks its training file" in report.failure
    with pytest.raises(SpiceError, match="holds no problem"):
        import_archive(service, tmp_path)
