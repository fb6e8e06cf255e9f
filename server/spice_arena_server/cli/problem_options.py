"""The options of `problem generate` and `problem build`. ``problems.options`` checks them."""

from typing import Annotated, Any

import typer


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel)


_ALL, _MODEL, _SOURCE = "The problem", "The model", "Reading the source"

Id = Annotated[str, _option(_ALL, "ID", "Letters, digits, - and _.", "--id")]
Title = Annotated[str | None, _option(_ALL, "TEXT", "Shown to teams.")]
Description = Annotated[str | None, _option(_ALL, "TEXT", "Shown to teams.")]
Seed = Annotated[int | None, _option(_ALL, "N", "Gives away the targets. Default: a fresh one.")]
Train = Annotated[int | None, _option(_ALL, "N", "Training sequences.")]
Test = Annotated[int | None, _option(_ALL, "N", "Prefixes in each of the two test sets.")]
Alphabet = Annotated[int | None, _option(_ALL, "N", "Symbols. Of a source, keeps the commonest.")]
Replace = Annotated[bool, _option(_ALL, None, "Replace a problem that has no runs.", "--replace")]
DropDuplicates = Annotated[
    bool | None,
    _option(_ALL, None, "Drop test sequences that equal a training one.", "--drop-duplicates"),
]

Length = Annotated[float | None, _option(_MODEL, "N", "The mean length of a sequence.")]
States = Annotated[int | None, _option(_MODEL, "N", "States; for alergia, the most to learn.")]
Concentration = Annotated[
    float | None, _option(_MODEL, "X", "rotating-hmm, protein-family: lower is more peaked.")
]
Rotation = Annotated[float | None, _option(_MODEL, "X", "rotating-hmm: the step, from 0 to 1.")]
Machine = Annotated[str | None, _option(_MODEL, "pfa|dpfa|hmm", "pautomac: the kind of machine.")]
SymbolSparsity = Annotated[
    float | None, _option(_MODEL, "X", "pautomac: the share of symbols that a state emits.")
]
TransitionSparsity = Annotated[
    float | None, _option(_MODEL, "X", "pautomac: the share of states that a state moves to.")
]
Inputs = Annotated[int | None, _option(_MODEL, "N", "reactive: how many symbols are inputs.")]
Indels = Annotated[float | None, _option(_MODEL, "X", "protein-family: the rate of gaps.")]
Alpha = Annotated[float | None, _option(_MODEL, "X", "alergia: higher keeps more states apart.")]
Source = Annotated[
    str | None,
    _option(_MODEL, "SOURCE", "alergia: a file or problem to learn from.", "--source", "--from"),
]

Format = Annotated[
    str | None,
    _option(_SOURCE, "FORMAT", "text, fasta, conllu, csv or spice. Default: by content."),
]
Symbols = Annotated[str | None, _option(_SOURCE, "chars|words", "Text. Default: chars.")]
Sequences = Annotated[
    str | None, _option(_SOURCE, "UNIT", "Text: lines (default), sentences, paragraphs or words.")
]
Lowercase = Annotated[bool | None, _option(_SOURCE, None, "Ignore letter case.", "--lowercase")]
Tags = Annotated[str | None, _option(_SOURCE, "upos|xpos", "CoNLL-U. Default: upos.")]
Column = Annotated[str | None, _option(_SOURCE, "NAME", "CSV. Default: the usual headings.")]
Dates = Annotated[str | None, _option(_SOURCE, "ORDER", "CSV: day-first or month-first.")]
HideLabels = Annotated[
    bool | None, _option(_SOURCE, None, "Keep the symbols' labels from teams.", "--hide-labels")
]
Shuffle = Annotated[
    bool | None,
    _option(
        _SOURCE,
        None,
        "Number the symbols at random. Default: if labels are hidden.",
        "--shuffle/--no-shuffle",
    ),
]
