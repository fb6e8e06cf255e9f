"""Explaining the results: the shake-up, score by prefix length, and where two runs differ."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena.metric import margin
from spice_arena.ranking import BLANK, RANKS
from spice_arena_server.competition.visibility import Viewer, require_answers
from spice_arena_server.problems.catalogue import ServedSet, served_set
from spice_arena_server.runs.records import find_runs, folded_rankings_of
from spice_arena_server.service import Transaction
from spice_arena_server.standings.board import Gap
from spice_arena_server.standings.boards import board_for

_LENGTH_GROUPS = 8
_DIFFERENCES_EACH_WAY = 4


@dataclass(frozen=True)
class Placing:
    """A team's final place, beside its public one."""

    rank: int
    team: str
    total: float
    margin: float
    finished: int
    public_rank: int | None
    public_total: float | None
    public_runs: int
    # How many places the team gained, among the teams that are on both boards.
    climb: int
    too_close_to_call: bool
    baselines_beaten: list[str]


@dataclass(frozen=True)
class Contender:
    """A finished run that may be compared with another."""

    run_id: int
    team: str
    name: str
    score: float
    baseline: bool

    @property
    def label(self) -> str:
        return f"{self.team} (baseline)" if self.baseline else f"{self.team}: {self.name}"


@dataclass(frozen=True)
class LengthGroup:
    """Mean scores over the prefixes of some lengths: of the two runs, and of every team's best."""

    shortest: int
    longest: int
    mean_length: float
    prefixes: int
    first: float
    second: float
    all_teams: float | None


@dataclass(frozen=True)
class Difference:
    """One prefix, its likeliest next symbols with their probabilities, and how two runs fared."""

    position: int
    prefix: list[int]
    target: list[tuple[int, float]]
    rankings: list[list[int]]
    scores: list[float]


@dataclass(frozen=True)
class Comparison:
    contenders: list[Contender]
    first: Contender
    second: Contender
    gap: Gap
    # On how many prefixes the first run did better, and on how many the second.
    wins: list[int]
    by_length: list[LengthGroup]
    # The prefixes most in favour of the first run, and those most in favour of the second.
    differences: list[list[Difference]]


def shake_up(tx: Transaction, viewer: Viewer) -> list[Placing]:
    """List the teams by private rank, best first."""
    require_answers(tx.competition, viewer)
    board = board_for(tx, viewer, "private")
    public = {line.tally.team.id: line for line in board_for(tx, viewer, "public").ranked}
    # A team that played one split only would shift everyone below it, and that is no shake-up.
    after = [line.tally.team.id for line in board.ranked if line.tally.team.id in public]
    before = sorted(after, key=lambda team_id: public[team_id].rank or 0)
    places = {team_id: place for place, team_id in enumerate(after)}
    climbs = {team_id: place - places[team_id] for place, team_id in enumerate(before)}
    baselines = [line.tally for line in board.lines if line.tally.team.baseline]
    placings = []
    for rank, line in enumerate(board.ranked, 1):
        tally, earlier = line.tally, public.get(line.tally.team.id)
        placings.append(
            Placing(
                rank=rank,
                team=tally.team.name,
                total=tally.total,
                margin=tally.margin,
                finished=tally.finished,
                public_rank=earlier.rank if earlier else None,
                public_total=earlier.tally.total if earlier else None,
                public_runs=earlier.tally.runs if earlier else 0,
                climb=climbs.get(tally.team.id, 0),
                too_close_to_call=bool(line.behind and line.behind.too_close),
                baselines_beaten=[b.team.name for b in baselines if b.total < tally.total],
            )
        )
    return placings


