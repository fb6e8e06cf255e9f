"""Symbols as people read them: by their labels, where the problem has labels."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from spice_arena.errors import RefusedError
from spice_arena.ranking import END

Labels = Sequence[str] | None

_INVISIBLE = {" ": "␣", "\n": "↵", "\t": "⇥"}


def label_of(symbol: int | None, labels: Labels) -> str:
    if symbol is None or symbol < END:
        return "·"
    if symbol == END:
        return "end"
    label = labels[symbol] if labels else str(symbol)
    return _INVISIBLE.get(label, label if label.strip() and label.isprintable() else ascii(label))


def symbol_named(text: str, labels: Labels) -> int:
    """Read a symbol that someone typed: its label, or else its number."""
    text = text.strip()
    if labels and text in labels:
        return labels.index(text)
    try:
        return END if text.lower() == "end" else int(text)
    except ValueError:
        raise RefusedError("invalid", f"this problem has no symbol {text[:40]!r}") from None


def chips(symbols: Iterable[int | None], labels: Labels, hit: int | None = None) -> Markup:
    """Show symbols in a row, with ``hit`` marked."""
    return Markup(" ").join(
        Markup('<bdi class="chip{}{}"{}>{}</bdi>').format(
            " end" * (symbol == END),
            " hit" * (hit is not None and symbol == hit),
            Markup(' title="symbol {}"').format(symbol) if labels and symbol is not None else "",
            label_of(symbol, labels),
        )
        for symbol in symbols
    )
