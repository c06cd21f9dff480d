"""Random search, without repeats."""

from evocontext.algorithms.search import Proposal, Search


def propose(search: Search) -> Proposal:
    return Proposal(search.sample_untried(), "random", why="It was drawn at random.")
