"""A problem sampled from a model, with the true distribution of the next symbol as the target."""

import numpy as np

from spice_arena.archive import TestSet
from spice_arena.errors import SpiceError
from spice_arena_server.problems.cutting import cut_test_sets
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.generators import alergia
from spice_arena_server.problems.generators.automaton import Automaton
from spice_arena_server.problems.generators.model import MAX_SYMBOLS, Model, too_many_symbols
from spice_arena_server.problems.generators.pautomac import random_machine
from spice_arena_server.problems.generators.protein_family import random_family
from spice_arena_server.problems.generators.reactive import random_system
from spice_arena_server.problems.generators.rotating_hmm import random_rotating_hmm
from spice_arena_server.problems.options import (
    AlergiaOptions,
    PautomacOptions,
    ProblemOptions,
    ProteinFamilyOptions,
    ReactiveOptions,
    RotatingHmmOptions,
)
from spice_arena_server.problems.sources.reading import Workshop, read_source

USUAL_TRAIN = 20_000
USUAL_TEST = 2_000
# Probabilities in the targets of one test set: about 100 MB as a file.
USUAL_TARGET_ENTRIES = 4_000_000
# ALERGIA learns from a random part of its source: from all of it, anyone who has the source could
# learn the very same automaton, and so compute the targets.
LEARNING_SHARE = 0.8
ENOUGH_TO_LEARN = 6_000

# Teams see these, so they say no more than Table 1 of the results paper did.
TITLES = {
    "rotating-hmm": "Non-stationary HMM",
    "pautomac": "Probabilistic automaton",
    "alergia": "Automaton learned from data",
    "reactive": "Traces of a reactive system",
    "protein-family": "Synthetic protein family",
}


def generate(options: ProblemOptions, workshop: Workshop) -> Draft:
    """Make the model that the options describe, and sample a problem from it."""
    train_size, test_size = options.train or USUAL_TRAIN, options.test or USUAL_TEST
    if (train_size + 2 * test_size) * (getattr(options, "length", None) or 0) > MAX_SYMBOLS:
        raise too_many_symbols()
    rng = np.random.default_rng(options.seed)
    model, notes = _model(options, workshop, rng)
    if not options.test and (test_size := _affordable_test(model, rng)) < USUAL_TEST:
        notes.append(f"each target lists so many symbols that a test set has {test_size} prefixes")
    train = model.sample(rng, train_size, workshop.progress)
    cuts = cut_test_sets(model.sample(rng, test_size), model.sample(rng, test_size), rng)
    test_sets = {
        split: TestSet(cut.prefixes, model.targets(cut.prefixes, workshop.progress))
        for split, cut in cuts.items()
    }
    occurs = np.zeros(model.alphabet_size, dtype=bool)
    occurs[train.symbols] = True
    if occurs.mean() < 0.5:
        notes.append(
            f"only {occurs.sum():,} of the {len(occurs):,} symbols occur in training; "
            "more states or more sequences would use more"
        )
    return Draft(
        options.id,
        model.alphabet_size,
        train,
        test_sets,
        title=options.title or TITLES[options.kind],
        description=options.description
        or "Synthetic data. The target is the true distribution of the next symbol.",
        labels=model.labels,
        labels_hidden=isinstance(options, AlergiaOptions) and options.hide_labels,
        origin=options.origin(),
        notes=notes,
    )


def _affordable_test(model: Model, rng: np.random.Generator) -> int:
    """Choose the size of a test set from the width of a few targets."""
    if USUAL_TEST * model.alphabet_size <= USUAL_TARGET_ENTRIES:
        return USUAL_TEST
    probe = model.targets(model.sample(rng, 100).cut(rng)[0])
    return min(USUAL_TEST, USUAL_TARGET_ENTRIES * len(probe) // len(probe.symbols))


def _model(
    options: ProblemOptions, workshop: Workshop, rng: np.random.Generator
) -> tuple[Model, list[str]]:
    match options:
        case RotatingHmmOptions():
            return random_rotating_hmm(options, rng), []
        case PautomacOptions():
            return random_machine(options, rng), []
        case ReactiveOptions():
            return random_system(options, rng), []
        case ProteinFamilyOptions():
            return random_family(options, rng), []
        case AlergiaOptions():
            return _learned(options, workshop, rng)
    raise TypeError(type(options))


def _learned(
    options: AlergiaOptions, workshop: Workshop, rng: np.random.Generator
) -> tuple[Model, list[str]]:
    corpus = read_source(options, workshop, rng, ENOUGH_TO_LEARN)
    count = len(corpus.sequences)
    if count * LEARNING_SHARE < alergia.MIN_COUNT:
        raise SpiceError(
            f"too little data: {options.source} holds {count} of the "
            f"{alergia.MIN_COUNT / LEARNING_SHARE:.0f} sequences that ALERGIA needs at the least"
        )
    sample = corpus.sequences.take(rng.permutation(count)[: round(count * LEARNING_SHARE)])
    arcs = alergia.learn(sample, options.alpha, options.states, workshop.progress)
    initial = np.zeros(arcs.sources.max() + 1)
    initial[0] = 1
    if options.length:
        if options.length < arcs.mean_length(initial):
            arcs = arcs.with_ends_everywhere()
        arcs = arcs.with_mean_length(initial, options.length)
    model = Automaton(initial, arcs, sample.alphabet_size)
    model.labels = corpus.labels
    learned = f"ALERGIA learned {len(initial):,} states from {len(sample):,} {corpus.what}"
    return model, [*corpus.notes, learned]
