import pytest

from spice_arena.metric import Scorer, top_five
from spice_arena.players import player_class
from spice_arena.ranking import as_five


@pytest.fixture
def public_score():
    """Train a built-in player on a draft, and score it on the public set."""

    def score(player_name, draft):
        player, public = player_class(player_name)(), draft.test_sets["public"]
        player.fit(draft.train)
        rankings = [as_five(top_five(player(p)), draft.alphabet_size) for p in public.prefixes]
        return Scorer(public.targets).score(rankings)

    return score