def compare(
    tx: Transaction,
    viewer: Viewer,
    problem_id: str,
    split: Split,
    first_id: int | None = None,
    second_id: int | None = None,
) -> Comparison | None:
    """Compare two runs, by default the viewer's with the best other. None if there is none."""
    require_answers(tx.competition, viewer)
    best, contenders = _contenders(tx, viewer, problem_id, split)
    if not contenders:
        return None
    by_id = {contender.run_id: contender for contender in contenders}
    if unknown := {first_id, second_id} - {None, *by_id}:
        board = f"the {split} board of problem {problem_id}"
        raise RefusedError("not_found", f"run {str(unknown.pop())[:20]} is not on {board}")
    own = [c for c in best if viewer.team and c.team == viewer.team.name and not c.baseline]
    first = by_id.get(first_id or 0) or (own or contenders)[0]
    others = [contender for contender in contenders if contender != first]
    second = by_id.get(second_id or 0) or (others or contenders)[0]

    served = served_set(tx, tx.competition.problem(problem_id), split)
    tables = [folded_rankings_of(tx, run.run_id) for run in (first, second)]
    scores = [served.scorer.per_prefix(table) for table in tables]
    teams = [run for run in best if not run.baseline]
    leads = scores[0] - scores[1], scores[1] - scores[0]
    return Comparison(
        contenders=contenders,
        first=first,
        second=second,
        gap=Gap(first.score - second.score, margin(leads[0])),
        wins=[int((lead > 0).sum()) for lead in leads],
        by_length=_by_length(served, scores, _mean_scores(tx, served, teams) if teams else None),
        differences=[
            [_difference(served, row, tables, scores) for row in _greatest(lead, served)]
            for lead in leads
        ],
    )


def _contenders(
    tx: Transaction, viewer: Viewer, problem_id: str, split: Split
) -> tuple[list[Contender], list[Contender]]:
    """Give the runs on the problem's board, and those with the viewer's other runs added."""
    best = []
    for line in board_for(tx, viewer, split, problem_id).lines:
        team, run = line.tally.team, line.tally.best[problem_id]
        if not team.suspended:
            best.append(Contender(run.run_id, team.name, run.name, run.score, team.baseline))
    own = []
    if viewer.team:
        runs = find_runs(
            tx, team_id=viewer.team.id, problem_id=problem_id, split=split, state="finished"
        )
        own = [Contender(r.id, viewer.team.name, r.name, r.score or 0, False) for r in runs]
    return best, sorted(dict.fromkeys(best + own), key=lambda run: -run.score)


_means: WeakKeyDictionary[ServedSet, tuple[list[Contender], NDArray[np.float64]]]
_means = WeakKeyDictionary()


def _mean_scores(tx: Transaction, served: ServedSet, runs: list[Contender]) -> NDArray[np.float64]:
    """Give each prefix's mean score. It is kept, since a whole class asks for it at once."""
    kept = _means.get(served)
    if kept is None or kept[0] != runs:
        total = sum(served.scorer.per_prefix(folded_rankings_of(tx, run.run_id)) for run in runs)
        kept = _means[served] = runs, np.asarray(total) / len(runs)
    return kept[1]


def _by_length(
    served: ServedSet, scores: list[NDArray[np.float64]], everyone: NDArray[np.float64] | None
) -> list[LengthGroup]:
    """Group the prefixes by length, so that the groups are about equally large."""
    lengths = served.prefixes.lengths
    shares = np.arange(1, _LENGTH_GROUPS) / _LENGTH_GROUPS
    groups = np.searchsorted(np.quantile(lengths, shares, method="lower"), lengths)
    return [
        LengthGroup(
            shortest=int(lengths[rows].min()),
            longest=int(lengths[rows].max()),
            mean_length=float(lengths[rows].mean()),
            prefixes=int(rows.sum()),
            first=float(scores[0][rows].mean()),
            second=float(scores[1][rows].mean()),
            all_teams=None if everyone is None else float(everyone[rows].mean()),
        )
        for rows in (groups == group for group in np.unique(groups))
    ]


def _greatest(lead: NDArray[np.float64], served: ServedSet) -> list[int]:
    """Find the rows with the greatest lead. Among equals, a short prefix is easier to discuss."""
    seen: dict[tuple[int, ...], int] = {}
    for row in np.lexsort((served.prefixes.lengths, -lead)).tolist():
        if lead[row] <= 0 or len(seen) == _DIFFERENCES_EACH_WAY:
            break
        seen.setdefault(tuple(served.prefix(row + 1)), row)
    return list(seen.values())


def _difference(
    served: ServedSet, row: int, tables: list[NDArray[np.int32]], scores: list[NDArray[np.float64]]
) -> Difference:
    target = served.targets.take([row]).by_falling_probability()
    likeliest = zip(target.symbols.tolist(), target.probabilities.tolist(), strict=True)
    return Difference(
        position=row + 1,
        prefix=served.prefix(row + 1),
        target=list(likeliest)[:RANKS],
        rankings=[[s for s in table[row].tolist() if s != BLANK] for table in tables],
        scores=[float(each[row]) for each in scores],
    )
