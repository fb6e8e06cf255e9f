"""Fills a competition with teams and finished runs, without playing them step by step."""

import secrets
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

import numpy as np

from spice_arena.archive import TestSet
from spice_arena.ranking import BLANK
from spice_arena.sequences import Sequences, Targets
from spice_arena_server.competition.audit import Act
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.store import save_problems
from spice_arena_server.runs.finishing import finish
from spice_arena_server.runs.starting import insert_run
from spice_arena_server.teams.accounts import add_team, baseline_id

HOSTILE_NAMES = [
    "<script>alert(1)</script>",
    '=HYPERLINK("x","y")',
    "Équipe 名前",
    'O\'Brien, "B"',
    "</title></svg><img src=x onerror=alert(1)>",
]


def quick_draft(problem_id, size=5000, alphabet_size=20, seed=0):
    """A problem of random symbols with certain targets, as real data has, made in milliseconds."""
    rng = np.random.default_rng(seed)

    def sequences(count):
        offsets = np.concatenate(([0], np.cumsum(rng.integers(8, 30, count))))
        symbols = rng.integers(0, alphabet_size, offsets[-1], dtype=np.int32)
        return Sequences(symbols, offsets, alphabet_size)

    test_sets = {
        split: TestSet(sequences(size), Targets.certain(rng.integers(0, alphabet_size, size)))
        for split in ("public", "private")
    }
    return Draft(problem_id, alphabet_size, sequences(200), test_sets)


def add_problems(service, count=15, size=5000):
    """Store problems "1" to ``count``."""
    save_problems(service, [quick_draft(str(n), size, seed=n) for n in range(1, count + 1)])


def add_teams(service, names):
    """Make teams, and give their tokens by name."""
    return {name: add_team(service, name).token for name in names}


def finish_run(service, team, problem_id, split="public", *, baseline=False, **options):
    """Finish one run of the team of this name, and give its record. See ``finish_in``."""
    with service.writing() as tx:
        team_id = baseline_id(tx, team) if baseline else tx.competition.team_named(team).id
        if baseline:
            tx.record(Act.BASELINE_PLAYED, team)
        return finish_in(tx, team_id, problem_id, split, **options)


def finish_in(
    tx, team_id, problem_id, split, skill=0.5, seed=0, name=None, at=None, table=None, full=False
):
    """Finish a run with ``table``, or with the likeliest symbol first on a share of the prefixes.

    That share is ``skill``. On the other prefixes the ranking is one that earns little. A ``full``
    ranking goes on with four other symbols at random, which compress worse than a model's do.
    """
    tx = replace(tx, now=at or tx.now)
    if table is None:
        problem = tx.competition.problems[problem_id]
        likeliest = _likeliest(served_set(tx, problem, split))
        rng = np.random.default_rng(seed)
        wrong = rng.random(len(likeliest)) >= skill
        table = np.full((len(likeliest), 5), BLANK, np.int32)
        table[:, 0] = (likeliest + wrong) % problem.alphabet_size
        table[~wrong, 0] = likeliest[~wrong]
        if full:
            steps = 1 + rng.integers((problem.alphabet_size - 2) // 4, size=(len(likeliest), 4))
            table[:, 1:] = (likeliest[:, None] + 1 + steps.cumsum(axis=1)) % problem.alphabet_size
    run = insert_run(tx, team_id, problem_id, split, name or f"run-{secrets.token_hex(4)}")
    return finish(tx, run, np.asarray(table, np.int32))


def fill_season(
    service, teams=82, runs=3698, *, private=False, span=timedelta(days=90), seed=0, full=False
):
    """Spread finished public runs over teams, the released problems and the past ``span``.

    ``teams`` is a count or a list of names; every team gets a run before any gets two. With
    ``private``, each also plays every private set. Gives the tokens by name.
    """
    names = [f"Team {n + 1}" for n in range(teams)] if isinstance(teams, int) else teams
    tokens, rng = add_teams(service, names), np.random.default_rng(seed)
    talents = rng.uniform(0.45, 0.9, len(names))
    with service.writing() as tx:
        ids = [tx.competition.team_named(name).id for name in names]
        problems = tx.competition.released
        ease = rng.uniform(0.4, 1, len(problems))
        for n in range(runs):
            team, which, part = n % len(ids), rng.integers(len(problems)), n / runs
            skill = talents[team] * ease[which] * rng.uniform(0.7 + 0.2 * part, 1)
            at = tx.now - span * (1 - part)
            problem_id, name = problems[which].id, f"model-{n}"
            finish_in(tx, ids[team], problem_id, "public", skill, n, name, at, full=full)
        for team_id, talent in zip(ids, talents, strict=True):
            for problem, easy in zip(problems, ease, strict=True):
                if private and "private" in problem.test_sets:
                    skill = talent * easy * rng.uniform(0.85, 1)
                    finish_in(tx, team_id, problem.id, "private", skill, team_id, "final")
    return tokens


@lru_cache(maxsize=64)
def _likeliest(served):
    targets = served.targets.by_falling_probability()
    return targets.symbols[targets.offsets[:-1]]
