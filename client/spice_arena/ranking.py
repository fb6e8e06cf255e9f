"""What a ranking is: up to five different symbols, likeliest first."""

from collections.abc import Sequence

END = -1
RANKS = 5
# Fills a rank that earns nothing: one left empty, or holding a repeat or an unknown symbol.
BLANK = -2


def fault(ranking: Sequence[int], alphabet_size: int, problem: str = "the problem") -> str | None:
    """Say what is wrong with a ranking, as the end of a sentence about it, or return None."""
    if not ranking:
        return "is empty; give one to five symbols"
    if len(ranking) > RANKS:
        return f"holds {len(ranking)} symbols; give at most five"
    if min(ranking) < END or max(ranking) >= alphabet_size:
        stranger = next(symbol for symbol in ranking if not END <= symbol < alphabet_size)
        return (
            f"holds {stranger}, but {problem} has symbols 0 to {alphabet_size - 1}; "
            "the end of a sequence is -1"
        )
    if len(set(ranking)) < len(ranking):
        repeated = next(symbol for symbol in ranking if ranking.count(symbol) > 1)
        return f"holds {repeated} more than once; each symbol may take one rank"
    return None


def as_five(ranking: Sequence[int], alphabet_size: int) -> list[int]:
    """Give exactly five ranks, with the 2016 scorer's tolerance: a faulty rank becomes BLANK."""
    five = [BLANK] * RANKS
    for rank, symbol in enumerate(ranking[:RANKS]):
        if END <= symbol < alphabet_size and symbol not in five:
            five[rank] = symbol
    return five
