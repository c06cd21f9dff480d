"""EvoContext's genetic half alone."""

from evocontext.algorithms import design
from evocontext.algorithms.rounds import continue_round, start_round
from evocontext.algorithms.search import Proposal, Search

# As many as the model would have opened with.
_FOUNDERS = 3


def propose(search: Search) -> Proposal:
    if len(search.tried) < _FOUNDERS and not search.past.leaders:
        return design.propose(search)
    return continue_round(search, "genetic") or start_round(search, "genetic")
