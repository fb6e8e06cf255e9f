"""Writing problems in the 2016 layout."""

from pathlib import Path

from spice_arena.archive import About
from spice_arena.errors import RefusedError
from spice_arena.formats import write_sequences, write_targets
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.progress import Progress, silent
from spice_arena_server.problems.store import load_draft
from spice_arena_server.service import Service


def export_problem(
    service: Service,
    problem_id: str,
    folder: Path,
    progress: Progress = silent,
    *,
    replace: bool = False,
) -> list[Path]:
    """Write a problem under ``folder``, private targets included. The seed stays behind."""
    progress("Exporting", 0, 1)
    files = {folder / name: data for name, data in _files(load_draft(service, problem_id)).items()}
    for path, data in files.items():
        if not replace and path.exists() and path.read_bytes() != data:
            advice = "choose another folder, or give --replace"
            raise RefusedError("conflict", f"{path} holds something else; {advice}")
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(files)


def _files(draft: Draft) -> dict[str, bytes]:
    stem = f"{draft.id}.spice"
    files = {} if draft.train is None else {f"train/{stem}.train": write_sequences(draft.train)}
    for split, test in draft.test_sets.items():
        files[f"prefixes/{stem}.prefix.{split}"] = write_sequences(test.prefixes)
        files[f"targets/{stem}.target.{split}"] = write_targets(test.targets)
    about = About.model_validate(draft, from_attributes=True)
    if about != About():
        files[f"about/{stem}.about.json"] = about.model_dump_json(indent=1).encode() + b"\n"
    return files
