"""A recurrent network in PyTorch.

spice play 1 --model examples/pytorch_gru.py:model --param epochs=2
"""

from torch import nn

from spice_arena import TorchModel


class Gru(nn.Module):
    """From tokens (batch, time) to logits (batch, time, size)."""

    def __init__(self, size, width=64):
        super().__init__()
        self.embedding = nn.Embedding(size, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.head = nn.Linear(width, size)

    def forward(self, tokens):
        states, _ = self.gru(self.embedding(tokens))
        return self.head(states)


model = TorchModel(Gru, epochs=1)
