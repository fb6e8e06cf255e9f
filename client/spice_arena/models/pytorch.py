"""A PyTorch module as a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spice_arena.errors import ModelError
from spice_arena.sequences import Sequences, spans
from spice_arena.terminal import progress

if TYPE_CHECKING:
    from torch import Tensor

# The target that cross_entropy ignores.
PADDING = -100


@dataclass(eq=False)
class TorchModel:
    """Plays a module from tokens ``(batch, time)`` to logits ``(batch, time, alphabet_size + 1)``.

    The tokens are the symbols, after a start mark numbered ``alphabet_size``. The logits at each
    time score the next symbol, the end last. The module sees at most ``context`` tokens at once.

    ``module`` may be a class or function, which is given ``alphabet_size + 1`` and whose result is
    trained, for one epoch by default. A module that is already built is by default played as it is.
    """

    module: Any
    epochs: int | None = None
    batch_size: int = 64
    learning_rate: float = 3e-3
    context: int = 128
    device: str | None = None
    seed: int = 0

    def fit(self, train: Sequences) -> None:
        """Build the module if need be, and train it with Adam on the cross-entropy."""
        try:
            import torch
        except ImportError as error:
            raise ModelError("TorchModel needs PyTorch: pip install torch") from error

        torch.manual_seed(self.seed)
        self._mark = train.alphabet_size
        built = isinstance(self.module, torch.nn.Module)
        self.network = self.module if built else self.module(self._mark + 1)
        if built and self.device is None:
            self._device = next(self.network.parameters(), torch.empty(0)).device
        else:
            self._device = self.device or ("cuda" if torch.cuda.is_available() else "cpu")
            self.network.to(self._device)
        if epochs := int(not built) if self.epochs is None else self.epochs:
            self._train(train, epochs)
        self.network.eval()

    def __call__(self, prefix: Sequence[int]) -> "Tensor":
        if not hasattr(self, "_mark"):
            raise ModelError("a TorchModel must be fitted once, to learn the alphabet size")
        import torch

        with torch.inference_mode():
            return self._logits(np.array([[self._mark, *prefix][-self.context :]]))[0, -1]

    def _train(self, train: Sequences, epochs: int) -> None:
        import torch

        optimiser = torch.optim.Adam(self.network.parameters(), self.learning_rate)
        rng = np.random.default_rng(self.seed)
        self.network.train()
        with progress("Symbols learnt", epochs * (len(train.symbols) + len(train))) as advance:
            for _ in range(epochs):
                for tokens, following in self._batches(train, rng):
                    logits = self._logits(tokens).flatten(0, 1)
                    targets = torch.as_tensor(following, device=self._device).flatten()
                    optimiser.zero_grad()
                    torch.autograd.backward(torch.nn.functional.cross_entropy(logits, targets))
                    torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
                    optimiser.step()
                    advance(int((following != PADDING).sum()))

    def _batches(
        self, train: Sequences, rng: np.random.Generator
    ) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Cut sequences into pieces of ``context`` tokens, and batch pieces of like length."""
        # One mark both ends a sequence and starts the next.
        text = np.insert(train.symbols, train.offsets, self._mark).astype(np.int64)
        marks = train.offsets + np.arange(len(train) + 1)
        pieces = train.lengths // self.context + 1
        starts = np.repeat(marks[:-1], pieces) + self.context * spans(0 * pieces, pieces)
        lengths = np.minimum(np.repeat(marks[1:], pieces) - starts, self.context)
        order = np.argsort(lengths * rng.uniform(1, 1.5, len(lengths)))
        for first in rng.permutation(range(0, len(order), self.batch_size)):
            batch = order[first : first + self.batch_size]
            times = np.arange(lengths[batch].max())
            inside = times < lengths[batch, None]
            places = np.where(inside, starts[batch, None] + times, 0)
            yield text[places], np.where(inside, text[places + 1], PADDING)

    def _logits(self, tokens: NDArray[np.integer]) -> "Tensor":
        import torch

        output = self.network(torch.as_tensor(tokens, dtype=torch.long, device=self._device))
        logits: Tensor = (
            output[0] if isinstance(output, tuple) else getattr(output, "logits", output)
        )
        wanted = (*tokens.shape, self._mark + 1)
        if (shape := tuple(getattr(logits, "shape", ()))) != wanted:
            raise ModelError(
                f"the module gave logits of shape {shape}, but (batch, time, alphabet_size + 1) "
                f"is {wanted}"
            )
        return logits
