"""Read a model's answer: integers are a ranking, floats are scores, a mapping gives both."""

import heapq
import math
import operator
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import ModelError
from spice_arena.metric import top_five
from spice_arena.ranking import END, RANKS, fault

_KINDS = (
    "return integers (a ranking), floats (a score per symbol, the end last) "
    "or a mapping from symbol to score"
)
_ARGSORT = "If this is an argsort of scores, return the scores themselves"
# In a smaller alphabet, honest counts can be 0, 1, 2, … in some order by chance.
_SURELY_INDICES = 9
_ONLY_INT = {int}


def as_ranking(answer: Any, alphabet_size: int) -> list[int]:
    """Give up to five symbols, or raise a ModelError that completes "the model's answer …"."""
    if type(answer) is list and set(map(type, answer)) == _ONLY_INT:
        return _from_symbols(answer, alphabet_size)
    if type(answer) is np.ndarray:
        return _from_array(answer, answer, alphabet_size)
    if isinstance(answer, Mapping):
        return _from_mapping(answer, alphabet_size)
    if isinstance(answer, Iterator):
        answer = list(islice(answer, alphabet_size + 2))
    return _from_array(as_array(answer), answer, alphabet_size)


def as_array(answer: Any) -> NDArray[Any]:
    """Turn a list, array or tensor into an array of the same kind of number."""
    if hasattr(answer, "iloc"):
        raise ModelError(
            "is a pandas object, whose index may or may not hold the symbols; "
            "return its .to_dict() or its .to_numpy()"
        )
    if isinstance(answer, set | frozenset):
        raise ModelError("is a set, which has no order; return a list, the likeliest symbol first")
    if hasattr(answer, "detach"):
        tensor = answer.detach().cpu()
        answer = (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    elif isinstance(answer, list | tuple) and answer and hasattr(answer[0], "detach"):
        answer = [item.tolist() if hasattr(item, "tolist") else item for item in answer]
    try:
        return np.asarray(answer)
    except (TypeError, ValueError):
        raise ModelError(f"is {reprlib.repr(answer)}; {_KINDS}") from None


def _from_array(array: NDArray[Any], answer: object, alphabet_size: int) -> list[int]:
    if array.dtype.kind not in "fiu":
        raise ModelError(f"is {reprlib.repr(answer)}; {_KINDS}")
    if array.ndim != 1:
        if array.ndim and (array.size != array.shape[-1] or isinstance(answer, list | tuple)):
            raise ModelError(
                f"has the shape {array.shape}; return one row, for the next symbol alone, "
                "or dict(pairs) if these are pairs of symbol and score"
            )
        array = array.reshape(-1)
    if array.dtype.kind == "f" and len(array):
        return _from_scores(array, alphabet_size)
    return _from_symbols(array.tolist(), alphabet_size)


def _from_symbols(symbols: list[int], alphabet_size: int) -> list[int]:
    ranking = symbols[:RANKS]
    found = fault(ranking, alphabet_size)
    # With one number per symbol these may be counts, and the first five a ranking by chance.
    one_each = 0 <= len(symbols) - alphabet_size <= 1
    if one_each and not found and len(symbols) > RANKS:
        found = _stranger(symbols, alphabet_size)
        if not found and len(set(symbols)) < len(symbols):
            found = "holds a symbol more than once; each symbol may take one rank"
    if found and sorted(symbols) == list(range(alphabet_size + 1)):
        raise ModelError(f"{found}. {_ARGSORT}")
    if found and one_each:
        raise ModelError(f"{found}. If these integers are scores, return them as floats")
    if found:
        raise ModelError(found)
    return ranking


def _from_scores(scores: NDArray[np.floating], alphabet_size: int) -> list[int]:
    lowest = scores[scores.argmin()]
    if math.isnan(lowest):
        index = int(np.isnan(scores).argmax())
        scored = "the end" if index == alphabet_size else f"symbol {index}"
        raise ModelError(f"holds NaN as the score of {scored}")
    if len(scores) != alphabet_size + 1:
        whole = bool((scores == np.floor(scores)).all())
        raise ModelError(
            f"holds {len(scores)} floats, but scores must be {alphabet_size + 1}: one for each of "
            f"the symbols 0 to {alphabet_size - 1}, then one for the end"
            + (". If these floats are symbols, return them as integers" if whole else "")
        )
    if lowest == END and np.array_equal(np.sort(scores), np.arange(END, alphabet_size)):
        raise ModelError(
            "holds every symbol once, as a float, so it could be a ranking or scores; "
            "return a ranking as integers, or scores as a mapping from symbol to score"
        )
    may_be_indices = lowest == 0 and _SURELY_INDICES <= alphabet_size == scores[scores.argmax()]
    if may_be_indices and np.array_equal(np.sort(scores), np.arange(alphabet_size + 1)):
        raise ModelError(
            f"holds each of 0 to {alphabet_size} once, as a float. {_ARGSORT}; if these are "
            "scores, return them as a mapping from symbol to score"
        )
    return top_five(scores)


def _from_mapping(scores: Mapping[Any, Any], alphabet_size: int) -> list[int]:
    try:
        symbols = list(map(operator.index, scores))
        # Unlike float(), isnan() refuses text.
        unknown = list(map(math.isnan, scores.values()))
    except (TypeError, ValueError):
        raise ModelError(
            f"is {reprlib.repr(dict(scores))}; a mapping must be from symbols, which are "
            "integers, to scores, which are numbers"
        ) from None
    if any(unknown):
        raise ModelError(f"holds NaN as the score of symbol {symbols[unknown.index(True)]}")
    if found := _stranger(symbols, alphabet_size):
        raise ModelError(found)
    falling = map(operator.neg, map(float, scores.values()))
    best = heapq.nsmallest(RANKS, list(zip(falling, symbols, strict=True)))
    return _from_symbols([symbol for _, symbol in best], alphabet_size)


def _stranger(symbols: Sequence[int], alphabet_size: int) -> str | None:
    ends = list({min(symbols), max(symbols)}) if symbols else []
    return fault(ends, alphabet_size)
