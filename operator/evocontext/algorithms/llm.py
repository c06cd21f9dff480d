"""EvoContext's language model alone."""

from evocontext.algorithms.rounds import continue_round, last_round, start_round
from evocontext.algorithms.search import Proposal, Search


def propose(search: Search) -> Proposal:
    return continue_round(search, "opening", "llm") or start_round(search, "llm" if last_round(search) else "opening")
