"""How both networks are trained: Muon (Jordan and others, 2024) for inner matrices, else Adam.

Muon steps along the momentum with all its singular values set to about one, so that rare directions
are learnt as fast as common ones. Here that gets far more from each second than Adam alone.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from spice_arena.players.recurrent import has_bfloat16

MOMENTUM = 0.85


def fast_products() -> torch.autocast:
    """Multiply in bfloat16 where the processor has it. Weights and answers stay in float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16())


class Descent:
    """Takes a set number of steps. The rates rise briefly, hold, and then fall to zero."""

    def __init__(
        self,
        network: nn.Module,
        matrices: Iterable[Tensor],
        steps: int,
        *,
        adam_rate: float,
        muon_rate: float,
        decay: float,
    ) -> None:
        self._weights = list(network.parameters())
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices}
        others = [weights for weights in self._weights if weights not in self._momenta]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=decay, fused=True)
        self._adam_rate, self._muon_rate, self._decay = adam_rate, muon_rate, decay
        self._shares = (min((step + 1) / 10, 1, (1 - step / steps) / 0.7) for step in range(steps))

    def step(self, loss: Tensor) -> None:
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._weights, 0.5, foreach=True)
        share = next(self._shares)
        self._adam.param_groups[0]["lr"] = self._adam_rate * share
        self._adam.step()
        self._adam.zero_grad()
        length = self._muon_rate * share
        for matrix, momentum in self._momenta.items():
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.data.mul_(1 - length * self._decay).sub_(direction, alpha=length)
            matrix.grad = None


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton–Schulz: an odd polynomial that pushes every singular value towards one."""
    rows, columns = matrix.shape
    wide: Tensor = (matrix.T if rows > columns else matrix) / (torch.norm(matrix) + 1e-12)
    wide = wide.bfloat16() if has_bfloat16() else wide
    for _ in range(3):
        gram = wide @ wide.T
        wide = wide.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.T * (rows / columns) ** 0.5 if rows > columns else wide
